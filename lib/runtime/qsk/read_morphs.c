/* The MRPH chunk: the model's morphs, and the vertices that each moves. */
#include "runtime/qsk/read.h"

static bool read_list(qsk_cursor *in, qs_model *model)
{
    uint32_t count = qs_qsk_u32(in);
    if (in->failed || count > in->chunk->unpacked_bytes)
        return qsk_invalid(in, "it is too short for %u morphs", count);
    qs_morph *morphs = qs_keep_raw(in->loader, count, sizeof *morphs);
    if (!morphs)
        return false;
    for (uint32_t m = 0; m < count; m++)
        morphs[m].name = qs_qsk_string(in);
    const int32_t *joints = qs_qsk_column_within(in, count, -1, (int32_t)model->info.joint_count, "a morph's joint");
    const float *rests = qs_qsk_reals(in, count);
    for (uint32_t m = 0; rests && m < count; m++) {
        morphs[m].joint = joints[m];
        morphs[m].rest = rests[m];
    }
    model->morphs = morphs;
    model->info.morph_count = count;
    return rests;
}

static const qs_vec3 *give_moves(qs_loader *loader, const qs_mesh *mesh, const qs_morph_target *target, uint32_t count,
                                 bool each_weight, const float *const axes[3])
{
    qs_vec3 *moves = qs_keep_raw(loader, count, sizeof *moves);
    for (uint32_t i = 0, next = 0; moves && i < target->vertex_count; i++) {
        const uint32_t *start = &mesh->weight_starts[target->vertices[i]];
        for (uint32_t w = start[0]; w < start[1]; w++, next++) {
            uint32_t from = each_weight ? next : i;
            moves[next] = (qs_vec3){ axes[0][from], axes[1][from], axes[2][from] };
        }
    }
    return moves;
}

static bool read_target(qsk_cursor *in, const qs_mesh *mesh, uint32_t morph_count, qs_morph_target *target)
{
    target->morph = qs_qsk_u32(in);
    uint32_t flags = qs_qsk_u8(in), count = target->vertex_count = qs_qsk_u32(in), weight_count = 0;
    if (target->morph >= morph_count || flags > (QSK_EACH_WEIGHT | QSK_MOVES_NORMALS | QSK_MOVES_TANGENTS) ||
        count > mesh->vertex_count)
        return qsk_invalid(in, "a target has an unknown morph or flag, or more vertices than its mesh");
    uint32_t *vertices = qs_qsk_holds(in, count) ? qs_keep_raw(in->loader, count, sizeof *vertices) : NULL;
    if (!vertices || !qs_qsk_column_into(in, (int32_t *)vertices, count))
        return false;
    target->vertices = vertices;
    for (uint32_t i = 0; i < count; i++) {
        if (vertices[i] >= mesh->vertex_count || (i && vertices[i] <= vertices[i - 1]))
            return qsk_invalid(in, "a target's vertices are not those of its mesh, in rising order");
        weight_count += mesh->weight_starts[vertices[i] + 1] - mesh->weight_starts[vertices[i]];
    }
    const float *axes[3];
    qs_qsk_vectors(in, flags & QSK_EACH_WEIGHT ? weight_count : count, axes);
    if (in->failed ||
        !(target->moves = give_moves(in->loader, mesh, target, weight_count, flags & QSK_EACH_WEIGHT, axes)))
        return false;
    if (flags & QSK_MOVES_NORMALS)
        target->normal_moves = (const qs_vec3 *)qs_qsk_keep_tuples(in, count, 3);
    if (flags & QSK_MOVES_TANGENTS)
        target->tangent_moves = (const qs_vec3 *)qs_qsk_keep_tuples(in, count, 3);
    return !in->failed;
}

bool qs_qsk_read_morphs(qsk_reader *reader, qs_model *model, bool meshes)
{
    enum { LEAST_TARGET_BYTES = 9 };
    qsk_cursor in;
    if (!qs_qsk_enter(reader, reader->container->single[QSK_MRPH], &in) || !read_list(&in, model))
        return false;
    for (qs_mesh_data *mesh = model->meshes; mesh < model->meshes + model->info.mesh_count; mesh++) {
        uint32_t count = qs_qsk_u32(&in);
        if (in.failed || count > (in.end - in.bit) / 8 / LEAST_TARGET_BYTES)
            return qsk_invalid(&in, "it is too short for %u targets", count);
        qs_morph_target *targets = qs_keep(in.loader, count, sizeof *targets);
        if (!targets)
            return false;
        for (uint32_t t = 0; t < count; t++)
            if (!read_target(&in, &mesh->info, model->info.morph_count, &targets[t]))
                return false;
        mesh->targets = targets;
        mesh->target_count = count;
    }
    return !meshes || qs_qsk_leave(&in);
}
