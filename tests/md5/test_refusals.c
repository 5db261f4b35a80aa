/* Broken MD5 files, limits, and failing allocations. */
#include <stdlib.h>
#include <string.h>

#include "md5/arm.h"
#include "runtime/base/error.h"
#include "support/synthetic.h"

typedef struct refusal {
    const char *old, *new, *message;
} refusal;

static void assert_refusals(const refusal *cases, size_t count, bool in_mesh)
{
    for (const refusal *c = cases; c < cases + count; c++) {
        qs_error err;
        char text[2048];
        const char *const *change = EDITS(c->old, c->new);
        assert_null(load_arm(in_mesh ? change : NULL, in_mesh ? NULL : change, &err));
        assert_contains(qs_error_format(&err, text, sizeof text), c->message);
    }
}

static void a_broken_mesh_is_refused_with_its_place(void **state)
{
    (void)state;
    const refusal cases[] = {
        { "Version 10", "Version 6", "arm.md5mesh:1:12: MD5 version 6 is not supported" },
        { "MD5Version", "solid", "arm.md5mesh:1:1: this is not an MD5 mesh" },
        { "MD5Version", "version https://git-lfs", "git lfs pull" },
        { "numJoints", "numFrames", ":4:1: this is an MD5 clip" },
        { "numJoints 2", "numJoints 2000000000", ":4:11: 2000000000 joints cannot fit" },
        { "numJoints 2", "numJoints 3", ":10:1: the list ends after 2 joints" },
        { "numJoints 2", "numJoints 1", ":9:2: expected '}' after the 1 joints declared" },
        { "\"arm\" 0", "\"\xC3\xA4rm\" 1", ":9:8: joint 1 has the parent 1" },
        { "\"arm\"", "\"arm", ":9:2: this quote is not closed" },
        { "\"arm\"", "arm", "expected a name in quotes, but found 'arm'" },
        { "// a quarter", "/* a quarter", ":9:40: this comment is never closed" },
        { "numverts 3", "numverts\302\2403", "a no-break space" },
        { "shader", "flags { {", "expected '}'" },
        { "numverts 3", "numverts 4", ":18:2: expected 'vert 3', since numverts is 4, but found 'numtris'" },
        { "numverts 3", "numverts -3", ":14:11: expected a whole number" },
        { "0.5 1", "0,5 1", ":16:11: expected a number with a decimal point" },
        { "0.5 1", "1.#QNAN0 1", "expected a finite number, but found '1.#QNAN0'" },
        { "0.5 1", "1e999 1", "expected a finite number" },
        { "0.5 1", "1e30 1", "too large" },
        { ") 3 1", ") 3 0", ":17:2: vert 2 has no weights" },
        { ") 3 1", ") 3 2", ":17:2: vert 2 uses weights 3 to 4, but there are 4" },
        { "0 1 2", "0 1 3", ":19:12: tri 0 uses vertex 3" },
        { "weight 3 1", "weight 3 2", ":24:11: weight 3 uses joint 2, but there are 2 joints" },
        { "0.75", "1e9", "has the bias 1e+09" },
        { "mesh {", "msh {", ":12:1: expected 'mesh', but found 'msh'" },
        { "\"root\" -1", "\"root\" 1", ":8:9: joint 0 is its own ancestor" },
    };
    assert_refusals(cases, QS_COUNT(cases), true);
}

static void a_broken_clip_is_refused_with_its_place(void **state)
{
    (void)state;
    const refusal cases[] = {
        { "numFrames", "numJoints", "bend.md5anim:4:1: this is an MD5 mesh" },
        { "MD5Version", "{", "this is not an MD5 clip" },
        { "numFrames 2", "numFrames 0", ":4:11: a clip needs at least one frame" },
        { "numFrames 2", "numFrames 3", "ends after 2 frames" },
        { "frameRate 2", "frameRate 0", ":6:11: a frameRate of 0 is not usable" },
        { "Components 2", "Components 99999", "cannot fit" },
        { "-1 4 0", "1 4 0", ":10:9: joint 0 is its own ancestor" },
        { "-1 4 0", "2 4 0", "-1 or another of the 2 joints" },
        { "0 32 1", "0 64 1", ":11:10: joint 1 has the flags 64" },
        { "0 32 1", "0 48 1", "reads 2 components from index 1, but a frame has 2" },
        { "3.0 -1", "3.0", ":30:1: frame 1 has 1 numbers" },
        { "3.0 -1", "3.0 -1 7", ":29:9: expected '}' after the 2 components declared" },
        { "\"arm\" 0", "\"leg\" -1", "bend.md5anim: this clip is for another skeleton: the model's joint \"arm\"" },
    };
    assert_refusals(cases, QS_COUNT(cases), false);
}

static void wrong_sources_are_refused(void **state)
{
    (void)state;
    qs_error err;
    assert_null(qs_model_load(NULL, 0, NULL, &err));
    assert_int_equal(err.code, QS_ERR_ARGUMENT);
    assert_null(qs_model_load(&(qs_source){ .path = "testdata/absent" }, 1, NULL, &err));
    assert_int_equal(err.code, QS_ERR_READ);
    assert_null(qs_model_load(&(qs_source){ .path = "/dev/null" }, 1, NULL, &err));
    assert_contains(err.message, "empty");
    qs_source twice[] = { { .path = ARM_MESH }, { .path = ARM_CLIP }, { .path = ARM_CLIP } };
    assert_null(qs_model_load(twice, 3, NULL, &err));
    assert_contains(err.message, "two clips are named \"bend\"");
}

static void each_limit_is_named_when_it_is_passed(void **state)
{
    (void)state;
    const qs_source sources[] = { { .path = ARM_MESH }, { .path = ARM_CLIP } };
    qs_load_opts opts = QS_LOAD_DEFAULTS;
    const struct {
        uint64_t *limit, enough;
        const char *name;
    } cases[] = { { &opts.max_joints, 2, "max_joints" },
                  { &opts.max_vertices, 3, "max_vertices" },
                  { &opts.max_frames, 2, "max_frames" },
                  { &opts.max_file_bytes, 1000, "max_file_bytes" },
                  { &opts.max_memory, 100000, "max_memory" } };
    for (size_t i = 0; i < QS_COUNT(cases); i++) {
        qs_error err;
        *cases[i].limit = 1;
        assert_null(qs_model_load(sources, 2, &opts, &err));
        assert_int_equal(err.code, QS_ERR_LIMIT);
        assert_contains(err.message, cases[i].name);
        *cases[i].limit = cases[i].enough;
        assert_is_arm(qs_model_load(sources, 2, &opts, &err));
    }
}

static bool load_and_instantiate(const qs_source *sources, size_t count, const qs_load_opts *opts, qs_error *err)
{
    qs_model *model = qs_model_load(sources, count, opts, err);
    qs_instance *instance = model ? qs_instance_create(model, err) : NULL;
    bool loaded = instance != NULL;
    qs_instance_free(instance);
    qs_model_free(model);
    return loaded;
}

static bool load_mesh(const qs_source *source, const qs_load_opts *opts, qs_error *err)
{
    return load_and_instantiate(source, 1, opts, err);
}

static bool load_clip(const qs_source *source, const qs_load_opts *opts, qs_error *err)
{
    return load_and_instantiate((qs_source[]){ { .path = ARM_MESH }, *source }, 2, opts, err);
}

static bool load_creature_clip(const qs_source *source, const qs_load_opts *opts, qs_error *err)
{
    return load_and_instantiate((qs_source[]){ { .path = "testdata/creature/creature.md5mesh" }, *source }, 2, opts,
                                err);
}

static void every_cut_is_refused(void **state)
{
    (void)state;
    char *mesh = read_whole_file(ARM_MESH, NULL), *clip = read_whole_file(ARM_CLIP, NULL);
    /* All but the one that drops only the last line end, and the three that end before the mesh block. */
    assert_int_equal(sweep_truncations(load_mesh, text_source("cut", mesh)), strlen(mesh) - 4);
    assert_int_equal(sweep_truncations(load_clip, text_source("cut", clip)), strlen(clip) - 1);
    free(mesh);
    free(clip);
}

static void every_allocation_may_fail(void **state)
{
    (void)state;
    sweep_allocations(load_mesh, (qs_source){ .path = "tests/fuzz/cases/md5_mesh/extensions.md5mesh" });
    sweep_allocations(load_clip, (qs_source){ .path = "tests/fuzz/cases/md5_clip/reparented.md5anim" });
    sweep_allocations(load_creature_clip, (qs_source){ .path = "testdata/creature/walk.md5anim" });
}

static void loading_takes_under_three_times_the_text(void **state)
{
    (void)state;
    const synthetic shape = { 100, 20000, 0, 1, 4, 30, 0, 0 };
    char *text = synthetic_mesh(&shape);
    counting_heap heap = { 0 };
    qs_load_opts opts = QS_LOAD_DEFAULTS;
    opts.allocator = counting_allocator(&heap);
    qs_source source = text_source("large", text);
    assert_true(load_mesh(&source, &opts, NULL));
    assert_in_range(heap.peak_bytes, source.size, 3 * source.size);
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_broken_mesh_is_refused_with_its_place),
        cmocka_unit_test(a_broken_clip_is_refused_with_its_place),
        cmocka_unit_test(wrong_sources_are_refused),
        cmocka_unit_test(each_limit_is_named_when_it_is_passed),
        cmocka_unit_test(every_cut_is_refused),
        cmocka_unit_test(every_allocation_may_fail),
        cmocka_unit_test(loading_takes_under_three_times_the_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
