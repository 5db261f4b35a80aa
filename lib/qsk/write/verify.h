/* What packing and verifying agree on. */
#ifndef QS_QSK_VERIFY_H
#define QS_QSK_VERIFY_H

#include <string.h>

#include "model/model.h"
#include "qskin/pack.h"

#define QSK_UV_TOLERANCE (1.0f / 8192)
#define QSK_NORMAL_STEP (1.0f / 1024)

/* A mesh's normals if its file gave them, and NULL if they were derived from the triangles. */
static inline const qs_vec3 *qsk_authored_normals(const qs_model *model, uint32_t mesh)
{
    if (strcmp(model->info.format, "qsk") == 0 && model->format_data)
        return (const qs_vec3 *)model->format_data + model->draws[mesh].first_vertex;
    return strcmp(model->info.version, "12") == 0 ? model->meshes[mesh].info.normals : NULL;
}

/* Lays `given`, or NULL, over the defaults in `opts`, and checks each field. */
bool qs_qsk_read_pack_opts(qs_pack_opts *opts, const qs_pack_opts *given, qs_error *err);

#endif
