/* The two-joint model in testdata/md5, loaded with edits. */
#ifndef QS_TESTS_ARM_H
#define QS_TESTS_ARM_H

#include "qskin/skin.h"
#include "support/support.h"

#define ARM_MESH "testdata/md5/arm.md5mesh"
#define ARM_CLIP "testdata/md5/bend.md5anim"

/* Pairs of old and new text, ending in NULL. */
typedef const char *const edits[];
#define EDITS(...) ((edits){ __VA_ARGS__, NULL })

/* The file's text, for free(). `changes` may be NULL. */
char *edited_file(const char *path, edits changes);
/* Warnings go into `err` too. */
qs_model *load_arm(edits mesh_changes, edits clip_changes, qs_error *err);
/* Requires the three vertices at a time of the clip, from every kernel. */
void assert_vertices(const qs_model *model, int32_t clip, double time, const qs_vec3 want[3]);
/* Requires the poses that the unedited files give, and frees the model. */
void assert_is_arm(qs_model *model);

#endif
