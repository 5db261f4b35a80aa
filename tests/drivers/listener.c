#include "drivers/listener.h"

#include <pthread.h>
#include <stdlib.h>

static const double patience = 10; /* seconds */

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
    timed_row *t = (timed_row *)gpu_row_open(s, r, (workload){ 1, 1, 0 }, err);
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
    device_forget_programs(d);
    run_until_settled(&s, first, err); /* if it fails, so will the row */
    free(first);

    set_listener(hear, user);
    bool ran = run_until_settled(&s, r, err);
    set_listener(NULL, NULL);
    scene_release(&s);
    return ran;
}
