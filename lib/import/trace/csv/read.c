/* Turns the rows of a table into presses, moves and releases. */
#include <math.h>
#include <zlib.h>

#include "import/trace/csv/table.h"
#include "import/trace/formats.h"

/* What the remote desktop behind the Balabit data gives for a pointer that is off the screen. */
enum { OFF_SCREEN = 65535 };

static const char *const layout_names[] = { "csv", "balabit", "sapimouse", "flutter" };

typedef struct reader {
    qs_recording *recording;
    qs_table table;
    char decimal_mark;
    qs_span stroke; /* the last row's cell in a column of stroke numbers */
    int64_t presses;
    double x, y; /* the mouse's last place on the screen */
    bool warned_of_button, warned_of_release;
} reader;

static bool is_mouse_log(const reader *r)
{
    return r->table.layout == QS_LAYOUT_BALABIT || r->table.layout == QS_LAYOUT_SAPIMOUSE;
}

static bool reject_cell(const reader *r, const qs_row *row, qs_role role, const char *expected)
{
    static const char *const role_names[] = { "time", "x", "y", "phase", "pressed", [QS_ROLE_BUTTONS] = "buttons" };
    qs_span cell = row->cells[role];
    if (qs_span_empty(cell))
        return qs_reject(r->recording->loader, cell.at ? cell.at : row->at, "%s is %s; expected %s", role_names[role],
                         cell.at ? "empty" : "missing from this row", expected);
    return qs_reject(r->recording->loader, cell.at, "%s is '%.*s'; expected %s", role_names[role], QS_SHOWN(cell),
                     expected);
}

static bool read_number(const reader *r, const qs_row *row, qs_role role, double *value)
{
    if (qs_cell_number(row->cells[role], r->decimal_mark, value))
        return true;
    if (!qs_cell_number(row->cells[role], r->decimal_mark == '.' ? ',' : '.', value))
        return reject_cell(r, row, role, "a finite number");
    return reject_cell(r, row, role,
                       r->decimal_mark == '.' ? "a decimal point, as in the other numbers or by --decimal-mark"
                                              : "a decimal comma, as in the other numbers or by --decimal-mark");
}

static bool read_time(const reader *r, const qs_row *row, double *time)
{
    if (!r->table.clock_times)
        return read_number(r, row, QS_ROLE_TIME, time);
    return qs_cell_clock(row->cells[QS_ROLE_TIME], time) ||
           reject_cell(r, row, QS_ROLE_TIME, "H:MM:SS.ffffff, or a date and time, as in the first row");
}

static bool read_position(reader *r, const qs_row *row, qs_phase phase, qs_touch *touch)
{
    bool left_out = qs_span_empty(row->cells[QS_ROLE_X]) && qs_span_empty(row->cells[QS_ROLE_Y]);
    if (phase == QS_PHASE_UP && left_out)
        return true;
    if (phase == QS_PHASE_CANCEL && (left_out || r->table.layout != QS_LAYOUT_FLUTTER))
        return true;
    if (!read_number(r, row, QS_ROLE_X, &touch->x) || !read_number(r, row, QS_ROLE_Y, &touch->y))
        return false;
    if (is_mouse_log(r) && touch->x == OFF_SCREEN && touch->y == OFF_SCREEN) {
        touch->x = r->x;
        touch->y = r->y;
    }
    r->x = touch->x;
    r->y = touch->y;
    return true;
}

static bool is_other_button(reader *r, const qs_row *row, qs_phase phase)
{
    if (!row->cells[QS_ROLE_BUTTON].at)
        return false;
    char button[QS_NAME_CAPACITY];
    qs_plain_name(row->cells[QS_ROLE_BUTTON], button);
    if (is_mouse_log(r) && !r->warned_of_button &&
        !qs_word_rank(button, "nobutton left right middle scroll xbutton xbutton1 xbutton2")) {
        qs_loader_warn(r->recording->loader, row->at, "rows of an unknown button, such as '%.*s', are left out",
                       QS_SHOWN(row->cells[QS_ROLE_BUTTON]));
        r->warned_of_button = true;
    }
    if (is_mouse_log(r))
        return !qs_word_rank(button, phase == QS_PHASE_MOVE ? "left nobutton" : "left");
    /* 1 is the left button in some toolkits and the middle one in others. */
    return phase != QS_PHASE_MOVE && qs_word_rank(button, "right middle secondary scroll 2 3 4 5");
}

static bool is_mouse_hover(const qs_row *row)
{
    char state[QS_NAME_CAPACITY];
    qs_plain_name(row->cells[QS_ROLE_PHASE], state);
    return qs_word_rank(state, "move");
}

static bool read_pressed(const reader *r, const qs_row *row, bool *pressed)
{
    double number;
    if (r->table.columns[QS_ROLE_PRESSED]) {
        char word[QS_NAME_CAPACITY];
        qs_plain_name(row->cells[QS_ROLE_PRESSED], word);
        if (!qs_cell_number(row->cells[QS_ROLE_PRESSED], r->decimal_mark, &number))
            number = qs_word_rank(word, "true yes down") ? 1 : qs_word_rank(word, "false no up") ? 0 : NAN;
        *pressed = number == 1;
        return number == 0 || number == 1 || reject_cell(r, row, QS_ROLE_PRESSED, "1, 0, true or false");
    }
    if (!r->table.columns[QS_ROLE_BUTTONS])
        number = 1;
    else if (!qs_cell_number(row->cells[QS_ROLE_BUTTONS], r->decimal_mark, &number))
        return reject_cell(r, row, QS_ROLE_BUTTONS, "a number that is odd while the left button is held");
    *pressed = fmod(number, 2) != 0;
    return true;
}

/* With no phase column, the rows are one stroke, unless another column says when the pointer is down. */
static bool implied_phase(reader *r, const qs_row *row, int64_t id, qs_phase *phase)
{
    qs_span stroke = row->cells[QS_ROLE_STROKE];
    if (stroke.at && r->stroke.at && !qs_span_equal(stroke, r->stroke) && !qs_recording_lift_all(r->recording, row->at))
        return false;
    r->stroke = stroke;
    bool pressed = false;
    if (!read_pressed(r, row, &pressed))
        return false;
    if (qs_recording_finger(r->recording, id))
        *phase = pressed ? QS_PHASE_MOVE : QS_PHASE_UP;
    else
        *phase = pressed ? QS_PHASE_DOWN : QS_PHASE_HOVER;
    return true;
}

static bool read_phase(reader *r, const qs_row *row, int64_t id, qs_phase *phase)
{
    if (!r->table.columns[QS_ROLE_PHASE])
        return implied_phase(r, row, id, phase);
    *phase = qs_phase_named(row->cells[QS_ROLE_PHASE]);
    if (*phase == QS_PHASE_UNKNOWN)
        return reject_cell(r, row, QS_ROLE_PHASE,
                           is_mouse_log(r) ? "Pressed, Drag, Released or Move" : "down, move or up");
    if (is_other_button(r, row, *phase))
        *phase = QS_PHASE_HOVER;
    return true;
}

/* Logs of devices often start inside a stroke, but in our CSV this is a lost row, or rows sorted another way. */
static void warn_of_lone_release(reader *r, qs_touch touch)
{
    if (r->table.layout != QS_LAYOUT_OWN || r->warned_of_release || qs_recording_finger(r->recording, touch.id))
        return;
    qs_loader_warn(r->recording->loader, touch.at,
                   "a release with no press before it; it is left out, with the moves that lead to it");
    r->warned_of_release = true;
}

static bool read_row(reader *r, const qs_row *row)
{
    qs_recording *recording = r->recording;
    if (row->open_quote)
        return qs_reject(recording->loader, row->open_quote, "this quote is never closed");
    if (row->surplus)
        return qs_reject(
            recording->loader, row->surplus, "this row has more cells than the header's %zu%s", r->table.width,
            r->table.separator == ',' ? "; numbers with decimal commas need quotes or another separator" : "");
    qs_span pointer = row->cells[QS_ROLE_POINTER];
    qs_touch touch = { .at = row->at, .x = NAN, .y = NAN };
    if (pointer.at)
        touch.id = (int64_t)crc32_z(0, (const Bytef *)pointer.at, pointer.end - pointer.at);
    qs_phase phase;
    if (!read_phase(r, row, touch.id, &phase))
        return false;
    if (phase == QS_PHASE_HOVER)
        return true;
    if (!read_time(r, row, &touch.time) || !read_position(r, row, phase, &touch))
        return false;
    if (r->table.layout == QS_LAYOUT_FLUTTER && r->table.columns[QS_ROLE_PHASE])
        touch.id = phase == QS_PHASE_DOWN ? ++r->presses : qs_recording_nearest_finger(recording, touch);
    if (phase == QS_PHASE_DOWN)
        return qs_recording_press(recording, touch);
    if (phase == QS_PHASE_MOVE)
        return (is_mouse_log(r) && is_mouse_hover(row)) || qs_recording_move(recording, touch);
    if (phase == QS_PHASE_UP)
        warn_of_lone_release(r, touch);
    return qs_recording_release(recording, touch);
}

/* Counting is quick, so a table that is too long is refused before its samples take any memory, and the samples of
 * any other never move. */
static bool make_room_for(qs_recording *recording, qs_span body)
{
    qs_loader *loader = recording->loader;
    size_t rows = qs_count_lines(body);
    bool fits = qs_within(loader, NULL, rows, max_samples, "rows of samples") &&
                qs_vector_extend(&recording->samples, rows, sizeof(qs_trace_sample), loader->err);
    recording->samples.count = 0;
    return fits;
}

bool qs_read_csv_recording(qs_recording *recording)
{
    reader r = { .recording = recording };
    if (!qs_table_find(recording, &r.table) || !make_room_for(recording, r.table.body))
        return false;
    qs_infer_from_first_row(&r.table);
    if (!qs_infer_decimal_mark(recording, &r.table, &r.decimal_mark))
        return false;
    recording->takes_time_unit = !r.table.clock_times;
    recording->format = layout_names[r.table.layout];
    recording->no_strokes_hint = is_mouse_log(&r) ? "no row is Left,Pressed" : "no row has the phase `down`";
    /* A clock that runs backwards can be mended only if its unit is known. If only the samples can tell the unit, their
     * times must be in order. */
    recording->device_clock = r.table.layout != QS_LAYOUT_OWN && (recording->opts.time_unit || r.table.time_unit);
    if (recording->device_clock && !qs_infer_time_unit(recording, &r.table))
        return false;

    qs_span rest = r.table.body;
    for (qs_row row; qs_table_next_row(&r.table, &rest, &row);)
        if (!read_row(&r, &row))
            return false;
    qs_warn_of_rounded_times(recording, &r.table);
    return recording->device_clock || qs_infer_time_unit(recording, &r.table);
}
