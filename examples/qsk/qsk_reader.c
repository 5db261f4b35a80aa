#include "qsk_reader.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct span {
    const uint8_t *at, *end;
} span;

/* After the first error, reads give zeros and allocations NULL. */
typedef struct reader {
    qsk_model *model;
    size_t memory_left;
    const char *error;
    span in;
} reader;

static void require(reader *r, int condition, const char *error)
{
    if (!condition && !r->error)
        r->error = error;
}

static void *allocate(reader *r, uint64_t count, size_t size)
{
    require(r, count < r->memory_left / size, "the model needs too much memory");
    void **block = r->error ? NULL : calloc(1, 2 * sizeof *block + (size_t)count * size);
    require(r, block != NULL, "out of memory");
    if (!block)
        return NULL;
    r->memory_left -= (size_t)count * size;
    block[0] = r->model->memory;
    r->model->memory = block;
    return block + 2;
}

static span take(reader *r, uint64_t size)
{
    require(r, size <= (uint64_t)(r->in.end - r->in.at), "a field runs past the end");
    span taken = { r->in.at, r->in.at + (r->error ? 0 : size) };
    r->in.at = taken.end;
    return taken;
}

static uint64_t integer(reader *r, uint32_t size)
{
    uint64_t value = 0;
    for (span bytes = take(r, size); bytes.end > bytes.at;)
        value = value << 8 | *--bytes.end;
    return value;
}

static uint32_t u32(reader *r)
{
    return (uint32_t)integer(r, 4);
}

static float as_float(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static const char *string(reader *r)
{
    const char *text = (const char *)r->in.at;
    while (integer(r, 1))
        continue;
    return text;
}

static void fill_column(reader *r, int32_t *values, uint64_t count)
{
    uint32_t lowest = u32(r), width = (uint32_t)integer(r, 1);
    require(r, width >= 1 && width <= 4, "a column has a bad width");
    for (uint64_t i = 0; values && i < count && !r->error; i++)
        values[i] = (int32_t)(lowest + integer(r, width));
}

static int32_t *column(reader *r, uint64_t count, int64_t least, int64_t end)
{
    int32_t *values = allocate(r, count, sizeof *values);
    fill_column(r, values, count);
    for (uint64_t i = 0; values && i < count; i++)
        require(r, values[i] >= least && values[i] < end, "an index or a count is out of range");
    return r->error ? NULL : values;
}

static int32_t *parents_column(reader *r, uint32_t count)
{
    int32_t *parents = column(r, count, -1, count);
    for (uint32_t j = 0; parents && j < count; j++)
        require(r, parents[j] < (int64_t)j, "a parent comes after its child");
    return parents;
}

/* Reads `width` lists of reals, and returns them interleaved. */
static float *reals(reader *r, uint64_t count, uint32_t width)
{
    float *rows = allocate(r, count, width * sizeof *rows);
    for (uint32_t c = 0; c < width; c++) {
        float step = as_float(u32(r));
        const int32_t *values = column(r, count, INT64_MIN, INT64_MAX);
        for (uint64_t i = 0; rows && values && i < count; i++)
            rows[i * width + c] = step == 0 ? as_float((uint32_t)values[i]) : (float)values[i] * step;
    }
    return r->error ? NULL : rows;
}

static void multiply(const float a[4], const float b[4], float out[4])
{
    float product[4] = { a[3] * b[0] + a[0] * b[3] + a[1] * b[2] - a[2] * b[1],
                         a[3] * b[1] + a[1] * b[3] + a[2] * b[0] - a[0] * b[2],
                         a[3] * b[2] + a[2] * b[3] + a[0] * b[1] - a[1] * b[0],
                         a[3] * b[3] - a[0] * b[0] - a[1] * b[1] - a[2] * b[2] };
    memcpy(out, product, sizeof product);
}

static void apply(const qsk_transform *t, const float point[3], float out[3])
{
    const float *q = t->rotation, back[4] = { -q[0], -q[1], -q[2], q[3] };
    float v[4] = { point[0], point[1], point[2], 0 };
    multiply(q, v, v);
    multiply(v, back, v);
    for (int i = 0; i < 3; i++)
        out[i] = t->translation[i] + t->scale * v[i];
}

static void unapply(const qsk_transform *t, float point[3])
{
    const float *q = t->rotation;
    for (int i = 0; i < 3; i++)
        point[i] -= t->translation[i];
    apply(&(qsk_transform){ { -q[0], -q[1], -q[2], q[3] }, { 0, 0, 0 }, 1 / t->scale }, point, point);
}

static void read_skeleton(reader *r, qsk_model *m)
{
    m->joint_count = u32(r);
    m->joints = allocate(r, m->joint_count, sizeof *m->joints);
    for (uint32_t j = 0; m->joints && j < m->joint_count; j++)
        m->joints[j].name = string(r);
    const int32_t *parents = parents_column(r, m->joint_count);
    const float *binds = reals(r, m->joint_count, 8);
    for (size_t j = 0; m->joints && parents && binds && j < m->joint_count; j++) {
        m->joints[j].parent = parents[j];
        memcpy(&m->joints[j].bind, binds + 8 * j, sizeof(qsk_transform));
    }
}

static void read_meshes(reader *r, qsk_model *m)
{
    m->mesh_count = u32(r);
    m->meshes = allocate(r, m->mesh_count, sizeof *m->meshes);
    for (uint32_t i = 0; m->meshes && i < m->mesh_count; i++) {
        qsk_mesh *mesh = &m->meshes[i];
        mesh->name = string(r);
        mesh->material = string(r);
        mesh->texture = string(r);
        mesh->first_vertex = m->vertex_count;
        mesh->first_triangle = m->triangle_count;
        m->vertex_count += mesh->vertex_count = u32(r);
        m->triangle_count += mesh->triangle_count = u32(r);
        require(r, m->vertex_count >= mesh->first_vertex && m->triangle_count >= mesh->first_triangle, "a count wraps");
    }
    m->triangles = column(r, 3 * (uint64_t)m->triangle_count, 0, m->vertex_count);
}

static void read_uvs(reader *r, qsk_model *m)
{
    const float *uvs = reals(r, m->vertex_count, 2);
    m->vertices = allocate(r, m->vertex_count, sizeof *m->vertices);
    for (size_t v = 0; uvs && m->vertices && v < m->vertex_count; v++)
        memcpy(m->vertices[v].uv, uvs + 2 * v, sizeof m->vertices[v].uv);
}

static void read_joint_space(reader *r, qsk_weight *weights, uint64_t count)
{
    const float *rows = reals(r, count, 4);
    for (uint64_t w = 0; rows && w < count; w++) {
        weights[w].weight = rows[4 * w];
        memcpy(weights[w].offset, rows + 4 * w + 1, sizeof weights[w].offset);
    }
}

static void read_bind_space(reader *r, qsk_weight *weights, uint64_t count, const int32_t *counts, uint32_t point_count)
{
    const float *points = reals(r, point_count, 4), *later = reals(r, count - point_count, 1);
    const int32_t *loose = column(r, point_count, 0, 2);
    uint64_t shift_count = 0;
    for (uint32_t p = 0; loose && p < point_count; p++)
        shift_count += loose[p] ? (uint32_t)counts[p] : 0;
    const float *shifts = reals(r, shift_count, 3);
    for (size_t p = 0; points && later && loose && shifts && p < point_count; weights += counts[p++]) {
        weights[0].weight = 1 + points[4 * p + 3];
        for (int32_t i = 0; i < counts[p]; i++) {
            if (i > 0)
                weights[0].weight -= weights[i].weight = *later++;
            for (int c = 0; c < 3; c++)
                weights[i].offset[c] = points[4 * p + c] + (loose[p] ? *shifts++ : 0);
            unapply(&r->model->joints[weights[i].joint].bind, weights[i].offset);
        }
    }
}

static void read_skin(reader *r, qsk_model *m)
{
    uint32_t space = (uint32_t)integer(r, 1), point_count = u32(r);
    require(r, space <= 1, "the skin is in an unknown space");
    const int32_t *point_of = column(r, m->vertex_count, 0, point_count),
                  *counts = column(r, point_count, 1, INT32_MAX);
    uint64_t *starts = allocate(r, point_count, sizeof *starts), count = 0;
    for (uint32_t p = 0; counts && starts && p < point_count; count += (uint32_t)counts[p++])
        starts[p] = count;
    const int32_t *joints = column(r, count, 0, m->joint_count);
    qsk_weight *weights = allocate(r, count, sizeof *weights);
    if (!point_of || !counts || !starts || !joints || !weights)
        return;
    for (uint64_t w = 0; w < count; w++)
        weights[w].joint = (uint32_t)joints[w];
    if (space == 1)
        read_joint_space(r, weights, count);
    else
        read_bind_space(r, weights, count, counts, point_count);
    for (uint32_t v = 0; v < m->vertex_count; v++) {
        m->vertices[v].weights = weights + starts[point_of[v]];
        m->vertices[v].weight_count = (uint32_t)counts[point_of[v]];
    }
}

static void unproject(const int32_t numbers[3], float step, float q[4])
{
    float a = (float)numbers[0] * step, b = (float)numbers[1] * step, c = (float)numbers[2] * step;
    float f = 2 / (1 + a * a + b * b + c * c);
    memcpy(q, (float[]){ f * a, f * b, f * c, f - 1 }, 4 * sizeof *q);
}

/* A track is a joint's row of the twelve columns: moving, three step codes, and eight bases. */
static void make_key(const int32_t track[12], const int32_t values[8], qsk_transform *key)
{
    const int32_t *base = track + 4;
    float channels[8], relative[4];
    for (int c = 0; c < 8; c++) {
        float step = as_float((uint32_t)track[1 + (c >= 4) + (c >= 7)] << 20);
        channels[c] = step == 0 ? as_float((uint32_t)base[c] + (uint32_t)values[c])
                                : (float)base[c] * (step / 8) + (float)values[c] * step;
    }
    if (track[1]) {
        unproject(base, as_float((uint32_t)track[1] << 20) / 8, channels);
        unproject(values, as_float((uint32_t)track[1] << 20), relative);
        multiply(channels, relative, channels);
    }
    memcpy(key, channels, sizeof *key);
}

static void read_segment(reader *r, qsk_clip *clip, int32_t *const columns[12], size_t first, uint32_t frames)
{
    for (uint32_t j = 0; j < clip->joint_count && !r->error; j++) {
        int32_t track[12], channels[8][32] = { { 0 } }, values[8];
        for (int i = 0; i < 12; i++)
            track[i] = columns[i][j];
        for (int c = 0; c < 8; c++)
            if (track[0] >> c & 1)
                fill_column(r, channels[c], frames);
        for (uint32_t f = 0; f < frames; f++) {
            for (int c = 0; c < 8; c++)
                values[c] = channels[c][f];
            make_key(track, values, &clip->keys[(first + f) * clip->joint_count + j]);
        }
    }
}

static void read_hierarchy(reader *r, const qsk_model *m, qsk_clip *clip)
{
    clip->joint_count = u32(r);
    if (clip->joint_count) {
        clip->parents = parents_column(r, clip->joint_count);
        clip->drivers = column(r, m->joint_count, 0, clip->joint_count);
        const int32_t *namesakes = column(r, clip->joint_count, -1, m->joint_count);
        for (uint32_t j = 0; namesakes && j < clip->joint_count; j++)
            if (namesakes[j] < 0)
                string(r);
        return;
    }
    int32_t *parents = allocate(r, m->joint_count, 2 * sizeof *parents);
    for (uint32_t j = 0; parents && j < m->joint_count; j++) {
        parents[j] = m->joints[j].parent;
        parents[m->joint_count + j] = (int32_t)j;
    }
    clip->joint_count = m->joint_count;
    clip->parents = parents;
    clip->drivers = parents ? parents + m->joint_count : NULL;
}

static void read_clip(reader *r, qsk_model *m)
{
    qsk_clip *clip = &m->clips[m->clip_count++];
    clip->name = string(r);
    uint64_t rate = integer(r, 8);
    memcpy(&clip->frame_rate, &rate, sizeof rate);
    clip->frame_count = u32(r);
    uint32_t length = (uint32_t)integer(r, 1);
    for (int i = 0; i < 6; i++)
        clip->bounds[i] = as_float(u32(r));
    read_hierarchy(r, m, clip);
    if (clip->frame_count < 1 || length < 1 || length > 32) {
        require(r, 0, "a clip has no frames, or segments of a bad length");
        return;
    }
    int32_t *columns[12];
    for (int i = 0; i < 12; i++)
        columns[i] = column(r, clip->joint_count, INT64_MIN, INT64_MAX);
    column(r, (clip->frame_count - 1) / length + 1, 0, INT32_MAX); /* the sizes are only for seeking */
    clip->keys = allocate(r, (uint64_t)clip->frame_count * clip->joint_count, sizeof *clip->keys);
    for (uint64_t at = 0; clip->keys && at < clip->frame_count; at += length)
        read_segment(r, clip, columns, at,
                     clip->frame_count - at < length ? (uint32_t)(clip->frame_count - at) : length);
}

static void check_sum(reader *r, const uint8_t *start)
{
    uint32_t crc = UINT32_MAX;
    for (; start < r->in.at; start++) {
        crc ^= *start;
        for (int bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (crc & 1 ? 0xEDB88320 : 0);
    }
    require(r, u32(r) == ~crc, "a checksum is wrong");
}

/* Calls `visit`, if given, on each chunk with that tag, and counts them. A NULL tag checks every chunk instead. */
static uint32_t walk(reader *r, span chunks, const char *wanted, void (*visit)(reader *, qsk_model *))
{
    uint32_t count = 0;
    for (r->in = chunks; r->in.at < chunks.end && !r->error; r->in = chunks) {
        const uint8_t *tag = take(r, 4).at;
        uint32_t flags = (uint32_t)integer(r, 2), coding = (uint32_t)integer(r, 2), size = u32(r);
        u32(r);
        span contents = take(r, size);
        if (wanted)
            u32(r);
        else
            check_sum(r, tag);
        chunks.at = r->in.at;
        int known = 0;
        for (const char *name = "SKELMESHTEXCSKINCLIP"; *name && !r->error; name += 4)
            known |= memcmp(tag, name, 4) == 0;
        require(r, known ? flags <= 1 : !(flags & 1), "the file needs a newer reader");
        require(r, !known || coding == 0, "the file is compressed; pack it with --compress none");
        if (r->error || !wanted || memcmp(tag, wanted, 4) != 0)
            continue;
        count++;
        r->in = contents;
        if (visit)
            visit(r, r->model);
    }
    return count;
}

const char *qsk_read(qsk_model *model, const void *data, size_t size, size_t max_memory)
{
    static const struct {
        const char *tag;
        void (*visit)(reader *, qsk_model *);
    } once[] = { { "SKEL", read_skeleton }, { "MESH", read_meshes }, { "TEXC", read_uvs }, { "SKIN", read_skin } };
    reader r = { model, max_memory, NULL, { data, (const uint8_t *)data + size } };
    memset(model, 0, sizeof *model);
    require(&r, integer(&r, 8) == 0x0A1A0A0D4B535189, "this is not a .qsk file");
    require(&r, u32(&r) == 1, "the file needs a newer reader");
    require(&r, integer(&r, 8) == size, "the file is not of its stated size");
    check_sum(&r, data);
    span chunks = r.in;
    walk(&r, chunks, NULL, NULL);
    for (int i = 0; i < 4; i++) {
        require(&r, walk(&r, chunks, once[i].tag, NULL) == 1, "a chunk is missing or repeated");
        walk(&r, chunks, once[i].tag, once[i].visit);
    }
    model->clips = allocate(&r, walk(&r, chunks, "CLIP", NULL), sizeof *model->clips);
    walk(&r, chunks, "CLIP", read_clip);
    return r.error;
}

void qsk_free(qsk_model *model)
{
    while (model->memory) {
        void **block = model->memory;
        model->memory = *block;
        free(block);
    }
}

static qsk_transform interpolate(qsk_transform a, const qsk_transform *b, float t)
{
    double dot = 0;
    for (int i = 0; i < 4; i++)
        dot += (double)a.rotation[i] * b->rotation[i];
    double angle = acos(fmin(fabs(dot), 1)), from = 1 - t, to = t;
    if (angle > 1e-6) {
        from = sin(from * angle) / sin(angle);
        to = sin(to * angle) / sin(angle);
    }
    for (int i = 0; i < 4; i++)
        a.rotation[i] = (float)(from * a.rotation[i] + copysign(to, dot) * b->rotation[i]);
    for (int i = 0; i < 3; i++)
        a.translation[i] += t * (b->translation[i] - a.translation[i]);
    a.scale += t * (b->scale - a.scale);
    return a;
}

void qsk_pose(const qsk_model *model, const qsk_clip *clip, double time, qsk_transform *joints)
{
    qsk_transform *own = joints + model->joint_count;
    double frame = clip ? fmin(fmax(time * clip->frame_rate, 0), clip->frame_count - 1) : 0;
    for (uint32_t j = 0; clip && j < clip->joint_count; j++) {
        own[j] = interpolate(clip->keys[(size_t)frame * clip->joint_count + j],
                             &clip->keys[(size_t)ceil(frame) * clip->joint_count + j], (float)(frame - floor(frame)));
        if (clip->parents[j] >= 0) {
            const qsk_transform *parent = &own[clip->parents[j]];
            multiply(parent->rotation, own[j].rotation, own[j].rotation);
            apply(parent, own[j].translation, own[j].translation);
            own[j].scale *= parent->scale;
        }
    }
    for (uint32_t j = 0; j < model->joint_count; j++)
        joints[j] = clip ? own[clip->drivers[j]] : model->joints[j].bind;
}

void qsk_skin(const qsk_vertex *vertex, const qsk_transform *joints, float position[3])
{
    position[0] = position[1] = position[2] = 0;
    for (const qsk_weight *w = vertex->weights; w < vertex->weights + vertex->weight_count; w++) {
        float pulled[3];
        apply(&joints[w->joint], w->offset, pulled);
        for (int i = 0; i < 3; i++)
            position[i] += w->weight * pulled[i];
    }
}
