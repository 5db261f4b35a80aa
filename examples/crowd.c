/* Draws a crowd of one character, each with a sword, as a game would: with qskin's runtime and OpenGL alone. Each mesh
 * is one instanced draw, and the vertex shader morphs and skins it.
 *
 *     cc crowd.c $(pkg-config --cflags --libs qskin-runtime egl glesv2 libpng) -lm -o crowd
 *     qskinpack hero.glb -o hero.qsk
 *     ./crowd hero.qsk walk hand.R "$(pkg-config --variable=shaderdir qskin-runtime)" 6 3 > crowd.png
 *
 * The arguments are a model with y up, a clip, the socket for the sword, the folder of qskin's shaders, and the columns
 * and rows of the crowd. A socket is a joint or a named empty node, and the blade lies along its z axis. */
#include <math.h>
#include <string.h>

#include <qskin/buffers.h>

#include "headless.h"

#define TECHNIQUE "quat-fold" /* or mat3x4, mat4, quat, quat-expand or dualquat */
#define DEGREE (3.14159265f / 180)
#define HEADING (-35 * DEGREE)
#define CAMERA_PITCH (25 * DEGREE)
#define SPACING 0.8f /* between characters, over the model's diagonal */

enum { WIDTH = 1024, HEIGHT = 576, MAX_SIDE = 32, TEXEL_BYTES = 16, DELTA_TEXTURE_WIDTH = 2048 };
enum { IMAGE_UNIT, CROWD_UNIT, DELTA_UNIT };

/* Each character has one line of a float texture: where it stands, its palette, one more palette entry for its sword,
 * and the weights of its morphs. The macros tell qskin's shaders how to read that. */
static const char vertex_format[] =
    "#version 300 es\n"
    "uniform highp sampler2D crowd;\n"
    "#define TEXEL(x) texelFetch(crowd, ivec2(x, gl_InstanceID), 0)\n"
    "#define QS_ROW(joint, row) TEXEL(2 + %u * (joint) + (row))\n"
    "#define QS_MORPH_WEIGHT(morph) TEXEL(%u + (morph) / 4)[(morph) %% 4]\n"
    "%s\n%s\n" /* morph.glsl and the technique */
    "layout(location = 0) in vec3 bind_position;\n"
    "layout(location = 1) in vec3 bind_normal;\n"
    "layout(location = 2) in uvec4 joints;\n"
    "layout(location = 3) in vec4 weights;\n"
    "layout(location = 5) in vec2 vertex_uv;\n"
    "layout(location = 7) in uvec2 deltas;\n"
    "uniform vec3 view_to_clip;\n"
    "out vec3 normal;\n"
    "out vec2 uv;\n"
    "vec3 rotate(vec4 q, vec3 v) { return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v); }\n"
    "void main() {\n"
    "    vec3 position = bind_position;\n"
    "    normal = bind_normal;\n"
    "    qs_morph(position, normal, deltas);\n"
    "    qs_skin(position, normal, ivec4(joints), weights);\n"
    "    normal = rotate(TEXEL(0), normal);\n"
    "    uv = vertex_uv;\n"
    "    gl_Position = vec4((rotate(TEXEL(0), position) + TEXEL(1).xyz) * view_to_clip, 1.0);\n"
    "}\n";

/* A key light, a fill light and the sky. Images are stored at a gamma of about 2. */
static const char fragment_shader[] =
    "#version 300 es\n"
    "precision highp float;\n"
    "uniform sampler2D image;\n"
    "uniform vec3 color;\n"
    "in vec3 normal;\n"
    "in vec2 uv;\n"
    "out vec4 fragment;\n"
    "void main() {\n"
    "    vec3 n = normalize(normal);\n"
    "    float light = 1.15 * max(dot(n, vec3(-0.55, 0.6, 0.58)), 0.0) + 0.15 * max(dot(n, vec3(0.8, 0.1, 0.59)), "
    "0.0);\n"
    "    fragment = vec4(texture(image, uv).rgb * sqrt(color * (light + 0.15 + 0.1 * n.y)), 1.0);\n"
    "}\n";

typedef struct gpu_mesh {
    GLuint vertex_array, image, deltas;
    qs_buffer_layout layout;
    const float *color;
} gpu_mesh;

typedef struct crowd {
    const qs_model *model;
    const qs_technique *technique;
    int32_t clip, socket;
    uint32_t columns, rows;
    uint32_t morphs_texel, line_texels; /* where in a character's line its morphs start, and the line's length */
} crowd;

static qs_error err;

static void check(bool ok)
{
    char text[sizeof err];
    require(ok, ok ? "" : qs_error_format(&err, text, sizeof text));
}

static GLuint make_texture(GLenum unit, GLenum format, size_t width, size_t height, const void *texels)
{
    GLuint texture;
    glGenTextures(1, &texture);
    glActiveTexture(GL_TEXTURE0 + unit);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glTexImage2D(GL_TEXTURE_2D, 0, (GLint)format, (GLsizei)width, (GLsizei)height, 0, GL_RGBA,
                 format == GL_RGBA32F ? GL_FLOAT : GL_UNSIGNED_BYTE, texels);
    return texture;
}

/* The layout's table is indexed by the locations that the shader uses. */
static void describe_attributes(const qs_buffer_layout *layout)
{
    static const GLenum types[] = {
        [QS_TYPE_FLOAT32] = GL_FLOAT,       [QS_TYPE_SNORM16] = GL_SHORT,         [QS_TYPE_UNORM16] = GL_UNSIGNED_SHORT,
        [QS_TYPE_UINT8] = GL_UNSIGNED_BYTE, [QS_TYPE_UINT16] = GL_UNSIGNED_SHORT, [QS_TYPE_UINT32] = GL_UNSIGNED_INT
    };
    for (GLuint location = 0; location < QS_ATTRIBUTE_COUNT; location++) {
        qs_attribute a = layout->attributes[location];
        const void *offset = (const void *)(size_t)a.offset; /* NOLINT(performance-no-int-to-ptr): GL takes it so */
        if (!a.components)
            continue;
        glEnableVertexAttribArray(location);
        if (a.type >= QS_TYPE_UINT8)
            glVertexAttribIPointer(location, (GLint)a.components, types[a.type], (GLsizei)layout->stride, offset);
        else
            glVertexAttribPointer(location, (GLint)a.components, types[a.type], GL_TRUE, (GLsizei)layout->stride,
                                  offset);
    }
}

static GLuint upload_image(const qs_model *model, const qs_material *material)
{
    static const uint8_t white[4] = { 255, 255, 255, 255 };
    if (!material || material->image < 0)
        return make_texture(IMAGE_UNIT, GL_RGBA8, 1, 1, white);
    const qs_model_image *file = qs_model_get_image(model, (uint32_t)material->image);
    require(file->data != NULL, "this example reads only PNG images that are in the .qsk");
    png_image image = { .version = PNG_IMAGE_VERSION };
    png_image_begin_read_from_memory(&image, file->data, file->size);
    glActiveTexture(GL_TEXTURE0 + IMAGE_UNIT);
    return finish_texture(&image, false);
}

/* The first call gives the sizes, and the second fills the buffers. */
static gpu_mesh upload_mesh(const qs_model *model, const qs_mesh *mesh)
{
    static const float grey[3] = { 0.6f, 0.6f, 0.6f };
    gpu_mesh made = { .image = upload_image(model, mesh->surface),
                      .color = mesh->surface ? mesh->surface->color : grey };
    qs_buffers_job job = QS_BUFFERS_DEFAULTS;
    job.flags = QS_BUFFERS_MORPHS;
    check(qs_mesh_buffers(model, mesh, &job, &made.layout, &err));
    size_t delta_lines = made.layout.delta_bytes / TEXEL_BYTES / DELTA_TEXTURE_WIDTH + 1;
    job.vertices = resize(NULL, job.vertex_capacity = made.layout.vertex_bytes, 1);
    job.indices = resize(NULL, job.index_capacity = made.layout.index_bytes, 1);
    job.deltas = resize(NULL, job.delta_capacity = delta_lines * DELTA_TEXTURE_WIDTH * TEXEL_BYTES, 1);
    check(qs_mesh_buffers(model, mesh, &job, NULL, &err));

    GLuint buffers[2];
    glGenVertexArrays(1, &made.vertex_array);
    glBindVertexArray(made.vertex_array);
    glGenBuffers(2, buffers);
    glBindBuffer(GL_ARRAY_BUFFER, buffers[0]);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)job.vertex_capacity, job.vertices, GL_STATIC_DRAW);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, buffers[1]);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, (GLsizeiptr)job.index_capacity, job.indices, GL_STATIC_DRAW);
    describe_attributes(&made.layout);
    made.deltas = make_texture(DELTA_UNIT, GL_RGBA32F, DELTA_TEXTURE_WIDTH, delta_lines, job.deltas);
    free(job.vertices);
    free(job.indices);
    free(job.deltas);
    return made;
}

/* A game would load its props. This one is three double pyramids, for the blade, the guard and the grip, and all its
 * vertices follow one palette entry. */
static gpu_mesh upload_sword(uint32_t palette_entry, float length)
{
    enum { PARTS = 3, FACES = 8, VERTICES = PARTS * FACES * 3 };
    /* Each part's half width and half thickness, and the z of its back end, its widest place and its front end. */
    static const float parts[PARTS][5] = { { 0.015f, 0.06f, 0.05f, 0.14f, 1 },
                                           { 0.03f, 0.17f, 0.08f, 0.115f, 0.15f },
                                           { 0.035f, 0.035f, -0.17f, -0.12f, 0.25f } };
    qs_vec3 positions[VERTICES], normals[VERTICES];
    qs_weight weights[VERTICES];
    uint32_t counting[VERTICES + 1], joints[VERTICES];
    for (uint32_t v = 0; v < VERTICES; v++) {
        const float *part = parts[v / 3 / FACES];
        uint32_t face = v / 3 % FACES;
        float x = face & 1 ? part[0] : -part[0], y = face & 2 ? part[1] : -part[1],
              z = part[face & 4 ? 4 : 2] - part[3];
        uint32_t corner = x * y * z > 0 ? 2 - v % 3 : v % 3; /* a qs_mesh's front faces are clockwise */
        positions[v] = (qs_vec3){ corner == 0 ? x * length : 0, corner == 1 ? y * length : 0,
                                  (corner == 2 ? part[3] + z : part[3]) * length };
        float size = sqrtf(1 / (x * x) + 1 / (y * y) + 1 / (z * z));
        normals[v] = (qs_vec3){ 1 / x / size, 1 / y / size, 1 / z / size };
        weights[v] = (qs_weight){ positions[v], 1 };
        joints[v] = palette_entry;
        counting[v] = v;
    }
    counting[VERTICES] = VERTICES;
    static const qs_material steel = { .color = { 0.9f, 1.1f, 1.4f, 1 }, .image = -1 };
    return upload_mesh(NULL, &(qs_mesh){ .vertex_count = VERTICES,
                                         .triangle_count = VERTICES / 3,
                                         .weight_count = VERTICES,
                                         .positions = positions,
                                         .normals = normals,
                                         .triangles = counting,
                                         .weight_starts = counting,
                                         .weights = weights,
                                         .weight_joints = joints,
                                         .surface = &steel });
}

static char *read_shader(const char *folder, const char *name)
{
    enum { ROOM = 1 << 16 };
    char path[4096], *text = resize(NULL, ROOM, 1);
    snprintf(path, sizeof path, "%s/%s.glsl", folder, name);
    FILE *file = fopen(path, "rb");
    require(file != NULL, "the folder does not have qskin's shaders");
    text[fread(text, 1, ROOM - 1, file)] = '\0';
    fclose(file);
    return text;
}

static GLuint use_program(const crowd *c, const char *folder)
{
    char *morph = read_shader(folder, "morph"), *skin = read_shader(folder, c->technique->name);
    size_t room = 2 * sizeof vertex_format + strlen(morph) + strlen(skin);
    char *vertex_shader = resize(NULL, room, 1);
    snprintf(vertex_shader, room, vertex_format, c->technique->joint_bytes / TEXEL_BYTES, c->morphs_texel, morph, skin);
    GLuint program = use_shaders(vertex_shader, fragment_shader);
    glUniform1i(glGetUniformLocation(program, "crowd"), CROWD_UNIT);
    glUniform1i(glGetUniformLocation(program, "qs_delta_texture"), DELTA_UNIT);
    free(vertex_shader);
    free(skin);
    free(morph);
    return program;
}

/* From a character's own space to the viewer's. Every other row is shifted, to show between those in front. */
static qs_transform place_character(const crowd *c, uint32_t index)
{
    float diagonal = qs_model_describe(c->model)->diagonal, spacing = SPACING * diagonal;
    uint32_t row = index / c->columns;
    float x = (float)(index % c->columns) - (float)(c->columns - 1) / 2 + (row % 2 ? 0.25f : -0.25f);
    float z = (float)(c->rows - 1) / 2 - (float)row;
    const qs_transform view = { qs_quat_exp((qs_vec3){ CAMERA_PITCH / 2, 0, 0 }), { 0, -0.35f * diagonal, 0 }, 1 };
    const qs_transform place = { qs_quat_exp((qs_vec3){ 0, HEADING / 2, 0 }),
                                 { x * spacing, 0, 1.5f * z * spacing },
                                 1 };
    return qs_transform_compose(view, place);
}

/* This is all that a game does in each frame: it poses each character, and writes that into one upload. The first
 * character is at the clip's start, and each further one a fifth of a second on. */
static void upload_poses(const crowd *c, qs_instance *instance)
{
    const qs_model_info *info = qs_model_describe(c->model);
    size_t count = (size_t)c->columns * c->rows, line_bytes = (size_t)c->line_texels * TEXEL_BYTES;
    size_t palette_bytes = (size_t)info->joint_count * c->technique->joint_bytes;
    char *lines = memset(resize(NULL, count, line_bytes), 0, count * line_bytes);
    for (uint32_t i = 0; i < count; i++) {
        char *line = lines + i * line_bytes, *palette = line + sizeof(qs_transform);
        const qs_transform place = place_character(c, i);
        memcpy(line, &place, sizeof place);
        check(qs_instance_pose(instance, c->clip, 0.2 * i, QS_POSE_LOOP, &err) &&
              qs_instance_write_palette(instance, c->technique, 0, palette, palette_bytes, &err));
        qs_transform socket = qs_instance_joints(instance)[c->socket];
        socket.scale = 1; /* the sword is in the model's units, whatever the skeleton's are */
        c->technique->encode(palette + palette_bytes, &socket, 1);
        if (info->morph_count)
            memcpy(line + (size_t)c->morphs_texel * TEXEL_BYTES, qs_instance_morphs(instance),
                   info->morph_count * sizeof(float));
    }
    make_texture(CROWD_UNIT, GL_RGBA32F, c->line_texels, count, lines);
    free(lines);
}

/* The camera is orthographic. This prints its scale, for whoever measures the picture. */
static void aim_camera(const crowd *c, GLuint program)
{
    float diagonal = qs_model_describe(c->model)->diagonal;
    float width = (SPACING * (float)c->columns + 1) * diagonal, height = (0.5f * (float)c->rows + 0.8f) * diagonal;
    float scale = fminf(WIDTH / width, HEIGHT / height);
    glUniform3f(glGetUniformLocation(program, "view_to_clip"), 2 * scale / WIDTH, 2 * scale / HEIGHT,
                -1 / ((float)(c->rows + 2) * diagonal));
    fprintf(stderr, "%f pixels a unit\n", scale);
}

static void draw(const crowd *c, GLuint program, gpu_mesh mesh)
{
    glBindVertexArray(mesh.vertex_array);
    glActiveTexture(GL_TEXTURE0 + IMAGE_UNIT);
    glBindTexture(GL_TEXTURE_2D, mesh.image);
    glActiveTexture(GL_TEXTURE0 + DELTA_UNIT);
    glBindTexture(GL_TEXTURE_2D, mesh.deltas);
    glUniform3fv(glGetUniformLocation(program, "color"), 1, mesh.color);
    glDrawElementsInstanced(GL_TRIANGLES, (GLsizei)mesh.layout.index_count,
                            mesh.layout.index_size == 2 ? GL_UNSIGNED_SHORT : GL_UNSIGNED_INT, NULL,
                            (GLsizei)(c->columns * c->rows));
}

int main(int argc, char **argv)
{
    require(argc == 7, "usage: crowd MODEL.qsk CLIP SOCKET SHADER_FOLDER COLUMNS ROWS > PICTURE.png");
    qs_model *model = qs_model_load_packed(&(qs_source){ .path = argv[1] }, 1, NULL, &err);
    qs_instance *instance = model ? qs_instance_create(model, &err) : NULL;
    check(instance != NULL);
    const qs_model_info *info = qs_model_describe(model);
    crowd c = { model,
                qs_find_technique(TECHNIQUE),
                qs_model_find_clip(model, argv[2]),
                qs_model_find_joint(model, argv[3]),
                .columns = (uint32_t)strtoul(argv[5], NULL, 10),
                .rows = (uint32_t)strtoul(argv[6], NULL, 10) };
    require(c.clip >= 0 && c.socket >= 0, "the model has no such clip, or no such socket");
    require(c.columns >= 1 && c.columns <= MAX_SIDE && c.rows >= 1 && c.rows <= MAX_SIDE, "a side is from 1 to 32");
    c.morphs_texel =
        (uint32_t)(sizeof(qs_transform) + (size_t)(info->joint_count + 1) * c.technique->joint_bytes) / TEXEL_BYTES;
    c.line_texels = c.morphs_texel + (info->morph_count + 3) / 4;

    open_picture(WIDTH, HEIGHT);
    GLuint program = use_program(&c, argv[4]);
    gpu_mesh *meshes = resize(NULL, (size_t)info->mesh_count + 1, sizeof *meshes);
    for (uint32_t i = 0; i < info->mesh_count; i++)
        meshes[i] = upload_mesh(model, qs_model_mesh(model, i));
    meshes[info->mesh_count] = upload_sword(info->joint_count, 0.45f * info->diagonal);

    aim_camera(&c, program);
    upload_poses(&c, instance);
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_CULL_FACE);
    glClearColor(0.2f, 0.25f, 0.3f, 1);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    for (uint32_t i = 0; i <= info->mesh_count; i++)
        draw(&c, program, meshes[i]);
    write_picture(WIDTH, HEIGHT);

    free(meshes);
    qs_instance_free(instance);
    qs_model_free(model);
    return 0;
}
