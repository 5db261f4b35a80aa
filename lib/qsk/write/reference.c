#include "qsk/write/reference.h"

#include <math.h>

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

qsk_matrix *qs_qsk_pose_room(qs_arena *arena, const qs_model *model, const qs_clip_data *clip, qs_error *err)
{
    size_t count = (size_t)model->info.joint_count + (clip ? clip->joint_count : 0);
    return qs_arena_alloc(arena, count, sizeof(qsk_matrix), err);
}

void qs_qsk_pose(const qs_model *model, const qs_clip_data *clip, uint32_t half_frame, qsk_matrix *joints)
{
    qsk_matrix *own = joints + model->info.joint_count;
    for (uint32_t j = 0; clip && j < clip->joint_count; j++) {
        own[j] = halfway(qs_clip_key(clip, half_frame / 2, j), qs_clip_key(clip, (half_frame + 1) / 2, j));
        if (clip->parents[j] >= 0)
            own[j] = compose(&own[clip->parents[j]], &own[j]);
    }
    for (uint32_t j = 0; j < model->info.joint_count; j++)
        joints[j] = clip ? own[clip->drivers[j]] : halfway(&model->joints[j].bind, &model->joints[j].bind);
}

void qs_qsk_offset(const qs_model *model, const qs_mesh_data *mesh, uint32_t weight, double offset[3])
{
    qs_vec3 p = mesh->offsets ? mesh->offsets[weight] : mesh->info.weights[weight].position;
    double given[3] = { p.x, p.y, p.z };
    if (mesh->offsets) {
        for (int i = 0; i < 3; i++)
            offset[i] = given[i];
        return;
    }
    const qs_transform *bind = &model->joints[mesh->info.weight_joints[weight]].bind;
    qsk_matrix m = halfway(bind, bind);
    for (int axis = 0; axis < 3; axis++) {
        offset[axis] = 0;
        for (int i = 0; i < 3; i++)
            offset[axis] += m.columns[axis][i] * (given[i] - m.columns[3][i]);
        offset[axis] /= (double)bind->scale * bind->scale;
    }
}

bool qs_qsk_reference(qsk_reference *reference, const qs_model *model, qs_arena *arena, qs_error *err)
{
    if (!(model->info.flags & QS_MODEL_LOCAL_POSES))
        return qs_fail(err, QS_ERR_UNSUPPORTED, "a %s model has no keyed local poses, which .qsk and MD5 need",
                       model->info.format);
    *reference = (qsk_reference){ .model = model };
    size_t count = 0;
    for (uint32_t m = 0; m < model->info.mesh_count; m++)
        count += model->meshes[m].info.weight_count;
    if (!(reference->starts =
              qs_arena_zalloc(arena, (size_t)model->info.max_vertices + 1, sizeof *reference->starts, err)) ||
        !(reference->joints = qs_arena_alloc(arena, count, sizeof *reference->joints, err)) ||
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
            }
            reference->starts[++reference->vertex_count] = next;
        }
    }
    return true;
}
