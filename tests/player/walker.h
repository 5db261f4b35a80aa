/* A model whose poses can be worked out by hand, with y up. */
#ifndef QS_TESTS_WALKER_H
#define QS_TESTS_WALKER_H

#include "qskin/player.h"
#include "support/support.h"

/* FRAME is turned and scaled, as an exporter's top node is, and HIPS undoes that. HIPS is at height 2. The leg hangs
 * from it: the knee at height 1 and 0.2 forward, with a joint on the way, and the foot on the ground. */
enum { FRAME, HIPS, THIGH, TWIST, KNEE, FOOT, HEAD, JOINT_COUNT };

enum {
    WALK,   /* 1 s: the hips go 1 along z, and the morph from 0 to 1 */
    RUN,    /* 0.5 s: the hips go 2 along z and rise by 0.5, and the morph stays at 1 */
    CIRCLE, /* 1 s: the hips go a quarter of the way round x = 1, z = 0, turning left */
    NOD,    /* 2 s: the head turns from 0.2 to 1.2 about x, and the thigh from 0 to 1 */
    STILL,  /* one key */
    CLIP_COUNT
};

typedef struct walker {
    qs_model *model;
    qs_instance *instance;
    qs_player *player;
} walker;

/* With `stretched`, the hips and the thigh are scaled unequally. opts may be NULL. */
qs_model *walker_model(bool stretched, const qs_load_opts *opts);
/* Takes over the model. */
walker walker_open(qs_model *model);
void walker_close(walker self);

void play(walker self, uint32_t track, int32_t clip, uint32_t flags, double fade);
void advance(walker self, double seconds);
/* These pose first. */
qs_transform joint_now(walker self, int32_t joint);
float morph_now(walker self);

qs_quat turn_about(float x, float y, float z, double angle);
#define assert_at(got, x, y, z, tolerance) assert_near(vec3_distance(got, (qs_vec3){ x, y, z }), 0, tolerance)

#endif
