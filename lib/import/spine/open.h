/* Spine's rows for a table of formats. */
#ifndef QS_IMPORT_SPINE_OPEN_H
#define QS_IMPORT_SPINE_OPEN_H

#include "runtime/model/formats.h"

extern const qs_format qs_spine_format;
/* A binary skeleton is recognised only to say what to export instead. */
extern const qs_format qs_spine_binary_format;

#endif
