/* How far an export is from its model: the file is read back, and both are skinned. */
#include <math.h>

#include "export/gltf/writer.h"
#include "import/gltf/gltf.h"
#include "qskin/skin.h"
#include "runtime/math/vector.h"

typedef struct comparison {
    const glb_writer *w;
    qs_instance *instances[2]; /* of the model, and of the file */
    qs_vec3 *positions[2];
    float worst; /* squared */
} comparison;

static bool compare_at(comparison *c, int32_t clip, double time)
{
    for (int side = 0; side < 2; side++) {
        qs_skin_job job = QS_SKIN_DEFAULTS;
        job.positions = (float *)c->positions[side];
        if (!qs_instance_pose(c->instances[side], clip, time, 0, c->w->err) ||
            !qs_skin(c->instances[side], &job, c->w->err))
            return false;
    }
    for (uint32_t vertex = 0; vertex < c->w->model->info.max_vertices; vertex++) {
        qs_vec3 apart = qs_subtract(qs_matrix_apply(&c->w->axes, c->positions[0][vertex], 1), c->positions[1][vertex]);
        c->worst = qs_dot(apart, apart) > c->worst ? qs_dot(apart, apart) : c->worst;
    }
    return true;
}

/* Compares at and between the keys of the clip's longest curve, which for MD5 are its frames. */
static bool compare_clip(comparison *c, const qs_clip_data *clip, int32_t index)
{
    const qs_curve *longest = clip->curves;
    for (uint32_t i = 1; i < clip->curve_count; i++)
        longest = clip->curves[i].key_count > longest->key_count ? &clip->curves[i] : longest;
    bool ok = compare_at(c, index, 0);
    for (uint32_t key = 1; ok && clip->curve_count && key < longest->key_count; key++)
        ok = compare_at(c, index, ((double)longest->times[key - 1] + longest->times[key]) / 2) &&
             compare_at(c, index, longest->times[key]);
    return ok;
}

static qs_model *read_back(const qs_source *file, qs_error *err)
{
    static const qs_format *const formats[] = { &qs_glb_format, NULL };
    qs_load_opts opts = QS_LOAD_DEFAULTS;
    opts.flags = QS_LOAD_NO_NORMALS | QS_LOAD_STRETCH;
    opts.max_memory = opts.max_file_bytes = opts.max_joints = opts.max_vertices = opts.max_triangles = opts.max_frames =
        UINT64_MAX / 2;
    return qs_model_load_from(&(qs_format_table){ formats, "glTF", "glTF", NULL, NULL }, file, 1, &opts, err);
}

bool qs_glb_compare(const glb_writer *w, const qs_source *file, double *error)
{
    qs_model *copy = read_back(file, w->err);
    qs_arena arena = { 0 };
    comparison c = { .w = w };
    bool ok = copy != NULL;
    for (int side = 0; ok && side < 2; side++)
        ok = (c.instances[side] = qs_instance_create(side ? copy : w->model, w->err)) &&
             (c.positions[side] = qs_arena_alloc(&arena, w->model->info.max_vertices, sizeof(qs_vec3), w->err));
    ok = ok && compare_at(&c, QS_REST, 0);
    for (uint32_t i = 0; ok && i < copy->info.clip_count; i++)
        ok = compare_clip(&c, &copy->clips[i], (int32_t)i);
    *error = sqrt((double)c.worst) / w->model->info.diagonal;
    qs_instance_free(c.instances[0]);
    qs_instance_free(c.instances[1]);
    qs_arena_release(&arena);
    qs_model_free(copy);
    return ok;
}
