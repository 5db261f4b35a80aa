/* BVH motion capture, as a skeleton with one clip or as a file of clips. */
#ifndef QS_IMPORT_BVH_BVH_H
#define QS_IMPORT_BVH_BVH_H

#include "runtime/model/formats.h"

extern const qs_format qs_bvh_format;

#endif
