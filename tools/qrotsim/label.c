#include "qrotsim/label.h"

#include <math.h>
#include <stb/stb_easy_font.h>
#include <string.h>

enum { OUTLINE_COLOR = 0x14171c, TEXT_COLOR = 0xffffff, MOST_BARS_A_LETTER = 12 };

/* The font's letters are made of bars one unit thick. */
typedef struct bar {
    struct {
        float x, y, z, color;
    } corners[4];
} bar;

void label_draw(pen *tip, const char text[LABEL_SIZE], qs_image *frame)
{
    char letters[LABEL_SIZE];
    bar bars[LABEL_SIZE * MOST_BARS_A_LETTER];
    int count = stb_easy_font_print(0, 0, memcpy(letters, text, sizeof letters), NULL, bars, sizeof bars);
    double width = stb_easy_font_width(letters);
    double unit = fmin(fmax(fmin(frame->width, frame->height) / 200.0, 1), frame->width / (width + 2));
    double left = (frame->width - width * unit) / 2, top = 3 * unit;
    for (int outline = 1; outline >= 0; outline--) {
        double radius = unit * (outline ? 1.2 : 0.55);
        for (const bar *at = bars; at < bars + count; at++)
            pen_segment(
                tip,
                (pen_point){ left + unit * (at->corners[0].x + 0.5), top + unit * (at->corners[0].y + 0.5), radius, 1 },
                (pen_point){ left + unit * (at->corners[2].x - 0.5), top + unit * (at->corners[2].y - 0.5), radius,
                             1 });
        pen_paint(tip, frame, outline ? OUTLINE_COLOR : TEXT_COLOR);
    }
}
