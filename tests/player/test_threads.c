/* Players of one model, each on its own thread. `make sanitize` runs this under TSan. */
#include <pthread.h>
#include <stdlib.h>

#include "player/walker.h"

enum { THREADS = 4 };

typedef struct worker {
    const qs_model *model;
    qs_instance *instance;
    size_t events;
    bool ok;
} worker;

static void *work(void *context)
{
    worker *self = context;
    const qs_model_info *info = qs_model_describe(self->model);
    self->instance = qs_instance_create(self->model, NULL);
    qs_player *player = qs_player_create(self->instance, NULL);
    qs_root_opts root = QS_ROOT_DEFAULTS;
    qs_play_opts opts = QS_PLAY_DEFAULTS;
    opts.flags = QS_PLAY_SYNC;
    opts.fade = 0.4;
    qs_look_opts look = QS_LOOK_DEFAULTS;
    look.joint = (int32_t)info->joint_count - 1;
    self->ok = player && qs_player_set_root(player, &root, NULL);
    for (uint32_t frame = 0; self->ok && frame < 200; frame++) {
        self->ok = (frame % 10 || qs_player_play(player, 0, (int32_t)(frame / 10 % info->clip_count), &opts, NULL)) &&
                   qs_player_advance(player, 0.03, NULL) && qs_player_look(player, &look, NULL) &&
                   qs_player_pose(player, 0, NULL);
        while (qs_player_next_event(player))
            self->events++;
    }
    qs_player_free(player);
    return NULL;
}

static void threads_get_the_bits_that_one_thread_gets(void **state)
{
    (void)state;
    const qs_source sources[] = { { .path = "testdata/creature/creature.md5mesh" },
                                  { .path = "testdata/creature/walk.md5anim" },
                                  { .path = "testdata/spine/angler.json" } };
    qs_model *models[] = { walker_model(true, NULL), qs_model_load(sources, 2, NULL, NULL),
                           qs_model_load(sources + 2, 1, NULL, NULL) };
    for (size_t m = 0; m < 3; m++) {
        worker alone = { .model = models[m] }, workers[THREADS];
        pthread_t threads[THREADS];
        for (size_t i = 0; i < THREADS; i++) {
            workers[i] = (worker){ .model = models[m] };
            assert_int_equal(pthread_create(&threads[i], NULL, work, &workers[i]), 0);
        }
        for (size_t i = 0; i < THREADS; i++)
            pthread_join(threads[i], NULL);
        work(&alone);
        for (size_t i = 0; i < THREADS; i++) {
            assert_true(workers[i].ok && alone.events && workers[i].events == alone.events);
            assert_memory_equal(qs_instance_palette(workers[i].instance), qs_instance_palette(alone.instance),
                                qs_model_describe(models[m])->joint_count * sizeof(qs_transform));
            qs_instance_free(workers[i].instance);
        }
        qs_instance_free(alone.instance);
        qs_model_free(models[m]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(threads_get_the_bits_that_one_thread_gets) };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
