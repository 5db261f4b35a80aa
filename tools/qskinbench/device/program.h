/* The benchmark's shader programs: its own main() round a technique's function, for any API. */
#ifndef QSKINBENCH_PROGRAM_H
#define QSKINBENCH_PROGRAM_H

#include "qskinbench/measure/techniques.h"

/* What a program is for, and so what a pass of a frame does. */
typedef enum role {
    ROLE_UNSEEN,   /* it shades the vertices of triangles that cover no pixel */
    ROLE_FEEDBACK, /* it skins into a buffer through transform feedback */
    ROLE_COMPUTE,  /* it skins into a buffer in a compute shader */
    ROLE_SHADOW,   /* it draws depth alone; this and the next two draw the model's triangles */
    ROLE_SHADED,
    ROLE_MOTION /* as the last, and it also needs each vertex's previous position */
} role;

static inline bool draws_triangles(role r)
{
    return r >= ROLE_SHADOW;
}

enum { MAX_WEIGHTS = 4, MAX_REPEATS = 16, COMPUTE_GROUP = 64 };

typedef struct variant {
    technique technique;
    const char *storage;
    role role;
    uint32_t joints;  /* of a character's palette, which holds the previous pose too in a stage that needs it */
    uint32_t weights; /* that a vertex may have */
    uint32_t repeats; /* how often each vertex is skinned; 0 counts as 1 */
    bool tangents, wide_joints;
    bool mirrors;    /* some joint has a negative scale */
    bool preskinned; /* it skins nothing, and reads the vertices that a compute pass wrote */
    bool capture;    /* it stores its outputs in a buffer, for a device with no transform feedback */
} variant;

/* Whether the storage holds a whole crowd's palettes at once, so that one instanced draw serves every character. */
bool is_shared_storage(const char *storage);
/* Whether a palette is sent again for every draw that reads it, as plain uniforms are. */
bool sends_with_each_draw(const char *storage);
/* The floats that a program writes for a vertex: the position; unless it draws shadows, the normal and any tangent
 * with its sign; and last any previous position. */
uint32_t output_floats(role r, bool tangents);

/* The attributes of a preskinned vertex come from one buffer, but for this one, which comes from the previous frame's.
 */
enum { PREVIOUS_POSITION = QS_ATTRIBUTE_UV };

/* The flags for qs_mesh_buffers. */
uint32_t vertex_flags(bool exact, bool tangents, bool wide_joints);
/* The attributes that the program reads, and their stride. */
qs_buffer_layout variant_input(const variant *v);

/* The description that the library compiles. It points into `texts`. */
typedef struct program_source {
    qs_gl_program program;
    const char *outputs[5];
    char *texts[2];
} program_source;

/* The source must stay in place until it is released. */
void program_source_make(program_source *source, const variant *v);
void program_source_release(program_source *source);

/* Turns an error that holds a compiler's log into one about the user's file. */
void blame_shader(const technique *c, qs_error *err);

#endif
