/* The two things about files that ISO C leaves to the system. Nothing else in the runtime knows which system it is on.
 */
#ifndef QS_RUNTIME_BASE_FILE_H
#define QS_RUNTIME_BASE_FILE_H

#include <stdio.h>

/* Opens a UTF-8 path for reading. On failure it returns NULL and sets errno. */
FILE *qs_open_binary(const char *path);
/* Standard input, with no translation of line ends. */
FILE *qs_binary_stdin(void);

#endif
