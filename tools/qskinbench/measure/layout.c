#include "qskinbench/measure/layout.h"

#include <meshoptimizer.h>
#include <stdlib.h>
#include <string.h>

#include "qskinbench/device/program.h"

/* A shader variant costs a draw, so it must serve at least this many vertices, and an eighth of its part. */
enum { MIN_BATCH = 128, MIN_BATCH_DIVISOR = 8 };
enum { CLASSES = 17 }; /* vertices are sorted by their count of weights, from 0 to 16 or more */

typedef struct builder {
    layout *layout;
    const geometry *geometry;
    uint32_t *joint_place; /* in the current part's palette */
    qs_vec3 *positions, *normals;
    float (*tangents)[4];
    uint32_t *weight_starts;
} builder;

static void add_weight(builder *b, qs_weight weight, uint32_t joint)
{
    layout *l = b->layout;
    l->weights[l->weight_count] = weight;
    l->weight_joints[l->weight_count++] = b->joint_place[joint];
}

static void add_vertex(builder *b, uint32_t source)
{
    layout *l = b->layout;
    const geometry *g = b->geometry;
    const geometry_vertex *from = &g->vertices[source];
    uint32_t to = l->vertex_count++;
    l->vertex_sources[to] = source;
    b->positions[to] = from->position;
    b->normals[to] = from->normal;
    memcpy(b->tangents[to], &from->tangent, sizeof from->tangent);
    b->tangents[to][3] = from->tangent_sign;
    for (uint32_t i = 0; !l->options.exact && i < from->bind_count; i++)
        add_weight(b, (qs_weight){ from->position, (float)from->weights[i] / FULL_WEIGHT }, from->joints[i]);
    for (uint32_t i = 0; l->options.exact && i < from->weight_count; i++)
        add_weight(b, g->weights[from->first_weight + i], g->weight_joints[from->first_weight + i]);
    for (uint32_t i = 1; i <= 1 + SPARE_VERTICES; i++)
        b->weight_starts[to + i] = l->weight_count;
}

/* Vertices are sorted by this. The exact form has one shader, but its loop runs best when neighbours agree. */
static uint32_t class_of(const builder *b, uint32_t source)
{
    const geometry_vertex *vertex = &b->geometry->vertices[source];
    if (b->layout->options.untuned)
        return MAX_WEIGHTS;
    if (!b->layout->options.exact)
        return vertex->bind_count;
    return vertex->weight_count < CLASSES ? vertex->weight_count : CLASSES - 1;
}

static void add_triangles(builder *b, batch *into, const part *p, const uint32_t *places)
{
    layout *l = b->layout;
    uint32_t end = into->vertices.first + into->vertices.count;
    into->indices.first = l->index_count;
    for (uint32_t i = 0; i < p->index_count && l->options.triangles; i += 3) {
        uint32_t *corners = l->indices + l->index_count, last = 0;
        for (uint32_t corner = 0; corner < 3; corner++)
            last = places[p->indices[i + corner]] > last ? places[p->indices[i + corner]] : last;
        if (last < into->vertices.first || last >= end)
            continue;
        for (uint32_t corner = 0; corner < 3; corner++)
            corners[corner] = places[p->indices[i + corner]];
        l->index_count += 3;
    }
    into->indices.count = l->index_count - into->indices.first;
    /* A planar model is drawn in order, and so may not be reordered; its few triangles hardly miss the cache. */
    if (!l->options.untuned && !b->geometry->rest_inverses && into->indices.count > 0) {
        uint32_t *indices = l->indices + into->indices.first;
        meshopt_optimizeVertexCache(indices, indices, into->indices.count, l->vertex_count);
    }
}

/* Adds the part's vertices class by class, and closes a batch whenever enough have gathered. So a batch's shader
 * serves every earlier vertex too, and a triangle can go with its last corner. */
static void add_part(builder *b, const part *p, uint32_t index)
{
    layout *l = b->layout;
    for (uint32_t i = 0; i < p->joint_count; i++) {
        b->joint_place[p->joints[i]] = i;
        l->joint_sources[(size_t)index * l->part_joints + i] = p->joints[i];
    }
    bool one_batch =
        l->options.exact || l->options.fewest_draws || (l->options.triangles && b->geometry->rest_inverses);
    uint32_t *places = must_allocate(p->vertex_count, sizeof *places);
    uint32_t first_batch = l->batch_count, start = l->vertex_count, end = start + p->vertex_count;
    for (uint32_t weights = 0; start < end; weights++) {
        for (uint32_t i = 0; i < p->vertex_count; i++)
            if (class_of(b, p->vertices[i]) == weights) {
                places[i] = l->vertex_count;
                add_vertex(b, p->vertices[i]);
            }
        uint32_t count = l->vertex_count - start;
        if (l->vertex_count < end && (one_batch || count < MIN_BATCH || count < p->vertex_count / MIN_BATCH_DIVISOR))
            continue;
        *APPEND(l->batches, l->batch_count) =
            (batch){ .part = index, .weights = l->options.exact ? MAX_WEIGHTS : weights, .vertices = { start, count } };
        start = l->vertex_count;
    }
    for (uint32_t i = first_batch; i < l->batch_count; i++)
        add_triangles(b, &l->batches[i], p, places);
    free(places);
}

static int compare_batches(const void *a, const void *b)
{
    const batch *x = a, *y = b;
    return x->weights != y->weights ? (int)x->weights - (int)y->weights : (int)x->part - (int)y->part;
}

static bool interleave(const builder *b, qs_error *err)
{
    layout *l = b->layout;
    const qs_mesh whole = { .vertex_count = l->vertex_count + SPARE_VERTICES,
                            .weight_count = l->weight_count,
                            .positions = b->positions,
                            .normals = b->normals,
                            .tangents = (const float *)b->tangents,
                            .weight_starts = b->weight_starts,
                            .weights = l->weights,
                            .weight_joints = l->weight_joints };
    qs_buffers_job job = QS_BUFFERS_DEFAULTS;
    job.flags = vertex_flags(l->options.exact, b->geometry->tangents, false);
    if (!qs_mesh_buffers(NULL, &whole, &job, &l->format, err))
        return false;
    job.vertices = l->vertices = must_allocate(l->format.vertex_bytes, 1);
    job.vertex_capacity = l->format.vertex_bytes;
    return qs_mesh_buffers(NULL, &whole, &job, NULL, err);
}

bool layout_build(layout *l, const geometry *s, layout_options options, qs_error *err)
{
    part *parts;
    *l = (layout){ .options = options, .part_joints = 1, .part_count = split_into_parts(&parts, s, options, err) };
    if (l->part_count == 0)
        return false;
    size_t vertices = 0, weights = 0;
    FOR_ITEMS (const part, p, parts, l->part_count) {
        l->part_joints = p->joint_count > l->part_joints ? p->joint_count : l->part_joints;
        vertices += p->vertex_count;
        for (uint32_t i = 0; i < p->vertex_count; i++)
            weights += options.exact ? s->vertices[p->vertices[i]].weight_count : MAX_WEIGHTS;
    }
    l->joint_sources = must_allocate((size_t)l->part_count * l->part_joints, sizeof *l->joint_sources);
    l->vertex_sources = must_allocate(vertices, sizeof *l->vertex_sources);
    l->indices = must_allocate(3 * (size_t)s->triangle_count, sizeof *l->indices);
    l->weights = must_allocate(weights, sizeof *l->weights);
    l->weight_joints = must_allocate(weights, sizeof *l->weight_joints);

    vertices += SPARE_VERTICES;
    builder b = { l,
                  s,
                  must_allocate(s->joint_count, sizeof *b.joint_place),
                  must_allocate(vertices, sizeof *b.positions),
                  must_allocate(vertices, sizeof *b.normals),
                  must_allocate(vertices, sizeof *b.tangents),
                  must_allocate(vertices + 1, sizeof *b.weight_starts) };
    for (uint32_t i = 0; i < l->part_count; i++)
        add_part(&b, &parts[i], i);
    qsort(l->batches, l->batch_count, sizeof *l->batches, compare_batches);
    bool built = interleave(&b, err);
    free(b.joint_place);
    free(b.positions);
    free(b.normals);
    free(b.tangents);
    free(b.weight_starts);
    parts_free(parts, l->part_count);
    return built;
}

void layout_release(layout *l)
{
    free(l->joint_sources);
    free(l->vertices);

    free(l->vertex_sources);
    free(l->indices);
    free(l->weights);
    free(l->weight_joints);
    free(l->batches);
}
