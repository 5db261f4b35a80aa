/* All the posing kernels, for the width that the including file has picked. */
#include "runtime/model/pose/blend_lanes.h"
#include "runtime/model/pose/compose_lanes.h"
#include "runtime/model/pose/crowd_lanes.h"
#include "runtime/model/pose/palette_lanes.h"
#include "runtime/model/pose/sample_lanes.h"

const qs_pose_kernels POSE_KERNELS = { sample_tracks, sample_joints,    slerp_keys, blend,      compose, compose_range,
                                       multiply,      multiply_to_rows, bound,      pose_crowd, LANES,   NARROWER };
