/* The one seam between the measuring code and a GPU: open, compile, upload, submit and read back. OpenGL and Vulkan lie
 * behind it, and in the tests so does a modelled device with a clock of its own. */
#ifndef QSKINBENCH_DEVICE_H
#define QSKINBENCH_DEVICE_H

#include "qskinbench/device/program.h"
#include "qskinbench/measure/clocks.h"
#include "qskinbench/measure/layout.h"

/* A program, a mesh, a set of palettes, a buffer or a target. Only the device that made it knows what it holds. */
typedef void *handle;

/* These two together are the constants of shaders/bench/constants.glsl, which describes them. */
typedef struct pass_constants {
    float view[4][4], grid[4], light[4];
} pass_constants;

typedef struct draw_constants {
    uint32_t first_vertex, vertex_count, output, output_step;
    float first_character, first_cell;
} draw_constants;

/* A draw, or in a compute pass a dispatch. A program that is given preskinned vertices finds its character's from
 * `first_vertex` on. Any other has the whole mesh. */
typedef struct draw_call {
    handle program;
    uint32_t palette, instances;
    span indices; /* in a pass that draws the model's triangles; otherwise the constants name a range of vertices */
    draw_constants constants;
} draw_call;

typedef struct pass {
    role role;
    bool captured;   /* each vertex is a point, and its outputs go to `output`, in place of what the role does */
    handle target;   /* it is cleared first; NULL for compute */
    handle output;   /* the buffer that is written, if any */
    handle input[2]; /* the buffers of preskinned vertices in this pose and the previous one, or NULL */
    uint32_t output_floats;
    pass_constants constants;
    draw_call *draws;
    size_t draw_count;
} pass;

typedef struct frame {
    handle mesh, palettes;
    const qs_transform *transforms; /* to encode and send first, or NULL to leave the palettes as they are */
    pass *passes;
    size_t pass_count;
} frame;

static const float background[4] = { 0.09f, 0.1f, 0.13f, 1 };

typedef struct device device;

/* Those that make something fail with QS_ERR_UNSUPPORTED if the device lacks a feature or the room. */
typedef struct device_api {
    const clocks *clocks;
    bool has_feedback;
    /* Sets the device's state, its description and its max_side. */
    bool (*open)(device *d, const qs_gl_opts *opts, qs_error *err);
    void (*close)(device *d);

    /* A shader that does not compile fails with QS_ERR_DEVICE and the compiler's log. */
    handle (*compile)(device *d, const variant *v, qs_error *err);
    handle (*make_mesh)(device *d, const layout *l, qs_error *err);
    /* Room for `count` palettes, each of `joints`, in the variant's technique and storage. */
    handle (*make_palettes)(device *d, const variant *v, uint32_t joints, uint32_t count, qs_error *err);
    handle (*make_buffer)(device *d, size_t bytes, qs_error *err);
    handle (*make_target)(device *d, uint32_t side, bool depth_only, qs_error *err);
    void (*release)(device *d, handle made);
    /* What a joint takes in palettes that have been drawn with, or 0 if the driver does not say. */
    uint32_t (*joint_bytes)(device *d, handle palettes);

    /* `submit` issues a frame, and `finish` waits for it. `gpu_time` then gives the nanoseconds that the device's own
     * timer counted, or 0. None of them fails: `succeeded` tells whether all has gone well since it was last called. */
    void (*submit)(device *d, const frame *f);
    void (*finish)(device *d);
    double (*gpu_time)(device *d);
    bool (*succeeded)(device *d, qs_error *err);

    bool (*write)(device *d, handle buffer, const void *data, size_t bytes, qs_error *err);
    /* Reads the start of a buffer, or all of a target as RGBA pixels, bottom row first. */
    bool (*read)(device *d, handle from, void *data, size_t bytes, qs_error *err);
} device_api;

extern const device_api gl_api, vulkan_api;

struct device {
    const device_api *api; /* NULL until it is open */
    void *state;
    const qs_gl_device *description;
    uint32_t max_side; /* of a target */

    const user_shaders *shaders;
    bool untuned;
    volatile uint32_t *steps; /* counted up before each compilation, as a sign of life; may be NULL */
    struct cached_program *programs;
    size_t program_count;
};

/* With a NULL `api`, the options choose between OpenGL and Vulkan. */
bool device_open(device *d, const device_api *api, const qs_gl_opts *opts, qs_error *err);
/* Accepts a device that is not open. */
void device_close(device *d);
/* Compiles each variant once. A user's shader that is at fault fails with QS_ERR_INPUT. */
handle device_program(device *d, const variant *v, qs_error *err);
void device_forget_programs(device *d);
/* Runs a frame to its end. */
bool device_run(device *d, const frame *f, qs_error *err);

#endif
