/* W3C WebDriver actions: a script, which is played here tick by tick. */
#include <math.h>

#include "import/trace/json/events.h"

enum { MAX_SOURCES = QS_MAX_FINGERS };
/* A replay joins samples along the ball's great circles, so a straight move is cut into pieces. */
static const double PIECE_MILLISECONDS = 8, MAX_PIECES = 128;

enum { TYPE, DURATION, X, Y, ORIGIN, BUTTON, FIELD_COUNT };
static const char *const names[FIELD_COUNT] = { "type", "duration", "x", "y", "origin", "button" };

typedef struct source {
    qs_span id;
    const char *action; /* its next, or NULL */
    bool is_pointer;
    double x, y;
    const char *lost_at; /* the move to an element since which its position is unknown */
} source;

typedef struct player {
    qs_recording *recording;
    source sources[MAX_SOURCES];
    size_t source_count;
    double time, tick;
} player;

static qs_touch touch_of(const player *p, const source *s)
{
    return (qs_touch){ s->action, s - p->sources, p->time, s->x, s->y };
}

static bool is_drawing(const player *p, const source *s)
{
    return p->recording->in_stroke && p->recording->fingers[0].id == s - p->sources;
}

static bool reject_element(const player *p, const source *s)
{
    return qs_reject(p->recording->loader, s->lost_at,
                     "a move relative to an element cannot be placed without the page; give x and y from the "
                     "\"viewport\" origin");
}

static bool draw_line(const player *p, const source *s, qs_touch from, double duration)
{
    bool waited = qs_recording_last_sample(p->recording)->time < from.time;
    if (waited && !qs_recording_move(p->recording, from))
        return false;
    int pieces = (int)fmin(ceil(duration / PIECE_MILLISECONDS), MAX_PIECES);
    for (int i = 1; i < pieces; i++) {
        qs_touch between = from;
        between.time += duration * i / pieces;
        between.x += (s->x - from.x) * i / pieces;
        between.y += (s->y - from.y) * i / pieces;
        if (!qs_recording_move(p->recording, between))
            return false;
    }
    qs_touch to = touch_of(p, s);
    to.time += duration;
    return qs_recording_move(p->recording, to);
}

static bool move(const player *p, source *s, const char *const *values)
{
    qs_loader *loader = p->recording->loader;
    double x = 0, y = 0, duration = p->tick;
    if (!qs_json_optional_number(loader, names[X], values[X], &x) ||
        !qs_json_optional_number(loader, names[Y], values[Y], &y) ||
        !qs_json_optional_number(loader, names[DURATION], values[DURATION], &duration))
        return false;
    qs_touch from = touch_of(p, s);
    qs_span origin = qs_json_text(values[ORIGIN]);
    bool relative = qs_span_is(origin, "pointer");
    if (!relative)
        s->lost_at = !values[ORIGIN] || qs_span_is(origin, "viewport") ? NULL : values[ORIGIN];
    s->x = relative ? s->x + x : x;
    s->y = relative ? s->y + y : y;
    if (!is_drawing(p, s))
        return true;
    return s->lost_at ? reject_element(p, s) : draw_line(p, s, from, duration);
}

static bool act(const player *p, source *s)
{
    qs_recording *recording = p->recording;
    const char *values[FIELD_COUNT];
    qs_json_members(s->action, names, values, FIELD_COUNT);
    qs_span type = qs_json_text(values[TYPE]);
    qs_touch touch = touch_of(p, s);
    double button = 0;
    if (!qs_json_optional_number(recording->loader, names[BUTTON], values[BUTTON], &button))
        return false;
    if (qs_span_is(type, "pause"))
        return true;
    if (qs_span_is(type, "pointerMove"))
        return move(p, s, values);
    if (qs_span_is(type, "pointerUp") || qs_span_is(type, "pointerCancel"))
        return button != 0 || qs_recording_release(recording, touch);
    if (!qs_span_is(type, "pointerDown"))
        return qs_reject(
            recording->loader, s->action,
            "the \"type\" is \"%.*s\"; expected pointerMove, pointerDown, pointerUp, pointerCancel or pause",
            QS_SHOWN(type));
    if (button != 0 || qs_recording_finger(recording, touch.id))
        return true;
    return s->lost_at && !recording->finger_count ? reject_element(p, s) : qs_recording_press(recording, touch);
}

static bool measure_tick(player *p, bool *any_action)
{
    qs_loader *loader = p->recording->loader;
    p->tick = 0;
    for (const source *s = p->sources; s < p->sources + p->source_count; s++) {
        const char *value = qs_json_member(s->action, names[DURATION]);
        double duration = 0;
        if (!qs_json_optional_number(loader, names[DURATION], value, &duration))
            return false;
        if (duration < 0)
            return qs_reject(loader, value, "a \"duration\" cannot be negative");
        p->tick = fmax(p->tick, duration);
        *any_action |= s->action != NULL;
    }
    return true;
}

static bool play(player *p)
{
    for (;;) {
        bool any_action = false;
        if (!measure_tick(p, &any_action))
            return false;
        if (!any_action)
            return true;
        for (source *s = p->sources; s < p->sources + p->source_count; s++) {
            if (s->action && s->is_pointer && !act(p, s))
                return false;
            s->action = s->action ? qs_json_next(s->action) : NULL;
        }
        p->time += p->tick;
    }
}

/* A source keeps its position and its buttons from one request to the next. */
static bool add_source(player *p, const char *object)
{
    const char *actions = qs_json_member(object, "actions");
    qs_span type = qs_json_text(qs_json_member(object, "type")), id = qs_json_text(qs_json_member(object, "id"));
    if (!qs_json_opens(actions, '[') || qs_span_empty(type))
        return qs_reject(p->recording->loader, object,
                         "expected an input source, with a \"type\" and a list of \"actions\"");
    source *s = p->sources;
    while (s < p->sources + p->source_count && (s->action || !qs_span_equal(s->id, id)))
        s++;
    if (s == p->sources + MAX_SOURCES)
        return qs_reject(p->recording->loader, object, "more than %d input sources", MAX_SOURCES);
    p->source_count += s == p->sources + p->source_count;
    s->id = id;
    s->action = qs_json_first(actions);
    s->is_pointer = qs_span_is(type, "pointer");
    return true;
}

/* An entry is a whole request, {"actions": [sources]}, or one source of a request saved without that wrapper. */
static bool read_entry(void *user, const char *entry)
{
    player *p = user;
    const char *sources = qs_json_member(entry, "actions");
    if (!qs_json_opens(sources, '[') || qs_json_member(entry, "type"))
        return add_source(p, entry);
    for (const char *item = qs_json_first(sources); item; item = qs_json_next(item))
        if (!add_source(p, item))
            return false;
    return play(p);
}

bool qs_read_webdriver(qs_recording *recording)
{
    recording->format = "webdriver";
    recording->no_strokes_hint = "no pointer source has a pointerDown with button 0";
    player p = { .recording = recording };
    return qs_json_each_event(recording, read_entry, &p) && play(&p);
}
