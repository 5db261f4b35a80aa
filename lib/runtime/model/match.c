/* Joints and morphs are paired in passes, each of which asks less of their names than the one before. */
#include "runtime/model/match.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A joint and its parent's name, or a morph and its mesh's name. */
typedef struct part {
    const char *name, *owner;
    int32_t index;
    uint32_t place; /* of a morph, among its mesh's */
} part;

/* The parts of one model, and the partner of each in the other, or -1. */
typedef struct side {
    part *parts, *sorted;
    int32_t *partners;
    uint32_t count;
} side;

enum { BY_NAME = 1, BY_OWNER = 2, BY_PLACE = 4, NO_NAMESPACE = 8 };

qs_loader qs_match_loader(const qs_loader *loader)
{
    qs_loader passing = *loader;
    passing.result = passing.scratch = passing.input = qs_arena_like(&loader->result);
    passing.opts.flags = QS_LOAD_NO_NORMALS | QS_LOAD_NO_LAYOUT | QS_LOAD_STRETCH;
    return passing;
}

const char *qs_without_namespace(const char *name)
{
    /* Some exporters drop the colon from Mixamo's namespace, or write an underscore for it. */
    static const char MIXAMO[] = "mixamorig";
    for (const char *at = name; *at; at++)
        name = *at == ':' || *at == '|' ? at + 1 : name;
    if (strncmp(name, MIXAMO, strlen(MIXAMO)) == 0)
        name += strlen(MIXAMO) + strspn(name + strlen(MIXAMO), "0123456789_");
    return name;
}

static int compare_keys(const part *a, const part *b)
{
    int order = strcmp(a->name, b->name);
    order = order ? order : strcmp(a->owner, b->owner);
    return order ? order : (a->place > b->place) - (a->place < b->place);
}

static int compare_parts(const void *left, const void *right)
{
    const part *a = left, *b = right;
    return compare_keys(a, b) ? compare_keys(a, b) : a->index - b->index;
}

/* Returns the end of the parts that have no partner yet, which keep only what the pass compares. */
static const part *sort_free_parts(const side *s, uint32_t pass)
{
    part *end = s->sorted;
    for (const part *p = s->parts; p < s->parts + s->count; p++) {
        if (s->partners[p->index] >= 0)
            continue;
        const char *name = pass & BY_NAME ? p->name : "", *owner = pass & BY_OWNER ? p->owner : "";
        *end++ = (part){ pass & NO_NAMESPACE ? qs_without_namespace(name) : name,
                         pass & NO_NAMESPACE ? qs_without_namespace(owner) : owner, p->index,
                         pass & BY_PLACE ? p->place : 0 };
    }
    qsort(s->sorted, (size_t)(end - s->sorted), sizeof *end, compare_parts);
    return end;
}

/* The glTF reader calls a morph that has no name after its mesh and its place there. */
static bool is_unnamed(const part *morph)
{
    char made_up[80];
    snprintf(made_up, sizeof made_up, "%s_%u", strlen(morph->owner) < 64 ? morph->owner : "morph", morph->place);
    return !*morph->name || strcmp(morph->name, made_up) == 0;
}

/* Parts with equal keys are paired in their order. */
static void pair_parts(const side *own, const side *model, uint32_t pass)
{
    const part *own_end = sort_free_parts(own, pass), *model_end = sort_free_parts(model, pass);
    for (const part *a = own->sorted, *b = model->sorted; a < own_end && b < model_end;) {
        int order = compare_keys(a, b);
        if (order == 0 && (pass & BY_NAME ? *a->name != '\0'
                                          : is_unnamed(&own->parts[a->index]) || is_unnamed(&model->parts[b->index]))) {
            own->partners[a->index] = b->index;
            model->partners[b->index] = a->index;
        }
        a += order <= 0;
        b += order >= 0;
    }
}

/* Equal lists need no unique names. */
static void pair_sides(const side *own, const side *model, const uint32_t *passes)
{
    bool same = own->count == model->count;
    for (uint32_t i = 0; same && i < own->count; i++)
        same = strcmp(own->parts[i].name, model->parts[i].name) == 0 &&
               (!*own->parts[i].owner || strcmp(own->parts[i].owner, model->parts[i].owner) == 0);
    for (uint32_t i = 0; same && i < own->count; i++)
        own->partners[i] = model->partners[i] = (int32_t)i;
    for (; !same && *passes; passes++)
        pair_parts(own, model, *passes);
}

/* By MD5's rules, the joints of equal hierarchies are the same, whatever their names. */
static void pair_by_parents(const qs_model *own, const qs_model *model, const side *s)
{
    bool same = !((own->info.flags | model->info.flags) & QS_MODEL_Y_UP) && s->count == model->info.joint_count;
    bool is_whole = true;
    for (uint32_t i = 0; same && i < s->count; i++) {
        same = own->joints[i].parent == model->joints[i].parent;
        is_whole &= s->partners[i] >= 0;
    }
    for (uint32_t i = 0; same && !is_whole && i < s->count; i++)
        s->partners[i] = (int32_t)i;
}

static bool reserve_side(qs_loader *loader, side *s, uint32_t count)
{
    s->count = count;
    s->parts = qs_keep_raw(loader, count, 2 * sizeof *s->parts);
    s->partners = s->parts ? qs_keep_raw(loader, count, sizeof *s->partners) : NULL;
    s->sorted = s->partners ? s->parts + count : NULL;
    return s->partners && memset(s->partners, -1, count * sizeof *s->partners);
}

static bool list_joints(qs_loader *loader, const qs_model *model, side *s)
{
    if (!reserve_side(loader, s, model->info.joint_count))
        return false;
    for (uint32_t i = 0; i < s->count; i++) {
        const qs_joint *joint = &model->joints[i];
        s->parts[i] = (part){ joint->name, joint->parent < 0 ? "" : model->joints[joint->parent].name, (int32_t)i, 0 };
    }
    return true;
}

static bool list_morphs(qs_loader *loader, const qs_model *model, side *s)
{
    if (!reserve_side(loader, s, model->info.morph_count))
        return false;
    for (uint32_t i = 0; i < s->count; i++) {
        const qs_morph *morph = &model->morphs[i];
        s->parts[i] = (part){ morph->name, morph->joint < 0 ? "" : model->joints[morph->joint].name, (int32_t)i, 0 };
    }
    for (const qs_mesh_data *mesh = model->meshes; mesh < model->meshes + model->info.mesh_count; mesh++)
        for (uint32_t t = 0; t < mesh->target_count; t++)
            s->parts[mesh->targets[t].morph].owner = mesh->info.name;
    for (uint32_t i = 1; i < s->count; i++)
        s->parts[i].place = strcmp(s->parts[i].owner, s->parts[i - 1].owner) == 0 ? s->parts[i - 1].place + 1 : 0;
    return true;
}

/* A face is often several meshes, each with a morph of the same name. Where the clips' file has no namesake of such a
 * mesh, they all take the keys of its one morph of that name. */
static bool share_morphs(qs_loader *loader, qs_match *match, const side *own, const side *model)
{
    qs_names meshes, morphs;
    if (!qs_names_reserve(&meshes, &loader->result, match->own->info.joint_count, loader->err) ||
        !qs_names_reserve(&morphs, &loader->result, own->count, loader->err))
        return false;
    for (uint32_t i = 0; i < match->own->info.joint_count; i++)
        qs_names_add(&meshes, match->own->joints[i].name, 0);
    for (const part *p = own->parts; p < own->parts + own->count; p++)
        qs_names_add(&morphs, p->name, p->index);
    qs_names_sort(&meshes);
    qs_names_sort(&morphs);
    for (const part *p = model->parts; p < model->parts + model->count; p++) {
        bool is_free = model->partners[p->index] < 0 && *p->name && qs_names_find(&meshes, p->owner) < 0;
        int32_t driver = is_free ? qs_names_find_only(&morphs, p->name) : -1;
        model->partners[p->index] = -1;
        if (driver >= 0 && own->partners[driver] >= 0) {
            model->partners[p->index] = own->partners[driver];
            own->partners[driver] = p->index;
        }
    }
    match->morphs = own->partners;
    match->next_morphs = model->partners;
    return true;
}

bool qs_match_names(qs_loader *loader, const qs_model *own, const qs_model *model, qs_match *match)
{
    /* A bone and the mesh on it often have one name, so their parents are compared first. */
    static const uint32_t JOINT_PASSES[] = { BY_NAME | BY_OWNER, BY_NAME | BY_OWNER | NO_NAMESPACE, BY_NAME,
                                             BY_NAME | NO_NAMESPACE, 0 };
    static const uint32_t MORPH_PASSES[] = { BY_NAME | BY_OWNER | NO_NAMESPACE, BY_NAME,
                                             BY_PLACE | BY_OWNER | NO_NAMESPACE, 0 };
    side own_joints, joints, own_morphs, morphs;
    if (!list_joints(loader, own, &own_joints) || !list_joints(loader, model, &joints) ||
        !list_morphs(loader, own, &own_morphs) || !list_morphs(loader, model, &morphs))
        return false;
    pair_sides(&own_joints, &joints, JOINT_PASSES);
    pair_by_parents(own, model, &own_joints);
    pair_sides(&own_morphs, &morphs, MORPH_PASSES);
    *match = (qs_match){ own, model, own_joints.partners, .is_whole = true };
    for (uint32_t i = 0; i < own_joints.count + own_morphs.count; i++)
        match->is_whole &= (i < own_joints.count ? match->joints[i] : own_morphs.partners[i - own_joints.count]) >= 0;
    return share_morphs(loader, match, &own_morphs, &morphs);
}

/* The names that a message lists. */
typedef struct name_list {
    char text[120];
    uint32_t count;
} name_list;

static void list_name(name_list *list, const char *name)
{
    size_t used = strlen(list->text), room = sizeof list->text - used;
    if ((size_t)snprintf(list->text + used, room, "%s%s", list->count++ ? ", " : "", name) >= room)
        snprintf(list->text + used, room, "%s", strstr(list->text, "...") ? "" : "...");
}

bool qs_match_report(qs_loader *loader, const qs_match *match, bool of_joints)
{
    const qs_model *own = match->own, *model = match->model;
    uint32_t joints = own->info.joint_count;
    bool *listed = qs_scratch(loader, (size_t)joints + own->info.morph_count + model->info.joint_count, sizeof *listed);
    if (!listed)
        return false;
    bool *driven = listed + joints + own->info.morph_count, any = false;
    name_list strangers = { 0 }, absent = { 0 };
    for (const qs_clip_data *clip = own->clips; clip < own->clips + own->info.clip_count; clip++)
        for (const qs_curve *curve = clip->curves; curve < clip->curves + clip->curve_count; curve++) {
            bool is_morph = curve->property == QS_CURVE_MORPH, *seen = &listed[curve->target + is_morph * joints];
            bool found = is_morph ? match->morphs[curve->target] >= 0 : !of_joints || match->joints[curve->target] >= 0;
            if (!found && !*seen)
                list_name(&strangers, is_morph ? own->morphs[curve->target].name : own->joints[curve->target].name);
            any |= found;
            *seen = true;
        }
    for (uint32_t i = 0; i < joints; i++)
        if (match->joints[i] >= 0)
            driven[match->joints[i]] = true;
    for (uint32_t i = 0; of_joints && i < model->info.joint_count; i++)
        if (!driven[i] && *model->joints[i].name)
            list_name(&absent, model->joints[i].name);
    if (strangers.count && !any)
        return qs_reject(loader, NULL,
                         "its clips are for another skeleton: the model has nothing that they move (%s); pair the "
                         "joints with --map FILE",
                         strangers.text);
    if (strangers.count)
        qs_loader_warn(loader, NULL, "no match in the model for %u of the joints and morphs that its clips move: %s",
                       strangers.count, strangers.text);
    if (absent.count)
        qs_loader_warn(loader, NULL, "no match here for %u of the model's joints, which stay at rest: %s", absent.count,
                       absent.text);
    return true;
}

bool qs_match_hierarchy(qs_loader *loader, qs_clip_data *clip, const qs_model *model)
{
    uint32_t count = model->info.joint_count;
    bool same_names = clip->joint_count == count, same_parents = same_names;
    for (uint32_t i = 0; clip->joint_count == count && i < count; i++) {
        same_names &= strcmp(clip->joint_names[i], model->joints[i].name) == 0;
        same_parents &= clip->parents[i] == model->joints[i].parent;
    }
    qs_names names;
    bool *taken = qs_scratch(loader, clip->joint_count, sizeof *taken);
    clip->drivers = taken ? qs_keep_raw(loader, count, sizeof *clip->drivers) : NULL;
    if (!clip->drivers || !qs_names_reserve(&names, &loader->scratch, clip->joint_count, loader->err))
        return false;
    for (uint32_t i = 0; !same_names && i < clip->joint_count; i++)
        qs_names_add(&names, clip->joint_names[i], (int32_t)i);
    qs_names_sort(&names);
    uint32_t found = 0;
    for (int32_t driver; found < count; found++) {
        if ((driver = qs_names_find_only(&names, model->joints[found].name)) < 0 || taken[driver])
            break;
        taken[driver] = true;
        clip->drivers[found] = (uint32_t)driver;
    }
    for (uint32_t i = 0; found < count && i < count; i++)
        clip->drivers[i] = i;
    return found == count || same_names || same_parents ||
           qs_reject(loader, NULL,
                     "this clip is for another skeleton: the model's joint \"%.100s\" does not match exactly one of "
                     "its %u joints, and the hierarchies differ (the model has %u joints)",
                     model->joints[found].name, clip->joint_count, count);
}
