/* The CPU's yardsticks, and the encoder of the GPU's. They are frozen: see yardstick.h. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "qskinbench/measure/yardstick.h"

/* So that a loop lies the same way in the instruction cache, whatever is linked before it. */
#define KERNEL __attribute__((aligned(64), noinline))

typedef float lanes __attribute__((vector_size(16)));
/* What they skin, as often as it takes: a flat sheet of vertices, one unit apart, with four weights each. */
enum { SHEET_COLUMNS = 64, SHEET_VERTICES = 3072, SHEET_JOINTS = 48 };
enum { CHAIN = SHEET_JOINTS / 4 };

typedef struct sheet_vertex {
    float position[3];
    int8_t normal[4];
    uint16_t joints[4], weights[4];
} sheet_vertex;

/* The four columns of every joint's matrix. They are all alike, so that the right output is known. */
static const float sheet_joint[4][4] = { { 0.8f, 0.6f, 0, 0 }, { -0.6f, 0.8f, 0, 0 }, { 0, 0, 1, 0 }, { 30, 0, 0, 1 } };

static void sheet_fill(sheet_vertex vertices[SHEET_VERTICES])
{
    for (uint32_t v = 0; v < SHEET_VERTICES; v++) {
        uint32_t line = v / SHEET_COLUMNS;
        vertices[v] = (sheet_vertex){ .position = { (float)(v % SHEET_COLUMNS), (float)line, 0 },
                                      .normal = { 127 },
                                      .weights = { 32768, 16384, 8192, 8191 } };
        for (uint32_t i = 0; i < 4; i++)
            vertices[v].joints[i] = (uint16_t)((v / 16 + 5 * i) % SHEET_JOINTS);
    }
}

static bool record_error(double error, row *r, qs_error *err)
{
    if (!(error <= 2e-5))
        return tool_fail(err, QS_ERR_DEVICE, NULL, "wrong output: the yardstick is off by %.2g", error);
    r->max_error = error;
    return true;
}

static bool sheet_check(const float *skinned, uint32_t count, row *r, qs_error *err)
{
    const double diagonal = 80;
    double worst = 0;
    for (uint32_t v = 0; v < count; v++) {
        double x = v % SHEET_COLUMNS, y = (v - x) / SHEET_COLUMNS;
        const double want[6] = { 0.8 * x - 0.6 * y + 30, 0.6 * x + 0.8 * y, 0, 0.8, 0.6, 0 };
        for (int i = 0; i < 6; i++) {
            double off = fabs(skinned[6 * v + i] - want[i]) / diagonal;
            worst = isnan(off) || off > worst ? off : worst;
        }
    }
    return record_error(worst, r, err);
}

/* Four joints, one in each lane. */
typedef struct rotations {
    lanes x, y, z, w;
} rotations;

typedef struct cpu_yardstick {
    timed_row base;
    yardstick_size size;
    sheet_vertex vertices[SHEET_VERTICES];
    lanes palette[SHEET_JOINTS][4];
    float skinned[SHEET_VERTICES][6];
    rotations keys[2][CHAIN], *poses; /* a chain for each instance */
} cpu_yardstick;

KERNEL static void skin_scalar(cpu_yardstick *y, uint32_t count)
{
    for (uint32_t v = 0; v < count; v++) {
        const sheet_vertex *from = &y->vertices[v];
        float sum[6] = { 0 };
        for (int i = 0; i < 4; i++) {
            const lanes *m = y->palette[from->joints[i]];
            float weight = (float)from->weights[i] * (1.0f / 65535);
            for (int k = 0; k < 3; k++) {
                sum[k] += weight * (m[0][k] * from->position[0] + m[1][k] * from->position[1] +
                                    m[2][k] * from->position[2] + m[3][k]);
                sum[3 + k] += weight * (m[0][k] * (float)from->normal[0] + m[1][k] * (float)from->normal[1] +
                                        m[2][k] * (float)from->normal[2]);
            }
        }
        float scale = 1 / sqrtf(sum[3] * sum[3] + sum[4] * sum[4] + sum[5] * sum[5]);
        for (int k = 0; k < 6; k++)
            y->skinned[v][k] = k < 3 ? sum[k] : sum[k] * scale;
    }
}

KERNEL static void skin_simd(cpu_yardstick *y, uint32_t count)
{
    for (uint32_t v = 0; v < count; v++) {
        const sheet_vertex *from = &y->vertices[v];
        lanes a = { 0 }, b = { 0 }, c = { 0 }, d = { 0 };
        for (int i = 0; i < 4; i++) {
            const lanes *m = y->palette[from->joints[i]];
            float weight = (float)from->weights[i] * (1.0f / 65535);
            a += m[0] * weight;
            b += m[1] * weight;
            c += m[2] * weight;
            d += m[3] * weight;
        }
        lanes position = a * from->position[0] + b * from->position[1] + c * from->position[2] + d;
        lanes normal = (a * (float)from->normal[0] + b * (float)from->normal[1] + c * (float)from->normal[2]) / 127;
        memcpy(y->skinned[v], &position, sizeof(float[3]));
        memcpy(y->skinned[v] + 3, &normal, sizeof(float[3]));
    }
}

static void skin_frame(cpu_yardstick *y, void (*kernel)(cpu_yardstick *y, uint32_t count))
{
    for (uint32_t i = 0; i < y->size.workload.instances; i++)
        for (uint32_t first = 0; first < y->size.vertices; first += SHEET_VERTICES)
            kernel(y, y->size.vertices - first < SHEET_VERTICES ? y->size.vertices - first : SHEET_VERTICES);
}

static void scalar_frame(timed_row *t)
{
    skin_frame((cpu_yardstick *)t, skin_scalar);
}

static void simd_frame(timed_row *t)
{
    skin_frame((cpu_yardstick *)t, skin_simd);
}

/* Blends two keys half and half, normalises by Newton's method, and composes down the chain. */
KERNEL static void pose_chain(const cpu_yardstick *y, rotations *pose)
{
    rotations p = { .w = { 1, 1, 1, 1 } };
    for (int j = 0; j < CHAIN; j++) {
        const rotations *a = &y->keys[0][j], *b = &y->keys[1][j];
        rotations q = { a->x + b->x, a->y + b->y, a->z + b->z, a->w + b->w };
        lanes square = q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w, scale = { 0.5f, 0.5f, 0.5f, 0.5f };
        for (int step = 0; step < 2; step++)
            scale *= 1.5f - 0.5f * square * scale * scale;
        pose[j] = p = (rotations){ (p.w * q.x + p.x * q.w + p.y * q.z - p.z * q.y) * scale,
                                   (p.w * q.y - p.x * q.z + p.y * q.w + p.z * q.x) * scale,
                                   (p.w * q.z + p.x * q.y - p.y * q.x + p.z * q.w) * scale,
                                   (p.w * q.w - p.x * q.x - p.y * q.y - p.z * q.z) * scale };
    }
}

static void pose_frame(timed_row *t)
{
    cpu_yardstick *y = (cpu_yardstick *)t;
    for (size_t i = 0; i < y->size.workload.instances; i++)
        for (uint32_t first = 0; first < y->size.joints; first += SHEET_JOINTS)
            pose_chain(y, y->poses + i * CHAIN);
}

static const float key_angle = 0.1f; /* about z, from the identity: half way is half of it */

static bool check(timed_row *t, qs_error *err)
{
    const cpu_yardstick *y = (cpu_yardstick *)t;
    t->frame(t);
    if (t->frame == pose_frame)
        return record_error(fabs(y->poses[CHAIN - 1].z[3] - sin(CHAIN * (double)key_angle / 4)), t->row, err);
    return sheet_check((const float *)y->skinned, y->size.vertices < SHEET_VERTICES ? y->size.vertices : SHEET_VERTICES,
                       t->row, err);
}

static bool succeeded(timed_row *t, qs_error *err)
{
    (void)t, (void)err;
    return true;
}

static void close_yardstick(timed_row *t)
{
    free(((cpu_yardstick *)t)->poses);
    free(t);
}

timed_row *cpu_yardstick_open(row *r, yardstick_size size)
{
    bool poses = strcmp(r->key.stage, "pose") == 0;
    cpu_yardstick *y = must_allocate(1, sizeof *y);
    y->base = (timed_row){ .row = r,
                           .items = (double)size.vertices * size.workload.instances,

                           .frame = poses                              ? pose_frame
                                    : strstr(r->key.technique, "simd") ? simd_frame
                                                                       : scalar_frame,
                           .check = check,
                           .succeeded = succeeded,
                           .close = close_yardstick };
    y->size = size;
    y->poses = must_allocate(poses ? size.workload.instances : 1, sizeof(rotations[CHAIN]));
    sheet_fill(y->vertices);
    for (int j = 0; j < SHEET_JOINTS; j++) {
        memcpy(y->palette[j], sheet_joint, sizeof sheet_joint);
        y->keys[0][j / 4].w[j % 4] = 1;
        y->keys[1][j / 4].z[j % 4] = sinf(key_angle / 2);
        y->keys[1][j / 4].w[j % 4] = cosf(key_angle / 2);
    }
    return &y->base;
}

KERNEL static void encode_matrices(void *out, const qs_transform *palette, size_t count)
{
    float(*matrices)[4][4] = out;
    for (size_t i = 0; i < count; i++) {
        float x = palette[i].rotation.x, y = palette[i].rotation.y, z = palette[i].rotation.z,
              w = palette[i].rotation.w;
        float s = palette[i].scale, twice = 2 * s;
        qs_vec3 t = palette[i].translation;
        const float columns[4][4] = {
            { s - twice * (y * y + z * z), twice * (x * y + w * z), twice * (x * z - w * y), 0 },
            { twice * (x * y - w * z), s - twice * (x * x + z * z), twice * (y * z + w * x), 0 },
            { twice * (x * z + w * y), twice * (y * z - w * x), s - twice * (x * x + y * y), 0 },
            { t.x, t.y, t.z, 1 }
        };
        memcpy(matrices[i], columns, sizeof columns);
    }
}

const qs_technique yardstick_technique = { .name = YARDSTICK,
                                           .joint_bytes = sizeof(float[4][4]),
                                           .encode = encode_matrices };
