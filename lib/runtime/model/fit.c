/* Rigs are compared by each joint's offset from its parent. Rotations say little, since a file of clips may rest in a
 * frame of one, and so do the offsets of joints that slide, of controls that move no vertex, and of the hips. */
#include "runtime/model/fit.h"

#include <stdlib.h>

#include "runtime/math/vector.h"
#include "runtime/model/keyed_set.h"

/* Equal rigs agree within 0.01%, and the nearest unequal ones that were found differ by 15%. */
#define SAME_OFFSET 0.01f
/* The share of the bones' length that may differ in one rig, as where a clip holds a socket elsewhere. */
#define MOST_MISFIT 0.15f
#define SAME_ROTATION 1e-7f /* of 1 - |cosine of half the angle| */

/* What the clips do to a joint of their file. */
typedef struct joint_use {
    bool moves, slides, has_key, is_lost;
    qs_vec3 key;              /* its first translation */
    int32_t keyed_at_rest[3]; /* how many clips key each property, and yet need no curve for it */
} joint_use;

static bool is_near(qs_vec3 a, qs_vec3 b, float share)
{
    return qs_length(qs_subtract(a, b)) <= share * fmaxf(qs_length(a), qs_length(b));
}

/* A bit for each QS_CURVE_* property in which they differ. */
static unsigned differences(qs_transform a, qs_transform b)
{
    return (unsigned)(1 - fabsf(qs_quat_dot(a.rotation, b.rotation)) > 4 * SAME_ROTATION) << QS_CURVE_ROTATION |
           (unsigned)!is_near(a.translation, b.translation, SAME_OFFSET) << QS_CURVE_TRANSLATION |
           (unsigned)(fabsf(a.scale - b.scale) > SAME_OFFSET * fabsf(b.scale)) << QS_CURVE_SCALE;
}

static bool has_same_parent(const qs_match *match, uint32_t joint)
{
    int32_t own = match->own->joints[joint].parent, parent = match->model->joints[match->joints[joint]].parent;
    return own < 0 ? parent < 0 : parent >= 0 && match->joints[own] == parent;
}

bool qs_rests_alike(const qs_match *match)
{
    bool alike = !((match->own->info.flags ^ match->model->info.flags) & QS_MODEL_Y_UP);
    uint32_t found = 0;
    for (uint32_t i = 0; alike && i < match->own->info.joint_count; i++) {
        found += match->joints[i] >= 0;
        alike = match->joints[i] < 0 ||
                (has_same_parent(match, i) &&
                 !differences(qs_rest_local(match->own, i), qs_rest_local(match->model, (uint32_t)match->joints[i])));
    }
    return alike && 2 * found > match->own->info.joint_count;
}

static joint_use *find_uses(qs_loader *loader, const qs_model *own, bool *moves_morphs)
{
    joint_use *uses = qs_keep(loader, own->info.joint_count, sizeof *uses);
    for (const qs_clip_data *clip = own->clips; uses && clip < own->clips + own->info.clip_count; clip++)
        for (const qs_curve *curve = clip->curves; curve < clip->curves + clip->curve_count; curve++) {
            *moves_morphs |= curve->property == QS_CURVE_MORPH;
            if (curve->property == QS_CURVE_MORPH)
                continue;
            joint_use *use = &uses[curve->target];
            use->moves = true;
            use->keyed_at_rest[curve->property]--;
            size_t stride = curve->interpolation == QS_CURVE_CUBIC ? 3 : 1;
            const qs_vec3 *keys = (const qs_vec3 *)curve->values + stride / 2;
            for (size_t k = 0; curve->property == QS_CURVE_TRANSLATION && !use->slides && k < curve->key_count; k++) {
                use->key = use->has_key ? use->key : keys[0];
                use->has_key = true;
                use->slides = !is_near(use->key, keys[k * stride], SAME_OFFSET);
            }
        }
    for (const qs_clip_data *clip = own->clips; uses && clip < own->clips + own->info.clip_count; clip++)
        for (uint32_t i = 0; clip->keyed && i < clip->keyed->count; i++) {
            uint32_t code = clip->keyed->codes[i], joint = code / QS_KEYED_TARGET;
            for (unsigned property = 0; joint < own->info.joint_count && property <= QS_CURVE_SCALE; property++)
                uses[joint].keyed_at_rest[property] += code >> property & 1;
        }
    return uses;
}

/* For each joint of the model, and last for the whole, how many joints with weights it carries. */
static uint32_t *count_carried(qs_loader *loader, const qs_model *model)
{
    uint32_t count = model->info.joint_count, *carried = qs_keep(loader, (size_t)count + 1, sizeof *carried);
    for (uint32_t m = 0; carried && m < model->info.mesh_count; m++)
        for (uint32_t w = 0; w < model->meshes[m].info.weight_count; w++)
            carried[model->meshes[m].info.weight_joints[w]] = 1;
    for (uint32_t i = count; carried && i-- > 0;) {
        carried[i] += !model->info.mesh_count && model->joints[i].parent >= 0;
        carried[model->joints[i].parent < 0 ? count : (uint32_t)model->joints[i].parent] += carried[i];
    }
    return carried;
}

typedef struct bone {
    uint32_t joint;
    qs_vec3 rest, key, wanted;
    float ratio;
    bool slides, has_same_parent;
} bone;

static int by_ratio(const void *left, const void *right)
{
    const bone *a = left, *b = right;
    return (a->ratio > b->ratio) - (a->ratio < b->ratio);
}

static float error_of(const bone *b, float unit)
{
    return fminf(qs_length(qs_subtract(qs_scale(b->rest, unit), b->wanted)),
                 qs_length(qs_subtract(qs_scale(b->key, unit), b->wanted)));
}

/* Returns the share of the bones' length that differs. */
static float weigh_bones(bone *bones, uint32_t count, qs_fit *fit)
{
    qsort(bones, count, sizeof *bones, by_ratio);
    bool has_unit = count > 1 && fabsf(bones[count / 2].ratio - 1) > SAME_OFFSET;
    fit->unit = has_unit ? bones[count / 2].ratio : 1;
    float total = 0, misfit = 0, compared = 0, errors = 0;
    for (const bone *b = bones; b < bones + count; b++) {
        float length = qs_length(b->wanted);
        bool differs = error_of(b, fit->unit) > SAME_OFFSET * length;
        if (differs && b->slides)
            continue;
        fit->differs[b->joint] = differs;
        total += length;
        misfit += differs ? length : 0;
        /* An MD5 clip may hang its joints from other parents, and still be its mesh's own. */
        compared += b->has_same_parent ? length : 0;
        errors += b->has_same_parent ? error_of(b, 1) : 0;
    }
    fit->difference = compared > 0 ? errors / compared : 0;
    return total > 0 ? misfit / total : 0;
}

bool qs_compare_rigs(qs_loader *loader, const qs_match *match, qs_fit *fit)
{
    const qs_model *own = match->own, *model = match->model;
    uint32_t count = own->info.joint_count, bone_count = 0, moved = 0, moved_found = 0, found = 0;
    bool moves_morphs = false;
    joint_use *uses = find_uses(loader, own, &moves_morphs);
    const uint32_t *carried = uses ? count_carried(loader, model) : NULL;
    bone *bones = carried ? qs_keep_raw(loader, count, sizeof *bones) : NULL;
    *fit = (qs_fit){ .differs = bones ? qs_keep(loader, count, sizeof *fit->differs) : NULL, .hub = -1 };
    if (!fit->differs)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        int32_t place = match->joints[i], parent = own->joints[i].parent;
        bool is_under_lost = parent >= 0 && uses[parent].is_lost;
        moved += uses[i].moves;
        uses[i].is_lost = place < 0 && (uses[i].moves || is_under_lost);
        if (place < 0)
            continue;
        found++;
        moved_found += uses[i].moves;
        fit->loses_motion |= is_under_lost;
        fit->hub = carried[place] == carried[model->info.joint_count] ? (int32_t)i : fit->hub;
        qs_vec3 rest = qs_rest_local(own, i).translation, wanted = qs_rest_local(model, (uint32_t)place).translation;
        qs_vec3 key = uses[i].has_key ? uses[i].key : rest;
        /* A file that only turns its joints need not say where they are. */
        float length = qs_length(rest) > 0 ? qs_length(rest) : qs_length(key);
        if (carried[place] && fit->hub != (int32_t)i && length > 0 && qs_length(wanted) > 0)
            bones[bone_count++] =
                (bone){ i, rest, key, wanted, qs_length(wanted) / length, uses[i].slides, has_same_parent(match, i) };
    }
    fit->moves_joints = moved > 0 || !moves_morphs;
    bool has_enough = moved ? 2 * moved_found >= moved : 2 * found >= count || found == model->info.joint_count;
    float misfit = weigh_bones(bones, bone_count, fit);
    fit->is_same = has_enough && misfit <= MOST_MISFIT;
    fit->is_close = has_enough && misfit < 0.5f;
    return true;
}

static qs_transform *rest_in_model_space(qs_loader *loader, const qs_model *model)
{
    /* One more comes first, for the parent of a root. */
    qs_transform *rest = qs_keep_raw(loader, (size_t)model->info.joint_count + 1, sizeof *rest);
    if (!rest)
        return NULL;
    *rest++ = (qs_transform)QS_TRANSFORM_IDENTITY;
    for (uint32_t i = 0; i < model->info.joint_count; i++)
        rest[i] = qs_transform_compose(rest[model->joints[i].parent], qs_rest_local(model, i));
    return rest;
}

bool qs_plays_as_stored(qs_loader *loader, const qs_match *match, bool *plays)
{
    const qs_model *own = match->own, *model = match->model;
    bool moves_morphs = false;
    qs_fit fit;
    const joint_use *uses = qs_compare_rigs(loader, match, &fit) ? find_uses(loader, own, &moves_morphs) : NULL;
    const qs_transform *own_rest = uses ? rest_in_model_space(loader, own) : NULL;
    const qs_transform *rest = own_rest ? rest_in_model_space(loader, model) : NULL;
    if (!rest)
        return false;
    *plays =
        fit.is_same && fit.unit == 1 && !fit.loses_motion && !((own->info.flags ^ model->info.flags) & QS_MODEL_Y_UP);
    for (uint32_t i = 0; *plays && i < own->info.joint_count; i++) {
        int32_t place = match->joints[i];
        if (place < 0)
            continue;
        unsigned differing = differences(qs_rest_local(own, i), qs_rest_local(model, (uint32_t)place));
        for (unsigned property = 0; property <= QS_CURVE_SCALE; property++)
            *plays &= !(differing >> property & 1) || uses[i].keyed_at_rest[property] <= 0;
        /* A clip of frames has a hierarchy of its own. */
        *plays &= own->clips->info.frame_count || has_same_parent(match, i) ||
                  !differences(own_rest[own->joints[i].parent], rest[model->joints[place].parent]);
    }
    *plays |= !fit.moves_joints;
    return true;
}
