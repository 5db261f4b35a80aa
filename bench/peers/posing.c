/* The `pose` jobs: from a time to joints in model space. Neither side makes the palette. */
#include <stdlib.h>

#include "peers.h"
#include "rivals.h"
#include "support/locals.h"
#include "support/random.h"

enum { POSES = 1024, CROWD = 64 };

typedef struct posing {
    size_t characters; /* pose i goes to character i % characters */
    double times[POSES];
    qs_instance *instances[CROWD];
    cglm_clip clip;
    qs_transform *worlds;
} posing;

static void run_ours_one_by_one(void *context)
{
    const posing *p = context;
    for (size_t i = 0; i < POSES; i++)
        qs_instance_pose(p->instances[0], 0, p->times[i], QS_POSE_JOINTS_ONLY, NULL);
}

static void run_ours_as_crowd(void *context)
{
    const posing *p = context;
    for (size_t i = 0; i < POSES; i += CROWD)
        qs_instance_pose_crowd(p->instances, p->times + i, CROWD, 0, QS_POSE_JOINTS_ONLY, NULL);
}

static void run_cglm(void *context)
{
    const posing *p = context;
    for (size_t i = 0; i < POSES; i++)
        cglm_pose(&p->clip, p->times[i], p->worlds + (i & (p->characters - 1)) * p->clip.joint_count);
}

/* Sampling at each frame gives keys with continuous signs, which cglm's slerp needs. */
static cglm_clip copy_clip(qs_instance *instance)
{
    const qs_model *model = qs_instance_model(instance);
    const qs_clip *source = qs_model_clip(model, 0);
    uint32_t joints = qs_model_describe(model)->joint_count;
    cglm_clip clip = { allocate(source->frame_count, joints * sizeof(qs_transform)), allocate(joints, sizeof(int32_t)),
                       joints, source->frame_count, source->frame_rate };
    for (uint32_t joint = 0; joint < joints; joint++)
        clip.parents[joint] = qs_model_joint(model, joint)->parent;
    for (size_t frame = 0; frame < clip.frame_count; frame++)
        require(sample_locals(model, 0, (double)frame / clip.frame_rate, clip.keys + frame * joints), "cannot sample");
    return clip;
}

/* The room is for cglm, whose slerp does not move when the dot product rounds to 1: up to 7e-4 radians a joint. */
static void check_agreement(const posing *p, const peer_model *s)
{
    double tolerance = 1e-3 * qs_model_describe(s->model)->diagonal;
    for (size_t character = 0; character < p->characters; character++)
        for (size_t joint = 0; joint < p->clip.joint_count; joint++) {
            const qs_transform *a = &qs_instance_joints(p->instances[character])[joint];
            const qs_transform *b = &p->worlds[character * p->clip.joint_count + joint];
            qs_quat apart = qs_quat_multiply(a->rotation, qs_transform_invert(*b).rotation);
            require(distance(&a->translation.x, &b->translation.x) <= tolerance &&
                        distance(&apart.x, (const float[3]){ 0 }) <= 1e-3,
                    "we and cglm disagree on joint %zu of %s", joint, s->name);
        }
}

static void race_posing(const char *job, const peer_model *s, posing *p, size_t characters, void (*ours)(void *))
{
    candidate candidates[] = { { "qskin", ours, p, 0, 0 }, { "cglm", run_cglm, p, 0, 0 } };
    p->characters = characters;
    ours(p);
    run_cglm(p);
    check_agreement(p, s);
    race(candidates, 2);
    report(job, s->name, &candidates[0], &candidates[1], (double)POSES * p->clip.joint_count, "joint");
}

static void bench_posing(const peer_model *s)
{
    const qs_clip *clip = qs_model_clip(s->model, 0);
    if (!clip || clip->frame_count < 2)
        return;
    posing p;
    uint64_t seed = 1;
    for (size_t i = 0; i < POSES; i++)
        p.times[i] = random_between(&seed, 0, clip->duration);
    for (size_t i = 0; i < CROWD; i++)
        p.instances[i] = posed_instance(s->model);
    p.clip = copy_clip(p.instances[0]);
    p.worlds = allocate(CROWD, p.clip.joint_count * sizeof *p.worlds);
    race_posing("pose", s, &p, 1, run_ours_one_by_one);
    race_posing("pose-crowd", s, &p, CROWD, run_ours_as_crowd);
    for (size_t i = 0; i < CROWD; i++)
        qs_instance_free(p.instances[i]);
    free(p.worlds);
    free(p.clip.keys);
    free(p.clip.parents);
}

SECTION(20, pose, PEER_COLUMNS, bench_posing, NULL)
