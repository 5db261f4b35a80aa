#include "export/qsk/regions.h"

#include <float.h>

#include "runtime/base/group.h"
#include "runtime/qsk/format.h"

/* Past that depth a region is halved by count, so that oddly spread points cannot make the hierarchy deep. */
enum { LEAF_VERTICES = 8, DEEPEST_BY_SPACE = 32 };

/* One joint's share of a vertex or of a morph's move: the packed less the source's, with the weight last. */
typedef struct slot {
    double error[4], residue[3];
    qsk_box morph_errors; /* what all the morphs together can add to `error` */
} slot;

typedef struct builder {
    qsk_skins *skins;
    qs_arena *arena;
    qs_error *err;
    uint32_t *vertices;
    double (*points)[3];
    qs_vector regions;
    const qsk_group *group;
    uint32_t *slot_of; /* for each joint, from 1; 0 if the group does not have it */
    slot *slots;
    uint32_t *place_of; /* for each morph, likewise in `morphs` */
    qsk_region_morph *morphs;
    uint32_t morph_count;
    double (*sums)[2]; /* each morph's length and error at one vertex, whose mesh may have several targets for it */
} builder;

static void note_morph(builder *b, qsk_region_morph seen)
{
    if (!b->place_of[seen.morph]) {
        b->morphs[b->morph_count] = seen;
        b->place_of[seen.morph] = ++b->morph_count;
    }
    qsk_region_morph *most = &b->morphs[b->place_of[seen.morph] - 1];
    most->length = seen.length > most->length ? seen.length : most->length;
    most->error = seen.error > most->error ? seen.error : most->error;
}

static bool keep_morphs(builder *b, qsk_region *region)
{
    qsk_region_morph *kept = qs_arena_alloc(b->arena, b->morph_count, sizeof *kept, b->err);
    for (uint32_t i = 0; kept && i < b->morph_count; i++) {
        kept[i] = b->morphs[i];
        b->place_of[kept[i].morph] = 0;
    }
    region->morphs = kept;
    region->morph_count = b->morph_count;
    b->morph_count = 0;
    return kept != NULL;
}

/* Widens a box that holds every sum of some vectors, each at any weight from 0 to 1, by one more. */
static void add_term(qsk_box *sums, const double v[3])
{
    for (int i = 0; i < 3; i++) {
        sums->low[i] += (v[i] - fabs(v[i])) / 2;
        sums->high[i] += (v[i] + fabs(v[i])) / 2;
    }
}

static double farthest_corner(const qsk_box *box)
{
    return qsk_length((double[]){ qsk_larger(-box->low[0], box->high[0]), qsk_larger(-box->low[1], box->high[1]),
                                  qsk_larger(-box->low[2], box->high[2]) });
}

/* Adds to each joint's error how its weight's move differs from `common`. Returns the most that any does. */
static double add_moves(const builder *b, const qsk_reference *r, uint32_t vertex, size_t index, const qs_vec3 *common,
                        double sign)
{
    const qs_vertex_move *entry = &r->morphs.moves[r->morphs.starts[vertex] + index];
    const qs_vec3 *move = entry->target->moves + entry->first_move;
    double most = 0;
    for (size_t p = r->starts[vertex]; p < r->starts[vertex + 1]; p++, move++) {
        double apart[3] = { (double)move->x - common->x, (double)move->y - common->y, (double)move->z - common->z };
        for (int i = 0; i < 3; i++)
            b->slots[b->slot_of[r->joints[p]] - 1].error[i] += sign * r->weights[p][3] * apart[i];
        most = qsk_larger(most, qsk_squared(apart));
    }
    return most > 0 ? sqrt(most) : 0;
}

static void measure_morphs(builder *b, uint32_t vertex, qsk_extremes *own)
{
    const qsk_reference *source = b->skins->source, *packed = b->skins->packed;
    const qs_vertex_move *entries = source->morphs.moves + source->morphs.starts[vertex];
    size_t count = source->morphs.starts[vertex + 1] - source->morphs.starts[vertex];
    if (count == 0 || source->starts[vertex] == source->starts[vertex + 1])
        return;
    qsk_box reach = { 0 };
    for (size_t i = 0; i < count; i++) {
        const qs_vec3 *first = entries[i].target->moves + entries[i].first_move;
        double common[3] = { first->x, first->y, first->z }, spread = add_moves(b, source, vertex, i, first, -1),
               error = 0;
        double length = qsk_length(common) + qsk_larger(spread, add_moves(b, packed, vertex, i, first, 1));
        for (slot *s = b->slots; s < b->slots + b->group->joint_count; s++) {
            error += qsk_length(s->error);
            add_term(&s->morph_errors, s->error);
            memset(s->error, 0, sizeof s->error);
        }
        add_term(&reach, common);
        own->morph_reach += spread;
        b->sums[entries[i].target->morph][0] += length;
        b->sums[entries[i].target->morph][1] += error;
    }
    for (size_t i = 0; i < count; i++) {
        double *sums = b->sums[entries[i].target->morph], up = 1 + FLT_EPSILON;
        note_morph(b, (qsk_region_morph){ (float)(up * sums[0]), (float)(up * sums[1]), entries[i].target->morph });
        sums[0] = sums[1] = 0;
    }
    own->morph_reach += farthest_corner(&reach);
    for (slot *s = b->slots; s < b->slots + b->group->joint_count; s++)
        own->morph_error += farthest_corner(&s->morph_errors);
}

static qsk_extremes measure_vertex(builder *b, uint32_t vertex)
{
    const qsk_reference *source = b->skins->source, *packed = b->skins->packed;
    const double *point = b->points[vertex];
    qsk_extremes own = { .sum_excess = -1 };
    memset(b->slots, 0, b->group->joint_count * sizeof *b->slots);
    measure_morphs(b, vertex, &own);
    for (size_t p = source->starts[vertex]; p < source->starts[vertex + 1]; p++) {
        const double *weight = source->weights[p];
        slot *s = &b->slots[b->slot_of[source->joints[p]] - 1];
        for (int i = 0; i < 4; i++)
            s->error[i] -= weight[i];
        for (int i = 0; i < 3; i++)
            s->residue[i] += weight[i] - weight[3] * point[i];
        own.weight += fabs(weight[3]);
        own.sum_excess += weight[3];
    }
    for (size_t p = packed->starts[vertex]; p < packed->starts[vertex + 1]; p++)
        for (int i = 0; i < 4; i++)
            b->slots[b->slot_of[packed->joints[p]] - 1].error[i] += packed->weights[p][i];
    for (const slot *s = b->slots; s < b->slots + b->group->joint_count; s++) {
        const double *e = s->error;
        own.residue += qsk_length(s->residue);
        own.position_error +=
            qsk_length((double[]){ e[0] - e[3] * point[0], e[1] - e[3] * point[1], e[2] - e[3] * point[2] });
        own.weight_error += s > b->slots ? fabs(e[3]) : 0;
        own.sum_error += e[3];
    }
    own.sum_error = fabs(own.sum_error);
    own.sum_excess = fabs(own.sum_excess);
    return own;
}

static void include(qsk_extremes *most, qsk_extremes own)
{
    *most = (qsk_extremes){ qsk_larger(most->weight, own.weight),
                            qsk_larger(most->residue, own.residue),
                            qsk_larger(most->weight_error, own.weight_error),
                            qsk_larger(most->position_error, own.position_error),
                            qsk_larger(most->morph_error, own.morph_error),
                            qsk_larger(most->morph_reach, own.morph_reach),
                            qsk_larger(most->sum_error, own.sum_error),
                            qsk_larger(most->sum_excess, own.sum_excess) };
}

static qsk_region enclose(const builder *b, uint32_t first, uint32_t count)
{
    qsk_box box = QSK_EMPTY_BOX;
    for (uint32_t i = first; i < first + count; i++)
        qsk_box_include(&box, b->points[b->vertices[i]]);
    qsk_region region = { .centre[3] = 1, .first = first, .count = count };
    for (int i = 0; i < 3; i++) {
        region.centre[i] = (box.low[i] + box.high[i]) / 2;
        region.half[i] = (box.high[i] - box.low[i]) / 2;
    }
    region.radius = qsk_length(region.half);
    return region;
}

/* Parts the vertices at the middle of the longest side, and returns how many come first. */
static uint32_t halve(const builder *b, const qsk_region *region, int depth)
{
    int axis = region->half[1] > region->half[0];
    axis = region->half[2] > region->half[axis] ? 2 : axis;
    uint32_t *vertices = b->vertices + region->first, lower = 0;
    for (uint32_t i = 0; depth < DEEPEST_BY_SPACE && i < region->count; i++) {
        uint32_t vertex = vertices[i];
        vertices[i] = vertices[lower];
        vertices[lower] = vertex;
        lower += b->points[vertex][axis] < region->centre[axis];
    }
    return lower == 0 || lower == region->count ? region->count / 2 : lower;
}

static bool add_region(builder *b, uint32_t first, uint32_t count, int depth)
{
    size_t index = b->regions.count;
    if (!qs_vector_extend(&b->regions, 1, sizeof(qsk_region), b->err))
        return false;
    qsk_region region = enclose(b, first, count);
    if (count > LEAF_VERTICES) {
        uint32_t lower = halve(b, &region, depth);
        if (!add_region(b, first, lower, depth + 1))
            return false;
        region.second = (uint32_t)b->regions.count;
        if (!add_region(b, first + lower, count - lower, depth + 1))
            return false;
    }
    qsk_region *regions = b->regions.items;
    for (int side = 0; region.second && side < 2; side++) {
        const qsk_region *half = &regions[side ? region.second : index + 1];
        include(&region.most, half->most);
        for (uint32_t i = 0; i < half->morph_count; i++)
            note_morph(b, half->morphs[i]);
    }
    for (uint32_t i = first; !region.second && i < first + count; i++)
        include(&region.most, measure_vertex(b, b->vertices[i]));
    regions[index] = region;
    return keep_morphs(b, &regions[index]);
}

/* The group has every joint of its vertices in either skin, so a poor grouping can cost only speed. */
static bool add_group(builder *b, qsk_group *group, uint32_t *joints, uint32_t first, uint32_t count)
{
    *group = (qsk_group){ (uint32_t)b->regions.count, 0, joints };
    for (int side = 0; side < 2; side++) {
        const qsk_reference *r = side ? b->skins->packed : b->skins->source;
        for (const uint32_t *v = b->vertices + first; v < b->vertices + first + count; v++)
            for (size_t p = r->starts[*v]; p < r->starts[*v + 1]; p++)
                if (!b->slot_of[r->joints[p]]) {
                    joints[group->joint_count] = r->joints[p];
                    b->slot_of[r->joints[p]] = ++group->joint_count;
                }
    }
    b->group = group;
    bool added = add_region(b, first, count, 0);
    for (uint32_t i = 0; i < group->joint_count; i++)
        b->slot_of[joints[i]] = 0;
    return added;
}

/* A vertex's point is the position of its strongest weight. Returns a key that is the same for any order of joints. */
static uint64_t describe_vertex(const qsk_reference *source, uint32_t vertex, double point[3])
{
    uint64_t key = 0;
    double strongest = 0;
    for (size_t p = source->starts[vertex]; p < source->starts[vertex + 1]; p++) {
        const double *weight = source->weights[p];
        key += qs_spread_bits(source->joints[p]);
        for (int i = 0; fabs(weight[3]) > strongest && i < 3; i++)
            point[i] = weight[i] / weight[3];
        strongest = qsk_larger(strongest, fabs(weight[3]));
    }
    return key;
}

static bool same_weights(const qsk_reference *r, uint32_t a, uint32_t b)
{
    size_t count = r->starts[a + 1] - r->starts[a];
    return count == r->starts[b + 1] - r->starts[b] && r->morphs.starts[a] == r->morphs.starts[a + 1] &&
           r->morphs.starts[b] == r->morphs.starts[b + 1] &&
           memcmp(r->joints + r->starts[a], r->joints + r->starts[b], count * sizeof *r->joints) == 0 &&
           memcmp((const void *)(r->weights + r->starts[a]), r->weights + r->starts[b], count * sizeof *r->weights) ==
               0;
}

/* Lists the vertices, less those that only repeat an earlier one, as on a seam, and returns how many that leaves. */
static size_t list_distinct(builder *b, uint32_t *listed, uint64_t *keys, uint32_t *leaders)
{
    const qsk_reference *source = b->skins->source, *packed = b->skins->packed;
    size_t count = source->vertex_count, distinct = 0;
    for (uint32_t v = 0; v < count; v++) {
        keys[v] = describe_vertex(source, v, b->points[v]);
        for (int i = 0; i < 3; i++)
            keys[v] += qs_spread_bits(qsk_float_bits((float)b->points[v][i])) << i;
    }
    qs_group_keys(leaders, keys, count, leaders + count);
    for (uint32_t v = 0; v < count; v++)
        if (leaders[v] == v || !same_weights(source, v, leaders[v]) || !same_weights(packed, v, leaders[v])) {
            keys[distinct] = describe_vertex(source, v, b->points[v]);
            listed[distinct++] = v;
        }
    return distinct;
}

/* Sorts the distinct vertices by group. `ends` gets the end of each group, and repeats it until the next. */
static bool sort_vertices(builder *b, uint32_t *ends, qs_arena *scratch)
{
    size_t count = b->skins->source->vertex_count;
    uint64_t *keys = qs_arena_alloc(scratch, count, sizeof *keys, b->err);
    uint32_t *leaders =
        keys ? qs_arena_alloc(scratch, count + qs_group_table_size(count), sizeof *leaders, b->err) : NULL;
    uint32_t *listed = leaders ? qs_arena_alloc(scratch, count, sizeof *listed, b->err) : NULL;
    if (!listed)
        return false;
    count = list_distinct(b, listed, keys, leaders);
    qs_group_keys(leaders, keys, count, leaders + count);
    for (size_t v = 0; v < count; v++) {
        ends[leaders[v] + 1]++;
        b->skins->group_count += leaders[v] == v;
    }
    for (size_t v = 0; v < b->skins->source->vertex_count; v++)
        ends[v + 1] += ends[v];
    for (uint32_t v = 0; v < count; v++)
        b->vertices[ends[leaders[v]]++] = listed[v];
    return true;
}

static bool build(builder *b, qs_arena *scratch)
{
    qsk_skins *skins = b->skins;
    const qs_model_info *info = &skins->source->model->info;
    size_t count = skins->source->vertex_count, weights = skins->source->starts[count] + skins->packed->starts[count];
    uint32_t *ends, *joints;
    qsk_group *group;
    if (!(skins->vertices = b->vertices = qs_arena_alloc(b->arena, count, sizeof *b->vertices, b->err)) ||
        !(joints = qs_arena_alloc(b->arena, weights, sizeof *joints, b->err)) ||
        !(ends = qs_arena_zalloc(scratch, count + 1, sizeof *ends, b->err)) ||
        !(b->points = qs_arena_zalloc(scratch, count, sizeof *b->points, b->err)) ||
        !(b->slot_of = qs_arena_zalloc(scratch, info->joint_count, sizeof *b->slot_of, b->err)) ||
        !(b->slots = qs_arena_alloc(scratch, info->joint_count, sizeof *b->slots, b->err)) ||
        !(b->place_of = qs_arena_zalloc(scratch, info->morph_count, sizeof *b->place_of, b->err)) ||
        !(b->morphs = qs_arena_alloc(scratch, info->morph_count, sizeof *b->morphs, b->err)) ||
        !(b->sums = qs_arena_zalloc(scratch, info->morph_count, sizeof *b->sums, b->err)) ||
        !sort_vertices(b, ends, scratch) ||
        !(skins->groups = group = qs_arena_alloc(b->arena, skins->group_count, sizeof *group, b->err)))
        return false;
    for (uint32_t v = 0, first = 0; v < count; first = ends[v++]) {
        if (ends[v] == first)
            continue;
        if (!add_group(b, group, joints, first, ends[v] - first))
            return false;
        joints += group++->joint_count;
    }
    qsk_region *regions = qs_arena_alloc(b->arena, b->regions.count, sizeof *regions, b->err);
    if (regions && b->regions.count)
        memcpy(regions, b->regions.items, b->regions.count * sizeof *regions);
    return (skins->regions = regions) != NULL;
}

bool qs_qsk_pair_skins(qsk_skins *skins, const qsk_reference *source, const qsk_reference *packed, qs_arena *arena,
                       qs_error *err)
{
    qs_arena scratch = qs_arena_like(arena);
    *skins = (qsk_skins){ .source = source, .packed = packed };
    builder b = { skins, arena, err, .regions = { .arena = scratch } };
    bool built = build(&b, &scratch);
    qs_vector_release(&b.regions);
    qs_arena_release(&scratch);
    return built;
}
