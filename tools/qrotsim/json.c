#include "qrotsim/json.h"

void json_number(FILE *out, const char *before, double value)
{
    fprintf(out, "%s%.15g", before, value);
}

void json_numbers(FILE *out, const char *before, const double *values, size_t count)
{
    fputs(before, out);
    for (size_t i = 0; i < count; i++)
        json_number(out, i ? ", " : "[", values[i]);
    fputc(']', out);
}
