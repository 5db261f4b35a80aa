#ifndef QS_TOOLS_ATLAS_SEARCH_H
#define QS_TOOLS_ATLAS_SEARCH_H

#include <limits.h>

#include "qskin/base.h"

/* The atlas beside a skeleton: that of the same name, else the only one, else the one whose name comes closest, as
 * hero.atlas does to hero-pro.json. Fails with QS_ERR_READ if there is none, or no telling which. */
bool find_atlas(const char *skeleton, const char *root, char path[PATH_MAX], qs_error *err);

#endif
