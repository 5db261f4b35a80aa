/* The file, its skeleton and its meshes. */
#include "qsk_fields.h"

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
    walk(&r, chunks, "CLIPANIM", qsk_read_clip);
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
