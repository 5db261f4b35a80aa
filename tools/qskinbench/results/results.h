/* What a run found. Rows and the context hold no pointers, since worker processes fill them in shared memory. */
#ifndef QSKINBENCH_RESULTS_H
#define QSKINBENCH_RESULTS_H

#include "qskin/load.h"
#include "qskinbench/memory.h"

enum {
    FORMAT_VERSION = 1, /* raised when an older reader would misread the JSON */
    MAX_ROWS = 4096,
    MAX_ROW_NAME = 192, /* bytes, with the NUL */
    MAX_SAMPLES = 100,
    MAX_PALETTE_JOINTS = 65536 /* vertices hold 16-bit joint indices */
};

#define BASELINE "mat4"
#define BASELINE_AGAIN "mat4-again"
#define PASSTHROUGH "passthrough"
/* A technique or CPU variant whose name starts with this runs frozen code, and so shows only the machine's drift. */
#define YARDSTICK "yardstick"

/* What a sweep varies. In a name, each follows as /NAME:VALUE. */
typedef enum axis { AXIS_JOINTS, AXIS_WEIGHTS, AXIS_VERTICES, AXIS_INSTANCES, AXIS_BUDGET, AXIS_COUNT } axis;
extern const char *const axis_names[AXIS_COUNT];

/* The parts of gpu/STAGE/TECHNIQUE/STORAGE... or cpu/JOB/VARIANT... */
typedef struct row_key {
    bool is_gpu;
    char stage[32], technique[32], storage[32]; /* on the CPU: the job, the variant and nothing */
    char suffix[128];
    char group[176];           /* the name without technique and storage: such rows are timed in the same rounds */
    uint32_t axes[AXIS_COUNT]; /* 0 where not swept */
} row_key;

/* One process's median frame. Times are nanoseconds. */
typedef struct sample {
    double real_time, cpu_time;
    double submit_time; /* the CPU's part of a GPU row's frame: encoding the palettes and issuing the draws */
    double gpu_time;    /* by the device's own timer; 0 where it has none */
    double items_per_second;
    uint32_t iterations, repetition;
} sample;

typedef enum row_state {
    ROW_PLANNED,
    ROW_CHECKED,
    ROW_SKIPPED,
    ROW_FAILED,
    ROW_UNMEASURABLE /* its output is right, but its time does not grow with its work */
} row_state;

/* A stored run may hold what its driver said of a row's shader, whatever the row's state. Each is 0 where it said
 * nothing. */
typedef struct compiler_output {
    uint32_t registers, scalar_registers, spills;
    uint32_t instructions, code_bytes;
    uint32_t occupancy; /* waves that fit one SIMD unit */
} compiler_output;

typedef struct row {
    char name[MAX_ROW_NAME];
    row_key key;
    row_state state;
    uint32_t version;           /* 1 until raised, which it is when a row of this name does different work */
    char reason[640];           /* why it was skipped, failed or is unmeasurable */
    uint32_t instances, copies; /* poses, and how often each is drawn; 0 until sized */
    uint32_t repeats;           /* how often the shader skins each vertex, where once did not limit the stage; else 0 */
    uint32_t draws;             /* in a frame */
    uint32_t shard;             /* rows of one shard shared their processes */
    double upload_bytes;        /* of palettes in a frame */
    double overhead;            /* the share of a frame that is left when each draw is cut to one primitive */
    uint32_t palettes;          /* different ones in a frame; this and the next are 0 in a stage that draws no crowd */
    double triangles_per_pixel; /* over the pixels that the crowd covers */
    double max_error, exact_error;
    compiler_output compiled;
    uint32_t sample_count;
    sample samples[MAX_SAMPLES];
} row;

typedef struct capacity {
    char technique[32], storage[32];
    uint32_t bytes_per_joint, max_joints;
    bool at_index_limit; /* it may hold more than a vertex can name */
} capacity;

typedef struct run_context {
    char date[32], host_name[128], version[32], build[160], cpu[128], cpu_kernel[32], command[1024];
    char api[16], renderer[256], vendor[128], driver[128];
    char model[256], model_hash[32], clip[128], skin[128], suite[256];
    char directory[1024];       /* in which the run was made */
    char map[1024], root[1024]; /* what --map and --root named */
    uint32_t workload_version;  /* in a stored run, the version of the rows that give none of their own */
    uint32_t format_version, num_cpus, repetitions, seed, shard, shard_count;
    uint32_t joints, vertices, triangles, max_weights;
    double row_seconds;
    double stretch; /* how far off a vertex is if every joint has one scale, over the diagonal */
    bool software_renderer, interrupted, untuned;
    bool coarse_clock; /* the process's CPU time moves in ticks, so it cannot show which frames waited */
    bool tangents;     /* every row skins a tangent too */
} run_context;

enum { PICTURE_OF_FRAME, PICTURE_OF_CHARACTER, PICTURE_COUNT };
extern const char *const picture_keys[PICTURE_COUNT];

/* Arguments as the command line gave them, for --like. */
typedef struct argument_list {
    char **items;
    size_t count;
} argument_list;

typedef struct results {
    run_context context;
    row *rows;
    size_t row_count;
    capacity *capacities;
    size_t capacity_count;
    struct costs *costs; /* what a GPU's compiler makes of the techniques, in a run on a software renderer; or NULL */
    argument_list files, shaders;  /* the model and its clips; and each NAME=FILE of --shader */
    char *pictures[PICTURE_COUNT]; /* PNG files in base64, or NULL */
} results;

void results_release(results *run);
void arguments_add(argument_list *list, const char *text);
/* Adds a planned row. The pointer lasts until the next is added. */
row *results_add(results *run, const char *name);
row *results_find(const results *run, const char *name);
capacity *results_find_capacity(const results *run, const char *technique_name, const char *storage);
void sibling_name(char name[MAX_ROW_NAME], const row *of, const char *technique_name);
/* The row that differs from `of` only in its technique, if it was timed. */
const row *results_sibling(const results *run, const row *of, const char *technique_name);
/* Whether no earlier row has the group of rows[index]. */
bool starts_group(const row *rows, size_t index);
/* A family is the rows of one group and storage: a baseline and those that are compared with it. */
bool same_family(const row *a, const row *b);
bool starts_family(const row *rows, size_t index);

static inline bool is_timed(const row *r)
{
    return r->state == ROW_CHECKED && r->sample_count > 0;
}

static inline bool has_compiler_output(const row *r)
{
    return r->compiled.registers || r->compiled.instructions || r->compiled.code_bytes || r->compiled.occupancy;
}

/* "timed", "skipped", "failed" or "unmeasurable". */
const char *status_of(const row *r);
bool is_yardstick(const char *technique_name);
/* The baseline again, the passthrough or a yardstick. */
bool is_control(const char *technique_name);
/* What the row's ratio is taken against. */
const char *baseline_of(const row *r);

/* docs/benchmark.md describes the JSON. After a failure there is nothing to release. */
bool results_read(results *run, const qs_source *source, const qs_load_opts *opts, qs_error *err);
struct cJSON;
void results_add_json(struct cJSON *root, const results *run);
/* Writes and frees a tree from common/json.h. */
void must_write_json(FILE *out, struct cJSON *root);

#endif
