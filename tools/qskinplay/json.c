#include "qskinplay/json.h"

#include "common/escape.h"

void print_text(const char *before, const char *text)
{
    fputs(before, stdout);
    if (text)
        escape_json(stdout, text);
    else
        fputs("null", stdout);
}

void print_floats(const char *before, const float *values, size_t count)
{
    printf("%s[", before);
    for (size_t i = 0; i < count; i++)
        printf(i ? ",%.9g" : "%.9g", values[i]);
    putchar(']');
}

void print_float_rows(const char *before, const float *values, size_t rows, size_t columns)
{
    printf("%s[", before);
    for (size_t i = 0; i < rows; i++)
        print_floats(i ? "," : "", values + i * columns, columns);
    putchar(']');
}

const char *line_before(size_t index)
{
    return index ? ",\n  " : "\n  ";
}
