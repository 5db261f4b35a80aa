/* Exporters leave scales unequal in their last digits, and such a model should still pose with quaternions. So a
 * joint's worst inequality is weighed by how far the things under it lie, and summed down each chain. */
#include "runtime/model/rest.h"

#include "runtime/math/box.h"
#include "runtime/model/instance.h"
#include "runtime/model/reach.h"

/* Of the diagonal. */
#define UNSEEN_STRETCH 2e-5f
#define BEARABLE_STRETCH 7e-5f
#define PLAIN_STRETCH 5e-3f
#define ROUNDING 5e-6f

static float inequality(qs_vec3 stretch)
{
    return fmaxf(fabsf(stretch.x - 1), fmaxf(fabsf(stretch.y - 1), fabsf(stretch.z - 1)));
}

static float curve_inequality(const qs_curve *curve, float worst)
{
    const qs_vec3 *values = (const qs_vec3 *)curve->values;
    bool cubic = curve->interpolation == QS_CURVE_CUBIC;
    for (size_t key = 0; key < curve->key_count; key++) {
        /* Most keys are plainly no worse than an earlier one. */
        qs_vec3 v = values[key];
        if (!cubic && fabsf(v.y - v.x) + fabsf(v.z - v.x) <= (worst < 0.5f ? worst : 0.5f) * fabsf(v.x))
            continue;
        qs_vec3 stretch;
        float scale = qs_split_scale(values[cubic ? 3 * key + 1 : key], &stretch);
        worst = fmaxf(worst, inequality(stretch));
        /* Unequal slopes part the axes between two equal keys. */
        for (size_t side = 0; cubic && key + 1 < curve->key_count && side < 2; side++) {
            float slope = qs_split_scale(values[3 * key + 2 + side], &stretch);
            float parting = fabsf(slope) * inequality(stretch) * (curve->times[key + 1] - curve->times[key]);
            worst = fmaxf(worst, parting / 4 / fmaxf(fabsf(scale), 1e-3f));
        }
    }
    return worst;
}

static bool find_inequalities(const qs_model *model, float *worst)
{
    for (uint32_t joint = 0; model->rest_stretches && joint < model->info.joint_count; joint++)
        worst[joint] = inequality(model->rest_stretches[joint]);
    for (uint32_t c = 0; c < model->info.clip_count; c++)
        for (uint32_t i = 0; i < model->clips[c].curve_count; i++) {
            const qs_curve *curve = &model->clips[c].curves[i];
            if (curve->property == QS_CURVE_SCALE)
                worst[curve->target] = curve_inequality(curve, worst[curve->target]);
        }
    bool any = false;
    for (uint32_t joint = 0; joint < model->info.joint_count; joint++)
        any |= worst[joint] > 0;
    return any;
}

static float length_of(qs_vec3 v)
{
    return sqrtf(qs_dot(v, v));
}

/* Returns the joint whose stretch shows most, or -1 if none would. `work` is zeros, two a joint. */
static int32_t find_stretched(const qs_instance *rest, const float *inequalities, float *work, float *bound)
{
    const qs_model *model = rest->model;
    float *radii = work, *errors = work + model->info.joint_count, most = -1, total = 0;
    int32_t culprit = -1;
    for (uint32_t joint = model->info.joint_count; joint-- > 0;) {
        const qs_joint_box *box = &model->reach->boxes[joint];
        const qs_transform *palette = &rest->palette[joint];
        qs_vec3 origin = rest->joints[joint].translation;
        if (box->used > 0) {
            float radius = length_of(qs_subtract(qs_apply(palette, box->centre), origin)) +
                           fabsf(palette->scale) * length_of(box->half);
            /* What is scaled to nothing at rest may grow to any size. */
            radii[joint] = fmaxf(radii[joint], palette->scale != 0 ? radius : model->info.diagonal);
        }
        float own = inequalities[joint] * radii[joint];
        errors[joint] += own;
        total = fmaxf(total, errors[joint]);
        culprit = own > most ? (int32_t)joint : culprit;
        most = fmaxf(most, own);
        int32_t parent = model->parents[joint];
        if (parent >= 0) {
            float offset = length_of(qs_subtract(origin, rest->joints[parent].translation));
            radii[parent] = fmaxf(radii[parent], radii[joint] + offset);
            errors[parent] = fmaxf(errors[parent], errors[joint]);
        }
    }
    *bound = total / model->info.diagonal;
    return total > UNSEEN_STRETCH * model->info.diagonal ? culprit : -1;
}

/* Most models rest in their bind pose, give or take rounding, and then keep its diagonal with no need to skin them. */
static bool rests_as_bound(const qs_instance *rest)
{
    const qs_model *model = rest->model;
    bool same = true;
    for (uint32_t i = 0; same && i < model->info.morph_count; i++)
        same = model->rest_morphs[i] == 0;
    for (uint32_t joint = 0; same && joint < model->info.joint_count; joint++) {
        const qs_joint_box *box = &model->reach->boxes[joint];
        const qs_transform *palette = &rest->palette[joint];
        qs_quat q = palette->rotation;
        float turn = 2 * length_of((qs_vec3){ q.x, q.y, q.z }) + fabsf(palette->scale - 1);
        float move = length_of(qs_subtract(qs_apply(palette, box->centre), box->centre)) + turn * length_of(box->half);
        same = (!model->rest_stretches || inequality(model->rest_stretches[joint]) <= ROUNDING) &&
               (box->used == 0 || move <= ROUNDING * model->info.diagonal);
    }
    return same && model->info.max_vertices > 0;
}

static bool measure_diagonal(qs_loader *loader, qs_model *model, const qs_instance *rest)
{
    qs_skin_job job = QS_SKIN_DEFAULTS;
    qs_vec3 *positions = qs_scratch_raw(loader, model->info.max_vertices, sizeof *positions);
    job.positions = (float *)positions;
    if (!positions || !qs_skin(rest, &job, loader->err))
        return false;
    qs_box box = QS_EMPTY_BOX;
    bool finite = true;
    for (uint32_t vertex = 0; vertex < model->info.max_vertices; vertex++) {
        qs_box_extend(&box, positions[vertex]);
        finite &= isfinite(positions[vertex].x + positions[vertex].y + positions[vertex].z);
    }
    for (uint32_t joint = 0, flat = qs_box_diagonal(box) < FLT_MIN; flat && joint < model->info.joint_count; joint++)
        qs_box_extend(&box, rest->joints[joint].translation);
    float diagonal = qs_box_diagonal(box);
    model->info.diagonal = diagonal < FLT_MIN ? 1 : diagonal;
    return (finite && isfinite(diagonal)) ||
           qs_reject(loader, NULL, "at rest, the vertices lie too far apart for 32-bit floats");
}

/* Measuring poses every key, so it is kept to models for which that is quick. */
static bool is_worth_measuring(const qs_model *model, float bound)
{
    double keys = 0;
    for (const qs_clip_data *clip = model->clips; clip < model->clips + model->info.clip_count; clip++) {
        keys += clip->info.frame_count;
        for (uint32_t i = 0; i < clip->curve_count; i++)
            keys += i == 0 || clip->curves[i].times != clip->curves[i - 1].times ? clip->curves[i].key_count : 0;
        if (clip->packed)
            return false;
    }
    return bound < PLAIN_STRETCH && keys * model->info.joint_count < QS_MOST_STRETCH_STEPS;
}

static bool refuse_stretch(qs_loader *loader, const qs_model *model, int32_t joint)
{
    return qs_reject_as(loader, QS_ERR_UNSUPPORTED, NULL,
                        "joint \"%.100s\" is scaled unequally along its axes, which a quaternion palette cannot hold; "
                        "load with QS_LOAD_STRETCH, and skin with qs_skin or qs_instance_matrices",
                        model->joints[joint].name);
}

bool qs_measure_rest(qs_loader *loader, qs_model *model, float *scale)
{
    uint32_t count = model->info.joint_count;
    float *inequalities = qs_scratch(loader, count, 3 * sizeof *inequalities);
    if (!inequalities)
        return false;
    bool declared = model->info.flags & QS_MODEL_STRETCHED;
    if (find_inequalities(model, inequalities))
        model->info.flags |= QS_MODEL_STRETCHED;
    qs_instance *rest = qs_instance_create_in(model, qs_arena_like(&loader->scratch), loader->err);
    bool measured = rest && (rests_as_bound(rest) || measure_diagonal(loader, model, rest));
    float bound = 0;
    int32_t stretched = measured ? find_stretched(rest, inequalities, inequalities + count, &bound) : -1;
    *scale = 0;
    for (uint32_t joint = 0; measured && joint < count; joint++)
        *scale = fmaxf(*scale, model->reach->boxes[joint].used * fabsf(rest->palette[joint].scale));
    qs_instance_free(rest);
    if (!measured)
        return false;
    /* The bound is loose. The answer must not depend on the load flags, or a .qsk would differ from its source. */
    bool shows = stretched >= 0;
    if (shows && !declared && is_worth_measuring(model, bound) &&
        !qs_stretch_shows(model, BEARABLE_STRETCH, &shows, loader->err))
        return false;
    if (!shows && !declared) {
        model->info.flags &= ~(uint32_t)QS_MODEL_STRETCHED;
        model->evened_stretches = model->rest_stretches;
        model->evened_bound = bound;
        model->rest_stretches = NULL;
        return true;
    }
    if (loader->opts.flags & QS_LOAD_STRETCH)
        return true;
    return stretched >= 0 ? refuse_stretch(loader, model, stretched)
                          : qs_reject_as(loader, QS_ERR_UNSUPPORTED, NULL,
                                         "a clip scales joints unequally, which a quaternion palette cannot hold; "
                                         "load with QS_LOAD_STRETCH");
}
