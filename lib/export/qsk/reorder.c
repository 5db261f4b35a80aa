/* Merges a mesh's equal vertices, walks its triangles in spirals, and numbers the vertices as the walk meets them. Each
 * triangle then shares an edge with the one before, and its third vertex is new or next to one that was just used,
 * which is what the index filter stores in a bit or two; and neighbours on the surface are neighbours in every column.
 * meshoptimizer would do as well, but does not promise the same order in its next version. */
#include <stdlib.h>
#include <string.h>

#include "export/qsk/verify.h"

#define NONE UINT32_MAX

typedef struct sorter {
    qs_arena *arena; /* for the result */
    qs_arena scratch;
    qs_error *err;
    bool failed;
    const qs_mesh_data *mesh;
    uint32_t *leaders; /* for each vertex, the first that is equal to it */
    uint32_t *numbers; /* for each leader, its place in the result */
    uint32_t *order;   /* for each place in the result, its leader */
    uint32_t count;
} sorter;

static void *take(sorter *s, qs_arena *arena, size_t count, size_t size)
{
    void *memory = s->failed ? NULL : qs_arena_zalloc(arena, count, size, s->err);
    s->failed = !memory;
    return memory;
}

/* Everything about a vertex, as bytes. While `bytes` is NULL they are only counted. */
typedef struct record {
    char *bytes;
    size_t size;
    uint32_t vertex;
} record;

static void append(record *r, const void *array, size_t first, size_t count, size_t size)
{
    if (array && r->bytes)
        memcpy(r->bytes + r->size, (const char *)array + first * size, count * size);
    r->size += array ? count * size : 0;
}

/* Computed tangents are left out, since whoever verifies the file may not compute them. */
static void describe_vertices(const qs_mesh_data *data, record *records)
{
    const qs_mesh *mesh = &data->info;
    const uint32_t *starts = mesh->weight_starts;
    for (uint32_t v = 0; v < mesh->vertex_count; v++) {
        record *r = &records[v];
        uint32_t count = starts[v + 1] - starts[v];
        *r = (record){ r->bytes, 0, v };
        append(r, &count, 0, 1, sizeof count);
        append(r, mesh->weight_joints, starts[v], count, sizeof(uint32_t));
        append(r, mesh->weights, starts[v], count, sizeof(qs_weight));
        append(r, data->offsets, starts[v], count, sizeof(qs_vec3));
        append(r, mesh->uvs, v, 1, sizeof(float[2]));
        for (uint32_t set = 0; set < mesh->uv_set_count; set++)
            append(r, mesh->uv_sets[set], v, 1, sizeof(float[2]));
        append(r, mesh->normals, v, 1, sizeof(qs_vec3));
        append(r, data->own_tangents ? mesh->tangents : NULL, v, 1, sizeof(float[4]));
        append(r, mesh->colors, v, 1, sizeof(float[4]));
    }
    for (uint32_t t = 0; t < data->target_count; t++) {
        const qs_morph_target *target = &data->targets[t];
        for (size_t i = 0, first = 0; i < target->vertex_count; i++) {
            uint32_t v = target->vertices[i], count = starts[v + 1] - starts[v];
            append(&records[v], &t, 0, 1, sizeof t);
            append(&records[v], target->moves, first, count, sizeof(qs_vec3));
            append(&records[v], target->normal_moves, i, 1, sizeof(qs_vec3));
            append(&records[v], data->own_tangents ? target->tangent_moves : NULL, i, 1, sizeof(qs_vec3));
            first += count;
        }
    }
}

static int compare_contents(const record *a, const record *b)
{
    return a->size != b->size ? (a->size < b->size ? -1 : 1) : memcmp(a->bytes, b->bytes, a->size);
}

static int contents_then_vertex(const void *left, const void *right)
{
    const record *a = left, *b = right;
    int order = compare_contents(a, b);
    return order ? order : (a->vertex > b->vertex) - (a->vertex < b->vertex);
}

static void find_leaders(sorter *s)
{
    uint32_t count = s->mesh->info.vertex_count;
    record *records = take(s, &s->scratch, count, sizeof *records);
    if (!records)
        return;
    describe_vertices(s->mesh, records);
    for (uint32_t v = 0; v < count; v++)
        records[v].bytes = take(s, &s->scratch, records[v].size, 1);
    if (s->failed)
        return;
    describe_vertices(s->mesh, records);
    qsort(records, count, sizeof *records, contents_then_vertex);
    for (uint32_t i = 0, first = 0; i < count; i++) {
        first = compare_contents(&records[first], &records[i]) == 0 ? first : i;
        s->leaders[records[i].vertex] = records[first].vertex;
    }
}

/* A corner stands for the edge from it to the triangle's next. */
static uint32_t next_corner(uint32_t corner)
{
    return corner % 3 == 2 ? corner - 2 : corner + 1;
}

typedef struct edge {
    uint32_t low, high, corner;
} edge;

static int compare_edges(const void *left, const void *right)
{
    const edge *a = left, *b = right;
    if (a->low != b->low)
        return a->low < b->low ? -1 : 1;
    if (a->high != b->high)
        return a->high < b->high ? -1 : 1;
    return (a->corner > b->corner) - (a->corner < b->corner);
}

/* For each edge, another between the same vertices, or NONE. */
static uint32_t *find_twins(sorter *s, uint32_t count)
{
    edge *edges = take(s, &s->scratch, count, sizeof *edges);
    uint32_t *twins = take(s, &s->scratch, count, sizeof *twins);
    if (!twins)
        return NULL;
    for (uint32_t c = 0; c < count; c++) {
        uint32_t a = s->leaders[s->mesh->info.triangles[c]], b = s->leaders[s->mesh->info.triangles[next_corner(c)]];
        edges[c] = (edge){ a < b ? a : b, a < b ? b : a, c };
        twins[c] = NONE;
    }
    qsort(edges, count, sizeof *edges, compare_edges);
    for (uint32_t i = 0; i + 1 < count; i++) {
        if (edges[i].low == edges[i + 1].low && edges[i].high == edges[i + 1].high) {
            twins[edges[i].corner] = edges[i + 1].corner;
            twins[edges[i + 1].corner] = edges[i].corner;
            i++;
        }
    }
    return twins;
}

static uint32_t number_of(sorter *s, uint32_t vertex)
{
    uint32_t leader = s->leaders[vertex];
    if (s->numbers[leader] == NONE) {
        s->order[s->count] = leader;
        s->numbers[leader] = s->count++;
    }
    return s->numbers[leader];
}

/* The walk leaves each triangle by the same side if it can, and comes back for the other. Blended surfaces keep their
 * order, in which they are drawn. */
static uint32_t *walk_triangles(sorter *s)
{
    const qs_mesh *mesh = &s->mesh->info;
    bool keeps_order = mesh->surface && mesh->surface->alpha_mode == QS_ALPHA_BLEND;
    uint32_t count = 3 * mesh->triangle_count, used = 0;
    const uint32_t *twins = find_twins(s, count);
    bool *done = take(s, &s->scratch, mesh->triangle_count, sizeof *done);
    uint32_t *stack = take(s, &s->scratch, (size_t)count + 1, sizeof *stack);
    uint32_t *corners = take(s, s->arena, count, sizeof *corners);
    for (uint32_t start = 0; corners && start < count; start += 3) {
        size_t depth = 0;
        stack[depth++] = start;
        while (depth > 0) {
            uint32_t corner = stack[--depth];
            if (corner == NONE || done[corner / 3])
                continue;
            done[corner / 3] = true;
            for (int i = 0; i < 3; i++, corner = next_corner(corner))
                corners[used++] = number_of(s, mesh->triangles[corner]);
            for (int i = 0; !keeps_order && i < 3; i++, corner = next_corner(corner))
                stack[depth++] = twins[corner];
        }
    }
    return corners;
}

static const void *gather(sorter *s, const void *array, size_t size)
{
    char *gathered = array ? take(s, s->arena, s->count, size) : NULL;
    for (size_t v = 0; gathered && v < s->count; v++)
        memcpy(gathered + v * size, (const char *)array + s->order[v] * size, size);
    return gathered;
}

static void *gather_weights(sorter *s, const qs_mesh *out, const void *array, size_t size)
{
    char *gathered = array ? take(s, s->arena, out->weight_count, size) : NULL;
    for (size_t v = 0; gathered && v < s->count; v++)
        memcpy(gathered + out->weight_starts[v] * size,
               (const char *)array + s->mesh->info.weight_starts[s->order[v]] * size,
               (out->weight_starts[v + 1] - out->weight_starts[v]) * size);
    return gathered;
}

static qs_morph_target reorder_target(sorter *s, const qs_morph_target *target)
{
    const uint32_t *starts = s->mesh->info.weight_starts;
    /* The edge struct is borrowed for its sort order. `low` is the new vertex, `high` is the old one's place in the
     * target's list, and `corner` is its first move. */
    edge *entries = take(s, &s->scratch, target->vertex_count, sizeof *entries);
    uint32_t count = 0, total = 0;
    for (uint32_t i = 0; entries && i < target->vertex_count; i++) {
        uint32_t v = target->vertices[i];
        if (s->leaders[v] == v)
            entries[count++] = (edge){ s->numbers[v], i, total };
        total += starts[v + 1] - starts[v];
    }
    uint32_t *vertices = take(s, s->arena, count, sizeof *vertices);
    qs_vec3 *moves = take(s, s->arena, total, sizeof *moves), *next = moves;
    qs_vec3 *normal_moves = target->normal_moves ? take(s, s->arena, count, sizeof *normal_moves) : NULL;
    qs_vec3 *tangent_moves = target->tangent_moves ? take(s, s->arena, count, sizeof *tangent_moves) : NULL;
    if (!s->failed)
        qsort(entries, count, sizeof *entries, compare_edges);
    for (uint32_t i = 0; !s->failed && i < count; i++) {
        uint32_t old = target->vertices[entries[i].high], weights = starts[old + 1] - starts[old];
        vertices[i] = entries[i].low;
        next = (qs_vec3 *)memcpy(next, target->moves + entries[i].corner, weights * sizeof *next) + weights;
        if (normal_moves)
            normal_moves[i] = target->normal_moves[entries[i].high];
        if (tangent_moves)
            tangent_moves[i] = target->tangent_moves[entries[i].high];
    }
    return (qs_morph_target){ target->morph, count, vertices, moves, normal_moves, tangent_moves };
}

static void reorder_mesh(sorter *s, qs_mesh_data *data)
{
    const qs_mesh *old = &s->mesh->info;
    qs_mesh *mesh = &data->info;
    s->count = 0;
    s->leaders = take(s, &s->scratch, old->vertex_count, sizeof *s->leaders);
    s->order = take(s, &s->scratch, old->vertex_count, sizeof *s->order);
    s->numbers = take(s, &s->scratch, old->vertex_count, sizeof *s->numbers);
    uint32_t *starts = take(s, s->arena, (size_t)old->vertex_count + 1, sizeof *starts);
    qs_morph_target *targets = take(s, s->arena, data->target_count, sizeof *targets);
    if (s->failed)
        return;
    memset(s->numbers, 0xff, old->vertex_count * sizeof *s->numbers);
    find_leaders(s);
    if (!(mesh->triangles = walk_triangles(s)))
        return;
    for (uint32_t v = 0; v < old->vertex_count; v++)
        number_of(s, v); /* those that no triangle uses */
    for (uint32_t v = 0; v < s->count; v++)
        starts[v + 1] = starts[v] + old->weight_starts[s->order[v] + 1] - old->weight_starts[s->order[v]];
    mesh->vertex_count = s->count;
    mesh->weight_starts = starts;
    mesh->weight_count = starts[s->count];
    mesh->positions = gather(s, old->positions, sizeof(qs_vec3));
    mesh->normals = gather(s, old->normals, sizeof(qs_vec3));
    mesh->uvs = gather(s, old->uvs, sizeof(float[2]));
    const float **sets = take(s, s->arena, old->uv_set_count, sizeof *sets);
    for (uint32_t set = 0; sets && set < old->uv_set_count; set++)
        sets[set] = old->uv_sets[set] == old->uvs ? mesh->uvs : gather(s, old->uv_sets[set], sizeof(float[2]));
    mesh->uv_sets = sets;
    mesh->tangents = gather(s, old->tangents, sizeof(float[4]));
    mesh->colors = gather(s, old->colors, sizeof(float[4]));
    mesh->weights = data->weights = gather_weights(s, mesh, old->weights, sizeof(qs_weight));
    mesh->weight_joints = gather_weights(s, mesh, old->weight_joints, sizeof(uint32_t));
    data->offsets = gather_weights(s, mesh, s->mesh->offsets, sizeof(qs_vec3));
    for (uint32_t t = 0; t < data->target_count; t++)
        targets[t] = reorder_target(s, &s->mesh->targets[t]);
    data->targets = targets;
}

const qs_model *qs_qsk_reorder(const qs_model *model, qs_arena *arena, qs_error *err)
{
    if (!(model->info.flags & QS_MODEL_LOCAL_POSES))
        return model; /* to be refused by whoever measures it */
    sorter s = { .arena = arena, .scratch = qs_arena_like(arena), .err = err };
    qs_model *view = take(&s, arena, 1, sizeof *view);
    qs_mesh_data *meshes = take(&s, arena, model->info.mesh_count, sizeof *meshes);
    qs_draw *draws = take(&s, arena, model->info.mesh_count, sizeof *draws);
    if (!view || !meshes || !draws)
        return NULL;
    *view = *model;
    view->meshes = meshes;
    view->draws = draws;
    view->info.max_vertices = 0;
    for (uint32_t m = 0; !s.failed && m < model->info.mesh_count; m++) {
        s.mesh = &model->meshes[m];
        meshes[m] = *s.mesh;
        reorder_mesh(&s, &meshes[m]);
        qs_arena_release(&s.scratch);
        draws[m].first_vertex = view->info.max_vertices;
        view->info.max_vertices += meshes[m].info.vertex_count;
    }
    return s.failed ? NULL : view;
}
