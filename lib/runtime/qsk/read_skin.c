/* The SKIN chunk: points with their weights, which the vertices on either side of a seam share. */
#include "runtime/math/vector.h"
#include "runtime/qsk/read.h"

typedef struct skin {
    uint32_t space, point_count, weight_count;
    const int32_t *point_of_vertex, *counts, *joints;
    uint32_t *starts; /* of each point's weights */
    /* Outside bind space these have a value for every weight. In it the first weight of a point is not among
     * `weights`, and only the weights of loose points have offsets. */
    const float *weights, *offsets[3];
    const float *positions[3], *excess;
    int32_t *offset_ends; /* of each loose point; 0 for the others */
} skin;

static bool read_points(qsk_cursor *in, skin *s, uint32_t vertex_count, uint32_t joint_count)
{
    s->space = qs_qsk_u8(in);
    s->point_count = qs_qsk_u32(in);
    if (s->space > QSK_WHOLE_WEIGHTS)
        return qsk_invalid(in, "its space, %u, is unknown", s->space);
    if (s->point_count > vertex_count)
        return qsk_invalid(in, "it has %u points for %u vertices", s->point_count, vertex_count);
    s->point_of_vertex = qs_qsk_column_within(in, vertex_count, 0, (int32_t)s->point_count, "a vertex's point");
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
    s->joints = qs_qsk_column_within(in, s->weight_count, 0, (int32_t)joint_count, "a weight's joint");
    return s->joints;
}

static bool read_weights(qsk_cursor *in, skin *s)
{
    uint32_t offset_count = 0;
    if (s->space != QSK_BIND_SPACE) {
        s->weights = qs_qsk_reals(in, s->weight_count);
        offset_count = s->weight_count;
    } else {
        qs_qsk_vectors(in, s->point_count, s->positions);
        s->excess = qs_qsk_reals(in, s->point_count);
        s->weights = qs_qsk_reals(in, s->weight_count - s->point_count);
        s->offset_ends = qs_qsk_column_within(in, s->point_count, 0, 2, "a point's flag");
        for (uint32_t p = 0; s->offset_ends && p < s->point_count; p++)
            if (s->offset_ends[p])
                s->offset_ends[p] = (int32_t)(offset_count += (uint32_t)s->counts[p]);
    }
    qs_qsk_vectors(in, offset_count, s->offsets);
    return qs_qsk_leave(in);
}

static inline qs_vec3 vector_at(const float *const axes[3], size_t index)
{
    return (qs_vec3){ axes[0][index], axes[1][index], axes[2][index] };
}

static inline void expand_whole(const skin *s, uint32_t point, qs_weight *weights, uint32_t *joints, qs_vec3 *offsets)
{
    for (uint32_t i = 0, from = s->starts[point]; i < (uint32_t)s->counts[point]; i++, from++) {
        weights[i] = (qs_weight){ vector_at(s->offsets, from), s->weights[from] };
        joints[i] = (uint32_t)s->joints[from];
        if (offsets)
            offsets[i] = weights[i].position;
    }
}

static inline void expand_bind_space(const skin *s, uint32_t point, qs_weight *weights, uint32_t *joints)
{
    uint32_t count = (uint32_t)s->counts[point], from = s->starts[point], offset_end = (uint32_t)s->offset_ends[point];
    qs_vec3 position = vector_at(s->positions, point);
    float first = 1 + s->excess[point];
    for (uint32_t i = 1; i < count; i++) {
        float weight = s->weights[from - point + i - 1];
        weights[i] = (qs_weight){ position, weight };
        joints[i] = (uint32_t)s->joints[from + i];
        first -= weight;
    }
    weights[0] = (qs_weight){ position, first };
    joints[0] = (uint32_t)s->joints[from];
    for (uint32_t i = 0; offset_end && i < count; i++)
        weights[i].position = qs_add(position, vector_at(s->offsets, offset_end - count + i));
}

/* Sharing is limited, so that the weights that it stands for are in proportion to the file. */
static bool check_sharing(qsk_cursor *in, const skin *s, uint32_t vertex_count)
{
    uint64_t total = 0;
    for (uint32_t v = 0; v < vertex_count; v++)
        total += (uint32_t)s->counts[s->point_of_vertex[v]];
    if (total > s->weight_count + (uint64_t)QSK_MAX_SHARED_WEIGHTS * vertex_count || total > INT32_MAX)
        return qsk_invalid(in, "its %u weights would expand to %llu", s->weight_count, (unsigned long long)total);
    return true;
}

/* An engine that is told of four weights will have room for no more. */
static bool check_bind4(qsk_cursor *in, const skin *s)
{
    bool plain = s->space == QSK_BIND_SPACE;
    for (uint32_t p = 0; plain && p < s->point_count; p++)
        plain = s->counts[p] <= 4 && s->excess[p] == 0 && !s->offset_ends[p];
    return plain || qsk_invalid(in, "it is not in the four-weight form that the INFO chunk declares");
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
    qs_vec3 *offsets = joints && s->space == QSK_JOINT_SPACE ? qs_keep_raw(loader, total, sizeof *offsets) : NULL;
    if (!joints || (s->space == QSK_JOINT_SPACE && !offsets))
        return false;
    for (uint32_t v = 0; v < vertex_count; v++) {
        if (s->space != QSK_BIND_SPACE)
            expand_whole(s, (uint32_t)points[v], weights + starts[v], joints + starts[v],
                         offsets ? offsets + starts[v] : NULL);
        else
            expand_bind_space(s, (uint32_t)points[v], weights + starts[v], joints + starts[v]);
    }
    mesh->offsets = offsets;
    mesh->info.weight_count = total;
    mesh->info.weight_starts = starts;
    mesh->info.weight_joints = joints;
    mesh->info.weights = mesh->weights = weights;
    return true;
}

bool qs_qsk_read_skin(qsk_reader *reader, qs_model *model, uint32_t vertex_count)
{
    qsk_cursor in;
    skin s = { 0 };
    if (!qs_qsk_enter(reader, reader->container->single[QSK_SKIN], &in) ||
        !read_points(&in, &s, vertex_count, model->info.joint_count) || !check_sharing(&in, &s, vertex_count) ||
        !read_weights(&in, &s) || (reader->bind4 && !check_bind4(&in, &s)))
        return false;
    const int32_t *points = s.point_of_vertex;
    for (uint32_t m = 0; m < model->info.mesh_count; m++) {
        if (!give_weights(reader->loader, &s, points, &model->meshes[m]))
            return false;
        points += model->meshes[m].info.vertex_count;
    }
    return true;
}
