#include <stdlib.h>

#include "common/model_args.h"
#include "sandbox.h"

static void clips_may_be_named(void **state)
{
    (void)state;
    write_text("odd=name", "");
    const char *operands[] = { "m=n", "run=-", "odd=name", "dir/a=b" };
    qs_source *sources = model_sources(operands, 4, NULL);
    assert_string_equal(sources[1].name, "run");
    assert_string_equal(sources[1].path, "-");
    for (size_t i = 0; i < 4; i++)
        assert_true(i == 1 || (!sources[i].name && sources[i].path == operands[i]));
    free(sources);

    qs_error err;
    operands[0] = "-";
    assert_null(load_model(operands, 2, NULL, &err));
    assert_contains(err.message, "only one file can come from standard input");
}

static void unknown_names_list_the_choices(void **state)
{
    (void)state;
    const char *operands[] = { "testdata/creature/creature.md5mesh", "testdata/creature/walk.md5anim",
                               "soar=testdata/creature/fly.md5anim" };
    qs_error err;
    qs_model *model = load_model(operands, 3, NULL, &err);
    assert_non_null(model);
    int32_t index;
    assert_true(pick_clip(model, NULL, &index, &err) && index == 0);
    assert_true(pick_clip(model, "soar", &index, &err) && index == 1);
    assert_false(pick_clip(model, "Walk", &index, &err));
    assert_string_equal(err.message, "no clip is named \"Walk\"; did you mean walk? The choices are walk, soar");
    assert_false(pick_joint(model, "haed", &index, &err));
    assert_contains(err.message, "did you mean head?");

    qs_instance *instance = qs_instance_create(model, &err);
    assert_true(pick_skin(instance, NULL, &err));
    assert_false(pick_skin(instance, "red", &err));
    assert_contains(err.message, "there are none");
    qs_instance_free(instance);
    qs_model_free(model);

    model = load_model(operands, 1, NULL, &err);
    assert_true(pick_clip(model, NULL, &index, &err) && index == QS_REST);
    qs_model_free(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandboxed_test(clips_may_be_named),
        cmocka_unit_test(unknown_names_list_the_choices),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
