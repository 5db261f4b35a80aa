/* JUnit XML, with a test case for each row. */
#include <stdlib.h>

#include "common/escape.h"
#include "qskinbench/output/document.h"
#include "qskinbench/output/formats.h"
#include "qskinbench/results/statistics.h"

void junit_begin(FILE *out, const char *name, size_t tests, size_t failures, size_t skipped)
{
    fprintf(out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n<testsuite name=\"%s\" tests=\"%zu\" "
            "failures=\"%zu\" errors=\"0\" skipped=\"%zu\">\n",
            name, tests, failures, skipped);
}

static void begin_suite(FILE *out, const char *name, const run_context *context, size_t tests, size_t failures,
                        size_t skipped)
{
    char labelled[128];
    SET_TEXT(labelled, "%s%s", name, software_label(context));
    junit_begin(out, labelled, tests, failures, skipped);
    fputs("<properties><property name=\"renderer\" value=\"", out);
    escape_xml(out, context->renderer);
    fprintf(out, "\"/><property name=\"software_renderer\" value=\"%s\"/></properties>\n",
            context->software_renderer ? "true" : "false");
}

/* Jenkins shows an element's attribute, and GitLab its text. */
void junit_case(FILE *out, const char *name, double seconds, const char *element, const char *message)
{
    fputs("<testcase classname=\"qskinbench\" name=\"", out);
    escape_xml(out, name);
    fprintf(out, "\" time=\"%.6f\">", seconds);
    if (element) {
        fprintf(out, "<%s message=\"", element);
        escape_xml(out, message);
        fputs("\">", out);
    } else {
        fputs("<system-out>", out);
    }
    escape_xml(out, message);
    fprintf(out, "</%s></testcase>\n", element ? element : "system-out");
}

void junit_end(FILE *out)
{
    fputs("</testsuite>\n</testsuites>\n", out);
}

void write_run_junit(FILE *out, const results *run)
{
    size_t failures = 0, untimed = 0;
    FOR_ITEMS (const row, r, run->rows, run->row_count) {
        failures += r->state == ROW_FAILED;
        untimed += !is_timed(r);
    }
    begin_suite(out, "qskinbench run", &run->context, run->row_count, failures, untimed - failures);
    FOR_ITEMS (const row, r, run->rows, run->row_count) {
        char text[700];
        if (is_timed(r))
            SET_TEXT(text, "%.4g million vertices a second, error %.1e%s", shown_rate(run, r) / 1e6, r->max_error,
                     is_control(r->key.technique) || is_limited_by_skinning(run, r) ? "" : "; " NOT_LIMITED);
        else
            SET_TEXT(text, "%s%s", r->state == ROW_UNMEASURABLE ? "unmeasurable: " : "", r->reason);
        if (is_timed(r))
            junit_case(out, r->name, median_frame_time(r) / 1e9, NULL, text);
        else
            junit_case(out, r->name, 0, r->state == ROW_FAILED ? "failure" : "skipped", text);
    }
    char *words = advice_as_text(run);
    fputs("<system-out>", out);
    escape_xml(out, words);
    fputs("</system-out>\n", out);
    free(words);
    junit_end(out);
}

static bool is_left_out(const change *one)
{
    return one->outcome == OUTCOME_REVISED || one->outcome == OUTCOME_UNMEASURABLE || one->outcome == OUTCOME_BLIND;
}

void write_comparison_junit(FILE *out, const comparison *c)
{
    char message[800];
    size_t skipped = 0;
    FOR_ITEMS (const change, one, c->changes, c->change_count)
        skipped += is_left_out(one);
    begin_suite(out, "qskinbench compare", &c->after->context, c->change_count + c->fall_count + c->is_blind,
                c->failures + c->is_blind, skipped);
    if (c->is_blind)
        junit_case(out, "gate", 0, "failure", "every row is " NOT_LIMITED);
    FOR_ITEMS (const change, one, c->changes, c->change_count) {
        if (was_compared(one))
            SET_TEXT(message, "%s: %+.1f%% in time, p = %.3f; plain change %+.1f%%, drift %+.1f%% (rule: %s%s)",
                     outcome_names[one->outcome], 100 * one->judged, one->p_value, 100 * one->plain, 100 * one->drift,
                     drift_rule_of(one), c->absolute ? ", not taken out" : "");
        else
            SET_TEXT(message, "%s%s%s", outcome_names[one->outcome], *one->reason ? ": " : "", one->reason);
        junit_case(out, one->name, one->after ? median_frame_time(one->after) / 1e9 : 0,
                   one->outcome >= OUTCOME_SLOWER ? "failure"
                   : is_left_out(one)             ? "skipped"
                                                  : NULL,
                   message);
    }
    FOR_ITEMS (const capacity_fall, fall, c->falls, c->fall_count) {
        char name[128];
        SET_TEXT(name, "max_joints/%s/%s", fall->before->technique, fall->before->storage);
        SET_TEXT(message, "fell from %u to %u", fall->before->max_joints, fall->after);
        junit_case(out, name, 0, "failure", message);
    }
    junit_end(out);
}
