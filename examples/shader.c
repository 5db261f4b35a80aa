/* Draws a posed model with the quaternion shader, in plain OpenGL of your own. libqskin-gl only stands in for your
 * window and your copy of shaders/quat.glsl.
 *
 *     cc shader.c $(pkg-config --cflags --libs qskin-gl epoxy) -o shader
 *     ./shader creature.md5mesh walk.md5anim > dragon.png */
#include <stdio.h>
#include <stdlib.h>

#include <epoxy/gl.h>
#include <qskin/gl_technique.h>
#include <qskin/image.h>

enum { SIDE = 400 };

typedef struct vertex {
    qs_vec3 position, normal;
    uint32_t joints[4];
    float weights[4];
} vertex;

static const char vertex_main[] =
    "layout(location = 0) in vec3 bind_position;\n"
    "layout(location = 1) in vec3 bind_normal;\n"
    "layout(location = 2) in ivec4 joints;\n"
    "layout(location = 3) in vec4 weights;\n"
    "uniform float zoom;\n"
    "out vec3 normal;\n"
    "void main() {\n"
    "    vec3 p = bind_position;\n"
    "    normal = bind_normal;\n"
    "    qs_skin(p, normal, joints, weights);\n"
    /* From the side, and upside down, since GL's first row is the image's last. */
    "    gl_Position = vec4(vec3(p.x, -p.z, p.y / 2.0) * zoom + vec3(0.0, 0.6, 0.0), 1.0);\n"
    "}\n";
static const char fragment_main[] = "#version 330\n"
                                    "in vec3 normal;\n"
                                    "out vec4 color;\n"
                                    "void main() { color = vec4(normalize(normal) * 0.5 + 0.5, 1.0); }\n";

static void attach(GLuint program, GLenum stage, const char *const *pieces, GLsizei count)
{
    GLuint shader = glCreateShader(stage);
    glShaderSource(shader, count, pieces, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

static void use_program(const qs_instance *instance)
{
    const qs_model_info *info = qs_model_describe(qs_instance_model(instance));
    char header[64];
    snprintf(header, sizeof header, "#version 330\n#define QS_JOINTS %u\n", info->joint_count);
    GLuint program = glCreateProgram();
    attach(program, GL_VERTEX_SHADER, (const char *[]){ header, qs_gl_shader("quat.glsl"), vertex_main }, 3);
    attach(program, GL_FRAGMENT_SHADER, (const char *[]){ fragment_main }, 1);
    glLinkProgram(program);
    glUseProgram(program);
    glUniform1f(glGetUniformLocation(program, "zoom"), 2.6f / info->diagonal);

    /* All that changes from frame to frame: the palette, as it is, two vec4 a joint. */
    glUniform4fv(glGetUniformLocation(program, "qs_palette"), 2 * (GLsizei)info->joint_count,
                 (const float *)qs_instance_palette(instance));
}

static void draw_mesh(const qs_mesh *mesh)
{
    GLuint buffers[2];
    glGenBuffers(2, buffers);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, buffers[0]);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, mesh->triangle_count * sizeof(uint32_t[3]), mesh->triangles, GL_STATIC_DRAW);
    glBindBuffer(GL_ARRAY_BUFFER, buffers[1]);
    glBufferData(GL_ARRAY_BUFFER, mesh->vertex_count * sizeof(vertex), NULL, GL_STATIC_DRAW);
    vertex *vertices = glMapBuffer(GL_ARRAY_BUFFER, GL_WRITE_ONLY);
    for (uint32_t v = 0; vertices && v < mesh->vertex_count; v++) {
        vertex filled = { .position = mesh->positions[v], .normal = mesh->normals[v] };
        qs_mesh_strongest(mesh, v, 4, filled.joints, filled.weights);
        vertices[v] = filled;
    }
    glUnmapBuffer(GL_ARRAY_BUFFER);

    /* NOLINTBEGIN(performance-no-int-to-ptr): GL takes offsets as pointers */
    glVertexAttribPointer(0, 3, GL_FLOAT, GL_FALSE, sizeof(vertex), (void *)offsetof(vertex, position));
    glVertexAttribPointer(1, 3, GL_FLOAT, GL_FALSE, sizeof(vertex), (void *)offsetof(vertex, normal));
    glVertexAttribIPointer(2, 4, GL_INT, sizeof(vertex), (void *)offsetof(vertex, joints));
    glVertexAttribPointer(3, 4, GL_FLOAT, GL_FALSE, sizeof(vertex), (void *)offsetof(vertex, weights));
    /* NOLINTEND(performance-no-int-to-ptr) */
    for (GLuint attribute = 0; attribute < 4; attribute++)
        glEnableVertexAttribArray(attribute);
    glDrawElements(GL_TRIANGLES, 3 * (GLsizei)mesh->triangle_count, GL_UNSIGNED_INT, NULL);
    glDeleteBuffers(2, buffers);
}

static void attach_target(GLenum attachment, GLenum format)
{
    GLuint target;
    glGenRenderbuffers(1, &target);
    glBindRenderbuffer(GL_RENDERBUFFER, target);
    glRenderbufferStorage(GL_RENDERBUFFER, format, SIDE, SIDE);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachment, GL_RENDERBUFFER, target);
}

static bool write_output(void *file, const void *data, size_t size)
{
    return fwrite(data, 1, size, file) == size;
}

/* The GL objects go with the context. */
static bool draw(const qs_instance *instance, qs_error *err)
{
    GLuint vertex_array;
    glGenVertexArrays(1, &vertex_array);
    glBindVertexArray(vertex_array);
    attach_target(GL_COLOR_ATTACHMENT0, GL_RGBA8);
    attach_target(GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT24);
    glViewport(0, 0, SIDE, SIDE);
    glEnable(GL_DEPTH_TEST);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    use_program(instance);
    for (uint32_t i = 0; i < qs_instance_draw_count(instance); i++)
        if (qs_instance_draw(instance, i)->mesh->triangle_count)
            draw_mesh(qs_instance_draw(instance, i)->mesh);

    static uint8_t pixels[SIDE * SIDE * 4];
    glReadPixels(0, 0, SIDE, SIDE, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    return qs_gl_check("drawing the model", err) &&
           qs_image_write_png(&(qs_image){ SIDE, SIDE, pixels }, 0, (qs_sink){ write_output, stdout }, err);
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fprintf(stderr, "usage: %s MESH CLIP > PICTURE.png\n", argv[0]);
        return 2;
    }
    qs_error err;
    qs_model *model = qs_model_load((qs_source[]){ { .path = argv[1] }, { .path = argv[2] } }, 2, NULL, &err);
    qs_instance *instance = model ? qs_instance_create(model, &err) : NULL;
    qs_gl *gl = instance ? qs_gl_create(NULL, &err) : NULL;

    bool done = gl && qs_instance_pose(instance, 0, 0.25, QS_POSE_LOOP, &err) && draw(instance, &err);
    char text[2048];
    if (!done)
        fprintf(stderr, "%s\n", qs_error_format(&err, text, sizeof text));
    qs_gl_free(gl);
    qs_instance_free(instance);
    qs_model_free(model);
    return done ? 0 : 1;
}
