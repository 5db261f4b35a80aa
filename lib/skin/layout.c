/* Building the clustered layout. */
#include "skin/layout.h"

#include <stdlib.h>
#include <string.h>

#include "math/vector.h"
#include "skin/cluster.h"

/* Vertices are clustered this many at a time, so that the scattered output stays in the cache. */
enum { WINDOW = 8192 };

typedef struct builder {
    qs_loader *loader;
    float tolerance;
    qs_member *members;
    uint32_t member_count;
    uint32_t *by_joint;
    qs_vector clusters, runs;
} builder;

/* The one position that stands for all of a vertex's weights, and their sum. */
static qs_weight merged_weight(const qs_mesh *mesh, uint32_t vertex)
{
    float sum = 0;
    for (uint32_t i = mesh->weight_starts[vertex]; i < mesh->weight_starts[vertex + 1]; i++)
        sum += mesh->weights[i].weight;
    return (qs_weight){ qs_scale(mesh->positions[vertex], fabsf(sum) > 1e-3f ? 1 / sum : 0), sum };
}

static qs_member describe_vertex(const builder *b, const qs_draw *draw, uint32_t vertex)
{
    const qs_mesh *mesh = draw->mesh;
    qs_weight merged = merged_weight(mesh, vertex);
    uint32_t influences = 0;
    float disagreement = 0; /* bounds how far sharing can move the vertex, in any pose at unit scale */
    for (uint32_t i = mesh->weight_starts[vertex]; i < mesh->weight_starts[vertex + 1]; i++) {
        qs_vec3 apart = qs_subtract(mesh->weights[i].position, merged.position);
        disagreement += fabsf(mesh->weights[i].weight) * sqrtf(qs_dot(apart, apart));
        influences += mesh->weights[i].weight != 0;
    }
    uint32_t form = !(disagreement <= b->tolerance)         ? QS_BLOCK_EXACT
                    : influences == 1 && merged.weight == 1 ? QS_BLOCK_RIGID
                                                            : 0;
    return (qs_member){ draw, vertex, influences ? influences : 1, form };
}

static void add_to_columns(float *lane, qs_vec3 v)
{
    lane[0] += v.x;
    lane[QS_BLOCK] += v.y;
    lane[2 * QS_BLOCK] += v.z;
}

/* `floats` and `indices` point at the lane in a zeroed block. `shared` is NULL in a mixed one. */
static void write_lane(float *floats, uint32_t *indices, uint32_t form, const qs_member *member,
                       const qs_joint_set *shared)
{
    const qs_mesh *mesh = member->draw->mesh;
    bool exact = form & QS_BLOCK_EXACT;
    indices[0] = member->draw->first_vertex + member->vertex;
    if (mesh->normals)
        add_to_columns(floats, mesh->normals[member->vertex]);
    if (!exact)
        add_to_columns(floats + 3 * QS_BLOCK, merged_weight(mesh, member->vertex).position);
    if (form & QS_BLOCK_RIGID)
        return;
    size_t next = 0;
    for (uint32_t i = mesh->weight_starts[member->vertex]; i < mesh->weight_starts[member->vertex + 1]; i++) {
        const qs_weight *weight = &mesh->weights[i];
        if (weight->weight == 0)
            continue;
        size_t influence = shared ? 0 : next++;
        while (shared && shared->joints[influence] != mesh->weight_joints[i])
            influence++;
        if (!shared)
            indices[QS_BLOCK * (1 + influence)] = mesh->weight_joints[i];
        float *column = floats + qs_block_floats(form, influence);
        column[0] += weight->weight;
        if (exact)
            add_to_columns(column + QS_BLOCK, qs_scale(weight->position, weight->weight));
    }
}

static void write_block(const builder *b, const qs_cluster *cluster, float *floats, uint32_t *indices)
{
    qs_joint_set set = { 0 };
    bool shared = !(cluster->form & QS_BLOCK_MIXED);
    for (uint32_t i = 0; shared && set.count < cluster->influences; i++)
        qs_joint_set_add_member(&set, &b->members[cluster->members[i]]);
    memcpy(indices + QS_BLOCK, set.joints, set.count * sizeof *indices);
    for (uint32_t lane = 0; lane < QS_BLOCK; lane++) {
        const qs_member *member = &b->members[cluster->members[lane < cluster->count ? lane : 0]];
        write_lane(floats + lane, indices + lane, cluster->form, member, shared ? &set : NULL);
    }
}

static bool write_run(builder *b, const qs_cluster *clusters, size_t count)
{
    uint32_t form = clusters->form, influences = clusters->influences;
    size_t float_count = qs_block_floats(form, influences), index_count = qs_block_indices(form, influences);
    qs_block_run *run = qs_vector_extend(&b->runs, 1, sizeof *run, b->loader->err);
    float *floats = run ? qs_keep(b->loader, count, float_count * sizeof *floats) : NULL;
    uint32_t *indices = floats ? qs_keep(b->loader, count, index_count * sizeof *indices) : NULL;
    if (!indices)
        return false;
    *run = (qs_block_run){ form, influences, (uint32_t)count, floats, indices };
    for (size_t i = 0; i < count; i++)
        write_block(b, &clusters[i], floats + i * float_count, indices + i * index_count);
    return true;
}

static int compare_kinds(const qs_cluster *a, const qs_cluster *b)
{
    if (a->form != b->form)
        return a->form < b->form ? -1 : 1;
    return (a->influences > b->influences) - (a->influences < b->influences);
}

static int compare_clusters(const void *left, const void *right)
{
    const qs_cluster *a = left, *b = right;
    int order = compare_kinds(a, b);
    return order ? order : a->members[0] - b->members[0];
}

static bool flush_window(builder *b)
{
    b->clusters.count = 0;
    if (!qs_cluster_members(&b->clusters, b->members, b->member_count, b->by_joint, b->loader->err))
        return false;
    b->member_count = 0;
    qs_cluster *clusters = b->clusters.items;
    qsort(clusters, b->clusters.count, sizeof *clusters, compare_clusters);
    for (size_t first = 0, end = 0; first < b->clusters.count; first = end) {
        while (end < b->clusters.count && compare_kinds(&clusters[first], &clusters[end]) == 0)
            end++;
        if (!write_run(b, &clusters[first], end - first))
            return false;
    }
    return true;
}

static const qs_skin_layout *build(builder *b, const qs_draw *draws, uint32_t draw_count)
{
    for (const qs_draw *draw = draws; draw < draws + draw_count; draw++)
        for (uint32_t vertex = 0; vertex < draw->mesh->vertex_count; vertex++) {
            b->members[b->member_count++] = describe_vertex(b, draw, vertex);
            if (b->member_count == WINDOW && !flush_window(b))
                return NULL;
        }
    if (b->member_count && !flush_window(b))
        return NULL;
    qs_skin_layout *layout = qs_keep(b->loader, 1, sizeof *layout);
    qs_block_run *runs = layout ? qs_keep_raw(b->loader, b->runs.count, sizeof *runs) : NULL;
    if (!runs)
        return NULL;
    if (b->runs.count)
        memcpy(runs, b->runs.items, b->runs.count * sizeof *runs);
    *layout = (qs_skin_layout){ runs, b->runs.count };
    return layout;
}

const qs_skin_layout *qs_skin_layout_build(qs_loader *loader, const qs_layout_plan *plan)
{
    const qs_draw *draws = plan->draws;
    uint32_t draw_count = plan->draw_count, joint_count = plan->joint_count;
    const qs_draw *last = draw_count ? &draws[draw_count - 1] : NULL;
    size_t vertices = last ? (size_t)last->first_vertex + last->mesh->vertex_count : 0;
    builder b = { loader, plan->tolerance, .clusters = { .arena = qs_arena_like(&loader->scratch) } };
    b.runs = b.clusters;
    b.members = qs_scratch_raw(loader, vertices < WINDOW ? vertices : WINDOW, sizeof *b.members);
    b.by_joint = b.members ? qs_scratch(loader, joint_count, sizeof *b.by_joint) : NULL;
    const qs_skin_layout *layout = b.by_joint ? build(&b, draws, draw_count) : NULL;
    qs_vector_release(&b.clusters);
    qs_vector_release(&b.runs);
    return layout;
}
