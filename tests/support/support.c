#include "support/support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void check_near(double got, double want, double tolerance, const char *what, const char *file, int line)
{
    if (fabs(got - want) <= tolerance)
        return;
    print_error("%s is %.12g, not %.12g within %g\n", what, got, want, tolerance);
    _fail(file, line);
}

void check_contains(const char *text, const char *part, const char *file, int line)
{
    if (text && strstr(text, part))
        return;
    print_error("\"%s\" lacks \"%s\"\n", text ? text : "(null)", part);
    _fail(file, line);
}

double vec3_distance(qs_vec3 a, qs_vec3 b)
{
    return hypot(hypot((double)a.x - b.x, (double)a.y - b.y), (double)a.z - b.z);
}

double quat_distance(qs_quat a, qs_quat b)
{
    double sign = a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w < 0 ? -1 : 1;
    return hypot(hypot(a.x - sign * b.x, a.y - sign * b.y), hypot(a.z - sign * b.z, a.w - sign * b.w));
}

char *read_whole_file(const char *path, size_t *size)
{
    FILE *file = fopen(path, "rb");
    if (!file) {
        fail_msg("cannot open %s", path);
        return NULL;
    }
    fseek(file, 0, SEEK_END);
    size_t length = (size_t)ftell(file);
    rewind(file);
    char *data = calloc(length + 1, 1);
    assert_int_equal(fread(data, 1, length, file), length);
    fclose(file);
    if (size)
        *size = length;
    return data;
}

char *replace_text(const char *text, const char *old, const char *replacement)
{
    const char *at = strstr(text, old);
    char *result = NULL;
    if (!at || asprintf(&result, "%.*s%s%s", (int)(at - text), text, replacement, at + strlen(old)) < 0)
        fail_msg("cannot replace \"%s\"", old);
    return result;
}

qs_source text_source(const char *path, const char *text)
{
    return (qs_source){ .path = path, .data = text, .size = strlen(text) };
}
