/* The rival of qrotsim's frame writer: draws each frame, then encodes it with libpng's defaults, all on one thread.
 * It leaves out the finger, which is in its favour. */
#include <png.h>
#include <stdlib.h>

#include "qrotsim/playback.h"
#include "qskin/gl_ball.h"

enum { SIDE = 512, FPS = 60 };

static void require(bool ok, const qs_error *err)
{
    if (!ok)
        exit(report_error(err));
}

static void write_png(const char *path, const qs_image *image)
{
    FILE *file = fopen(path, "wb");
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    if (!file || !info)
        exit(report_failure(EXIT_MACHINE, "cannot write %s", path));
    png_init_io(png, file);
    png_set_IHDR(png, info, SIDE, SIDE, 8, PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, info);
    png_set_filler(png, 0, PNG_FILLER_AFTER);
    for (size_t row = 0; row < SIDE; row++)
        png_write_row(png, image->pixels + row * SIDE * 4);
    png_write_end(png, NULL);
    png_destroy_write_struct(&png, &info);
    fclose(file);
}

static void write_frames(playback *play, long count, const char *folder)
{
    static uint8_t pixels[SIDE * SIDE * 4];
    static const float background[] = { 0x3a / 255.f, 0x41 / 255.f, 0x50 / 255.f, 1 };
    static const qs_trackball place = { SIDE * 0.5, SIDE * 0.5, SIDE * 0.4, 0 };
    qs_error err;
    qs_image image = { SIDE, SIDE, pixels };
    qs_gl *gl = qs_gl_create(NULL, &err);
    qs_gl_canvas *canvas = gl ? qs_gl_canvas_create(gl, SIDE, SIDE, 1, &err) : NULL;
    qs_gl_ball *ball = canvas ? qs_gl_ball_create(gl, NULL, &err) : NULL;
    require(ball, &err);
    for (long i = 0; i < count; i++) {
        const qs_spin_state *state = playback_at(play, (double)i / FPS, &err);
        require(state, &err);
        const double *q = state->orientation;
        qs_quat orientation = { (float)q[0], (float)q[1], (float)q[2], (float)q[3] };
        qs_gl_canvas_clear(canvas, background);
        require(qs_gl_ball_draw(ball, canvas, &place, orientation, &err) && qs_gl_canvas_read(canvas, &image, &err),
                &err);
        char path[4096];
        snprintf(path, sizeof path, "%s/frame_%05ld.png", folder, i);
        write_png(path, &image);
    }
    qs_gl_ball_free(ball);
    qs_gl_canvas_free(canvas);
    qs_gl_free(gl);
}

int main(int argc, char **argv)
{
    report_set_tool("plain_frames");
    if (argc != 4)
        return report_failure(EXIT_INPUT, "usage: plain_frames TRACE FRAME_COUNT FOLDER");
    recording_options options = { .load = QS_LOAD_DEFAULTS };
    recording_group.prepare(&options);
    geometry_group.prepare(&options.geometry);
    recording trace;
    scenario scene = { .trace = &trace, .physics.spinner = QS_SPINNER_DEFAULTS, .fps = FPS };
    playback play;
    qs_error err;
    require(recording_load(&trace, argv[1], &options, &err) && playback_open(&play, &scene, &err), &err);
    write_frames(&play, strtol(argv[2], NULL, 10), argv[3]);
    playback_close(&play);
    recording_free(&trace);
    return EXIT_DONE;
}
