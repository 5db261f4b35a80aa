/* Compiles every built-in shader as each stage times it, and fails if that code has less arithmetic than the code
 * whose output is captured and checked. on-chip.sh gives it a real driver over a DRM shim, where nothing executes. */
#include <stdlib.h>
#include <string.h>

#include "drivers/listener.h"

/* Variants may fuse a few operations differently. The least that losing a normal costs is 16. */
enum { FUSED = 3 };

typedef struct tally {
    bool compute;
    uint32_t fewest; /* operations in any variant: on floats, or for nouveau of any kind */
} tally;

/* A dual-issue instruction names two. */
static uint32_t float_operations(const char *line)
{
    static const char *const names[] = { "mul_f32",   "add_f32",   "sub_f32", "subrev_f32", "mad_f32",
                                         "mac_f32",   "fma_f32",   "rsq_f32", "madmk_f32",  "madak_f32",
                                         "fmaak_f32", "fmamk_f32", "fma_mix", "mad_mix" };
    uint32_t count = 0;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        for (const char *at = strstr(line, names[i]); at; at = strstr(at + 1, names[i]))
            count++;
    return count;
}

/* radeonsi sends each variant's disassembly line by line, from several threads at once. */
static void count(void *user, const char *message)
{
    static _Thread_local uint32_t running;
    tally *t = user;
    /* nouveau gives only a count of instructions, after the number of the shader's stage. */
    bool is_count = strstr(message, t->compute ? "type: 5," : "type: 0,") == message && strstr(message, "inst:");
    uint32_t instructions = is_count ? (uint32_t)strtoul(strstr(message, "inst:") + strlen("inst:"), NULL, 10) : 0;
    running = strstr(message, "Disassembly Begin") ? 0 : running + float_operations(message);

    uint32_t operations = strstr(message, "Disassembly End") ? running : instructions;
    if (operations > 0 && (t->fewest == 0 || operations < t->fewest))
        t->fewest = operations;
}

/* Under discard a driver keeps only what gl_Position needs, as a tiled GPU does when it first sorts triangles. */
static bool position_only;
static PFNGLDISABLEPROC real_disable;

static void GLAPIENTRY disable_or_discard(GLenum feature)
{
    (position_only && feature == GL_RASTERIZER_DISCARD ? glEnable : real_disable)(feature);
}

typedef struct shader {
    device *device;
    const geometry *geometry;
    const char *technique, *storage;
} shader;

static uint32_t operations_of(const shader *s, const char *stage_name, bool discarded)
{
    char name[128];
    SET_TEXT(name, "gpu/%s/%s/%s", stage_name, s->technique, s->storage);
    results plan = { 0 };
    tally t = { .compute = stage_find(stage_name)->passes[0] == ROLE_COMPUTE };
    qs_error err;
    position_only = discarded;
    bool ran = listen_to_compiler(s->device, s->geometry, results_add(&plan, name), count, &t, &err);
    if (!ran)
        printf("%s: %s\n", name, err.message);
    results_release(&plan);
    return ran ? t.fewest : 0;
}

static bool keeps_its_work(const shader *s)
{
    uint32_t checked = operations_of(s, "feedback", false), unseen = operations_of(s, "vertex", true);
    bool kept = checked > 0 && unseen + FUSED >= checked;
    printf("  %-11s %-7s %u weights%-10s checked %3u  position alone %3u", s->technique, s->storage,
           s->geometry->vertices->bind_count, s->geometry->tangents ? ", tangents" : "", checked, unseen);
    for (const stage *in = stages; in->name; in++) {
        /* A shadow pass is meant to lose its normal, and the messages do not say which pass they are about. */
        if (strcmp(in->name, "feedback") == 0 || in->pass_count > 1)
            continue;
        uint32_t timed = operations_of(s, in->name, false);
        /* A compute shader is checked by the very dispatch that is timed. It has no camera, and so less to do. */
        kept &= timed + FUSED >= (in->passes[0] == ROLE_COMPUTE ? checked / 2 : checked);
        printf("  %s %3u", in->name, timed);
    }
    puts(kept ? "" : "  LOST WORK");
    return kept;
}

/* The frame's shader does nothing to keep its normal, so radeonsi must be seen to drop that under discard. */
static bool would_see_a_loss(const shader *s)
{
    uint32_t whole = operations_of(s, "frame", false), left = operations_of(s, "frame", true);
    printf("An unguarded %s keeps %u of %u operations under discard\n", s->technique, left, whole);
    return left > 0 && left < whole;
}

/* Every storage with four weights; in a UBO, fewer weights and tangents too. */
static uint32_t count_losses(device *d, const geometry *whole, uint32_t weights, bool tangents)
{
    geometry g = geometry_reshaped(whole, (uint32_t[AXIS_COUNT]){ [AXIS_WEIGHTS] = weights });
    g.tangents = tangents;
    uint32_t losses = 0;
    const qs_gl_technique *t;
    const char *storage;
    for (uint32_t i = 0; (t = qs_gl_technique_at(i)); i++)
        for (uint32_t j = 0; (storage = qs_gl_storage_at(j)); j++)
            if (strcmp(storage, "ubo") == 0 || (weights == 4 && !tangents))
                losses += !keeps_its_work(&(shader){ d, &g, t->name, storage });
    geometry_release(&g);
    return losses;
}

int main(void)
{
    static user_shaders none;
    qs_gl_opts opts = QS_GL_DEFAULTS;
    opts.flags = QS_GL_REQUIRE_HARDWARE;
    qs_error err;
    character creature;
    device d = { .shaders = &none };
    if (!device_open(&d, &gl_api, &opts, &err) ||
        !character_load(&creature, &(qs_source){ .path = "testdata/creature/creature.md5mesh" }, 1, NULL, NULL, NULL,
                        &err))
        return report_error(&err);
    puts(d.description->renderer);
    geometry whole = geometry_from_character(&creature);
    glDisable(GL_BLEND); /* so that libepoxy looks it up */
    real_disable = glDisable;
    glDisable = disable_or_discard;
    d.untuned = true;
    bool sees =
        !strstr(d.description->renderer, "radeonsi") || would_see_a_loss(&(shader){ &d, &whole, "quat", "ubo" });
    d.untuned = false;
    uint32_t losses = count_losses(&d, &whole, 4, true);
    for (uint32_t weights = 4; weights > 0; weights--)
        losses += count_losses(&d, &whole, weights, false);
    printf("%u shaders lost work\n", losses);
    geometry_release(&whole);
    character_release(&creature);
    device_close(&d);
    return losses > 0 || !sees;
}
