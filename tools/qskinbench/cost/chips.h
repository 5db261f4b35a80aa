/* The chips that can be compiled for without being there, and where their drivers are. Each is compiled for by its
 * Vulkan driver from Mesa, over a DRM shim: a preloaded library that answers for the kernel and runs nothing. */
#ifndef QSKINBENCH_CHIPS_H
#define QSKINBENCH_CHIPS_H

#include <stdbool.h>

enum { MAX_LOAD_MNEMONICS = 4, MAX_FAMILIES = 2 };

typedef struct chip_driver {
    const char *icd;      /* the start of its manifest's name in vulkan/icd.d */
    const char *shim;     /* the NAME of libNAME_noop_drm_shim.so */
    const char *variable; /* the environment variable that tells the shim which chip to be, or NULL */
    const char *setting;  /* a further NAME=VALUE for its environment, or NULL */
    const char *cycles;   /* what its cycle estimate means, or NULL if it has none */
    /* The texts that mark a load in its assembly, for a driver that does not count its loads itself. */
    const char *loads[MAX_LOAD_MNEMONICS + 1];
    bool splits; /* it makes one shader for the position and another for the rest, and describes the first */
} chip_driver;

typedef struct chip {
    const char *name, *title;
    const chip_driver *driver;
    const char *id;      /* the value of the driver's `variable` */
    const char *install; /* what provides its driver and shim */
    /* Before Mesa 26, AMD's driver needs no shim. These are the names that its releases have for the chip. */
    const char *families[MAX_FAMILIES + 1];
} chip;

/* Ends with a NULL name. */
extern const chip chips[];
const chip *chip_find(const char *name);

/* A driver's files, each for free() and NULL if it is absent. */
typedef struct driver_files {
    char *manifests; /* with colons between them, since there may be one for each architecture */
    char *shim;
    char *linker; /* the dynamic linker of a root that is not the system's own */
} driver_files;

/* `root` is a folder into which a distribution's packages are unpacked, or NULL for the system. */
driver_files find_driver(const chip_driver *driver, const char *root);
void driver_files_release(driver_files *files);

#endif
