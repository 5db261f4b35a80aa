#include "common/frames/movie.h"

#include <stdlib.h>

void *open_movie(const frame_plan *plan, qs_error *err)
{
    movie *self = allocate_zeroed(1, sizeof *self, err);
    if (!self)
        return NULL;
    *self = (movie){ .plan = plan, .out = output_open(plan->options->output, err) };
    if (self->out)
        return self;
    free(self);
    return NULL;
}

bool movie_is_sound(movie *self, qs_error *err)
{
    return !ferror(output_stream(self->out)) || output_finish(self->out, err);
}

int close_movie(void *state, bool complete)
{
    output *out = ((movie *)state)->out;
    free(state);
    qs_error err;
    if (complete)
        return output_commit(out, &err) ? EXIT_DONE : report_error(&err);
    output_discard(out);
    return EXIT_DONE;
}
