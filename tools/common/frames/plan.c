/* Which frames to make, and where -o sends them. */
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/frames/target.h"
#include "common/load_limits.h"

/* Below this a frame's number is exact in a double. */
#define MAX_RUN_FRAMES 1e15

static bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool is_same_folder(const char *first, const char *second)
{
    struct stat a, b;
    return first && second && stat(first, &a) == 0 && stat(second, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static bool is_file_of_kind(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot + 1, extension) == 0 && !is_folder(path);
}

static bool is_standard_output(const char *path)
{
    return path && strcmp(path, "-") == 0;
}

const frame_target *output_target(const frame_options *options)
{
    const char *path = options->output;
    if (!path)
        return NULL;
    if (is_standard_output(path) || is_file_of_kind(path, "y4m"))
        return &y4m_target;
    return is_file_of_kind(path, "apng") || is_file_of_kind(path, "png") ? &apng_target : &folder_target;
}

bool frames_wanted(const frame_options *options)
{
    return options->output || options->sheet || options->expect;
}

double frames_in_run(const frame_options *options, double duration)
{
    /* The margin keeps the last frame of 0.29 s at 100 a second, whose product falls just short of 29. */
    return floor((options->duration < 0 ? duration : options->duration) * options->fps + 1e-9) + 1;
}

static bool check_outputs(const frame_options *options, qs_error *err)
{
    static const char *const unwritten[] = { "gif", "mp4", "webm", "mov", "mkv", "avi", "webp", "jpg", "jpeg" };
    for (size_t i = 0; options->output && i < COUNT_OF(unwritten); i++) {
        if (is_file_of_kind(options->output, unwritten[i]))
            return tool_fail(err, QS_ERR_ARGUMENT, options->output,
                             "-o takes a folder, FILE.apng, FILE.y4m or -; for this format use "
                             "-o - | ffmpeg -i - FILE.%s",
                             unwritten[i]);
    }
    if (options->output && options->sheet && strcmp(options->output, options->sheet) == 0)
        return tool_fail(err, QS_ERR_ARGUMENT, options->sheet, "-o and --sheet name the same output");
    if ((is_standard_output(options->output) || is_standard_output(options->sheet)) && isatty(STDOUT_FILENO))
        return tool_fail(err, QS_ERR_ARGUMENT, NULL, "standard output is a terminal; send it to a pipe or a file");
    if (options->expect && !is_folder(options->expect))
        return tool_fail(err, QS_ERR_READ, options->expect, "no such folder of frames; store them first with -o");
    if (is_same_folder(options->output, options->expect))
        return tool_fail(err, QS_ERR_ARGUMENT, options->output,
                         "-o would replace the frames of --expect; name another folder");
    if (options->diff && !options->expect)
        return tool_fail(err, QS_ERR_ARGUMENT, NULL, "--diff needs --expect");
    return within_limit((double)options->size.width * options->size.height, options->max_output_pixels,
                        "max_output_pixels", "pixels in a frame of that --size", err);
}

bool frames_plan(const frame_options *options, double duration, frame_plan *plan, qs_error *err)
{
    double run_count = frames_in_run(options, duration);
    if (!(run_count <= MAX_RUN_FRAMES))
        return tool_fail(err, QS_ERR_ARGUMENT, NULL, "the run would have %.3g frames; lower --duration or --fps",
                         run_count);
    *plan = (frame_plan){ .options = options, .run_count = (uint64_t)run_count, .step = (uint64_t)options->every };
    uint64_t end = options->range.end < plan->run_count ? options->range.end : plan->run_count;
    if (options->range.first < end) {
        plan->first = (options->range.first + plan->step - 1) / plan->step * plan->step;
        plan->count = plan->first < end ? (end - plan->first - 1) / plan->step + 1 : 0;
    }

    /* A sheet alone draws only its tiles. */
    if ((options->output || options->expect) && plan->count > options->max_output_frames)
        return tool_fail(err, QS_ERR_LIMIT, NULL,
                         "%" PRIu64 " frames are more than max_output_frames, %" PRIu64
                         "; ask for fewer with --duration, --fps, --every or --frames",
                         plan->count, options->max_output_frames);
    /* One piece of a split run may well be empty, but a single file cannot be, and a comparison would be idle. */
    bool needs_a_frame =
        options->sheet || options->expect || (options->output && output_target(options) != &folder_target);
    if (!plan->count && needs_a_frame)
        return tool_fail(err, QS_ERR_ARGUMENT, NULL, "--frames and --every pick none of the frames 0 to %" PRIu64,
                         plan->run_count - 1);
    return check_outputs(options, err);
}

uint64_t frames_in_cycle(const frame_plan *plan)
{
    if (plan->count < 2 || !(plan->period > 0))
        return plan->count;
    double interval = (double)plan->step / plan->options->fps, span = (double)(plan->count - 1) * interval;
    double cycles = round(span / plan->period);
    /* Exporters round a clip's length to four decimals. */
    bool repeats = cycles >= 1 && fabs(span - cycles * plan->period) <= fmin(1e-4 * cycles, interval / 4);
    return plan->count - repeats;
}
