/* Threads that load at once, share a model, and share one skinning job. `make sanitize` runs this under TSan. */
#include <pthread.h>
#include <stdlib.h>

#include "qskin/skin.h"
#include "support/support.h"

enum { THREADS = 4 };

static const qs_source SOURCES[] = { { .path = "testdata/creature/creature.md5mesh" },
                                     { .path = "testdata/creature/walk.md5anim" } };

typedef struct worker {
    const qs_instance *shared;
    qs_skin_job part; /* of the shared instance */
    float *own[2];    /* from the shared model, and from one that it loads */
} worker;

static float *animate(const qs_model *model)
{
    qs_instance *instance = qs_instance_create(model, NULL);
    qs_skin_job job = QS_SKIN_DEFAULTS;
    job.positions = calloc(qs_instance_vertex_count(instance), 3 * sizeof(float));
    qs_instance_pose(instance, 0, 0.3, 0, NULL);
    qs_skin(instance, &job, NULL);
    qs_instance_free(instance);
    return job.positions;
}

static void *work(void *context)
{
    worker *w = context;
    qs_skin(w->shared, &w->part, NULL);
    w->own[0] = animate(qs_instance_model(w->shared));
    qs_model *model = qs_model_load(SOURCES, 2, NULL, NULL);
    w->own[1] = animate(model);
    qs_model_free(model);
    return NULL;
}

static void threads_get_the_bits_that_one_thread_gets(void **state)
{
    (void)state;
    qs_model *model = qs_model_load(SOURCES, 2, NULL, NULL);
    qs_instance *shared = qs_instance_create(model, NULL);
    assert_true(shared && qs_instance_pose(shared, 0, 0.3, 0, NULL));
    size_t bytes = qs_instance_vertex_count(shared) * sizeof(qs_vec3);
    float *want = animate(model), *together = calloc(bytes, 1);
    pthread_t threads[THREADS];
    worker workers[THREADS];
    for (uint32_t i = 0; i < THREADS; i++) {
        workers[i] = (worker){ .shared = shared, .part = QS_SKIN_DEFAULTS };
        workers[i].part.positions = together;
        workers[i].part.part = i;
        workers[i].part.part_count = THREADS;
        assert_int_equal(pthread_create(&threads[i], NULL, work, &workers[i]), 0);
    }
    for (size_t i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        for (size_t k = 0; k < 2; k++) {
            assert_memory_equal(workers[i].own[k], want, bytes);
            free(workers[i].own[k]);
        }
    }
    assert_memory_equal(together, want, bytes);
    free(together);
    free(want);
    qs_instance_free(shared);
    qs_model_free(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(threads_get_the_bits_that_one_thread_gets) };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
