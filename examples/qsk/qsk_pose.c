#include <math.h>
#include <string.h>

#include "qsk_reader.h"

static void slerp(const float a[4], const float b[4], float t, float out[4])
{
    double dot = 0;
    for (int i = 0; i < 4; i++)
        dot += (double)a[i] * b[i];
    double angle = acos(fmin(fabs(dot), 1)), from = 1 - t, to = t;
    if (angle > 1e-6) {
        from = sin(from * angle) / sin(angle);
        to = sin(to * angle) / sin(angle);
    }
    for (int i = 0; i < 4; i++)
        out[i] = (float)(from * a[i] + copysign(to, dot) * b[i]);
}

static void sample_curve(const qsk_curve *curve, double time, float value[4])
{
    uint32_t k = 0;
    while (k + 1 < curve->key_count && curve->times[k + 1] <= (float)time)
        k++;
    float(*a)[4] = curve->keys[k];
    memcpy(value, a[1], sizeof a[1]);
    if (k + 1 == curve->key_count || time <= curve->times[k] || curve->interpolation == QSK_STEP)
        return;
    float(*b)[4] = curve->keys[k + 1];
    float span = curve->times[k + 1] - curve->times[k], t = (float)((time - curve->times[k]) / span), u = 1 - t;
    for (int i = 0; i < 4; i++)
        value[i] += curve->interpolation == QSK_CUBIC
                        ? t * t * (3 - 2 * t) * (b[1][i] - a[1][i]) + span * t * u * (u * a[2][i] - t * b[0][i])
                        : t * (b[1][i] - a[1][i]);
    if (curve->interpolation == QSK_LINEAR && curve->property == QSK_ROTATION)
        slerp(a[1], b[1], t, value);
}

/* Until it is composed, a joint's matrix holds its local pose. */
enum { TRANSLATION_AT = 4, SCALES_AT = 7, LOCAL_FLOATS = 10 };

static void set_local(qsk_matrix *joint, const qsk_transform *t, const float stretch[3])
{
    float *local = memcpy(joint, t, sizeof *t);
    for (int i = 0; i < 3; i++)
        local[SCALES_AT + i] = t->scale * (stretch ? stretch[i] : 1);
}

static void sample_frames(const qsk_model *model, const qsk_clip *clip, double time, qsk_matrix *own)
{
    double frame = fmin(fmax(time * clip->frame_rate, 0), clip->frame_count - 1);
    float t = (float)(frame - floor(frame));
    int same_joints = clip->joint_count == model->joint_count;
    for (uint32_t j = 0; same_joints && j < clip->joint_count; j++)
        same_joints = clip->drivers[j] == (int32_t)j && clip->parents[j] == model->joints[j].parent;
    for (uint32_t j = 0; j < clip->joint_count; j++) {
        qsk_transform a = clip->keys[(size_t)frame * clip->joint_count + j];
        const qsk_transform *b = &clip->keys[(size_t)ceil(frame) * clip->joint_count + j];
        slerp(a.rotation, b->rotation, t, a.rotation);
        for (int i = 0; i < 3; i++)
            a.translation[i] += t * (b->translation[i] - a.translation[i]);
        a.scale += t * (b->scale - a.scale);
        set_local(&own[j], &a, same_joints ? model->joints[j].stretch : NULL);
    }
}

static void sample_curves(const qsk_clip *clip, double time, qsk_matrix *own, float *morphs)
{
    static const size_t starts[] = { 0, TRANSLATION_AT, SCALES_AT, LOCAL_FLOATS };
    for (const qsk_curve *curve = clip->curves; curve < clip->curves + clip->curve_count; curve++) {
        float value[4];
        sample_curve(curve, fmin(fmax(time, 0), clip->duration), value);
        if (curve->property == QSK_MORPH)
            morphs[curve->target] = value[0];
        else
            memcpy((float *)&own[curve->target] + starts[curve->property], value,
                   (starts[curve->property + 1] - starts[curve->property]) * sizeof *value);
    }
}

/* A point, or with `origin` 0 a direction. */
static void apply(const qsk_matrix *matrix, const float v[3], float origin, float out[3])
{
    for (int i = 0; i < 3; i++) {
        out[i] = matrix->columns[3][i] * origin;
        for (int c = 0; c < 3; c++)
            out[i] += matrix->columns[c][i] * v[c];
    }
}

static void compose(const qsk_matrix *parent, qsk_matrix *joint)
{
    const float *l = (const float *)joint;
    float x = l[0], y = l[1], z = l[2], w = l[3], squared = x * x + y * y + z * z + w * w;
    float k = squared > 0 ? 2 / squared : 0; /* a cubic may pass through zero */
    qsk_matrix local = { { { 1 - k * (y * y + z * z), k * (x * y + z * w), k * (x * z - y * w) },
                           { k * (x * y - z * w), 1 - k * (x * x + z * z), k * (y * z + x * w) },
                           { k * (x * z + y * w), k * (y * z - x * w), 1 - k * (x * x + y * y) },
                           { l[TRANSLATION_AT], l[TRANSLATION_AT + 1], l[TRANSLATION_AT + 2] } } };
    for (int i = 0; i < 9; i++)
        local.columns[i / 3][i % 3] *= l[SCALES_AT + i / 3];
    *joint = local;
    for (int c = 0; parent && c < 4; c++)
        apply(parent, local.columns[c], (float)(c == 3), joint->columns[c]);
}

void qsk_pose(const qsk_model *model, const qsk_clip *clip, double time, qsk_matrix *joints, float *morphs)
{
    qsk_matrix *own = clip ? joints + model->joint_count : joints;
    for (uint32_t m = 0; m < model->morph_count; m++)
        morphs[m] = model->morphs[m];
    for (uint32_t j = 0; !(clip && clip->frame_count) && j < model->joint_count; j++)
        set_local(&own[j], &model->joints[j].rest, model->joints[j].stretch);
    if (clip && clip->frame_count)
        sample_frames(model, clip, time, own);
    else if (clip)
        sample_curves(clip, time, own, morphs);
    for (uint32_t j = 0; j < (clip ? clip->joint_count : model->joint_count); j++) {
        int32_t parent = clip ? clip->parents[j] : model->joints[j].parent;
        compose(parent < 0 ? NULL : &own[parent], &own[j]);
    }
    for (uint32_t j = 0; clip && j < model->joint_count; j++)
        joints[j] = own[clip->drivers[j]];
}

static void add_pull(const qsk_matrix *joints, const qsk_weight *w, const float v[3], float origin, float amount,
                     float position[3])
{
    float pulled[3];
    apply(&joints[w->joint], v, origin, pulled);
    for (int i = 0; i < 3; i++)
        position[i] += amount * w->weight * pulled[i];
}

void qsk_skin(const qsk_vertex *vertex, const qsk_matrix *joints, const float *morphs, float position[3])
{
    position[0] = position[1] = position[2] = 0;
    for (const qsk_weight *w = vertex->weights; w < vertex->weights + vertex->weight_count; w++)
        add_pull(joints, w, w->offset, 1, 1, position);
    for (const qsk_move *move = vertex->moves; move; move = move->next)
        add_pull(joints, &vertex->weights[move->weight], move->offset, 0, morphs[move->morph], position);
}
