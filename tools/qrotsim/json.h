/* Finite numbers for JSON that is streamed, since a recording may have a million strokes. */
#ifndef QROTSIM_JSON_H
#define QROTSIM_JSON_H

#include <stdio.h>

/* Each writes `before` as it is, and then the number or the array. */
void json_number(FILE *out, const char *before, double value);
void json_numbers(FILE *out, const char *before, const double *values, size_t count);

#endif
