/* Pairing clips with models. A clip is offered only to the nearest models of its format, so that it does not stray to
 * another character that happens to have the same skeleton, and goes to those of them that it fits best. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "qskin/pack.h"
#include "qskin/retarget.h"
#include "qskinpack/listing.h"
#include "qskinpack/paths.h"

/* The first frame of a real MD5 clip differs from its own mesh's skeleton by up to 8%, since props and hips slide. */
#define MOST_DIFFERENCE 0.25f
/* Models that a clip fits this nearly equally are versions of one character. */
#define SAME_FIT 0.003f

typedef struct matcher {
    listing *listing;
    qs_load_opts load;
    text_list *joints_of; /* each model's names, sorted; none if it does not load */
    size_t *nearest, nearest_count;
    float *misfits; /* of the clip in hand, on each of the nearest */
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
    if (is_md5_name(clip) != is_md5_name(model))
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

/* Real MD5 clips rename a joint or two, so most names are enough. A glTF model's meshes are joints too, which its clips
 * lack, so there it is most of the clip's names. */
static bool shares_names(const text_list *joints, const char *clip, const text_list *clip_joints)
{
    return 2 * names_in_common(joints, clip_joints) > (is_md5_name(clip) ? joints : clip_joints)->count;
}

/* Any copy ranks before a change of units, and that before retargeting. Copies rank by how much their bones differ. */
static void note_misfit(void *misfit, const qs_fit_report *report)
{
    bool is_foreign = report->method == QS_FIT_COPIED && report->difference > MOST_DIFFERENCE;
    *(float *)misfit = is_foreign                        ? INFINITY
                       : report->method == QS_FIT_COPIED ? report->difference
                                                         : (float)report->method;
}

static float try_clip(const matcher *m, size_t index, const char *clip)
{
    float misfit = INFINITY;
    qs_load_opts opts = m->load;
    opts.note_fit = note_misfit;
    opts.fit_user = &misfit;
    qs_source pair[] = { { .path = m->listing->models.items[index] }, { .path = clip } };
    qs_model *model = qs_model_load(pair, 2, &opts, NULL);
    misfit = model ? misfit : INFINITY;
    qs_model_free(model);
    return misfit;
}

/* Tries the clip on the nearest models, and returns the least misfit. Models that share few joint names with it are
 * tried only if no other has the clip's own rig. */
static float find_misfits(const matcher *m, const char *clip, const text_list *clip_joints)
{
    float least = INFINITY;
    for (int pass = 0; pass < (is_md5_name(clip) ? 1 : 2) && least > MOST_DIFFERENCE; pass++)
        for (size_t i = 0; i < m->nearest_count; i++) {
            bool is_due = shares_names(&m->joints_of[m->nearest[i]], clip, clip_joints) == (pass == 0);
            m->misfits[i] = is_due ? try_clip(m, m->nearest[i], clip) : pass == 0 ? INFINITY : m->misfits[i];
            least = fminf(least, m->misfits[i]);
        }
    return least;
}

static bool place_clip(matcher *m, const char *clip)
{
    /* Every MD5 clip fits a skeleton that has no joints. Any other is a model by itself. */
    static const char NOBODY[] = "MD5Version 10 numJoints 0 numMeshes 0 joints { }";
    qs_source sources[] = { { "", NOBODY, sizeof NOBODY - 1, NULL }, { .path = clip } };
    bool alone = !is_md5_name(clip);
    qs_error err;
    qs_model *model = qs_model_load(sources + alone, 2 - alone, &m->load, &err);
    if (!model) {
        m->listing->failed(m->listing->user, &err);
        return true;
    }
    text_list joints = { 0 };
    bool done = list_joints(model, !alone, &joints);
    qs_model_free(model);
    float least = done ? find_misfits(m, clip, &joints) : INFINITY;
    for (size_t i = 0; done && isfinite(least) && i < m->nearest_count; i++)
        if (m->misfits[i] <= least + SAME_FIT)
            done = text_list_add(&m->listing->clips_of[m->nearest[i]], strdup(clip));
    text_list_release(&joints);
    return done && (isfinite(least) || text_list_add(&m->listing->unmatched, strdup(clip)));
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
            is_md5_name(clip) != is_md5_name(before))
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
                  .nearest = calloc(room, sizeof *m.nearest),
                  .misfits = calloc(room, sizeof *m.misfits) };
    m.load.flags |= QS_LOAD_NO_NORMALS | QS_LOAD_NO_LAYOUT;
    m.load.warn = NULL; /* packing gives the warnings */
    self->clips_of = calloc(room, sizeof *self->clips_of);
    bool done = m.joints_of && m.nearest && m.misfits && self->clips_of && read_models(&m) && place_clips(&m);
    for (size_t i = 0; m.joints_of && i < room; i++)
        text_list_release(&m.joints_of[i]);
    free(m.joints_of);
    free(m.nearest);
    free(m.misfits);
    return done;
}
