#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/frames/frames.h"

static const char *const color_names[] = {
    "transparent", "black", "white", "gray", "grey", "red", "green", "blue", NULL
};
static const char *const color_digits[] = { "0000", "000", "fff", "808080", "808080", "f00", "008000", "00f" };

static bool parse_color(const char *text, void *field, qs_error *err)
{
    for (size_t i = 0; color_names[i]; i++) {
        if (strcasecmp(text, color_names[i]) == 0)
            text = color_digits[i];
    }
    text += *text == '#';
    size_t length = strlen(text), digits = length < 6 ? 1 : 2;
    if (strspn(text, "0123456789abcdefABCDEF") != length || (length != 3 && length != 4 && length != 6 && length != 8))
        return tool_fail(err, QS_ERR_ARGUMENT, NULL,
                         "expected RRGGBB or RRGGBBAA in hex, or transparent, black, white, gray, red, green or blue");
    float *color = field;
    color[3] = 1;
    for (size_t i = 0; i * digits < length; i++) {
        char pair[] = { text[i * digits], text[i * digits + digits - 1], 0 };
        color[i] = (float)strtol(pair, NULL, 16) / 255;
    }
    return true;
}

static void prepare(void *fields)
{
    frame_options *options = fields;
    options->duration = -1;
    options->expect_pixels = -1;
    options->range.end = UINT64_MAX;
}

#define AT(field) offsetof(frame_options, field)

static const cli_option option_table[] = {
    { "output", CLI_OUTPUT, AT(output), "PATH",
      "a folder for frame_00000.png and so on, FILE.apng, FILE.y4m, or - for Y4M on standard output", .letter = 'o' },
    { "size", CLI_SIZE, AT(size), "WxH", "of a frame, in pixels", "512x512", .min = 1, .max = 16384 },
    { "fps", CLI_NUMBER, AT(fps), "N", "frames a second", "60", .min = 0.001, .max = 1e6 },
    { "duration", CLI_NUMBER, AT(duration), "SECONDS", "of the whole run", .min = 0, .max = INFINITY },
    { "frames", CLI_RANGE, AT(range), "A:B", "only frames A to B-1, with the names and bytes of the whole run",
      .fallback = NULL },
    { "every", CLI_INTEGER, AT(every), "N", "only frames whose number is a multiple of N", "1", .min = 1, .max = 1e9 },
    { "background", CLI_CUSTOM, AT(background), "COLOR", "RRGGBB or RRGGBBAA in hex, a name, or transparent", "3a4150",
      .choices = color_names, .parse = parse_color },
    { "sheet", CLI_OUTPUT, AT(sheet), "FILE.png", "a contact sheet of evenly spaced frames", .fallback = NULL },
    { "sheet-tiles", CLI_INTEGER, AT(sheet_tiles), "N", "the most frames on the sheet", "36", .min = 1, .max = 400 },
    { "expect", CLI_INPUT, AT(expect), "DIR", "compare with stored frames, and exit 1 on a change", .fallback = NULL },
    { "expect-levels", CLI_INTEGER, AT(expect_levels), "N", "a pixel differs when a channel is off by more, of 255",
      "8", .min = 0, .max = 255 },
    { "expect-pixels", CLI_INTEGER, AT(expect_pixels), "N",
      "a frame has changed when more pixels differ; by default (W + H) / 4", .min = 0, .max = 1e9 },
    { "expect-patch", CLI_INTEGER, AT(expect_patch), "N",
      "or when a square of NxN differs throughout; 0 turns this off", "4", .min = 0, .max = 16384 },
    { "diff", CLI_OUTPUT, AT(diff), "DIR", "where difference images go: by default the -o folder, else EXPECTED-diff",
      .fallback = NULL },
    { "force", CLI_FLAG, AT(force), .help = "also replace frames and other images that this tool did not write" },
    { "max_output_frames", CLI_LIMIT, AT(max_output_frames), .help = "frames drawn in one run", .fallback = "100000" },
    { "max_output_pixels", CLI_LIMIT, AT(max_output_pixels), .help = "width times height of a frame",
      .fallback = "67108864" },
    { 0 },
};

const cli_group frames_group = { "Frames", option_table, prepare };
