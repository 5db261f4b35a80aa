/* The SKIN chunk: points with their weights, which the vertices on either side of a seam share. */
#include "qsk/read.h"

typedef struct skin {
    uint32_t space, point_count, weight_count;
    const int32_t *point_of_vertex, *counts, *joints;
    uint32_t *starts;   /* of each point's weights */
    qs_weight *weights; /* with positions in `space` */
} skin;

static bool read_points(qsk_cursor *in, skin *s, uint32_t vertex_count, uint32_t joint_count)
{
    s->space = qs_qsk_u8(in);
    s->point_count = qs_qsk_u32(in);
    if (s->space > QSK_JOINT_SPACE)
        return qsk_invalid(in, "its space, %u, is unknown", s->space);
    if (s->point_count > vertex_count)
        return qsk_invalid(in, "it has %u points for %u vertices", s->point_count, vertex_count);
    s->point_of_vertex = qs_qsk_column_within(in, vertex_count, 0, s->point_count, "a vertex's point");
    s->counts = qs_qsk_column_within(in, s->point_count, 1, INT32_MAX, "a point's number of weights");
    if (in->failed || !(s->starts = qs_scratch_raw(in->loader, s->point_count, sizeof *s->starts)))
        return false;
    uint64_t total = 0;
    for (uint32_t p = 0; p < s->point_count; p++) {
        s->starts[p] = (uint32_t)total;
        total += (uint32_t)s->counts[p];
    }
    if (!qs_qsk_holds(in, total))
        return false;
    s->weight_count = (uint32_t)total;
    s->joints = qs_qsk_column_within(in, s->weight_count, 0, joint_count, "a weight's joint");
    return s->joints && (s->weights = qs_scratch_raw(in->loader, s->weight_count, sizeof *s->weights));
}

static bool read_joint_space(qsk_cursor *in, skin *s)
{
    const float *weights = qs_qsk_reals(in, s->weight_count), *offset[3];
    qs_qsk_vectors(in, s->weight_count, offset);
    if (!qs_qsk_leave(in))
        return false;
    for (uint32_t w = 0; w < s->weight_count; w++)
        s->weights[w] = (qs_weight){ { offset[0][w], offset[1][w], offset[2][w] }, weights[w] };
    return true;
}

/* Moves the weights of the points whose weights disagree on where they are. */
static bool read_shifts(qsk_cursor *in, skin *s)
{
    const int32_t *loose = qs_qsk_column_within(in, s->point_count, 0, 2, "a point's flag");
    if (!loose)
        return false;
    uint32_t count = 0;
    for (uint32_t p = 0; p < s->point_count; p++)
        count += (uint32_t)(loose[p] * s->counts[p]);
    const float *shift[3];
    qs_qsk_vectors(in, count, shift);
    if (!qs_qsk_leave(in))
        return false;
    for (uint32_t p = 0, next = 0; next < count; p++) {
        for (int32_t i = 0; i < loose[p] * s->counts[p]; i++, next++) {
            qs_vec3 *at = &s->weights[s->starts[p] + (uint32_t)i].position;
            *at = (qs_vec3){ at->x + shift[0][next], at->y + shift[1][next], at->z + shift[2][next] };
        }
    }
    return true;
}

static bool read_bind_space(qsk_cursor *in, skin *s)
{
    const float *position[3];
    qs_qsk_vectors(in, s->point_count, position);
    const float *excess = qs_qsk_reals(in, s->point_count), *later = qs_qsk_reals(in, s->weight_count - s->point_count);
    if (in->failed)
        return false;
    for (uint32_t p = 0; p < s->point_count; p++) {
        qs_vec3 at = { position[0][p], position[1][p], position[2][p] };
        qs_weight *weights = s->weights + s->starts[p];
        float first = 1 + excess[p];
        for (int32_t i = 1; i < s->counts[p]; i++) {
            weights[i] = (qs_weight){ at, *later };
            first -= *later++;
        }
        weights[0] = (qs_weight){ at, first };
    }
    return read_shifts(in, s);
}

/* Sharing is limited, so that the weights that it stands for are in proportion to the file. */
static bool check_sharing(qsk_cursor *in, const skin *s, uint32_t vertex_count)
{
    uint64_t total = 0;
    for (uint32_t v = 0; v < vertex_count; v++)
        total += (uint32_t)s->counts[s->point_of_vertex[v]];
    if (total > s->weight_count + (uint64_t)QSK_MAX_SHARED_PULLS * vertex_count || total > INT32_MAX)
        return qsk_invalid(in, "its %u weights would expand to %llu", s->weight_count, (unsigned long long)total);
    return true;
}

static bool give_weights(qs_loader *loader, const skin *s, const int32_t *points, qs_mesh_data *mesh)
{
    uint32_t vertex_count = mesh->info.vertex_count, total = 0;
    uint32_t *starts = qs_keep_raw(loader, (size_t)vertex_count + 1, sizeof *starts);
    if (!starts)
        return false;
    for (uint32_t v = 0; v < vertex_count; v++) {
        starts[v] = total;
        total += (uint32_t)s->counts[points[v]];
    }
    starts[vertex_count] = total;
    qs_weight *weights = qs_keep_raw(loader, total, sizeof *weights);
    uint32_t *joints = weights ? qs_keep_raw(loader, total, sizeof *joints) : NULL;
    if (!joints)
        return false;
    for (uint32_t v = 0; v < vertex_count; v++) {
        for (uint32_t to = starts[v], end = starts[v + 1], from = s->starts[points[v]]; to < end; to++, from++) {
            weights[to] = s->weights[from];
            joints[to] = (uint32_t)s->joints[from];
        }
    }
    mesh->info.weight_count = total;
    mesh->info.weight_starts = starts;
    mesh->info.weight_joints = joints;
    mesh->info.weights = mesh->weights = weights;
    return true;
}

static bool give_offsets(qs_loader *loader, qs_mesh_data *mesh)
{
    qs_vec3 *offsets = qs_keep_raw(loader, mesh->info.weight_count, sizeof *offsets);
    if (!offsets)
        return false;
    for (uint32_t w = 0; w < mesh->info.weight_count; w++)
        offsets[w] = mesh->weights[w].position;
    mesh->offsets = offsets;
    return true;
}

bool qs_qsk_read_skin(qsk_reader *reader, qs_model *model, uint32_t vertex_count)
{
    qsk_cursor in;
    skin s = { 0 };
    if (!qs_qsk_enter(reader, reader->container->single[QSK_SKIN], &in) ||
        !read_points(&in, &s, vertex_count, model->info.joint_count) || !check_sharing(&in, &s, vertex_count) ||
        !(s.space == QSK_JOINT_SPACE ? read_joint_space(&in, &s) : read_bind_space(&in, &s)))
        return false;
    const int32_t *points = s.point_of_vertex;
    for (uint32_t m = 0; m < model->info.mesh_count; m++) {
        qs_mesh_data *mesh = &model->meshes[m];
        if (!give_weights(reader->loader, &s, points, mesh) ||
            (s.space == QSK_JOINT_SPACE && !give_offsets(reader->loader, mesh)))
            return false;
        points += mesh->info.vertex_count;
    }
    return true;
}
