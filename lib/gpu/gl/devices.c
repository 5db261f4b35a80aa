/* Finding EGL's devices and choosing among them. */
#include "gpu/gl/context.h"

#include <dlfcn.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "gpu/choice.h"

enum { MAX_DEVICES = 64, MAX_NODES = 8, MIN_ADDRESS_SPACE = 512 << 20 };

#ifndef EGL_DRM_RENDER_NODE_FILE_EXT
#define EGL_DRM_RENDER_NODE_FILE_EXT 0x3377
#endif

#define INSTALL_ADVICE                                                                                                 \
    "For software rendering install libegl1, libegl-mesa0, libopengl0, libgles2 and libgl1-mesa-dri. An NVIDIA "       \
    "container needs NVIDIA_DRIVER_CAPABILITIES=graphics and /usr/share/glvnd/egl_vendor.d/10_nvidia.json"

/* Extension functions are looked up by hand, because libepoxy aborts where it cannot find one. */
typedef struct search {
    qs_gl_opts opts;
    PFNEGLGETPLATFORMDISPLAYEXTPROC get_display;
    PFNEGLQUERYDEVICESTRINGEXTPROC device_string;
    EGLDeviceEXT devices[MAX_DEVICES];
    uint32_t device_count;
    bool has_surfaceless, hardware_works;
    char nodes[MAX_NODES][QS_GL_FILE_BYTES]; /* for GBM */
    uint32_t node_count;

    int32_t first_api, last_api; /* to try on each device */
    char software_seen[256];
    qs_device_answers answers;
} search;

static bool can_load(const char *library)
{
    return dlopen(library, RTLD_LAZY | RTLD_LOCAL) != NULL; /* left open: libepoxy is about to use it */
}

static const char *missing_library(int32_t api)
{
    if (!can_load("libEGL.so.1"))
        return "libEGL.so.1";
    if (api == QS_GL_ES)
        return can_load("libGLESv2.so.2") ? NULL : "libGLESv2.so.2";
    return can_load("libOpenGL.so.0") || can_load("libGL.so.1") ? NULL : "libOpenGL.so.0";
}

static bool begin_search(search *s, const qs_gl_opts *opts, qs_error *err)
{
    *s = (search){ .opts = QS_GL_DEFAULTS };
    if (!qs_read_opts(&s->opts, sizeof s->opts, opts, err))
        return false;
    if (s->opts.api < QS_GL_OPENGL || s->opts.api > QS_GL_ANY || (s->opts.flags & ~QS_GL_REQUIRE_HARDWARE) ||
        s->opts.reserved)
        return qs_fail(err, QS_ERR_ARGUMENT, "the GL options have an unknown api or flag");
    /* Mesa crashes, rather than fails, when it cannot map its compiler or start its threads. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur < MIN_ADDRESS_SPACE)
        return qs_fail(err, QS_ERR_MEMORY,
                       "out of memory: an EGL driver needs %d MiB of address space; raise ulimit -v",
                       MIN_ADDRESS_SPACE >> 20);
    s->first_api = s->last_api = s->opts.api;
    if (s->opts.api == QS_GL_ANY) {
        s->last_api = missing_library(QS_GL_ES) ? QS_GL_OPENGL : QS_GL_ES;
        s->first_api = missing_library(QS_GL_OPENGL) ? s->last_api : QS_GL_OPENGL;
    }
    const char *missing = missing_library(s->first_api);
    if (missing)
        return qs_fail(err, QS_ERR_DEVICE, "no usable EGL device: %s cannot be loaded. " INSTALL_ADVICE, missing);

    const char *extensions = eglQueryString(EGL_NO_DISPLAY, EGL_EXTENSIONS);
    s->get_display = (PFNEGLGETPLATFORMDISPLAYEXTPROC)eglGetProcAddress("eglGetPlatformDisplayEXT");
    if (!extensions || !s->get_display)
        return true;
    s->has_surfaceless = epoxy_extension_in_string(extensions, "EGL_MESA_platform_surfaceless");
    if (epoxy_extension_in_string(extensions, "EGL_KHR_platform_gbm") ||
        epoxy_extension_in_string(extensions, "EGL_MESA_platform_gbm"))
        s->node_count = qs_gbm_find_nodes(s->nodes, MAX_NODES);
    s->device_string = (PFNEGLQUERYDEVICESTRINGEXTPROC)eglGetProcAddress("eglQueryDeviceStringEXT");
    PFNEGLQUERYDEVICESEXTPROC query = (PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT");
    EGLint count = 0;
    if (epoxy_extension_in_string(extensions, "EGL_EXT_platform_device") && query && s->device_string &&
        query(MAX_DEVICES, s->devices, &count))
        s->device_count = (uint32_t)count;
    return true;
}

/* The devices come first, then the surfaceless platform, and last GBM on each node. */
static uint32_t candidate_count(const search *s)
{
    return s->device_count + s->has_surfaceless + s->node_count;
}

/* A fall-back would only be one of the devices again, unless it may find what they did not. */
static bool is_worth_trying(const search *s, uint32_t index)
{
    return index < s->device_count ||
           (index < s->device_count + s->has_surfaceless ? !s->answers.any_works : !s->hardware_works);
}

static const char *device_file(const search *s, EGLDeviceEXT device)
{
    const char *file = s->device_string(device, EGL_DRM_RENDER_NODE_FILE_EXT);
    if (!file)
        file = s->device_string(device, EGL_DRM_DEVICE_FILE_EXT);
    return file ? file : "";
}

static qs_gl *open_display(const search *s, EGLDisplay display, qs_error *err)
{
    qs_gl *gl = qs_gl_open(display, s->first_api, err);
    if (!gl || qs_gl_works(gl) || s->last_api == s->first_api)
        return gl;
    qs_gl_free(gl);
    return qs_gl_open(display, s->last_api, err);
}

static qs_gl *open_platform(const search *s, uint32_t index, qs_error *err)
{
    const char *platform = "surfaceless", *file = "";
    qs_gbm gbm = { 0 };
    EGLDisplay display;
    if (index < s->device_count) {
        platform = "device";
        file = device_file(s, s->devices[index]);
        display = s->get_display(EGL_PLATFORM_DEVICE_EXT, s->devices[index], NULL);
    } else if (index < s->device_count + s->has_surfaceless) {
        display = s->get_display(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    } else {
        platform = "gbm";
        file = s->nodes[index - s->device_count - s->has_surfaceless];
        gbm = qs_gbm_open(file);
        display = gbm.device ? s->get_display(EGL_PLATFORM_GBM_KHR, gbm.device, NULL) : EGL_NO_DISPLAY;
    }
    qs_gl *gl = open_display(s, display, err);
    if (!gl) {
        qs_gbm_close(gbm, display);
        return NULL;
    }
    gl->gbm = gbm;
    gl->device.index = index;
    gl->device.platform = platform;
    snprintf(gl->file, sizeof gl->file, "%s", file);
    return gl;
}

static qs_gl *open_candidate(search *s, uint32_t index, qs_error *err)
{
    qs_gl *gl = open_platform(s, index, err);
    if (!gl)
        return NULL;
    s->hardware_works |= qs_gl_works(gl) && !gl->device.software;

    /* Mesa answers for a card that it cannot drive with its software renderer. Equal cards are no duplicates. */
    if (qs_gl_works(gl) && gl->device.software) {
        if (strcmp(s->software_seen, gl->renderer) == 0)
            snprintf(gl->failure, sizeof gl->failure, "it is the same software renderer as an earlier device");
        memcpy(s->software_seen, gl->renderer, sizeof s->software_seen);
    }
    qs_note_answer(&s->answers, &gl->device);
    return gl;
}

static bool explain_failure(const search *s, qs_error *err)
{
    return qs_explain_no_device(&s->answers, &s->opts, "EGL", INSTALL_ADVICE, err);
}

bool qs_gl_list_devices(const qs_gl_opts *opts, void (*found)(void *user, const qs_gl_device *device), void *user,
                        qs_error *err)
{
    search s;
    if (!begin_search(&s, opts, err))
        return false;
    for (uint32_t index = 0; index < candidate_count(&s); index++) {
        if (!is_worth_trying(&s, index))
            continue;
        qs_gl *gl = open_candidate(&s, index, err);
        if (!gl)
            return false;
        found(user, &gl->device);
        qs_gl_free(gl);
    }
    return s.answers.any_works || explain_failure(&s, err);
}

/* Starting a driver wakes its GPU and may hang, so the other devices are left alone unless this one fails. */
static qs_gl *open_by_index(search s)
{
    int64_t index = qs_wanted_index(&s.opts);
    qs_gl *gl = index >= 0 && index < s.device_count ? open_candidate(&s, (uint32_t)index, NULL) : NULL;
    if (gl && qs_device_is_wanted(&s.opts, &gl->device))
        return gl;
    qs_gl_free(gl);
    return NULL;
}

qs_gl *qs_gl_create(const qs_gl_opts *opts, qs_error *err)
{
    search s;
    if (!begin_search(&s, opts, err))
        return NULL;
    qs_gl *best = open_by_index(s);
    if (best)
        return best;
    for (uint32_t index = 0; index < candidate_count(&s) && (!best || best->device.software); index++) {
        if (!is_worth_trying(&s, index))
            continue;
        qs_gl *gl = open_candidate(&s, index, err);
        if (!gl) {
            qs_gl_free(best);
            return NULL;
        }
        bool better = qs_device_is_wanted(&s.opts, &gl->device) && (!best || !gl->device.software);
        qs_gl_free(better ? best : gl);
        best = better ? gl : best;
    }
    if (best ? qs_gl_make_current(best, err) : explain_failure(&s, err))
        return best;
    qs_gl_free(best);
    return NULL;
}
