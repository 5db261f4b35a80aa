/* Prints what the public API computes from the given files, for compare.py to set beside Linux's results. A line is
 * "near", a scale and numbers that must agree to a small part of it, or "same" and text that must be equal. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <qskin/qskin.h>

enum { PRINTED_VERTICES = 60, DRAG_EVENTS = 90, CROWD = 9 };

/* A path is UTF-8 on every system. This one is not an argument, since Windows passes those in the user's code page. */
#define ACCENTED_PATH "h\xC3\xA9ros-\xE5\x8B\x87\xE8\x80\x85.qsk"

static qs_error err;

static void require(bool done)
{
    char text[2048];
    if (done)
        return;
    fprintf(stderr, "%s\n", qs_error_format(&err, text, sizeof text));
    exit(1);
}

static void print_pose(const char *what, const qs_instance *instance)
{
    const qs_model_info *info = qs_model_describe(qs_instance_model(instance));
    uint32_t count = qs_instance_vertex_count(instance);
    qs_vec3 *positions = calloc(count + 1, sizeof *positions);
    qs_skin_job job = QS_SKIN_DEFAULTS;
    job.positions = (float *)positions;
    if (!positions)
        exit(1);
    require(qs_skin(instance, &job, &err));
    printf("near %s %.9g", what, info->diagonal);
    for (uint32_t j = 0; j < info->joint_count; j++) {
        qs_vec3 p = qs_transform_point(qs_instance_joints(instance)[j], (qs_vec3){ info->diagonal / 10, 0, 0 });
        printf(" %.9g %.9g %.9g", p.x, p.y, p.z);
    }
    for (uint32_t v = 0; v < count; v += 1 + count / PRINTED_VERTICES)
        printf(" %.9g %.9g %.9g", positions[v].x, positions[v].y, positions[v].z);
    printf("\n");
    free(positions);
}

static void print_floats(const char *what, float scale, const float *values, size_t count)
{
    printf("near %s %.9g", what, scale);
    for (size_t i = 0; i < count; i++)
        printf(" %.9g", values[i]);
    printf("\n");
}

/* What a GPU would be given: a 3D model's layout and matrices, or a Spine frame's triangles. */
static void print_buffers(const qs_instance *instance)
{
    enum { ROOM = 8192 };
    static float matrices[ROOM];
    static qs_spine_vertex vertices[ROOM];
    static uint32_t indices[ROOM];
    static qs_spine_batch batches[ROOM];
    const qs_model *model = qs_instance_model(instance);
    const qs_model_info *info = qs_model_describe(model);
    if (info->flags & QS_MODEL_PLANAR) {
        qs_spine_counts counts;
        qs_spine_job job = { sizeof job, ROOM, ROOM, ROOM, vertices, indices, batches, NULL, NULL };
        require(qs_spine_triangles(instance, &job, &counts, &err));
        printf("same triangles %u %u %u\n", counts.vertices, counts.indices, counts.batches);
        return;
    }
    qs_buffer_layout layout;
    require(qs_mesh_buffers(model, qs_model_mesh(model, 0), &(qs_buffers_job)QS_BUFFERS_DEFAULTS, &layout, &err));
    printf("same layout %u %u %u\n", layout.stride, (unsigned)layout.vertex_bytes, (unsigned)layout.index_bytes);
    require(qs_instance_write_palette(instance, qs_find_technique("mat3x4"), 0, matrices, sizeof matrices, &err));
    print_floats("matrices", info->diagonal > 1 ? info->diagonal : 1, matrices, 12 * (size_t)info->joint_count);
}

static void print_clips(const qs_model *model)
{
    qs_instance *crowd[CROWD];
    double times[CROWD];
    for (int i = 0; i < CROWD; i++)
        require((crowd[i] = qs_instance_create(model, &err)));
    print_pose("rest", crowd[0]);
    for (uint32_t clip = 0; clip < qs_model_describe(model)->clip_count; clip++) {
        printf("same clip %s\n", qs_model_clip(model, clip)->name);
        for (int i = 0; i < CROWD; i++)
            times[i] = qs_model_clip(model, clip)->duration * (i + 0.37) / CROWD;
        require(qs_instance_pose_crowd(crowd, times, CROWD, (int32_t)clip, 0, &err));
        for (int i = 0; i < CROWD; i += 4)
            print_pose("crowd", crowd[i]);
    }
    for (int i = 0; i < CROWD; i++)
        qs_instance_free(crowd[i]);
}

/* A fade from the first clip to the last, with the last joint turned toward a point. */
static void print_game_frames(const qs_model *model)
{
    const qs_model_info *info = qs_model_describe(model);
    qs_instance *instance = qs_instance_create(model, &err);
    qs_player *player = instance ? qs_player_create(instance, &err) : NULL;
    qs_play_opts play = QS_PLAY_DEFAULTS;
    play.flags = QS_PLAY_LOOP;
    require(player && qs_player_play(player, 0, 0, &play, &err));
    play.fade = 0.5;
    require(qs_player_play(player, 0, (int32_t)info->clip_count - 1, &play, &err));
    qs_look_opts look = QS_LOOK_DEFAULTS;
    look.joint = (int32_t)info->joint_count - 1;
    look.target = (qs_vec3){ info->diagonal, info->diagonal / 2, info->diagonal / 3 };
    for (int frame = 0; frame < 4; frame++) {
        require(qs_player_advance(player, 0.153, &err) && qs_player_look(player, &look, &err) &&
                qs_player_pose(player, 0, &err));
        print_pose("player", instance);
    }
    print_buffers(instance);
    qs_player_free(player);
    qs_instance_free(instance);
}

static void print_model(qs_model *model)
{
    require(model);
    print_clips(model);
    if (qs_model_describe(model)->clip_count)
        print_game_frames(model);
    qs_model_free(model);
}

static void print_atlas(qs_atlas *atlas)
{
    require(atlas);
    const qs_atlas_region *region;
    for (uint32_t i = 0; (region = qs_atlas_region_at(atlas, i)); i++)
        printf("same region %s %u %u %u\n", region->name, region->x, region->y, region->rotation);
    qs_atlas_free(atlas);
}

static void print_file(const char *path)
{
    const qs_source source = { path, NULL, 0, NULL };
    qs_load_opts opts = QS_LOAD_DEFAULTS;
    opts.flags = QS_LOAD_STRETCH;
    printf("same file %s\n", path);
    if (strstr(path, ".atlas")) {
        print_atlas(qs_atlas_load(&source, NULL, &err));
    } else if (strstr(path, ".json")) {
        print_model(qs_model_load_spine(&source, NULL, &err));
    } else {
        print_model(qs_model_load_packed(&source, 1, &opts, &err));
        opts.flags |= QS_LOAD_PACKED_CLIPS;
        if (strcmp(path, "-") != 0)
            print_model(qs_model_load_packed(&source, 1, &opts, &err));
    }
}

static void print_bits(const double *values, int count)
{
    for (int i = 0; i < count; i++) {
        uint64_t bits;
        memcpy(&bits, &values[i], sizeof bits);
        printf(" %016" PRIx64, bits);
    }
}

/* Three curved strokes that leave the ball, and the coasting after each. A tumbling box amplifies any difference. */
static void print_spin(int32_t drag, bool varied)
{
    qs_spinner_opts opts = QS_SPINNER_DEFAULTS;
    opts.drag = drag;
    opts.damping = 0.1;
    opts.ball = (qs_trackball){ 200, 210, 160, varied ? 700 : 0 };
    opts.viewport[0] = opts.viewport[1] = 400;
    if (varied) {
        opts.body = QS_BODY_BOX;
        opts.turntable = drag == QS_DRAG_DIRECT || drag == QS_DRAG_FLING;
        opts.pitch_limits[0] = -0.7;
        opts.snap = opts.turntable ? 0.5 : 0;
        opts.tilt = 0.3;
    }
    qs_spinner *spinner = qs_spinner_create(&opts, &err);
    require(spinner && qs_spinner_reset(spinner, 0, (const double[]){ 0.1, 0.2, 0.05, 1 }, NULL, &err));
    for (int i = 0; i < DRAG_EVENTS; i++) {
        int stroke = i / 30, step = i % 30;
        double time = 5 * stroke + step / 61.0, x = 90 + step * (7 + 2 * stroke), y = 300 - step * step / 4.0;
        require((step == 0   ? qs_spinner_press
                 : step < 29 ? qs_spinner_move
                             : qs_spinner_release)(spinner, time, x, y, &err));
        const qs_spin_state *state = qs_spinner_state(spinner, step < 29 ? time : time + 4, &err);
        require(state);
        printf("same spin %d %d", (int)drag, varied);
        print_bits(state->orientation, 4);
        print_bits(state->omega, 3);
        printf("\n");
    }
    qs_spinner_free(spinner);
}

static void print_refusal(const qs_model *model)
{
    char text[2048];
    printf("same refusal %d %s\n", (int)err.code, model ? "none" : qs_error_format(&err, text, sizeof text));
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        print_file(argv[i]);
    print_file(ACCENTED_PATH);
    for (int32_t drag = 0; drag <= QS_DRAG_TRACKBALL; drag++) {
        print_spin(drag, false);
        print_spin(drag, true);
    }

    qs_load_opts opts = QS_LOAD_DEFAULTS;
    opts.max_file_bytes = 100;
    print_refusal(qs_model_load_packed(&(qs_source){ ACCENTED_PATH, NULL, 0, NULL }, 1, &opts, &err));
    print_refusal(qs_model_load_packed(&(qs_source){ "absent.qsk", NULL, 0, NULL }, 1, NULL, &err));
    print_refusal(qs_model_load_spine(&(qs_source){ "cut.json", "{\"skeleton\":\r\n{", 15, NULL }, NULL, &err));
    return 0;
}
