/* One GL context for a whole test program, and a small picture to look into. */
#ifndef QS_TESTS_RENDER_STAGE_H
#define QS_TESTS_RENDER_STAGE_H

#include "qskin/gl_render.h"
#include "support/support.h"

enum { STAGE_SIDE = 40 };

extern qs_gl *stage_gl;
extern qs_gl_canvas *stage_canvas;
extern qs_image stage_image;

int open_stage(void **state);
int open_es_stage(void **state);
int close_stage(void **state);
#define run_on_both_apis(tests)                                                                                        \
    (cmocka_run_group_tests_name("OpenGL", tests, open_stage, close_stage) +                                           \
     cmocka_run_group_tests_name("ES", tests, open_es_stage, close_stage))

typedef struct figure {
    qs_model *model;
    qs_instance *instance;
    qs_gl_renderer *renderer;
} figure;

/* `clip` may be NULL. */
figure load_figure(const char *text, const char *clip);
void free_figure(figure *self);
/* Into stage_image. */
void draw_figure(const figure *self, const qs_gl_view *view, const float background[4]);

/* What lit.frag makes of a channel on a face that looks at the viewer: the sky, the key and the fill. */
double lit(int channel, double level);

const uint8_t *stage_pixel(int x, int y);
/* Each channel within two levels, which is the rounding of an 8-bit target. */
#define assert_pixel(x, y, ...) check_pixel(x, y, (const double[4]){ __VA_ARGS__ }, __FILE__, __LINE__)
void check_pixel(int x, int y, const double want[4], const char *file, int line);

#endif
