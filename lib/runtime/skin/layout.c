/* Building the clustered layout. */
#include "runtime/skin/layout.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/math/vector.h"
#include "runtime/skin/cluster.h"
#include "runtime/skin/patches.h"

#define LANES 4
#include "runtime/math/lanes.h"

/* Vertices are clustered a window at a time, and their blocks then run a region at a time, so that the scattered output
 * stays in the cache. */
enum { WINDOW = 8192, REGION = 1024 };
/* What stands for 0 as a divisor. It moves a vertex by far less than float32's rounding does. */
#define LEAST_FIRST_WEIGHT 1e-9f

typedef struct builder {
    qs_loader *loader;
    const qs_layout_plan *plan;
    qs_member *members;
    uint32_t member_count;
    uint32_t *by_joint;
    qs_vector clusters, runs;
    qs_patcher patcher; /* all zero without morphs */
} builder;

/* The one position that stands for all of a vertex's weights, and their sum. */
static qs_weight merged_weight(const qs_mesh *mesh, uint32_t vertex)
{
    float sum = 0;
    for (uint32_t i = mesh->weight_starts[vertex]; i < mesh->weight_starts[vertex + 1]; i++)
        sum += mesh->weights[i].weight;
    return (qs_weight){ qs_scale(mesh->positions[vertex], fabsf(sum) > 1e-3f ? 1 / sum : 0), sum };
}

static inline void order_pair(uint64_t *low, uint64_t *high)
{
    uint64_t least = *low < *high ? *low : *high;
    *high ^= *low ^ least;
    *low = least;
}

static inline uint64_t joint_code(const qs_mesh *mesh, uint32_t start, uint32_t count, uint32_t i)
{
    return i < count && mesh->weights[start + i].weight != 0 ? mesh->weight_joints[start + i] + 1ull : 0;
}

static inline uint64_t pack_joints(const qs_mesh *mesh, uint32_t start, uint32_t count)
{
    uint64_t a = joint_code(mesh, start, count, 0), b = joint_code(mesh, start, count, 1);
    uint64_t c = joint_code(mesh, start, count, 2), d = joint_code(mesh, start, count, 3);
    order_pair(&a, &b);
    order_pair(&c, &d);
    order_pair(&a, &c);
    order_pair(&b, &d);
    order_pair(&b, &c);
    return count > 4 || d >> 15 ? 0 : a << 45 | b << 30 | c << 15 | d;
}

/* To the bit, and with every weight above 0: so it is in most formats but MD5. */
static bool have_one_position(const qs_weight *weights, uint32_t count)
{
    qs_vec3 p = weights->position;
    for (const qs_weight *w = weights; w < weights + count; w++)
        if (w->weight <= 0 || w->position.x != p.x || w->position.y != p.y || w->position.z != p.z)
            return false;
    return true;
}

static qs_member describe_vertex(const builder *b, const qs_draw *draw, uint32_t vertex)
{
    const qs_mesh *mesh = draw->mesh;
    uint32_t start = mesh->weight_starts[vertex], count = mesh->weight_starts[vertex + 1] - start;
    const qs_weight *first = &mesh->weights[start];
    if (count == 1 && first->weight == 1)
        return (qs_member){ draw, vertex, 1, QS_BLOCK_RIGID, first->position, pack_joints(mesh, start, 1) };
    if (count > 1 && have_one_position(first, count))
        return (qs_member){ draw, vertex, count, QS_BLOCK_BLENDED, first->position, pack_joints(mesh, start, count) };
    qs_weight merged = merged_weight(mesh, vertex);
    uint32_t influences = 0;
    bool negative = false;  /* which a ratio of weights cannot be taken to */
    float disagreement = 0; /* bounds how far sharing can move the vertex, in any pose at unit scale */
    for (uint32_t i = mesh->weight_starts[vertex]; i < mesh->weight_starts[vertex + 1]; i++) {
        qs_vec3 apart = qs_subtract(mesh->weights[i].position, merged.position);
        disagreement += fabsf(mesh->weights[i].weight) * sqrtf(qs_dot(apart, apart));
        influences += mesh->weights[i].weight != 0;
        negative |= mesh->weights[i].weight < 0;
    }
    uint32_t form = negative || !(disagreement <= b->plan->tolerance) ? QS_BLOCK_EXACT
                    : influences == 1 && merged.weight == 1           ? QS_BLOCK_RIGID
                                                                      : QS_BLOCK_BLENDED;
    return (qs_member){ draw, vertex,          influences ? influences : 1,
                        form, merged.position, pack_joints(mesh, start, count) };
}

static void set_columns(float *lane, qs_vec3 v)
{
    lane[0] = v.x;
    lane[QS_COLUMN] = v.y;
    lane[2 * QS_COLUMN] = v.z;
}

/* A run while it is written. Its arrays start zeroed. */
typedef struct open_run {
    uint32_t form, influences;
    float *floats, *tangents;
    uint32_t *vertices, *joints;
} open_run;

/* `shared` gives each of the block's joints its place among them, and is NULL in a mixed block. */
static void write_lane(const open_run *run, size_t lane, const qs_member *member, const uint32_t *shared)
{
    const qs_mesh *mesh = member->draw->mesh;
    bool exact = run->form & QS_BLOCK_EXACT;
    float *floats = run->floats + qs_lane_place(lane, qs_block_columns(run->form, run->influences));
    run->vertices[lane] = member->draw->first_vertex + member->vertex;
    if (mesh->normals)
        set_columns(floats, mesh->normals[member->vertex]);
    for (size_t i = 0; run->tangents && i < QS_TANGENT_COLUMNS; i++)
        run->tangents[qs_lane_place(lane, QS_TANGENT_COLUMNS) + i * QS_COLUMN] =
            mesh->tangents[4 * (size_t)member->vertex + i];
    if (!exact)
        set_columns(floats + 3 * QS_COLUMN, member->position);
    if (run->form & QS_BLOCK_RIGID)
        return;
    size_t next = 0;
    for (uint32_t i = mesh->weight_starts[member->vertex]; i < mesh->weight_starts[member->vertex + 1]; i++) {
        const qs_weight *weight = &mesh->weights[i];
        if (weight->weight == 0)
            continue;
        size_t influence = shared ? shared[mesh->weight_joints[i]] : next++;
        if (!shared)
            run->joints[qs_lane_place(lane, run->influences) + QS_COLUMN * influence] = mesh->weight_joints[i];
        float *column = floats + QS_COLUMN * qs_block_columns(run->form, influence);
        column[0] += weight->weight;
        if (exact)
            qs_add_to_columns(column + QS_COLUMN, qs_scale(weight->position, weight->weight));
    }
}

/* Four rows of `width` floats, 3 or 4, into that many columns or fewer. */
static inline void transpose_into(float *columns, const void *rows, size_t width, size_t count)
{
    const float *floats = rows;
    lanes last = load(floats + 4 * width - 4);
    lanes v[4] = { load(floats), load(floats + width), load(floats + 2 * width),
                   width == 4 ? last : SWIZZLE(last, 1, 2, 3, 3) };
    transpose(v);
    UNROLLED
    for (size_t i = 0; i < count; i++)
        store(columns + i * QS_COLUMN, v[i]);
}

static void write_streak(const open_run *run, size_t lane, const qs_cluster *cluster)
{
    const qs_mesh *mesh = cluster->streak->mesh;
    size_t vertex = cluster->place - cluster->streak->first_vertex, weight = mesh->weight_starts[vertex];
    uint32_t joint = mesh->weight_joints[weight];
    float *floats = run->floats + qs_lane_place(lane, qs_block_columns(QS_BLOCK_RIGID, 1));
    for (size_t i = 0; i < cluster->count; i += LANES) {
        transpose_into(floats + 3 * QS_COLUMN + i, &mesh->weights[weight + i], 4, 3);
        if (mesh->normals)
            transpose_into(floats + i, &mesh->normals[vertex + i], 3, 3);
        if (run->tangents)
            transpose_into(run->tangents + qs_lane_place(lane + i, QS_TANGENT_COLUMNS),
                           mesh->tangents + 4 * (vertex + i), 4, 4);
        store(run->vertices + lane + i, (lanes)((lane_bits){ 0, 1, 2, 3 } + (int32_t)(cluster->place + i)));
        run->joints[(lane + i) / QS_NARROWEST] = joint;
    }
}

static void write_block(const builder *b, const open_run *run, size_t block, const qs_cluster *cluster)
{
    qs_joint_set set = { 0 };
    bool shared = !(cluster->form & QS_BLOCK_MIXED);
    for (uint32_t i = 0; shared && set.count < cluster->influences; i++)
        qs_joint_set_add_member(&set, &b->members[cluster->members[i]]);
    for (uint32_t i = 0; i < set.count; i++)
        b->by_joint[set.joints[i]] = i;
    for (uint32_t lane = 0; lane < b->plan->width; lane++) {
        size_t place = block * b->plan->width + lane;
        if (lane % QS_NARROWEST == 0)
            memcpy(run->joints + place / QS_NARROWEST * set.count, set.joints, set.count * sizeof *run->joints);
        const qs_member *member = &b->members[cluster->members[lane < cluster->count ? lane : 0]];
        write_lane(run, place, member, shared ? b->by_joint : NULL);
    }
    for (uint32_t i = 0; i < set.count; i++)
        b->by_joint[set.joints[i]] = 0;
}

static void scale_columns(float *restrict columns, size_t count, const float *restrict factors)
{
    for (size_t column = 0; column < count; column++, columns += QS_COLUMN)
        for (size_t lane = 0; lane < QS_COLUMN; lane++)
            columns[lane] *= factors[lane];
}

static void take_ratios(const open_run *run, size_t padded)
{
    size_t columns = qs_block_columns(run->form, run->influences), vectors = qs_block_columns(run->form, 0);
    for (size_t first = 0; first < padded; first += QS_COLUMN) {
        float *floats = run->floats + first * columns, *weights = floats + vectors * QS_COLUMN, inverses[QS_COLUMN];
        for (size_t lane = 0; lane < QS_COLUMN; lane++) {
            weights[lane] = weights[lane] > LEAST_FIRST_WEIGHT ? weights[lane] : LEAST_FIRST_WEIGHT;
            inverses[lane] = 1 / weights[lane];
        }
        scale_columns(floats, vectors, weights);
        scale_columns(weights + QS_COLUMN, run->influences - 1, inverses);
        if (run->tangents)
            scale_columns(run->tangents + first * QS_TANGENT_COLUMNS, 3, weights);
    }
}

static bool write_run(builder *b, const qs_cluster *clusters, size_t count)
{
    open_run run = { .form = clusters->form, .influences = clusters->influences };
    size_t padded = (count * b->plan->width + QS_COLUMN - 1) / QS_COLUMN * QS_COLUMN;
    qs_block_run *added = qs_vector_extend(&b->runs, 1, sizeof *added, b->loader->err);
    if (!added ||
        !(run.floats = qs_keep(b->loader, padded, qs_block_columns(run.form, run.influences) * sizeof(float))) ||
        (b->plan->tangents && !(run.tangents = qs_keep(b->loader, padded, QS_TANGENT_COLUMNS * sizeof(float)))) ||
        !(run.vertices = qs_keep(b->loader, padded + QS_COLUMN, sizeof(uint32_t))) ||
        !(run.joints = qs_keep(b->loader, run.form & QS_BLOCK_MIXED ? padded : padded / QS_NARROWEST,
                               run.influences * sizeof(uint32_t))))
        return false;
    *added = (qs_block_run){ run.form,
                             run.influences,
                             (uint32_t)count * b->plan->width,
                             0,
                             run.floats,
                             run.tangents,
                             run.vertices,
                             run.joints,
                             NULL };
    for (size_t i = 0; i < count; i++) {
        if (clusters[i].streak)
            write_streak(&run, i * b->plan->width, &clusters[i]);
        else
            write_block(b, &run, i, &clusters[i]);
        added->consecutive_lanes += clusters[i].consecutive ? b->plan->width : 0;
    }
    if (run.form == QS_BLOCK_BLENDED)
        take_ratios(&run, padded);
    return !b->plan->morph_count || qs_patch_run(&b->patcher, added);
}

static int compare_kinds(const qs_cluster *a, const qs_cluster *b)
{
    int regions = (int)(a->place / REGION) - (int)(b->place / REGION);
    if (regions)
        return regions;
    if (a->form != b->form)
        return a->form < b->form ? -1 : 1;
    return (a->influences > b->influences) - (a->influences < b->influences);
}

static int compare_clusters(const void *left, const void *right)
{
    const qs_cluster *a = left, *b = right;
    int order = compare_kinds(a, b);
    /* Blocks of consecutive vertices come together, so that the branch for them is foreseen. */
    order = order ? order : (int)b->consecutive - (int)a->consecutive;
    order = order ? order : (int)b->batched - (int)a->batched;
    return order ? order : (a->place > b->place) - (a->place < b->place);
}

static bool flush_window(builder *b)
{
    if (!qs_cluster_members(&b->clusters, b->members, b->member_count, b->plan, b->by_joint, b->loader->err))
        return false;
    b->member_count = 0;
    qs_cluster *clusters = b->clusters.items;
    if (!clusters)
        return true;
    qsort(clusters, b->clusters.count, sizeof *clusters, compare_clusters);
    for (size_t first = 0, end = 0; first < b->clusters.count; first = end) {
        while (end < b->clusters.count && compare_kinds(&clusters[first], &clusters[end]) == 0)
            end++;
        if (!write_run(b, &clusters[first], end - first))
            return false;
    }
    b->clusters.count = 0;
    return true;
}

/* How many vertices from this one on, up to `most`, its first joint holds rigidly. */
static uint32_t streak_length(const qs_mesh *mesh, uint32_t vertex, uint32_t most)
{
    const uint32_t *starts = mesh->weight_starts + vertex;
    uint32_t length = 0, first = *starts;
    most = most < mesh->vertex_count - vertex ? most : mesh->vertex_count - vertex;
    while (length < most && starts[length + 1] == first + length + 1 && mesh->weights[first + length].weight == 1 &&
           mesh->weight_joints[first + length] == mesh->weight_joints[first])
        length++;
    return length;
}

/* Takes a streak, or else the vertices before the next that could start one. Returns how many, or 0 on failure. */
static uint32_t add_some(builder *b, const qs_draw *draw, uint32_t vertex)
{
    uint32_t width = b->plan->width, length = streak_length(draw->mesh, vertex, width),
             place = draw->first_vertex + vertex;
    if (length == width) {
        qs_cluster *cluster = qs_vector_extend(&b->clusters, 1, sizeof *cluster, b->loader->err);
        if (cluster)
            *cluster = (qs_cluster){ QS_BLOCK_RIGID, 1, width, width, true, place, .streak = draw };
        return cluster ? width : 0;
    }
    length += !length;
    for (uint32_t i = 0; i < length; i++) {
        qs_member *member = &b->members[b->member_count++];
        *member = describe_vertex(b, draw, vertex + i);
        if (b->patcher.index.uneven && b->patcher.index.uneven[place + i])
            member->form = QS_BLOCK_EXACT;
    }
    return length;
}

static bool add_vertices(builder *b)
{
    uint32_t in_window = 0;
    for (const qs_draw *draw = b->plan->draws; draw < b->plan->draws + b->plan->draw_count; draw++)
        for (uint32_t vertex = 0, taken; vertex < draw->mesh->vertex_count; vertex += taken) {
            if (!(taken = add_some(b, draw, vertex)))
                return false;
            in_window += taken;
            if (in_window + b->plan->width <= WINDOW)
                continue;
            if (!flush_window(b))
                return false;
            in_window = 0;
        }
    return flush_window(b);
}

static const qs_skin_layout *build(builder *b)
{
    if ((b->plan->morph_count && !qs_patcher_init(&b->patcher, b->loader, b->plan->model)) || !add_vertices(b))
        return NULL;
    qs_block_run *runs = qs_keep_raw(b->loader, b->runs.count, sizeof *runs);
    qs_skin_layout *layout = runs ? qs_keep_raw(b->loader, 1, sizeof *layout) : NULL;
    if (!layout)
        return NULL;
    if (b->runs.count)
        memcpy(runs, b->runs.items, b->runs.count * sizeof *runs);
    *layout = (qs_skin_layout){ b->plan->width, b->plan->vertex_count, runs, b->runs.count, b->patcher.turns_tangents };
    return layout;
}

const qs_skin_layout *qs_skin_layout_build(qs_loader *loader, const qs_layout_plan *plan)
{
    builder b = { loader, plan, .clusters = { .arena = qs_arena_like(&loader->scratch) } };
    b.runs = b.clusters;
    b.members = qs_scratch_raw(loader, plan->vertex_count < WINDOW ? plan->vertex_count : WINDOW, sizeof *b.members);
    b.by_joint = b.members ? qs_scratch(loader, plan->joint_count, sizeof *b.by_joint) : NULL;
    const qs_skin_layout *layout = b.by_joint ? build(&b) : NULL;
    qs_vector_release(&b.clusters);
    qs_vector_release(&b.runs);
    return layout;
}
