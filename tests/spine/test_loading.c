/* What is refused and how, and what holds of any skeleton. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "figure.h"
#include "qskin/skin.h"

#define BONES "'bones':[" ROOT "]"
#define SLOTS BONES ",'slots':[{'name':'s','bone':'root'},{'name':'t','bone':'root'}]"
#define SKIN(attachments) SLOTS ",'skins':[{'name':'default','attachments':{'s':{" attachments "}}}]"
#define MESH(rest) SKIN("'m':{'type':'mesh','uvs':[0,0,1,1]," rest "}")
#define CLIP(sections)                                                                                                 \
    SKIN("'r':{'width':1,'height':1},'b':{'type':'boundingbox','vertexCount':1,'vertices':[0,0]}")                     \
    ",'animations':{'a':{" sections "}}"

static const char *const samples[] = { "testdata/spine/sampler-3.6.json", "testdata/spine/sampler-3.8.json",
                                       "testdata/spine/sampler-4.3.json", "testdata/spine/angler.json" };

static void faults_are_named_by_their_path(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        { "'bones':{}", "$.bones: expected an array, but found an object" },
        { "'bones':[]", "$.bones: a skeleton needs at least one bone" },
        { "'slots':[]", "$: \"bones\" is missing" },
        { "'bones':[null]", "$.bones[0]: expected an object, but found null" },
        { "'bones':[{'name':'a','x':'1'}]", "$.bones[0].x: expected a number, but found a string" },
        { "'bones':[{'name':'a','x':1e999}]", "$.bones[0].x: the number is out of range" },
        { "'bones':[{'name':'a','skin':1}]", "$.bones[0].skin: expected a boolean, but found a number" },
        { "'bones':[{'name':'a','inherit':''}]", "$.bones[0].inherit: \"\" is not one of normal, onlyTranslation" },
        { "'bones':[{'name':'a','parent':'z'}]", "$.bones[0].parent: there is no bone named \"z\"" },
        { "'bones':[{'name':'a','parent':'b'},{'name':'b','parent':'a'}]",
          "$.bones[0].parent: \"b\" does not come before" },
        { "'bones':[" ROOT "," ROOT "]", "$.bones[1]: there is already a bone named \"root\"" },
        { BONES ",'slots':[{'name':'s','bone':'root','color':'red'}]", "$.slots[0].color: \"red\" is not a colour" },
        { BONES ",'ik':[{'name':'k','bones':[],'target':'root'}]", "$.ik[0].bones: an IK constraint has one or two" },
        { BONES ",'path':[{'name':'k','bones':[],'target':'s'}]", "$.path[0].target: there is no slot named" },
        { BONES ",'physics':[{'name':'k','bone':'root','fps':0}]", "$.physics[0].fps: fps is out of range" },
        { BONES ",'skins':[{'name':'k','ik':['z']}]", "$.skins[0].ik[0]: there is no " },
        { SKIN("'a.b':{'width':1}"), "$.skins[0].attachments.s[\"a.b\"]: \"height\" is missing" },
        { SKIN("'r':{'width':1e9,'scaleX':1e9,'height':1}"), "r.width: times scaleX, this is out of range" },
        { SKIN("'m':{'type':'linkedmesh'}"), "s.m: \"parent\" is missing" },
        { SKIN("'m':{'type':'linkedmesh','parent':'z'}"), "m.parent: skin \"default\" has no attachment \"z\"" },
        { SKIN("'m':{'type':'linkedmesh','parent':'n'},'n':{'type':'linkedmesh','parent':'m'}"), "form a cycle" },
        { SKIN("'m':{'type':'linkedmesh','parent':'n'},'n':{'type':'point'}"), "m.parent: \"n\" is not a mesh" },
        { SKIN("'m':{'type':'mesh','uvs':[0]}"), "m.uvs: 1 numbers do not make u, v pairs" },
        { SKIN("'p':{'type':'path','vertexCount':1,'vertices':[0,0]}"), "p.vertexCount: a path has three vertices" },
        { SKIN("'p':{'type':'path','closed':true,'vertexCount':3,'vertices':[0,0,0],'lengths':[]}"),
          "0 lengths for 1" },
        { MESH("'vertices':[0,0,0,0],'triangles':[0,1,2]"), "m.triangles[2]: vertex index 2 is out of range (0 to 1)" },
        { MESH("'vertices':[0,0,0,0],'triangles':[0,1,0.5]"), "m.triangles[2]: vertex index must be a whole number" },
        { MESH("'vertices':[0,0,0,0],'triangles':[0]"), "m.triangles: 1 indices do not make whole triangles" },
        { MESH("'vertices':[0,0,0]"), "m.vertices: 3 numbers are neither" },
        { MESH("'vertices':[0,1,1,0,0,1]"), "m.vertices[2]: bone index 1 is out of range (0 to 0)" },
        { MESH("'vertices':[2,0,0,0,1,0]"), "m.vertices[0]: the count of influences 2 is out of range" },
        { MESH("'vertices':[0,0,0,0,0,0]"), "m.vertices[2]: numbers are left over" },
        { CLIP("'bones':{'z':{}}"), "$.animations.a.bones.z: there is no bone named" },
        { CLIP("'bones':{'root':{'spin':[]}}"), "root.spin: there is no such kind of timeline" },
        { CLIP("'bones':{'root':{'rotate':[{'time':1},{}]}}"), "rotate[1]: this key's time is earlier" },
        { CLIP("'bones':{'root':{'scale':[{'curve':[0,0,1,1]},{}]}}"), "scale[0].curve: this curve needs 8 numbers" },
        { CLIP("'bones':{'root':{'scale':[{'curve':0.5},{}]}}"), "scale[0].curve: expected an array" },
        { CLIP("'attachments':{'default':{'s':{'r':{'deform':[{}]}}}}"), "r.deform: a region or a point has no" },
        { CLIP("'attachments':{'default':{'s':{'b':{'deform':[{'offset':2,'vertices':[1]}]}}}}"),
          "deform[0]: 1 numbers" },
        { CLIP("'drawOrder':[{'offsets':[{'slot':'t','offset':1}]}]"), "offsets[0].offset: offset 1 is out of range" },
        { CLIP("'drawOrder':[{'offsets':[{'slot':'s','offset':1},{'slot':'t','offset':0}]}]"), "to the same place" },
        { CLIP("'drawOrderFolder':[{'slots':['s','s']}]"), "slots: slot \"s\" is listed twice" },
        { CLIP("'drawOrderFolder':[{'slots':['s'],'keys':[{'offsets':[{'slot':'t','offset':0}]}]}]"),
          "not in the folder" },
        { CLIP("'events':[{'name':'z'}]"), "events[0].name: there is no event named" },
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        qs_error err = refusal("4.2", cases[i][0], NULL);
        assert_contains(err.message, cases[i][1]);
        assert_int_equal(err.code, QS_ERR_INPUT);
    }
    assert_contains(refusal("4.3", BONES ",'ik':[{}]", NULL).message, "$.ik: 4.3 lists these under \"constraints\"");
}

static void a_fault_has_its_line_and_column(void **state)
{
    (void)state;
    qs_error err = refusal("4.2", "'bones':[{'name':'[,\\'{'},\r\n  {'name':'b', 'y' : []}]", NULL);
    assert_int_equal(err.line, 2);
    assert_int_equal(err.column, 22);
}

static void other_files_are_named_with_what_to_export(void **state)
{
    (void)state;
#define BYTES(text) text, sizeof(text) - 1
    static const struct {
        const char *data;
        size_t size;
        const char *what;
    } cases[] = {
        { BYTES("{\"skeleton\":{\"spine\":\"3.5.51\"}}"), "Spine 3.5.51, which is too old" },
        { BYTES("{\"skeleton\":{\"spine\":\"4.10.1\"}}"), "Spine 4.10.1, which is too new" },
        { BYTES("{\"skeleton\":{\"spine\":\"2.1.27\"}}"), "Spine 2.1.27, which is too old" },
        { BYTES("{\"bones\":[]}"), "$.skeleton.spine is missing" },
        { BYTES("{\"armature\":[]}"), "a DragonBones skeleton, not a Spine skeleton" },
        { BYTES("{\"name\":1}"), "not a Spine skeleton" },
        { BYTES(" [1]"), "a JSON array" },
        { BYTES("{\1\2\3\4\5\6\7\0074.2.43\0\0"), "binary skeleton (.skel) from Spine 4.2.43" },
        { BYTES("\034abcdefghijklmnopqrstuvwxyz1\0073.8.99\0"), "binary skeleton (.skel) from Spine 3.8.99" },
        { BYTES("\034abcdefghijklmnopqrstuvwxyz1\0073.6.53\0"), "binary skeleton (.skel) from Spine 3.6.53" },
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        qs_error err;
        assert_null(
            qs_model_load(&(qs_source){ .path = "x", .data = cases[i].data, .size = cases[i].size }, 1, NULL, &err));
        assert_int_equal(err.code, QS_ERR_UNSUPPORTED);
        assert_contains(err.message, cases[i].what);
        assert_contains(err.message, "JSON from Spine 3.6 to 4.3");
    }
    assert_contains(refusal("four", BONES, NULL).message, "$.skeleton.spine: \"four\" is not a version");
    load("4.2-from-4.3.01", BONES);
    assert_string_equal(qs_model_describe(model)->version, "4.2-from-4.3.01");
}

static void a_comment_before_the_json_is_named(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        { "// hero\r\n# v2\n /* [\n */ {\"bones\":[]}", "has no comments" },
        { "# a cube\nv 0 0 0\n", "or Spine JSON" },
        { "/* {", "or Spine JSON" },
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        qs_error err;
        assert_null(qs_model_load(&(qs_source){ .data = cases[i][0], .size = strlen(cases[i][0]) }, 1, NULL, &err));
        assert_contains(err.message, cases[i][1]);
    }
}

static void keep_warning(void *user, const qs_error *warning)
{
    *(qs_error *)user = *warning;
}

static void odd_but_usable_files_get_warnings(void **state)
{
    (void)state;
#define LABELLED(version) "{\"skeleton\":{\"spine\":\"" version "\"},\"bones\":["
    const char *cases[][2] = {
        { "{\"skeleton\":{\"spine\":\"3.8.75\"},\"bones\":[{\"name\":\"a\"}]}", "3.8.75 may be faulty" },
        { "{\"skeleton\":{\"spine\":\"4.2\"},\"bones\":[{\"name\":\"a\"}],\"physics\":[{\"name\":\"k\",\"bone\":\"a\","
          "\"order\":1}]}",
          "$.physics[0]: this constraint never runs" },
        { LABELLED("4.2") "{\"name\":\"a\",\"transform\":\"noScale\"}]}", "$.bones[0].transform: Spine 4.2 ignores" },
        { LABELLED("4.1") "{\"name\":\"a\"}],\"physics\":[{}]}", "$.physics: Spine 4.1 ignores" },
        { LABELLED("4.1") "{\"name\":\"a\"}],\"animations\":{\"c\":{\"deform\":{\"default\":{}}}}}",
          "$.animations.c.deform: Spine 4.1 ignores" },
        { LABELLED("4.0") "{\"name\":\"a\"}],\"animations\":{\"c\":{\"paths\":{\"k\":{}}}}}",
          "$.animations.c.paths: Spine 4.0 ignores" },
        { LABELLED(
              "4.0") "{\"name\":\"a\"}],\"animations\":{\"c\":{\"bones\":{\"a\":{\"rotate\":[{},{\"angle\":9}]}}}}}",
          "rotate[1].angle: Spine 4.0 ignores" },
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        qs_error warning = { 0 };
        qs_load_opts opts = QS_LOAD_DEFAULTS;
        opts.warn = keep_warning;
        opts.warn_user = &warning;
        qs_source source = text_source("x", cases[i][0]);
        qs_model *odd = qs_model_load(&source, 1, &opts, NULL);
        assert_non_null(odd);
        qs_model_free(odd);
        assert_contains(warning.message, cases[i][1]);
    }
}

static void limits_are_obeyed(void **state)
{
    (void)state;
    qs_load_opts opts = QS_LOAD_DEFAULTS;
    opts.max_joints = 1;
    assert_contains(refusal("4.2", SLOTS, &opts).message, "max_joints");
    opts.max_joints = opts.max_vertices = 3;
    const char *linked = SKIN("'m':{'type':'mesh','uvs':[0,0,1,1],'vertices':[0,0],'triangles':[]},"
                              "'n':{'type':'linkedmesh','parent':'m'}");
    assert_contains(refusal("4.2", linked, &opts).message, "max_vertices");
}

static bool load_and_pose(const qs_source *source, const qs_load_opts *opts, qs_error *err)
{
    qs_model *loaded = qs_model_load(source, 1, opts, err);
    qs_instance *instance = loaded ? qs_instance_create(loaded, err) : NULL;
    bool posed = instance && qs_instance_pose(instance, 0, 0.75, 0, err);
    qs_instance_free(instance);
    qs_model_free(loaded);
    return posed;
}

static void every_allocation_may_fail_and_every_truncation_is_refused(void **state)
{
    (void)state;
    for (int i = 0; i < 4; i++) {
        size_t size;
        char *text = read_whole_file(samples[i], &size);
        sweep_allocations(load_and_pose, text_source(samples[i], text));
        if (i < 3)
            assert_int_equal(sweep_truncations(load_and_pose, text_source(samples[i], text)), size - 1);
        free(text);
    }
}

enum { MOST_VERTICES = 256 };

typedef struct snapshot {
    qs_vec3 positions[MOST_VERTICES], normals[MOST_VERTICES];
    float alphas;
} snapshot;

static void take_snapshot(qs_instance *instance, int32_t clip, double time, const char *kernel, snapshot *shot)
{
    memset(shot, 0, sizeof *shot);
    assert_true(qs_instance_pose(instance, clip, time, 0, NULL));
    assert_true(qs_instance_vertex_count(instance) <= MOST_VERTICES);
    qs_skin_job job = QS_SKIN_DEFAULTS;
    job.positions = &shot->positions[0].x;
    job.normals = &shot->normals[0].x;
    job.kernel = kernel;
    for (job.part_count = 3; job.part < job.part_count; job.part++)
        assert_true(qs_skin(instance, &job, NULL));
    for (uint32_t i = 0; i < qs_instance_draw_count(instance); i++)
        shot->alphas += qs_instance_draw(instance, i)->color[3] + qs_instance_draw(instance, i)->dark[0];
}

static void a_pose_depends_on_neither_history_nor_kernel_and_allocates_nothing(void **state)
{
    (void)state;
    uint64_t seed = 5;
    for (int i = 0; i < 4; i++) {
        counting_heap heap = { 0 };
        qs_load_opts opts = QS_LOAD_DEFAULTS;
        opts.allocator = counting_allocator(&heap);
        qs_model *loaded = qs_model_load(&(qs_source){ .path = samples[i] }, 1, &opts, NULL);
        qs_instance *used = qs_instance_create(loaded, NULL);
        for (uint32_t round = 0; round < 60; round++) {
            int32_t clip = (int32_t)random_between(&seed, 0, qs_model_describe(loaded)->clip_count + 1) - 1;
            double time = random_between(&seed, 0, 1.2);
            snapshot got, want;
            size_t allocations = heap.allocations;
            take_snapshot(used, clip, time, qs_skin_kernel(round % 2), &got);
            assert_int_equal(heap.allocations, allocations);
            qs_instance *fresh = qs_instance_create(loaded, NULL);
            take_snapshot(fresh, clip, time, "scalar", &want);
            qs_instance_free(fresh);
            assert_near(got.alphas, want.alphas, 0);
            for (int v = 0; v < MOST_VERTICES; v++) {
                assert_near(vec3_distance(got.positions[v], want.positions[v]), 0,
                            2e-6 * qs_model_describe(loaded)->diagonal);
                assert_near(vec3_distance(got.normals[v], want.normals[v]), 0, 0);
            }
        }
        qs_instance_free(used);
        qs_model_free(loaded);
    }
}

/* Deeper than recursion would bear, and with more bones than the planar kernel takes. */
static void a_very_long_chain_poses(void **state)
{
    (void)state;
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    for (int i = 1; i < 30000; i++)
        fprintf(out, ",{'name':'%d','parent':'%d','x':1}", i, i - 1);
    fclose(out);
    load("4.2",
         "'bones':[{'name':'0'}%s],'ik':[{'name':'k','bones':['29999'],'target':'0'}],"
         "'slots':[{'name':'s','bone':'29999','attachment':'r'}],"
         "'skins':[{'name':'default','attachments':{'s':{'r':{'width':2,'height':2}}}}]",
         text);
    free(text);
    assert_vertex("s", 0, 30000, 1);
}

static void other_formats_have_nothing_of_spine(void **state)
{
    (void)state;
    load_file("testdata/creature/creature.md5mesh");
    assert_null(qs_spine_feature(model, 0));
    assert_false(qs_spine_mesh_is_quad(model, 0));
    assert_null(qs_spine_event_at(model, 0, 0));
    assert_null(qs_spine_shape_at(figure, 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_comment_before_the_json_is_named),
        cmocka_unit_test(faults_are_named_by_their_path),
        cmocka_unit_test(a_fault_has_its_line_and_column),
        cmocka_unit_test(other_files_are_named_with_what_to_export),
        cmocka_unit_test(odd_but_usable_files_get_warnings),
        cmocka_unit_test(limits_are_obeyed),
        cmocka_unit_test(every_allocation_may_fail_and_every_truncation_is_refused),
        cmocka_unit_test(a_pose_depends_on_neither_history_nor_kernel_and_allocates_nothing),
        cmocka_unit_test(a_very_long_chain_poses),
        cmocka_unit_test(other_formats_have_nothing_of_spine),
    };
    return cmocka_run_group_tests(tests, NULL, unload);
}
