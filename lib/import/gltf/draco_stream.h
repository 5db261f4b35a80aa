/* A C interface to libdraco, which has none. No exception passes it. */
#ifndef QS_IMPORT_GLTF_DRACO_STREAM_H
#define QS_IMPORT_GLTF_DRACO_STREAM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* An attribute as its accessor describes it, and room for one element a point. */
typedef struct qs_draco_attribute {
    uint32_t unique_id, component_type, width;
    uint8_t *elements;
} qs_draco_attribute;

typedef struct qs_draco_stream {
    const uint8_t *data;
    size_t size;
    uint32_t vertex_count, triangle_count; /* as its header says; seams make more points than vertices */
    uint32_t point_count;                  /* that the accessors expect */
    const qs_draco_attribute *attributes;
    uint32_t attribute_count;
    uint32_t *triangles;    /* room for three indices each */
    uint64_t working_bytes; /* an estimate of what libdraco takes, which grows as the stream is read */
    uint64_t spare_bytes;   /* decoding stops before it would take more */
    bool is_sequential, out_of_memory;
    char fault[160];
} qs_draco_stream;

/* Sets the counts of the header, so that they can be checked: libdraco has no limits of its own. */
bool qs_draco_read_header(qs_draco_stream *stream);
bool qs_draco_decode(qs_draco_stream *stream);

#ifdef __cplusplus
}
#endif

#endif
