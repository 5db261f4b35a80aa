/* Writes each kind of chunk into a file. */
#ifndef QS_QSK_WRITE_CHUNKS_H
#define QS_QSK_WRITE_CHUNKS_H

#include "qsk/write/measure.h"
#include "qsk/write/output.h"

/* How to round the vertices. A step of 0 keeps float32 values. */
typedef struct qsk_skin_plan {
    bool joint_space; /* the source's weights and offsets as they are; the other fields are then unused */
    bool bind4;
    float position_step, weight_step, excess_step;
    double allowance; /* a vertex that one position would leave further off than this gets one for each weight */
} qsk_skin_plan;

/* What the chunks of a model without clips need. */
typedef struct qsk_geometry {
    const qs_model *model;
    qsk_coding coding;
    bool exact; /* texture coordinates and normals keep their float32 values */
    qsk_skin_plan skin;
} qsk_geometry;

void qs_qsk_put_info(qsk_output *file, const qs_pack_info *info);
/* SKEL, MESH, TEXC, SKIN and perhaps NORM. */
void qs_qsk_put_geometry(qsk_output *file, const qsk_geometry *geometry);
/* The contents of SKIN. */
void qs_qsk_put_skin(qsk_output *out, const qs_model *model, const qsk_skin_plan *plan);
void qs_qsk_put_clip(qsk_output *file, qsk_coding coding, const qs_model *model, const qs_clip_data *clip,
                     const qsk_track *tracks, qsk_box bounds);

/* An output for a chunk of that file. */
static inline qsk_output qsk_chunk_output(const qsk_output *file, qsk_coding coding)
{
    qsk_output out = qs_qsk_output(coding, file->scratch.allocator, file->err);
    out.failed = file->failed;
    return out;
}

#endif
