/* A driver with only the GBM platform. There is no such device here, so Mesa's surfaceless display plays the part, and
 * the link wraps glob and dlsym to supply a render node and its GBM device. */
#include "support/support.h"

#include <dlfcn.h>
#include <epoxy/egl.h>
#include <glob.h>
#include <link.h>
#include <string.h>

#include "qskin/gl.h"

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names for wrapped functions */
int __real_glob(const char *pattern, int flags, int (*on_error)(const char *, int), glob_t *found);
int __wrap_glob(const char *pattern, int flags, int (*on_error)(const char *, int), glob_t *found);
void *__real_dlsym(void *library, const char *name);
void *__wrap_dlsym(void *library, const char *name);

static int gbm_devices;
static PFNEGLQUERYSTRINGPROC real_query;
static PFNEGLGETPROCADDRESSPROC real_address;

static void *create_device(int file)
{
    assert_true(file >= 0);
    gbm_devices++;
    return &gbm_devices;
}

static void destroy_device(void *device)
{
    --*(int *)device;
}

int __wrap_glob(const char *pattern, int flags, int (*on_error)(const char *, int), glob_t *found)
{
    return __real_glob(strstr(pattern, "renderD") ? "/dev/null" : pattern, flags, on_error, found);
}

void *__wrap_dlsym(void *library, const char *name)
{
    void *(*create)(int) = create_device;
    void (*destroy)(void *) = destroy_device;
    if (strcmp(name, "gbm_create_device") == 0)
        return *(void **)&create;
    return strcmp(name, "gbm_device_destroy") == 0 ? *(void **)&destroy : __real_dlsym(library, name);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static const char *query_string(EGLDisplay display, EGLint name)
{
    return display == EGL_NO_DISPLAY && name == EGL_EXTENSIONS ? "EGL_EXT_platform_base EGL_KHR_platform_gbm"
                                                               : real_query(display, name);
}

static EGLDisplay get_display(EGLenum platform, void *native, const EGLint *attributes)
{
    assert_true(platform == EGL_PLATFORM_GBM_KHR && native == &gbm_devices);
    PFNEGLGETPLATFORMDISPLAYEXTPROC real = (PFNEGLGETPLATFORMDISPLAYEXTPROC)real_address("eglGetPlatformDisplayEXT");
    return real(EGL_PLATFORM_SURFACELESS_MESA, NULL, attributes);
}

static __eglMustCastToProperFunctionPointerType address_of(const char *name)
{
    return strcmp(name, "eglGetPlatformDisplayEXT") == 0 ? (__eglMustCastToProperFunctionPointerType)get_display
                                                         : real_address(name);
}

/* A driver that is unloaded leaves a few blocks, which LeakSanitizer would call leaks. */
static int keep_loaded(struct dl_phdr_info *library, size_t size, void *unused)
{
    (void)size;
    (void)unused;
    dlopen(library->dlpi_name, RTLD_LAZY | RTLD_NOLOAD);
    return 0;
}

static void gbm_is_used_where_there_is_no_other_platform(void **state)
{
    (void)state;
    /* libepoxy's pointers hold the driver's functions only after their first calls. */
    eglQueryString(EGL_NO_DISPLAY, EGL_EXTENSIONS);
    eglGetProcAddress("eglGetPlatformDisplayEXT");
    real_query = eglQueryString;
    real_address = eglGetProcAddress;
    eglQueryString = query_string;
    eglGetProcAddress = address_of;

    qs_error err;
    qs_gl *gl = qs_gl_create(NULL, &err);
    if (!gl)
        fail_msg("%s", err.message);
    assert_string_equal(qs_gl_describe(gl)->platform, "gbm");
    assert_string_equal(qs_gl_describe(gl)->file, "/dev/null");
    assert_true(qs_gl_check("testing", &err) && gbm_devices == 1);
    dl_iterate_phdr(keep_loaded, NULL);
    qs_gl_free(gl);
    assert_int_equal(gbm_devices, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(gbm_is_used_where_there_is_no_other_platform) };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
