/* Compiles a job's shaders with the driver that this process was started on, and reads what the driver says of them. */
#include "qskinbench/cost/worker.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "qskinbench/cost/chips.h"
#include "qskinbench/device/spirv.h"

enum { SECONDS_FOR_A_STEP = 120 };

/* The drivers' own names, which also change between their releases. */
static const struct {
    const char *name;
    int figure;
} statistics[] = {
    { "Instructions", INSTRUCTIONS },
    { "Instruction count", INSTRUCTIONS },
    { "VGPRs", REGISTERS },
    { "GPRs", REGISTERS },
    { "Number of GPRs", REGISTERS },
    { "Registers used", REGISTERS },
    { "Max live registers", REGISTERS },
    { "SENDs", LOADS },
    { "SEND count", LOADS },
    { "Inverse throughput", CYCLES },
    { "Static cycle count", CYCLES },
    { "Cycles", CYCLES },
    { "Cycle count", CYCLES },
    { "ALU", CYCLES },
    { "Spilled VGPRs", SPILLS },
    { "Spills to memory", SPILLS },
    { "Spills", SPILLS },
    { "Spill count", SPILLS },
    { "STP count", SPILLS },
};

static void take_statistic(void *user, const char *name, double value)
{
    cost *row = user;
    for (size_t i = 0; i < COUNT_OF(statistics); i++)
        if (strcasecmp(statistics[i].name, name) == 0)
            row->figures[statistics[i].figure] = value;
}

/* A driver that has no disassembler gives some other text under that name, with no load in it. */
static void count_loads(void *user, const char *name, const char *text)
{
    cost *row = user;
    const char *const *marks = chip_find(row->chip)->driver->loads;
    if (!*marks || !strcasestr(name, "assembly") || strstr(text, "p_startpgm"))
        return;
    row->figures[LOADS] = 0;
    for (; *marks; marks++)
        for (const char *at = strstr(text, *marks); at; at = strstr(at + 1, *marks))
            row->figures[LOADS]++;
}

/* The vertices are those that the runtime gives a game. */
static qs_vk_pipeline *make_pipeline(qs_vk *vk, cost_shape shape, const technique *t, const cost *row, qs_error *err)
{
    qs_buffers_job job = QS_BUFFERS_DEFAULTS;
    job.flags = QS_BUFFERS_NO_UVS | (shape.tangents ? QS_BUFFERS_TANGENTS : 0) |
                (t->base->flags & QS_TECHNIQUE_EXACT ? QS_BUFFERS_EXACT : 0) |
                (shape.joints > UINT8_MAX + 1 ? QS_BUFFERS_WIDE_JOINTS : 0);
    qs_buffer_layout layout;
    if (!qs_mesh_buffers(NULL, &(qs_mesh){ 0 }, &job, &layout, err))
        return NULL;
    qs_vk_attribute attributes[QS_ATTRIBUTE_COUNT];
    qs_vk_pipeline_opts opts = { .flags = QS_VK_STATISTICS | QS_VK_DEPTH_TEST,
                                 .attributes = attributes,
                                 .strides = { layout.stride } };
    for (uint32_t i = 0; i < QS_ATTRIBUTE_COUNT; i++)
        if (layout.attributes[i].components)
            attributes[opts.attribute_count++] =
                (qs_vk_attribute){ i, vulkan_format(layout.attributes[i]), 0, layout.attributes[i].offset };

    /* A uniform buffer is bound anew for each character. The other storages hold a whole crowd. */
    char defines[256];
    SET_TEXT(defines, "%s%s%s", chip_find(row->chip)->driver->splits ? "#define BENCH_ALL_IN_POSITION\n" : "",
             shape.tangents ? "#define QS_TANGENTS\n" : "",
             strcmp(row->storage, "ubo") == 0 ? "" : "#define QS_FIRST_JOINT (gl_InstanceIndex * QS_JOINTS)\n");
    const qs_gl_program program = { sizeof program,
                                    shape.joints,
                                    shape.weights,
                                    .technique = t->base,
                                    .storage = row->storage,
                                    .skinning = t->skinning,
                                    .defines = defines,
                                    .vertex = qs_gl_shader("bench/cost.vert"),
                                    .fragment = qs_gl_shader("bench/cost.frag") };
    return compile_pipeline(vk, &program, opts, err);
}

/* A user's shader that does not compile is bad input. Its lines are those of source 1 in the compiler's log. */
static void blame_shader(const technique *t, qs_error *err)
{
    if (!t->path || !strstr(err->message, "does not compile"))
        return;
    const char *place = strstr(err->message, "ERROR: 1:");
    err->code = QS_ERR_INPUT;
    err->line = place ? (uint32_t)strtoul(place + strlen("ERROR: 1:"), NULL, 10) : 0;
    err->column = place != NULL;
    SET_TEXT(err->file, "%s", t->path);
}

static bool compile_row(qs_vk *vk, cost_job *job, cost *row)
{
    technique t;
    technique_find(&job->shaders, row->technique, &t);
    for (size_t i = 0; i < FIGURE_COUNT; i++)
        row->figures[i] = NAN;
    qs_vk_pipeline *pipeline = make_pipeline(vk, job->shape, &t, row, &job->err);
    if (!pipeline)
        blame_shader(&t, &job->err);
    bool told = pipeline && qs_vk_pipeline_statistics(pipeline, take_statistic, row, &job->err) &&
                qs_vk_pipeline_listings(pipeline, count_loads, row, &job->err);
    qs_vk_pipeline_free(pipeline);
    return told &&
           (row->figures[INSTRUCTIONS] >= 0 ||
            tool_fail(&job->err, QS_ERR_DEVICE, NULL, "the driver of %s does not count instructions", row->chip));
}

void serve_costs_if_asked(void)
{
    const char *descriptor = getenv(COST_WORKER_VARIABLE);
    if (!descriptor)
        return;
    cost_job *job = mmap(NULL, sizeof *job, PROT_READ | PROT_WRITE, MAP_SHARED, (int)strtol(descriptor, NULL, 10), 0);
    if (job == MAP_FAILED)
        _exit(EXIT_MACHINE);
    qs_gl_opts opts = QS_GL_DEFAULTS;
    opts.device = job->needs_null_device ? "Null hardware" : NULL;
    alarm(SECONDS_FOR_A_STEP);
    qs_vk *vk = qs_vk_create(&opts, &job->err);
    if (vk && qs_vk_describe_limits(vk)->statistics)
        SET_TEXT(job->compiler, "%s, %s", qs_vk_describe(vk)->vendor, qs_vk_describe(vk)->version);
    while (*job->compiler && job->rows_done < job->row_count && compile_row(vk, job, &job->rows[job->rows_done])) {
        job->rows_done++;
        alarm(SECONDS_FOR_A_STEP);
    }
    _exit(EXIT_DONE); /* a driver with no hardware may not be able to shut down */
}
