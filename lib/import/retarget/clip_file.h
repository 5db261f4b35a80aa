/* Adding the clips of a further file to a model: copied if the rigs are equal, and otherwise retargeted or refused. */
#ifndef QS_IMPORT_RETARGET_CLIP_FILE_H
#define QS_IMPORT_RETARGET_CLIP_FILE_H

#include "import/retarget/notes.h"
#include "runtime/build/build.h"
#include "runtime/model/match.h"

typedef struct qs_clip_file {
    const char *format;
    const qs_model_desc *desc; /* the file's own skeleton, morphs and clips, with no meshes */
    const char *name;          /* for a lone clip, if the caller named it or its own name is taken */
    const qs_rig_notes *notes; /* may be NULL */
    qs_part_namer namer;
    bool is_folded;      /* it has been through the builder before */
    const char *refusal; /* if its format's own rules have refused it, why; it can then only be retargeted */
} qs_clip_file;

/* The model is not yet finished. */
bool qs_add_clip_file(qs_loader *loader, qs_model *model, const qs_clip_file *file);
/* Each is the `read_clips` of its format. */
bool qs_fit_md5_clip(qs_loader *loader, qs_model *model, const char *name);
bool qs_fit_qsk_clips(qs_loader *loader, qs_model *model, const char *name);

/* Renames the clips whose names are taken, by an earlier one or in `model`, which may be NULL. A lone clip then takes
 * `file_name`, if that is not NULL. The names go to the scratch arena. */
bool qs_name_clips(qs_loader *loader, const qs_model *model, qs_clip_desc *clips, uint32_t count,
                   const char *file_name);

#endif
