#include "gpu/gl/skinner.h"

#include <stdlib.h>
#include <string.h>

#include "gpu/gl/storage.h"

struct qs_gl_skinner {
    qs_gl *gl;
    const qs_model *model;
    qs_gl_technique technique;
    void *morphed; /* scratch for any one mesh */
    qs_gl_palettes *palettes;
    GLuint programs[2]; /* the second also finds mirrored vertices, and is linked when a pose first has any */
    GLuint output;
    uint32_t mesh_count;
    qs_gl_mesh meshes[]; /* each uploaded when first drawn */
};

static qs_gl_program describe_program(const qs_gl_skinner *skinner, bool mirrors)
{
    static const char *const outputs[] = { "skinned_position", "skinned_normal", "skinned_handedness", NULL };
    const qs_model_info *info = qs_model_describe(skinner->model);
    const char *defines = mirrors ? "#define QS_MIRRORS\n" : NULL;
    return (qs_gl_program){ .size = sizeof(qs_gl_program),
                            .joints = info->joint_count,
                            .technique = &skinner->technique,
                            .storage = "texture",
                            .defines = info->flags & QS_MODEL_PLANAR ? "#define QS_PLANAR\n" : defines,
                            .vertex = qs_gl_shader("capture.vert"),
                            .feedback = outputs };
}

static GLuint program_for(qs_gl_skinner *skinner, bool mirrors, qs_error *err)
{
    const qs_gl_program program = describe_program(skinner, mirrors);
    if (!skinner->programs[mirrors])
        skinner->programs[mirrors] = qs_gl_link(skinner->gl, &program, err);
    return skinner->programs[mirrors];
}

/* shaders/stretch.glsl reads the palette of mat3x4, in the bind form or the exact one. */
static qs_gl_technique technique_for(const qs_model *model, const qs_gl_technique *named)
{
    uint32_t exact = named->flags & QS_TECHNIQUE_EXACT;
    if (!(qs_model_describe(model)->flags & QS_MODEL_STRETCHED) || !(exact || named->encode_matrices))
        return *named;
    qs_gl_technique stretch = *qs_find_technique("mat3x4");
    stretch.name = "stretch";
    stretch.flags = exact;
    return stretch;
}

static bool prepare(qs_gl_skinner *skinner, qs_error *err)
{
    const qs_model_info *info = qs_model_describe(skinner->model);
    const qs_gl_program program = describe_program(skinner, false);
    size_t bytes = 0;
    for (uint32_t i = 0; info->morph_count && i < info->mesh_count; i++) {
        size_t own = qs_gl_morph_bytes(qs_model_mesh(skinner->model, i));
        bytes = own > bytes ? own : bytes;
    }
    if (bytes && !(skinner->morphed = malloc(bytes)))
        return qs_fail(err, QS_ERR_MEMORY, "out of memory");
    skinner->palettes = program_for(skinner, false, err) ? qs_gl_palettes_create(skinner->gl, &program, 1, err) : NULL;
    if (!skinner->palettes)
        return false;
    glGenBuffers(1, &skinner->output);
    glBindBuffer(GL_TRANSFORM_FEEDBACK_BUFFER, skinner->output);
    glBufferData(GL_TRANSFORM_FEEDBACK_BUFFER,
                 (GLsizeiptr)(((size_t)info->max_vertices + 1) * sizeof(qs_gl_skinned_vertex)), NULL, GL_DYNAMIC_COPY);
    return qs_gl_check("making room for skinned vertices", err);
}

qs_gl_skinner *qs_gl_skinner_create(qs_gl *gl, const qs_model *model, const char *technique, qs_error *err)
{
    const qs_gl_technique *found = qs_gl_find_technique(technique ? technique : "quat-exact");
    if (!found) {
        qs_error_set(err, QS_ERR_ARGUMENT, "no technique is named \"%s\"", technique);
        return NULL;
    }
    uint32_t mesh_count = qs_model_describe(model)->mesh_count;
    qs_gl_skinner *skinner = calloc(1, sizeof *skinner + mesh_count * sizeof *skinner->meshes);
    if (!skinner) {
        qs_error_set(err, QS_ERR_MEMORY, "out of memory");
        return NULL;
    }
    skinner->gl = gl;
    skinner->model = model;
    skinner->technique = technique_for(model, found);
    skinner->mesh_count = mesh_count;
    if (prepare(skinner, err))
        return skinner;
    qs_gl_skinner_free(skinner);
    return NULL;
}

void qs_gl_skinner_free(qs_gl_skinner *skinner)
{
    if (!skinner)
        return;
    for (uint32_t i = 0; i < skinner->mesh_count; i++)
        qs_gl_mesh_release(&skinner->meshes[i]);
    qs_gl_palettes_free(skinner->palettes);
    glDeleteProgram(skinner->programs[0]);
    glDeleteProgram(skinner->programs[1]);
    glDeleteBuffers(1, &skinner->output);
    free(skinner->morphed);
    free(skinner);
}

const qs_gl_mesh *qs_gl_skinner_mesh(const qs_gl_skinner *skinner, uint32_t index)
{
    return &skinner->meshes[index];
}

static bool skin_draw(qs_gl_skinner *skinner, const qs_instance *instance, const qs_draw *draw, qs_error *err)
{
    uint32_t count = draw->mesh->vertex_count;
    qs_gl_mesh *mesh = &skinner->meshes[draw->mesh_index];
    if (count == 0)
        return true;
    if (!mesh->source && !qs_gl_mesh_init(mesh, draw->mesh, &skinner->technique, err))
        return false;
    if (!qs_gl_mesh_follow(mesh, instance, draw, skinner->morphed, err))
        return false;
    qs_gl_mesh_bind(mesh);
    glBindBufferRange(GL_TRANSFORM_FEEDBACK_BUFFER, 0, skinner->output,
                      (GLintptr)(draw->first_vertex * sizeof(qs_gl_skinned_vertex)),
                      (GLsizeiptr)(count * sizeof(qs_gl_skinned_vertex)));
    glBeginTransformFeedback(GL_POINTS);
    glDrawArrays(GL_POINTS, 0, (GLsizei)count);
    glEndTransformFeedback();
    return true;
}

GLuint qs_gl_skinner_run(qs_gl_skinner *skinner, const qs_instance *instance, qs_error *err)
{
    if (qs_instance_model(instance) != skinner->model) {
        qs_error_set(err, QS_ERR_ARGUMENT, "the instance is of another model");
        return 0;
    }
    if (qs_instance_vertex_count(instance) == 0)
        return skinner->output;
    GLuint program = program_for(skinner, qs_instance_mirrors(instance), err);
    if (!program || !qs_gl_palettes_upload_instance(skinner->palettes, instance, err))
        return 0;
    qs_gl_palettes_use(skinner->palettes, program);
    qs_gl_palettes_bind(skinner->palettes, 0);
    glBindFramebuffer(GL_FRAMEBUFFER, skinner->gl->framebuffer);
    glEnable(GL_RASTERIZER_DISCARD);
    bool done = true;
    for (uint32_t i = 0; done && i < qs_instance_draw_count(instance); i++)
        done = skin_draw(skinner, instance, qs_instance_draw(instance, i), err);
    glDisable(GL_RASTERIZER_DISCARD);
    glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, 0);
    return done && qs_gl_check("skinning", err) ? skinner->output : 0;
}

static bool read_back(GLuint buffer, size_t count, float *positions, float *normals, qs_error *err)
{
    glBindBuffer(GL_COPY_READ_BUFFER, buffer);
    const qs_gl_skinned_vertex *vertices =
        glMapBufferRange(GL_COPY_READ_BUFFER, 0, (GLsizeiptr)((count + 1) * sizeof *vertices), GL_MAP_READ_BIT);
    if (!vertices)
        return qs_gl_check("skinning", err) && qs_fail(err, QS_ERR_DEVICE, "the skinned vertices cannot be read back");
    for (size_t i = 0; i < count; i++) {
        memcpy(positions + 3 * i, vertices[i].position, sizeof vertices[i].position);
        if (normals)
            memcpy(normals + 3 * i, vertices[i].normal, sizeof vertices[i].normal);
    }
    glUnmapBuffer(GL_COPY_READ_BUFFER);
    return qs_gl_check("reading skinned vertices", err);
}

bool qs_gl_skin(qs_gl *gl, const qs_instance *instance, float *positions, float *normals, qs_error *err)
{
    qs_gl_skinner *skinner = qs_gl_skinner_create(gl, qs_instance_model(instance), NULL, err);
    GLuint buffer = skinner ? qs_gl_skinner_run(skinner, instance, err) : 0;
    bool done = buffer && read_back(buffer, qs_instance_vertex_count(instance), positions, normals, err);
    qs_gl_skinner_free(skinner);
    return done;
}
