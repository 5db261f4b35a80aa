/* Points and rotations taken along one chain of joints of a local pose. That is exact under unequal scale, and for a
 * few joints costs far less than composing them all. `ancestor` is above `joint`, or is that joint, or QS_MODEL_SPACE.
 * A point or a direction is a quad whose fourth element is 0. */
#ifndef QS_RUNTIME_MODEL_POSE_CHAIN_H
#define QS_RUNTIME_MODEL_POSE_CHAIN_H

#include "runtime/base/assert.h"
#include "runtime/model/pose/ik.h"
#include "runtime/model/pose/stages.h"

#define LANES 4
#include "runtime/math/lanes_quads.h"

LANES_INLINE quad quad_from(qs_vec3 v)
{
    return (quad){ v.x, v.y, v.z, 0 };
}

LANES_INLINE qs_vec3 vec3_from(quad v)
{
    return (qs_vec3){ v[0], v[1], v[2] };
}

LANES_INLINE quad rotation_of(const qs_pose *pose, int32_t joint)
{
    return load(&pose->locals[joint].rotation);
}

LANES_INLINE quad translation_of(const qs_pose *pose, int32_t joint)
{
    return choose(XYZ_LANES, load(&pose->locals[joint].translation), splat(0));
}

/* Its fourth element is not 0 unless the joint's scale is, so that a point may be divided by it. */
LANES_INLINE quad scales_of(const qs_pose *pose, int32_t joint)
{
    const qs_vec3 *stretches = pose->stretches;
    quad scale = splat(pose->locals[joint].scale);
    return stretches ? (quad){ stretches[joint].x, stretches[joint].y, stretches[joint].z, 1 } * scale : scale;
}

LANES_INLINE quad chain_up(const qs_model *model, const qs_pose *pose, int32_t joint, int32_t ancestor, quad point)
{
    for (; joint != ancestor; joint = model->parents[joint]) {
        QS_ASSERT(joint > ancestor);
        point = translation_of(pose, joint) + rotate_quads(rotation_of(pose, joint), point * scales_of(pose, joint));
    }
    return point;
}

LANES_INLINE quad chain_rotation(const qs_model *model, const qs_pose *pose, int32_t joint, int32_t ancestor)
{
    quad rotation = { 0, 0, 0, 1 };
    for (; joint != ancestor; joint = model->parents[joint])
        rotation = multiply_quads(rotation_of(pose, joint), rotation);
    return rotation;
}

/* From the space of `ancestor` to the joint's axes, before its scale. */
LANES_INLINE void find_descent(qs_descent *map, const qs_model *model, const qs_pose *pose, int32_t joint,
                               int32_t ancestor)
{
    model->kernels->pose->find_descent(map, model->parents, pose, joint, ancestor);
}

LANES_INLINE quad descend_direction(const qs_descent *map, quad v)
{
    return load(map->columns[0]) * spread(v, 0) + load(map->columns[1]) * spread(v, 1) +
           load(map->columns[2]) * spread(v, 2);
}

LANES_INLINE quad descend(const qs_descent *map, quad point)
{
    return descend_direction(map, point) + load(map->columns[3]);
}

#endif
