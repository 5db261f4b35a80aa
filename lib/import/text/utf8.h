/* The one place that calls iconv. It uses nothing else of the library, so that the tools can link it too. */
#ifndef QS_IMPORT_TEXT_UTF8_H
#define QS_IMPORT_TEXT_UTF8_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct qs_character {
    const char *bytes;
    size_t offset, length; /* in the text */
    uint32_t code;         /* the byte itself, where it is not UTF-8 */
    bool valid;
} qs_character;

/* Calls `visit`, which may be NULL, for each character and each stray byte. Returns whether all was UTF-8. */
bool qs_utf8_each(const char *text, size_t length, void (*visit)(void *user, qs_character c), void *user);

/* Converts to UTF-8 from an encoding whose units take `unit` bytes. A bad unit becomes U+FFFD. `out` may be NULL, to
 * measure. Returns the length in UTF-8, or SIZE_MAX with iconv_open's errno. */
size_t qs_utf8_from(const char *encoding, size_t unit, const char *text, size_t length, char *out);

#endif
