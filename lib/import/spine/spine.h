/* Spine as one of the model formats. */
#ifndef QS_IMPORT_SPINE_SPINE_H
#define QS_IMPORT_SPINE_SPINE_H

#include "runtime/model/model.h"

/* Claims any JSON, so that reading can say what else it is. */
bool qs_spine_recognise(qs_loader *loader);
qs_model *qs_spine_read(qs_loader *loader);

/* A binary skeleton is recognised only to say what to export instead. */
bool qs_spine_recognise_binary(qs_loader *loader);
qs_model *qs_spine_refuse_binary(qs_loader *loader);

#endif
