/* The kinds of field that chunks are made of. Only the reader's own files include this. */
#ifndef QSK_FIELDS_H
#define QSK_FIELDS_H

#include <stdlib.h>
#include <string.h>

#include "qsk_reader.h"

typedef struct span {
    const uint8_t *at, *end;
} span;

/* After the first error, reads give zeros and allocations NULL. */
typedef struct reader {
    qsk_model *model;
    size_t memory_left;
    const char *error;
    const uint8_t *tag; /* of the chunk being read */
    span in;
} reader;

static inline void require(reader *r, int condition, const char *error)
{
    if (!condition && !r->error)
        r->error = error;
}

static inline void *allocate(reader *r, uint64_t count, size_t size)
{
    require(r, count < r->memory_left / size, "the model needs too much memory");
    void **block = r->error ? NULL : calloc(1, 2 * sizeof *block + (size_t)count * size);
    require(r, block != NULL, "out of memory");
    if (!block)
        return NULL;
    r->memory_left -= (size_t)count * size;
    block[0] = r->model->memory;
    r->model->memory = block;
    return block + 2;
}

static inline span take(reader *r, uint64_t size)
{
    require(r, size <= (uint64_t)(r->in.end - r->in.at), "a field runs past the end");
    span taken = { r->in.at, r->in.at + (r->error ? 0 : size) };
    r->in.at = taken.end;
    return taken;
}

static inline uint64_t integer(reader *r, uint32_t size)
{
    uint64_t value = 0;
    for (span bytes = take(r, size); bytes.end > bytes.at;)
        value = value << 8 | *--bytes.end;
    return value;
}

static inline uint32_t u32(reader *r)
{
    return (uint32_t)integer(r, 4);
}

static inline float as_float(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline double f64(reader *r)
{
    uint64_t bits = integer(r, 8);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline const char *string(reader *r)
{
    const char *text = (const char *)r->in.at;
    while (integer(r, 1))
        continue;
    return text;
}

static inline void fill_column(reader *r, int32_t *values, uint64_t count)
{
    uint32_t lowest = u32(r), width = (uint32_t)integer(r, 1);
    require(r, width >= 1 && width <= 4, "a column has a bad width");
    for (uint64_t i = 0; values && i < count && !r->error; i++)
        values[i] = (int32_t)(lowest + integer(r, width));
}

static inline int32_t *column(reader *r, uint64_t count, int64_t least, int64_t end)
{
    int32_t *values = allocate(r, count, sizeof *values);
    fill_column(r, values, count);
    for (uint64_t i = 0; values && i < count; i++)
        require(r, values[i] >= least && values[i] < end, "an index or a count is out of range");
    return r->error ? NULL : values;
}

static inline int32_t *parents_column(reader *r, uint32_t count)
{
    int32_t *parents = column(r, count, -1, count);
    for (uint32_t j = 0; parents && j < count; j++)
        require(r, parents[j] < (int64_t)j, "a parent comes after its child");
    return parents;
}

/* Reads `width` lists of reals, and returns them interleaved. */
static inline float *reals(reader *r, uint64_t count, uint32_t width)
{
    float *rows = allocate(r, count, width * sizeof *rows);
    for (uint32_t c = 0; c < width; c++) {
        float step = as_float(u32(r));
        const int32_t *values = column(r, count, INT64_MIN, INT64_MAX);
        for (uint64_t i = 0; rows && values && i < count; i++)
            rows[i * width + c] = step == 0 ? as_float((uint32_t)values[i]) : (float)values[i] * step;
    }
    return r->error ? NULL : rows;
}

static inline void multiply(const float a[4], const float b[4], float out[4])
{
    float product[4] = { a[3] * b[0] + a[0] * b[3] + a[1] * b[2] - a[2] * b[1],
                         a[3] * b[1] + a[1] * b[3] + a[2] * b[0] - a[0] * b[2],
                         a[3] * b[2] + a[2] * b[3] + a[0] * b[1] - a[1] * b[0],
                         a[3] * b[3] - a[0] * b[0] - a[1] * b[1] - a[2] * b[2] };
    memcpy(out, product, sizeof product);
}

/* Adds the CLIP or ANIM chunk that is being read to the model. */
void qsk_read_clip(reader *r, qsk_model *m);

#endif
