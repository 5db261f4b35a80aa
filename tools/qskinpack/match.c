/* Pairing clips with meshes. A clip is offered to the nearest meshes only, so that it does not stray to another
 * character that happens to have the same rig, and goes to each of them whose joints it names. */
#include <stdlib.h>
#include <string.h>

#include "qskin/pack.h"
#include "qskinpack/paths.h"
#include "qskinpack/survey.h"

typedef struct matcher {
    survey *survey;
    qs_load_opts load;
    text_list *joints_of; /* each mesh's names, sorted; none if it does not load */
    size_t *nearest, nearest_count;
} matcher;

static int by_text(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static const char *mesh_joint_name(const qs_model *model, uint32_t joint)
{
    return qs_model_joint(model, joint) ? qs_model_joint(model, joint)->name : NULL;
}

static bool list_joints(const qs_model *model, bool of_clip, text_list *names)
{
    const char *name;
    for (uint32_t j = 0; (name = of_clip ? qs_clip_joint_name(model, 0, j) : mesh_joint_name(model, j)); j++)
        if (!text_list_add(names, strdup(name)))
            return false;
    if (names->count)
        qsort(names->items, names->count, sizeof *names->items, by_text);
    return true;
}

static size_t names_in_common(const text_list *a, const text_list *b)
{
    size_t common = 0;
    for (size_t i = 0, k = 0; i < a->count && k < b->count;) {
        int order = strcmp(a->items[i], b->items[k]);
        common += order == 0;
        i += order <= 0;
        k += order >= 0;
    }
    return common;
}

static size_t slashes_in(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += *text == '/';
    return count;
}

/* The clip's own folder is nearest, then those just inside it, its parent, those beside it, and its further
 * ancestors in turn. */
static size_t remoteness(const char *clip, const char *mesh)
{
    size_t shared = 0;
    for (size_t i = 0; clip[i] && clip[i] == mesh[i]; i++)
        shared = clip[i] == '/' ? i + 1 : shared;
    size_t up = slashes_in(clip + shared), down = slashes_in(mesh + shared);
    return down == 0 ? 2 * up : down == 1 && up <= 1 ? 2 * up + 1 : SIZE_MAX;
}

static void find_nearest(matcher *m, const char *clip)
{
    size_t least = SIZE_MAX - 1;
    m->nearest_count = 0;
    for (size_t i = 0; i < m->survey->meshes.count; i++) {
        size_t distance = remoteness(clip, m->survey->meshes.items[i]);
        if (distance < least) {
            least = distance;
            m->nearest_count = 0;
        }
        if (distance == least)
            m->nearest[m->nearest_count++] = i;
    }
}

/* Real clips rename a joint or two, which the loader accepts if the hierarchy is the same. So most names must match,
 * and where not all do, the loader has the last word. */
static bool fits(const matcher *m, size_t mesh, const char *clip, const text_list *clip_joints)
{
    const text_list *joints = &m->joints_of[mesh];
    size_t common = names_in_common(joints, clip_joints);
    if (2 * common <= joints->count)
        return false;
    if (common == joints->count)
        return true;
    qs_source pair[] = { { .path = m->survey->meshes.items[mesh] }, { .path = clip } };
    qs_model *model = qs_model_load(pair, 2, &m->load, NULL);
    bool loads = model;
    qs_model_free(model);
    return loads;
}

static bool place_clip(matcher *m, const char *clip)
{
    /* Every clip fits a skeleton that has no joints. */
    static const char NOBODY[] = "MD5Version 10 numJoints 0 numMeshes 0 joints { }";
    qs_source sources[] = { { "", NOBODY, sizeof NOBODY - 1, NULL }, { .path = clip } };
    qs_error err;
    qs_model *model = qs_model_load(sources, 2, &m->load, &err);
    if (!model) {
        m->survey->failed(m->survey->user, &err);
        return true;
    }
    text_list joints = { 0 };
    bool done = list_joints(model, true, &joints), placed = false;
    qs_model_free(model);
    for (size_t i = 0; done && i < m->nearest_count; i++) {
        if (fits(m, m->nearest[i], clip, &joints)) {
            done = text_list_add(&m->survey->clips_of[m->nearest[i]], strdup(clip));
            placed = true;
        }
    }
    text_list_release(&joints);
    return done && (placed || text_list_add(&m->survey->unmatched, strdup(clip)));
}

static bool place_clips(matcher *m)
{
    const survey *s = m->survey;
    for (size_t i = 0; s->clips.count && i < s->meshes.count; i++) {
        qs_model *model = qs_model_load(&(qs_source){ .path = s->meshes.items[i] }, 1, &m->load, NULL);
        bool listed = !model || list_joints(model, false, &m->joints_of[i]); /* packing will report a broken one */
        qs_model_free(model);
        if (!listed)
            return false;
    }
    for (size_t i = 0; i < s->clips.count; i++) {
        const char *clip = s->clips.items[i], *before = i ? s->clips.items[i - 1] : "";
        if (folder_length(clip) != folder_length(before) || strncmp(clip, before, folder_length(clip)) != 0)
            find_nearest(m, clip);
        if (!place_clip(m, clip))
            return false;
    }
    return true;
}

bool survey_match(survey *self, const qs_load_opts *load)
{
    size_t room = self->meshes.count + 1;
    matcher m = { .survey = self,
                  .load = *load,
                  .joints_of = calloc(room, sizeof *m.joints_of),
                  .nearest = calloc(room, sizeof *m.nearest) };
    m.load.flags |= QS_LOAD_NO_NORMALS | QS_LOAD_NO_LAYOUT;
    m.load.warn = NULL; /* packing gives the warnings */
    self->clips_of = calloc(room, sizeof *self->clips_of);
    bool done = m.joints_of && m.nearest && self->clips_of && place_clips(&m);
    for (size_t i = 0; m.joints_of && i < room; i++)
        text_list_release(&m.joints_of[i]);
    free(m.joints_of);
    free(m.nearest);
    return done;
}
