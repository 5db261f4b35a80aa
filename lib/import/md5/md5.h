/* Doom 3's MD5 text formats. */
#ifndef QS_IMPORT_MD5_MD5_H
#define QS_IMPORT_MD5_MD5_H

#include "runtime/model/model.h"

/* Whether the loader's text starts as an MD5 mesh or clip does. */
bool qs_md5_recognise(qs_loader *loader);
qs_model *qs_md5_read_model(qs_loader *loader);
/* Fills all of the clip but its name, and binds it to the model. */
bool qs_md5_read_clip(qs_loader *loader, const qs_model *model, qs_clip_data *clip);

#endif
