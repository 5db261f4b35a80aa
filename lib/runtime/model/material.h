/* Materials, as the builder and the readers share them. */
#ifndef QS_RUNTIME_MODEL_MATERIAL_H
#define QS_RUNTIME_MODEL_MATERIAL_H

#include "qskin/model.h"

enum { QS_MOST_UV_SETS = 32 };

/* Opaque white that is not metal, with no images. */
extern const qs_material qs_plain_material;

/* Returns what is wrong with a map, to follow its name in a message, or NULL. */
const char *qs_map_fault(const qs_map *map, uint32_t image_count);
/* The map that a mesh's `uvs` are ready for: the colour's or, where only that has an image, the normals'. */
const qs_map *qs_leading_map(const qs_material *material);
/* Writes `count` pairs of texture coordinates as the map looks them up. */
void qs_map_apply(const qs_map *map, const float *uvs, size_t count, float *out);

#endif
