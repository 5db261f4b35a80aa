/* The CLIP and ANIM chunks. */
#include <math.h>

#include "export/qsk/chunks.h"

/* The box that was found, rounded outward. The source's own is left out: exporters often get it wrong. */
static void put_bounds(qsk_output *out, qsk_box box)
{
    if (box.low[0] > box.high[0])
        box = (qsk_box){ { 0, 0, 0 }, { 0, 0, 0 } };
    for (int i = 0; i < 6; i++) {
        double side = i < 3 ? box.low[i] : box.high[i - 3], outward = i < 3 ? -1 : 1;
        float rounded = (float)side;
        qs_qsk_put_f32(out, (side - rounded) * outward > 0 ? nextafterf(rounded, (float)outward * INFINITY) : rounded);
    }
}

static bool has_own_joints(const qs_model *model, const qs_clip_data *clip)
{
    bool same = clip->joint_count == model->info.joint_count;
    for (uint32_t j = 0; same && j < clip->joint_count; j++)
        same = clip->drivers[j] == j && clip->parents[j] == model->joints[j].parent &&
               strcmp(clip->joint_names[j], model->joints[j].name) == 0;
    return !same;
}

static void put_hierarchy(qsk_output *out, const qs_model *model, const qs_clip_data *clip)
{
    int32_t *namesakes = qs_qsk_output_scratch(out, clip->joint_count, sizeof *namesakes);
    if (!namesakes)
        return;
    for (uint32_t j = 0; j < clip->joint_count; j++)
        namesakes[j] = qs_model_find_joint(model, clip->joint_names[j]);
    qs_qsk_put_column(out, clip->parents, clip->joint_count, QSK_DELTAS);
    qs_qsk_put_column(out, (const int32_t *)clip->drivers, model->info.joint_count, QSK_DELTAS);
    qs_qsk_put_column(out, namesakes, clip->joint_count, QSK_DELTAS);
    for (uint32_t j = 0; j < clip->joint_count; j++)
        if (namesakes[j] < 0)
            qs_qsk_put_string(out, clip->joint_names[j]);
}

static void put_table(qsk_output *out, const void *structs, uint32_t count, size_t fields)
{
    for (size_t field = 0; field < fields; field++)
        qs_qsk_put_integers(out, (const int32_t *)structs + field, fields * sizeof(int32_t), count, QSK_AS_IS);
}

static void put_segment(qsk_output *out, const qs_clip_data *clip, const qsk_track *tracks, uint32_t first_frame)
{
    uint32_t count = qsk_run_length(clip, first_frame);
    for (uint32_t j = 0; j < clip->joint_count; j++) {
        int32_t values[QSK_CHANNELS * QSK_RUN];
        if (!tracks[j].moving)
            continue;
        qs_qsk_round_keys(clip, j, &tracks[j], first_frame, count, values);
        for (int c = 0; c < QSK_CHANNELS; c++)
            if (tracks[j].moving >> c & 1)
                qs_qsk_put_column(out, values + c * QSK_RUN, count, QSK_DELTAS);
    }
    qs_qsk_put_room(out, 0); /* the next starts on a byte */
}

static void put_segments(qsk_output *out, const qs_clip_data *clip, const qsk_track *tracks)
{
    uint32_t count = (clip->info.frame_count - 1) / QSK_RUN + 1;
    int32_t *sizes = qs_qsk_output_scratch(out, count, sizeof *sizes);
    qsk_output segments = qsk_chunk_output(out, out->coding);
    for (uint32_t s = 0; sizes && s < count; s++) {
        size_t start = segments.bytes.count;
        put_segment(&segments, clip, tracks, s * QSK_RUN);
        sizes[s] = (int32_t)(segments.bytes.count - start);
    }
    qs_qsk_put_column(out, sizes, count, QSK_AS_IS);
    qs_qsk_put_output(out, &segments);
    qs_qsk_output_release(&segments);
}

static void put_keyframes(qsk_output *out, const qs_model *model, const qs_clip_data *clip,
                          const qsk_rounded_clip *rounded)
{
    qs_qsk_put_f64(out, clip->info.frame_rate);
    qs_qsk_put_unsigned(out, clip->info.frame_count, 4);
    qs_qsk_put_unsigned(out, QSK_RUN, 1);
    put_bounds(out, rounded->bounds);
    bool own_joints = has_own_joints(model, clip);
    qs_qsk_put_unsigned(out, own_joints ? clip->joint_count : 0, 4);
    if (own_joints)
        put_hierarchy(out, model, clip);
    put_table(out, rounded->tracks, clip->joint_count, QSK_TRACK_FIELDS);
    put_segments(out, clip, rounded->tracks);
}

/* Writes the timelines of the curves that move, and gives each head the number of its timeline. */
static void put_timelines(qsk_output *out, const qs_clip_data *clip, qsk_curve *heads)
{
    qs_curve *lines = qs_qsk_output_scratch(out, (size_t)clip->curve_count + 1, sizeof *lines);
    int32_t count = 0;
    if (!lines)
        return;
    for (uint32_t first = 0, end; first < clip->curve_count; first = end) {
        bool used = false;
        end = qsk_timeline_end(clip, first);
        for (uint32_t i = first; i < end; i++) {
            heads[i].timeline = heads[i].moving ? count : -1;
            used |= heads[i].moving != 0;
        }
        if (used)
            lines[count++] = clip->curves[first];
    }
    qs_qsk_put_unsigned(out, (uint32_t)count, 4);
    qs_qsk_put_integers(out, &lines->key_count, sizeof *lines, (size_t)count, QSK_AS_IS);
    for (int32_t i = 0; i < count; i++)
        qs_qsk_put_tuples(out, lines[i].times, 1, lines[i].key_count, 0, QSK_DELTAS);
}

static void put_curves(qsk_output *out, const qs_clip_data *clip, const qsk_rounded_clip *rounded)
{
    qs_qsk_put_f64(out, clip->info.duration);
    put_bounds(out, rounded->bounds);
    put_timelines(out, clip, rounded->heads);
    qsk_curve *kept = qs_qsk_output_scratch(out, (size_t)clip->curve_count + 1, sizeof *kept);
    uint32_t kept_count = 0;
    if (!kept)
        return;
    for (uint32_t i = 0; i < clip->curve_count; i++)
        if (rounded->heads[i].target != QSK_LEFT_OUT)
            kept[kept_count++] = rounded->heads[i];
    qs_qsk_put_unsigned(out, kept_count, 4);
    put_table(out, kept, kept_count, QSK_CURVE_FIELDS);
    for (uint32_t i = 0; i < clip->curve_count; i++) {
        const qsk_curve *head = &rounded->heads[i];
        size_t parts = qsk_columns_a_channel(head), count = clip->curves[i].key_count;
        for (size_t column = 0; column < parts * qsk_channel_count(head); column++)
            if (head->moving >> column / parts & 1)
                qs_qsk_put_column(out, rounded->columns[i] + column * count, count, QSK_DELTAS);
    }
}

void qs_qsk_put_clip(qsk_output *file, qsk_coding coding, const qs_model *model, const qs_clip_data *clip,
                     const qsk_rounded_clip *rounded)
{
    qsk_output out = qsk_chunk_output(file, coding);
    qs_qsk_put_string(&out, clip->info.name);
    if (qsk_has_curves(clip))
        put_curves(&out, clip, rounded);
    else
        put_keyframes(&out, model, clip, rounded);
    qs_qsk_put_chunk(file, qsk_has_curves(clip) ? QSK_ANIM : QSK_CLIP, &out);
}
