/* Timing candidates against each other, and reporting the results. */
#include <cjson/cJSON.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "peers.h"

enum { ROUNDS = 31, MOST_CANDIDATES = 12 };
#define SAMPLE_SECONDS 0.002

static cJSON *rows;

static double time_runs(const candidate *c, int repeats)
{
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (int i = 0; i < repeats; i++)
        c->run(c->context);
    clock_gettime(CLOCK_MONOTONIC, &end);
    return ((double)(end.tv_sec - start.tv_sec) + 1e-9 * (double)(end.tv_nsec - start.tv_nsec)) / repeats;
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double values[ROUNDS])
{
    qsort(values, ROUNDS, sizeof *values, compare_doubles);
    return values[ROUNDS / 2];
}

void race(candidate *candidates, size_t count)
{
    require(count <= MOST_CANDIDATES, "too many candidates");
    int repeats[MOST_CANDIDATES] = { 0 };
    double times[MOST_CANDIDATES][ROUNDS] = { { 0 } }, ratios[ROUNDS];
    for (size_t i = 0; i < count; i++) {
        time_runs(&candidates[i], 1);
        repeats[i] = 1 + (int)(SAMPLE_SECONDS / time_runs(&candidates[i], 1));
    }
    for (size_t round = 0; round < ROUNDS; round++)
        for (size_t turn = 0; turn < count; turn++) {
            size_t i = (round + turn) % count;
            times[i][round] = time_runs(&candidates[i], repeats[i]);
        }
    for (size_t i = 0; i < count; i++) {
        for (size_t round = 0; round < ROUNDS; round++)
            ratios[round] = times[i][round] / times[0][round];
        candidates[i].ratio = median(ratios);
    }
    for (size_t i = 0; i < count; i++)
        candidates[i].seconds = median(times[i]);
}

static void add_row(const char *job, const char *input, const char *text_key, const char *text, const char *number_key,
                    double number)
{
    cJSON *row = cJSON_CreateObject();
    rows = rows ? rows : cJSON_CreateArray();
    require(cJSON_AddStringToObject(row, "job", job) && cJSON_AddStringToObject(row, text_key, text) &&
                cJSON_AddStringToObject(row, "input", input) && cJSON_AddNumberToObject(row, number_key, number) &&
                cJSON_AddItemToArray(rows, row),
            "out of memory");
}

void report(const char *job, const char *input, const candidate *ours, const candidate *peer, double items,
            const char *item)
{
    printf("%-12s %-11s %-10s %9.2f %9.2f  %-7s %8.2f\n", job, peer->name, input, 1e9 * ours->seconds / items,
           1e9 * peer->seconds / items, item, peer->ratio);
    add_row(job, input, "peer", peer->name, "speedup", peer->ratio);
}

void report_figure(const char *job, const char *input, double figure, const char *unit)
{
    printf("%-20s %-10s %11.*f  %s\n", job, input, figure < 1000 ? 2 : 0, figure, unit);
    add_row(job, input, "unit", unit, "figure", figure);
}

void write_rows(const char *path)
{
    if (!rows)
        return;
    char *text = cJSON_Print(rows);
    FILE *out = text ? fopen(path, "w") : NULL;
    require(out && fprintf(out, "%s\n", text) > 0 && fclose(out) == 0, "cannot write %s", path);
    cJSON_free(text);
}
