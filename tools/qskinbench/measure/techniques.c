#include "qskinbench/measure/techniques.h"

#include <stdlib.h>
#include <string.h>

#include "common/json_input.h"
#include "common/output.h"
#include "common/suggest.h"
#include "qskinbench/measure/yardstick.h"

bool technique_at(const user_shaders *shaders, uint32_t index, technique *found)
{
    const qs_gl_technique *listed = qs_gl_technique_at(index), *baseline = qs_gl_find_technique(BASELINE);
    const technique controls[] = {
        { BASELINE_AGAIN, "control: the baseline against itself", baseline, NULL, NULL },
        { PASSTHROUGH, "control: a shader that does not skin", baseline, qs_gl_shader("bench/passthrough.glsl"), NULL },
        { YARDSTICK, "control: frozen code, which shows the machine's drift", &yardstick_technique, NULL, NULL },
    };
    uint32_t built_in = 0;
    while (qs_gl_technique_at(built_in))
        built_in++;
    if (listed) {
        *found = (technique){ listed->name, listed->summary, listed, NULL, NULL };
    } else if (index - built_in < shaders->count) {
        const struct user_shader *own = &shaders->items[index - built_in];
        *found = (technique){ own->name, own->path, qs_gl_find_technique(own->palette), own->source, own->path };
    } else if (index - built_in - shaders->count < COUNT_OF(controls)) {
        *found = controls[index - built_in - shaders->count];
    } else {
        return false;
    }
    return true;
}

bool technique_find(const user_shaders *shaders, const char *name, technique *found)
{
    for (uint32_t i = 0; technique_at(shaders, i, found); i++)
        if (strcmp(found->name, name) == 0)
            return true;
    return false;
}

static bool read_palette_line(struct user_shader *shader, qs_error *err)
{
    const char *line = strstr(shader->source, "// palette:");
    if (!line || sscanf(line, "// palette:%*[ \t]%31[^ \t\r\n]", shader->palette) != 1)
        SET_TEXT(shader->palette, "%s", line ? "" : "quat");
    if (qs_gl_find_technique(shader->palette))
        return true;
    suggestion names = { .given = shader->palette };
    for (uint32_t i = 0; qs_gl_technique_at(i); i++)
        suggestion_offer(&names, qs_gl_technique_at(i)->name);
    return tool_fail(err, QS_ERR_INPUT, shader->path, "\"// palette: %s\" names no technique; %s", shader->palette,
                     suggestion_advice(&names));
}

bool user_shaders_add(user_shaders *shaders, const char *argument, qs_error *err)
{
    size_t length = strspn(argument, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_");
    if (length == 0 || length > MAX_SHADER_NAME || argument[length] != '=' || !argument[length + 1])
        return tool_fail(err, QS_ERR_ARGUMENT, NULL,
                         "--shader %.200s: expected NAME=FILE, with a name of up to %d letters, digits, - and _",
                         argument, MAX_SHADER_NAME);
    if (shaders->count == MAX_USER_SHADERS)
        return tool_fail(err, QS_ERR_ARGUMENT, NULL, "a run takes at most %d shaders", MAX_USER_SHADERS);
    struct user_shader *shader = &shaders->items[shaders->count];
    const char *path = argument + length + 1;
    SET_TEXT(shader->name, "%.*s", (int)length, argument);
    SET_TEXT(shader->path, "%s", path);
    if (is_yardstick(shader->name) || technique_find(shaders, shader->name, &(technique){ 0 }))
        return tool_fail(err, QS_ERR_ARGUMENT, NULL, "--shader: the name %s is taken; choose another", shader->name);

    output_protect(path);
    char *text = load_text(&(qs_source){ .path = path }, NULL, err);
    if (!text)
        return false;
    size_t size = strlen(text);
    SET_TEXT(shader->source, "%s", text);
    free(text);
    if (size > MAX_SHADER_BYTES)
        return tool_fail(err, QS_ERR_INPUT, path, "a shader may be at most %d KiB", MAX_SHADER_BYTES / 1024);
    if (!read_palette_line(shader, err))
        return false;
    shaders->count++;
    return true;
}
