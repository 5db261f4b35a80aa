/* Text files are UTF-8, or what their byte order mark says. ISO C cannot convert between encodings, so a build with
 * QS_ISO_C, as CMake's of Spine's readers is, takes UTF-8 alone and refuses UTF-16 by name. */
#ifndef QS_IMPORT_TEXT_TEXT_H
#define QS_IMPORT_TEXT_TEXT_H

#include "runtime/base/loader.h"

/* Turns the input into UTF-8 with no byte order mark and no trailing NULs. Line ends stay as they are. */
bool qs_loader_decode_text(qs_loader *loader);
/* For qs_loader.decode_name. MD5 and file names state no encoding, so a name that is not UTF-8 is read as Latin-1. */
char *qs_decode_name(qs_loader *loader, const char *text, size_t length);

#endif
