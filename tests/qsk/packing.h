/* Packing into memory, and comparing models through the runtime, which shares nothing with the packer's measuring. */
#ifndef QS_TESTS_QSK_PACKING_H
#define QS_TESTS_QSK_PACKING_H

#include "qskin/qskin.h"
#include "runtime/base/arena.h"
#include "support/support.h"

#define SAMPLES "testdata/qsk/"

/* Appends to a vector, which may start zeroed. */
qs_sink vector_sink(qs_vector *bytes);
qs_source vector_source(const qs_vector *bytes);
extern const qs_sink refusing_sink;

/* These accept stretch. */
qs_model *must_load_with(const qs_source *sources, size_t count, uint32_t flags);
qs_model *must_load(const qs_source *sources, size_t count);
/* The samples' source: its clips are "sway" and "drop". */
qs_model *load_sprout(const qs_load_opts *opts, qs_error *err);
/* With the samples' clips. */
qs_model *load_sprout_variant(const char *old, const char *replacement);

qs_pack_opts with_tolerance(double tolerance);
qs_vector must_pack(const qs_model *model, qs_pack_opts opts);
qs_pack_file *must_open(qs_source source);

/* The worst distance of any vertex or joint, at rest and at every half frame, or at 400 times in a clip
 * that has no frames, over the first model's diagonal. */
double played_error(const qs_model *source, const qs_model *other);

#endif
