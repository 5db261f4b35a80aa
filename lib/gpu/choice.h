/* How a user's options pick a device, which is the same for EGL and for Vulkan. */
#ifndef QS_GPU_CHOICE_H
#define QS_GPU_CHOICE_H

#include "qskin/gl.h"

/* The index that the options name, or -1 if they name none. */
int64_t qs_wanted_index(const qs_gl_opts *opts);
bool qs_device_is_wanted(const qs_gl_opts *opts, const qs_gl_device *device);

/* What each device that was tried has answered. Start from zeros. */
typedef struct qs_device_answers {
    bool any_works;
    char text[640];
} qs_device_answers;

void qs_note_answer(qs_device_answers *answers, const qs_gl_device *device);
/* Fails with the reason why no device was taken. `api` is "EGL" or "Vulkan", and `advice` says what to install. */
bool qs_explain_no_device(const qs_device_answers *answers, const qs_gl_opts *opts, const char *api, const char *advice,
                          qs_error *err);

#endif
