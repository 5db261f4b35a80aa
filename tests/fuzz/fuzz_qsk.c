/* Loads a .qsk from behind its checksums, whole, in parts, packed and as clips for itself, then poses and skins it, and
 * packs it again. */
// seeds: testdata/qsk/*.qsk
#include <stdlib.h>

#include "fuzz.h"
#include "qsk/seal.h"
#include "qskin/qskin.h"

enum { MOST_CLIPS = 3, MOST_WORK_TO_PACK = 400, SLOW_PARTS_ONE_IN = 16 };

static void require(bool condition)
{
    if (!condition)
        abort();
}

static bool discard(void *user, const void *data, size_t size)
{
    (void)user, (void)data, (void)size;
    return true;
}

static void play(const qs_model *model)
{
    const qs_model_info *info = qs_model_describe(model);
    qs_instance *instance = qs_instance_create(model, NULL);
    qs_skin_job job = QS_SKIN_DEFAULTS;
    job.positions = calloc((size_t)info->max_vertices + 1, 6 * sizeof(float));
    require(instance && job.positions);
    job.normals = job.positions + 3 * (size_t)info->max_vertices;
    for (int32_t clip = QS_REST; clip < (int32_t)info->clip_count && clip < MOST_CLIPS; clip++)
        require(qs_instance_pose(instance, clip, 1.31, QS_POSE_LOOP, NULL) && qs_skin(instance, &job, NULL));
    free(job.positions);
    qs_instance_free(instance);
}

/* Odd models try the writers too. They may refuse one, but must not crash. */
static void rewrite(const qs_model *model)
{
    const qs_model_info *info = qs_model_describe(model);
    uint64_t frames = 1;
    for (uint32_t i = 0; i < info->clip_count; i++)
        frames += qs_model_clip(model, i)->frame_count + 3;
    if (frames * (info->max_vertices + info->joint_count + 1) > MOST_WORK_TO_PACK)
        return;
    qs_pack_opts opts = QS_PACK_DEFAULTS;
    opts.compress = QS_COMPRESS_NONE;
    opts.vertex_form = frames % 2 ? QS_VERTEX_BIND4 : QS_VERTEX_EXACT;
    opts.flags = info->max_vertices % 3;
    qs_pack(model, &opts, (qs_sink){ discard, NULL }, NULL);
    qs_unpack_mesh(model, (qs_sink){ discard, NULL }, NULL);
    qs_unpack_clip(model, 0, (qs_sink){ discard, NULL }, NULL);
}

/* Whatever loads must load packed too, unless that passes a limit. */
static void play_packed(const qs_source *source, qs_load_opts opts)
{
    qs_error err;
    opts.flags |= QS_LOAD_PACKED_CLIPS;
    opts.kernel = source->size % 2 ? "simd4" : NULL;
    qs_model *model = qs_model_load_packed(source, 1, &opts, &err);
    require(model || err.code == QS_ERR_LIMIT);
    if (model)
        play(model);
    qs_model_free(model);
    qs_source twice[] = { *source, *source };
    twice[1].name = "again";
    opts.flags ^= source->size % 3 ? 0 : QS_LOAD_PACKED_CLIPS;
    qs_model_free(qs_model_load_packed(twice, 2, &opts, NULL));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint8_t *sealed = malloc(size + 1);
    require(sealed);
    seal(memcpy(sealed, data, size), size);
    qs_source source = { .path = "fuzz.qsk", .data = sealed, .size = size };
    qs_load_opts opts = fuzz_opts();
    opts.flags |= QS_LOAD_STRETCH;
    qs_error err;
    /* These decode the same bytes many times over, so only seeds and a share of the rest get them. */
    bool slow_parts = memcmp(sealed, data, size) == 0 || crc32_z(0, data, size) % SLOW_PARTS_ONE_IN == 0;
    qs_model *model = qs_model_load(&source, 1, &opts, &err);
    qs_pack_file *file = slow_parts ? qs_pack_open(&source, &opts, NULL) : NULL;
    if (model) {
        play(model);
        qs_model_free(file ? qs_pack_load(file, NULL, qs_pack_describe(file)->clip_count > 0, NULL) : NULL);
        play_packed(&source, opts);
        if (slow_parts)
            rewrite(model);
    } else {
        require(err.code != QS_OK && err.message[0] != '\0');
    }
    qs_model_free(model);
    qs_pack_close(file);
    free(sealed);
    return 0;
}
