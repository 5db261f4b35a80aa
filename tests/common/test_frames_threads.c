/* The frame writer's threads, with a painter that needs no GL. */
#include <omp.h>
#include <stdlib.h>
#include <string.h>

#include "common/frames/frames.h"
#include "sandbox.h"

enum { FRAMES = 200, SIDE = 2 };

/* Frame i is grey at level i. `user` is the time at which to fail. */
static bool paint_grey(void *user, double time, qs_image *frame, qs_error *err)
{
    for (size_t i = 0; i < (size_t)SIDE * SIDE * 4; i++)
        frame->pixels[i] = (uint8_t)(i % 4 == 3 ? 255 : time);
    return time != *(const double *)user || tool_fail(err, QS_ERR_DEVICE, NULL, "the painter gave up");
}

static int write_frames(frame_options options, double fail_at)
{
    options.fps = 1;
    options.duration = FRAMES - 1;
    options.size = (cli_size){ SIDE, SIDE };
    options.range.end = options.max_output_frames = options.max_output_pixels = UINT64_MAX;
    options.every = 1;
    options.sheet_tiles = FRAMES;
    frame_plan plan;
    assert_true(frames_plan(&options, 0, &plan, NULL));
    omp_set_num_threads(6);
    begin_capture();
    int status = frames_write(&plan, paint_grey, &fail_at);
    end_capture();
    return status;
}

static void frames_stay_in_order(void **state)
{
    (void)state;
    assert_int_equal(write_frames((frame_options){ .output = "golden" }, -1), EXIT_DONE);
    assert_int_equal(count_entries("golden"), FRAMES);
    assert_int_equal(write_frames((frame_options){ .output = "out.y4m", .sheet = "sheet.png", .expect = "golden" }, -1),
                     EXIT_DONE);
    size_t size, frame_size = strlen("FRAME\n") + SIDE * SIDE + 2;
    char *movie = read_whole_file("out.y4m", &size);
    const uint8_t *first = (const uint8_t *)strstr(movie, "FRAME\n");
    assert_int_equal(size, (size_t)(first - (const uint8_t *)movie) + FRAMES * frame_size);
    for (size_t i = 0; i < FRAMES; i++)
        assert_near(first[i * frame_size + strlen("FRAME\n")], 16 + (double)i * 219 / 255, 0.51);
    free(movie);
}

static void a_failure_midway_replaces_no_single_file(void **state)
{
    (void)state;
    write_text("out.apng", "earlier");
    assert_int_equal(write_frames((frame_options){ .output = "out.apng", .sheet = "sheet.png" }, 150), EXIT_MACHINE);
    assert_contains(printed, "the painter gave up");
    assert_file_is("out.apng", "earlier");
    assert_int_equal(count_entries("."), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandboxed_test(frames_stay_in_order),
        sandboxed_test(a_failure_midway_replaces_no_single_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
