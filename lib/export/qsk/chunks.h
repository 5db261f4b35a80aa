/* Writes each kind of chunk into a file. */
#ifndef QS_EXPORT_QSK_CHUNKS_H
#define QS_EXPORT_QSK_CHUNKS_H

#include "export/qsk/output.h"
#include "export/qsk/tracks.h"

/* How to round the vertices. A step of 0 keeps float32 values. */
typedef struct qsk_skin_plan {
    bool whole;       /* the source's weights and their positions as they are; the steps are then 0 */
    bool joint_space; /* those positions are offsets from the joints */
    bool bind4;
    float position_step, weight_step, excess_step, morph_step;
    double allowance; /* a vertex that one position would leave further off than this gets one for each weight */
} qsk_skin_plan;

/* What the chunks of a model without clips need. */
typedef struct qsk_geometry {
    const qs_model *model;
    qsk_coding coding;
    bool exact; /* texture coordinates, directions and colours keep their float32 values */
    qsk_skin_plan skin;
} qsk_geometry;

void qs_qsk_put_info(qsk_output *file, const qs_pack_info *info);
/* Writes every chunk but INFO and the clips. */
void qs_qsk_put_geometry(qsk_output *file, const qsk_geometry *geometry);
void qs_qsk_put_clip(qsk_output *file, qsk_coding coding, const qs_model *model, const qs_clip_data *clip,
                     const qsk_rounded_clip *rounded);

/* Which weights SKIN kept of each vertex of all the meshes, and in what order. */
typedef struct qsk_kept_weights {
    size_t *starts;
    uint32_t *weights; /* counted from the vertex's first in the source */
} qsk_kept_weights;

/* These write a chunk's contents. `kept` has room for every weight. */
void qs_qsk_put_skin(qsk_output *out, const qs_model *model, const qsk_skin_plan *plan, const qsk_kept_weights *kept);
void qs_qsk_put_morphs(qsk_output *out, const qsk_geometry *geometry, const qsk_kept_weights *kept);
void qs_qsk_put_materials(qsk_output *out, const qs_model *model);
void qs_qsk_put_surfaces(qsk_output *out, const qs_model *model);
void qs_qsk_put_images(qsk_output *out, const qs_model *model);
void qs_qsk_put_uv_sets(qsk_output *out, const qsk_geometry *geometry);
void qs_qsk_put_meta(qsk_output *out, const qs_model *model);

/* An output for a chunk of that file. */
static inline qsk_output qsk_chunk_output(const qsk_output *file, qsk_coding coding)
{
    qsk_output out = qs_qsk_output(coding, file->scratch.allocator, file->err);
    out.failed = file->failed;
    return out;
}

#endif
