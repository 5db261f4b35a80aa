/* What to tell someone who gave a name that does not exist. */
#ifndef QS_TOOLS_SUGGEST_H
#define QS_TOOLS_SUGGEST_H

#include <stddef.h>

/* Start from { .given = name }, and offer each valid name. */
typedef struct suggestion {
    const char *given;
    const char *nearest; /* NULL unless one is near enough to be what was meant */
    size_t distance;
    size_t offered, listed;
    char list[640];
    char advice[768];
} suggestion;

void suggestion_offer(suggestion *names, const char *name);
/* "did you mean X? The choices are A, B and 7 more", or as much of it as applies. */
const char *suggestion_advice(suggestion *names);

#endif
