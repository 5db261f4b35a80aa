/* The MRPH chunk. */
#include "export/qsk/chunks.h"
#include "export/qsk/verify.h"

static bool differ(qs_vec3 a, qs_vec3 b, float step)
{
    return fmaxf(fabsf(a.x - b.x), fmaxf(fabsf(a.y - b.y), fabsf(a.z - b.z))) > step / 4;
}

/* The weights of a vertex move alike, unless their positions were folded through different matrices. */
static void put_target(qsk_output *out, const qsk_geometry *geometry, const qs_mesh *mesh,
                       const qs_morph_target *target, const qsk_kept_weights *kept)
{
    const uint32_t *vertices = target->vertices, *starts = mesh->weight_starts;
    size_t total = 0, count = 0;
    bool each_weight = false;
    for (uint32_t i = 0; i < target->vertex_count; i++)
        for (size_t first = total; total - first < starts[vertices[i] + 1] - starts[vertices[i]]; total++)
            each_weight |= differ(target->moves[total], target->moves[first], geometry->skin.morph_step);
    qs_vec3 *moves = qs_qsk_output_scratch(out, total + 1, sizeof *moves);
    for (size_t i = 0, first = 0; moves && i < target->vertex_count; i++) {
        const size_t *range = &kept->starts[vertices[i]];
        for (size_t w = range[0]; w < (each_weight ? range[1] : range[0] + 1); w++)
            moves[count++] = target->moves[first + kept->weights[w]];
        first += starts[vertices[i] + 1] - starts[vertices[i]];
    }
    qs_qsk_put_unsigned(out, target->morph, 4);
    qs_qsk_put_unsigned(out,
                        (each_weight ? QSK_EACH_WEIGHT : 0) | (target->normal_moves ? QSK_MOVES_NORMALS : 0) |
                            (target->tangent_moves ? QSK_MOVES_TANGENTS : 0),
                        1);
    qs_qsk_put_unsigned(out, target->vertex_count, 4);
    qs_qsk_put_column(out, (const int32_t *)vertices, target->vertex_count, QSK_DELTAS);
    qs_qsk_put_tuples(out, moves, 3, count, geometry->skin.morph_step, QSK_DELTAS);
    const qs_vec3 *const turns[] = { target->normal_moves, target->tangent_moves };
    for (size_t i = 0; i < QS_COUNT(turns); i++)
        if (turns[i])
            qs_qsk_put_tuples(out, turns[i], 3, target->vertex_count, geometry->exact ? 0 : QSK_NORMAL_STEP,
                              QSK_DELTAS);
}

void qs_qsk_put_morphs(qsk_output *out, const qsk_geometry *geometry, const qsk_kept_weights *kept)
{
    const qs_model *model = geometry->model;
    uint32_t count = model->info.morph_count;
    qs_qsk_put_unsigned(out, count, 4);
    for (uint32_t m = 0; m < count; m++)
        qs_qsk_put_string(out, model->morphs[m].name);
    qs_qsk_put_integers(out, &model->morphs->joint, sizeof *model->morphs, count, QSK_DELTAS);
    qs_qsk_put_reals(out, &model->morphs->rest, sizeof *model->morphs, count, 0, QSK_AS_IS);
    for (uint32_t m = 0; !out->failed && m < model->info.mesh_count; m++) {
        const qs_mesh_data *mesh = &model->meshes[m];
        const qsk_kept_weights own = { kept->starts + model->draws[m].first_vertex, kept->weights };
        qs_qsk_put_unsigned(out, mesh->target_count, 4);
        for (uint32_t t = 0; t < mesh->target_count; t++)
            put_target(out, geometry, &mesh->info, &mesh->targets[t], &own);
    }
}
