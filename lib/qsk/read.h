/* Decoding a .qsk, whole or in part, one function a kind of chunk. */
#ifndef QS_QSK_READ_H
#define QS_QSK_READ_H

#include <math.h>

#include "model/model.h"
#include "qsk/cursor.h"
#include "qskin/pack.h"

typedef struct qsk_selection {
    bool meshes;
    const int32_t *clips; /* NULL for the first `clip_count` */
    uint32_t clip_count;
    uint32_t first_frame, last_frame; /* only the segments that hold these are decoded, and make up the clip */
} qsk_selection;

/* The model still needs qs_model_finish. */
qs_model *qs_qsk_decode(qs_loader *loader, const qsk_container *container, const qsk_selection *selection);

/* Fills what the INFO chunk holds. */
bool qs_qsk_read_info(qsk_reader *reader, qs_pack_info *info);
/* Reads the count that starts a SKEL chunk. */
bool qs_qsk_read_joint_count(qsk_reader *reader, qsk_cursor *in, uint32_t *count);
/* Reads the count that starts a MESH chunk; qs_qsk_read_meshes goes on from there. */
bool qs_qsk_read_mesh_count(qsk_reader *reader, qsk_cursor *in, uint32_t *count);
bool qs_qsk_read_meshes(qsk_reader *reader, qsk_cursor *in, qs_model *model);
/* Gives the meshes their weights. */
bool qs_qsk_read_skin(qsk_reader *reader, qs_model *model, uint32_t vertex_count);

typedef struct qsk_clip_head {
    qs_clip info;
    uint32_t segment_frames;
} qsk_clip_head;

bool qs_qsk_read_clip_head(qsk_reader *reader, const qsk_chunk *chunk, qsk_cursor *in, qsk_clip_head *head);
bool qs_qsk_read_clip(qsk_reader *reader, const qsk_chunk *chunk, const qsk_selection *selection, const qs_model *model,
                      qs_clip_data *clip);

/* Reads a column of parents, each an earlier joint or -1. */
int32_t *qs_qsk_read_parents(qsk_cursor *in, uint32_t count);

#endif
