/* Loads a Spine skeleton, then poses, mixes and skins it in its first skins and clips. */
// seeds: testdata/spine/*.json
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"
#include "qskin/player.h"
#include "qskin/skin.h"
#include "qskin/spine.h"

enum { MOST_SKINS = 3, MOST_CLIPS = 4 };

static void require(bool condition)
{
    if (!condition)
        abort();
}

/* Reads every number, so that the sanitizers see a short array. */
static void read_points(const float *points, uint32_t count)
{
    volatile float sum = 0;
    for (size_t i = 0; i < 2 * (size_t)count; i++)
        sum += points[i];
    (void)sum;
}

static void check_draw(const qs_instance *instance, const qs_draw *draw)
{
    const qs_mesh *mesh = draw->mesh;
    require(draw->first_vertex + mesh->vertex_count <= qs_instance_vertex_count(instance));
    require(strlen(draw->slot) + strlen(draw->region) + strlen(mesh->name) < SIZE_MAX);
    for (size_t i = 0; i < 3 * (size_t)mesh->triangle_count; i++)
        require(mesh->triangles[i] < mesh->vertex_count);
    read_points(mesh->uvs, mesh->vertex_count);
    read_points(draw->mask, draw->mask_points);
}

static void check_triangles(const qs_instance *instance)
{
    enum { ROOM = 600, BATCH_ROOM = 20 };
    qs_spine_vertex vertices[ROOM];
    uint32_t indices[ROOM];
    qs_spine_batch batches[BATCH_ROOM];
    const qs_spine_job job = { sizeof job, ROOM, ROOM, BATCH_ROOM, vertices, indices, batches, NULL, NULL };
    qs_spine_counts counts;
    if (!qs_spine_triangles(instance, &job, &counts, NULL))
        return;
    for (uint32_t i = 0; i < counts.indices; i++)
        require(indices[i] < counts.vertices);
    for (uint32_t i = 0; i < counts.batches; i++)
        require(batches[i].first_index + batches[i].index_count <= counts.indices);
}

static void use_pose(const qs_instance *instance, float *positions)
{
    const qs_model_info *info = qs_model_describe(qs_instance_model(instance));
    require(qs_instance_vertex_count(instance) <= info->max_vertices);
    for (uint32_t i = 0; i < info->joint_count; i++) {
        qs_transform joint = qs_instance_joints(instance)[i];
        require(isfinite(joint.rotation.w + joint.translation.x + joint.translation.y + joint.scale));
    }
    for (uint32_t i = 0; i < qs_instance_draw_count(instance); i++)
        check_draw(instance, qs_instance_draw(instance, i));
    for (uint32_t i = 0; i < qs_spine_shape_count(instance); i++)
        read_points(qs_spine_shape_at(instance, i)->points, qs_spine_shape_at(instance, i)->point_count);
    check_triangles(instance);
    qs_skin_job job = QS_SKIN_DEFAULTS;
    job.positions = positions;
    require(qs_skin(instance, &job, NULL));
}

static void play(const qs_model *model, qs_instance *instance, float *positions)
{
    const qs_model_info *info = qs_model_describe(model);
    for (uint32_t skin = 0; skin <= info->skin_count && skin < MOST_SKINS; skin++) {
        qs_instance_set_skin(instance, skin > 0 ? qs_model_skin(model, info->skin_count - skin) : NULL, NULL);
        use_pose(instance, positions);
        for (uint32_t clip = 0; clip < info->clip_count && clip < MOST_CLIPS; clip++) {
            /* A pose may be refused as out of range, but what it leaves must still be safe to use. */
            for (int i = 0; i < 4; i++) {
                qs_instance_pose(instance, (int32_t)clip, 0.37 * i, skin % 2 ? QS_POSE_LOOP : 0, NULL);
                use_pose(instance, positions);
            }
            for (uint32_t i = 0; i < qs_spine_event_count(model, clip); i++)
                require(qs_spine_event_at(model, clip, i)->time <= qs_model_clip(model, clip)->duration);
        }
    }
}

/* A fade under a masked, additive layer, with every skin on and a slot and a bone taken over. */
static void mix(const qs_model *model, qs_instance *instance, float *positions)
{
    const qs_model_info *info = qs_model_describe(model);
    const char *skins[MOST_SKINS];
    uint32_t worn = 0;
    for (; worn < info->skin_count && worn < MOST_SKINS; worn++)
        skins[worn] = qs_model_skin(model, worn);
    require(qs_spine_set_skins(instance, skins, worn, NULL));
    qs_spine_bone bone = QS_SPINE_BONE_DEFAULTS;
    bone.fields = QS_SPINE_MODEL_POSITION;
    require(qs_spine_set_bone(instance, (int32_t)info->joint_count - 1, &bone, NULL));
    qs_spine_set_attachment(instance, 1, info->mesh_count ? qs_model_mesh(model, 0)->name : NULL, NULL);
    qs_player *player = info->clip_count > 0 ? qs_player_create(instance, NULL) : NULL;
    for (uint32_t step = 0; player && step < 2 * MOST_CLIPS; step++) {
        qs_play_opts opts = QS_PLAY_DEFAULTS;
        opts.flags = step % 4 == 3 ? QS_PLAY_ADDITIVE : QS_PLAY_LOOP;
        opts.fade = 0.5;
        opts.weight = step % 3 ? 1 : 0.7f;
        opts.mask = step % 2 ? (int32_t)(step % info->joint_count) : QS_ALL_JOINTS;
        qs_player_play(player, step % 2, (int32_t)(step / 2 * 3 + step % 2) % (int32_t)info->clip_count, &opts, NULL);
        qs_player_advance(player, 0.13, NULL);
        qs_player_pose(player, 0, NULL);
        use_pose(instance, positions);
    }
    qs_player_free(player);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    qs_load_opts opts = fuzz_opts();
    qs_error err;
    qs_model *model = qs_model_load(&(qs_source){ .path = "fuzz.json", .data = data, .size = size }, 1, &opts, &err);
    if (!model) {
        require(err.code != QS_OK && err.message[0] != '\0');
        return 0;
    }
    qs_instance *instance = qs_instance_create(model, NULL);
    float *positions = calloc((size_t)qs_model_describe(model)->max_vertices + 1, 3 * sizeof *positions);
    require(instance && positions);
    if (qs_model_describe(model)->flags & QS_MODEL_PLANAR) {
        play(model, instance, positions);
        mix(model, instance, positions);
    }
    free(positions);
    qs_instance_free(instance);
    qs_model_free(model);
    return 0;
}
