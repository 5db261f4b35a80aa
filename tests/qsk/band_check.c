#include "qsk/band_check.h"

#include "runtime/math/vector.h"
#include "runtime/model/kernels.h"
#include "runtime/qsk/bands.h"
#include "support/random.h"

enum { JOINTS = 11, FRAMES = 30, STEP_OF_ONE = 1016 };

typedef struct keys {
    int32_t values[JOINTS][4][FRAMES];
    int32_t rotation_step;
} keys;

/* A slope with noise on it, each joint of another size, within `bits` bits. */
static void make_keys(keys *k, int bits, uint64_t *seed)
{
    double size = ldexp(1, bits - 2);
    k->rotation_step = STEP_OF_ONE - 8 * bits;
    for (int j = 0; j < JOINTS; j++)
        for (int c = 0; c < 4; c++)
            for (int f = 0; f < FRAMES; f++)
                k->values[j][c][f] =
                    (int32_t)(size * (1 - 2.0 * f / FRAMES) + random_between(seed, -size, size) / (1 << j));
}

static qs_quat rotation_at(const keys *k, int j, int f)
{
    const int32_t fine[3] = { QSK_BASE_FINENESS * k->values[j][0][f], QSK_BASE_FINENESS * k->values[j][1][f],
                              QSK_BASE_FINENESS * k->values[j][2][f] };
    return qs_qsk_base_rotation(fine, k->rotation_step);
}

/* With steps of 1, a translation or a scale on a frame is its integers exactly. */
static const char *compare(const keys *k, const qs_clip_data *clip, const qs_model *model, qs_quat still)
{
    for (int f = 0; f + 1 < FRAMES; f++) {
        qs_transform on[JOINTS], between[JOINTS];
        clip->sample(clip, model, f, &(qs_pose){ on, NULL, NULL });
        clip->sample(clip, model, f + 0.25, &(qs_pose){ between, NULL, NULL });
        for (int j = 0; j < JOINTS; j++) {
            for (int c = 0; c < 4; c++)
                if (((const float *)&on[j])[QSK_TRANSLATION + c] != (float)(k->values[j][c][f] + (c == 3)))
                    return "a packed place is wrong";
            qs_quat want =
                qs_quat_multiply(still, qs_quat_slerp(rotation_at(k, j, f), rotation_at(k, j, f + 1), 0.25f));
            qs_quat apart = qs_quat_combine(want, 1, between[j].rotation, -1);
            if (!(qs_quat_dot(apart, apart) < 4e-12f))
                return "a packed rotation is wrong";
        }
    }
    return NULL;
}

static qsk_lane lane_of(uint32_t joint, uint8_t property, int32_t step, int32_t base, int32_t (*values)[FRAMES])
{
    bool is_scale = property == QSK_ONE_SCALE;
    return (qsk_lane){ joint,
                       property,
                       .step = step,
                       .base = { base },
                       .key_count = FRAMES,
                       .channels = { values[0], is_scale ? NULL : values[1], is_scale ? NULL : values[2] } };
}

const char *check_bands(const char *kernel)
{
    const qs_model model = { .kernels = qs_kernels_named(kernel) };
    const char *fault = NULL;
    uint64_t seed = 1;
    for (int bits = 2; !fault && bits < QSK_WIDEST_FIELD; bits++) {
        keys k;
        qsk_lane lanes[JOINTS][3];
        make_keys(&k, bits, &seed);
        const int32_t base[3] = { 3 << bits, 0, 0 };
        for (uint32_t j = 0; j < JOINTS; j++) {
            lanes[j][0] = lane_of(j, QS_CURVE_ROTATION, k.rotation_step, base[0], k.values[j]);
            lanes[j][1] = lane_of(j, QS_CURVE_TRANSLATION, STEP_OF_ONE, 0, k.values[j]);
            lanes[j][2] = lane_of(j, QSK_ONE_SCALE, STEP_OF_ONE, QSK_BASE_FINENESS, k.values[j] + 3);
            for (int i = 0; i < 3; i++)
                if (!qs_qsk_fits_band(&lanes[j][i]))
                    return "a lane does not fit";
        }
        qs_clip_data clip = { .info = { "", FRAMES - 1, 1, .frame_count = FRAMES }, .joint_count = JOINTS };
        qs_loader loader;
        if (!qs_loader_begin(&loader, NULL, NULL))
            return "no loader";
        bool packed =
            qs_qsk_pack_clip(&loader, &model, &clip, &(qsk_clip_parts){ (qsk_lane *)lanes, NULL, 3 * JOINTS, 0 });
        fault = packed ? compare(&k, &clip, &model, qs_qsk_base_rotation(base, k.rotation_step))
                       : "the keys were not packed";
        qs_loader_abandon(&loader);
    }
    return fault;
}
