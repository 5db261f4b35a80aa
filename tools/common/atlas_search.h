#ifndef QS_TOOLS_ATLAS_SEARCH_H
#define QS_TOOLS_ATLAS_SEARCH_H

#include <limits.h>

#include "qskin/base.h"

/* Finds the atlas beside a skeleton: the one of the same name, or else the only one, or else the one whose name comes
 * closest, as hero.atlas does to hero-pro.json. Fails with QS_ERR_READ if there is none, or if several are equally
 * close. */
bool find_atlas(const char *skeleton, const char *root, char path[PATH_MAX], qs_error *err);

#endif
