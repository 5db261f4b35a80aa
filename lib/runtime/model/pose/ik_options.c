/* Checking the options of IK, and its public jobs. */
#include "runtime/model/pose/ik.h"
#include "runtime/model/pose/stages.h"

static bool is_planar(const qs_model *model)
{
    return model->info.flags & QS_MODEL_PLANAR;
}

bool qs_check_joint(const qs_model *model, int32_t joint, qs_error *err)
{
    uint32_t count = model->info.joint_count;
    return (uint32_t)joint < count ||
           qs_fail(err, QS_ERR_ARGUMENT, "there is no joint %d: the model has %u", joint, count);
}

static bool bring_within_range(qs_vec3 *point, const char *name, qs_error *err)
{
    if (!qs_is_finite(*point))
        return qs_fail(err, QS_ERR_ARGUMENT, "the %s is not finite", name);
    *point = qs_scale(*point, QS_MAX_COORDINATE / fmaxf(fabsf(point->x), fmaxf(fabsf(point->y), fabsf(point->z))));
    return true;
}

static inline bool read_point(const qs_model *model, qs_vec3 *point, const char *name, qs_error *err)
{
    if (is_planar(model) && isfinite(point->z))
        point->z = 0;
    return qs_dot(*point, *point) <= QS_MAX_COORDINATE * QS_MAX_COORDINATE || bring_within_range(point, name, err);
}

bool qs_read_point(const qs_model *model, qs_vec3 *point, const char *name, qs_error *err)
{
    return read_point(model, point, name, err);
}

static bool read_axis(const qs_model *model, qs_vec3 *axis, qs_vec3 usual, const char *name, qs_error *err)
{
    if (!read_point(model, axis, name, err))
        return false;
    *axis = qs_dot(*axis, *axis) > 0 ? qs_normalize(*axis) : usual;
    return true;
}

static qs_vec3 usual_up(const qs_model *model)
{
    return model->info.flags & (QS_MODEL_Y_UP | QS_MODEL_PLANAR) ? (qs_vec3){ 0, 1, 0 } : (qs_vec3){ 0, 0, 1 };
}

bool qs_read_up(const qs_model *model, qs_vec3 *up, qs_error *err)
{
    return read_axis(model, up, usual_up(model), "up axis", err);
}

static inline bool check_under(const qs_model *model, int32_t joint, int32_t ancestor, qs_error *err)
{
    int32_t above = model->joints[joint].parent;
    while (above > ancestor)
        above = model->joints[above].parent;
    return above == ancestor || qs_fail(err, QS_ERR_ARGUMENT, "joint \"%.100s\" is not under \"%.100s\"",
                                        model->joints[joint].name, model->joints[ancestor].name);
}

bool qs_read_reach(const qs_model *model, const qs_reach_opts *given, qs_reach_opts *reach, qs_error *err)
{
    *reach = (qs_reach_opts)QS_REACH_DEFAULTS;
    if (!QS_READ_OPTS(reach, given, err) || !qs_check_joint(model, reach->lower, err) ||
        !qs_check_joint(model, reach->upper, err) || !qs_check_joint(model, reach->end, err) ||
        !check_under(model, reach->lower, reach->upper, err) || !check_under(model, reach->end, reach->lower, err) ||
        !read_point(model, &reach->target, "target", err) || !read_point(model, &reach->pole, "pole", err))
        return false;
    if (reach->flags & ~(uint32_t)(QS_REACH_POLE | QS_REACH_KEEP_END))
        return qs_fail(err, QS_ERR_UNSUPPORTED, "a reach flag is set that qskin %s does not know", QS_VERSION);
    return (reach->weight >= 0 && reach->weight <= 1) ||
           qs_fail(err, QS_ERR_ARGUMENT, "the weight must be from 0 to 1, not %g", reach->weight);
}

static bool is_zero(qs_vec3 v)
{
    return v.x == 0 && v.y == 0 && v.z == 0;
}

bool qs_read_look(const qs_model *model, const qs_look_opts *given, qs_look_opts *look, qs_error *err)
{
    *look = (qs_look_opts)QS_LOOK_DEFAULTS;
    if (!QS_READ_OPTS(look, given, err) || !qs_check_joint(model, look->joint, err))
        return false;
    if (!(look->weight >= 0 && look->weight <= 1 && look->max_yaw >= 0 && look->max_pitch >= 0))
        return qs_fail(err, QS_ERR_ARGUMENT, "a look needs a weight from 0 to 1, and limits of 0 or more");
    if (!read_point(model, &look->target, "target", err))
        return false;
    bool faces_z = (model->info.flags & QS_MODEL_Y_UP) && !is_planar(model);
    qs_vec3 usual_forward = faces_z ? (qs_vec3){ 0, 0, 1 } : (qs_vec3){ 1, 0, 0 };
    if (is_zero(look->forward) && is_zero(look->up)) {
        look->forward = usual_forward;
        look->up = usual_up(model);
        return true;
    }
    if (!qs_read_up(model, &look->up, err) || !read_axis(model, &look->forward, usual_forward, "forward axis", err))
        return false;
    if (is_planar(model))
        look->up = (qs_vec3){ -look->forward.y, look->forward.x, 0 };
    return qs_make_perpendicular(&look->up, look->forward) ||
           qs_fail(err, QS_ERR_ARGUMENT, "a look's forward and up must be different axes");
}

bool qs_pose_reach(const qs_model *model, const qs_pose *pose, const qs_reach_opts *given, qs_error *err)
{
    qs_reach_opts reach;
    if (!qs_check_pose(model, pose, err) || !qs_read_reach(model, given, &reach, err))
        return false;
    if (reach.weight > 0)
        qs_solve_reach(model, pose, &reach);
    return true;
}

bool qs_pose_look(const qs_model *model, const qs_pose *pose, const qs_look_opts *given, qs_error *err)
{
    qs_look_opts look;
    if (!qs_check_pose(model, pose, err) || !qs_read_look(model, given, &look, err))
        return false;
    qs_solve_look(model, pose, &look);
    return true;
}
