/* Saying what a packed file holds and how exact it is, for people and as JSON. */
#ifndef QSKINPACK_DESCRIBE_H
#define QSKINPACK_DESCRIBE_H

#include "common/json.h"
#include "qskinpack/files.h"

void describe_as_json(cJSON *object, const packed *self);
/* Prints the report, and returns the exit status. */
int describe(FILE *out, const packed *self, bool as_json);

/* As in `9.7e-05 in clip "walk", frame 3.5, mesh 0, vertex 12`. */
void describe_worst_as_text(FILE *out, const qs_pack_worst *worst, const qs_model *model);
void describe_worst_as_json(cJSON *parent, const qs_pack_worst *worst, const qs_model *model);

/* By QS_VERTEX_* and QS_COMPRESS_* value, ending with NULL. */
extern const char *const vertex_form_names[], *const compress_names[];

#endif
