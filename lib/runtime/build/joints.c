/* The skeleton: its order, and its rest pose with mirrors and leaves' stretches folded away. */
#include "runtime/build/builder.h"

/* Scales that differ by less than this fraction of the largest differ only by an exporter's rounding. */
#define SCALE_NOISE 4e-6f
/* A uniform scale this near to 1, which is two steps of a float, is taken to be 1. */
#define UNIT_NOISE 2.5e-7f

static float larger(float a, float b)
{
    return a > b ? a : b;
}

static float largest(qs_vec3 v)
{
    return larger(fabsf(v.x), larger(fabsf(v.y), fabsf(v.z)));
}

static float smallest(qs_vec3 v)
{
    return fminf(fabsf(v.x), fminf(fabsf(v.y), fabsf(v.z)));
}

static inline qs_vec3 even_out(qs_vec3 v, float unit)
{
    float spread = largest((qs_vec3){ v.x - v.y, v.y - v.z, v.z - v.x });
    if (spread > SCALE_NOISE * larger(largest(v), unit))
        return v;
    float mean = v.x + ((v.y - v.x) + (v.z - v.x)) * (1.0f / 3);
    mean = fabsf(mean - 1) <= UNIT_NOISE ? 1 : mean;
    return (qs_vec3){ mean, mean, mean };
}

/* If the three scales have one sign, a uniform scale can carry it. Any other signs are one common sign times a half
 * turn about one axis. */
qs_joint_fold qs_choose_fold(qs_vec3 scale, bool is_leaf)
{
    float x = scale.x < 0 ? -1 : 1, y = scale.y < 0 ? -1 : 1, z = scale.z < 0 ? -1 : 1;
    qs_joint_fold fold = { { y * z, z * x, x * y }, { 1, 1, 1 }, { 1, 1, 1 } };
    qs_vec3 size = even_out((qs_vec3){ fabsf(scale.x), fabsf(scale.y), fabsf(scale.z) }, 0);
    float most = largest(size);
    if (is_leaf && smallest(size) > 1e-9f * most)
        fold.stretch = (qs_vec3){ size.x / most, size.y / most, size.z / most };
    return fold;
}

qs_quat qs_fold_rotation(const qs_joint_fold *fold, qs_quat rotation)
{
    qs_vec3 signs = fold->signs;
    if (signs.x > 0 && signs.y > 0)
        return rotation;
    return qs_quat_multiply(rotation, (qs_quat){ signs.x > 0, signs.y > 0, signs.z > 0, 0 });
}

qs_vec3 qs_fold_translation(const qs_joint_fold *fold, qs_vec3 translation)
{
    return (qs_vec3){ translation.x * fold->carried.x, translation.y * fold->carried.y,
                      translation.z * fold->carried.z };
}

qs_vec3 qs_fold_scale(const qs_joint_fold *fold, qs_vec3 scale, float unit)
{
    return even_out((qs_vec3){ scale.x * fold->signs.x / fold->stretch.x, scale.y * fold->signs.y / fold->stretch.y,
                               scale.z * fold->signs.z / fold->stretch.z },
                    unit);
}

static bool check_joint(const qs_builder *b, uint32_t index)
{
    const qs_joint_desc *joint = &b->desc->joints[index];
    qs_part part = { QS_PART_JOINT, index, 0 };
    qs_quat r = joint->rotation;
    qs_vec3 t = joint->translation, s = joint->scale;
    if (joint->parent < -1 || joint->parent >= (int64_t)b->desc->joint_count)
        return qs_build_reject(b, part, "its parent is joint %d, but there are %u", joint->parent,
                               b->desc->joint_count);
    return qs_first_unusable((const float[]){ r.x, r.y, r.z, r.w, t.x, t.y, t.z, s.x, s.y, s.z }, 10) == 10 ||
           qs_build_reject(b, part, "a number in its transform " QS_UNUSABLE);
}

/* Takes the joints in the order given, each after those of its ancestors that have no place yet. */
static bool sort_joints(qs_builder *b)
{
    enum { UNSEEN = -1, ON_PATH = -2 };
    const qs_joint_desc *joints = b->desc->joints;
    uint32_t count = b->desc->joint_count, next = 0;
    int32_t *places = qs_scratch_raw(b->loader, count, sizeof *places);
    int32_t *path = places ? qs_scratch_raw(b->loader, count, sizeof *path) : NULL;
    if (!path)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        if (!check_joint(b, i))
            return false;
        places[i] = UNSEEN;
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t length = 0;
        for (int32_t at = (int32_t)i; at >= 0 && places[at] < 0; at = joints[at].parent) {
            if (places[at] == ON_PATH)
                return qs_build_reject(b, ((qs_part){ QS_PART_JOINT, (uint32_t)at, 0 }),
                                       "it is its own ancestor: the hierarchy has a cycle");
            places[at] = ON_PATH;
            path[length++] = at;
        }
        while (length)
            places[path[--length]] = (int32_t)next++;
    }
    b->joint_of = (uint32_t *)places;
    return true;
}

/* A joint's unequal scale can go into its vertices if its only children are sockets: leaves that move no vertex. */
static bool keep_scales_of_parents(const qs_builder *b, bool *keeps_scale)
{
    const qs_model_desc *desc = b->desc;
    bool *is_not_socket = qs_scratch(b->loader, desc->joint_count, sizeof *is_not_socket);
    if (!is_not_socket)
        return false;
    for (uint32_t i = 0; i < desc->joint_count; i++)
        if (desc->joints[i].parent >= 0)
            is_not_socket[desc->joints[i].parent] = true;
    for (uint32_t i = 0; i < desc->skin_count; i++) {
        const qs_skin_desc *skin = &desc->skins[i];
        for (uint32_t slot = 0; slot < skin->joint_count; slot++)
            if ((skin->joints ? skin->joints[slot] : slot) < desc->joint_count)
                is_not_socket[skin->joints ? skin->joints[slot] : slot] = true;
    }
    for (uint32_t i = 0; i < desc->mesh_count; i++)
        if (desc->meshes[i].skin < 0 && desc->meshes[i].joint < desc->joint_count)
            is_not_socket[desc->meshes[i].joint] = true;
    for (uint32_t i = 0; i < desc->joint_count; i++)
        if (desc->joints[i].parent >= 0 && (is_not_socket[i] || desc->mesh_count == 0))
            keeps_scale[desc->joints[i].parent] = true;
    return true;
}

/* Vertices that are stored nearly flat have lost their depth to rounding, so a flattened joint keeps its own scale if a
 * clip fills it out. Such a model has stretch either way. */
static void keep_scales_that_fill_out(const qs_model_desc *desc, bool *keeps_scale)
{
    enum { MOST_GAIN = 8 };
    bool any = false;
    for (uint32_t i = 0; i < desc->joint_count; i++)
        any |= !keeps_scale[i] && MOST_GAIN * smallest(desc->joints[i].scale) < largest(desc->joints[i].scale);
    for (uint32_t i = 0; any && i < desc->clip_count; i++)
        for (uint32_t j = 0; j < desc->clips[i].channel_count; j++) {
            const qs_channel_desc *channel = &desc->clips[i].channels[j];
            if (!qs_keys_a_scale(desc, channel))
                continue;
            qs_vec3 stretch = qs_choose_fold(desc->joints[channel->target].scale, true).stretch;
            for (size_t key = 0; MOST_GAIN * smallest(stretch) < 1 && key < channel->key_count; key++) {
                qs_vec3 v = qs_scale_key(channel, key), left = { v.x / stretch.x, v.y / stretch.y, v.z / stretch.z };
                keeps_scale[channel->target] |= largest(left) > MOST_GAIN * largest(v);
            }
        }
}

bool qs_build_joints(qs_builder *b)
{
    qs_model *model = b->model;
    uint32_t count = b->desc->joint_count;
    bool *keeps_scale = qs_scratch(b->loader, count, sizeof *keeps_scale);
    qs_joint_fold *folds = keeps_scale ? qs_keep_raw(b->loader, count, sizeof *folds) : NULL;
    model->rest_locals = folds ? qs_keep(b->loader, (size_t)count + QS_POSE_PADDING, sizeof(qs_transform)) : NULL;
    model->rest_stretches = model->rest_locals ? qs_keep_raw(b->loader, count, sizeof(qs_vec3)) : NULL;
    if (!model->rest_stretches || !sort_joints(b) || !keep_scales_of_parents(b, keeps_scale))
        return false;
    keep_scales_that_fill_out(b->desc, keeps_scale);
    b->folds = folds;
    for (uint32_t i = 0; i < count; i++) {
        const qs_joint_desc *given = &b->desc->joints[i];
        uint32_t index = b->joint_of[i];
        qs_joint *joint = &model->joints[index];
        joint->parent = given->parent < 0 ? -1 : (int32_t)b->joint_of[given->parent];
        joint->node = given->node;
        joint->name = qs_build_name(b, given->name);
        if (!joint->name)
            return false;
        folds[index] = qs_choose_fold(given->scale, !keeps_scale[i]);
        if (given->parent >= 0)
            folds[index].carried =
                qs_choose_fold(b->desc->joints[given->parent].scale, !keeps_scale[given->parent]).stretch;
        model->rest_locals[index] = (qs_transform){ qs_fold_rotation(&folds[index], qs_quat_normalize(given->rotation)),
                                                    qs_fold_translation(&folds[index], given->translation),
                                                    qs_split_scale(qs_fold_scale(&folds[index], given->scale, 0),
                                                                   &model->rest_stretches[index]) };
    }
    return true;
}
