/* -o -: YUV4MPEG2 in 4:2:0 and BT.601 at limited range, which is what ffmpeg and players assume. */
#include "common/frames/movie.h"

/* Each array gives a plane's value from red, green and blue, in 16.16 fixed point, and then its offset. */
static const int32_t luma[] = { 16829, 33039, 6416, 16 };
static const int32_t blue_difference[] = { -9714, -19070, 28784, 128 };
static const int32_t red_difference[] = { 28784, -24103, -4681, 128 };

enum { SUM_SHIFT = 16 + 2 };

/* `sums` has the red, green and blue of four pixels, so two more bits are shifted out. */
static uint8_t convert(const int32_t factors[4], const int32_t sums[3])
{
    return (uint8_t)((factors[0] * sums[0] + factors[1] * sums[1] + factors[2] * sums[2] + (factors[3] << SUM_SHIFT) +
                      (1 << (SUM_SHIFT - 1))) >>
                     SUM_SHIFT);
}

/* Writes the luma of a 2x2 block and sums its colours. An odd edge repeats its last pixel. */
static void convert_block(const qs_image *image, size_t left, size_t top, uint8_t *luma_plane, int32_t sums[3])
{
    for (size_t corner = 0; corner < 4; corner++) {
        size_t x = left + (corner % 2 && left + 1 < image->width), y = top + (corner / 2 && top + 1 < image->height);
        size_t at = y * image->width + x;
        int32_t fourfold[3];
        for (int c = 0; c < 3; c++) {
            int32_t value = over_black(image->pixels + at * 4, c);
            sums[c] += value;
            fourfold[c] = value * 4;
        }
        luma_plane[at] = convert(luma, fourfold);
    }
}

static bool encode(void *state, frame_job *job, qs_error *err)
{
    (void)state;
    const qs_image *image = &job->image;
    size_t luma_size = (size_t)image->width * image->height;
    size_t chroma_size = (size_t)((image->width + 1) / 2) * ((image->height + 1) / 2);
    if (!resize_buffer(&job->encoded, luma_size + 2 * chroma_size))
        return tool_out_of_memory(err);
    uint8_t *chroma = job->encoded.data + luma_size;
    for (size_t y = 0; y < image->height; y += 2) {
        for (size_t x = 0; x < image->width; x += 2, chroma++) {
            int32_t sums[3] = { 0 };
            convert_block(image, x, y, job->encoded.data, sums);
            chroma[0] = convert(blue_difference, sums);
            chroma[chroma_size] = convert(red_difference, sums);
        }
    }
    return true;
}

static bool append(void *state, const frame_job *job, qs_error *err)
{
    movie *self = state;
    FILE *stream = output_stream(self->out);
    if (job->position == 0) {
        if (job->image.width % 2 || job->image.height % 2)
            report_warning("most video encoders need a --size that is even both ways");
        frame_rate rate = playback_rate(self->plan, 1000000);
        fprintf(stream, "YUV4MPEG2 W%u H%u F%u:%u Ip A1:1 C420jpeg XCOLORRANGE=LIMITED\n", job->image.width,
                job->image.height, rate.frames, rate.seconds);
    }
    fputs("FRAME\n", stream);
    qs_sink sink = output_sink(self->out);
    sink.write(sink.user, job->encoded.data, job->encoded.size);
    return movie_is_sound(self, err);
}

const frame_target y4m_target = { .open = open_movie, .work = encode, .take = append, .close = close_movie };
