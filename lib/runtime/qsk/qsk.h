/* .qsk in a table of formats. */
#ifndef QS_RUNTIME_QSK_QSK_H
#define QS_RUNTIME_QSK_QSK_H

#include "runtime/model/formats.h"

bool qs_qsk_recognise(qs_loader *loader);
qs_model *qs_qsk_read_model(qs_loader *loader);

/* What the importers add to the runtime. `own` is the file as a model with no meshes, which is not finished. */
typedef struct qs_qsk_fitter {
    /* Takes the place of refusing clips whose rig differs from the model's. */
    bool (*add_clips)(qs_loader *loader, qs_model *model, qs_model *own, const char *name);
    /* Told of the `count` clips that were read as they are. */
    bool (*note_clips)(qs_loader *loader, qs_model *model, qs_model *own, uint32_t count);
} qs_qsk_fitter;

/* `fitter` may be NULL. */
bool qs_qsk_read_clip_file(qs_loader *loader, qs_model *model, const char *name, const qs_qsk_fitter *fitter);

#endif
