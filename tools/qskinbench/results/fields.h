/* The JSON fields of each struct, as tables that both the reader and the writer walk. */
#ifndef QSKINBENCH_FIELDS_H
#define QSKINBENCH_FIELDS_H

#include <stdbool.h>
#include <stddef.h>

typedef enum field_type { FIELD_TEXT, FIELD_COUNT, FIELD_NUMBER, FIELD_FLAG } field_type;

typedef struct field {
    const char *name;
    field_type type; /* a char array, a uint32_t, a double that is not negative, or a bool */
    bool optional;   /* it is not written while it is zero or empty */
    size_t offset, size;
} field;

/* Each ends with a NULL name. */
extern const field context_fields[], row_fields[], sample_fields[], capacity_fields[], compiler_fields[];

#endif
