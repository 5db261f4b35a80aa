/* Where input comes from, and the allocator and limits that every loader obeys. */
#ifndef QSKIN_LOAD_H
#define QSKIN_LOAD_H

#include "base.h"

/* A file, or its bytes. Loaders keep no pointer into it. */
typedef struct qs_source {
    const char *path; /* read when `data` is NULL ("-" is standard input); otherwise only names the input in errors */
    const void *data;
    size_t size;
    const char *name; /* for an MD5 clip, its name; NULL takes the file's name without the extension */
} qs_source;

/* Leave both functions NULL for malloc and free. Blocks need no particular alignment. */
typedef struct qs_allocator {
    void *(*allocate)(void *user, size_t size); /* returns NULL on failure */
    void (*release)(void *user, void *block);
    void *user;
} qs_allocator;

enum {
    QS_LOAD_NO_NORMALS = 1,   /* meshes get no normals, and no tangents */
    QS_LOAD_NO_LAYOUT = 2,    /* skip the SIMD skinning layout; qs_skin still works, more slowly */
    QS_LOAD_PACKED_CLIPS = 4, /* clips from a .qsk stay compressed, and are sampled in place */
    QS_LOAD_TANGENTS = 8,     /* compute tangents for the meshes that have none */
    QS_LOAD_STRETCH = 16,     /* accept a model with QS_MODEL_STRETCHED, which is otherwise refused */
    /* Add no joints for sockets, for animated visibility, or for a joint that two skins bind differently. A .qsk from
     * qskin 1.x has none of these, so load its source with this flag to verify it. */
    QS_LOAD_FEWEST_JOINTS = 32,
    /* Time a Spine sequence by its delay as exported, such as 0.0167 s, and not by the 1/60 s that this was rounded
     * from. That matches Spine's own runtimes, which fall behind the frames by the rounding. */
    QS_LOAD_ROUNDED_DELAYS = 64
};

struct qs_fit_report;

typedef struct qs_load_opts {
    uint32_t size;
    uint32_t flags;         /* QS_LOAD_* bits */
    qs_allocator allocator; /* must outlive what is loaded; a model's instances use it too */
    /* Called for input that is odd but usable. May be NULL. */
    void (*warn)(void *user, const qs_error *warning);
    void *warn_user;
    uint64_t max_memory;       /* bytes held at any moment of one load, the input included */
    uint64_t max_file_bytes;   /* of one file */
    uint64_t max_joints;       /* of a skeleton or a clip */
    uint64_t max_vertices;     /* of a model */
    uint64_t max_frames;       /* of a clip */
    uint64_t max_nesting;      /* depth of JSON and YAML */
    uint64_t max_image_pixels; /* width times height */
    uint64_t max_samples;      /* of a drag recording */
    uint64_t max_seconds;      /* of simulated time */
    /* Supplies a file that a model refers to, such as a glTF buffer, by its relative path. It returns false if there
     * is none. What it puts in `found` must last until the load ends. With NULL, files are read beside the model. */
    bool (*find_file)(void *user, const char *path, qs_source *found);
    void *find_user;
    /* The kernel that the model is laid out for and posed with: a name from qs_skin_kernel, or NULL for the fastest. */
    const char *kernel;
    /* Called for each file that is opened, those that a model refers to included. May be NULL. */
    void (*note_file)(void *user, const char *path);
    void *note_user;
    /* A JSON object from the names of a clip file's joints to those of the model's, for rigs whose joints cannot be
     * matched by their names. No map is used if both `path` and `data` are NULL. */
    qs_source map;
    /* Called with a report of how each further file's clips were fitted to the model: see retarget.h. May be NULL. */
    void (*note_fit)(void *user, const struct qs_fit_report *report);
    void *fit_user;
    /* A file that a model refers to is read only if, with every link followed, it lies under the model's folder, or
     * under this folder. May be NULL. What find_file supplies is the caller's choice, and is not checked. */
    const char *root;
    uint64_t max_triangles; /* of a model */
} qs_load_opts;

#define QS_LOAD_DEFAULTS                                                                                               \
    {                                                                                                                  \
        sizeof(qs_load_opts), 0, { NULL, NULL, NULL }, NULL, NULL, 2147483648u, 209715200, 32768, 4000000, 1000000,    \
            900, 67108864, 4000000, 86400, NULL, NULL, NULL, NULL, NULL, { NULL, NULL, 0, NULL }, NULL, NULL, NULL,    \
            8000000                                                                                                    \
    }

/* Reads a text file as the loaders do (UTF-8, or UTF-16 with a byte order mark) and sends it to `sink` as UTF-8 with no
 * mark, in one piece that is followed by a NUL. The runtime library does not have this function. opts may be NULL, here
 * and in every loader. */
QS_API bool qs_read_text(const qs_source *source, const qs_load_opts *opts, qs_sink sink, qs_error *err);

/* Whether `path` exists and, with every link followed, is `folder` or lies under it. A NULL folder holds nothing. The
 * runtime library does not have this function. */
QS_API bool qs_path_is_under(const char *path, const char *folder);

#endif
