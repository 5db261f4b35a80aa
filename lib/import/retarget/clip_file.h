/* Adding the clips of a further file to a model. */
#ifndef QS_IMPORT_RETARGET_CLIP_FILE_H
#define QS_IMPORT_RETARGET_CLIP_FILE_H

#include "runtime/build/build.h"

/* `desc` is the file's own skeleton, morphs and clips, with no meshes. The model is not yet finished. */
bool qs_add_clip_file(qs_loader *loader, qs_model *model, const qs_model_desc *desc, qs_part_namer namer);

#endif
