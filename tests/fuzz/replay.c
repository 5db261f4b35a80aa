/* Stands in for libFuzzer: as build/tests/fuzz/fuzz_NAME, it gives that target each of its seeds and cases. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"
#include "support/support.h"

static const char *target;

/* Returns how many files the pattern matches. */
static size_t replay(const char *pattern)
{
    glob_t found = { 0 };
    glob(pattern, GLOB_MARK, NULL, &found);
    size_t count = found.gl_pathc;
    for (size_t i = 0; i < count; i++) {
        const char *path = found.gl_pathv[i];
        if (path[strlen(path) - 1] == '/')
            continue;
        print_message("%s\n", path);
        size_t size;
        char *content = read_whole_file(path, &size);
        uint8_t *exact = malloc(size ? size : 1); /* with no NUL after it, so that ASan sees a read past the end */
        if (exact)
            LLVMFuzzerTestOneInput(memcpy(exact, content, size), size);
        free(content);
        assert_non_null(exact);
        free(exact);
    }
    globfree(&found);
    return count;
}

static void survives_its_seeds_and_cases(void **state)
{
    (void)state;
    static const char marker[] = "// seeds: ";
    char path[256];
    snprintf(path, sizeof path, "tests/fuzz/cases/%s/*", target);
    size_t inputs = replay(path);

    snprintf(path, sizeof path, "tests/fuzz/fuzz_%s.c", target);
    char *source = read_whole_file(path, NULL);
    for (char *rest = source, *line; (line = strsep(&rest, "\n"));) {
        char *patterns = strncmp(line, marker, strlen(marker)) == 0 ? line + strlen(marker) : NULL;
        for (const char *pattern; (pattern = strsep(&patterns, " ")); inputs++)
            if (replay(pattern) == 0)
                fail_msg("no seed matches \"%s\"", pattern);
    }
    free(source);
    assert_true(inputs > 0);
}

int main(int argc, char **argv)
{
    (void)argc;
    target = basename(argv[0]) + strlen("fuzz_");
    const struct CMUnitTest tests[] = { cmocka_unit_test(survives_its_seeds_and_cases) };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
