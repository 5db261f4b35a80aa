/* Doubles as text that gives back the same bits. With printf, a long log takes nearly twice as long. */
#ifndef QROTSIM_DECIMAL_H
#define QROTSIM_DECIMAL_H

enum { DECIMAL_SIZE = 32 };

/* Writes what "%.17g" would, but 0 for -0, into DECIMAL_SIZE bytes. Returns its end, which need not be a NUL. */
char *decimal_write(char *out, double value);

#endif
