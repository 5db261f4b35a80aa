/* Numbers in text, the same in every locale. */
#ifndef QS_IMPORT_TEXT_NUMBER_H
#define QS_IMPORT_TEXT_NUMBER_H

#include "qskin/base.h"

/* Reads a decimal such as -1, .5, 2. or 1E+3 from at..end, correctly rounded, and returns where it stops.
 * NULL if none starts there or it is not finite. */
const char *qs_scan_double(const char *at, const char *end, double *value);

#endif
