/* Finds a file's joints and morphs in another model, so that its curves can move that one. */
#include <stdio.h>

#include "runtime/qsk/read.h"

static bool has_same_names(const qs_model *own, const qs_model *model)
{
    bool same = own->info.joint_count == model->info.joint_count;
    for (uint32_t j = 0; same && j < own->info.joint_count; j++)
        same = strcmp(own->joints[j].name, model->joints[j].name) == 0;
    return same;
}

static bool has_same_morphs(const qs_model *own, const qs_model *model)
{
    bool same = own->info.morph_count == model->info.morph_count;
    for (uint32_t m = 0; same && m < own->info.morph_count; m++)
        same =
            strcmp(own->morphs[m].name, model->morphs[m].name) == 0 && own->morphs[m].joint == model->morphs[m].joint;
    return same;
}

/* Joints come first and then morphs, as in `places`. Meshes often give their morphs the same names, or none, so a
 * morph is known by its joint and, if it has no name, by its place among that joint's. */
static bool list_names(qs_loader *loader, const qs_model *model, qs_names *names)
{
    uint32_t joints = model->info.joint_count, place = 0;
    if (!qs_names_reserve(names, &loader->scratch, (size_t)joints + model->info.morph_count, loader->err))
        return false;
    for (uint32_t j = 0; j < joints; j++)
        qs_names_add(names, model->joints[j].name, (int32_t)j);
    for (uint32_t m = 0; m < model->info.morph_count; m++) {
        enum { LONGEST = 256 };
        const qs_morph *morph = &model->morphs[m];
        char *text = qs_scratch_raw(loader, LONGEST, 1);
        if (!text)
            return false;
        place = m && morph->joint == morph[-1].joint ? place + 1 : 0;
        /* No joint's name starts so, since it is not UTF-8. */
        snprintf(text, LONGEST, "\xff%.120s\xff%.120s\xff%u", morph->joint < 0 ? "" : model->joints[morph->joint].name,
                 morph->name, *morph->name ? 0 : place);
        qs_names_add(names, text, (int32_t)(joints + m));
    }
    qs_names_sort(names);
    return true;
}

bool qs_qsk_match_targets(qs_loader *loader, qsk_clip_target *target)
{
    const qs_model *own = target->own, *model = target->model;
    qs_names theirs, ours;
    if (!list_names(loader, own, &theirs) || !list_names(loader, model, &ours) ||
        !(target->places = qs_keep_raw(loader, theirs.count, sizeof *target->places)))
        return false;
    for (const qs_name *name = theirs.entries; name < theirs.entries + theirs.count; name++) {
        int32_t place = qs_names_find_only(&theirs, name->text) < 0 ? -1 : qs_names_find_only(&ours, name->text);
        bool is_morph = (uint32_t)name->value >= own->info.joint_count;
        target->places[name->value] =
            place < 0 ? QSK_NO_MATCH : place - (is_morph ? (int32_t)model->info.joint_count : 0);
    }
    /* The same skeleton, or list of morphs, needs no unique names. */
    for (uint32_t j = 0, same = has_same_names(own, model); same && j < own->info.joint_count; j++)
        target->places[j] = (int32_t)j;
    for (uint32_t m = 0, same = has_same_morphs(own, model); same && m < own->info.morph_count; m++)
        target->places[own->info.joint_count + m] = (int32_t)m;
    return true;
}

bool qs_qsk_report_unmatched(qs_loader *loader, const qsk_clip_target *target)
{
    enum { NAMED = 8 };
    const qs_model *own = target->own;
    char list[NAMED * 70] = "";
    uint32_t missed = 0, joints = own->info.joint_count;
    for (uint32_t i = 0; i < joints + own->info.morph_count; i++)
        if (target->places[i] == QSK_MISSED && missed++ < NAMED)
            snprintf(list + strlen(list), sizeof list - strlen(list), "%s\"%.60s\"", *list ? ", " : "",
                     i < joints ? own->joints[i].name : own->morphs[i - joints].name);
    if (missed && !target->matched)
        return qs_reject(loader, NULL, "these clips are for another skeleton: the model has no one joint named %s",
                         list);
    if (missed)
        qs_loader_warn(loader, NULL, "%u joints or morphs that these clips move have no match in the model: %s%s",
                       missed, list, missed > NAMED ? " and more" : "");
    return true;
}
