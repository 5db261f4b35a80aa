/* GBM devices, for a driver that offers EGL on no other headless platform, as Arm's own for Mali does. The library is
 * opened at run time, since such a driver brings its own. */
#include <dlfcn.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <unistd.h>

#include "gpu/gl/context.h"

uint32_t qs_gbm_find_nodes(char (*paths)[QS_GL_FILE_BYTES], uint32_t capacity)
{
    glob_t found;
    uint32_t count = 0;
    /* A kernel that drives only the display has no render node for it, and GBM then takes the card's. */
    if (glob("/dev/dri/renderD*", 0, NULL, &found) != 0 && glob("/dev/dri/card*", 0, NULL, &found) != 0)
        return 0;
    for (; count < found.gl_pathc && count < capacity; count++)
        snprintf(paths[count], sizeof *paths, "%s", found.gl_pathv[count]);
    globfree(&found);
    return count;
}

qs_gbm qs_gbm_open(const char *path)
{
    qs_gbm gbm = { 0 };
    void *library = dlopen("libgbm.so.1", RTLD_LAZY | RTLD_GLOBAL), *(*create)(int);
    *(void **)&create = library ? dlsym(library, "gbm_create_device") : NULL;
    *(void **)&gbm.destroy = library ? dlsym(library, "gbm_device_destroy") : NULL;
    gbm.file = create && gbm.destroy ? open(path, O_RDWR | O_CLOEXEC) : -1;
    gbm.device = gbm.file >= 0 ? create(gbm.file) : NULL;
    if (gbm.file >= 0 && !gbm.device)
        close(gbm.file);
    return gbm;
}

void qs_gbm_close(qs_gbm gbm, EGLDisplay display)
{
    if (!gbm.device)
        return;
    if (display != EGL_NO_DISPLAY)
        eglTerminate(display);
    gbm.destroy(gbm.device);
    close(gbm.file);
}
