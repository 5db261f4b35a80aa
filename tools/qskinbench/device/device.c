/* What is the same for every device: opening one, and keeping the programs that it has compiled. */
#include "qskinbench/device/device.h"

#include <stdlib.h>
#include <string.h>

struct cached_program {
    variant variant;
    handle program;
};

bool device_open(device *d, const device_api *api, const qs_gl_opts *opts, qs_error *err)
{
    api = api ? api : opts->api == QS_GL_VULKAN ? &vulkan_api : &gl_api;
    d->api = api->open(d, opts, err) ? api : NULL;
    return d->api != NULL;
}

void device_close(device *d)
{
    device_forget_programs(d);
    if (d->api)
        d->api->close(d);
    d->api = NULL;
}

static handle compile(device *d, const variant *v, qs_error *err)
{
    handle program = d->api->compile(d, v, err);
    if (program || err->code != QS_ERR_DEVICE)
        return program;
    /* Drivers word it differently, so a palette that is too large is told by a small one compiling. */
    variant small = *v;
    small.joints = 2;
    program = d->api->compile(d, &small, NULL);
    if (program) {
        d->api->release(d, program);
        tool_error(err, QS_ERR_UNSUPPORTED, NULL, "%u joints do not link in this storage", v->joints);
    } else if (v->technique.path) {
        blame_shader(&v->technique, err);
    }
    return NULL;
}

static bool same_variant(const variant *a, const variant *b)
{
    return a->role == b->role && a->joints == b->joints && a->weights == b->weights && a->repeats == b->repeats &&
           a->tangents == b->tangents && a->wide_joints == b->wide_joints && a->mirrors == b->mirrors &&
           a->preskinned == b->preskinned && a->capture == b->capture &&
           (a->preskinned ||
            (strcmp(a->storage, b->storage) == 0 && strcmp(a->technique.name, b->technique.name) == 0));
}

handle device_program(device *d, const variant *v, qs_error *err)
{
    FOR_ITEMS (const struct cached_program, made, d->programs, d->program_count)
        if (same_variant(&made->variant, v))
            return made->program;
    if (d->steps)
        ++*d->steps;
    handle program = compile(d, v, err);
    if (program)
        *APPEND(d->programs, d->program_count) = (struct cached_program){ *v, program };
    return program;
}

void device_forget_programs(device *d)
{
    FOR_ITEMS (const struct cached_program, made, d->programs, d->program_count)
        d->api->release(d, made->program);
    free(d->programs);
    d->programs = NULL;
    d->program_count = 0;
}

bool device_run(device *d, const frame *f, qs_error *err)
{
    d->api->submit(d, f);
    d->api->finish(d);
    return d->api->succeeded(d, err);
}
