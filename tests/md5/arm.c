#include "md5/arm.h"
#include "support/locals.h"

#include <stdlib.h>

char *edited_file(const char *path, edits changes)
{
    char *text = read_whole_file(path, NULL);
    for (; changes && *changes; changes += 2) {
        char *next = replace_text(text, changes[0], changes[1]);
        free(text);
        text = next;
    }
    return text;
}

static void keep_warning(void *user, const qs_error *warning)
{
    *(qs_error *)user = *warning;
}

qs_model *load_arm(edits mesh_changes, edits clip_changes, qs_error *err)
{
    char *mesh = edited_file(ARM_MESH, mesh_changes), *clip = edited_file(ARM_CLIP, clip_changes);
    qs_load_opts opts = QS_LOAD_DEFAULTS;
    opts.warn = err ? keep_warning : NULL;
    opts.warn_user = err;
    qs_source sources[] = { text_source("arm.md5mesh", mesh), text_source("bend.md5anim", clip) };
    qs_model *model = qs_model_load(sources, 2, &opts, err);
    free(mesh);
    free(clip);
    return model;
}

void assert_vertices(const qs_model *model, int32_t clip, double time, const qs_vec3 want[3])
{
    qs_instance *instance = qs_instance_create(model, NULL);
    assert_non_null(instance);
    assert_int_equal(qs_instance_vertex_count(instance), 3);
    qs_transform locals[2];
    assert_true(qs_instance_pose(instance, clip, time, 0, NULL));
    for (int through_locals = 0; through_locals < 2; through_locals++) {
        qs_skin_job job = QS_SKIN_DEFAULTS;
        for (uint32_t kernel = 0; (job.kernel = qs_skin_kernel(kernel)); kernel++) {
            qs_vec3 got[3] = { { -9, -9, -9 } };
            job.positions = &got[0].x;
            assert_true(qs_skin(instance, &job, NULL));
            for (int i = 0; i < 3; i++)
                assert_near(vec3_distance(got[i], want[i]), 0, 3e-6);
        }
        assert_true(sample_locals(model, clip, time, locals));
        assert_true(set_locals(instance, locals));
    }
    qs_instance_free(instance);
}

/* The root rises from 1 to 3, while the arm turns about z from 0 to a half turn. */
void assert_is_arm(qs_model *model)
{
    assert_vertices(model, QS_REST, 0, (qs_vec3[]){ { 0, 0, 1 }, { 2, 1, 1 }, { 4, 0, 1 } });
    assert_vertices(model, 0, 0, (qs_vec3[]){ { 0, 0, 1 }, { 2.75f, 0.25f, 1 }, { 2, -2, 1 } });
    assert_vertices(model, 0, 0.5 / 3,
                    (qs_vec3[]){ { 0, 0, 5 / 3.f }, { 2.375f, 0.8995191f, 5 / 3.f }, { 3.7320508f, -1, 5 / 3.f } });
    assert_vertices(model, 0, 0.5, (qs_vec3[]){ { 0, 0, 3 }, { 1.25f, 0.25f, 3 }, { 2, 2, 3 } });
    qs_model_free(model);
}
