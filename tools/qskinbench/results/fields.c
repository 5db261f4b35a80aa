#include "qskinbench/results/fields.h"

#include "qskinbench/results/results.h"

#define DESCRIBE(owner, member, type, optional)                                                                        \
    {                                                                                                                  \
#member, type, optional, offsetof(owner, member), sizeof(((owner *)0)->member)                                 \
    }
#define FIELD(owner, member, type) DESCRIBE(owner, member, type, false)
#define OPTIONAL(owner, member, type) DESCRIBE(owner, member, type, true)

const field context_fields[] = {
    FIELD(run_context, format_version, FIELD_COUNT),
    OPTIONAL(run_context, workload_version, FIELD_COUNT),
    FIELD(run_context, date, FIELD_TEXT),
    FIELD(run_context, host_name, FIELD_TEXT),
    FIELD(run_context, version, FIELD_TEXT),
    FIELD(run_context, build, FIELD_TEXT),
    FIELD(run_context, cpu, FIELD_TEXT),
    FIELD(run_context, num_cpus, FIELD_COUNT),
    FIELD(run_context, cpu_kernel, FIELD_TEXT),
    FIELD(run_context, api, FIELD_TEXT),
    FIELD(run_context, renderer, FIELD_TEXT),
    FIELD(run_context, vendor, FIELD_TEXT),
    FIELD(run_context, driver, FIELD_TEXT),
    FIELD(run_context, software_renderer, FIELD_FLAG),
    FIELD(run_context, model, FIELD_TEXT),
    FIELD(run_context, model_hash, FIELD_TEXT),
    FIELD(run_context, clip, FIELD_TEXT),
    FIELD(run_context, skin, FIELD_TEXT),
    FIELD(run_context, joints, FIELD_COUNT),
    FIELD(run_context, vertices, FIELD_COUNT),
    FIELD(run_context, triangles, FIELD_COUNT),
    FIELD(run_context, max_weights, FIELD_COUNT),
    FIELD(run_context, stretch, FIELD_NUMBER),
    FIELD(run_context, command, FIELD_TEXT),
    OPTIONAL(run_context, directory, FIELD_TEXT),
    OPTIONAL(run_context, map, FIELD_TEXT),
    OPTIONAL(run_context, root, FIELD_TEXT),
    FIELD(run_context, suite, FIELD_TEXT),
    FIELD(run_context, repetitions, FIELD_COUNT),
    FIELD(run_context, row_seconds, FIELD_NUMBER),
    FIELD(run_context, seed, FIELD_COUNT),
    FIELD(run_context, untuned, FIELD_FLAG),
    FIELD(run_context, tangents, FIELD_FLAG),
    OPTIONAL(run_context, coarse_clock, FIELD_FLAG),
    FIELD(run_context, shard, FIELD_COUNT),
    FIELD(run_context, shard_count, FIELD_COUNT),
    FIELD(run_context, interrupted, FIELD_FLAG),
    { 0 },
};

const field row_fields[] = {
    FIELD(row, max_error, FIELD_NUMBER),
    FIELD(row, exact_error, FIELD_NUMBER),
    FIELD(row, instances, FIELD_COUNT),
    FIELD(row, copies, FIELD_COUNT),
    OPTIONAL(row, repeats, FIELD_COUNT),
    FIELD(row, draws, FIELD_COUNT),
    FIELD(row, upload_bytes, FIELD_NUMBER),
    FIELD(row, overhead, FIELD_NUMBER),
    FIELD(row, shard, FIELD_COUNT),
    FIELD(row, version, FIELD_COUNT),
    FIELD(row, palettes, FIELD_COUNT),
    FIELD(row, triangles_per_pixel, FIELD_NUMBER),
    { 0 },
};

const field sample_fields[] = {
    FIELD(sample, real_time, FIELD_NUMBER),
    FIELD(sample, cpu_time, FIELD_NUMBER),
    OPTIONAL(sample, submit_time, FIELD_NUMBER),
    OPTIONAL(sample, gpu_time, FIELD_NUMBER),
    FIELD(sample, items_per_second, FIELD_NUMBER),
    FIELD(sample, iterations, FIELD_COUNT),
    { "repetition_index", FIELD_COUNT, false, offsetof(sample, repetition), sizeof(uint32_t) },
    { 0 },
};

const field capacity_fields[] = {
    FIELD(capacity, technique, FIELD_TEXT),        FIELD(capacity, storage, FIELD_TEXT),
    FIELD(capacity, bytes_per_joint, FIELD_COUNT), FIELD(capacity, max_joints, FIELD_COUNT),
    FIELD(capacity, at_index_limit, FIELD_FLAG),   { 0 },
};

const field compiler_fields[] = {
    FIELD(compiler_output, registers, FIELD_COUNT),
    FIELD(compiler_output, scalar_registers, FIELD_COUNT),
    FIELD(compiler_output, spills, FIELD_COUNT),
    FIELD(compiler_output, instructions, FIELD_COUNT),
    FIELD(compiler_output, code_bytes, FIELD_COUNT),
    FIELD(compiler_output, occupancy, FIELD_COUNT),
    { 0 },
};
