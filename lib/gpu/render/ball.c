#include "qskin/gl_ball.h"

#include <stdlib.h>

#include "gpu/render/canvas.h"
#include "qskin/gl_technique.h"

enum { FAN_CORNERS = 16 };

struct qs_gl_ball {
    GLuint program, texture;
    GLuint vertex_array; /* empty, but a core context draws nothing without one */
};

static bool upload_map(qs_gl_ball *ball, const qs_image *image, qs_error *err)
{
    uint32_t largest = (uint32_t)qs_gl_integer(GL_MAX_TEXTURE_SIZE);
    if (image->width > largest || image->height > largest)
        return qs_fail(err, QS_ERR_DEVICE, "this device's textures have at most %u pixels a side, not %ux%u", largest,
                       image->width, image->height);
    glGenTextures(1, &ball->texture);
    glBindTexture(GL_TEXTURE_2D, ball->texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, (GLsizei)image->width, (GLsizei)image->height, 0, GL_RGBA,
                 GL_UNSIGNED_BYTE, image->pixels);
    glGenerateMipmap(GL_TEXTURE_2D);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    return true;
}

qs_gl_ball *qs_gl_ball_create(qs_gl *gl, const qs_image *texture, qs_error *err)
{
    qs_gl_ball *ball = calloc(1, sizeof *ball);
    if (!ball) {
        qs_error_set(err, QS_ERR_MEMORY, "out of memory");
        return NULL;
    }
    qs_gl_program program = QS_GL_PROGRAM_DEFAULTS;
    program.defines = texture ? "#define TEXTURED\n" : NULL;
    program.vertex = qs_gl_shader("render/ball.vert");
    program.fragment = qs_gl_shader("render/ball.frag");
    ball->program = qs_gl_link(gl, &program, err);
    glGenVertexArrays(1, &ball->vertex_array);
    if (ball->program && (!texture || upload_map(ball, texture, err)) && qs_gl_check("preparing the ball", err))
        return ball;
    qs_gl_ball_free(ball);
    return NULL;
}

void qs_gl_ball_free(qs_gl_ball *ball)
{
    if (!ball)
        return;
    glDeleteProgram(ball->program);
    glDeleteTextures(1, &ball->texture);
    glDeleteVertexArrays(1, &ball->vertex_array);
    free(ball);
}

bool qs_gl_ball_draw(qs_gl_ball *ball, qs_gl_canvas *canvas, const qs_trackball *place, qs_quat orientation,
                     qs_error *err)
{
    if (!(place->radius > 0))
        return qs_fail(err, QS_ERR_ARGUMENT, "the ball's radius must be above 0");
    const qs_gl_canvas_info *info = &canvas->info;
    double x_unit = 2.0 / info->width, y_unit = 2.0 / info->height;
    GLuint program = ball->program;
    qs_gl_canvas_bind(canvas);
    glUseProgram(program);
    glUniform4f(glGetUniformLocation(program, "place"), (float)(place->center_x * x_unit - 1),
                (float)(1 - place->center_y * y_unit), (float)(place->radius * x_unit),
                (float)(place->radius * y_unit));
    glUniform1f(glGetUniformLocation(program, "pixel"), (float)(1 / (place->radius * info->supersample)));
    glUniform1f(glGetUniformLocation(program, "slope"),
                place->focal_length > 0 ? (float)(place->radius / place->focal_length) : 0);
    qs_quat inverse = { orientation.x, orientation.y, orientation.z, -orientation.w };
    qs_vec3 columns[] = { qs_quat_rotate(inverse, (qs_vec3){ 1, 0, 0 }), qs_quat_rotate(inverse, (qs_vec3){ 0, 1, 0 }),
                          qs_quat_rotate(inverse, (qs_vec3){ 0, 0, 1 }) };
    glUniformMatrix3fv(glGetUniformLocation(program, "to_body"), 1, GL_FALSE, (const float *)columns);
    glActiveTexture(GL_TEXTURE0);
    glBindTexture(GL_TEXTURE_2D, ball->texture);
    glBindVertexArray(ball->vertex_array);
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    glDrawArrays(GL_TRIANGLE_FAN, 0, FAN_CORNERS);
    glDisable(GL_BLEND);
    return qs_gl_check("drawing the ball", err);
}
