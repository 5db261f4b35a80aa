/* All the posing kernels, for the width that the including file has picked. */
#include "runtime/model/pose/blend_lanes.h"
#include "runtime/model/pose/compose_lanes.h"
#include "runtime/model/pose/crowd_lanes.h"
#include "runtime/model/pose/curves_lanes.h"
#include "runtime/model/pose/palette_lanes.h"
#include "runtime/model/pose/sample_lanes.h"

/* This builds on those that compose and make the palette. */
#include "runtime/model/pose/matrix_lanes.h"

const qs_pose_kernels POSE_KERNELS = { .sample_tracks = sample_tracks,
                                       .sample_joints = sample_joints,
                                       .apply_bands = apply_bands,
                                       .split_scales = split_scales,
                                       .blend = blend,
                                       .add_change = add_change,
                                       .compose = compose,
                                       .compose_range = compose_range,
                                       .find_descent = find_descent,
                                       .compose_matrices = compose_matrices,
                                       .make_palette = make_palette,
                                       .make_palette_rows = make_palette_rows,
                                       .multiply_matrices = multiply_matrices,
                                       .bound = bound,
                                       .crowd = pose_crowd,
                                       .crowd_width = LANES,
                                       .narrower = NARROWER };
