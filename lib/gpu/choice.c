#include "gpu/choice.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/base/error.h"

/* A longer number is part of a renderer's name, such as 4090. */
enum { MAX_INDEX_DIGITS = 2 };

int64_t qs_wanted_index(const qs_gl_opts *opts)
{
    const char *name = opts->device;
    size_t digits = name ? strspn(name, "0123456789") : 0;
    return digits > 0 && digits <= MAX_INDEX_DIGITS && name[digits] == '\0' ? strtol(name, NULL, 10) : -1;
}

bool qs_device_is_wanted(const qs_gl_opts *opts, const qs_gl_device *device)
{
    if (*device->failure || (device->software && (opts->flags & QS_GL_REQUIRE_HARDWARE)))
        return false;
    if (qs_wanted_index(opts) >= 0)
        return qs_wanted_index(opts) == device->index;
    return !opts->device || strcasestr(device->renderer, opts->device);
}

void qs_note_answer(qs_device_answers *answers, const qs_gl_device *device)
{
    size_t used = strlen(answers->text);
    answers->any_works |= !*device->failure;
    snprintf(answers->text + used, sizeof answers->text - used, "%sdevice %u: %s%s", used ? "; " : "", device->index,
             *device->failure ? device->failure : device->renderer, device->software ? ", a software renderer" : "");
}

bool qs_explain_no_device(const qs_device_answers *answers, const qs_gl_opts *opts, const char *api, const char *advice,
                          qs_error *err)
{
    if (!answers->any_works)
        return qs_fail(err, QS_ERR_DEVICE, "no usable %s device: %s. %s", api,
                       *answers->text ? answers->text : "no driver was found", advice);
    if (opts->device)
        return qs_fail(err, QS_ERR_DEVICE, "no usable %s%s device matches \"%s\": %s",
                       opts->flags & QS_GL_REQUIRE_HARDWARE ? "hardware " : "", api, opts->device, answers->text);
    return qs_fail(
        err, QS_ERR_DEVICE,
        "no hardware %s device: %s. Install the GPU's driver; a container needs /dev/dri, or for NVIDIA "
        "NVIDIA_DRIVER_CAPABILITIES=graphics and the driver's JSON file (10_nvidia.json for EGL, nvidia_icd.json "
        "for Vulkan)",
        api, answers->text);
}
