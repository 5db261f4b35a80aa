#include "figure.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "qskin/skin.h"

static const double tolerance = 1e-4;

qs_model *model;
qs_instance *figure;

int unload(void **state)
{
    (void)state;
    qs_instance_free(figure);
    qs_model_free(model);
    figure = NULL;
    model = NULL;
    return 0;
}

static void load_members(const char *version, const char *members, const qs_load_opts *opts, qs_error *err)
{
    char *text;
    assert_true(asprintf(&text, "{'skeleton':{'spine':'%s'},%s}", version, members) > 0);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    unload(NULL);
    qs_source source = text_source("figure.json", text);
    model = qs_model_load(&source, 1, opts, err);
    free(text);
}

static void instantiate(qs_error *err)
{
    figure = model ? qs_instance_create(model, err) : NULL;
    if (!figure)
        fail_msg("%s", err->message);
}

void load(const char *version, const char *format, ...)
{
    char *members;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&members, format, arguments);
    va_end(arguments);
    assert_true(length > 0);
    qs_error err;
    load_members(version, members, NULL, &err);
    free(members);
    instantiate(&err);
}

void load_file(const char *path)
{
    qs_error err;
    unload(NULL);
    model = qs_model_load(&(qs_source){ .path = path }, 1, NULL, &err);
    instantiate(&err);
}

qs_error refusal(const char *version, const char *members, const qs_load_opts *opts)
{
    qs_error err = { 0 };
    load_members(version, members, opts, &err);
    if (model)
        fail_msg("this was accepted: %s", members);
    assert_string_equal(err.file, "figure.json");
    return err;
}

void pose(double time)
{
    assert_true(qs_instance_pose(figure, 0, time, 0, NULL));
}

void bone_map(const char *name, float map[6])
{
    int32_t joint = qs_model_find_joint(model, name);
    assert_true(joint >= 0);
    qs_transform_to_planar(qs_instance_joints(figure)[joint], map);
}

double bone_x(const char *name)
{
    float map[6];
    bone_map(name, map);
    return map[4];
}

double bone_y(const char *name)
{
    float map[6];
    bone_map(name, map);
    return map[5];
}

double bone_angle(const char *name)
{
    float map[6];
    bone_map(name, map);
    return atan2f(map[2], map[0]) * 180 / M_PI;
}

const char *drawn_slots(void)
{
    static char list[256];
    list[0] = '\0';
    for (uint32_t i = 0, used = 0; i < qs_instance_draw_count(figure); i++)
        used += (uint32_t)snprintf(list + used, sizeof list - used, "%s%s", i ? " " : "",
                                   qs_instance_draw(figure, i)->slot);
    return list;
}

const qs_draw *draw_of(const char *slot)
{
    uint32_t index = 0;
    while (index < qs_instance_draw_count(figure) && strcmp(qs_instance_draw(figure, index)->slot, slot) != 0)
        index++;
    assert_true(index < qs_instance_draw_count(figure));
    return qs_instance_draw(figure, index);
}

void check_axes(const char *name, const double columns[4], const char *file, int line)
{
    float map[6];
    bone_map(name, map);
    const float got[4] = { map[0], map[2], map[1], map[3] };
    for (int i = 0; i < 4; i++)
        check_near(got[i], columns[i], tolerance, name, file, line);
}

void check_reaches(const char *name, double along, double x, double y, const char *file, int line)
{
    float map[6];
    bone_map(name, map);
    check_near(map[4] + along * map[0], x, tolerance, name, file, line);
    check_near(map[5] + along * map[2], y, tolerance, name, file, line);
}

void check_vertex(const char *slot, uint32_t index, double x, double y, const char *file, int line)
{
    qs_vec3 positions[64];
    assert_true(qs_instance_vertex_count(figure) <= 64);
    qs_skin_job job = QS_SKIN_DEFAULTS;
    job.positions = &positions[0].x;
    assert_true(qs_skin(figure, &job, NULL));
    qs_vec3 got = positions[draw_of(slot)->first_vertex + index];
    check_near(vec3_distance(got, (qs_vec3){ (float)x, (float)y, 0 }), 0, tolerance, slot, file, line);
}
