/* The caller's map: a JSON object from the names of a clip's joints to those of the model's. */
#include "import/json/fields.h"
#include "import/retarget/job.h"
#include "import/text/text.h"

/* Each joint goes by its whole name and by that without a namespace, where that is no other's whole name. */
static bool index_joints(qs_json *json, const qs_model *model, qs_names *names)
{
    int32_t count = (int32_t)model->info.joint_count;
    if (!qs_json_reserve_names(json, names, 2 * (size_t)count))
        return false;
    for (int32_t i = 0; i < count; i++) {
        qs_names_add(names, model->joints[i].name, i);
        qs_names_add(names, qs_without_namespace(model->joints[i].name), count + i);
    }
    qs_names_sort(names);
    return true;
}

static int32_t find_joint(const qs_names *names, const char *name)
{
    int32_t found = qs_names_find(names, name);
    found = found < 0 ? qs_names_find(names, qs_without_namespace(name)) : found;
    return found < 0 ? -1 : found % (int32_t)(names->count / 2);
}

/* One map serves all the files of a load, so one that names none of a file's joints does not apply to it. */
static void read_pairs(qs_fit_job *job, qs_json *json, int32_t *mapped, const char *file)
{
    qs_names own, model;
    bool *taken = qs_json_scratch(json, job->model->info.joint_count, sizeof *taken);
    if (!index_joints(json, job->own, &own) || !index_joints(json, job->model, &model))
        return;
    const cJSON *stranger = NULL;
    job->mapped = json->root->child ? NULL : mapped;
    FOR_EACH (json, pair, json->root, cJSON_String | cJSON_NULL) {
        bool is_named = cJSON_IsString(pair) && *pair->valuestring;
        int32_t from = find_joint(&own, pair->string), to = is_named ? find_joint(&model, pair->valuestring) : -1;
        if (is_named && to < 0)
            qs_json_complain(json, pair, "the model has no joint named \"%.100s\"%s", pair->valuestring,
                             find_joint(&own, pair->valuestring) < 0 ? "" : "; the clip's joint comes first");
        else if (from >= 0 && to >= 0 && taken[to] && mapped[from] != to)
            qs_json_complain(json, pair, "another joint already moves \"%.100s\"", pair->valuestring);
        stranger = from < 0 && !stranger ? pair : stranger;
        if (from < 0 || json->failed)
            continue;
        mapped[from] = to;
        job->mapped = mapped;
        if (to >= 0)
            taken[to] = true;
    }
    if (stranger && !json->failed)
        qs_json_warn(json, stranger, "%.100s has no such joint%s", file,
                     job->mapped ? "" : ", nor any other that the map names");
    for (uint32_t i = 0; job->mapped && i < job->own->info.joint_count; i++) {
        int32_t *place = &job->match.joints[i];
        *place = mapped[i] != QS_NOT_MAPPED ? mapped[i] : *place >= 0 && taken[*place] ? -1 : *place;
    }
}

bool qs_read_map(qs_fit_job *job)
{
    if (!qs_has_map(job->loader))
        return true;
    int32_t *mapped = qs_keep_raw(job->loader, job->own->info.joint_count, sizeof *mapped);
    for (uint32_t i = 0; mapped && i < job->own->info.joint_count; i++)
        mapped[i] = QS_NOT_MAPPED;
    qs_loader reader = qs_match_loader(job->loader);
    qs_json json = { &reader, .failed = true };
    if (mapped && qs_loader_open(&reader, &job->loader->opts.map) && qs_loader_decode_text(&reader) &&
        qs_json_open(&json, &reader, "")) {
        if (cJSON_IsObject(json.root))
            read_pairs(job, &json, mapped, job->loader->file);
        else
            qs_json_complain(&json, NULL,
                             "a map is an object, such as {\"joint of the clip\": \"joint of the model\"}");
    }
    bool done = !json.failed;
    qs_json_close(&json);
    qs_loader_abandon(&reader);
    return done;
}

/* A role that the other rig had given to the same joint is dropped. */
static void give_role(qs_rig *rig, int role, int32_t joint)
{
    for (int other = 0; joint >= 0 && other < QS_ROLES; other++)
        rig->roles[other] = rig->roles[other] == joint ? -1 : rig->roles[other];
    rig->roles[role] = joint;
}

static void pass_to_target(qs_fit_job *job)
{
    for (int role = 0; role < QS_ROLES; role++) {
        int32_t joint = job->source.roles[role], place = joint < 0 ? QS_NOT_MAPPED : job->mapped[joint];
        if (place >= 0)
            give_role(&job->target, role, place);
    }
}

static void pass_to_source(qs_fit_job *job)
{
    for (int role = 0; role < QS_ROLES; role++)
        for (int32_t i = 0; job->target.roles[role] >= 0 && i < job->source.count; i++)
            if (job->mapped[i] == job->target.roles[role])
                give_role(&job->source, role, i);
}

/* The rig whose names say more goes first, since the other's guesses are the likelier to be wrong. Where the map
 * supplies a joint at which the search down a limb had stopped, that search goes on. */
void qs_map_roles(qs_fit_job *job)
{
    bool source_lacks = qs_missing_role(&job->source) >= 0, target_lacks = qs_missing_role(&job->target) >= 0;
    if (source_lacks && !target_lacks)
        pass_to_source(job);
    for (int round = 0; round < 2; round++) {
        pass_to_target(job);
        pass_to_source(job);
        if (source_lacks)
            qs_find_roles_by_name(&job->source);
        if (target_lacks)
            qs_find_roles_by_name(&job->target);
    }
}
