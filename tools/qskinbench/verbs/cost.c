#include <stdlib.h>

#include "common/load_limits.h"
#include "common/model_args.h"
#include "qskinbench/cost/report.h"
#include "qskinbench/verbs/verbs.h"

enum { USUAL_JOINTS = 60, MAX_WEIGHTS = 4 };

typedef struct settings {
    cost_request request;
    cli_list shaders;
    int64_t weights;
    output_options output;
    qs_load_opts load;
} settings;

static bool take_shape(cost_shape *shape, const settings *s, const cli_args *args, qs_error *err)
{
    shape->joints = USUAL_JOINTS;
    shape->weights = args->operand_count ? 1 : MAX_WEIGHTS;
    qs_model *model = args->operand_count ? load_model(args->operands, args->operand_count, &s->load, err) : NULL;
    if (args->operand_count && !model)
        return false;
    if (model)
        shape->joints = qs_model_describe(model)->joint_count;
    for (uint32_t i = 0; model && i < qs_model_describe(model)->mesh_count; i++)
        if (qs_model_mesh(model, i)->max_weights > shape->weights)
            shape->weights = qs_model_mesh(model, i)->max_weights;
    shape->weights = s->weights ? (uint32_t)s->weights : shape->weights < MAX_WEIGHTS ? shape->weights : MAX_WEIGHTS;
    qs_model_free(model);
    return true;
}

static int run(void *fields, const cli_args *args)
{
    settings *s = fields;
    user_shaders *shaders = must_allocate(1, sizeof *shaders);
    s->request.shaders = shaders;
    costs found = { 0 };
    qs_error err;
    bool done = true;
    for (size_t i = 0; done && i < s->shaders.count; i++)
        done = user_shaders_add(shaders, s->shaders.items[i], &err);
    done = done && take_shape(&s->request.shape, s, args, &err) && check_outputs(&s->output, &err) &&
           costs_compile(&found, &s->request, &err) &&
           write_outputs(&s->output, (findings){ .write = write_costs, .subject = &found }, &err);
    costs_release(&found);
    free(shaders);
    return done ? EXIT_DONE : report_error(&err);
}

static const cli_option options[] = {
    { "chip", CLI_TEXT, offsetof(settings, request.chips), "NAME,...",
      "such as navi21, turing, adreno740, m1, tigerlake or mali-g610 (default: all that can be compiled for)",
      .repeats = true },
    { "technique", CLI_TEXT, offsetof(settings, request.techniques), "NAME,...", "only these", .repeats = true },
    { "storage", CLI_TEXT, offsetof(settings, request.storages), "NAME,...", "only these, of ubo, texture and ssbo",
      .repeats = true },
    { "shader", CLI_TEXT, offsetof(settings, shaders), "NAME=FILE", "your own skinning function too", .repeats = true },
    { "weights", CLI_INTEGER, offsetof(settings, weights), "N", "of a vertex (default: the model's most, or 4)",
      .min = 1, .max = MAX_WEIGHTS },
    { "tangents", CLI_FLAG, offsetof(settings, request.shape.tangents), .help = "skin a tangent too" },
    { "drivers", CLI_TEXT, offsetof(settings, request.root), "DIR",
      .help = "use the Mesa packages that are unpacked in this folder, and not the system's" },
    { 0 },
};

const cli_verb cost_verb = {
    .name = "cost",
    .operands = "[MODEL]",
    .summary = "count each shader's instructions, registers, loads and cycles on named chips, with no GPU",
    .details = "Each chip's own compiler, from Mesa, builds the shaders. Nothing is run or timed, so the figures are "
               "the same every time, and `qskinbench compare` gates on two files of them. A model gives the number of "
               "joints and weights. The report says what to install for the chips that cannot be compiled for.",
    .max_operands = CLI_MANY,
    .uses = { CLI_OWN("Options", options), { &output_group, offsetof(settings, output) }, LOAD_USE(settings) },
    .examples = { { "qskinbench cost --chip navi21", "every technique on a Radeon RX 6800" },
                  { "qskinbench cost hero.glb --shader mine=skin.glsl -o costs.json", "a baseline for your shader" } },
    .settings_size = sizeof(settings),
    .run = run,
};
