/* What packing and verifying agree on. */
#ifndef QS_EXPORT_QSK_VERIFY_H
#define QS_EXPORT_QSK_VERIFY_H

#include "qskin/pack.h"
#include "runtime/model/model.h"

#define QSK_UV_TOLERANCE (1.0f / 8192)
#define QSK_NORMAL_STEP (1.0f / 1024)
#define QSK_COLOR_STEP (1.0f / 4080) /* 8-bit colours are multiples of it */

/* The tolerance for a mesh's further sets of texture coordinates, whose errors its maps' transforms may magnify. */
float qs_qsk_uv_tolerance(const qs_mesh *mesh);

/* A view of the model in `arena`, with equal vertices merged, and triangles and vertices in an order that packs well.
 * A file is verified by reordering its source again, so what this does can never change. */
const qs_model *qs_qsk_reorder(const qs_model *model, qs_arena *arena, qs_error *err);

/* Copies `given`, which may be NULL, over the defaults in `opts`, and checks each field. */
bool qs_qsk_read_pack_opts(qs_pack_opts *opts, const qs_pack_opts *given, qs_error *err);

#endif
