#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/json.h"
#include "support/support.h"

/* For free(); NULL if the tree could not be written. */
static char *written(cJSON *root)
{
    char *text;
    size_t size;
    qs_error err;
    FILE *out = open_memstream(&text, &size);
    bool ok = json_write(out, root, &err);
    fclose(out);
    if (ok)
        return text;
    assert_int_equal(err.code, QS_ERR_MEMORY);
    assert_int_equal(size, 0);
    free(text);
    return NULL;
}

static void assert_writes(cJSON *root, const char *expected)
{
    char *text = written(root);
    assert_string_equal(text, expected);
    free(text);
}

static void text_stays_text(void **state)
{
    (void)state;
    cJSON *list = cJSON_CreateArray();
    json_text(list, NULL, "a\"b\\c\n\033\xff é\xc2\x9b\xe2\x80\xa8");
    json_text(list, NULL, NULL);
    assert_writes(list, "[\"a\\\"b\\\\c\\n\\u001b\xef\xbf\xbd é\\u009b\\u2028\", null]\n");
}

static void floats_are_short(void **state)
{
    (void)state;
    const float values[] = { 0.1f, 1.0f / 3, 16777216, -1e-7f, FLT_MAX, NAN };
    cJSON *list = cJSON_CreateArray();
    json_floats(list, NULL, values, 4);
    json_float_rows(list, NULL, values, 2, 3);
    json_float_rows(list, NULL, values, 0, 3);
    json_index_rows(list, NULL, (const uint32_t[]){ 0, 4000000000 }, 1, 2);
    assert_writes(list, "[[0.1, 0.333333343, 16777216, -1e-07], [[0.100000001,0.333333343,16777216],"
                        "[-1.00000001e-07,3.40282347e+38,null]], [], [[0,4000000000]]]\n");
}

static void many_rows_are_one_list(void **state)
{
    (void)state;
    uint32_t values[513];
    for (uint32_t i = 0; i < 513; i++)
        values[i] = i;
    for (int count = 512; count <= 513; count++) {
        cJSON *root = cJSON_CreateArray();
        json_index_rows(root, NULL, values, count, 1);
        char *text = written(root);
        root = cJSON_Parse(text);
        int seen = 0;
        for (const cJSON *row = root->child->child; row; row = row->next)
            assert_int_equal(row->child->valueint, seen++);
        assert_int_equal(seen, count);
        cJSON_Delete(root);
        free(text);
    }
}

static void floats_of_every_size_come_back(void **state)
{
    (void)state;
    for (uint32_t bits = 1; bits < 0x7f800000; bits += 100003) {
        float value;
        memcpy(&value, &bits, sizeof value);
        cJSON *list = cJSON_CreateArray();
        json_float(list, NULL, value);
        json_float_rows(list, NULL, &value, 1, 1);
        char *text = written(list);
        assert_true(strtof(text + 1, NULL) == value);
        assert_true(strtof(strrchr(text, '[') + 1, NULL) == value);
        free(text);
    }
}

static int allocations_left;

static void *fail_once(size_t size)
{
    return allocations_left-- == 0 ? NULL : malloc(size);
}

static void a_failed_allocation_loses_no_field(void **state)
{
    (void)state;
    cJSON_InitHooks(&(cJSON_Hooks){ fail_once, free });
    char *text = NULL;
    for (int spared = 0; !text; spared++) {
        allocations_left = spared;
        cJSON *root = cJSON_CreateObject(), *item = json_object(json_list(root, "items"), NULL);
        json_bool(item, "on", true);
        json_numbers(item, "at", (const double[]){ 0.5, 2 }, 2);
        json_index_rows(item, "rows", (const uint32_t[]){ 1, 2 }, 2, 1);
        json_one_line(item);
        text = written(root);
    }
    cJSON_InitHooks(NULL);
    assert_string_equal(text, "{\n\t\"items\":\t[\n\t\t{\"on\":true,\"at\":[0.5,2],\"rows\":[[1],[2]]}]\n}\n");
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_stays_text),
        cmocka_unit_test(floats_are_short),
        cmocka_unit_test(many_rows_are_one_list),
        cmocka_unit_test(floats_of_every_size_come_back),
        cmocka_unit_test(a_failed_allocation_loses_no_field),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
