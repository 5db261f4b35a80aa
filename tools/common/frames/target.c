#include "common/frames/target.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool resize_buffer(byte_buffer *buffer, size_t size)
{
    if (size > buffer->capacity) {
        size_t capacity = size + size / 2;
        uint8_t *data = realloc(buffer->data, capacity);
        if (!data)
            return false;
        buffer->data = data;
        buffer->capacity = capacity;
    }
    buffer->size = size;
    return true;
}

static bool append(void *user, const void *data, size_t size)
{
    byte_buffer *buffer = user;
    if (!resize_buffer(buffer, buffer->size + size))
        return false;
    memcpy(buffer->data + buffer->size - size, data, size);
    return true;
}

uint32_t png_flags(const frame_options *options)
{
    return options->background[3] < 1 ? 0 : QS_PNG_NO_ALPHA;
}

bool encode_png(const frame_options *options, const qs_image *image, byte_buffer *buffer, qs_error *err)
{
    buffer->size = 0;
    return qs_image_write_png(image, png_flags(options), (qs_sink){ append, buffer }, NULL) || tool_out_of_memory(err);
}

/* The fraction is found by continued fractions, which recover 30000/1001 from its decimals. */
frame_rate playback_rate(const frame_plan *plan, uint32_t largest)
{
    double rate = fmin(fmax(plan->options->fps / (double)plan->step, 1.0 / largest), largest), rest = rate;
    double frames = 1, seconds = 0, earlier_frames = 0, earlier_seconds = 1;
    while (fabs(frames - rate * seconds) > 1e-9 * frames) {
        double whole = floor(rest + 1e-9);
        double next_frames = whole * frames + earlier_frames, next_seconds = whole * seconds + earlier_seconds;
        if (next_frames > largest || next_seconds > largest || whole < 0)
            break;
        earlier_frames = frames;
        earlier_seconds = seconds;
        frames = next_frames;
        seconds = next_seconds;
        rest = 1 / (rest - whole);
    }
    return (frame_rate){ (uint32_t)fmax(frames, 1), (uint32_t)fmax(seconds, 1) };
}
