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

/* With steps of 1, a place on a frame is its integers exactly. */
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

const char *check_bands(const char *kernel)
{
    const qs_model model = { .kernels = qs_kernels_named(kernel) };
    const qs_quat still = { 0.6f, 0, 0, 0.8f };
    const char *fault = NULL;
    uint64_t seed = 1;
    for (int bits = 2; !fault && bits < QSK_WIDEST_FIELD; bits++) {
        keys k;
        qs_transform stills[JOINTS];
        qsk_half halves[2 * JOINTS];
        make_keys(&k, bits, &seed);
        for (uint32_t j = 0; j < JOINTS; j++) {
            int32_t(*v)[FRAMES] = k.values[j];
            stills[j] = (qs_transform){ still, { 0, 0, 0 }, 1 };
            halves[j] = (qsk_half){ j, false, k.rotation_step, 0, .channels = { v[0], v[1], v[2] } };
            halves[JOINTS + j] =
                (qsk_half){ j, true, STEP_OF_ONE, STEP_OF_ONE, .channels = { v[0], v[1], v[2], v[3] } };
        }
        qs_clip_data clip = { .info = { "", FRAMES - 1, 1, .frame_count = FRAMES }, .joint_count = JOINTS };
        qs_loader loader;
        if (!qs_loader_begin(&loader, NULL, NULL))
            return "no loader";
        bool packed =
            qs_qsk_pack_clip(&loader, &clip, stills, &(qsk_sheet_plan){ NULL, FRAMES, false, halves, 2 * JOINTS }, 1);
        fault = packed ? compare(&k, &clip, &model, still) : "the keys were not packed";
        qs_loader_abandon(&loader);
    }
    return fault;
}
