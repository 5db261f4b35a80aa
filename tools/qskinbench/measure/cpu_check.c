/* Checks what a CPU row computes. */
#include <string.h>

#include "qskinbench/measure/cpu_row.h"
#include "qskinbench/measure/reference.h"
#include "qskinbench/measure/shown.h"

/* A vertex of the character's own instance, which has been posed apart from the row's. */
typedef struct posed_vertex {
    const qs_draw *draw;
    shown_mesh shown;
    uint32_t index;
    const qs_transform *palette;
    const float *matrices; /* of a stretched model, in a row that skins with matrices; otherwise NULL */
    bool mirrored;         /* some joint is */
} posed_vertex;

static skinned skin_with(const posed_vertex *v, qs_vec3 direction)
{
    const qs_mesh *mesh = v->draw->mesh;
    uint32_t first = mesh->weight_starts[v->index], count = mesh->weight_starts[v->index + 1] - first;
    const qs_weight *weights = v->shown.weights + first;
    return v->matrices ? skin_matrices(weights, mesh->weight_joints + first, count, direction, v->matrices)
                       : skin_exact(weights, mesh->weight_joints + first, count, direction, v->palette);
}

/* Fills in the cofactors of the vertex's blended matrix, column by column. Returns -1 if it mirrors, and else 1. */
static float find_cofactors(const posed_vertex *v, double cofactors[3][3])
{
    const skinned axes[3] = { skin_with(v, (qs_vec3){ 1, 0, 0 }), skin_with(v, (qs_vec3){ 0, 1, 0 }),
                              skin_with(v, (qs_vec3){ 0, 0, 1 }) };
    double determinant = 0;
    for (int k = 0; k < 3; k++) {
        for (int i = 0; i < 3; i++) {
            const double *a = axes[(i + 1) % 3].normal, *b = axes[(i + 2) % 3].normal;
            cofactors[i][k] = a[(k + 1) % 3] * b[(k + 2) % 3] - a[(k + 2) % 3] * b[(k + 1) % 3];
        }
        determinant += axes[0].normal[k] * cofactors[0][k];
    }
    return determinant < 0 ? -1 : 1;
}

static void check_vertex(const posed_vertex *v, const float *got, bool tangents, deviation *worst)
{
    const qs_mesh *mesh = v->draw->mesh;
    qs_vec3 n = mesh->normals ? v->shown.normals[v->index] : (qs_vec3){ 0 };
    skinned want = skin_with(v, n);
    double cofactors[3][3] = { 0 };
    float sign = v->matrices || v->mirrored ? find_cofactors(v, cofactors) : 1;
    if (worst->planar)
        want = (skinned){ { want.position[0], want.position[1] }, { 0, 0, 1 }, 1, want.reach };
    /* Under a stretch, a normal goes by the inverse transpose. */
    for (int k = 0; v->matrices && k < 3; k++)
        want.normal[k] = sign * (cofactors[0][k] * n.x + cofactors[1][k] * n.y + cofactors[2][k] * n.z);
    want.normal_reach *= v->matrices ? want.normal_reach : 1;
    deviation_add(worst, got, &want, &want);
    if (!tangents)
        return;
    const float *tangent = v->shown.tangents + 4 * (size_t)v->index;
    want = skin_with(v, (qs_vec3){ tangent[0], tangent[1], tangent[2] });
    deviation_add_tangent(worst, got + 6, &want, v->mirrored ? sign * tangent[3] : tangent[3]);
}

static void check_instance(const cpu_row *t, deviation *worst)
{
    const qs_instance *instance = t->character->instance;
    posed_vertex v = { .palette = qs_instance_palette(instance),
                       .matrices = t->matrices ? qs_instance_matrices(instance) : NULL };
    for (uint32_t j = 0; j < t->joints; j++)
        v.mirrored |= v.palette[j].scale < 0;
    for (uint32_t d = 0; (v.draw = qs_instance_draw(instance, d)); d++) {
        v.shown = shown_mesh_of(instance, v.draw);
        for (v.index = 0; v.index < v.draw->mesh->vertex_count; v.index++)
            check_vertex(&v, t->vertices + t->vertex_floats * ((size_t)v.draw->first_vertex + v.index),
                         t->character->tangents, worst);
        shown_mesh_free(&v.shown);
    }
}

bool cpu_row_check(timed_row *base, qs_error *err)
{
    cpu_row *t = (cpu_row *)base;
    const character *a = t->character;
    const qs_model_info *info = qs_model_describe(a->model);
    deviation worst = { .diagonal = info->diagonal, .planar = info->flags & QS_MODEL_PLANAR };
    /* A posing job that did nothing would otherwise pass on the poses that it started with. */
    for (uint32_t i = 0; i < t->count && strcmp(base->row->key.stage, "pose") == 0; i++)
        qs_instance_pose(t->instances[i], QS_REST, 0, 0, NULL);
    base->frame(base);
    for (uint32_t i = 0; i < t->count; i++) {
        cpu_row_skin(t, i);
        qs_instance_pose(a->instance, a->clip, t->times[i], 0, &t->failure);
        check_instance(t, &worst);
    }
    return base->succeeded(base, err) && deviation_record(&worst, base->row, err);
}
