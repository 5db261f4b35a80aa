/* A headless Vulkan device, with just enough of the API to skin, draw and time. It is part of libqskin-gl. The Vulkan
 * loader is opened at run time, so a program that links this still starts where there is no Vulkan.
 * Use a device from one thread at a time, and free what was made with it before the device itself. */
#ifndef QSKIN_VULKAN_H
#define QSKIN_VULKAN_H

#include "gl.h"

typedef struct qs_vk qs_vk;

/* These two choose devices as their namesakes in gl.h do, and ignore the options' api. */
QS_API bool qs_vk_list_devices(void (*found)(void *user, const qs_gl_device *device), void *user, qs_error *err);
QS_API qs_vk *qs_vk_create(const qs_gl_opts *opts, qs_error *err);
/* Accepts NULL, as the other calls that free do. */
QS_API void qs_vk_free(qs_vk *vk);
/* Its api is QS_GL_VULKAN, and its gl_version is Vulkan's. */
QS_API const qs_gl_device *qs_vk_describe(const qs_vk *vk);

typedef struct qs_vk_limits {
    uint32_t uniform_bytes, storage_bytes; /* the most that a shader sees of one buffer */
    uint32_t uniform_alignment;            /* of an offset into a uniform buffer */
    uint32_t image_side;                   /* the most pixels along a texture or a target */
    bool fragment_stores;                  /* fragment shaders may write to storage buffers */
    bool statistics;                       /* the driver describes the code that it compiles */
} qs_vk_limits;

QS_API const qs_vk_limits *qs_vk_describe_limits(const qs_vk *vk);

/* Formats of attributes and texels. The values are those of VkFormat. */
enum {
    QS_VK_SNORM8X4 = 38,
    QS_VK_UINT8X4 = 41,
    QS_VK_UNORM16X4 = 91,
    QS_VK_SNORM16X4 = 92,
    QS_VK_UINT16X4 = 95,
    QS_VK_UINT32 = 98,
    QS_VK_UINT32X2 = 101,
    QS_VK_FLOAT3 = 106,
    QS_VK_UINT32X4 = 107,
    QS_VK_FLOAT4 = 109
};

/* A buffer, a texture or a render target, in the device's own memory. */
typedef struct qs_vk_resource qs_vk_resource;

/* A buffer may hold vertices, indices, uniforms or shader storage. */
QS_API qs_vk_resource *qs_vk_buffer(qs_vk *vk, size_t bytes, qs_error *err);
/* The format is QS_VK_UINT32, QS_VK_UINT32X4 or QS_VK_FLOAT4. */
QS_API qs_vk_resource *qs_vk_texture(qs_vk *vk, uint32_t format, uint32_t width, uint32_t height, qs_error *err);
/* A square depth buffer, with an RGBA8 image unless it is for depth only. */
QS_API qs_vk_resource *qs_vk_target(qs_vk *vk, uint32_t side, bool depth_only, qs_error *err);
QS_API void qs_vk_resource_free(qs_vk_resource *resource);
/* Returns the resource's copy in the host's memory, which starts as zeros and lasts as long as the resource.
 * qs_vk_send and qs_vk_fetch move the bytes between the two. */
QS_API void *qs_vk_map(qs_vk_resource *resource, qs_error *err);

/* Every pipeline has the same bindings, in descriptor set 0. Storage buffers come first, then textures, which
 * have the numbers of the units in gl_technique.h, and last two uniform buffers. */
enum { QS_VK_FIRST_TEXTURE = 4, QS_VK_OTHER_UNIFORMS = 8, QS_VK_PALETTE_UNIFORMS = 9, QS_VK_BINDING_COUNT = 10 };
enum { QS_VK_CONSTANT_BYTES = 128 }; /* of push constants, which every stage sees */

typedef struct qs_vk_bindings qs_vk_bindings;

/* Every binding needs a resource of its kind, even if no shader reads it. A shader sees `palette_bytes` of
 * QS_VK_PALETTE_UNIFORMS at a time. */
QS_API qs_vk_bindings *qs_vk_bindings_create(qs_vk *vk, qs_vk_resource *const resources[QS_VK_BINDING_COUNT],
                                             uint32_t palette_bytes, qs_error *err);
QS_API void qs_vk_bindings_free(qs_vk_bindings *bindings);

typedef struct qs_vk_code {
    const uint32_t *words; /* SPIR-V whose entry point is main, or NULL for no such stage */
    size_t word_count;
} qs_vk_code;

enum { QS_VK_MAX_ATTRIBUTES = 16, QS_VK_MAX_STREAMS = 2 };

typedef struct qs_vk_attribute {
    uint32_t location, format;
    uint32_t stream, offset; /* the vertex buffer that holds it, and its place in a vertex there */
} qs_vk_attribute;

enum {
    QS_VK_POINTS = 1,     /* it draws points, and not triangles */
    QS_VK_DEPTH_TEST = 2, /* it tests and writes depth */
    QS_VK_DEPTH_ONLY = 4, /* it draws on targets that have no colour */
    QS_VK_STATISTICS = 8  /* the driver keeps what qs_vk_pipeline_statistics reports */
};

typedef struct qs_vk_pipeline_opts {
    uint32_t size;
    uint32_t flags;              /* the QS_VK_* bits above */
    qs_vk_code vertex, fragment; /* the fragment shader is optional */
    qs_vk_code compute;          /* in place of `vertex` and `fragment` */
    const qs_vk_attribute *attributes;
    size_t attribute_count;
    uint32_t strides[QS_VK_MAX_STREAMS]; /* the bytes of a vertex in each stream */
} qs_vk_pipeline_opts;

typedef struct qs_vk_pipeline qs_vk_pipeline;

QS_API qs_vk_pipeline *qs_vk_pipeline_create(qs_vk *vk, const qs_vk_pipeline_opts *opts, qs_error *err);
QS_API void qs_vk_pipeline_free(qs_vk_pipeline *pipeline);
/* Tells `found` each figure, under the driver's own name for it, of the code that holds the vertex or compute shader.
 * Fails with QS_ERR_UNSUPPORTED unless the device has statistics and the pipeline asked for them. */
QS_API bool qs_vk_pipeline_statistics(const qs_vk_pipeline *pipeline,
                                      void (*found)(void *user, const char *name, double value), void *user,
                                      qs_error *err);
/* Passes `found` each listing of that code that the driver offers, such as its assembly. There may be none. */
QS_API bool qs_vk_pipeline_listings(const qs_vk_pipeline *pipeline,
                                    void (*found)(void *user, const char *name, const char *text), void *user,
                                    qs_error *err);

/* Commands are recorded between qs_vk_begin and qs_vk_submit, and qs_vk_wait must come before the next qs_vk_begin. */
QS_API bool qs_vk_begin(qs_vk *vk, qs_error *err);
/* Makes the commands that follow wait for those before, and see what they wrote. It is not for use inside a pass. */
QS_API void qs_vk_barrier(qs_vk *vk);
/* Copies a mapped buffer or texture from the host to the device. A barrier follows it. */
QS_API void qs_vk_send(qs_vk_resource *resource);
/* Copies a mapped buffer, or the colours of a mapped target that has been drawn on, to the host. */
QS_API void qs_vk_fetch(qs_vk_resource *resource);
/* Clears the target, and draws on it until qs_vk_end_pass. */
QS_API void qs_vk_begin_pass(qs_vk_resource *target, const float color[4]);
QS_API void qs_vk_end_pass(qs_vk *vk);
QS_API void qs_vk_use(const qs_vk_pipeline *pipeline);
/* Gives the pipeline in use its resources, with QS_VK_PALETTE_UNIFORMS starting at `palette_offset`. */
QS_API void qs_vk_bind(const qs_vk_bindings *bindings, uint32_t palette_offset);
/* A stream that the pipeline does not read may be NULL, and so may the 32-bit indices. */
QS_API void qs_vk_bind_mesh(qs_vk *vk, qs_vk_resource *const streams[QS_VK_MAX_STREAMS], qs_vk_resource *indices);
QS_API void qs_vk_push(qs_vk *vk, const void *constants, uint32_t bytes);
QS_API void qs_vk_draw(qs_vk *vk, uint32_t first_vertex, uint32_t count, uint32_t instances);
QS_API void qs_vk_draw_indexed(qs_vk *vk, uint32_t first_index, uint32_t count, uint32_t instances,
                               uint32_t base_vertex);
QS_API void qs_vk_dispatch(qs_vk *vk, uint32_t groups_x, uint32_t groups_y);
QS_API bool qs_vk_submit(qs_vk *vk, qs_error *err);
/* Waits for the submitted commands. If `nanoseconds` is not NULL, it gets the time between the device's timestamps
 * before and after them, or 0 where the device has none. */
QS_API bool qs_vk_wait(qs_vk *vk, double *nanoseconds, qs_error *err);

#endif
