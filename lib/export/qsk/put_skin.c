/* The SKIN chunk: rounds each vertex to a point, merges equal points, and lays them out in columns. */
#include <math.h>
#include <stdlib.h>

#include "export/qsk/chunks.h"
#include "runtime/base/assert.h"

typedef struct influence {
    int32_t joint;
    float weight;
    float offset[3]; /* in the joint's space, or from the point's position */
    uint32_t source; /* its place among the vertex's weights, until that has been noted */
} influence;

typedef struct point {
    struct {
        float position[3], excess;
        int32_t count, loose;
    } key; /* with the influences, what makes two points equal */
    influence *influences;
    uint32_t vertex;
} point;

static float snap(double value, float step)
{
    return step == 0 ? (float)value : (float)(rint(value / step) * step + 0.0); /* adding 0 turns -0 into 0 */
}

static int strongest_first(const void *left, const void *right)
{
    const influence *a = left, *b = right;
    if (fabsf(a->weight) != fabsf(b->weight))
        return fabsf(a->weight) > fabsf(b->weight) ? -1 : 1;
    return a->joint != b->joint ? a->joint - b->joint : memcmp(left, right, sizeof *a);
}

static void copy_influences(const qs_model *model, const qs_mesh_data *mesh, uint32_t vertex, bool joint_space,
                            point *p)
{
    for (uint32_t w = mesh->info.weight_starts[vertex]; w < mesh->info.weight_starts[vertex + 1]; w++) {
        qs_weight weight = mesh->info.weights[w];
        double at[3] = { weight.position.x, weight.position.y, weight.position.z };
        if (joint_space)
            qs_qsk_offset(model, mesh, w, at);
        p->influences[p->key.count++] = (influence){ (int32_t)mesh->info.weight_joints[w],
                                                     weight.weight,
                                                     { (float)at[0], (float)at[1], (float)at[2] },
                                                     w - mesh->info.weight_starts[vertex] };
    }
}

static void copy_strongest(const qs_mesh *mesh, uint32_t vertex, point *p)
{
    uint32_t joints[4];
    float weights[4];
    qs_vec3 at = mesh->positions[vertex];
    p->key.count = (int32_t)qs_mesh_strongest(mesh, vertex, 4, joints, weights);
    for (int32_t i = 0; i < p->key.count; i++) {
        p->influences[i] = (influence){ (int32_t)joints[i], weights[i], { at.x, at.y, at.z }, 0 };
        for (uint32_t w = mesh->weight_starts[vertex]; w < mesh->weight_starts[vertex + 1]; w++)
            if (mesh->weight_joints[w] == joints[i])
                p->influences[i].source = w - mesh->weight_starts[vertex];
    }
}

/* Drops the weights that round to nothing. The first takes up what the others lose, so it is not stored. */
static void round_weights(point *p, const qsk_skin_plan *plan)
{
    qsort(p->influences, (size_t)p->key.count, sizeof *p->influences, strongest_first);
    double sum = 0;
    for (int32_t i = 0; i < p->key.count; i++) {
        sum += p->influences[i].weight;
        p->influences[i].weight = snap(p->influences[i].weight, plan->weight_step);
    }
    while (p->key.count > 1 && p->influences[p->key.count - 1].weight == 0)
        p->key.count--;
    p->key.excess = plan->bind4 ? 0 : snap(sum - 1, plan->excess_step);
}

/* No rigid pose can put a vertex further off than the weighted sum of how far its weights were moved. */
static void round_position(point *p, const qsk_skin_plan *plan)
{
    for (int axis = 0; axis < 3; axis++) {
        double sum = 0, total = 0, first = p->influences[0].offset[axis];
        for (int32_t i = 0; i < p->key.count; i++) {
            sum += fabsf(p->influences[i].weight) * (p->influences[i].offset[axis] - first);
            total += fabsf(p->influences[i].weight);
        }
        p->key.position[axis] = snap(first + (total > 0 ? sum / total : 0), plan->position_step);
    }
    double bound = 0;
    bool shifted = false;
    for (int32_t i = 0; i < p->key.count; i++) {
        double squared = 0;
        for (int axis = 0; axis < 3; axis++) {
            double shift = (double)p->influences[i].offset[axis] - p->key.position[axis];
            squared += shift * shift;
            p->influences[i].offset[axis] = snap(shift, plan->position_step);
            shifted |= p->influences[i].offset[axis] != 0;
        }
        bound += fabsf(p->influences[i].weight) * sqrt(squared);
    }
    p->key.loose = shifted && !plan->bind4 && bound > plan->allowance;
    for (int32_t i = 0; !p->key.loose && i < p->key.count; i++)
        memset(p->influences[i].offset, 0, sizeof p->influences[i].offset);
}

static void make_points(const qs_model *model, const qsk_skin_plan *plan, point *points, influence *influences,
                        const qsk_kept_weights *kept)
{
    uint32_t next = 0;
    for (uint32_t m = 0; m < model->info.mesh_count; m++) {
        const qs_mesh_data *mesh = &model->meshes[m];
        for (uint32_t v = 0; v < mesh->info.vertex_count; v++, next++) {
            point *p = &points[next];
            *p = (point){ .influences = influences, .vertex = next };
            if (plan->bind4)
                copy_strongest(&mesh->info, v, p);
            else
                copy_influences(model, mesh, v, plan->whole && plan->joint_space, p);
            QS_ASSERT(p->key.count > 0);
            if (!plan->whole) {
                round_weights(p, plan);
                round_position(p, plan);
            }
            kept->starts[next + 1] = kept->starts[next];
            for (int32_t i = 0; i < p->key.count; i++, influences++) {
                kept->weights[kept->starts[next + 1]++] = influences->source;
                influences->source = 0;
            }
        }
    }
}

static int compare_bytes(const void *a, const void *b, size_t size)
{
    return memcmp(a, b, size);
}

static int compare_content(const point *a, const point *b)
{
    int order = compare_bytes(&a->key, &b->key, sizeof a->key);
    return order ? order : compare_bytes(a->influences, b->influences, (size_t)a->key.count * sizeof *a->influences);
}

static int content_then_vertex(const void *left, const void *right)
{
    const point *a = left, *b = right;
    int order = compare_content(a, b);
    return order ? order : (int)a->vertex - (int)b->vertex;
}

/* Keeps the first of each set of equal points, in order, and returns how many that leaves. */
static size_t merge_points(point *points, point *sorted, size_t vertex_count, int32_t *point_of_vertex)
{
    qsort(memcpy(sorted, points, vertex_count * sizeof *points), vertex_count, sizeof *sorted, content_then_vertex);
    for (size_t i = 0, first = 0; i < vertex_count; i++) {
        if (sorted[i].key.count > QSK_MAX_SHARED_WEIGHTS || compare_content(&sorted[first], &sorted[i]) != 0)
            first = i;
        point_of_vertex[sorted[i].vertex] = (int32_t)sorted[first].vertex;
    }
    size_t count = 0;
    for (size_t v = 0; v < vertex_count; v++) {
        if ((size_t)point_of_vertex[v] == v) {
            points[count] = points[v];
            point_of_vertex[v] = (int32_t)count++;
        } else {
            point_of_vertex[v] = point_of_vertex[point_of_vertex[v]];
        }
    }
    return count;
}

typedef enum choice { EVERY_INFLUENCE, LATER_INFLUENCES, LOOSE_INFLUENCES } choice;

static size_t gather(const point *points, size_t point_count, choice which, influence *gathered)
{
    size_t count = 0;
    for (const point *p = points; p < points + point_count; p++)
        for (int32_t i = which == LATER_INFLUENCES; i < p->key.count && (which != LOOSE_INFLUENCES || p->key.loose);
             i++)
            gathered[count++] = p->influences[i];
    return count;
}

static void put_points(qsk_output *out, const point *points, size_t count, influence *influences,
                       const qsk_skin_plan *plan)
{
    size_t influence_count = gather(points, count, EVERY_INFLUENCE, influences);
    qs_qsk_put_integers(out, &points->key.count, sizeof *points, count, QSK_AS_IS);
    qs_qsk_put_integers(out, &influences->joint, sizeof *influences, influence_count, QSK_AS_IS);
    if (plan->whole) {
        qs_qsk_put_reals(out, &influences->weight, sizeof *influences, influence_count, 0, QSK_AS_IS);
        qs_qsk_put_vectors(out, influences->offset, sizeof *influences, influence_count, 0, QSK_AS_IS);
        return;
    }
    qs_qsk_put_vectors(out, points->key.position, sizeof *points, count, plan->position_step, QSK_DELTAS);
    qs_qsk_put_reals(out, &points->key.excess, sizeof *points, count, plan->excess_step, QSK_AS_IS);
    influence_count = gather(points, count, LATER_INFLUENCES, influences);
    qs_qsk_put_reals(out, &influences->weight, sizeof *influences, influence_count, plan->weight_step, QSK_AS_IS);
    qs_qsk_put_integers(out, &points->key.loose, sizeof *points, count, QSK_AS_IS);
    influence_count = gather(points, count, LOOSE_INFLUENCES, influences);
    qs_qsk_put_vectors(out, influences->offset, sizeof *influences, influence_count, plan->position_step, QSK_AS_IS);
}

void qs_qsk_put_skin(qsk_output *out, const qs_model *model, const qsk_skin_plan *plan, const qsk_kept_weights *kept)
{
    size_t vertex_count = model->info.max_vertices;
    size_t weight_count = 1; /* so that there is always a first to point into */
    for (uint32_t m = 0; m < model->info.mesh_count; m++)
        weight_count += model->meshes[m].info.weight_count;
    point *points = qs_qsk_output_scratch(out, vertex_count + 1, 2 * sizeof *points);
    influence *influences = qs_qsk_output_scratch(out, weight_count, 2 * sizeof *influences);
    int32_t *point_of_vertex = qs_qsk_output_scratch(out, vertex_count, sizeof *point_of_vertex);
    if (!points || !influences || !point_of_vertex)
        return;
    make_points(model, plan, points, influences, kept);
    size_t count = merge_points(points, points + vertex_count, vertex_count, point_of_vertex);
    qs_qsk_put_unsigned(out,
                        !plan->whole        ? QSK_BIND_SPACE
                        : plan->joint_space ? QSK_JOINT_SPACE
                                            : QSK_WHOLE_WEIGHTS,
                        1);
    qs_qsk_put_unsigned(out, count, 4);
    qs_qsk_put_column(out, point_of_vertex, vertex_count, QSK_INDICES);
    put_points(out, points, count, influences + weight_count, plan);
}
