#include "common/progress.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

enum { BAR_CELLS = 24, USUAL_COLUMNS = 80 };
static const double redraw_seconds = 0.1;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    const char *label; /* NULL when there is no bar */
    uint64_t done, total;
    double started, drawn;
    bool visible;
} bar;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

/* This bypasses stdio, because a thread that is printing an error may hold stdio's lock while it waits for ours. */
static void show(const char *line)
{
    struct winsize window = { 0 };
    int columns = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col ? window.ws_col : USUAL_COLUMNS;
    dprintf(STDERR_FILENO, "\r%.*s\033[K", columns - 1, line);
    bar.visible = *line;
}

static void draw(void)
{
    double fraction = bar.done < bar.total ? (double)bar.done / (double)bar.total : 1;
    char cells[BAR_CELLS + 1] = "", left[48] = "", line[256];
    for (int i = 0; i < BAR_CELLS; i++)
        cells[i] = i < (int)(fraction * BAR_CELLS) ? '#' : '.';
    bar.drawn = now();
    if (fraction > 0) {
        unsigned long seconds = (unsigned long)((bar.drawn - bar.started) * (1 / fraction - 1) + 0.5);
        snprintf(left, sizeof left, ", %lu:%02lu left", seconds / 60, seconds % 60);
    }
    snprintf(line, sizeof line, "%s [%s] %" PRIu64 "/%" PRIu64 ", %d%%%s", bar.label, cells, bar.done, bar.total,
             (int)(fraction * 100), left);
    show(line);
}

void progress_begin(const char *label, uint64_t total)
{
    const char *terminal = getenv("TERM");
    if (!isatty(STDERR_FILENO) || (terminal && strcmp(terminal, "dumb") == 0))
        return;
    pthread_mutex_lock(&lock);
    bar.label = label;
    bar.done = 0;
    bar.total = total;
    bar.started = now();
    draw();
    pthread_mutex_unlock(&lock);
}

void progress_advance(uint64_t steps)
{
    pthread_mutex_lock(&lock);
    bar.done += steps;
    if (bar.label && (!bar.visible || bar.done >= bar.total || now() - bar.drawn >= redraw_seconds))
        draw();
    pthread_mutex_unlock(&lock);
}

static void wipe(bool for_good)
{
    pthread_mutex_lock(&lock);
    if (bar.visible)
        show("");
    if (for_good)
        bar.label = NULL;
    pthread_mutex_unlock(&lock);
}

void progress_clear(void)
{
    wipe(false);
}

void progress_end(void)
{
    wipe(true);
}
