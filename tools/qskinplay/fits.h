/* How the clips of each further file were fitted to the model, for qskinplay info. */
#ifndef QSKINPLAY_FITS_H
#define QSKINPLAY_FITS_H

#include "common/json.h"
#include "qskin/model.h"
#include "qskin/retarget.h"

/* The load option `note_fit`. `list` is a JSON list, which gains an object for the file. */
void fits_note(void *list, const qs_fit_report *report);
bool fits_end_in_refusal(const cJSON *list);
/* Adds the names of the clips, once the model has loaded. */
void fits_name_clips(cJSON *list, const qs_model *model);
void fits_print(const cJSON *list);
/* One map for all the files, as --map takes it. NULL when out of memory. */
cJSON *fits_map(const cJSON *list);

#endif
