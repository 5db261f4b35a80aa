/* rrweb's session recordings. Moves arrive late and in batches, so all is collected and sorted first. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "import/trace/json/events.h"

enum { INCREMENTAL_SNAPSHOT = 3, META = 4 };
enum { MOUSE_MOVE = 1, MOUSE_INTERACTION = 2, VIEWPORT_RESIZE = 4, TOUCH_MOVE = 6, DRAG = 12 };
enum { MOUSE_UP = 0, MOUSE_DOWN = 1, TOUCH_START = 7, TOUCH_END = 9, TOUCH_CANCEL = 10 };

enum { SOURCE, KIND, X, Y, POSITIONS, WIDTH, HEIGHT, TIME_OFFSET, POINTER, FIELD_COUNT };
static const char *const names[FIELD_COUNT] = { "source", "type",   "x",          "y",        "positions",
                                                "width",  "height", "timeOffset", "pointerId" };

/* Steps with equal times are replayed in this order. */
typedef enum step_kind { VIEWPORT, RESIZE, PRESS, MOVE, RELEASE } step_kind;

typedef struct step {
    const char *at;
    double time, x, y;
    double pointer; /* NaN unless the event names one, as only some versions do */
    double until;   /* of a press with a pointer: when that contact is last heard of */
    step_kind kind;
    bool by_touch, never_released;
} step;

typedef struct reader {
    qs_recording *recording;
    qs_vector steps;
    double x, y;
    size_t fingers;       /* how many fingers without ids are down, and sure to be released */
    double busy_until;    /* the latest `until` so far */
    const step *size;     /* the step that gave the window's present size */
    const step *run_size; /* the window's size at the presses of the strokes from `run_start` on */
    size_t run_start;
} reader;

static bool add_step(reader *r, step added)
{
    qs_loader *loader = r->recording->loader;
    if (!qs_within(loader, added.at, r->steps.count + 1, max_samples, "samples"))
        return false;
    step *slot = qs_vector_extend(&r->steps, 1, sizeof *slot, loader->err);
    if (slot)
        *slot = added;
    return slot != NULL;
}

/* Adds a step whose two numbers are the fields `first` and the one after it, and may be absent. */
static bool add_pair(reader *r, step added, const char *const *values, int first)
{
    added.x = added.y = NAN;
    return qs_json_optional_number(r->recording->loader, names[first], values[first], &added.x) &&
           qs_json_optional_number(r->recording->loader, names[first + 1], values[first + 1], &added.y) &&
           add_step(r, added);
}

/* `batch` has the time and the pointer of the whole list. */
static bool read_positions(reader *r, step batch, const char *positions, double source)
{
    qs_loader *loader = r->recording->loader;
    if (!qs_json_opens(positions, '['))
        return qs_reject(loader, batch.at, "expected a list of \"positions\"");
    for (const char *item = qs_json_first(positions); item; item = qs_json_next(item)) {
        const char *values[FIELD_COUNT];
        qs_json_members(item, names, values, FIELD_COUNT);
        if (*item == '{' && !values[X] && !values[Y]) /* what a synthetic event leaves */
            continue;
        step move = { .at = item, .pointer = batch.pointer, .kind = MOVE, .by_touch = source == TOUCH_MOVE };
        if (!qs_json_number(loader, item, names[X], values[X], &move.x) ||
            !qs_json_number(loader, item, names[Y], values[Y], &move.y) ||
            !qs_json_optional_number(loader, names[POINTER], values[POINTER], &move.pointer) ||
            !qs_json_optional_number(loader, names[TIME_OFFSET], values[TIME_OFFSET], &move.time))
            return false;
        move.time += batch.time;
        bool withheld = source == DRAG && move.x == 0 && move.y == 0; /* browsers do that in drag and drop */
        if (!withheld && !add_step(r, move))
            return false;
    }
    return true;
}

static bool read_increment(reader *r, const char *data, const char *const *values, double time)
{
    qs_loader *loader = r->recording->loader;
    double source, kind;
    if (!qs_json_number(loader, data, names[SOURCE], values[SOURCE], &source))
        return false;
    step added = { .at = data, .time = time, .pointer = NAN, .kind = RESIZE };
    if (source == VIEWPORT_RESIZE)
        return add_pair(r, added, values, WIDTH);
    bool moves = source == MOUSE_MOVE || source == TOUCH_MOVE || source == DRAG;
    if (!moves && source != MOUSE_INTERACTION)
        return true;
    if (!qs_json_optional_number(loader, names[POINTER], values[POINTER], &added.pointer))
        return false;
    if (moves)
        return read_positions(r, added, values[POSITIONS], source);
    if (!qs_json_number(loader, data, names[KIND], values[KIND], &kind))
        return false;
    bool pressed = kind == MOUSE_DOWN || kind == TOUCH_START;
    if (!pressed && kind != MOUSE_UP && kind != TOUCH_END && kind != TOUCH_CANCEL)
        return true;
    added.kind = pressed ? PRESS : RELEASE;
    added.by_touch = kind >= TOUCH_START;
    return add_pair(r, added, values, X);
}

static bool read_event(void *user, const char *event)
{
    static const char *const outer_names[] = { "type", "timestamp", "data" };
    const char *outer[QS_COUNT(outer_names)], *values[FIELD_COUNT];
    qs_json_members(event, outer_names, outer, QS_COUNT(outer));
    reader *r = user;
    qs_loader *loader = r->recording->loader;
    double type, time;
    if (!qs_json_number(loader, event, outer_names[0], outer[0], &type))
        return false;
    if (type != INCREMENTAL_SNAPSHOT && type != META)
        return true;
    if (!qs_json_number(loader, event, outer_names[1], outer[1], &time))
        return false;
    if (time >= QS_FIRST_DATE && time <= QS_LAST_DATE)
        return qs_reject(loader, outer[1], "this \"timestamp\" is a date in seconds; rrweb's are in milliseconds");
    const char *data = outer[2];
    if (!qs_json_opens(data, '{'))
        return qs_reject(loader, data ? data : event, "expected \"data\" to be an object; save the events unpacked");
    qs_json_members(data, names, values, FIELD_COUNT);
    if (type == META)
        return add_pair(r, (step){ .at = data, .time = time, .pointer = NAN, .kind = VIEWPORT }, values, WIDTH);
    return read_increment(r, data, values, time);
}

static int compare_steps(const void *left, const void *right)
{
    const step *a = left, *b = right;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    return (a->at > b->at) - (a->at < b->at);
}

/* A touch that turns into a scroll gets no end. Pairing ends with starts tells the next one from a second finger. */
static void mark_unreleased_touches(step *steps, size_t count)
{
    size_t ends = 0;
    for (step *s = steps + count; s > steps;) {
        if (!(--s)->by_touch || s->kind == MOVE)
            continue;
        s->never_released = s->kind == PRESS && !ends;
        if (!s->never_released)
            ends = s->kind == RELEASE ? ends + 1 : ends - 1;
    }
}

/* Ids are only compared. All nameless fingers share one. */
static int64_t id_of(double pointer)
{
    int64_t id;
    memcpy(&id, &pointer, sizeof id);
    return id;
}

static int compare_pointers(const void *left, const void *right)
{
    int64_t a = id_of(((const step *)left)->pointer), b = id_of(((const step *)right)->pointer);
    return a != b ? (a > b) - (a < b) : compare_steps(left, right);
}

/* Where pointers have ids, the end of each contact tells the next touch from a second finger. A mouse's moves do not
 * count, since it also moves while it is up. */
static void measure_contacts(step *steps, size_t count)
{
    qsort(steps, count, sizeof *steps, compare_pointers);
    step *press = NULL;
    for (step *s = steps; s < steps + count; s++) {
        if (s->kind == PRESS || (press && press->pointer != s->pointer))
            press = s->kind == PRESS ? s : NULL;
        if (press && (s->kind != MOVE || s->by_touch))
            press->until = s->time;
        if (s->kind == RELEASE)
            press = NULL;
    }
}

static bool press(reader *r, const step *pressed, qs_touch touch)
{
    bool named = !isnan(pressed->pointer), other_fingers = !named && r->fingers > 0;
    r->fingers += !named && pressed->by_touch && !pressed->never_released;
    bool placeless = isnan(touch.x); /* as a script's synthetic press may be */
    if (other_fingers || placeless)
        return true;
    if (!r->fingers && touch.time > r->busy_until && !qs_recording_abandon(r->recording, touch.at))
        return false;
    if (named)
        r->busy_until = fmax(r->busy_until, pressed->until);
    return qs_recording_press(r->recording, touch);
}

/* The viewport is the size in force at the first press, or else the first that a page began with. */
static void resize(reader *r, const step *next)
{
    qs_trace_geometry *geometry = &r->recording->geometry;
    if (!(next->x > 0 && next->y > 0))
        return;
    if (!r->recording->samples.count || (geometry->width == 0 && next->kind == VIEWPORT)) {
        geometry->width = next->x;
        geometry->height = next->y;
    }
    r->size = next;
}

/* Ends the run of strokes that had one size of window. Only the user knows where the page then put its control. */
static void end_run(reader *r, size_t end)
{
    const qs_trace_geometry *geometry = &r->recording->geometry;
    const step *size = r->run_size;
    if (size && end > r->run_start && (size->x != geometry->width || size->y != geometry->height))
        qs_loader_warn(r->recording->loader, size->at,
                       "the window is resized before stroke %zu, but the ball stays where it was; replay that part "
                       "with --strokes %zu:%zu --viewport %gx%g",
                       r->run_start, r->run_start, end, size->x, size->y);
    r->run_size = r->size;
    r->run_start = end;
}

static void note_size_at_press(reader *r)
{
    const qs_recording *recording = r->recording;
    bool same = !r->size || (r->run_size && r->run_size->x == r->size->x && r->run_size->y == r->size->y);
    if (!same && recording->finger_count == 1 && recording->in_stroke)
        end_run(r, recording->stroke_ends.count);
}

static bool replay_step(reader *r, const step *next)
{
    qs_recording *recording = r->recording;
    if (next->kind < PRESS) {
        resize(r, next);
        return true;
    }
    if (!isnan(next->x) && !isnan(next->y)) {
        r->x = next->x;
        r->y = next->y;
    }
    qs_touch touch = { next->at, id_of(next->pointer), next->time, r->x, r->y };
    if (next->kind == PRESS) {
        bool pressed = press(r, next, touch);
        note_size_at_press(r);
        return pressed;
    }
    /* A file may name the pointer in some kinds of event only. */
    bool known = qs_recording_finger(recording, touch.id) != NULL;
    if (!known && (isnan(next->pointer) || qs_recording_finger(recording, id_of(NAN))))
        touch.id = qs_recording_nearest_finger(recording, touch);
    if (next->kind == MOVE)
        return qs_recording_move(recording, touch);
    r->fingers -= next->by_touch && r->fingers;
    touch.x = next->x;
    touch.y = next->y;
    return qs_recording_release(recording, touch);
}

bool qs_read_rrweb(qs_recording *recording)
{
    recording->format = "rrweb";
    recording->no_strokes_hint = "there is no MouseDown or TouchStart; was the recording of mouseInteraction off?";
    reader r = { .recording = recording,
                 .steps.arena = qs_arena_like(&recording->loader->scratch),
                 .x = NAN,
                 .busy_until = -INFINITY };
    bool fine = qs_json_each_event(recording, read_event, &r);
    step *steps = r.steps.items;
    if (fine && steps) {
        measure_contacts(steps, r.steps.count);
        qsort(steps, r.steps.count, sizeof *steps, compare_steps);
        mark_unreleased_touches(steps, r.steps.count);
    }
    for (size_t i = 0; fine && steps && i < r.steps.count; i++)
        fine = replay_step(&r, &steps[i]);
    if (fine)
        end_run(&r, recording->stroke_ends.count + recording->in_stroke);
    qs_vector_release(&r.steps);
    return fine;
}
