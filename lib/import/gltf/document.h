/* One glTF file: its JSON, its buffers and its accessors. Faults are kept as import/json/fields.h says. */
#ifndef QS_IMPORT_GLTF_DOCUMENT_H
#define QS_IMPORT_GLTF_DOCUMENT_H

#include "import/gltf/format.h"
#include "import/json/fields.h"
#include "qskin/image.h"

/* One of the top-level arrays of objects, indexed. */
typedef struct gltf_list {
    const char *name;
    const cJSON **items;
    uint32_t count;
} gltf_list;

typedef struct gltf_bytes {
    const uint8_t *data;
    size_t size;
} gltf_bytes;

typedef struct gltf_view {
    gltf_bytes bytes;
    uint32_t stride; /* 0 for tightly packed */
} gltf_view;

/* An accessor's elements, tightly packed, in whichever of the two forms have been asked for. */
typedef struct gltf_array {
    const float *floats;
    const uint32_t *integers;
    const uint8_t *supplied; /* its elements as a Draco stream gave them, in place of a view; or NULL */
    uint32_t count, width;
    bool is_finite, is_sorted; /* set once checked, so that clips that share it check it once */
} gltf_array;

typedef struct gltf_document {
    qs_json json;
    qs_vector files;   /* of qs_arena: the .glb, and each file that was read from beside it */
    gltf_bytes binary; /* a .glb's second chunk */
    gltf_list accessors, animations, buffers, views, images, materials, meshes, nodes, samplers, scenes, skins,
        textures;
    /* Filled on first use, so that what nothing shows is never read. */
    gltf_bytes *buffer_data;
    gltf_view *view_data;
    gltf_array *arrays;
    qs_image_search *image_search;
} gltf_document;

/* container.c */
bool qs_glb_recognise(qs_loader *loader);
bool qs_gltf_recognise(qs_loader *loader);
/* Takes over the loader's input. Close it whether or not it opened. */
bool qs_gltf_open(gltf_document *doc, qs_loader *loader);
void qs_gltf_close(gltf_document *doc);

/* fields.c: the kinds of value that are particular to glTF. */
const cJSON *qs_gltf_extension(const cJSON *object, const char *name);
bool qs_gltf_list(gltf_document *doc, const cJSON *object, const char *key, gltf_list *list);
/* Refuses an item with a great many members. It is for a list whose items are read again at each reference, where
 * these would make the time quadratic. */
bool qs_gltf_check_shared(gltf_document *doc, const gltf_list *list);
/* Both return copies in the scratch arena. A name of the wrong type is no reason to refuse a file, and counts as
 * absent. */
const char *qs_gltf_copy_text(gltf_document *doc, const cJSON *value);
const char *qs_gltf_name(gltf_document *doc, const cJSON *object, const char *absent);
uint32_t qs_gltf_whole(gltf_document *doc, const cJSON *value, uint32_t absent);
/* Returns the place in `list` that `value` refers to, or -1 if `value` is NULL or wrong. */
int32_t qs_gltf_index(gltf_document *doc, const cJSON *value, const gltf_list *list);
/* Leaves `out` alone, and returns false, if the array is absent. */
bool qs_gltf_numbers(gltf_document *doc, const cJSON *object, const char *key, float *out, uint32_t count);

/* Returns a member that must be there, and leaves its type for the next getter to check. */
static inline const cJSON *qs_gltf_required(gltf_document *doc, const cJSON *object, const char *key)
{
    return qs_json_required(&doc->json, object, key, QS_JSON_ANY);
}

/* uri.c. Fills `why`, and leaves the document as it is, so that a missing image can be a warning. */
bool qs_gltf_fetch(gltf_document *doc, const char *uri, bool is_image, gltf_bytes *bytes, qs_error *why);
bool qs_gltf_is_data(const char *uri);
/* Returns the URI without its escapes and with forward slashes, or NULL on failure. */
const char *qs_gltf_path_of(gltf_document *doc, const char *uri);

/* buffers.c. Returns a view's bytes, decompressed if need be, or NULL on failure. */
const gltf_view *qs_gltf_view(gltf_document *doc, const cJSON *reference);

/* accessors.c. `reference` is the accessor's index. These return NULL if that is NULL, or on failure. */
enum { GLTF_OR_WIDER = 1 /* by one component */, GLTF_FRACTIONS = 2 /* normalised, even if it does not say so */ };
gltf_array *qs_gltf_floats(gltf_document *doc, const cJSON *reference, uint32_t width, uint32_t flags);
const gltf_array *qs_gltf_integers(gltf_document *doc, const cJSON *reference, uint32_t width);
/* Returns room for the caller to fill with the accessor's elements, tightly packed, or NULL for a type that is not
 * read. */
uint8_t *qs_gltf_supply_elements(gltf_document *doc, const cJSON *reference, uint32_t *component_type, uint32_t *width);
/* Returns the accessor's count without reading its elements. */
uint32_t qs_gltf_count(gltf_document *doc, const cJSON *reference);

#endif
