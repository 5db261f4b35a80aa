/* Draws a Spine skeleton as a 2D game would, with qskin's runtime and its Spine readers, and OpenGL.
 *
 *     cc spine.c $(pkg-config --cflags --libs qskin-spine egl glesv2 libpng) -o spine
 *     ./spine angler.json snap 0.5 angler.atlas angler.png > picture.png
 *
 * Give one PNG for each page of the atlas, in its order. */
#include <stddef.h>

#include <qskin/player.h>
#include <qskin/spine.h>

#include "headless.h"

enum { SIDE = 512, FRAME_RATE = 60, FIRST_PAGE_ARGUMENT = 5 };

static const char vertex_shader[] = "#version 300 es\n"
                                    "layout(location = 0) in vec2 position;\n"
                                    "layout(location = 1) in vec2 uv;\n"
                                    "layout(location = 2) in vec4 color;\n"
                                    "layout(location = 3) in vec4 dark;\n"
                                    "uniform vec3 view; // the middle of the picture, and half of its side\n"
                                    "out vec2 page_uv;\n"
                                    "out vec4 light_tint, dark_tint;\n"
                                    "void main() {\n"
                                    "    page_uv = uv;\n"
                                    "    light_tint = color;\n"
                                    "    dark_tint = dark;\n"
                                    "    gl_Position = vec4((position - view.xy) / view.z, 0.0, 1.0);\n"
                                    "}\n";

static const char fragment_shader[] = "#version 300 es\n"
                                      "precision highp float;\n"
                                      "uniform highp sampler2D page;\n"
                                      "in vec2 page_uv;\n"
                                      "in vec4 light_tint, dark_tint;\n"
                                      "out vec4 fragment;\n"
                                      "void main() {\n"
                                      "    vec4 texel = texture(page, page_uv);\n"
                                      "    fragment = texel * light_tint + (texel.a - texel) * dark_tint;\n"
                                      "}\n";

/* The factors of the source and of the destination, for premultiplied colours. */
static const GLenum blend_factors[][2] = {
    [QS_BLEND_NORMAL] = { GL_ONE, GL_ONE_MINUS_SRC_ALPHA },
    [QS_BLEND_ADDITIVE] = { GL_ONE, GL_ONE },
    [QS_BLEND_MULTIPLY] = { GL_DST_COLOR, GL_ONE_MINUS_SRC_ALPHA },
    [QS_BLEND_SCREEN] = { GL_ONE, GL_ONE_MINUS_SRC_COLOR },
};

static void check(bool ok, const qs_error *err)
{
    char text[sizeof *err];
    require(ok, ok ? "" : qs_error_format(err, text, sizeof text));
}

/* An atlas from before Spine 4.0 does not say whether it is premultiplied, and is taken here as not. */
static GLuint load_page(const qs_atlas_page *page, const char *path, uint32_t size[2])
{
    png_image image = { .version = PNG_IMAGE_VERSION };
    png_image_begin_read_from_file(&image, path);
    GLuint texture = finish_texture(&image, !page->premultiplied);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, page->nearest ? GL_NEAREST : GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, page->nearest ? GL_NEAREST : GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, page->repeat_x ? GL_REPEAT : GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, page->repeat_y ? GL_REPEAT : GL_CLAMP_TO_EDGE);
    size[0] = image.width;
    size[1] = image.height;
    return texture;
}

static void describe_attribute(GLuint location, GLint size, GLenum type, size_t offset)
{
    const void *pointer = (const void *)offset; /* NOLINT(performance-no-int-to-ptr): GL's way to pass an offset */
    glEnableVertexAttribArray(location);
    glVertexAttribPointer(location, size, type, type == GL_UNSIGNED_BYTE, sizeof(qs_spine_vertex), pointer);
}

static void open_buffers(void)
{
    GLuint buffers[2];
    glGenBuffers(2, buffers);
    glBindBuffer(GL_ARRAY_BUFFER, buffers[0]);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, buffers[1]);
    describe_attribute(0, 2, GL_FLOAT, offsetof(qs_spine_vertex, position));
    describe_attribute(1, 2, GL_FLOAT, offsetof(qs_spine_vertex, uv));
    describe_attribute(2, 4, GL_UNSIGNED_BYTE, offsetof(qs_spine_vertex, color));
    describe_attribute(3, 4, GL_UNSIGNED_BYTE, offsetof(qs_spine_vertex, dark));
}

/* Fits the picture to the present pose, and prints the box that it shows. */
static void aim_camera(GLuint program, const qs_instance *instance)
{
    qs_box box;
    qs_instance_bounds(instance, &box);
    float width = box.max.x - box.min.x, height = box.max.y - box.min.y;
    float x = box.min.x + width / 2, y = box.min.y + height / 2, half = 0.55f * (width > height ? width : height);
    glUniform3f(glGetUniformLocation(program, "view"), x, y, half);
    fprintf(stderr, "window %f,%f,%f,%f\n", x - half, y - half, x + half, y + half);
}

/* A game does this in every frame, with the same job. Its buffers soon stop growing. */
static void draw(const qs_instance *instance, qs_spine_job *job, const GLuint *pages)
{
    qs_spine_counts counts;
    qs_error err;
    while (!qs_spine_triangles(instance, job, &counts, &err)) {
        check(err.code == QS_ERR_LIMIT, &err);
        job->max_vertices = 2 * counts.vertices;
        job->max_indices = 2 * counts.indices;
        job->max_batches = 2 * counts.batches;
        job->vertices = resize(job->vertices, job->max_vertices, sizeof *job->vertices);
        job->indices = resize(job->indices, job->max_indices, sizeof *job->indices);
        job->batches = resize(job->batches, job->max_batches, sizeof *job->batches);
    }
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(counts.vertices * sizeof *job->vertices), job->vertices, GL_STREAM_DRAW);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, (GLsizeiptr)(counts.indices * sizeof *job->indices), job->indices,
                 GL_STREAM_DRAW);
    glEnable(GL_BLEND);
    for (uint32_t i = 0; job->batches && i < counts.batches; i++) {
        const qs_spine_batch *batch = &job->batches[i];
        require(batch->page != QS_SPINE_NO_PAGE, "the atlas lacks an image that the skeleton shows");
        glBindTexture(GL_TEXTURE_2D, pages[batch->page]);
        glBlendFunc(blend_factors[batch->blend][0], blend_factors[batch->blend][1]);
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): GL's way to pass an offset */
        const void *first = (const void *)(batch->first_index * sizeof *job->indices);
        glDrawElements(GL_TRIANGLES, (GLsizei)batch->index_count, GL_UNSIGNED_INT, first);
    }
}

/* Plays the clip frame by frame, as a game would, so that its physics moves too. */
static void play(qs_instance *instance, const char *clip, double seconds)
{
    qs_error err;
    qs_player *player = qs_player_create(instance, &err);
    check(player && qs_player_play(player, 0, qs_model_find_clip(qs_instance_model(instance), clip), NULL, &err) &&
              qs_player_pose(player, 0, &err),
          &err);
    for (int frame = 0; frame + 0.5 < seconds * FRAME_RATE; frame++)
        check(qs_player_advance(player, 1.0 / FRAME_RATE, &err) && qs_player_pose(player, 0, &err), &err);
    qs_player_free(player);
}

int main(int argc, char **argv)
{
    require(argc > FIRST_PAGE_ARGUMENT, "usage: spine SKELETON CLIP SECONDS ATLAS PAGE.png... > PICTURE.png");
    qs_error err;
    qs_model *model = qs_model_load_spine(&(qs_source){ .path = argv[1] }, NULL, &err);
    qs_instance *instance = model ? qs_instance_create(model, &err) : NULL;
    qs_atlas *atlas = instance ? qs_atlas_load(&(qs_source){ .path = argv[4] }, NULL, &err) : NULL;
    check(atlas != NULL, &err);
    uint32_t page_count = (uint32_t)(argc - FIRST_PAGE_ARGUMENT);
    require(page_count == qs_atlas_page_count(atlas), "give one PNG for each page of the atlas");

    open_picture(SIDE, SIDE);
    open_buffers();
    GLuint program = use_shaders(vertex_shader, fragment_shader), *pages = resize(NULL, page_count, sizeof *pages);
    uint32_t *page_sizes = resize(NULL, page_count, sizeof(uint32_t[2]));
    for (uint32_t i = 0; i < page_count; i++)
        pages[i] = load_page(qs_atlas_page_at(atlas, i), argv[FIRST_PAGE_ARGUMENT + i], &page_sizes[2 * (size_t)i]);
    qs_spine_job job = QS_SPINE_JOB_DEFAULTS;
    job.atlas = atlas;
    job.page_sizes = page_sizes;

    play(instance, argv[2], strtod(argv[3], NULL));
    aim_camera(program, instance);
    glClearColor(0.2f, 0.2f, 0.4f, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    draw(instance, &job, pages);
    write_picture(SIDE, SIDE);

    free(job.vertices);
    free(job.indices);
    free(job.batches);
    free(page_sizes);
    free(pages);
    qs_atlas_free(atlas);
    qs_instance_free(instance);
    qs_model_free(model);
    return 0;
}
