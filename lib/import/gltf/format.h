/* The numbers that the glTF 2.0 specification assigns. Files are little-endian, like every supported CPU. */
#ifndef QS_IMPORT_GLTF_FORMAT_H
#define QS_IMPORT_GLTF_FORMAT_H

#include <stdint.h>

enum { GLB_MAGIC = 0x46546C67, GLB_JSON = 0x4E4F534A, GLB_BINARY = 0x004E4942 };

typedef struct glb_header {
    uint32_t magic, version, length;
} glb_header;

typedef struct glb_chunk {
    uint32_t length, type;
} glb_chunk;

/* GLTF_INT is not in the specification, but some exporters write it. */
enum { GLTF_BYTE = 5120, GLTF_UNSIGNED_BYTE, GLTF_SHORT, GLTF_UNSIGNED_SHORT, GLTF_INT, GLTF_UNSIGNED_INT, GLTF_FLOAT };

enum { GLTF_TRIANGLES = 4, GLTF_TRIANGLE_STRIP, GLTF_TRIANGLE_FAN };
enum { GLTF_ARRAY_BUFFER = 34962, GLTF_ELEMENT_ARRAY_BUFFER };

/* In the order of the QS_WRAP_*, QS_FILTER_* and QS_ALPHA_* values. */
static const uint32_t GLTF_WRAPS[] = { 10497, 33071, 33648 };
static const uint32_t GLTF_FILTERS[] = { 0, 9728, 9729, 9984, 9985, 9986, 9987 };
static const char *const GLTF_ALPHA_MODES[] = { "OPAQUE", "MASK", "BLEND" };

/* In the order of the QS_CHANNEL_* and QS_KEYS_* values. */
static const char *const GLTF_PATHS[] = { "rotation", "translation", "scale", "weights" };
static const char *const GLTF_INTERPOLATIONS[] = { "STEP", "LINEAR", "CUBICSPLINE" };

#endif
