/* The CLIP and ANIM chunks. */
#include "qsk_fields.h"

static void unproject(const int32_t numbers[3], float step, float q[4])
{
    float a = (float)numbers[0] * step, b = (float)numbers[1] * step, c = (float)numbers[2] * step;
    float f = 2 / (1 + a * a + b * b + c * c);
    memcpy(q, (float[]){ f * a, f * b, f * c, f - 1 }, 4 * sizeof *q);
}

static float expand(int32_t code, int32_t base, int32_t value)
{
    float step = as_float((uint32_t)code << 20);
    return code ? (float)base * (step / 8) + (float)value * step : as_float((uint32_t)base + (uint32_t)value);
}

static void expand_rotation(int32_t code, const int32_t base[3], const int32_t values[3], float q[4])
{
    float relative[4];
    unproject(base, as_float((uint32_t)code << 20) / 8, q);
    unproject(values, as_float((uint32_t)code << 20), relative);
    multiply(q, relative, q);
}

/* A track is a joint's row of the twelve columns: moving, three step codes, and eight bases. */
static void make_key(const int32_t track[12], const int32_t values[8], qsk_transform *key)
{
    const int32_t *base = track + 4;
    float channels[8];
    for (int c = 0; c < 8; c++)
        channels[c] = expand(track[1 + (c >= 4) + (c >= 7)], base[c], values[c]);
    if (track[1])
        expand_rotation(track[1], base, values, channels);
    memcpy(key, channels, sizeof *key);
}

static void read_segment(reader *r, qsk_clip *clip, int32_t *const columns[12], size_t first, uint32_t frames)
{
    for (uint32_t j = 0; j < clip->joint_count && !r->error; j++) {
        int32_t track[12], channels[8][32] = { { 0 } }, values[8];
        for (int i = 0; i < 12; i++)
            track[i] = columns[i][j];
        for (int c = 0; c < 8; c++)
            if (track[0] >> c & 1)
                fill_column(r, channels[c], frames);
        for (uint32_t f = 0; f < frames; f++) {
            for (int c = 0; c < 8; c++)
                values[c] = channels[c][f];
            make_key(track, values, &clip->keys[(first + f) * clip->joint_count + j]);
        }
    }
}

static void read_hierarchy(reader *r, const qsk_model *m, qsk_clip *clip, uint32_t own_count)
{
    clip->joint_count = own_count;
    if (clip->joint_count) {
        clip->parents = parents_column(r, clip->joint_count);
        clip->drivers = column(r, m->joint_count, 0, clip->joint_count);
        const int32_t *namesakes = column(r, clip->joint_count, -1, m->joint_count);
        for (uint32_t j = 0; namesakes && j < clip->joint_count; j++)
            if (namesakes[j] < 0)
                string(r);
        return;
    }
    int32_t *parents = allocate(r, m->joint_count, 2 * sizeof *parents);
    for (uint32_t j = 0; parents && j < m->joint_count; j++) {
        parents[j] = m->joints[j].parent;
        parents[m->joint_count + j] = (int32_t)j;
    }
    clip->joint_count = m->joint_count;
    clip->parents = parents;
    clip->drivers = parents ? parents + m->joint_count : NULL;
}

static void read_bounds(reader *r, qsk_clip *clip)
{
    for (int i = 0; i < 6; i++)
        clip->bounds[i] = as_float(u32(r));
}

static void read_frames(reader *r, const qsk_model *m, qsk_clip *clip)
{
    clip->frame_rate = f64(r);
    clip->frame_count = u32(r);
    clip->duration = (clip->frame_count - 1) / clip->frame_rate;
    uint32_t length = (uint32_t)integer(r, 1);
    read_bounds(r, clip);
    read_hierarchy(r, m, clip, u32(r));
    if (clip->frame_count < 1 || length < 1 || length > 32) {
        require(r, 0, "a clip has no frames, or segments of a bad length");
        return;
    }
    int32_t *columns[12];
    for (int i = 0; i < 12; i++)
        columns[i] = column(r, clip->joint_count, INT64_MIN, INT64_MAX);
    column(r, (clip->frame_count - 1) / length + 1, 0, INT32_MAX); /* the sizes are only for seeking */
    clip->keys = allocate(r, (uint64_t)clip->frame_count * clip->joint_count, sizeof *clip->keys);
    for (uint64_t at = 0; clip->keys && at < clip->frame_count; at += length)
        read_segment(r, clip, columns, at,
                     clip->frame_count - at < length ? (uint32_t)(clip->frame_count - at) : length);
}

/* A curve's row of the eleven columns. */
typedef struct curve_head {
    int32_t target, property, interpolation, timeline, moving, step, slope_step, base[4];
} curve_head;

static void read_keys(reader *r, const curve_head *h, qsk_curve *curve)
{
    static const int channel_counts[] = { 4, 3, 3, 1, 1 };
    int projected = h->property == QSK_ROTATION && h->interpolation != QSK_CUBIC && h->step;
    const int32_t *columns[4][3] = { { NULL } };
    for (int c = 0; c < channel_counts[h->property] - projected; c++)
        for (int part = 0; part < 3; part++)
            if (h->moving >> c & 1 && (part == 1 || h->interpolation == QSK_CUBIC))
                columns[c][part] = column(r, curve->key_count, INT64_MIN, INT64_MAX);
    curve->keys = allocate(r, curve->key_count, sizeof *curve->keys);
    for (uint32_t k = 0; curve->keys && k < curve->key_count; k++) {
        for (int part = 0; part < 3; part++) {
            int32_t values[4];
            for (int c = 0; c < 4; c++) {
                int from = h->property > QSK_MORPH ? 0 : c;
                values[c] = columns[from][part] ? columns[from][part][k] : 0;
                curve->keys[k][part][c] = part != 1 ? expand(h->slope_step, 0, values[c])
                                                    : expand(h->step, h->base[from], values[c]) +
                                                          (float)(curve->property == QSK_SCALE && h->step);
            }
            if (projected && part == 1)
                expand_rotation(h->step, h->base, values, curve->keys[k][1]);
        }
    }
}

static void read_curves(reader *r, const qsk_model *m, qsk_clip *clip)
{
    static const float start = 0;
    clip->duration = f64(r);
    read_bounds(r, clip);
    read_hierarchy(r, m, clip, 0);
    uint32_t line_count = u32(r);
    const int32_t *key_counts = column(r, line_count, 2, INT32_MAX);
    const float **lines = allocate(r, line_count, sizeof *lines);
    for (uint32_t i = 0; key_counts && lines && i < line_count; i++)
        lines[i] = reals(r, (uint32_t)key_counts[i], 1);
    clip->curve_count = u32(r);
    clip->curves = allocate(r, clip->curve_count, sizeof *clip->curves);
    curve_head *heads = allocate(r, clip->curve_count, sizeof *heads);
    for (size_t field = 0; field < sizeof *heads / sizeof(int32_t); field++) {
        const int32_t *values = column(r, clip->curve_count, INT64_MIN, INT64_MAX);
        for (uint32_t i = 0; heads && values && i < clip->curve_count; i++)
            memcpy((char *)&heads[i] + field * sizeof *values, &values[i], sizeof *values);
    }
    for (uint32_t i = 0; heads && clip->curves && key_counts && lines && i < clip->curve_count; i++) {
        const curve_head *h = &heads[i];
        require(r,
                (uint32_t)h->property <= QSK_MORPH + 1 && (!h->moving || (uint32_t)h->timeline < line_count) &&
                    (uint32_t)h->target < (h->property == QSK_MORPH ? m->morph_count : m->joint_count),
                "an index or a count is out of range");
        if (r->error)
            return;
        clip->curves[i] = (qsk_curve){ (uint32_t)h->target,
                                       h->property > QSK_MORPH ? QSK_SCALE : (uint32_t)h->property,
                                       (uint32_t)h->interpolation,
                                       h->moving ? (uint32_t)key_counts[h->timeline] : 1,
                                       h->moving ? lines[h->timeline] : &start,
                                       NULL };
        read_keys(r, h, &clip->curves[i]);
    }
}

void qsk_read_clip(reader *r, qsk_model *m)
{
    qsk_clip *clip = &m->clips[m->clip_count++];
    clip->name = string(r);
    (r->tag[0] == 'A' ? read_curves : read_frames)(r, m, clip);
}
