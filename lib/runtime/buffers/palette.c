/* An instance's palette, in a technique's encoding. */
#include <string.h>

#include "qskin/buffers.h"
#include "runtime/base/error.h"

enum { MATRIX_FLOATS = 12 };

static double determinant(const float rows[MATRIX_FLOATS])
{
    double sum = 0;
    for (size_t i = 0; i < 3; i++)
        sum += rows[i] * ((double)rows[4 + (i + 1) % 3] * rows[8 + (i + 2) % 3] -
                          (double)rows[4 + (i + 2) % 3] * rows[8 + (i + 1) % 3]);
    return sum;
}

/* Returns the first joint with a negative scale, or `count` if there is none. */
static uint32_t first_negative(const qs_transform *palette, uint32_t count)
{
    /* The first pass has no branch, since it runs in every frame and seldom finds one. */
    uint32_t signs = 0;
    for (uint32_t i = 0, bits; i < count; i++)
        signs |= *(uint32_t *)memcpy(&bits, &palette[i].scale, sizeof bits);
    uint32_t joint = signs > INT32_MAX ? 0 : count;
    while (joint < count && !(palette[joint].scale < 0))
        joint++;
    return joint;
}

bool qs_instance_mirrors(const qs_instance *instance)
{
    const qs_model_info *info = qs_model_describe(qs_instance_model(instance));
    const float *matrices = qs_instance_matrices(instance);
    if (info->flags & QS_MODEL_PLANAR)
        return false;
    for (size_t i = 0; matrices && i < info->joint_count; i++)
        if (determinant(matrices + MATRIX_FLOATS * i) < 0)
            return true;
    return first_negative(qs_instance_palette(instance), info->joint_count) < info->joint_count;
}

bool qs_instance_write_palette(const qs_instance *instance, const qs_technique *technique, uint32_t flags, void *out,
                               size_t capacity, qs_error *err)
{
    const qs_model *model = qs_instance_model(instance);
    uint32_t count = qs_model_describe(model)->joint_count;
    if (!technique)
        return qs_fail(err, QS_ERR_ARGUMENT, "there is no such technique");
    if (flags & ~(uint32_t)QS_PALETTE_MIRRORS)
        return qs_fail(err, QS_ERR_ARGUMENT, "the palette's flags 0x%x are unknown", flags);
    if (!out || capacity / technique->joint_bytes < count)
        return qs_fail(err, QS_ERR_ARGUMENT, "the palette takes %u bytes for each of %u joints, but has room for %llu",
                       technique->joint_bytes, count, out ? (unsigned long long)capacity : 0);
    const float *matrices = technique->encode_matrices ? qs_instance_matrices(instance) : NULL;
    if (matrices) {
        technique->encode_matrices(out, matrices, count);
        return true;
    }
    const qs_transform *palette = qs_instance_palette(instance);
    bool takes_mirrors = !(technique->flags & QS_TECHNIQUE_FOLDED) || (flags & QS_PALETTE_MIRRORS);
    uint32_t mirrored = takes_mirrors ? count : first_negative(palette, count);
    if (mirrored < count)
        return qs_fail(err, QS_ERR_UNSUPPORTED,
                       "this pose mirrors joint \"%.100s\"; for %s to show that, define QS_MIRRORS in the shader and "
                       "pass QS_PALETTE_MIRRORS",
                       qs_model_joint(model, mirrored)->name, technique->name);
    technique->encode(out, palette, count);
    return true;
}
