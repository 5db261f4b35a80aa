#include "export/qsk/reference.h"

#include <math.h>
#include <string.h>

static qsk_matrix to_matrix(const double q[4], const double translation[3], double scale)
{
    double x = q[0], y = q[1], z = q[2], w = q[3], k = 2 * scale / (x * x + y * y + z * z + w * w);
    return (qsk_matrix){ { { scale - k * (y * y + z * z), k * (x * y + z * w), k * (x * z - y * w), 0 },
                           { k * (x * y - z * w), scale - k * (x * x + z * z), k * (y * z + x * w), 0 },
                           { k * (x * z + y * w), k * (y * z - x * w), scale - k * (x * x + y * y), 0 },
                           { translation[0], translation[1], translation[2], 0 } } };
}

/* Half way along a slerp is the normalised sum. With a = b it is a itself. */
static qsk_matrix halfway(const qs_transform *a, const qs_transform *b)
{
    qs_quat p = a->rotation, q = b->rotation;
    qs_vec3 s = a->translation, t = b->translation;
    double sign = (double)p.x * q.x + (double)p.y * q.y + (double)p.z * q.z + (double)p.w * q.w < 0 ? -1 : 1;
    double rotation[4] = { p.x + sign * q.x, p.y + sign * q.y, p.z + sign * q.z, p.w + sign * q.w };
    double translation[3] = { ((double)s.x + t.x) / 2, ((double)s.y + t.y) / 2, ((double)s.z + t.z) / 2 };
    return to_matrix(rotation, translation, ((double)a->scale + b->scale) / 2);
}

static qsk_matrix compose(const qsk_matrix *parent, const qsk_matrix *child)
{
    qsk_matrix product;
    const double(*m)[4] = parent->columns;
    for (int c = 0; c < 4; c++) {
        const double *v = child->columns[c];
        for (int i = 0; i < 4; i++)
            product.columns[c][i] = m[0][i] * v[0] + m[1][i] * v[1] + m[2][i] * v[2] + (c == 3 ? m[3][i] : 0);
    }
    return product;
}

double qs_qsk_largest_scale(const qsk_matrix *matrix)
{
    double most = 0;
    for (int c = 0; c < 3; c++) {
        const double *v = matrix->columns[c];
        most = fmax(most, v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
    }
    return sqrt(most);
}

bool qs_qsk_pose_room(qsk_pose *pose, const qsk_reference *reference, const qs_clip_data *clip, qs_arena *arena,
                      qs_error *err)
{
    const qs_model_info *info = &reference->model->info;
    size_t count = (size_t)info->joint_count + (clip ? clip->joint_count : 0);
    *pose = (qsk_pose){ 0 };
    return (pose->joints = qs_arena_alloc(arena, count, sizeof *pose->joints, err)) &&
           (pose->locals = qs_arena_alloc(arena, info->joint_count, sizeof *pose->locals, err)) &&
           (pose->morphs = qs_arena_alloc(arena, info->morph_count, sizeof *pose->morphs, err)) &&
           (!reference->morph_pull_count ||
            (pose->moves = qs_arena_alloc(arena, reference->vertex_count, sizeof *pose->moves, err)));
}

static void stretch(qsk_matrix *m, const double scales[3])
{
    for (int c = 0; c < 3; c++)
        for (int i = 0; i < 3; i++)
            m->columns[c][i] *= scales[c];
}

static void pose_rows(const qs_model *model, const qs_clip_data *clip, double frame, qsk_matrix *joints)
{
    qsk_matrix *own = joints + model->info.joint_count;
    for (uint32_t j = 0; j < clip->joint_count; j++) {
        own[j] = halfway(qs_clip_key(clip, (uint32_t)frame, j), qs_clip_key(clip, (uint32_t)ceil(frame), j));
        if (model->rest_stretches && clip->same_hierarchy) {
            qs_vec3 s = model->rest_stretches[j];
            stretch(&own[j], (double[]){ s.x, s.y, s.z });
        }
        if (clip->parents[j] >= 0)
            own[j] = compose(&own[clip->parents[j]], &own[j]);
    }
    for (uint32_t j = 0; j < model->info.joint_count; j++)
        joints[j] = own[clip->drivers[j]];
}

/* sin(t a) / sin(a) as a series in d = cos(a) - 1, since libm's sine differs between systems. */
static double slerp_weight(double t, double d)
{
    double sum = t, term = t;
    for (int i = 1; fabs(term) > 1e-17; i++) {
        term *= d * (t * t - i * i) / (i * (2 * i + 1));
        sum += term;
    }
    return sum;
}

static void slerp(const double a[4], const double b[4], double t, double out[4])
{
    double dot = a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3], d = fmin(fabs(dot), 1) - 1;
    bool equal = a[0] == b[0] && a[1] == b[1] && a[2] == b[2] && a[3] == b[3];
    double from = equal ? 1 : slerp_weight(1 - t, d), to = equal ? 0 : copysign(slerp_weight(t, d), dot);
    for (int i = 0; i < 4; i++)
        out[i] = from * a[i] + to * b[i];
}

void qs_qsk_evaluate(const qs_curve *curve, qs_curve_place at, bool one_scale, double *out)
{
    bool cubic = curve->interpolation == QS_CURVE_CUBIC, holds = at.blend == 0 || curve->interpolation == QS_CURVE_STEP;
    size_t width = qs_curve_width(curve->property), count = holds ? 1 : cubic ? 4 : 2;
    const float *values = curve->values + (cubic ? 3 * (size_t)at.key + 1 : at.key) * width;
    double k[4][4] = { { 0 } }, t = at.blend, u = 1 - t;
    for (size_t i = 0; i < count * width; i++)
        k[i / width][i % width] = one_scale ? qsk_one_scale(values + i / width * width) : values[i];
    if (count == 2 && curve->property == QS_CURVE_ROTATION) {
        slerp(k[0], k[1], t, out);
        return;
    }
    for (size_t i = 0; i < width; i++)
        out[i] = holds    ? k[0][i]
                 : !cubic ? k[0][i] + t * (k[1][i] - k[0][i])
                          : k[0][i] + t * t * (3 - 2 * t) * (k[3][i] - k[0][i]) +
                                at.span * t * u * (u * k[1][i] - t * k[2][i]);
}

static void pose_curves(const qs_model *model, const qs_clip_data *clip, double time, const qsk_pose *pose)
{
    for (uint32_t j = 0; j < model->info.joint_count; j++) {
        const qs_transform *rest = &model->rest_locals[j];
        qs_quat q = rest->rotation;
        qs_vec3 t = rest->translation, s = model->rest_stretches ? model->rest_stretches[j] : (qs_vec3){ 1, 1, 1 };
        double k = rest->scale,
               local[3][4] = { { q.x, q.y, q.z, q.w }, { t.x, t.y, t.z }, { k * s.x, k * s.y, k * s.z } };
        memcpy(pose->locals[j], local, sizeof local);
    }
    qs_curve_place at = { 0, 0, 0 };
    for (uint32_t i = 0; clip && i < clip->curve_count; i++) {
        const qs_curve *curve = &clip->curves[i];
        if (i == 0 || curve->times != curve[-1].times || curve->key_count != curve[-1].key_count)
            at = qs_find_key(curve->times, curve->key_count, time);
        qs_qsk_evaluate(curve, at, curve->property == QS_CURVE_SCALE && !(model->info.flags & QS_MODEL_STRETCHED),
                        curve->property == QS_CURVE_MORPH ? &pose->morphs[curve->target]
                                                          : pose->locals[curve->target][curve->property]);
    }
    for (uint32_t j = 0; j < model->info.joint_count; j++) {
        double(*local)[4] = pose->locals[j], *q = local[QS_CURVE_ROTATION];
        q[3] += q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3] == 0; /* a cubic may pass through zero */
        pose->joints[j] = to_matrix(q, local[QS_CURVE_TRANSLATION], 1);
        stretch(&pose->joints[j], local[QS_CURVE_SCALE]);
        if (model->parents[j] >= 0)
            pose->joints[j] = compose(&pose->joints[model->parents[j]], &pose->joints[j]);
    }
}

static void add_morphs(const qsk_reference *reference, const qsk_pose *pose)
{
    memset(pose->moves, 0, reference->vertex_count * sizeof *pose->moves);
    for (size_t p = 0; p < reference->morph_pull_count; p++) {
        const qsk_morph_pull *pull = &reference->morph_pulls[p];
        double(*m)[4] = pose->joints[pull->joint].columns, amount = pose->morphs[pull->morph];
        for (int i = 0; amount != 0 && i < 3; i++)
            pose->moves[pull->vertex][i] +=
                amount * (m[0][i] * pull->move[0] + m[1][i] * pull->move[1] + m[2][i] * pull->move[2]);
    }
}

void qs_qsk_pose(const qsk_reference *reference, const qs_clip_data *clip, double at, const qsk_pose *pose)
{
    const qs_model *model = reference->model;
    for (uint32_t m = 0; m < model->info.morph_count; m++)
        pose->morphs[m] = clip || at == 0 ? model->morphs[m].rest : 2 * at == m + 1;
    if (clip && !qsk_has_curves(clip))
        pose_rows(model, clip, at, pose->joints);
    else if (clip || !model->rests_in_bind || model->rest_stretches)
        pose_curves(model, clip, at, pose);
    else
        for (uint32_t j = 0; j < model->info.joint_count; j++)
            pose->joints[j] = halfway(&model->joints[j].bind, &model->joints[j].bind);
    if (pose->moves)
        add_morphs(reference, pose);
}

/* From bind space to the joint's: a point if `origin` is 1, and a direction if it is 0. */
static void unbind(const qs_transform *bind, qs_vec3 v, double origin, double out[3])
{
    double given[3] = { v.x, v.y, v.z };
    qsk_matrix m = halfway(bind, bind);
    for (int axis = 0; axis < 3; axis++) {
        out[axis] = 0;
        for (int i = 0; i < 3; i++)
            out[axis] += m.columns[axis][i] * (given[i] - origin * m.columns[3][i]);
        out[axis] /= (double)bind->scale * bind->scale;
    }
}

void qs_qsk_offset(const qs_model *model, const qs_mesh_data *mesh, uint32_t weight, double offset[3])
{
    if (!mesh->offsets) {
        unbind(&model->joints[mesh->info.weight_joints[weight]].bind, mesh->info.weights[weight].position, 1, offset);
        return;
    }
    offset[0] = mesh->offsets[weight].x;
    offset[1] = mesh->offsets[weight].y;
    offset[2] = mesh->offsets[weight].z;
}

/* Counts them, and fills them if there is room. */
static size_t list_morph_pulls(const qs_model *model, qsk_morph_pull *pulls)
{
    size_t count = 0;
    for (uint32_t m = 0; m < model->info.mesh_count; m++) {
        const qs_mesh *mesh = &model->meshes[m].info;
        for (uint32_t t = 0; t < model->meshes[m].target_count; t++) {
            const qs_morph_target *target = &model->meshes[m].targets[t];
            const qs_vec3 *move = target->moves;
            for (const uint32_t *v = target->vertices; v < target->vertices + target->vertex_count; v++) {
                for (uint32_t w = mesh->weight_starts[*v]; w < mesh->weight_starts[*v + 1]; w++, count++, move++) {
                    if (!pulls)
                        continue;
                    qsk_morph_pull *pull = &pulls[count];
                    *pull = (qsk_morph_pull){
                        { 0 }, target->morph, model->draws[m].first_vertex + *v, mesh->weight_joints[w]
                    };
                    unbind(&model->joints[pull->joint].bind, *move, 0, pull->move);
                    for (int i = 0; i < 3; i++)
                        pull->move[i] *= mesh->weights[w].weight;
                }
            }
        }
    }
    return count;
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
    *reference = (qsk_reference){ .model = model, .morph_pull_count = list_morph_pulls(model, NULL) };
    if (!(reference->morph_pulls = qs_arena_alloc(arena, reference->morph_pull_count, sizeof(qsk_morph_pull), err)))
        return false;
    list_morph_pulls(model, reference->morph_pulls);
    size_t count = 0;
    for (uint32_t m = 0; m < model->info.mesh_count; m++)
        count += model->meshes[m].info.weight_count;
    if (!(reference->starts =
              qs_arena_zalloc(arena, (size_t)model->info.max_vertices + 1, sizeof *reference->starts, err)) ||
        !(reference->joints = qs_arena_alloc(arena, count, sizeof *reference->joints, err)) ||
        !(reference->pulled = qs_arena_zalloc(arena, model->info.joint_count, sizeof *reference->pulled, err)) ||
        !(reference->pulls = qs_arena_alloc(arena, count, sizeof *reference->pulls, err)))
        return false;
    size_t next = 0;
    for (uint32_t m = 0; m < model->info.mesh_count; m++) {
        const qs_mesh *mesh = &model->meshes[m].info;
        for (uint32_t v = 0; v < mesh->vertex_count; v++) {
            for (uint32_t w = mesh->weight_starts[v]; w < mesh->weight_starts[v + 1]; w++, next++) {
                double *pull = reference->pulls[next];
                qs_qsk_offset(model, &model->meshes[m], w, pull);
                pull[3] = mesh->weights[w].weight;
                for (int i = 0; i < 3; i++)
                    pull[i] *= pull[3];
                reference->joints[next] = mesh->weight_joints[w];
                reference->pulled[mesh->weight_joints[w]] = true;
            }
            reference->starts[++reference->vertex_count] = next;
        }
    }
    return true;
}
