/* Every clip of a model has a name of its own, though Mixamo calls them all "mixamo.com". */
#include <stdio.h>
#include <string.h>

#include "import/retarget/clip_file.h"

/* Names that end in different numbers differ, so a new name need only be looked for among the old ones. */
static const char *find_free_name(qs_loader *loader, const qs_names *taken, const char *name, uint32_t number)
{
    while (name && qs_names_find(taken, name) >= 0) {
        size_t capacity = strlen(name) + sizeof "_4294967295";
        char *longer = qs_scratch_raw(loader, capacity, 1);
        if (longer)
            snprintf(longer, capacity, "%s_%u", name, number);
        name = longer;
    }
    return name;
}

bool qs_name_clips(qs_loader *loader, const qs_model *model, qs_clip_desc *clips, uint32_t count, const char *file_name)
{
    uint32_t before = model ? model->info.clip_count : 0;
    bool is_lone = file_name && count == 1;
    if (is_lone && loader->source->name) {
        clips[0].name = file_name;
        return true;
    }
    qs_names taken;
    if (!qs_names_reserve(&taken, &loader->scratch, (size_t)before + count, loader->err))
        return false;
    for (uint32_t i = 0; i < before + count; i++)
        qs_names_add(&taken, i < before ? model->clips[i].info.name : clips[i - before].name, (int32_t)i);
    qs_names_sort(&taken);
    for (uint32_t i = 0; i < count; i++) {
        const char *name = clips[i].name;
        if (qs_names_find(&taken, name) == (int32_t)(before + i))
            continue;
        if (!(clips[i].name = find_free_name(loader, &taken, is_lone ? file_name : name, before + i)))
            return false;
        qs_loader_warn(loader, NULL, "another clip is named \"%.100s\", so this one is \"%.120s\"", name,
                       clips[i].name);
    }
    return true;
}
