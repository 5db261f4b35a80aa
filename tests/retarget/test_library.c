/* Retargeting through the library: its options, its memory, and the runtime, which has none of it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "qskin/qskin.h"
#include "runtime/base/error.h"
#include "support/support.h"

static const qs_source HERO = { .path = "testdata/gltf/md5/hero.md5mesh" }, KICK = { .path = "testdata/bvh/kick.bvh" };
static const char MAP[] = "{\"LeftHand\": null, \"Head\": \"neck\"}";

typedef struct kept_report {
    qs_fit_report report;
    char head[32], hand[32];
} kept_report;

static void keep_report(void *user, const qs_fit_report *report)
{
    kept_report *kept = user;
    kept->report = *report;
    for (const qs_joint_pair *pair = report->pairs; pair < report->pairs + report->pair_count; pair++) {
        if (pair->clip_joint && pair->model_joint && strcmp(pair->clip_joint, "Head") == 0)
            snprintf(kept->head, sizeof kept->head, "%s", pair->model_joint);
        if (pair->clip_joint && pair->model_joint && strcmp(pair->clip_joint, "LeftHand") == 0)
            snprintf(kept->hand, sizeof kept->hand, "%s", pair->model_joint);
    }
}

static void the_map_may_be_in_memory(void **state)
{
    (void)state;
    for (int mapped = 0; mapped < 2; mapped++) {
        kept_report kept = { 0 };
        qs_load_opts opts = QS_LOAD_DEFAULTS;
        opts.map = mapped ? text_source("map", MAP) : opts.map;
        opts.note_fit = keep_report;
        opts.fit_user = &kept;
        qs_model *model = qs_model_load((qs_source[]){ HERO, KICK, KICK }, 3, &opts, NULL);
        assert_int_equal(kept.report.method, QS_FIT_RETARGETED);
        assert_int_equal(kept.report.first_clip, 1);
        assert_string_equal(qs_model_clip(model, 1)->name, "kick_1");
        assert_string_equal(kept.head, mapped ? "neck" : "head");
        assert_string_equal(kept.hand, mapped ? "" : "hand.L");
        qs_model_free(model);
    }
}

static bool append(void *user, const void *data, size_t size)
{
    qs_source *file = user;
    char *bytes = realloc((void *)file->data, file->size + size);
    assert_non_null(bytes);
    memcpy(bytes + file->size, data, size);
    *file = (qs_source){ file->path, bytes, file->size + size, NULL };
    return true;
}

/* Its data is for free(). */
static qs_source pack(qs_source source, uint32_t flags)
{
    qs_model *model = qs_model_load(&source, 1, NULL, NULL);
    qs_source file = { .path = "packed.qsk" };
    qs_pack_opts opts = QS_PACK_DEFAULTS;
    opts.flags = flags;
    opts.tolerance = 1e-2;
    assert_true(model && qs_pack(model, &opts, (qs_sink){ append, &file }, NULL));
    qs_model_free(model);
    return file;
}

static void the_runtime_takes_its_own_rigs_clips_and_refuses_anothers(void **state)
{
    (void)state;
    static const char TALL[] = "HIERARCHY ROOT a { OFFSET 0 0 0 CHANNELS 1 Xrotation JOINT b { OFFSET 0 2 0 JOINT c { "
                               "OFFSET 0 5 0 } } } MOTION Frames: 2 Frame Time: 1\n0\n90\n";
    char short_text[sizeof TALL];
    *strchr(memcpy(short_text, TALL, sizeof TALL), '5') = '1';
    qs_source tall = text_source("tall.bvh", TALL), other = text_source("short.bvh", short_text);
    qs_source twin = text_source("twin.bvh", TALL);
    qs_source files[] = { pack(tall, 0), pack(twin, QS_PACK_CLIPS_ONLY), pack(other, QS_PACK_CLIPS_ONLY) };
    qs_error err;
    qs_model *model = qs_model_load_packed((qs_source[]){ files[0], files[1] }, 2, NULL, &err);
    assert_int_equal(qs_model_find_clip(model, "twin"), 1);
    qs_model_free(model);
    assert_null(qs_model_load_packed((qs_source[]){ files[0], files[2] }, 2, NULL, &err));
    assert_contains(err.message, "the runtime does not retarget");
    for (size_t i = 0; i < QS_COUNT(files); i++)
        free((void *)files[i].data);
}

static bool load_on_kick(const qs_source *source, const qs_load_opts *opts, qs_error *err)
{
    kept_report kept;
    qs_load_opts mapped = *opts;
    mapped.map = text_source("map", "{}");
    mapped.note_fit = keep_report;
    mapped.fit_user = &kept;
    qs_model *model = qs_model_load((qs_source[]){ KICK, *source }, 2, &mapped, err);
    bool loaded = model;
    qs_model_free(model);
    return loaded;
}

static void each_allocation_may_fail(void **state)
{
    (void)state;
    qs_source packed = pack((qs_source){ .path = "testdata/gltf/hero.glb" }, QS_PACK_CLIPS_ONLY);
    sweep_allocations(load_on_kick, (qs_source){ .path = "testdata/gltf/hero.glb" });
    sweep_allocations(load_on_kick, (qs_source){ .path = "testdata/gltf/md5/wave.md5anim" });
    sweep_allocations(load_on_kick, packed);
    sweep_allocations(load_on_kick, KICK);
    free((void *)packed.data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_map_may_be_in_memory),
        cmocka_unit_test(the_runtime_takes_its_own_rigs_clips_and_refuses_anothers),
        cmocka_unit_test(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
