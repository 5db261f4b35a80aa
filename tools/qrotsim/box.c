#include "qrotsim/box.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/allocate.h"
#include "common/report.h"

enum { FACES = 6, CORNERS = 4, TEXELS = 256, WHITE = 0xf2ede0 };
static const uint32_t axis_colors[] = { 0xdb3838, 0x219954, 0x296be0 };

/* Seen from outside, `across` points right and `up` up. */
typedef struct face {
    int normal, across, up; /* axes */
    double sign;            /* of the normal, and of `across` */
    double half[3];         /* the box's half edges, of which the longest is 1 */
} face;

static face face_of(const double edges[3], uint32_t index)
{
    int axis = (int)index / 2;
    double longest = fmax(edges[0], fmax(edges[1], edges[2]));
    return (face){ axis,
                   (axis + 1) % 3,
                   (axis + 2) % 3,
                   index % 2 ? -1 : 1,
                   { edges[0] / longest, edges[1] / longest, edges[2] / longest } };
}

/* Writes a face as a mesh of MD5 version 12, whose stored normals keep the edges sharp. */
static void write_face(FILE *out, face side)
{
    int normal[3] = { 0 };
    normal[side.normal] = (int)side.sign;
    fputs("mesh { numverts 4\n", out);
    for (int i = 0; i < CORNERS; i++)
        fprintf(out, "vert %d ( %d %d ) %d 1 ( %d %d %d ) ( 0 0 0 1 )\n", i, i & 1, i >> 1, i, normal[0], normal[1],
                normal[2]);
    fputs("numtris 2 tri 0 0 1 2 tri 1 2 1 3 numweights 4\n", out);
    for (int i = 0; i < CORNERS; i++) {
        double at[3] = { 0 };
        at[side.normal] = side.sign * side.half[side.normal];
        at[side.across] = (i & 1 ? side.sign : -side.sign) * side.half[side.across];
        at[side.up] = (i >> 1 ? -1 : 1) * side.half[side.up];
        fprintf(out, "weight %d 0 1 ( %g %g %g )\n", i, at[0], at[1], at[2]);
    }
    fputs("}\n", out);
}

qs_model *box_create(const double edges[3], qs_error *err)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (out) {
        fputs("MD5Version 12 numJoints 1 numMeshes 6 joints { \"box\" -1 ( 0 0 0 ) ( 0 0 0 ) }\n", out);
        for (uint32_t i = 0; i < FACES; i++)
            write_face(out, face_of(edges, i));
    }
    bool written = (out && fclose(out) == 0 && text) || tool_out_of_memory(err);
    qs_model *model = written ? qs_model_load(&(qs_source){ "the box", text, size, NULL }, 1, NULL, err) : NULL;
    free(text);
    return model;
}

/* A positive face is filled and a negative one framed. A dot off the middle tells each from its half turn. */
static uint32_t color_at(face side, double u, double v)
{
    double width = side.half[side.across], height = side.half[side.up], unit = fmin(width, height);
    bool frame = fmin(width * (1 - fabs(u)), height * (1 - fabs(v))) < 0.2 * unit;
    bool dot = hypot(width * (u - 0.4), height * (v - 0.3)) < 0.25 * unit;
    return (side.sign > 0 ? !dot : frame || dot) ? axis_colors[side.normal] : WHITE;
}

bool box_paint(qs_gl_renderer *renderer, const double edges[3], qs_error *err)
{
    qs_image image = { TEXELS, TEXELS, allocate_zeroed((size_t)TEXELS * TEXELS, 4, err) };
    bool ok = image.pixels != NULL;
    for (uint32_t i = 0; ok && i < FACES; i++) {
        face side = face_of(edges, i);
        uint8_t *byte = image.pixels;
        for (int row = 0; row < TEXELS; row++) {
            for (int column = 0; column < TEXELS; column++) {
                uint32_t rgba =
                    color_at(side, (2 * column + 1.0) / TEXELS - 1, (2 * row + 1.0) / TEXELS - 1) << 8 | 255;
                for (int shift = 24; shift >= 0; shift -= 8)
                    *byte++ = (uint8_t)(rgba >> shift);
            }
        }
        ok = qs_gl_renderer_set_texture(renderer, &i, 1, &image, err);
    }
    free(image.pixels);
    return ok;
}
