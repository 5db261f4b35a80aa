#include "export/qsk/reference.h"

#include <math.h>
#include <string.h>

static inline qsk_matrix to_matrix(const double q[4], const double translation[3], double scale)
{
    double x = q[0], y = q[1], z = q[2], w = q[3], k = 2 * scale / (x * x + y * y + z * z + w * w);
    return (
        qsk_matrix){ .pairs = { { { scale - k * (y * y + z * z), k * (x * y + z * w) }, { k * (x * z - y * w), 0 } },
                                { { k * (x * y - z * w), scale - k * (x * x + z * z) }, { k * (y * z + x * w), 0 } },
                                { { k * (x * z + y * w), k * (y * z - x * w) }, { scale - k * (x * x + y * y), 0 } },
                                { { translation[0], translation[1] }, { translation[2], 0 } } } };
}

static qsk_matrix matrix_of(const qs_transform *t)
{
    qs_quat q = t->rotation;
    return to_matrix((double[]){ q.x, q.y, q.z, q.w },
                     (double[]){ t->translation.x, t->translation.y, t->translation.z }, t->scale);
}

/* `out` may be the child. */
static inline void compose(qsk_matrix *out, const qsk_matrix *parent, const qsk_matrix *child)
{
    const qsk_matrix m = *parent;
#pragma GCC unroll 4
    for (int c = 0; c < 4; c++) {
        double x = child->columns[c][0], y = child->columns[c][1], z = child->columns[c][2];
#pragma GCC unroll 2
        for (int i = 0; i < 2; i++) {
            qsk_pair turned = m.pairs[0][i] * x + m.pairs[1][i] * y + m.pairs[2][i] * z;
            out->pairs[c][i] = c == 3 ? turned + m.pairs[3][i] : turned;
        }
    }
}

/* Gershgorin's bound on the largest eigenvalue of the columns' dot products. */
double qs_qsk_largest_scale(const qsk_matrix *matrix)
{
    const double *x = matrix->columns[0], *y = matrix->columns[1], *z = matrix->columns[2];
    double xy = fabs(x[0] * y[0] + x[1] * y[1] + x[2] * y[2]), yz = fabs(y[0] * z[0] + y[1] * z[1] + y[2] * z[2]);
    double zx = fabs(z[0] * x[0] + z[1] * x[1] + z[2] * x[2]);
    return sqrt(qsk_larger(qsk_squared(x) + xy + zx, qsk_larger(qsk_squared(y) + xy + yz, qsk_squared(z) + yz + zx)));
}

static inline void stretch(qsk_matrix *m, const double scales[3])
{
#pragma GCC unroll 6
    for (int i = 0; i < 6; i++)
        m->pairs[i / 2][i % 2] *= scales[i / 2];
}

/* sin(t a) / sin(a) and sin((1 - t) a) / sin(a) are series in cos(a) - 1, since libm's sine differs between systems. */
static inline void slerp(const double a[4], const double b[4], double t, double out[4])
{
    double dot = a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3], d = fabs(dot) < 1 ? fabs(dot) - 1 : 0;
    double u = 1 - t, from = u, to = t;
    if (a[0] == b[0] && a[1] == b[1] && a[2] == b[2] && a[3] == b[3]) {
        from = 1;
        to = 0;
    } else if (t == 0.5) {
        from = to = 1 / sqrt(4 + 2 * d);
    } else {
        double from_term = u, to_term = t;
        for (int i = 1; fabs(from_term) + fabs(to_term) > 1e-15; i++) {
            double factor = d / (i * (2 * i + 1));
            from += from_term *= factor * (u * u - i * i);
            to += to_term *= factor * (t * t - i * i);
        }
    }
    for (int i = 0; i < 4; i++)
        out[i] = from * a[i] + copysign(to, dot) * b[i];
}

static qsk_matrix between(const qs_transform *a, const qs_transform *b, double t)
{
    qs_quat p = a->rotation, q = b->rotation;
    qs_vec3 from = a->translation, to = b->translation;
    double rotation[4], u = 1 - t;
    slerp((double[]){ p.x, p.y, p.z, p.w }, (double[]){ q.x, q.y, q.z, q.w }, t, rotation);
    return to_matrix(rotation, (double[]){ u * from.x + t * to.x, u * from.y + t * to.y, u * from.z + t * to.z },
                     u * a->scale + t * b->scale);
}

static void pose_keyframes(const qs_model *model, const qs_clip_data *clip, double frame, qsk_matrix *joints)
{
    qsk_matrix *own = joints + model->info.joint_count;
    uint32_t next = (uint32_t)ceil(frame);
    for (uint32_t j = 0; j < clip->joint_count; j++) {
        own[j] = between(qs_clip_key(clip, (uint32_t)frame, j), qs_clip_key(clip, next, j), frame - (uint32_t)frame);
        if (model->rest_stretches && clip->same_hierarchy) {
            qs_vec3 s = model->rest_stretches[j];
            stretch(&own[j], (double[]){ s.x, s.y, s.z });
        }
        if (clip->parents[j] >= 0)
            compose(&own[j], &own[clip->parents[j]], &own[j]);
    }
    for (uint32_t j = 0; j < model->info.joint_count; j++)
        joints[j] = own[clip->drivers[j]];
}

void qs_qsk_evaluate(const qs_curve *curve, qs_curve_place at, bool one_scale, double *out)
{
    bool cubic = curve->interpolation == QS_CURVE_CUBIC, holds = at.blend == 0 || curve->interpolation == QS_CURVE_STEP;
    size_t width = qs_curve_width(curve->property), count = holds ? 1 : cubic ? 4 : 2;
    const float *values = curve->values + (cubic ? 3 * (size_t)at.key + 1 : at.key) * width;
    double k[4][4], t = at.blend, u = 1 - t;
    if (count == 2 && curve->property == QS_CURVE_ROTATION) {
        const float *a = values, *b = values + 4;
        slerp((double[]){ a[0], a[1], a[2], a[3] }, (double[]){ b[0], b[1], b[2], b[3] }, t, out);
        return;
    }
    for (size_t key = 0; key < count; key++, values += width)
        for (size_t i = 0; i < width; i++)
            k[key][i] = one_scale ? qsk_one_scale(values) : values[i];
    for (size_t i = 0; i < width; i++)
        out[i] = holds    ? k[0][i]
                 : !cubic ? k[0][i] + t * (k[1][i] - k[0][i])
                          : k[0][i] + t * t * (3 - 2 * t) * (k[3][i] - k[0][i]) +
                                at.span * t * u * (u * k[1][i] - t * k[2][i]);
}

static void apply_curve(const qs_model *model, const qs_curve *curve, qs_curve_place at, const qsk_pose *pose)
{
    bool one_scale = curve->property == QS_CURVE_SCALE && !(model->info.flags & QS_MODEL_STRETCHED);
    qs_qsk_evaluate(curve, at, one_scale,
                    curve->property == QS_CURVE_MORPH ? &pose->morphs[curve->target]
                                                      : pose->locals[curve->target][curve->property]);
}

/* Sets what does not change throughout the clip. */
static void start_pose(const qs_model *model, const qs_clip_data *clip, const qsk_pose *pose)
{
    for (uint32_t m = 0; m < model->info.morph_count; m++)
        pose->morphs[m] = model->morphs[m].rest;
    for (uint32_t j = 0; j < model->info.joint_count; j++) {
        const qs_transform *rest = &model->rest_locals[j];
        qs_quat q = rest->rotation;
        qs_vec3 t = rest->translation, s = model->rest_stretches ? model->rest_stretches[j] : (qs_vec3){ 1, 1, 1 };
        double k = rest->scale,
               local[3][4] = { { q.x, q.y, q.z, q.w }, { t.x, t.y, t.z }, { k * s.x, k * s.y, k * s.z } };
        memcpy(pose->locals[j], local, sizeof local);
    }
    for (uint32_t i = 0; qsk_has_curves(clip) && i < clip->curve_count; i++)
        apply_curve(model, &clip->curves[i], (qs_curve_place){ 0, 0, 0 }, pose);
}

bool qs_qsk_pose_room(qsk_pose *pose, const qsk_reference *reference, const qs_clip_data *clip, qs_arena *arena,
                      qs_error *err)
{
    const qs_model_info *info = &reference->model->info;
    size_t count = (size_t)info->joint_count + (clip ? clip->joint_count : 0);
    *pose = (qsk_pose){ 0 };
    bool made = (pose->joints = qs_arena_alloc(arena, count, sizeof *pose->joints, err)) &&
                (pose->locals = qs_arena_alloc(arena, info->joint_count, sizeof *pose->locals, err)) &&
                (pose->palette = qs_arena_alloc(arena, info->joint_count, sizeof *pose->palette, err)) &&
                (pose->morphs = qs_arena_alloc(arena, info->morph_count, sizeof *pose->morphs, err));
    if (made)
        start_pose(reference->model, clip, pose);
    return made;
}

static void pose_curves(const qs_model *model, const qs_clip_data *clip, double time, const qsk_pose *pose)
{
    qs_curve_place at = { 0, 0, 0 };
    const qs_curve *last = NULL;
    for (uint32_t i = 0; clip && i < clip->curve_count; i++) {
        const qs_curve *curve = &clip->curves[i];
        if (curve->key_count == 1 || (curve->property != QS_CURVE_MORPH && !qsk_is_posed(pose, curve->target)))
            continue;
        if (!last || curve->times != last->times || curve->key_count != last->key_count)
            at = qs_find_key(curve->times, curve->key_count, time);
        last = curve;
        apply_curve(model, curve, at, pose);
    }
    for (uint32_t j = 0; j < model->info.joint_count; j++) {
        if (!qsk_is_posed(pose, j))
            continue;
        double(*local)[4] = pose->locals[j], *q = local[QS_CURVE_ROTATION];
        q[3] += q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3] == 0; /* a cubic may pass through zero */
        pose->joints[j] = to_matrix(q, local[QS_CURVE_TRANSLATION], 1);
        stretch(&pose->joints[j], local[QS_CURVE_SCALE]);
        if (model->parents[j] >= 0)
            compose(&pose->joints[j], &pose->joints[model->parents[j]], &pose->joints[j]);
    }
}

void qs_qsk_add_move(const qsk_reference *reference, const qsk_pose *pose, uint32_t vertex, const qs_vertex_move *move,
                     double amount, double sum[4])
{
    const qs_vec3 *v = move->target->moves + move->first_move;
    for (size_t p = reference->starts[vertex]; p < reference->starts[vertex + 1]; p++, v++) {
        double k = amount * reference->weights[p][3];
        qsk_add_image(sum, &pose->palette[reference->joints[p]], (double[]){ k * v->x, k * v->y, k * v->z, 0 });
    }
}

void qs_qsk_add_morphs(const qsk_reference *reference, const qsk_pose *pose, uint32_t vertex, double sum[4])
{
    const qs_move_index *index = &reference->morphs;
    double common[3] = { 0, 0, 0 };
    for (const qs_vertex_move *m = index->moves + index->starts[vertex]; m < index->moves + index->starts[vertex + 1];
         m++) {
        double amount = pose->morphs[m->target->morph];
        if (amount == 0)
            continue;
        if (index->uneven[vertex]) {
            qs_qsk_add_move(reference, pose, vertex, m, amount, sum);
            continue;
        }
        qs_vec3 move = m->target->moves[m->first_move];
        common[0] += amount * move.x;
        common[1] += amount * move.y;
        common[2] += amount * move.z;
    }
    for (size_t p = reference->starts[vertex]; p < reference->starts[vertex + 1]; p++) {
        double k = reference->weights[p][3];
        qsk_add_image(sum, &pose->palette[reference->joints[p]],
                      (double[]){ k * common[0], k * common[1], k * common[2], 0 });
    }
}

void qs_qsk_pose(const qsk_reference *reference, const qs_clip_data *clip, double at, const qsk_pose *pose)
{
    const qs_model *model = reference->model;
    if (clip && !qsk_has_curves(clip))
        pose_keyframes(model, clip, at, pose->joints);
    else if (clip || !model->rests_in_bind || model->rest_stretches)
        pose_curves(model, clip, at, pose);
    else
        for (uint32_t j = 0; j < model->info.joint_count; j++)
            pose->joints[j] = matrix_of(&model->joints[j].bind);
    for (uint32_t j = 0; j < model->info.joint_count; j++)
        if (qsk_is_posed(pose, j))
            compose(&pose->palette[j], &pose->joints[j], &reference->inverse_binds[j]);
}

static qsk_matrix inverse_of(const qs_transform *t)
{
    qsk_matrix m = matrix_of(t), inverse = { 0 };
    for (int axis = 0; axis < 3; axis++)
        for (int i = 0; i < 3; i++) {
            inverse.columns[i][axis] = m.columns[axis][i] / ((double)t->scale * t->scale);
            inverse.columns[3][axis] -= inverse.columns[i][axis] * m.columns[3][i];
        }
    return inverse;
}

void qs_qsk_offset(const qs_model *model, const qs_mesh_data *mesh, uint32_t weight, double offset[3])
{
    qs_vec3 v = mesh->offsets ? mesh->offsets[weight] : mesh->info.weights[weight].position;
    double given[4] = { v.x, v.y, v.z, 1 }, unbound[4] = { 0, 0, 0, 0 };
    qsk_matrix inverse = inverse_of(&model->joints[mesh->info.weight_joints[weight]].bind);
    qsk_add_image(unbound, &inverse, given);
    memcpy(offset, mesh->offsets ? given : unbound, 3 * sizeof *offset);
}

static void add_weight(qsk_reference *r, size_t index, const qs_mesh_data *mesh, uint32_t weight)
{
    uint32_t joint = r->joints[index] = mesh->info.weight_joints[weight];
    const qs_transform *bind = &r->model->joints[joint].bind;
    qs_weight given = mesh->info.weights[weight];
    double position[4] = { given.position.x, given.position.y, given.position.z, 0 };
    if (mesh->offsets) { /* the offsets are exact, but the position has been rounded to float32 */
        qsk_matrix matrix = matrix_of(bind);
        qs_vec3 offset = mesh->offsets[weight];
        memset(position, 0, sizeof position);
        qsk_add_image(position, &matrix, (double[]){ offset.x, offset.y, offset.z, 1 });
    }
    qs_vec3 origin = bind->translation;
    double radius = qsk_length((double[]){ position[0] - origin.x, position[1] - origin.y, position[2] - origin.z }) /
                    fabsf(bind->scale);
    r->radii[joint] = qsk_larger(r->radii[joint], radius);
    r->levers[joint] = qsk_larger(r->levers[joint], radius * fabsf(given.weight));
    position[3] = 1;
    for (int i = 0; i < 4; i++)
        r->weights[index][i] = position[i] * given.weight;
}

static void add_morph_lengths(qsk_reference *r, const qs_mesh_data *mesh)
{
    const uint32_t *starts = mesh->info.weight_starts;
    for (const qs_morph_target *target = mesh->targets; target && target < mesh->targets + mesh->target_count;
         target++) {
        const qs_vec3 *move = target->moves;
        for (const uint32_t *v = target->vertices; v < target->vertices + target->vertex_count; v++)
            for (uint32_t w = starts[*v]; w < starts[*v + 1]; w++, move++) {
                double length = qsk_length((double[]){ move->x, move->y, move->z });
                r->morph_lengths[target->morph] = qsk_larger(r->morph_lengths[target->morph], length);
                r->morphed[mesh->info.weight_joints[w]] = true;
            }
    }
}

static bool make_room(qsk_reference *r, qs_arena *arena, qs_error *err)
{
    const qs_model *model = r->model;
    size_t count = 0, joints = model->info.joint_count;
    for (uint32_t m = 0; m < model->info.mesh_count; m++)
        count += model->meshes[m].info.weight_count;
    return (r->starts = qs_arena_zalloc(arena, (size_t)model->info.max_vertices + 1, sizeof *r->starts, err)) &&
           (r->joints = qs_arena_alloc(arena, count, sizeof *r->joints, err)) &&
           (r->weights = qs_arena_alloc(arena, count, sizeof *r->weights, err)) &&
           (r->inverse_binds = qs_arena_alloc(arena, joints, sizeof *r->inverse_binds, err)) &&
           (r->radii = qs_arena_alloc(arena, joints, sizeof(double), err)) &&
           (r->levers = qs_arena_zalloc(arena, joints, sizeof(double), err)) &&
           (r->morphed = qs_arena_zalloc(arena, joints, sizeof(bool), err)) &&
           (r->morph_lengths = qs_arena_zalloc(arena, model->info.morph_count, sizeof(double), err)) &&
           qs_index_moves(&r->morphs, model, arena, err);
}

bool qs_qsk_reference(qsk_reference *reference, const qs_model *model, qs_arena *arena, qs_error *err)
{
    if (!(model->info.flags & QS_MODEL_LOCAL_POSES))
        return qs_fail(err, QS_ERR_UNSUPPORTED, "a %s model has no keyed local poses, which .qsk and MD5 need",
                       model->info.format);
    for (uint32_t i = 0; i < model->info.clip_count; i++)
        if (model->clips[i].packed)
            return qs_fail(err, QS_ERR_UNSUPPORTED,
                           "this needs the keys themselves: load without QS_LOAD_PACKED_CLIPS");
    *reference = (qsk_reference){ .model = model };
    if (!make_room(reference, arena, err))
        return false;
    for (uint32_t j = 0; j < model->info.joint_count; j++) {
        reference->inverse_binds[j] = inverse_of(&model->joints[j].bind);
        reference->radii[j] = -1;
    }
    size_t next = 0;
    for (const qs_mesh_data *mesh = model->meshes; mesh < model->meshes + model->info.mesh_count; mesh++) {
        for (uint32_t v = 0; v < mesh->info.vertex_count; v++) {
            for (uint32_t w = mesh->info.weight_starts[v]; w < mesh->info.weight_starts[v + 1]; w++)
                add_weight(reference, next++, mesh, w);
            reference->starts[++reference->vertex_count] = next;
        }
        add_morph_lengths(reference, mesh);
    }
    return true;
}
