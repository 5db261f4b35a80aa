/* What the MD5 targets share. */
#ifndef QS_TESTS_FUZZ_MD5_H
#define QS_TESTS_FUZZ_MD5_H

#include "qskin/load.h"

/* Loads a mesh with its clips, then poses it in every way and skins it with every kernel. */
void fuzz_md5(const qs_source *sources, size_t count);

#endif
