/* The library's reports last only while it loads, so they are kept as JSON, from which the text is printed too. */
#include "qskinplay/fits.h"

#include <stdlib.h>
#include <string.h>

#include "common/escape.h"

enum { NAME_COLUMN = 28, LINE_WIDTH = 100 };

static const struct {
    const char *name, *meaning;
} METHODS[] = {
    [QS_FIT_COPIED] = { "copied", "Copied, since the rigs are equal" },
    [QS_FIT_SCALED] = { "scaled", "Scaled, since the rigs differ only in their units" },
    [QS_FIT_RETARGETED] = { "retargeted", "Retargeted from another humanoid" },
    [QS_FIT_MAPPED] = { "mapped", "Mapped joint by joint, from one rest pose to the other" },
    [QS_FIT_REFUSED] = { "refused", "Refused" },
};

void fits_note(void *list, const qs_fit_report *report)
{
    cJSON *fit = json_object(list, NULL);
    json_text(fit, "file", report->file);
    json_text(fit, "method", METHODS[report->method].name);
    json_float(fit, "scale", report->scale);
    cJSON *clips = json_list(fit, "clips"), *matched = json_list(fit, "matched");
    cJSON *strangers = json_list(fit, "unmatched_clip_joints"), *idle = json_list(fit, "unmatched_model_joints");
    for (uint32_t i = 0; i < report->clip_count; i++) {
        cJSON *clip = json_object(clips, NULL);
        json_number(clip, "index", report->first_clip + i);
        if (report->foot_slides) {
            json_float(clip, "foot_slide", report->foot_slides[i]);
            json_float(clip, "foot_slide_in_legs", report->foot_slides[i] / report->leg);
        }
    }
    for (const qs_joint_pair *pair = report->pairs; pair < report->pairs + report->pair_count; pair++) {
        if (!pair->clip_joint || !pair->model_joint) {
            json_text(pair->clip_joint ? strangers : idle, NULL,
                      pair->clip_joint ? pair->clip_joint : pair->model_joint);
            continue;
        }
        cJSON *item = json_object(matched, NULL);
        json_text(item, "clip_joint", pair->clip_joint);
        json_text(item, "model_joint", pair->model_joint);
        if (pair->role)
            json_text(item, "role", pair->role);
    }
}

static cJSON *member(const cJSON *object, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

static const char *text_of(const cJSON *value)
{
    return cJSON_IsString(value) ? value->valuestring : "";
}

/* Numbers are kept as the text that they are written with. */
static double number_of(const cJSON *value)
{
    return cJSON_IsRaw(value) ? strtod(value->valuestring, NULL) : cJSON_GetNumberValue(value);
}

bool fits_end_in_refusal(const cJSON *list)
{
    const cJSON *last = list->child ? list->child->prev : NULL;
    return strcmp(text_of(member(last, "method")), METHODS[QS_FIT_REFUSED].name) == 0;
}

void fits_name_clips(cJSON *list, const qs_model *model)
{
    cJSON *fit, *clip;
    cJSON_ArrayForEach(fit, list) cJSON_ArrayForEach(clip, member(fit, "clips"))
    {
        const qs_clip *found = qs_model_clip(model, (uint32_t)number_of(member(clip, "index")));
        json_text(clip, "name", found ? found->name : NULL);
    }
}

static void print_column(const char *text)
{
    size_t width = terminal_width(text);
    escape_terminal(stdout, text);
    printf("%*s ", width < NAME_COLUMN ? (int)(NAME_COLUMN - width) : 0, "");
}

static void print_names(const char *title, const cJSON *names)
{
    size_t used = LINE_WIDTH;
    if (cJSON_GetArraySize(names) == 0)
        return;
    printf("  %s", title);
    for (const cJSON *name = names->child; name; name = name->next) {
        size_t width = terminal_width(text_of(name)) + strlen(" ,");
        if (used + width > LINE_WIDTH)
            used = (size_t)printf("\n   ");
        used += width;
        putchar(' ');
        escape_terminal(stdout, text_of(name));
        putchar(name->next ? ',' : '\n');
    }
}

static void print_slides(const cJSON *clips)
{
    if (!clips || !member(clips->child, "foot_slide"))
        return;
    puts("  How far a planted foot slides, beyond what the source's does");
    for (const cJSON *clip = clips->child; clip; clip = clip->next) {
        fputs("    ", stdout);
        print_column(text_of(member(clip, "name")));
        printf("%.2g (%.1f%% of a leg)\n", number_of(member(clip, "foot_slide")),
               100 * number_of(member(clip, "foot_slide_in_legs")));
    }
}

static void print_fit(const cJSON *fit)
{
    fputs("\nClips from ", stdout);
    escape_terminal(stdout, text_of(member(fit, "file")));
    for (size_t i = 0; i < sizeof METHODS / sizeof *METHODS; i++)
        if (strcmp(METHODS[i].name, text_of(member(fit, "method"))) == 0)
            printf("\n  %s", METHODS[i].meaning);
    double scale = number_of(member(fit, "scale"));
    if (scale != 1)
        printf("; distances are multiplied by %.4g", scale);
    putchar('\n');
    print_slides(member(fit, "clips"));
    const cJSON *pair, *matched = member(fit, "matched");
    if (cJSON_GetArraySize(matched))
        puts("  Matched joints: the file's, the model's, and their role");
    cJSON_ArrayForEach(pair, matched)
    {
        fputs("    ", stdout);
        print_column(text_of(member(pair, "clip_joint")));
        if (member(pair, "role"))
            print_column(text_of(member(pair, "model_joint")));
        escape_terminal(stdout, text_of(member(pair, member(pair, "role") ? "role" : "model_joint")));
        putchar('\n');
    }
    print_names("Unmatched joints of the file", member(fit, "unmatched_clip_joints"));
    print_names("Unmatched joints of the model, which stay at rest", member(fit, "unmatched_model_joints"));
}

void fits_print(const cJSON *list)
{
    const cJSON *fit;
    cJSON_ArrayForEach(fit, list) print_fit(fit);
}

/* A line of a map, and where it came in. */
typedef struct entry {
    const char *from, *to;
    size_t place;
} entry;

static int by_place(const void *left, const void *right)
{
    const entry *a = left, *b = right;
    return (a->place > b->place) - (a->place < b->place);
}

static int by_name(const void *left, const void *right)
{
    const entry *a = left, *b = right;
    int order = strcmp(a->from, b->from);
    return order ? order : !a->to != !b->to ? !a->to - !b->to : by_place(a, b);
}

/* A name may come twice, in one file or in several, and then keeps its first partner. */
cJSON *fits_map(const cJSON *list)
{
    const cJSON *fit, *item;
    size_t count = 0, kept = 0;
    cJSON_ArrayForEach(fit, list) count += (size_t)cJSON_GetArraySize(member(fit, "matched")) +
                                           (size_t)cJSON_GetArraySize(member(fit, "unmatched_clip_joints"));
    entry *entries = calloc(count + 1, sizeof *entries), *next = entries;
    if (!entries)
        return NULL;
    cJSON_ArrayForEach(fit, list)
    {
        cJSON_ArrayForEach(item, member(fit, "matched")) *next++ =
            (entry){ text_of(member(item, "clip_joint")), text_of(member(item, "model_joint")), 0 };
        cJSON_ArrayForEach(item, member(fit, "unmatched_clip_joints")) *next++ = (entry){ text_of(item), NULL, 0 };
    }
    for (size_t i = 0; i < count; i++)
        entries[i].place = i;
    qsort(entries, count, sizeof *entries, by_name);
    for (size_t i = 0; i < count; i++)
        if (kept == 0 || strcmp(entries[i].from, entries[kept - 1].from) != 0)
            entries[kept++] = entries[i];
    qsort(entries, kept, sizeof *entries, by_place);
    cJSON *map = cJSON_CreateObject();
    for (size_t i = 0; i < kept; i++)
        json_text(map, entries[i].from, entries[i].to);
    free(entries);
    return map;
}
