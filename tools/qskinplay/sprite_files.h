/* The names of a sprite sheet's files, and the JSON that describes its pages. */
#ifndef QS_PLAY_SPRITE_FILES_H
#define QS_PLAY_SPRITE_FILES_H

#include "common/json.h"
#include "qskinplay/sprites.h"

/* What marks a page's JSON as ours. */
#define SPRITE_JSON_MARK "\"qskinplay\""

typedef struct page_paths {
    char image[PATH_MAX], text[PATH_MAX];
} page_paths;

/* Whether `path` is a name from which those of all the pages can be made. */
bool is_sheet_name(const char *path);
/* SHEET.png and SHEET.json for page 0, then SHEET-page2.png and SHEET-page2.json, and so on. */
page_paths paths_of_page(const sprite_sheet *sheet, size_t page);
cJSON *describe_page(const sprite_sheet *sheet, size_t page);

#endif
