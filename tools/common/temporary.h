/* Temporary files that do not outlive the process: unnamed where the system has those, and otherwise removed on exit()
 * or on a signal that can be caught. Thread-safe. */
#ifndef QS_TOOLS_TEMPORARY_H
#define QS_TOOLS_TEMPORARY_H

#include <stdbool.h>

typedef struct temporary temporary;

/* Takes the fatal signals that nobody handles yet. Call it early, before a library such as a GL driver does. */
void temporary_watch_signals(void);

/* An empty file in the folder of `neighbour`, open for writing. NULL, with errno set, on failure. */
temporary *temporary_create(const char *neighbour, int *descriptor);
/* Both free it. A failed rename removes the file and sets errno. */
bool temporary_rename(temporary *file, const char *path);
void temporary_remove(temporary *file);

#endif
