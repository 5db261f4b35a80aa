/* The places that frames go. Each is a set of functions, which the writer calls for every frame that it wants. */
#ifndef QS_TOOLS_FRAMES_TARGET_H
#define QS_TOOLS_FRAMES_TARGET_H

#include "common/allocate.h"
#include "common/frames/frames.h"

/* Grows to the largest frame and is then reused. */
typedef struct byte_buffer {
    uint8_t *data;
    size_t size, capacity;
} byte_buffer;

/* One frame on its way from the painter to the targets. */
typedef struct frame_job {
    uint64_t index;    /* in the whole run */
    uint64_t position; /* among the frames of the plan */
    qs_image image;
    byte_buffer encoded; /* for the -o target */
    char change[256];    /* how it differs from the stored frame; empty if it does not */
} frame_job;

typedef struct frame_target {
    void *(*open)(const frame_plan *plan, qs_error *err);
    /* How far apart the positions that `work` wants are. With NULL, it wants every frame. */
    uint64_t (*stride)(const void *self);
    /* Runs on several threads at once, in any order. */
    bool (*work)(void *self, frame_job *job, qs_error *err);
    /* Runs on one thread, in the order of the frames. May be NULL. */
    bool (*take)(void *self, const frame_job *job, qs_error *err);
    /* Frees it, keeping its output only if `complete`. Reports its own failures, and returns the exit status. */
    int (*close)(void *self, bool complete);
} frame_target;

extern const frame_target folder_target, apng_target, y4m_target, sheet_target, expect_target;

/* The target that -o names, or NULL without one. */
const frame_target *output_target(const frame_options *options);

/* Sets the size, keeping the contents. */
bool resize_buffer(byte_buffer *buffer, size_t size);
/* Replaces the buffer's contents. The PNG has alpha unless the background is opaque. */
bool encode_png(const frame_options *options, const qs_image *image, byte_buffer *buffer, qs_error *err);
uint32_t png_flags(const frame_options *options);

/* Frames a second after --every, as the nearest fraction whose terms are from 1 to `largest`. */
typedef struct frame_rate {
    uint32_t frames, seconds;
} frame_rate;
frame_rate playback_rate(const frame_plan *plan, uint32_t largest);

/* A channel as it shows over black. */
static inline int over_black(const uint8_t *pixel, int channel)
{
    return (pixel[channel] * pixel[3] + 127) / 255;
}

#endif
