/* Points and rotations taken along one chain of joints of a local pose. That is exact under unequal scale, and for a
 * few joints costs far less than composing them all. `ancestor` is above `joint`, or is that joint, or QS_MODEL_SPACE.
 */
#ifndef QS_RUNTIME_MODEL_POSE_CHAIN_H
#define QS_RUNTIME_MODEL_POSE_CHAIN_H

#include "runtime/base/assert.h"
#include "runtime/model/pose/ik.h"
#include "runtime/model/pose/stages.h"

#define LANES 4
#include "runtime/math/lanes_transform.h"

static inline qs_vec3 qs_chain_up(const qs_model *model, const qs_pose *pose, int32_t joint, int32_t ancestor,
                                  qs_vec3 point)
{
    for (; joint != ancestor; joint = model->parents[joint]) {
        QS_ASSERT(joint > ancestor);
        const qs_transform *local = &pose->locals[joint];
        point = qs_add(local->translation, qs_rotate(local->rotation, qs_times(point, qs_scales_of(pose, joint))));
    }
    return point;
}

static inline qs_quat qs_chain_rotation(const qs_model *model, const qs_pose *pose, int32_t joint, int32_t ancestor)
{
    qs_quat rotation = { 0, 0, 0, 1 };
    for (; joint != ancestor; joint = model->parents[joint])
        rotation = qs_then(rotation, pose->locals[joint].rotation);
    return rotation;
}

/* An affine map down a chain. Each of the first three lanes holds one row, which makes one coordinate of the result. */
typedef struct qs_descent {
    lanes3 rows;
    lanes offset;
} qs_descent;

#define QS_NO_DESCENT ((qs_descent){ { { 1, 0, 0, 0 }, { 0, 1, 0, 0 }, { 0, 0, 1, 0 } }, { 0, 0, 0, 0 } })

/* Makes the map start from the joint's parent, where it started from the joint's axes before they are scaled. */
LANES_INLINE void qs_descent_unturn(qs_descent *map, const qs_transform *local)
{
    const lanes_transform own = splat_transform((const float *)local);
    map->rows = rotate3(&own, map->rows);
    map->offset -= dot3(map->rows, own.translation);
}

/* Makes a map that starts from the space of `joint` start from that of `ancestor`. */
LANES_INLINE void qs_descent_extend(qs_descent *map, const qs_model *model, const qs_pose *pose, int32_t joint,
                                    int32_t ancestor)
{
    for (; joint != ancestor; joint = model->parents[joint]) {
        QS_ASSERT(joint > ancestor);
        if (pose->stretches || pose->locals[joint].scale != 1) {
            qs_vec3 scales = qs_scales_of(pose, joint);
            lanes shrink = 1 / (lanes){ scales.x, scales.y, scales.z, 1 };
            map->rows = (lanes3){ map->rows.x * shrink[0], map->rows.y * shrink[1], map->rows.z * shrink[2] };
        }
        qs_descent_unturn(map, &pose->locals[joint]);
    }
}

LANES_INLINE qs_vec3 qs_descend(const qs_descent *map, qs_vec3 point)
{
    lanes result = dot3(map->rows, splat3(point)) + map->offset;
    return (qs_vec3){ result[0], result[1], result[2] };
}

/* From the space of `ancestor` to that of `joint`. */
static inline qs_vec3 qs_chain_down(const qs_model *model, const qs_pose *pose, int32_t joint, int32_t ancestor,
                                    qs_vec3 point)
{
    qs_descent map = QS_NO_DESCENT;
    qs_descent_extend(&map, model, pose, joint, ancestor);
    return qs_descend(&map, point);
}

#endif
