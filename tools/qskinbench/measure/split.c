/* Splits a mesh so that each part's joints fit one palette. It is greedy: each pass over the pieces that are left
 * fills one part with every piece whose joints still fit. A pass that takes none means that one piece is too large. */
#include <stdlib.h>
#include <string.h>

#include "qskinbench/measure/layout.h"

/* A triangle, or a vertex that no triangle uses. */
typedef struct piece {
    uint32_t corners[3], corner_count;
    uint32_t lowest_joint, order;
} piece;

typedef struct splitter {
    const geometry *geometry;
    layout_options options;
    uint32_t *joint_part, *vertex_part; /* the last part to take each, from 1 */
    uint32_t *vertex_place;
    part *parts;
    uint32_t part_count;
} splitter;

static uint32_t influence_count(const splitter *s, uint32_t vertex)
{
    const geometry_vertex *v = &s->geometry->vertices[vertex];
    return s->options.exact ? v->weight_count : v->bind_count;
}

static uint32_t influence(const splitter *s, uint32_t vertex, uint32_t index)
{
    const geometry_vertex *v = &s->geometry->vertices[vertex];
    return s->options.exact ? s->geometry->weight_joints[v->first_weight + index] : v->joints[index];
}

static bool take_joints(splitter *s, const piece *p)
{
    part *into = &s->parts[s->part_count - 1];
    uint32_t before = into->joint_count;
    for (uint32_t corner = 0; corner < p->corner_count; corner++)
        for (uint32_t i = 0; i < influence_count(s, p->corners[corner]); i++) {
            uint32_t joint = influence(s, p->corners[corner], i);
            if (s->joint_part[joint] != s->part_count)
                *APPEND(into->joints, into->joint_count) = joint;
            s->joint_part[joint] = s->part_count;
        }
    if (into->joint_count <= s->options.max_joints)
        return true;
    while (into->joint_count > before)
        s->joint_part[into->joints[--into->joint_count]] = 0;
    return false;
}

static bool take(splitter *s, const piece *p)
{
    if (!take_joints(s, p))
        return false;
    part *into = &s->parts[s->part_count - 1];
    for (uint32_t corner = 0; corner < p->corner_count; corner++) {
        uint32_t vertex = p->corners[corner];
        if (s->vertex_part[vertex] != s->part_count) {
            s->vertex_part[vertex] = s->part_count;
            s->vertex_place[vertex] = into->vertex_count;
            *APPEND(into->vertices, into->vertex_count) = vertex;
        }
        if (p->corner_count == 3)
            *APPEND(into->indices, into->index_count) = s->vertex_place[vertex];
    }
    return true;
}

static int compare_pieces(const void *a, const void *b)
{
    const piece *x = a, *y = b;
    if (x->lowest_joint != y->lowest_joint)
        return x->lowest_joint < y->lowest_joint ? -1 : 1;
    return x->order < y->order ? -1 : 1;
}

/* Files list a limb's joints together, so this order keeps a limb in one part. */
static void sort_by_joint(const splitter *s, piece *pieces, size_t count)
{
    FOR_ITEMS (piece, p, pieces, count) {
        p->order = (uint32_t)(p - pieces);
        p->lowest_joint = UINT32_MAX;
        for (uint32_t corner = 0; corner < p->corner_count; corner++)
            if (s->geometry->vertices[p->corners[corner]].joints[0] < p->lowest_joint)
                p->lowest_joint = s->geometry->vertices[p->corners[corner]].joints[0];
    }
    qsort(pieces, count, sizeof *pieces, compare_pieces);
}

static size_t list_pieces(const geometry *s, piece *pieces)
{
    bool *used = must_allocate(s->vertex_count, sizeof *used);
    size_t count = 0;
    for (; count < s->triangle_count; count++) {
        const uint32_t *corners = s->triangles + 3 * count;
        pieces[count] = (piece){ .corners = { corners[0], corners[1], corners[2] }, .corner_count = 3 };
        used[corners[0]] = used[corners[1]] = used[corners[2]] = true;
    }
    for (uint32_t v = 0; v < s->vertex_count; v++)
        if (!used[v])
            pieces[count++] = (piece){ .corners = { v }, .corner_count = 1 };
    free(used);
    return count;
}

/* Fills one part with all that fits, and returns how many pieces are left over. */
static size_t fill_part(splitter *s, piece *pieces, size_t count, bool whole)
{
    part *into = APPEND(s->parts, s->part_count);
    for (uint32_t joint = 0; whole && joint < s->geometry->joint_count; joint++) {
        *APPEND(into->joints, into->joint_count) = joint;
        s->joint_part[joint] = s->part_count;
    }
    size_t left = 0;
    for (size_t i = 0; i < count; i++)
        if (!take(s, &pieces[i]))
            pieces[left++] = pieces[i];
    return left;
}

uint32_t split_into_parts(part **parts, const geometry *s, layout_options options, qs_error *err)
{
    splitter state = { .geometry = s,
                       .options = options,
                       .joint_part = must_allocate(s->joint_count, sizeof(uint32_t)),
                       .vertex_part = must_allocate(s->vertex_count, sizeof(uint32_t)),
                       .vertex_place = must_allocate(s->vertex_count, sizeof(uint32_t)) };
    piece *pieces = must_allocate((size_t)s->triangle_count + s->vertex_count, sizeof *pieces);
    size_t left = list_pieces(s, pieces), before = SIZE_MAX;
    bool whole = s->joint_count <= options.max_joints;
    if (!whole)
        sort_by_joint(&state, pieces, left);
    while (left > 0 && left < before) {
        before = left;
        left = fill_part(&state, pieces, left, whole);
    }
    free(pieces);
    free(state.joint_part);
    free(state.vertex_part);
    free(state.vertex_place);
    *parts = state.parts;
    if (left == 0)
        return state.part_count;
    parts_free(state.parts, state.part_count);
    tool_error(err, QS_ERR_UNSUPPORTED, NULL, "the budget holds %u joints, and one triangle needs more",
               options.max_joints);
    return 0;
}

void parts_free(part *parts, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        free(parts[i].joints);
        free(parts[i].vertices);
        free(parts[i].indices);
    }
    free(parts);
}
