/* The C locale, whatever locale the program has chosen. */
#ifndef QS_IMPORT_TEXT_C_LOCALE_H
#define QS_IMPORT_TEXT_C_LOCALE_H

#ifdef QS_ISO_C
/* ISO C has no locale for one thread. Spine's readers then rely on cJSON, which asks for the decimal point itself. */
typedef int qs_locale;
#define qs_c_locale_enter() 0
#define qs_c_locale_leave(previous) ((void)(previous))
#else
#include <locale.h>

typedef locale_t qs_locale;

/* glibc and musl return a constant object for this locale, so it cannot fail and needs no freeing. */
static inline qs_locale qs_c_locale(void)
{
    return newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

/* Puts this thread in the C locale, round calls to the printf family or to libraries that use it. */
#define qs_c_locale_enter() uselocale(qs_c_locale())
#define qs_c_locale_leave(previous) ((void)uselocale(previous))
#endif

#endif
