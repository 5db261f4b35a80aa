/* One progress bar with the time left, on standard error if that is a terminal. Any thread may advance it. */
#ifndef QS_TOOLS_PROGRESS_H
#define QS_TOOLS_PROGRESS_H

#include <stdint.h>

/* `label`, as in "frames", must last until progress_end. */
void progress_begin(const char *label, uint64_t total);
void progress_advance(uint64_t steps);
/* Wipes the bar until it next advances, so that a line can be printed. Errors and warnings do so themselves. */
void progress_clear(void);
void progress_end(void);

#endif
