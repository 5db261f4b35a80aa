#include "common/model_args.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/output.h"
#include "common/report.h"
#include "common/suggest.h"

/* The length of the NAME in NAME=FILE, or 0. */
static size_t clip_name_length(const char *operand)
{
    size_t length = strcspn(operand, "=/");
    return operand[length] == '=' && operand[length + 1] && access(operand, F_OK) != 0 ? length : 0;
}

qs_source *model_sources(const char *const *operands, size_t count, qs_error *err)
{
    size_t bytes = count * sizeof(qs_source) + 1;
    for (size_t i = 1; i < count; i++)
        bytes += strlen(operands[i]) + 1;
    qs_source *sources = calloc(1, bytes);
    if (!sources) {
        tool_error(err, QS_ERR_MEMORY, NULL, "out of memory");
        return NULL;
    }
    char *names = (char *)(sources + count);
    size_t from_stdin = 0;
    for (size_t i = 0; i < count; i++) {
        size_t length = i ? clip_name_length(operands[i]) : 0;
        sources[i].path = operands[i] + (length ? length + 1 : 0);
        if (length) {
            sources[i].name = memcpy(names, operands[i], length);
            names += length + 1;
        }
        from_stdin += strcmp(sources[i].path, "-") == 0;
        output_protect(sources[i].path);
    }
    if (from_stdin > 1) {
        tool_error(err, QS_ERR_ARGUMENT, NULL, "only one file can come from standard input");
        free(sources);
        return NULL;
    }
    return sources;
}

qs_model *load_model(const char *const *operands, size_t count, const qs_load_opts *opts, qs_error *err)
{
    qs_source *sources = model_sources(operands, count, err);
    qs_model *model = sources ? qs_model_load(sources, count, opts, err) : NULL;
    free(sources);
    return model;
}

static bool refuse(const char *kind, suggestion *names, qs_error *err)
{
    return tool_fail(err, QS_ERR_ARGUMENT, NULL, "no %s is named \"%.100s\"; %s", kind, names->given,
                     suggestion_advice(names));
}

bool pick_clip(const qs_model *model, const char *name, int32_t *clip, qs_error *err)
{
    uint32_t count = qs_model_describe(model)->clip_count;
    if (!name) {
        *clip = count ? 0 : QS_REST;
        return true;
    }
    *clip = qs_model_find_clip(model, name);
    if (*clip >= 0)
        return true;
    suggestion names = { .given = name };
    for (uint32_t i = 0; i < count; i++)
        suggestion_offer(&names, qs_model_clip(model, i)->name);
    return refuse("clip", &names, err);
}

bool pick_skin(qs_instance *instance, const char *name, qs_error *err)
{
    if (!name)
        return true;
    const qs_model *model = qs_instance_model(instance);
    suggestion names = { .given = name };
    for (uint32_t i = 0; i < qs_model_describe(model)->skin_count; i++) {
        if (strcmp(name, qs_model_skin(model, i)) == 0)
            return qs_instance_set_skin(instance, name, err);
        suggestion_offer(&names, qs_model_skin(model, i));
    }
    return refuse("skin", &names, err);
}

bool pick_joint(const qs_model *model, const char *name, int32_t *joint, qs_error *err)
{
    *joint = qs_model_find_joint(model, name);
    if (*joint >= 0)
        return true;
    suggestion names = { .given = name };
    for (uint32_t i = 0; i < qs_model_describe(model)->joint_count; i++)
        suggestion_offer(&names, qs_model_joint(model, i)->name);
    return refuse("joint", &names, err);
}
