#include "gpu/render/renderer.h"

#include <stdlib.h>

#include "gpu/render/canvas.h"
#include "gpu/render/view.h"

static bool prepare_lit(qs_gl_renderer *renderer, const char *technique, qs_error *err)
{
    renderer->surfaces = qs_arena_zalloc(&renderer->arena, renderer->mesh_count, sizeof(qs_surface), err);
    return renderer->surfaces && qs_translucent_init(renderer, err) &&
           (renderer->skinner = qs_gl_skinner_create(renderer->gl, renderer->model, technique, err));
}

static bool prepare_planar(qs_gl_renderer *renderer, const char *technique, qs_error *err)
{
    const qs_gl_technique *named = technique ? qs_gl_find_technique(technique) : NULL;
    if (technique && !named)
        return qs_fail(err, QS_ERR_ARGUMENT, "no technique is named \"%s\"", technique);
    if (named && !(named->flags & QS_GL_TECHNIQUE_EXACT))
        return qs_fail(err, QS_ERR_UNSUPPORTED, "a 2D model has no bind pose, which %s needs; use quat-exact",
                       technique);
    renderer->frame = (qs_spine_job)QS_SPINE_JOB_DEFAULTS;
    renderer->frame.max_batches = renderer->mesh_count;
    renderer->frame.batches = qs_arena_alloc(&renderer->arena, renderer->mesh_count, sizeof(qs_spine_batch), err);
    return renderer->frame.batches;
}

static bool prepare(qs_gl_renderer *renderer, const char *technique, qs_error *err)
{
    const qs_model_info *info = qs_model_describe(renderer->model);
    renderer->mesh_count = info->mesh_count;
    renderer->bone_ends = qs_arena_alloc(&renderer->arena, info->joint_count, sizeof(qs_vec3[2]), err);
    if (!renderer->bone_ends ||
        !(qs_model_is_planar(renderer->model) ? prepare_planar : prepare_lit)(renderer, technique, err))
        return false;
    glGenVertexArrays(1, &renderer->mesh_array);
    glGenVertexArrays(1, &renderer->loose_array);
    glGenBuffers(1, &renderer->loose_buffer);
    glGenBuffers(1, &renderer->loose_indices);
    renderer->white = qs_renderer_upload(renderer, &(qs_image){ 1, 1, (uint8_t[]){ 255, 255, 255, 255 } }, true, err);
    return renderer->white != 0;
}

qs_gl_renderer *qs_gl_renderer_create(qs_gl *gl, const qs_model *model, const char *technique, qs_error *err)
{
    if (!gl || !model) {
        qs_error_set(err, QS_ERR_ARGUMENT, "a renderer needs a context and a model");
        return NULL;
    }
    qs_gl_renderer *renderer = calloc(1, sizeof *renderer);
    if (!renderer) {
        qs_error_set(err, QS_ERR_MEMORY, "out of memory");
        return NULL;
    }
    renderer->gl = gl;
    renderer->model = model;
    if (prepare(renderer, technique, err))
        return renderer;
    qs_gl_renderer_free(renderer);
    return NULL;
}

void qs_gl_renderer_free(qs_gl_renderer *renderer)
{
    if (!renderer)
        return;
    for (size_t i = 0; i < QS_LOOK_COUNT; i++)
        glDeleteProgram(renderer->programs[i]);
    glDeleteVertexArrays(2, (GLuint[]){ renderer->mesh_array, renderer->loose_array });
    glDeleteBuffers(2, (GLuint[]){ renderer->loose_buffer, renderer->loose_indices });
    for (uint32_t i = 0; renderer->surfaces && i < renderer->mesh_count; i++)
        glDeleteBuffers(1, &renderer->surfaces[i].emissive_uvs);
    glDeleteTextures((GLsizei)renderer->textures.count, renderer->textures.items);
    qs_gl_skinner_free(renderer->skinner);
    qs_vector_release(&renderer->textures);
    qs_arena_release(&renderer->arena);
    free(renderer);
}

bool qs_gl_renderer_draw(qs_gl_renderer *renderer, qs_gl_canvas *canvas, const qs_instance *instance,
                         const qs_gl_view *view, qs_error *err)
{
    qs_gl_view known;
    if (!qs_view_read(&known, view, err))
        return false;
    if (qs_instance_model(instance) != renderer->model)
        return qs_fail(err, QS_ERR_ARGUMENT, "the instance is of another model");
    bool planar = qs_model_is_planar(renderer->model);
    if (planar)
        known.distance = 0;
    qs_pass pass = { .renderer = renderer,
                     .instance = instance,
                     .canvas = &canvas->info,
                     .view_sphere = { known.pivot.x, known.pivot.y, known.pivot.z, 1 / known.radius },
                     .err = err };
    qs_view_matrices(&known, (float)canvas->info.width / (float)canvas->info.height, pass.model_to_clip,
                     pass.model_to_view);
    if (!planar) {
        pass.mirrored = qs_instance_mirrors(instance);
        if (!(pass.skinned = qs_gl_skinner_run(renderer->skinner, instance, err)))
            return false;
    }
    qs_gl_canvas_bind(canvas);
    if (!(planar ? qs_draw_planar(&pass) : qs_draw_lit(&pass)))
        return false;
    if ((known.flags & QS_GL_VIEW_SKELETON) && !qs_draw_skeleton(&pass))
        return false;
    return qs_gl_check("drawing the model", err);
}
