/* Choosing each joint's bind, and each skin's maps from its meshes' space into bind space.
 *
 * A skin's bind space is its mesh space as one joint, the anchor, carries it at rest. That takes out any unit or
 * quantisation that the inverse binds undo, so bind positions have the model's size.
 *
 * A joint has one bind, but two skins may each want another. The second then gets an alias: a further joint, which
 * is fixed to the first and has a bind, and so a palette entry, of its own. A bind cannot hold a stretch either, so a
 * joint that was bound while stretched gets an alias that undoes the stretch. */
#include <string.h>

#include "runtime/build/builder.h"
#include "runtime/math/vector.h"

/* A skin whose maps differ by less than this fraction uses one map for all its weights. */
#define AGREEMENT 2e-6
/* Binds that differ by less than this fraction differ only by an exporter's rounding, and are not worth an alias. */
#define SAME_BIND 5e-5
/* No bind has a smaller scale than this, which is also the smallest that a .qsk can store. */
#define SMALLEST_SCALE 1e-6f
/* A map's axes count as being at right angles if their cosines are below this. */
#define RIGHT_ANGLE_COSINE 1e-7
/* A map counts as stretched if its scales differ by more than this fraction of the largest. */
#define STRETCHED_SPREAD 1e-4
/* A map with a larger spread is nearly flat, and an alias that undid it would magnify the rounding of the pose. */
#define FLATTENED_SPREAD 0.99
/* A joint whose rest scales differ by more than this fraction makes its model stretched, even with no aliases. */
#define PLAIN_STRETCH 2e-3f

enum {
    HIDDEN_GROWTH = 16,   /* a joint that a clip enlarges by more than this factor is taken to be hidden at rest */
    ALIASES_SEARCHED = 32 /* a skin looks among this many of a joint's latest aliases for one that it can share */
};
enum { TRANSFORM_FLOATS = sizeof(qs_transform) / sizeof(float), MAT4_FLOATS = 16 };

typedef struct alias {
    qs_transform bind;
    qs_quat rotation; /* this and the scales are relative to its joint */
    qs_vec3 scales;
    uint32_t joint;
    uint32_t earlier; /* the same joint's previous alias, counted from 1; or 0 */
} alias;

typedef struct binder {
    qs_builder *b;
    qs_transform *locals, *worlds; /* the rest pose, with hidden parts at a usable size */
    bool *bound;                   /* whether a skin has given the joint its bind */
    bool *stretched;               /* whether it or an ancestor is stretched at rest */
    uint32_t *latest_aliases;      /* of each joint, counted from 1; or 0 */
    alias *aliases;                /* with room for one for every slot of every skin */
    uint32_t alias_count;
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
    return qs_first_unusable((const float *)&t, TRANSFORM_FLOATS) == TRANSFORM_FLOATS &&
           fabsf(t.scale) >= SMALLEST_SCALE;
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
                if (size > HIDDEN_GROWTH * fabsf(*scale) && size <= QS_MAX_COORDINATE)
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
        qs_vec3 v = model->rest_stretches[i];
        s->stretched[i] = fabsf(v.x - v.y) > PLAIN_STRETCH || fabsf(v.y - v.z) > PLAIN_STRETCH ||
                          (parent >= 0 && s->stretched[parent]);
    }
    for (uint32_t i = 0; i < model->info.joint_count; i++)
        if (!is_usable(s->worlds[s->b->joint_of[i]]))
            return qs_build_reject(s->b, ((qs_part){ QS_PART_JOINT, i, 0 }),
                                   "with its ancestors', its place or its scale is over 1e12");
    return true;
}

/* Sets each slot's map to the one from the mesh's space to its joint's, which map_skin later takes on to bind space. */
static bool read_inverse_binds(const binder *s, uint32_t index)
{
    const float *columns = s->b->desc->skins[index].inverse_binds;
    qs_binding *skin = &s->b->skins[index];
    for (size_t slot = 0; slot < skin->count; slot++) {
        bool is_given = columns && qs_first_unusable(columns + MAT4_FLOATS * slot, MAT4_FLOATS) == MAT4_FLOATS;
        if (columns && !is_given && skin->used[slot])
            return qs_build_reject(s->b, ((qs_part){ QS_PART_SKIN, index, 0 }),
                                   "a number in inverse bind matrix %zu " QS_UNUSABLE, slot);
        qs_matrix inverse_bind = is_given ? qs_matrix_from_columns(columns + MAT4_FLOATS * slot) : QS_MATRIX_IDENTITY;
        qs_matrix stretch = qs_matrix_from_scales(s->b->folds[skin->joints[slot]].stretch);
        skin->maps[slot] = qs_matrix_multiply(&stretch, &inverse_bind);
    }
    return true;
}

/* The anchor is the joint of the lowest rank. One that an earlier skin has bound comes first, so that the skins share
 * their binds; then one with no stretch in its map; and then the nearest to the root. */
static qs_matrix choose_bind_space(const binder *s, const qs_binding *skin)
{
    const uint64_t stretched_rank = (uint64_t)UINT32_MAX + 1, unbound_rank = 2 * stretched_rank;
    qs_matrix space = QS_MATRIX_IDENTITY, inverse;
    uint64_t best = UINT64_MAX;
    for (uint32_t slot = 0; slot < skin->count; slot++) {
        uint32_t joint = skin->joints[slot];
        uint64_t rank = joint + (s->bound[joint] ? 0 : unbound_rank);
        if (!skin->used[slot] || rank > best || !qs_matrix_invert(&skin->maps[slot], &inverse))
            continue;
        if (qs_matrix_split(&skin->maps[slot], RIGHT_ANGLE_COSINE).spread > STRETCHED_SPREAD)
            rank += stretched_rank;
        if (rank < best) {
            best = rank;
            qs_matrix bind =
                qs_matrix_from_transform(s->bound[joint] ? s->b->model->joints[joint].bind : s->worlds[joint]);
            space = qs_matrix_multiply(&bind, &skin->maps[slot]);
        }
    }
    return space;
}

/* `size` is the length against which a translation counts as small. */
static bool is_near_identity(const qs_matrix *a, double size, double tolerance)
{
    bool near = true;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            near &= fabs(a->m[row][column] - (row == column)) <= tolerance * (column == 3 ? size : 1);
    return near;
}

static alias unmoved_alias(uint32_t joint, qs_transform bind)
{
    return (alias){ bind, { 0, 0, 0, 1 }, { 1, 1, 1 }, joint, 0 };
}

/* From the space of an alias's joint to its own. */
static qs_matrix into_alias(const alias *a)
{
    qs_matrix turn = qs_matrix_from_transform((qs_transform){ qs_conjugate(a->rotation), .scale = 1 });
    qs_matrix shrink = qs_matrix_from_scales((qs_vec3){ 1 / a->scales.x, 1 / a->scales.y, 1 / a->scales.z });
    return qs_matrix_multiply(&shrink, &turn);
}

/* From the space of an alias's joint to bind space. */
static qs_matrix whole_bind(const alias *a)
{
    qs_matrix bind = qs_matrix_from_transform(a->bind), into = into_alias(a);
    return qs_matrix_multiply(&bind, &into);
}

static bool undoes(const qs_matrix *inverse, const alias *a, double size)
{
    qs_matrix bind = whole_bind(a), left = qs_matrix_multiply(&bind, inverse);
    return is_near_identity(&left, size, SAME_BIND);
}

/* Returns an alias that binds as `wanted` does, adding one if need be. Returns NULL if the joint itself binds so. */
static const alias *find_alias(binder *s, alias wanted, double size)
{
    const alias own = unmoved_alias(wanted.joint, s->b->model->joints[wanted.joint].bind);
    qs_matrix bind = whole_bind(&wanted), inverse;
    if (!qs_matrix_invert(&bind, &inverse) || undoes(&inverse, &own, size))
        return NULL;
    uint32_t number = wanted.earlier = s->latest_aliases[wanted.joint];
    for (int searched = 0; number && searched < ALIASES_SEARCHED; searched++, number = s->aliases[number - 1].earlier)
        if (undoes(&inverse, &s->aliases[number - 1], size))
            return &s->aliases[number - 1];
    s->aliases[s->alias_count] = wanted;
    s->latest_aliases[wanted.joint] = ++s->alias_count;
    return &s->aliases[s->alias_count - 1];
}

/* Only a model that is stretched anyway takes a stretched alias, since that makes posing slower. */
static void bind_slot(binder *s, qs_binding *skin, uint32_t slot, const qs_matrix_parts *parts, double size)
{
    qs_model *model = s->b->model;
    uint32_t joint = skin->joints[slot], flags = s->b->loader->opts.flags;
    alias wanted = unmoved_alias(joint, qs_matrix_parts_join(parts));
    if (!is_usable(wanted.bind))
        return;
    bool is_first = !s->bound[joint];
    bool stretches = parts->spread > STRETCHED_SPREAD && parts->spread < FLATTENED_SPREAD && s->stretched[joint] &&
                     (flags & QS_LOAD_STRETCH);
    if (is_first)
        model->joints[joint].bind = wanted.bind;
    s->bound[joint] = true;
    if (stretches) {
        float scale = wanted.bind.scale;
        wanted.bind.rotation = parts->outer;
        wanted.rotation = qs_conjugate(parts->inner);
        wanted.scales = (qs_vec3){ scale / parts->scales.x, scale / parts->scales.y, scale / parts->scales.z };
    }
    const alias *found =
        (is_first && !stretches) || (flags & QS_LOAD_FEWEST_JOINTS) ? NULL : find_alias(s, wanted, size);
    if (found) {
        qs_matrix into = into_alias(found);
        skin->maps[slot] = qs_matrix_multiply(&into, &skin->maps[slot]);
        skin->joints[slot] = model->info.joint_count + (uint32_t)(found - s->aliases);
    }
}

/* How far the skin's joints, and the origin of its meshes, lie from the model's origin. */
static double reach_of(const binder *s, const qs_binding *skin)
{
    qs_vec3 origin = qs_matrix_apply(&skin->shared, (qs_vec3){ 0, 0, 0 }, 1);
    float squared = qs_dot(origin, origin);
    for (uint32_t slot = 0; slot < skin->count; slot++) {
        qs_vec3 place = s->worlds[skin->joints[slot]].translation;
        squared = skin->used[slot] ? fmaxf(squared, qs_dot(place, place)) : squared;
    }
    return sqrtf(squared);
}

static void bind_skin(binder *s, qs_binding *skin)
{
    skin->shared = choose_bind_space(s, skin);
    double size = reach_of(s, skin);
    for (uint32_t slot = 0; slot < skin->count; slot++) {
        qs_matrix inverse;
        if (!skin->used[slot] || !qs_matrix_invert(&skin->maps[slot], &inverse))
            continue;
        qs_matrix wanted = qs_matrix_multiply(&skin->shared, &inverse);
        qs_matrix_parts parts = qs_matrix_split(&wanted, RIGHT_ANGLE_COSINE);
        bind_slot(s, skin, slot, &parts, size);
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

static void *grow(qs_loader *loader, const void *items, size_t count, size_t room, size_t size)
{
    void *grown = qs_keep(loader, room, size);
    return grown ? memcpy(grown, items, count * size) : NULL;
}

/* Each alias becomes an unnamed child of its joint that never moves on it. They come after all the given joints. */
static bool add_aliases(const binder *s)
{
    qs_loader *loader = s->b->loader;
    qs_model *model = s->b->model;
    size_t given = model->info.joint_count, count = given + s->alias_count;
    qs_joint_fold *folds;
    if (!qs_within(loader, NULL, count, max_joints, "joints, with those that several skins bind differently") ||
        !(model->joints = grow(loader, model->joints, given, count, sizeof *model->joints)) ||
        !(model->rest_locals =
              grow(loader, model->rest_locals, given, count + QS_POSE_PADDING, sizeof(qs_transform))) ||
        !(model->rest_stretches = grow(loader, model->rest_stretches, given, count, sizeof(qs_vec3))) ||
        !(folds = grow(loader, s->b->folds, given, count, sizeof *folds)))
        return false;
    for (size_t i = given; i < count; i++) {
        const alias *added = &s->aliases[i - given];
        model->joints[i] = (qs_joint){ "", (int32_t)added->joint, added->bind, -1 };
        model->rest_locals[i] =
            (qs_transform){ added->rotation, .scale = qs_split_scale(added->scales, &model->rest_stretches[i]) };
        folds[i] = qs_choose_fold((qs_vec3){ 1, 1, 1 }, false);
    }
    s->b->folds = folds;
    model->info.joint_count = (uint32_t)count;
    return true;
}

/* Finishes each slot's map. They still differ where a slot that needs an alias was given none. */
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
        skin->agrees = !skin->used[slot] || is_near_identity(&left, size, AGREEMENT);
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
    s.stretched = s.bound ? qs_scratch(b->loader, count, sizeof *s.stretched) : NULL;
    s.latest_aliases = s.stretched ? qs_scratch(b->loader, count, sizeof *s.latest_aliases) : NULL;
    size_t slots = 0;
    for (uint32_t i = 0; i < b->desc->skin_count; i++)
        slots += b->skins[i].count;
    s.aliases = s.latest_aliases ? qs_scratch_raw(b->loader, slots, sizeof *s.aliases) : NULL;
    if (!s.aliases || !find_rest_worlds(&s))
        return false;
    for (uint32_t i = 0; i < b->desc->skin_count; i++) {
        if (!read_inverse_binds(&s, i))
            return false;
        bind_skin(&s, &b->skins[i]);
    }
    bind_the_rest(&s);
    if (s.alias_count && !add_aliases(&s))
        return false;
    for (uint32_t i = 0; i < b->desc->skin_count; i++)
        if (!map_skin(&s, &b->skins[i]))
            return false;
    return true;
}
