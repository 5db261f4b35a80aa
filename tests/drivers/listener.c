#include "qskinbench/measure/compiler.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static const double patience = 10; /* seconds */

static uint32_t number_after(const char *message, const char *label)
{
    const char *at = strstr(message, label);
    return at ? (uint32_t)strtoul(at + strlen(label), NULL, 10) : 0;
}

bool read_compiler_message(const char *message, bool compute, compiler_output *found)
{
    if (strstr(message, "Shader Stats:") == message && strstr(message, compute ? "(CS" : "(VS")) {
        *found = (compiler_output){ .registers = number_after(message, "VGPRS:"),
                                    .scalar_registers = number_after(message, "SGPRS:"),
                                    .spills = number_after(message, "Spilled SGPRs:") +
                                              number_after(message, "Spilled VGPRs:"),
                                    .code_bytes = number_after(message, "Code Size:"),
                                    .occupancy = number_after(message, "Max Waves:") };
        return true;
    }
    if (strstr(message, compute ? "type: 5," : "type: 0,") == message && strstr(message, "gpr:")) {
        *found = (compiler_output){ .registers = number_after(message, "gpr:"),
                                    .instructions = number_after(message, "inst:"),
                                    .code_bytes = number_after(message, "bytes:") };
        return true;
    }
    const char *sizes = strstr(message, "compacted "); /* before and after */
    if (strstr(message, compute ? "CS " : "VS ") == message && sizes) {
        *found = (compiler_output){ .spills = number_after(message, "cycles,"),
                                    .instructions = number_after(message, "shader:"),
                                    .code_bytes = number_after(sizes, " to ") };
        return true;
    }
    return false;
}

/* A driver's thread may report after the callback is taken away, so this outlives the listening. */
static struct {
    pthread_mutex_t lock;
    message_function *hear;
    void *user;
} listener = { .lock = PTHREAD_MUTEX_INITIALIZER };

static void set_listener(message_function *hear, void *user)
{
    pthread_mutex_lock(&listener.lock);
    listener.hear = hear;
    listener.user = user;
    pthread_mutex_unlock(&listener.lock);
}

static void GLAPIENTRY on_message(GLenum source, GLenum type, GLuint id, GLenum severity, GLsizei length,
                                  const GLchar *message, const void *user)
{
    (void)source, (void)type, (void)id, (void)severity, (void)length, (void)user;
    pthread_mutex_lock(&listener.lock);
    if (listener.hear)
        listener.hear(listener.user, message);
    pthread_mutex_unlock(&listener.lock);
}

static bool run_until_settled(scene *s, row *r, qs_error *err)
{
    timed_row *t = (timed_row *)gpu_row_open(s, r, (workload){ 1, 1 }, err);
    if (!t)
        return false;
    rounds how = { .patience = patience };
    bool ran = warm_up(&t, 1, &how, err);
    t->close(t);
    return ran;
}

bool listen_to_compiler(device *d, const geometry *g, row *r, message_function *hear, void *user, qs_error *err)
{
    if (!epoxy_has_gl_extension("GL_KHR_debug"))
        return tool_fail(err, QS_ERR_UNSUPPORTED, NULL, "the driver has no KHR_debug");
    /* Not synchronous: radeonsi would then say nothing. */
    glEnable(GL_DEBUG_OUTPUT);
    glDebugMessageControl(GL_DONT_CARE, GL_DONT_CARE, GL_DONT_CARE, 0, NULL, GL_TRUE);
    glDebugMessageCallback(on_message, NULL);

    /* Messages do not name their shader. So the passthrough runs first, unheard: it makes the driver compile its own
     * shaders for this stage, and let go of an earlier program that might equal this one. */
    scene s = { .device = d, .geometry = g };
    row *first = must_allocate(1, sizeof *first);
    first->key = r->key;
    SET_TEXT(first->key.technique, PASSTHROUGH);
    SET_TEXT(first->key.storage, "ubo");
    device_forget_programs(d, PASSTHROUGH);
    run_until_settled(&s, first, err); /* if it fails, so will the row */
    free(first);

    set_listener(hear, user);
    bool ran = run_until_settled(&s, r, err);
    set_listener(NULL, NULL);
    scene_release(&s);
    return ran;
}

static void keep_latest(void *user, const char *message)
{
    row *r = user;
    read_compiler_message(message, stage_find(r->key.stage)->flags & STAGE_COMPUTE, &r->compiled);
}

bool describe_compiled(device *d, const geometry *g, row *r)
{
    uint32_t axes[AXIS_COUNT] = { [AXIS_WEIGHTS] = 1 };
    FOR_ITEMS (const geometry_vertex, v, g->vertices, g->vertex_count)
        axes[AXIS_WEIGHTS] = v->bind_count > axes[AXIS_WEIGHTS] ? v->bind_count : axes[AXIS_WEIGHTS];
    geometry one_variant = geometry_reshaped(g, axes);
    qs_error err;
    listen_to_compiler(d, &one_variant, r, keep_latest, r, &err);
    geometry_release(&one_variant);
    return r->compiled.code_bytes > 0;
}
