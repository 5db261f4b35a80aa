/* A seeded model from the builder, with all that MD5 cannot have. */
#ifndef QS_TESTS_BUILT_H
#define QS_TESTS_BUILT_H

#include "qskin/qskin.h"

enum { BUILT_JOINTS = 11, BUILT_VERTICES = 300, BUILT_MORPHS = 2, BUILT_KEYS = 4 };

/* Its one clip turns every joint at uneven times, scales joint 1 by `scales` at its last key, and takes morph 0 from 0
 * to 1. The morphs belong to joint 2, and move every third and every fifth vertex. */
qs_model *built_model(qs_vec3 scales, const qs_load_opts *opts, qs_error *err);

#endif
