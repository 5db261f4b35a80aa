/* Options, errors, memory, numbers, names and text input. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "import/json/json.h"
#include "import/md5/lexer.h"
#include "import/text/number.h"
#include "runtime/base/group.h"
#include "runtime/base/names.h"
#include "support/support.h"

static void options_from_older_and_newer_programs_are_read(void **state)
{
    (void)state;
    uint32_t known[3] = { sizeof known, 10, 20 };
    qs_error err;
    assert_true(qs_read_opts(known, sizeof known, (uint32_t[]){ 8, 11 }, &err));
    assert_memory_equal(known, ((uint32_t[]){ 12, 11, 20 }), sizeof known);
    assert_true(qs_read_opts(known, sizeof known, (uint32_t[]){ 16, 1, 2, 0 }, &err));
    assert_memory_equal(known, ((uint32_t[]){ 12, 1, 2 }), sizeof known);
    assert_false(qs_read_opts(known, sizeof known, (uint32_t[]){ 16, 1, 2, 3 }, &err));
    assert_int_equal(err.code, QS_ERR_UNSUPPORTED);
    assert_false(qs_read_opts(known, sizeof known, (uint32_t[]){ 0, 0, 0 }, &err));
    assert_int_equal(err.code, QS_ERR_ARGUMENT);
}

static void errors_show_the_parts_that_they_have(void **state)
{
    (void)state;
    char text[40], path[2000] = "";
    assert_string_equal(qs_error_format(&(qs_error){ .message = "m" }, text, sizeof text), "m");
    assert_string_equal(qs_error_format(&(qs_error){ .file = "f", .message = "m" }, text, sizeof text), "f: m");
    assert_string_equal(qs_error_format(&(qs_error){ 1, 2, 0, 0, "f", "m" }, text, sizeof text), "f:2: m");
    assert_string_equal(qs_error_format(&(qs_error){ 1, 2, 3, 0, "f", "m" }, text, 4), "f:2");
    qs_error err;
    snprintf(path, sizeof path, "%1500s", "/end.md5mesh");
    qs_error_set_file(&err, path);
    assert_contains(err.file, "/end.md5mesh");
    assert_string_equal(qs_version(), QS_VERSION);
}

static void arenas_align_count_and_refuse_overflow(void **state)
{
    (void)state;
    counting_heap heap = { 0 };
    qs_budget budget = { 0, 1 << 20 };
    qs_arena arena = { .allocator = counting_allocator(&heap), .budget = &budget };
    for (size_t size = 0; size < 1000; size += 7)
        assert_int_equal((uintptr_t)qs_arena_zalloc(&arena, size, 1, NULL) % (size < 256 ? 16 : 64), 0);
    qs_vector numbers = { .arena = qs_arena_like(&arena) };
    for (int i = 0; i < 5000; i++)
        *(int *)qs_vector_extend(&numbers, 1, sizeof i, NULL) = i;
    assert_int_equal(((int *)numbers.items)[17] + ((int *)numbers.items)[4999], 5016);
    assert_int_equal(budget.used, heap.live_bytes);
    qs_error err;
    assert_null(qs_arena_alloc(&arena, SIZE_MAX / 2, 4, &err));
    assert_null(qs_vector_extend(&numbers, SIZE_MAX, 4, &err));
    assert_null(qs_arena_alloc(&arena, 1 << 20, 1, &err));
    assert_contains(err.message, "max_memory");
    qs_vector_release(&numbers);
    qs_arena_release(&arena);
    assert_int_equal(budget.used + heap.live_blocks, 0);
}

static void both_number_scanners_round_as_strtod_does(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < 50000; i++) {
        char text[200] = "";
        double value = random_between(&seed, -1, 1) * pow(10, i % 23 - 11), got = 0;
        int length = snprintf(text, sizeof text, i % 5 ? "%.*f " : "%.*e ", i % 19, value);
        assert_ptr_equal(qs_scan_double(text, text + length, &got), text + length - 1);
        assert_near(got, strtod(text, NULL), 0);
        qs_loader loader = { .data = text, .size = (size_t)length };
        qs_lexer lex = qs_lexer_on(&loader);
        assert_near(qs_lex_number(&lex), got, 0);
    }
    double value;
    const char *const refused[] = { "", "-", ".", "e5", "nan", "inf", "1e400", "--1" };
    for (size_t i = 0; i < QS_COUNT(refused); i++)
        assert_null(qs_scan_double(refused[i], strchr(refused[i], 0), &value));
    const char *unit = "12em";
    assert_ptr_equal(qs_scan_double(unit, unit + 4, &value), unit + 2);
    assert_ptr_equal(qs_scan_double(unit, unit + 1, &value), unit + 1);
}

static void names_are_found_and_duplicates_noticed(void **state)
{
    (void)state;
    const char *const texts[] = { "a-long-name-2", "twin", "", "a-long-name-1", "twin", "a-long-n" };
    qs_arena arena = { 0 };
    qs_names names;
    assert_true(qs_names_reserve(&names, &arena, QS_COUNT(texts), NULL));
    for (int32_t i = 0; i < (int32_t)QS_COUNT(texts); i++)
        qs_names_add(&names, texts[i], i);
    qs_names_sort(&names);
    for (int32_t i = 0; i < (int32_t)QS_COUNT(texts); i++)
        assert_int_equal(qs_names_find(&names, texts[i]), i == 4 ? 1 : i);
    assert_int_equal(qs_names_find(&names, "a-long-name-3"), -1);
    assert_int_equal(qs_names_find_only(&names, "twin"), -1);
    assert_string_equal(qs_names_duplicate(&names), "twin");
    qs_arena_release(&arena);

    uint32_t leaders[5], table[16];
    qs_group_keys(leaders, (uint64_t[]){ 7, 0, 7, 1ull << 60, 0 }, 5, table);
    assert_memory_equal(leaders, ((uint32_t[]){ 0, 1, 0, 3, 1 }), sizeof leaders);
}

static bool copy_text(void *user, const void *data, size_t size)
{
    return size < 100 && memcpy(user, data, size + 1);
}

static void text_becomes_utf8(void **state)
{
    (void)state;
#define BYTES(text)                                                                                                    \
    &(qs_source)                                                                                                       \
    {                                                                                                                  \
        "text", text, sizeof(text) - 1, NULL                                                                           \
    }
    char text[100];
    qs_sink sink = { copy_text, text };
    qs_error err;
    assert_true(qs_read_text(BYTES("\xFF\xFE\xE4\0\xAC\x20\x3D\xD8\0\xDE\0\xD8"), NULL, sink, NULL));
    assert_string_equal(text, "\xC3\xA4\xE2\x82\xAC\xF0\x9F\x98\x80\xEF\xBF\xBD");
    assert_true(qs_read_text(BYTES("\xFE\xFF\0h\0i"), NULL, sink, NULL));
    assert_string_equal(text, "hi");
    assert_false(qs_read_text(BYTES("\0h\0i"), NULL, sink, &err));
    assert_contains(err.message, "UTF-16 text with no byte order mark");
    assert_false(qs_read_text(BYTES("h\0i\0"), NULL, sink, &err));
    assert_contains(err.message, "UTF-16 text with no byte order mark");
    assert_true(qs_read_text(BYTES("\xEF\xBB\xBFok\x1A\0"), NULL, sink, NULL));
    assert_string_equal(text, "ok");
    assert_true(qs_read_text(BYTES("ok\r\n\x1A\0\r\n"), NULL, sink, NULL));
    assert_string_equal(text, "ok\r\n");
    assert_false(qs_read_text(BYTES("\xFF\xFEh\0i"), NULL, sink, &err));
    assert_contains(err.message, "middle of a character");
    assert_false(qs_read_text(BYTES("\xFF\xFE\0\0h\0\0\0"), NULL, sink, &err));
    assert_contains(err.message, "UTF-32");
    assert_false(qs_read_text(BYTES("\x1F\x8B\x08\0\0\0"), NULL, sink, &err));
    assert_contains(err.message, "gzip");
    assert_false(qs_read_text(BYTES("PK\3\4\x14\0"), NULL, sink, &err));
    assert_contains(err.message, "save the sheet as CSV");
    assert_false(qs_read_text(&(qs_source){ .path = "LICENSE" }, NULL, sink, &err));
    assert_int_equal(err.code, QS_ERR_WRITE);
    assert_false(qs_read_text(&(qs_source){ .path = "testdata" }, NULL, sink, &err));
    assert_contains(err.message, "directory");
}

static void streams_are_read_whole_and_endless_ones_refused(void **state)
{
    (void)state;
    const char *path = "testdata/creature/creature.md5mesh";
    FILE *pipe = popen("cat testdata/creature/creature.md5mesh", "r");
    char stream[32];
    snprintf(stream, sizeof stream, "/dev/fd/%d", fileno(pipe));
    size_t size;
    char *whole = read_whole_file(path, &size);
    qs_load_opts opts = QS_LOAD_DEFAULTS;
    opts.max_file_bytes = size;
    qs_loader loader;
    qs_error err;
    assert_true(qs_loader_begin(&loader, &opts, &err) && qs_loader_open(&loader, &(qs_source){ .path = stream }));
    assert_int_equal(loader.size, size);
    assert_memory_equal(loader.data, whole, size + 1);
    assert_false(qs_loader_open(&loader, &(qs_source){ .path = "/dev/zero" }));
    assert_contains(err.message, "max_file_bytes");
    qs_loader_abandon(&loader);
    pclose(pipe);
    free(whole);
}

static void assert_json(const char *text, const char *refusal)
{
    qs_load_opts opts = QS_LOAD_DEFAULTS;
    opts.max_nesting = 3;
    opts.max_memory = strstr(text, "[[[[[") ? 200000 : 20000;
    qs_loader loader;
    qs_error err = { 0 };
    qs_source source = text_source("j", text);
    assert_true(qs_loader_begin(&loader, &opts, &err) && qs_loader_open(&loader, &source));
    cJSON *root = qs_json_parse(&loader);
    char message[2048];
    assert_contains(root ? "parsed" : qs_error_format(&err, message, sizeof message), refusal);
    cJSON_Delete(root);
    qs_loader_abandon(&loader);
}

static void json_is_parsed_behind_the_limits(void **state)
{
    (void)state;
    assert_json("[[[\"\\\"[[[[\"]], {}] \r\n", "parsed");
    assert_json("[[[\n []]]]", "j: 4 levels of nesting");
    assert_json("{} x", "j:1:4: there is more text");
    assert_json("[1,\n nope]", "j:2:2: this is not valid JSON");
    assert_json("[1, ", "ends too early");
    assert_json("{\"a\":1,", "ends too early");
    assert_json("[1,2x]", "j:1:5: this is not valid JSON");
    assert_json("[1,]", "j:1:4: this is not valid JSON");
    assert_json("{\"a\":1,\n}\n", "no comma before a closing bracket");
    assert_json("{\"a\":1,\n}", "no comma before a closing bracket");
    assert_json("{\"a\":{}", "ends too early");
    assert_json("{skeleton:{}}", "keys in double quotes");
    assert_json("[1 /* why */]", "j:1:4: this is not valid JSON");
    assert_json("{\"a\":NaN}", "j:1:6: this is not valid JSON");
    char deep[1002] = "";
    assert_json(memset(deep, '[', 1001), "j:1:1001: 4 levels of nesting");
    deep[1] = '1';
    assert_json(deep, "j:1:3: this is not valid JSON");
    char zeros[1002] = "[";
    for (size_t i = 1; i < 1000; i += 2)
        stpcpy(zeros + i, i < 999 ? "0," : "0]");
    assert_json(zeros, "max_memory");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(options_from_older_and_newer_programs_are_read),
        cmocka_unit_test(errors_show_the_parts_that_they_have),
        cmocka_unit_test(arenas_align_count_and_refuse_overflow),
        cmocka_unit_test(both_number_scanners_round_as_strtod_does),
        cmocka_unit_test(names_are_found_and_duplicates_noticed),
        cmocka_unit_test(text_becomes_utf8),
        cmocka_unit_test(streams_are_read_whole_and_endless_ones_refused),
        cmocka_unit_test(json_is_parsed_behind_the_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
