#include "qsk_reader.h"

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
    const uint8_t *tag; /* of the chunk being read */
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

/* Takes a point, or with `origin` 0 a direction, into the transform's space. */
static void unapply(const qsk_transform *t, float origin, float point[3])
{
    const float *q = t->rotation, back[4] = { -q[0], -q[1], -q[2], q[3] };
    float v[4] = { 0, 0, 0, 0 };
    for (int i = 0; i < 3; i++)
        v[i] = (point[i] - origin * t->translation[i]) / t->scale;
    multiply(back, v, v);
    multiply(v, q, v);
    memcpy(point, v, 3 * sizeof *v);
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
        qsk_joint *joint = &m->joints[j];
        joint->parent = parents[j];
        joint->stretch[0] = joint->stretch[1] = joint->stretch[2] = 1;
        joint->rest = *(qsk_transform *)memcpy(&joint->bind, binds + 8 * j, sizeof joint->bind);
        if (joint->parent < 0)
            continue;
        const qsk_transform *above = &m->joints[joint->parent].bind;
        const float *q = above->rotation;
        multiply((float[]){ -q[0], -q[1], -q[2], q[3] }, joint->bind.rotation, joint->rest.rotation);
        unapply(above, 1, joint->rest.translation);
        joint->rest.scale /= above->scale;
    }
}

static void read_nodes(reader *r, qsk_model *m)
{
    uint32_t flags = (uint32_t)integer(r, 1);
    column(r, m->joint_count, -1, INT32_MAX);
    const float *rests = flags & 2 ? reals(r, m->joint_count, 8) : NULL;
    const float *stretches = flags & 4 ? reals(r, m->joint_count, 3) : NULL;
    for (size_t j = 0; rests && j < m->joint_count; j++)
        memcpy(&m->joints[j].rest, rests + 8 * j, sizeof(qsk_transform));
    for (size_t j = 0; stretches && j < m->joint_count; j++)
        memcpy(m->joints[j].stretch, stretches + 3 * j, sizeof m->joints[j].stretch);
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

static void read_whole_weights(reader *r, qsk_weight *weights, uint64_t count)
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
        }
    }
}

static void read_skin(reader *r, qsk_model *m)
{
    uint32_t space = (uint32_t)integer(r, 1), point_count = u32(r);
    require(r, space <= 2, "the skin is in an unknown space");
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
    if (space == 0)
        read_bind_space(r, weights, count, counts, point_count);
    else
        read_whole_weights(r, weights, count);
    for (uint64_t w = 0; space != 1 && w < count; w++)
        unapply(&m->joints[weights[w].joint].bind, 1, weights[w].offset);
    for (uint32_t v = 0; v < m->vertex_count; v++) {
        m->vertices[v].weights = weights + starts[point_of[v]];
        m->vertices[v].weight_count = (uint32_t)counts[point_of[v]];
    }
}

static void read_target(reader *r, const qsk_model *m, const qsk_mesh *mesh)
{
    uint32_t morph = u32(r), flags = (uint32_t)integer(r, 1), count = u32(r);
    require(r, morph < m->morph_count, "an index or a count is out of range");
    const int32_t *listed = column(r, count, 0, mesh->vertex_count);
    qsk_vertex *vertices = m->vertices + mesh->first_vertex;
    uint64_t total = 0, next = 0;
    for (uint32_t i = 0; listed && i < count; i++)
        total += vertices[listed[i]].weight_count;
    const float *offsets = reals(r, flags & 1 ? total : count, 3);
    qsk_move *moves = allocate(r, total, sizeof *moves);
    for (uint64_t i = 0; listed && offsets && moves && i < count; i++) {
        qsk_vertex *vertex = &vertices[listed[i]];
        for (uint32_t w = 0; w < vertex->weight_count; w++, next++) {
            const float *offset = offsets + 3 * (flags & 1 ? next : i);
            moves[next] = (qsk_move){ morph, w, { offset[0], offset[1], offset[2] }, vertex->moves };
            unapply(&m->joints[vertex->weights[w].joint].bind, 0, moves[next].offset);
            vertex->moves = &moves[next];
        }
    }
    if (flags & 2)
        reals(r, count, 3); /* of the normals */
}

static void read_morphs(reader *r, qsk_model *m)
{
    m->morph_count = u32(r);
    for (uint32_t i = 0; i < m->morph_count && !r->error; i++)
        string(r);
    column(r, m->morph_count, -1, m->joint_count);
    m->morphs = reals(r, m->morph_count, 1);
    for (uint32_t i = 0; i < m->mesh_count; i++)
        for (uint32_t left = u32(r); left > 0 && !r->error; left--)
            read_target(r, m, &m->meshes[i]);
}

static void unproject(const int32_t numbers[3], float step, float q[4])
{
    float a = (float)numbers[0] * step, b = (float)numbers[1] * step, c = (float)numbers[2] * step;
    float f = 2 / (1 + a * a + b * b + c * c);
    memcpy(q, (float[]){ f * a, f * b, f * c, f - 1 }, 4 * sizeof *q);
}

static float expand(int32_t code, int32_t base, int32_t value)
{
    float step = as_float((uint32_t)code << 20);
    return code ? (float)base * (step / 8) + (float)value * step : as_float((uint32_t)base + (uint32_t)value);
}

static void expand_rotation(int32_t code, const int32_t base[3], const int32_t values[3], float q[4])
{
    float relative[4];
    unproject(base, as_float((uint32_t)code << 20) / 8, q);
    unproject(values, as_float((uint32_t)code << 20), relative);
    multiply(q, relative, q);
}

/* A track is a joint's row of the twelve columns: moving, three step codes, and eight bases. */
static void make_key(const int32_t track[12], const int32_t values[8], qsk_transform *key)
{
    const int32_t *base = track + 4;
    float channels[8];
    for (int c = 0; c < 8; c++)
        channels[c] = expand(track[1 + (c >= 4) + (c >= 7)], base[c], values[c]);
    if (track[1])
        expand_rotation(track[1], base, values, channels);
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

static void read_hierarchy(reader *r, const qsk_model *m, qsk_clip *clip, uint32_t own_count)
{
    clip->joint_count = own_count;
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

static double f64(reader *r)
{
    uint64_t bits = integer(r, 8);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static void read_bounds(reader *r, qsk_clip *clip)
{
    for (int i = 0; i < 6; i++)
        clip->bounds[i] = as_float(u32(r));
}

static void read_frames(reader *r, const qsk_model *m, qsk_clip *clip)
{
    clip->frame_rate = f64(r);
    clip->frame_count = u32(r);
    clip->duration = (clip->frame_count - 1) / clip->frame_rate;
    uint32_t length = (uint32_t)integer(r, 1);
    read_bounds(r, clip);
    read_hierarchy(r, m, clip, u32(r));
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

/* A curve's row of the eleven columns. */
typedef struct curve_head {
    int32_t target, property, interpolation, timeline, moving, step, slope_step, base[4];
} curve_head;

static void read_keys(reader *r, const curve_head *h, qsk_curve *curve)
{
    static const int channel_counts[] = { 4, 3, 3, 1, 1 };
    int projected = h->property == QSK_ROTATION && h->interpolation != QSK_CUBIC && h->step;
    const int32_t *columns[4][3] = { { NULL } };
    for (int c = 0; c < channel_counts[h->property] - projected; c++)
        for (int part = 0; part < 3; part++)
            if (h->moving >> c & 1 && (part == 1 || h->interpolation == QSK_CUBIC))
                columns[c][part] = column(r, curve->key_count, INT64_MIN, INT64_MAX);
    curve->keys = allocate(r, curve->key_count, sizeof *curve->keys);
    for (uint32_t k = 0; curve->keys && k < curve->key_count; k++) {
        for (int part = 0; part < 3; part++) {
            int32_t values[4];
            for (int c = 0; c < 4; c++) {
                int from = h->property > QSK_MORPH ? 0 : c;
                values[c] = columns[from][part] ? columns[from][part][k] : 0;
                curve->keys[k][part][c] = part != 1 ? expand(h->slope_step, 0, values[c])
                                                    : expand(h->step, h->base[from], values[c]) +
                                                          (float)(curve->property == QSK_SCALE && h->step);
            }
            if (projected && part == 1)
                expand_rotation(h->step, h->base, values, curve->keys[k][1]);
        }
    }
}

static void read_curves(reader *r, const qsk_model *m, qsk_clip *clip)
{
    static const float start = 0;
    clip->duration = f64(r);
    read_bounds(r, clip);
    read_hierarchy(r, m, clip, 0);
    uint32_t line_count = u32(r);
    const int32_t *key_counts = column(r, line_count, 2, INT32_MAX);
    const float **lines = allocate(r, line_count, sizeof *lines);
    for (uint32_t i = 0; key_counts && lines && i < line_count; i++)
        lines[i] = reals(r, (uint32_t)key_counts[i], 1);
    clip->curve_count = u32(r);
    clip->curves = allocate(r, clip->curve_count, sizeof *clip->curves);
    curve_head *heads = allocate(r, clip->curve_count, sizeof *heads);
    for (size_t field = 0; field < sizeof *heads / sizeof(int32_t); field++) {
        const int32_t *values = column(r, clip->curve_count, INT64_MIN, INT64_MAX);
        for (uint32_t i = 0; heads && values && i < clip->curve_count; i++)
            memcpy((char *)&heads[i] + field * sizeof *values, &values[i], sizeof *values);
    }
    for (uint32_t i = 0; heads && clip->curves && key_counts && lines && i < clip->curve_count; i++) {
        const curve_head *h = &heads[i];
        require(r,
                (uint32_t)h->property <= QSK_MORPH + 1 && (!h->moving || (uint32_t)h->timeline < line_count) &&
                    (uint32_t)h->target < (h->property == QSK_MORPH ? m->morph_count : m->joint_count),
                "an index or a count is out of range");
        if (r->error)
            return;
        clip->curves[i] = (qsk_curve){ (uint32_t)h->target,
                                       h->property > QSK_MORPH ? QSK_SCALE : (uint32_t)h->property,
                                       (uint32_t)h->interpolation,
                                       h->moving ? (uint32_t)key_counts[h->timeline] : 1,
                                       h->moving ? lines[h->timeline] : &start,
                                       NULL };
        read_keys(r, h, &clip->curves[i]);
    }
}

static void read_clip(reader *r, qsk_model *m)
{
    qsk_clip *clip = &m->clips[m->clip_count++];
    clip->name = string(r);
    (r->tag[0] == 'A' ? read_curves : read_frames)(r, m, clip);
}

static int is_among(const uint8_t *tag, const char *tags)
{
    while (*tags && memcmp(tag, tags, 4) != 0)
        tags += 4;
    return *tags;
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

/* Calls `visit`, if given, on each chunk with one of those tags, and counts them. NULL checks every chunk instead. */
static uint32_t walk(reader *r, span chunks, const char *wanted, void (*visit)(reader *, qsk_model *))
{
    uint32_t count = 0;
    for (r->in = chunks; r->in.at < chunks.end && !r->error; r->in = chunks) {
        const uint8_t *tag = r->tag = take(r, 4).at;
        uint32_t flags = (uint32_t)integer(r, 2), coding = (uint32_t)integer(r, 2), size = u32(r);
        u32(r);
        span contents = take(r, size);
        if (wanted)
            u32(r);
        else
            check_sum(r, tag);
        chunks.at = r->in.at;
        int known = !r->error && is_among(tag, "SKELMESHTEXCSKINNODEMRPHCLIPANIM");
        require(r, known ? flags <= 1 : !(flags & 1), "the file needs a newer reader");
        require(r, !known || coding == 0, "the file is compressed; pack it with --compress none");
        if (r->error || !wanted || !is_among(tag, wanted))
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
    } once[] = { { "SKEL", read_skeleton }, { "MESH", read_meshes }, { "TEXC", read_uvs },
                 { "SKIN", read_skin },     { "NODE", read_nodes },  { "MRPH", read_morphs } };
    reader r = { model, max_memory, NULL, NULL, { data, (const uint8_t *)data + size } };
    memset(model, 0, sizeof *model);
    require(&r, integer(&r, 8) == 0x0A1A0A0D4B535189, "this is not a .qsk file");
    require(&r, u32(&r) == 1, "the file needs a newer reader");
    require(&r, integer(&r, 8) == size, "the file is not of its stated size");
    check_sum(&r, data);
    span chunks = r.in;
    walk(&r, chunks, NULL, NULL);
    for (int i = 0; i < 6; i++) {
        uint32_t count = walk(&r, chunks, once[i].tag, NULL);
        require(&r, count == 1 || (count == 0 && i >= 4), "a chunk is missing or repeated");
        walk(&r, chunks, once[i].tag, once[i].visit);
    }
    model->clips = allocate(&r, walk(&r, chunks, "CLIPANIM", NULL), sizeof *model->clips);
    walk(&r, chunks, "CLIPANIM", read_clip);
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
