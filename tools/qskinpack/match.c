/* Pairing clips with models. A clip is offered to the nearest models of its format only, so that it does not stray to
 * another character that happens to have the same skeleton, and goes to each of them whose joints it names. */
#include <stdlib.h>
#include <string.h>

#include "qskin/pack.h"
#include "qskinpack/listing.h"
#include "qskinpack/paths.h"

typedef struct matcher {
    listing *listing;
    qs_load_opts load;
    text_list *joints_of; /* each model's names, sorted; none if it does not load */
    size_t *nearest, nearest_count;
} matcher;

static int by_text(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static const char *model_joint_name(const qs_model *model, uint32_t joint)
{
    return qs_model_joint(model, joint) ? qs_model_joint(model, joint)->name : NULL;
}

static bool list_joints(const qs_model *model, bool of_clip, text_list *names)
{
    const char *name;
    for (uint32_t j = 0; (name = of_clip ? qs_clip_joint_name(model, 0, j) : model_joint_name(model, j)); j++)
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
static size_t remoteness(const char *clip, const char *model)
{
    size_t shared = shared_folder_length(clip, model);
    size_t up = slashes_in(clip + shared), down = slashes_in(model + shared);
    if (is_gltf_name(clip) != is_gltf_name(model))
        return SIZE_MAX;
    return down == 0 ? 2 * up : down == 1 && up <= 1 ? 2 * up + 1 : SIZE_MAX;
}

static void find_nearest(matcher *m, const char *clip)
{
    size_t least = SIZE_MAX - 1;
    m->nearest_count = 0;
    for (size_t i = 0; i < m->listing->models.count; i++) {
        size_t distance = remoteness(clip, m->listing->models.items[i]);
        if (distance < least) {
            least = distance;
            m->nearest_count = 0;
        }
        if (distance == least)
            m->nearest[m->nearest_count++] = i;
    }
}

/* Real MD5 clips rename a joint or two, which the loader accepts if the hierarchy is the same. So most names must
 * match, and where not all do, the loader has the last word. A glTF model's meshes are joints too, which its clips
 * lack, so there it is most of the clip's names. */
static bool fits(const matcher *m, size_t index, const char *clip, const text_list *clip_joints)
{
    const text_list *joints = &m->joints_of[index];
    size_t common = names_in_common(joints, clip_joints);
    if (2 * common <= (is_gltf_name(clip) ? clip_joints : joints)->count)
        return false;
    if (common == joints->count)
        return true;
    qs_source pair[] = { { .path = m->listing->models.items[index] }, { .path = clip } };
    qs_model *model = qs_model_load(pair, 2, &m->load, NULL);
    bool loads = model;
    qs_model_free(model);
    return loads;
}

static bool place_clip(matcher *m, const char *clip)
{
    /* Every MD5 clip fits a skeleton that has no joints. A glTF one is a model by itself. */
    static const char NOBODY[] = "MD5Version 10 numJoints 0 numMeshes 0 joints { }";
    qs_source sources[] = { { "", NOBODY, sizeof NOBODY - 1, NULL }, { .path = clip } };
    bool alone = is_gltf_name(clip);
    qs_error err;
    qs_model *model = qs_model_load(sources + alone, 2 - alone, &m->load, &err);
    if (!model) {
        m->listing->failed(m->listing->user, &err);
        return true;
    }
    text_list joints = { 0 };
    bool done = list_joints(model, !alone, &joints), placed = false;
    qs_model_free(model);
    for (size_t i = 0; done && i < m->nearest_count; i++) {
        if (fits(m, m->nearest[i], clip, &joints)) {
            done = text_list_add(&m->listing->clips_of[m->nearest[i]], strdup(clip));
            placed = true;
        }
    }
    text_list_release(&joints);
    return done && (placed || text_list_add(&m->listing->unmatched, strdup(clip)));
}

/* Also moves the glTF files that hold only clips to the clips. Packing will report a model that does not load. */
static bool read_models(matcher *m)
{
    text_list *models = &m->listing->models;
    size_t kept = 0;
    bool done = true, has_md5_clips = m->listing->clips.count > 0;
    for (size_t i = 0; i < models->count; i++) {
        char *path = models->items[i];
        bool wanted = done && (has_md5_clips || is_gltf_name(path));
        qs_model *model = wanted ? qs_model_load(&(qs_source){ .path = path }, 1, &m->load, NULL) : NULL;
        const qs_model_info *info = model ? qs_model_describe(model) : NULL;
        if (info && info->mesh_count == 0 && info->clip_count > 0) {
            done = text_list_add(&m->listing->clips, path);
        } else {
            done = done && (!model || list_joints(model, false, &m->joints_of[kept]));
            models->items[kept++] = path;
        }
        qs_model_free(model);
    }
    models->count = kept;
    return done;
}

static bool place_clips(matcher *m)
{
    const text_list *clips = &m->listing->clips;
    for (size_t i = 0; i < clips->count; i++) {
        const char *clip = clips->items[i], *before = i ? clips->items[i - 1] : "";
        if (folder_length(clip) != folder_length(before) || strncmp(clip, before, folder_length(clip)) != 0 ||
            is_gltf_name(clip) != is_gltf_name(before))
            find_nearest(m, clip);
        if (!place_clip(m, clip))
            return false;
    }
    return true;
}

bool listing_match(listing *self, const qs_load_opts *load)
{
    size_t room = self->models.count + 1;
    matcher m = { .listing = self,
                  .load = *load,
                  .joints_of = calloc(room, sizeof *m.joints_of),
                  .nearest = calloc(room, sizeof *m.nearest) };
    m.load.flags |= QS_LOAD_NO_NORMALS | QS_LOAD_NO_LAYOUT;
    m.load.warn = NULL; /* packing gives the warnings */
    self->clips_of = calloc(room, sizeof *self->clips_of);
    bool done = m.joints_of && m.nearest && self->clips_of && read_models(&m) && place_clips(&m);
    for (size_t i = 0; m.joints_of && i < room; i++)
        text_list_release(&m.joints_of[i]);
    free(m.joints_of);
    free(m.nearest);
    return done;
}
