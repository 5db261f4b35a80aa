#include "qskinbench/cost/report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/escape.h"
#include "qskinbench/cost/chips.h"
#include "qskinbench/output/document.h"

static void describe_chip(document *d, const costs *c, const compiled_chip *compiled)
{
    const chip *known = chip_find(compiled->name);
    document_add(d, BLOCK_HEADING, "%s (%s)", known->title, known->name);
    document_add(d, BLOCK_TEXT, "The compiler is %s.", compiled->compiler);
    if (known->driver->cycles)
        document_append(d, " Its cycles are its estimate of %s.", known->driver->cycles);
    document_table(d, "llrrrrr", "Storage|Technique|Instructions|Registers|Loads|Cycles|Spills");
    FOR_ITEMS (const cost, one, c->rows, c->row_count) {
        if (strcmp(one->chip, compiled->name) != 0)
            continue;
        document_cell(d, "%s", one->storage);
        document_cell(d, "%s", one->technique);
        for (size_t i = 0; i < FIGURE_COUNT; i++)
            if (isnan(one->figures[i]))
                document_cell(d, "-");
            else
                document_cell(d, "%.5g", one->figures[i]);
    }
}

/* Neighbours with the same reason share a sentence. */
static void describe_skipped(document *d, const costs *c)
{
    bool any = false;
    for (size_t i = 0; i < c->chip_count; i++) {
        const compiled_chip *one = &c->chips[i];
        if (*one->compiler)
            continue;
        if (!any)
            document_add(d, BLOCK_HEADING, "Chips that cannot be compiled for here");
        any = true;
        if (i > 0 && strcmp(one[-1].reason, one->reason) == 0)
            document_append(d, ", %s", one->name);
        else
            document_add(d, BLOCK_TEXT, "%s", one->name);
        if (i + 1 == c->chip_count || strcmp(one[1].reason, one->reason) != 0)
            document_append(d, ": %s.", one->reason);
    }
    if (any)
        document_add(d, BLOCK_TEXT,
                     "The packages need not be installed: unpack them into a folder with "
                     "scripts/fetch-drivers.sh, from qskin's source, and name it with --drivers.");
}

static void describe_costs(document *d, const costs *c)
{
    char *advice = costs_advice(c, NULL);
    if (advice)
        document_add(d, BLOCK_CONCLUSION, "%s", advice);
    free(advice);
    document_add(d, BLOCK_TEXT,
                 "Each row is a vertex shader that skins a position%s with %u weight%s from a palette of %u joints, as "
                 "the chip's own compiler builds it. The passthrough skins nothing, and so shows what the rest of the "
                 "shader costs. A loop, as in quat-exact, is counted once. Compare rows within a chip, since each "
                 "compiler counts in its own way; a dash is a figure that it does not give.",
                 c->shape.tangents ? ", a normal and a tangent" : " and a normal", c->shape.weights,
                 plural(c->shape.weights), c->shape.joints);
    FOR_ITEMS (const compiled_chip, one, c->chips, c->chip_count)
        if (*one->compiler)
            describe_chip(d, c, one);
    describe_skipped(d, c);
}

static void write_csv(FILE *out, const costs *c)
{
    fputs("chip,technique,storage", out);
    for (size_t i = 0; i < FIGURE_COUNT; i++)
        fprintf(out, ",%s", figure_names[i]);
    fputs(",compiler\n", out);
    FOR_ITEMS (const cost, one, c->rows, c->row_count) {
        fprintf(out, "%s,", one->chip);
        escape_csv(out, one->technique);
        fprintf(out, ",%s,", one->storage);
        for (size_t i = 0; i < FIGURE_COUNT; i++)
            if (isnan(one->figures[i]))
                fputc(',', out);
            else
                fprintf(out, "%g,", one->figures[i]);
        FOR_ITEMS (const compiled_chip, compiled, c->chips, c->chip_count)
            if (strcmp(compiled->name, one->chip) == 0)
                escape_csv(out, compiled->compiler);
        fputc('\n', out);
    }
}

static void write_junit(FILE *out, const costs *c)
{
    junit_begin(out, "qskinbench cost, compiler output", c->row_count, 0, 0);
    FOR_ITEMS (const cost, one, c->rows, c->row_count) {
        char name[96], message[64];
        SET_TEXT(name, "%s/%s/%s", one->chip, one->technique, one->storage);
        SET_TEXT(message, "compiles to %g instructions", one->figures[INSTRUCTIONS]);
        junit_case(out, name, 0, NULL, message);
    }
    junit_end(out);
}

void write_costs(FILE *out, format f, const void *subject)
{
    if (f == FORMAT_JSON) {
        cJSON *root = cJSON_CreateObject();
        costs_add_json(root, subject);
        must_write_json(out, root);
    } else if (f == FORMAT_CSV) {
        write_csv(out, subject);
    } else if (f == FORMAT_JUNIT) {
        write_junit(out, subject);
    } else {
        document d = { .title = "qskinbench cost: compiler output" };
        describe_costs(&d, subject);
        write_and_release(out, f, &d, NULL);
    }
}
