/* JSON written straight to standard output: a tree of a large pose would take forty times its size. */
#ifndef QS_PLAY_JSON_H
#define QS_PLAY_JSON_H

#include <stddef.h>

/* Each prints `before`, which holds the punctuation and the key, and then the value. */
void print_text(const char *before, const char *text);
/* With the nine digits that give a float back. */
void print_floats(const char *before, const float *values, size_t count);
void print_float_rows(const char *before, const float *values, size_t rows, size_t columns);

/* What goes before item `index` of a list with an item on each line. */
const char *line_before(size_t index);

#endif
