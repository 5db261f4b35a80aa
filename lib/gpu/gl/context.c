/* A context on one EGL display. */
#include "gpu/gl/context.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool refuse(qs_gl *gl, const char *what)
{
    static const char *const names[] = { "no error",      "not initialized", "bad access",  "out of memory",
                                         "bad attribute", "bad config",      "bad context", "bad current surface",
                                         "bad display",   "bad match",       "bad pixmap",  "bad window",
                                         "bad parameter", "bad surface",     "context lost" };
    size_t code = (size_t)(eglGetError() - EGL_SUCCESS);
    snprintf(gl->failure, sizeof gl->failure, "%s (EGL: %s)", what, code < QS_COUNT(names) ? names[code] : "unknown");
    return false;
}

static EGLenum egl_api(const qs_gl *gl)
{
    return gl->device.api == QS_GL_ES ? EGL_OPENGL_ES_API : EGL_OPENGL_API;
}

static EGLContext try_version(const qs_gl *gl, EGLConfig config, EGLint version, bool report_resets)
{
    bool es = gl->device.api == QS_GL_ES;
    EGLint attributes[9] = { EGL_CONTEXT_MAJOR_VERSION, version / 10, EGL_CONTEXT_MINOR_VERSION, version % 10 };
    EGLint *next = attributes + 4;
    if (!es) {
        *next++ = EGL_CONTEXT_OPENGL_PROFILE_MASK;
        *next++ = EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT;
    }
    if (report_resets) {
        *next++ =
            es ? EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY_EXT : EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY;
        *next++ = EGL_LOSE_CONTEXT_ON_RESET;
    }
    *next = EGL_NONE;
    return eglCreateContext(gl->display, config, EGL_NO_CONTEXT, attributes);
}

static bool create_context(qs_gl *gl)
{
    bool es = gl->device.api == QS_GL_ES;
    /* The default surface type is a window, which a headless display does not have. */
    const EGLint wanted[] = { EGL_SURFACE_TYPE, 0, EGL_RENDERABLE_TYPE, es ? EGL_OPENGL_ES3_BIT : EGL_OPENGL_BIT,
                              EGL_NONE };
    EGLConfig config = EGL_NO_CONFIG_KHR;
    EGLint count = 0;
    if (!eglChooseConfig(gl->display, wanted, &config, 1, &count) || count == 0)
        config = EGL_NO_CONFIG_KHR;

    /* Some drivers give exactly the version that is asked for, so the one with compute shaders goes first. */
    const EGLint versions[] = { es ? 31 : 43, es ? 30 : 33 };
    for (size_t attempt = 0; attempt < 2 * QS_COUNT(versions) && !gl->context; attempt++)
        gl->context = try_version(gl, config, versions[attempt / 2], attempt % 2 == 0);
    return gl->context || refuse(gl, es ? "it has no OpenGL ES 3.0" : "it has no OpenGL 3.3 core profile");
}

static void copy_string(char *to, size_t capacity, GLenum name)
{
    const char *text = (const char *)glGetString(name);
    snprintf(to, capacity, "%s", text ? text : "");
}

static bool is_software(const char *renderer)
{
    static const char *const names[] = { "llvmpipe",    "softpipe", "lavapipe",    "swrast",
                                         "SwiftShader", "software", "Basic Render" };
    for (size_t i = 0; i < QS_COUNT(names); i++)
        if (strcasestr(renderer, names[i]))
            return true;
    return false;
}

static bool start(qs_gl *gl)
{
    if (gl->display == EGL_NO_DISPLAY)
        return refuse(gl, "it has no display");
    if (!eglInitialize(gl->display, NULL, NULL))
        return refuse(gl, "its driver did not start");
    if (!eglBindAPI(egl_api(gl)))
        return refuse(gl, "its driver does not offer this API");
    if (!create_context(gl))
        return false;
    if (!qs_gl_make_current(gl, NULL))
        return refuse(gl, "it cannot draw without a surface");

    copy_string(gl->renderer, sizeof gl->renderer, GL_RENDERER);
    copy_string(gl->vendor, sizeof gl->vendor, GL_VENDOR);
    copy_string(gl->version, sizeof gl->version, GL_VERSION);
    gl->device.gl_version = (uint32_t)(qs_gl_integer(GL_MAJOR_VERSION) * 10 + qs_gl_integer(GL_MINOR_VERSION));
    gl->device.software = is_software(gl->renderer);

    glGenRenderbuffers(1, &gl->renderbuffer);
    glBindRenderbuffer(GL_RENDERBUFFER, gl->renderbuffer);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, 1, 1);
    glGenFramebuffers(1, &gl->framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, gl->framebuffer);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, gl->renderbuffer);
    glViewport(0, 0, 1, 1);
    return glCheckFramebufferStatus(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE ||
           refuse(gl, "it cannot draw to a framebuffer object");
}

qs_gl *qs_gl_open(EGLDisplay display, int32_t api, qs_error *err)
{
    qs_gl *gl = calloc(1, sizeof *gl);
    if (!gl) {
        qs_error_set(err, QS_ERR_MEMORY, "out of memory");
        return NULL;
    }
    gl->display = display;
    gl->device = (qs_gl_device){ .api = api,
                                 .file = gl->file,
                                 .renderer = gl->renderer,
                                 .vendor = gl->vendor,
                                 .version = gl->version,
                                 .failure = gl->failure };
    start(gl);
    return gl;
}

/* Any display but GBM's stays initialised: a process has one for each device, so ending it would end others' contexts
 * too. */
void qs_gl_free(qs_gl *gl)
{
    if (gl && gl->context) {
        if (eglGetCurrentContext() == gl->context)
            eglMakeCurrent(gl->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
        eglDestroyContext(gl->display, gl->context);
    }
    if (gl)
        qs_gbm_close(gl->gbm, gl->display);
    free(gl);
}

const qs_gl_device *qs_gl_describe(const qs_gl *gl)
{
    return &gl->device;
}

bool qs_gl_make_current(qs_gl *gl, qs_error *err)
{
    if (eglGetCurrentContext() == gl->context ||
        (eglBindAPI(egl_api(gl)) && eglMakeCurrent(gl->display, EGL_NO_SURFACE, EGL_NO_SURFACE, gl->context)))
        return true;
    return qs_fail(err, QS_ERR_DEVICE, "the EGL context is lost, or is current on another thread");
}

/* Some drivers go on taking commands after a reset, with no error, until they are asked. */
static bool was_reset(void)
{
    bool can_ask =
        epoxy_gl_version() >= (epoxy_is_desktop_gl() ? 45 : 32) || epoxy_has_gl_extension("GL_KHR_robustness");
    return can_ask && glGetGraphicsResetStatus() != GL_NO_ERROR;
}

bool qs_gl_check(const char *doing, qs_error *err)
{
    GLenum code = glGetError();
    if (code == GL_NO_ERROR && was_reset())
        code = GL_CONTEXT_LOST;
    if (code == GL_NO_ERROR)
        return true;
    /* Bounded, since a lost context may answer with an error for ever. */
    for (int i = 0; i < 16 && glGetError() != GL_NO_ERROR; i++)
        continue;
    if (code == GL_CONTEXT_LOST)
        return qs_fail(err, QS_ERR_DEVICE, "the GL context was lost while %s", doing);
    if (code == GL_OUT_OF_MEMORY)
        return qs_fail(err, QS_ERR_DEVICE, "the GL device ran out of memory while %s", doing);
    return qs_fail(err, QS_ERR_DEVICE, "GL error 0x%04x while %s", code, doing);
}
