#include "qskinplay/script.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "common/allocate.h"
#include "common/json_input.h"
#include "common/load_limits.h"
#include "common/model_args.h"
#include "common/suggest.h"

#define MAX_SECONDS 1e9
#define MAX_SPEED 1e6

enum { AT, PLAY, STOP, TRACK, FADE, LOOP, SPEED, WEIGHT, MASK, ADDITIVE, SYNC, START, KEYED_ONLY, FIELD_COUNT };

static const char *const step_fields[] = { "at",     "play", "stop",     "track", "fade",  "loop",       "speed",
                                           "weight", "mask", "additive", "sync",  "start", "keyed_only", NULL };

typedef struct step_reader {
    const cJSON *values[FIELD_COUNT]; /* NULL where absent or null */
    const char *field;                /* being read, for the place of an error */
    qs_error *err;
} step_reader;

/* Gives each name's value, and refuses other names and repeats. */
static bool find_fields(step_reader *self, const cJSON *object, const char *const *names)
{
    uint32_t seen = 0;
    for (const cJSON *item = object->child; item; item = item->next) {
        suggestion offered = { .given = item->string };
        size_t i = 0;
        for (; names[i] && strcmp(names[i], item->string) != 0; i++)
            continue;
        for (size_t k = 0; !names[i] && names[k]; k++)
            suggestion_offer(&offered, names[k]);
        if (!names[i])
            return tool_fail(self->err, QS_ERR_INPUT, NULL, "no field is named \"%.100s\"; %s", item->string,
                             suggestion_advice(&offered));
        if (seen & 1u << i)
            return tool_fail(self->err, QS_ERR_INPUT, NULL, "\"%s\" is given twice", names[i]);
        seen |= 1u << i;
        self->values[i] = cJSON_IsNull(item) ? NULL : item;
    }
    return true;
}

static const cJSON *take(step_reader *self, int field)
{
    self->field = step_fields[field];
    return self->values[field];
}

static bool read_number(step_reader *self, int field, double low, double high, double *number)
{
    const cJSON *value = take(self, field);
    if (value && !(cJSON_IsNumber(value) && value->valuedouble >= low && value->valuedouble <= high))
        return tool_fail(self->err, QS_ERR_INPUT, NULL, "expected a number from %.0f to %.0f, without quotes", low,
                         high);
    if (value)
        *number = value->valuedouble;
    return true;
}

static bool read_flag(step_reader *self, int field, uint32_t flag, uint32_t *flags)
{
    const cJSON *value = take(self, field);
    *flags |= cJSON_IsTrue(value) ? flag : 0;
    return !value || cJSON_IsBool(value) ||
           tool_fail(self->err, QS_ERR_INPUT, NULL, "expected true or false, without quotes");
}

static bool read_name(step_reader *self, int field, const qs_model *model,
                      bool (*pick)(const qs_model *, const char *, int32_t *, qs_error *), int32_t *index)
{
    const cJSON *value = take(self, field);
    if (value && !cJSON_IsString(value))
        return tool_fail(self->err, QS_ERR_INPUT, NULL, "expected a name, in quotes");
    return !value || pick(model, value->valuestring, index, self->err);
}

static bool read_step(step_reader *self, const cJSON *object, const qs_model *model, script_step *step)
{
    if (!cJSON_IsObject(object))
        return tool_fail(self->err, QS_ERR_INPUT, NULL, "expected an object, such as {\"at\": 0, \"play\": \"walk\"}");
    qs_play_opts *opts = &step->opts;
    uint32_t stops = 0;
    double track = 0, weight = 1;
    if (!find_fields(self, object, step_fields) || !read_number(self, AT, 0, MAX_SECONDS, &step->at) ||
        !read_name(self, PLAY, model, pick_clip, &step->clip) || !read_flag(self, STOP, 1, &stops) ||
        !read_number(self, FADE, 0, MAX_SECONDS, &opts->fade) ||
        !read_number(self, SPEED, -MAX_SPEED, MAX_SPEED, &opts->speed) ||
        !read_number(self, START, -MAX_SECONDS, MAX_SECONDS, &opts->start) ||
        !read_number(self, WEIGHT, 0, 1, &weight) || !read_name(self, MASK, model, pick_joint, &opts->mask) ||
        !read_flag(self, LOOP, QS_PLAY_LOOP, &opts->flags) ||
        !read_flag(self, ADDITIVE, QS_PLAY_ADDITIVE, &opts->flags) ||
        !read_flag(self, KEYED_ONLY, QS_PLAY_KEYED_ONLY, &opts->flags) ||
        !read_flag(self, SYNC, QS_PLAY_SYNC, &opts->flags) || !read_number(self, TRACK, 0, UINT32_MAX, &track))
        return false;
    if (track != floor(track))
        return tool_fail(self->err, QS_ERR_INPUT, NULL, "expected a whole number");
    step->track = (uint32_t)track;
    opts->weight = (float)weight;
    self->field = NULL;
    if (!self->values[AT])
        return tool_fail(self->err, QS_ERR_INPUT, NULL, "it needs \"at\", the time in seconds when it starts");
    return !stops != !self->values[PLAY] ||
           tool_fail(self->err, QS_ERR_INPUT, NULL, "it needs either \"play\": CLIP or \"stop\": true");
}

static bool read_steps(script *self, const cJSON *root, const qs_model *model, uint64_t max_steps, qs_error *err)
{
    step_reader top = { .err = err };
    if (!find_fields(&top, root, (const char *const[]){ "steps", NULL }))
        return false;
    if (!top.values[0] || !cJSON_IsArray(top.values[0]))
        return tool_fail(err, QS_ERR_INPUT, NULL, "a script needs a list of \"steps\"");
    size_t count = (size_t)cJSON_GetArraySize(top.values[0]);
    if (!within_limit((double)count, max_steps, "max_script_steps", "steps", err) ||
        !(self->steps = allocate_zeroed(count, sizeof *self->steps, err)))
        return false;
    for (const cJSON *item = top.values[0]->child; item; item = item->next, self->count++) {
        qs_error cause;
        step_reader reader = { .err = &cause };
        self->steps[self->count] = (script_step){ .index = self->count, .clip = QS_STOP, .opts = QS_PLAY_DEFAULTS };
        if (!read_step(&reader, item, model, &self->steps[self->count]))
            return tool_fail(err, QS_ERR_INPUT, NULL, "steps[%zu]%s%s: %.950s", self->count, reader.field ? "." : "",
                             reader.field ? reader.field : "", cause.message);
    }
    return true;
}

static int by_time(const void *first, const void *second)
{
    const script_step *a = first, *b = second;
    return a->at != b->at ? (a->at > b->at) - (a->at < b->at) : (a->index > b->index) - (a->index < b->index);
}

static int by_track(const void *first, const void *second)
{
    const script_step *a = first, *b = second;
    return a->track != b->track ? (a->track > b->track) - (a->track < b->track) : by_time(a, b);
}

static double step_length(const script_step *step, const qs_model *model)
{
    const qs_play_opts *opts = &step->opts;
    if (step->clip == QS_STOP || opts->speed == 0)
        return opts->fade;
    double length = qs_model_clip(model, (uint32_t)step->clip)->duration, start = fmin(fmax(opts->start, 0), length);
    if (!(opts->flags & (QS_PLAY_LOOP | QS_PLAY_SYNC)))
        length = opts->speed < 0 ? start : length - start;
    return fmax(opts->fade, length / fabs(opts->speed));
}

bool script_read(script *self, const qs_source *source, const qs_model *model, const qs_load_opts *load,
                 uint64_t max_steps, qs_error *err)
{
    *self = (script){ 0 };
    cJSON *root = json_load_object(source, load, "a script", err);
    if (!root)
        return false;
    bool ok = read_steps(self, root, model, max_steps, err);
    cJSON_Delete(root);
    if (!ok) {
        free(self->steps);
        *self = (script){ 0 };
        snprintf(err->file, sizeof err->file, "%s", source->path);
        return false;
    }
    qsort(self->steps, self->count, sizeof *self->steps, by_track);
    for (const script_step *step = self->steps, *end = step + self->count; step < end; step++) {
        if (step + 1 == end || step[1].track != step->track)
            self->duration = fmin(fmax(self->duration, step->at + step_length(step, model)), MAX_SECONDS);
    }
    qsort(self->steps, self->count, sizeof *self->steps, by_time);
    return true;
}
