/* Packing a model into a .qsk with a measured error, and taking one apart. qs_model_load opens a .qsk whole.
 * Errors and tolerances are distances, as fractions of the source model's diagonal. */
#ifndef QSKIN_PACK_H
#define QSKIN_PACK_H

#include "instance.h"

enum {
    QS_VERTEX_EXACT = 0, /* every weight, with its own offset where one bind position would not do */
    QS_VERTEX_BIND4 = 1  /* one position and at most four weights that sum to 1, whatever error that adds */
};

enum { QS_COMPRESS_ZSTD = 0, QS_COMPRESS_NONE = 1 };

enum {
    QS_PACK_REORDER = 1,   /* vertices and triangles may be reordered, and equal vertices merged, for a smaller file */
    QS_PACK_CLIPS_ONLY = 2 /* leave the meshes out: qs_model_load takes such a file as a further source of clips */
};

/* A job system: `run` calls task(context, i) for each i below `count`, on any threads, and returns when all are done.
 * Tasks do not allocate. Leave it NULL to do everything on the calling thread; the results are the same. */
typedef struct qs_parallel {
    void (*run)(void *user, void (*task)(void *context, uint32_t index), void *context, uint32_t count);
    void *user;
} qs_parallel;

typedef struct qs_pack_opts {
    uint32_t size;
    uint16_t vertex_form; /* a QS_VERTEX_* value */
    uint16_t compress;    /* a QS_COMPRESS_* value */
    double tolerance;     /* from 0, which keeps the source's float32 values, to 1 */
    qs_parallel parallel;
    uint64_t flags; /* QS_PACK_* bits */
} qs_pack_opts;

#define QS_PACK_DEFAULTS                                                                                               \
    {                                                                                                                  \
        sizeof(qs_pack_opts), QS_VERTEX_EXACT, QS_COMPRESS_ZSTD, 1e-4, { NULL, NULL }, 0                               \
    }

/* The largest error of any vertex or joint, at rest or in any clip, and where it occurs. */
typedef struct qs_pack_worst {
    double error;
    double frame;   /* or seconds, in a clip with no frame rate */
    int32_t clip;   /* of the file, or QS_REST */
    int32_t mesh;   /* -1 for a joint */
    int32_t vertex; /* of that mesh, or -1 */
    int32_t joint;  /* -1 for a vertex */
} qs_pack_worst;

/* Packs a model that has QS_MODEL_LOCAL_POSES and whose clips did not stay packed, and sends the file to `sink` in one
 * piece. qs_pack_open then gives the file's parts and its error. Working memory comes from the model's allocator, but
 * zstd's from malloc. opts may be NULL. */
QS_API bool qs_pack(const qs_model *model, const qs_pack_opts *opts, qs_sink sink, qs_error *err);

/* A .qsk in memory, with its checksums checked and no mesh or key decoded. Threads may share it. */
typedef struct qs_pack_file qs_pack_file;

typedef struct qs_pack_info {
    uint32_t version;
    uint16_t vertex_form, compress;
    uint32_t joint_count, clip_count, chunk_count;
    uint64_t bytes;
    double tolerance;
    double form_error; /* what QS_VERTEX_BIND4 may add to the tolerance of a vertex; otherwise 0 */
    qs_pack_worst worst;
    uint64_t flags; /* the QS_PACK_* bits that it was packed with */
    /* Both are 0 unless the model goes so far from its origin that posing in float32 cannot keep the tolerance. Then
     * `reach` is its largest coordinate, in diagonals, and `far_bound` is the bound on the error that applies
     * instead. */
    double reach, far_bound;
} qs_pack_info;

typedef struct qs_pack_chunk {
    const char *tag; /* four characters */
    int32_t clip;    /* the clip that it holds, or -1 */
    uint64_t offset, bytes;
} qs_pack_chunk;

/* Later calls on the file use the same allocator, limits and flags. */
QS_API qs_pack_file *qs_pack_open(const qs_source *source, const qs_load_opts *opts, qs_error *err);
/* Accepts NULL. Models loaded from the file live on. */
QS_API void qs_pack_close(qs_pack_file *file);

/* What these return lives as long as the file. An index out of range gives NULL. */
QS_API const qs_pack_info *qs_pack_describe(const qs_pack_file *file);
QS_API const qs_pack_chunk *qs_pack_get_chunk(const qs_pack_file *file, uint32_t index);
QS_API const qs_clip *qs_pack_get_clip(const qs_pack_file *file, uint32_t index);
/* The index of the clip with that name, or QS_NO_CLIP. */
QS_API int32_t qs_pack_find_clip(const qs_pack_file *file, const char *name);

/* Decodes the skeleton, the meshes and the `count` clips listed, in that order. If `clips` is NULL, it decodes the
 * first `count` clips. */
QS_API qs_model *qs_pack_load(const qs_pack_file *file, const int32_t *clips, uint32_t count, qs_error *err);

typedef struct qs_pack_verdict {
    uint32_t size;
    uint32_t passed;       /* 1 or 0 */
    double allowed;        /* the error that is allowed for the vertex or joint in `worst` */
    qs_pack_worst worst;   /* the worst vertex or joint, taken from those that fail if any do */
    char difference[1024]; /* empty, or what differs besides the poses; then nothing is measured */
} qs_pack_verdict;

#define QS_PACK_VERDICT_DEFAULTS                                                                                       \
    {                                                                                                                  \
        sizeof(qs_pack_verdict), 0, 0, { 0, 0, 0, 0, 0, 0 }, ""                                                        \
    }

/* Measures a file against a source, whose clips must all be in it. Of opts it uses `tolerance` and `parallel`; NULL
 * takes the file's tolerance. If the file was reordered, QS_LOAD_NO_NORMALS must be set for the source just as it was
 * for packing. Returns false only if it could not reach a verdict. */
QS_API bool qs_pack_verify(const qs_pack_file *file, const qs_model *source, const qs_pack_opts *opts,
                           qs_pack_verdict *verdict, qs_error *err);

/* The name of one of a clip's own joints, which need not be the model's, or NULL past the last. Use it to decide which
 * clips to pack with which meshes. */
QS_API const char *qs_clip_joint_name(const qs_model *model, uint32_t clip, uint32_t joint);

/* Write a model that has QS_MODEL_LOCAL_POSES as MD5 version 10 text, whose commandline is "qskinpack unpack". What
 * that cannot hold is QS_ERR_UNSUPPORTED: a scaled joint, a name with a quotation mark or a line break, uneven keys,
 * morphs, or a rest pose of its own. */
QS_API bool qs_unpack_mesh(const qs_model *model, qs_sink sink, qs_error *err);
QS_API bool qs_unpack_clip(const qs_model *model, int32_t clip, qs_sink sink, qs_error *err);

#endif
