/* --overlay: further drag models and settings to set beside those of the flags. */
#ifndef QROTSIM_OVERLAY_H
#define QROTSIM_OVERLAY_H

#include "qrotsim/playback.h"

enum { MAX_SCENARIOS = 12 };

typedef struct scenario_list {
    scenario items[MAX_SCENARIOS];
    size_t count;
} scenario_list;

/* The --overlay option, for a cli_list at `offset`. */
#define OVERLAY_OPTION(offset)                                                                                         \
    {                                                                                                                  \
        "overlay", CLI_TEXT, (offset), "ENTRIES",                                                                      \
            "more to compare, with commas: all, or a drag model with any settings of its own, as in "                  \
            "fling:turntable,grip:grip=60:half-life=0.3",                                                              \
            .repeats = true, .choices = drag_names                                                                     \
    }

/* `first`, and then each different entry, which takes from `first` the settings that it does not give. Also warns of
 * the flags in `args` that none of them uses. */
bool overlay_expand(scenario_list *list, scenario first, const cli_list *overlays, const cli_args *args, qs_error *err);

#endif
