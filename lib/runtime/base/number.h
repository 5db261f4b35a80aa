/* Numbers in text, the same in every locale. */
#ifndef QS_RUNTIME_BASE_NUMBER_H
#define QS_RUNTIME_BASE_NUMBER_H

#include <locale.h>

#include "qskin/base.h"

/* Reads a decimal such as -1, .5, 2. or 1E+3 from at..end, correctly rounded, and returns where it stops.
 * NULL if none starts there or it is not finite. */
const char *qs_scan_double(const char *at, const char *end, double *value);

locale_t qs_c_locale(void);
/* Puts this thread in the C locale, round calls to the printf family or to libraries that use it. */
locale_t qs_c_locale_enter(void);
void qs_c_locale_leave(locale_t previous);

#endif
