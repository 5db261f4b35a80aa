/* Loading sources and packed files, and turning one into the other. */
#ifndef QSKINPACK_FILES_H
#define QSKINPACK_FILES_H

#include "qskin/pack.h"

/* A .qsk with all of it decoded, so that nothing is said of a file that would not load. */
typedef struct packed {
    const char *path;
    qs_pack_file *file;
    qs_model *model;
    /* Where it has just been packed: */
    const qs_source *sources;
    size_t source_count;
    uint64_t source_bytes; /* 0 if unknown */
} packed;

/* Close it whether or not this succeeds. */
bool packed_open(packed *self, const qs_source *source, const qs_load_opts *load, qs_error *err);
void packed_close(packed *self);

/* Warns if the model goes too far from its origin for the tolerance to hold. */
void warn_if_far(const packed *self);

/* Names what the model's file holds and a copy of the model will not. */
void warn_of_left_out(const qs_model *model, const char *path);

/* Loads a model to pack, and refuses a .qsk or a Spine skeleton. */
qs_model *load_sources(const qs_source *sources, size_t count, const qs_load_opts *load, qs_error *err);

/* Packs the sources into the file at `path`, and opens what it wrote as `result`, which is to be closed either way. */
bool convert(const qs_source *sources, size_t count, const char *path, const qs_load_opts *load,
             const qs_pack_opts *opts, packed *result, qs_error *err);

#endif
