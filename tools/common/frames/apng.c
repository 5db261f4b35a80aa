/* -o FILE.apng. libpng does not write APNG, but its frames are plain PNG data under other chunk names. */
#include <arpa/inet.h>
#include <string.h>
#include <zlib.h>

#include "common/frames/movie.h"

enum { SIGNATURE_AND_HEADER_BYTES = 33, CHUNK_FRAMING_BYTES = 12 };

static void put_bytes(movie *self, const void *data, size_t size, uLong *checksum)
{
    if (!size)
        return;
    qs_sink sink = output_sink(self->out);
    sink.write(sink.user, data, size);
    if (checksum)
        *checksum = crc32(*checksum, data, (uInt)size);
}

static void put_word(movie *self, uint32_t word, uLong *checksum)
{
    word = htonl(word);
    put_bytes(self, &word, sizeof word, checksum);
}

/* A chunk of 32-bit words followed by bytes. */
static void put_chunk(movie *self, const char *type, const uint32_t *words, uint32_t word_count, const void *data,
                      uint32_t size)
{
    uLong checksum = 0;
    put_word(self, word_count * 4 + size, NULL);
    put_bytes(self, type, 4, &checksum);
    for (uint32_t i = 0; i < word_count; i++)
        put_word(self, words[i], &checksum);
    put_bytes(self, data, size, &checksum);
    put_word(self, (uint32_t)checksum, NULL);
}

static void put_frame_control(movie *self, const qs_image *image)
{
    frame_rate rate = playback_rate(self->plan, UINT16_MAX);
    uint32_t words[] = { self->sequence++, image->width, image->height, 0, 0, rate.seconds << 16 | rate.frames };
    static const uint8_t keep_and_replace[] = { 0, 0 }; /* the ways to dispose and to blend */
    put_chunk(self, "fcTL", words, COUNT_OF(words), keep_and_replace, sizeof keep_and_replace);
}

static void put_frame_data(movie *self, const frame_job *job)
{
    uint32_t size;
    for (size_t at = SIGNATURE_AND_HEADER_BYTES; at < job->encoded.size; at += size + CHUNK_FRAMING_BYTES) {
        const uint8_t *chunk = job->encoded.data + at;
        memcpy(&size, chunk, sizeof size);
        size = ntohl(size);
        if (memcmp(chunk + 4, "IDAT", 4) != 0)
            continue;
        if (job->position == 0)
            put_chunk(self, "IDAT", NULL, 0, chunk + 8, size);
        else
            put_chunk(self, "fdAT", (uint32_t[]){ self->sequence++ }, 1, chunk + 8, size);
    }
}

static bool encode(void *state, frame_job *job, qs_error *err)
{
    return encode_png(((const movie *)state)->plan->options, &job->image, &job->encoded, err);
}

static bool append(void *state, const frame_job *job, qs_error *err)
{
    movie *self = state;
    uint64_t count = frames_in_cycle(self->plan);
    if (job->position == count)
        return true;
    if (job->position == 0) {
        put_bytes(self, job->encoded.data, SIGNATURE_AND_HEADER_BYTES, NULL);
        uint32_t frames_and_endless_plays[] = { (uint32_t)count, 0 };
        put_chunk(self, "acTL", frames_and_endless_plays, 2, NULL, 0);
    }
    put_frame_control(self, &job->image);
    put_frame_data(self, job);
    if (job->position + 1 == count)
        put_chunk(self, "IEND", NULL, 0, NULL, 0);
    return movie_is_sound(self, err);
}

const frame_target apng_target = { .open = open_movie, .work = encode, .take = append, .close = close_movie };
