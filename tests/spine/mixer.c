#include "mixer.h"

#include "figure.h"

mixer begin_mixing(void)
{
    mixer mix = { 0 };
    for (int i = 0; i < 3; i++)
        assert_non_null(mix.poses[i] = model->animator->create_pose(figure, &mix.arena, NULL));
    return mix;
}

void end_mixing(mixer *mix, double elapsed)
{
    assert_true(model->animator->finish(figure, mix->poses[0], elapsed, NULL));
    qs_arena_release(&mix->arena);
}

/* Successive calls mix into the older pose, the newer and a third, which must all give the same. */
void fade(float weight)
{
    static int calls;
    static const int places[3][2] = { { 0, 1 }, { 1, 0 }, { 1, 2 } };
    mixer mix = begin_mixing();
    void *older = mix.poses[places[calls % 3][0]], *newer = mix.poses[places[calls % 3][1]];
    calls++;
    model->animator->apply(figure, older, NULL, &(qs_clip_layer){ .clip = 0, .weight = 1 });
    model->animator->apply(figure, newer, NULL, &(qs_clip_layer){ .clip = 1, .weight = 1 });
    model->animator->mix(figure, mix.poses[0], older, newer, weight);
    end_mixing(&mix, 0);
}

void overlay(qs_clip_layer layer)
{
    mixer mix = begin_mixing();
    layer.clip = 1;
    model->animator->apply(figure, mix.poses[1], NULL, &(qs_clip_layer){ .clip = 0, .weight = 1 });
    model->animator->apply(figure, mix.poses[0], mix.poses[1], &layer);
    end_mixing(&mix, 0);
}

void play(int32_t clip, int frames, double elapsed)
{
    for (int frame = 0; frame < frames; frame++) {
        mixer mix = begin_mixing();
        model->animator->apply(figure, mix.poses[0], NULL, &(qs_clip_layer){ .clip = clip, .weight = 1 });
        end_mixing(&mix, elapsed);
    }
}
