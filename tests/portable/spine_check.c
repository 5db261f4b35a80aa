#include "spine_check.h"

#include "qskin/skin.h"
#include "qskin/spine.h"
#include "runtime/model/model.h"
#include "runtime/spine/affine.h"

#define HEAD "{'skeleton':{'spine':'4.2'},'bones':[{'name':'root'},"

typedef struct figure {
    qs_model *model;
    qs_instance *instance;
} figure;

/* Posed at a time of its first clip; the instance is NULL if anything fails. The text has ' for ". */
static figure pose(const char *text, double time)
{
    char json[2048] = "";
    for (size_t i = 0; text[i] && i + 1 < sizeof json; i++)
        json[i] = (char)(text[i] == '\'' ? '"' : text[i]);
    figure made = { qs_model_load_spine(&(qs_source){ "figure.json", json, strlen(json), NULL }, NULL, NULL), NULL };
    made.instance = made.model ? qs_instance_create(made.model, NULL) : NULL;
    if (made.instance && !qs_instance_pose(made.instance, 0, time, 0, NULL)) {
        qs_instance_free(made.instance);
        made.instance = NULL;
    }
    return made;
}

static const char *finish(figure done, bool right, const char *fault)
{
    qs_instance_free(done.instance);
    qs_model_free(done.model);
    return right ? NULL : fault;
}

static bool is_near(qs_vec3 got, double x, double y)
{
    return hypot(got.x - x, got.y - y) < 1e-4;
}

/* Whether a bone takes (u, v) to (x, y). */
static bool maps(figure posed, const char *bone, float u, float v, double x, double y)
{
    if (!posed.instance)
        return false;
    qs_transform joint = qs_instance_joints(posed.instance)[qs_model_find_joint(posed.model, bone)];
    return is_near(qs_transform_point(joint, (qs_vec3){ u, v, 0 }), x, y);
}

static const char *check_angles(void)
{
    bool right = true;
    for (int step = -1000; step <= 1000; step++) {
        double angle = 0.73 * step, radians = angle * RADIANS_PER_DEGREE;
        point exact = { cos(radians), sin(radians) };
        right &= norm(direction(angle) - exact) < 1e-9 && fabs(wrap(angle_of(exact * 3) - angle)) < 1e-9;
    }
    return right ? NULL : "Spine: a sine or an arctangent is wrong";
}

/* Seven channels, so two vectors. The time is halfway between the points at parameters 0.5 and 0.6 of the bezier, whose
 * time is linear and whose x is 1000 s^3. */
static const char *check_curves(void)
{
    figure posed = pose(HEAD "{'name':'a'},{'name':'b'},{'name':'c','x':1}],'animations':{'a':{'bones':{"
                             "'a':{'translate':[{'curve':[1,0,2,0,1,10,2,20]},{'time':3,'x':1000,'y':30}]},"
                             "'b':{'translate':[{'x':7,'curve':'stepped'},{'time':2}],"
                             "'scale':[{'time':1.5},{'time':1.8,'x':3,'y':-3}]},"
                             "'c':{'rotate':[{},{'time':0.1},{'time':0.2},{'time':0.3},{'time':0.4},{'time':0.5},"
                             "{'time':0.6},{'time':0.7},{'time':1.6},{'time':1.7,'value':180},{'time':2}]}}}}}",
                        1.65);
    bool right = maps(posed, "a", 0, 0, (125 + 216) / 2.0, 16.5) && maps(posed, "b", 1, 1, 9, -1) &&
                 maps(posed, "c", 1, 0, 1, 1);
    return finish(posed, right, "Spine: a curve is wrong");
}

static const char *check_bones(void)
{
    figure posed = pose(HEAD "{'name':'p','parent':'root','x':5,'rotation':90,'scaleX':2,'scaleY':-3},"
                             "{'name':'a','parent':'p','x':1,'shearY':-45},"
                             "{'name':'b','parent':'p','inherit':'noScale'},"
                             "{'name':'c','parent':'p','inherit':'noRotationOrReflection'}],'animations':{'a':{}}}",
                        0);
    bool right = maps(posed, "p", 1, 1, 8, 2) && maps(posed, "a", 0, (float)M_SQRT2, 8, 4) &&
                 maps(posed, "b", 1, 1, 6, 1) && maps(posed, "c", 1, 2, 8, 4);
    return finish(posed, right, "Spine: a bone is wrong");
}

/* A 3-4-5 triangle; a copy of its elbow; a chain round the corner of a square; a fall of 30 steps under 100. */
static const char *check_constraints(void)
{
    figure posed = pose(
        HEAD
        "{'name':'upper'},{'name':'lower','parent':'upper','x':3,'length':4},{'name':'goal','x':5},{'name':'copy'},"
        "{'name':'a','length':20},{'name':'b','length':1},{'name':'drop'}],"
        "'slots':[{'name':'s','bone':'root','attachment':'p'}],'skins':[{'name':'default','attachments':{'s':{'p':"
        "{'type':'path','closed':true,'vertexCount':12,'lengths':[30,60,90,120],"
        "'vertices':[0,10,0,0,10,0,20,0,30,0,30,10,30,20,30,30,20,30,10,30,0,30,0,20]}}}}],"
        "'ik':[{'name':'k','bones':['upper','lower'],'target':'goal'}],"
        "'transform':[{'name':'t','order':1,'bones':['copy'],'target':'lower'}],"
        "'path':[{'name':'p','order':2,'bones':['a','b'],'target':'s','positionMode':'fixed','position':20,"
        "'rotateMode':'chain'}],'physics':[{'name':'f','order':3,'bone':'drop','y':1,'gravity':1,'strength':0}],"
        "'animations':{'a':{'bones':{'root':{'rotate':[{'time':1}]}}}}}",
        0.5);
    bool right = maps(posed, "lower", 0, 0, 1.8, -2.4) && maps(posed, "copy", 4, 0, 5, 0) &&
                 maps(posed, "a", (float)M_SQRT2, 0, 21, 1) &&
                 maps(posed, "b", 0, 0, 20 + 10 * M_SQRT2, 10 * M_SQRT2) &&
                 maps(posed, "drop", 0, 0, 0, -100 * 30 * 31 / 2.0 / 3600);
    return finish(posed, right, "Spine: a constraint is wrong");
}

/* A quad, a deformed plain mesh and a weighted one, a quarter of the way through a fade that moves bone b by 8. */
static const char *check_fade_and_skinning(void)
{
    figure posed =
        pose(HEAD "{'name':'a','rotation':90},{'name':'b','x':8}],'slots':[{'name':'q','bone':'a','attachment':'k'},"
                  "{'name':'m','bone':'b','attachment':'k'},{'name':'w','bone':'root','attachment':'k'}],"
                  "'skins':[{'name':'default','attachments':{'q':{'k':{'width':2,'height':4}},"
                  "'m':{'k':{'type':'mesh','uvs':[0,0,0,0],'vertices':[1,2,3,4],'triangles':[]}},"
                  "'w':{'k':{'type':'mesh','uvs':[0,0],'vertices':[2,1,4,0,0.25,2,2,0,0.75],'triangles':[]}}}}],"
                  "'animations':{'a':{},'b':{'bones':{'b':{'translatex':[{'value':8}]}},'slots':{'m':{'alpha':[{}]}},"
                  "'attachments':{'default':{'m':{'k':{'deform':[{'offset':1,'vertices':[4,8,12]}]}}}}}}}",
             0);
    if (!posed.instance)
        return finish(posed, false, "Spine: a skeleton does not load");
    const qs_animator *animator = posed.model->animator;
    qs_arena arena = { 0 };
    void *mixed = animator->create_pose(posed.instance, &arena, NULL);
    qs_vec3 got[7];
    qs_skin_job job = QS_SKIN_DEFAULTS;
    job.positions = &got[0].x;
    if (mixed) {
        animator->apply(posed.instance, mixed, NULL, &(qs_clip_layer){ .clip = 1, .weight = 1 });
        animator->mix(posed.instance, mixed, NULL, mixed, 0.25f);
    }
    bool right = mixed && animator->finish(posed.instance, mixed, 0, NULL) && qs_skin(posed.instance, &job, NULL) &&
                 qs_instance_draw(posed.instance, 1)->color[3] == 0.75f;
    static const double want[7][2] = { { 2, -1 }, { -2, -1 }, { -2, 1 }, { 2, 1 }, { 11, 3 }, { 15, 7 }, { 9, 1 } };
    for (int i = 0; i < 7; i++)
        right = right && is_near(got[i], want[i][0], want[i][1]);
    qs_arena_release(&arena);
    return finish(posed, right, "Spine: a fade or its skinning is wrong");
}

const char *check_spine(void)
{
    const char *faults[] = { check_angles(), check_curves(), check_bones(), check_constraints(),
                             check_fade_and_skinning() };
    for (size_t i = 0; i < QS_COUNT(faults); i++)
        if (faults[i])
            return faults[i];
    return NULL;
}
