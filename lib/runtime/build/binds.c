/* Choosing each joint's bind, and each skin's maps from its meshes' space into bind space.
 *
 * A skin's bind space is its mesh space as one joint, the anchor, carries it at rest. That takes out any unit or
 * quantisation that the inverse binds undo, so bind positions have the model's size. */
#include "runtime/build/builder.h"
#include "runtime/math/vector.h"

/* Maps that differ by less than this fraction are taken to be the same. */
#define AGREEMENT 2e-6
/* Of a bind. It is also the least that a .qsk holds. */
#define SMALLEST_SCALE 1e-6f

typedef struct binder {
    qs_builder *b;
    qs_transform *locals, *worlds; /* at rest, but of a usable size */
    bool *bound;
} binder;

bool qs_build_open_skins(qs_builder *b)
{
    b->skins = qs_scratch(b->loader, b->desc->skin_count, sizeof *b->skins);
    for (uint32_t i = 0; b->skins && i < b->desc->skin_count; i++) {
        const qs_skin_desc *given = &b->desc->skins[i];
        qs_binding *skin = &b->skins[i];
        skin->count = given->joint_count;
        if (!(skin->maps = qs_scratch_raw(b->loader, skin->count, sizeof *skin->maps)) ||
            !(skin->joints = qs_scratch_raw(b->loader, skin->count, sizeof *skin->joints)) ||
            !(skin->used = qs_scratch(b->loader, skin->count, sizeof *skin->used)) ||
            !(skin->places = qs_scratch(b->loader, skin->count, sizeof *skin->places)))
            return false;
        for (uint32_t slot = 0; slot < skin->count; slot++) {
            uint32_t joint = given->joints ? given->joints[slot] : slot;
            if (joint >= b->desc->joint_count)
                return qs_build_reject(b, ((qs_part){ QS_PART_SKIN, i, 0 }), "it lists joint %u, but there are %u",
                                       joint, b->desc->joint_count);
            skin->joints[slot] = b->joint_of[joint];
        }
    }
    return b->skins != NULL;
}

static bool is_usable(qs_transform t)
{
    return qs_first_unusable((const float *)&t, 8) == 8 && fabsf(t.scale) >= SMALLEST_SCALE;
}

/* A part that is hidden at rest by a tiny scale, and grows in a clip, would lose its shape to rounding if it were
 * bound that small. */
static void bind_hidden_parts_larger(const binder *s)
{
    const qs_model_desc *desc = s->b->desc;
    for (uint32_t i = 0; i < desc->clip_count; i++)
        for (uint32_t j = 0; j < desc->clips[i].channel_count; j++) {
            const qs_channel_desc *channel = &desc->clips[i].channels[j];
            if (!qs_keys_a_scale(desc, channel))
                continue;
            float *scale = &s->locals[s->b->joint_of[channel->target]].scale;
            for (size_t key = 0; key < channel->key_count; key++) {
                float size = fabsf(qs_scale_key(channel, key).x);
                if (size > 16 * fabsf(*scale) && size <= QS_MAX_COORDINATE)
                    *scale = copysignf(size, *scale);
            }
        }
}

static qs_transform place(qs_transform parent, qs_transform local)
{
    qs_transform world = qs_transform_compose(parent, local);
    world.rotation = qs_quat_normalize(world.rotation);
    world.scale = fabsf(world.scale) < SMALLEST_SCALE ? parent.scale : world.scale;
    return world;
}

static bool find_rest_worlds(const binder *s)
{
    const qs_model *model = s->b->model;
    for (uint32_t i = 0; i < model->info.joint_count; i++)
        s->locals[i] = model->rest_locals[i];
    bind_hidden_parts_larger(s);
    for (uint32_t i = 0; i < model->info.joint_count; i++) {
        int32_t parent = model->joints[i].parent;
        s->worlds[i] = place(parent < 0 ? (qs_transform)QS_TRANSFORM_IDENTITY : s->worlds[parent], s->locals[i]);
    }
    for (uint32_t i = 0; i < model->info.joint_count; i++)
        if (!is_usable(s->worlds[s->b->joint_of[i]]))
            return qs_build_reject(s->b, ((qs_part){ QS_PART_JOINT, i, 0 }),
                                   "with its ancestors', its place or its scale is over 1e12");
    return true;
}

/* Leaves each slot's map from the mesh's space to its joint's. */
static bool read_inverse_binds(const binder *s, uint32_t index)
{
    const float *columns = s->b->desc->skins[index].inverse_binds;
    qs_binding *skin = &s->b->skins[index];
    for (size_t slot = 0; slot < skin->count; slot++) {
        bool is_given = columns && qs_first_unusable(columns + 16 * slot, 16) == 16;
        if (columns && !is_given && skin->used[slot])
            return qs_build_reject(s->b, ((qs_part){ QS_PART_SKIN, index, 0 }),
                                   "a number in inverse bind matrix %zu " QS_UNUSABLE, slot);
        qs_matrix inverse_bind = is_given ? qs_matrix_from_columns(columns + 16 * slot) : QS_MATRIX_IDENTITY;
        qs_matrix stretch = qs_matrix_from_scales(s->b->folds[skin->joints[slot]].stretch);
        skin->maps[slot] = qs_matrix_multiply(&stretch, &inverse_bind);
    }
    return true;
}

/* Best is a joint that an earlier skin has bound, then one with no stretch in its map, then the nearest the root. */
static qs_matrix choose_bind_space(const binder *s, const qs_binding *skin)
{
    qs_matrix space = QS_MATRIX_IDENTITY, inverse;
    uint64_t best = UINT64_MAX;
    for (uint32_t slot = 0; slot < skin->count; slot++) {
        uint32_t joint = skin->joints[slot];
        uint64_t rank = (uint64_t)!s->bound[joint] << 33 | joint;
        if (!skin->used[slot] || rank > best || !qs_matrix_invert(&skin->maps[slot], &inverse))
            continue;
        rank |= (uint64_t)(qs_matrix_split(&skin->maps[slot], 1e-7).spread > 1e-4) << 32;
        if (rank < best) {
            best = rank;
            qs_matrix bind =
                qs_matrix_from_transform(s->bound[joint] ? s->b->model->joints[joint].bind : s->worlds[joint]);
            space = qs_matrix_multiply(&bind, &skin->maps[slot]);
        }
    }
    return space;
}

static void bind_skin(const binder *s, qs_binding *skin)
{
    skin->shared = choose_bind_space(s, skin);
    for (uint32_t slot = 0; slot < skin->count; slot++) {
        uint32_t joint = skin->joints[slot];
        qs_matrix inverse;
        if (!skin->used[slot] || s->bound[joint] || !qs_matrix_invert(&skin->maps[slot], &inverse))
            continue;
        qs_matrix wanted = qs_matrix_multiply(&skin->shared, &inverse);
        qs_matrix_parts parts = qs_matrix_split(&wanted, 1e-7);
        s->b->model->joints[joint].bind = qs_matrix_parts_join(&parts);
        s->bound[joint] = is_usable(s->b->model->joints[joint].bind);
    }
}

/* A joint that no skin weights keeps its rest place on its parent. */
static void bind_the_rest(const binder *s)
{
    qs_joint *joints = s->b->model->joints;
    for (uint32_t i = 0; i < s->b->model->info.joint_count; i++) {
        if (s->bound[i])
            continue;
        joints[i].bind = joints[i].parent < 0 ? s->worlds[i] : place(joints[joints[i].parent].bind, s->locals[i]);
        joints[i].bind = is_usable(joints[i].bind) ? joints[i].bind : s->worlds[i];
    }
}

static bool is_near_identity(const qs_matrix *a, double size)
{
    bool near = true;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            near &= fabs(a->m[row][column] - (row == column)) <= AGREEMENT * (column == 3 ? size : 1);
    return near;
}

static bool map_skin(const binder *s, qs_binding *skin)
{
    const qs_joint *joints = s->b->model->joints;
    double size = 0;
    for (uint32_t slot = 0; slot < skin->count; slot++) {
        qs_transform bind = joints[skin->joints[slot]].bind;
        qs_matrix matrix = qs_matrix_from_transform(bind);
        skin->maps[slot] = qs_matrix_multiply(&matrix, &skin->maps[slot]);
        size = fmax(size, skin->used[slot] ? sqrtf(qs_dot(bind.translation, bind.translation)) : 0);
    }
    qs_matrix back;
    if (!qs_matrix_invert(&skin->shared, &back))
        return true;
    skin->agrees = true;
    for (uint32_t slot = 0; skin->agrees && slot < skin->count; slot++) {
        qs_matrix left = qs_matrix_multiply(&skin->maps[slot], &back);
        skin->agrees = !skin->used[slot] || is_near_identity(&left, size);
    }
    if (skin->agrees)
        return true;
    qs_skin_residue *residue = qs_keep(s->b->loader, 1, sizeof *residue);
    qs_matrix *maps = residue ? qs_keep_raw(s->b->loader, skin->count, sizeof *maps) : NULL;
    uint32_t *used_joints = maps ? qs_keep_raw(s->b->loader, skin->count, sizeof *used_joints) : NULL;
    if (!used_joints)
        return false;
    *residue = (qs_skin_residue){ 0, used_joints, maps };
    for (uint32_t slot = 0; slot < skin->count; slot++)
        if (skin->used[slot]) {
            used_joints[residue->count] = skin->joints[slot];
            maps[residue->count++] = qs_matrix_multiply(&skin->maps[slot], &back);
        }
    skin->residue = residue;
    return true;
}

bool qs_build_binds(qs_builder *b)
{
    uint32_t count = b->desc->joint_count;
    binder s = { b, .locals = qs_scratch_raw(b->loader, count, sizeof *s.locals) };
    s.worlds = s.locals ? qs_scratch(b->loader, count, sizeof *s.worlds) : NULL;
    s.bound = s.worlds ? qs_scratch(b->loader, count, sizeof *s.bound) : NULL;
    if (!s.bound || !find_rest_worlds(&s))
        return false;
    for (uint32_t i = 0; i < b->desc->skin_count; i++) {
        if (!read_inverse_binds(&s, i))
            return false;
        bind_skin(&s, &b->skins[i]);
    }
    bind_the_rest(&s);
    for (uint32_t i = 0; i < b->desc->skin_count; i++)
        if (!map_skin(&s, &b->skins[i]))
            return false;
    return true;
}
