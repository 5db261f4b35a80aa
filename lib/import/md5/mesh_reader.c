#include "import/md5/mesh_reader.h"

#include <stdio.h>

#include "import/md5/common.h"
#include "runtime/math/vector.h"

/* Vertices may share weights. This bounds how much copying them may multiply the file. */
enum { MOST_SHARING = 16 };
#define LARGEST_BIAS 1e6

/* A vertex's weights, as the file gives them. */
typedef struct weight_span {
    uint32_t first, count;
    const char *at;
} weight_span;

typedef struct block {
    qs_mesh_reader *reader;
    qs_mesh_data *mesh;
    weight_span *spans;
    qs_vec3 *normals; /* version 12's, in the space of each vertex's heaviest joint */
} block;

static void *keep(qs_lexer *lex, size_t count, size_t size)
{
    void *memory = lex->failed ? NULL : qs_keep_raw(lex->loader, count, size);
    if (!memory)
        qs_lex_stop(lex);
    return memory;
}

static void report_missing_record(qs_lexer *lex, const char *word, uint32_t index, uint32_t count)
{
    char wanted[100];
    snprintf(wanted, sizeof wanted, "'%s %u', since num%ss is %u", word, index, word, count);
    qs_lex_unexpected(lex, wanted);
}

static void warn_of_numbering(qs_mesh_reader *reader, const char *at, const char *word, uint32_t number, uint32_t index)
{
    if (!reader->warned_of_numbering && !reader->lex->failed)
        qs_loader_warn(reader->lex->loader, at, "%s %u is taken as %s %u: records count in the file's order", word,
                       number, word, index);
    reader->warned_of_numbering = true;
}

/* Reads a record's keyword and number, and returns where it starts. */
static inline __attribute__((always_inline)) const char *begin_record(qs_mesh_reader *reader, const char *word,
                                                                      uint32_t index, uint32_t count)
{
    qs_lexer *lex = reader->lex;
    const char *at = qs_lex_peek(lex);
    if (!qs_lex_accept(lex, word))
        report_missing_record(lex, word, index, count);
    uint32_t number = qs_lex_whole(lex);
    if (number != index)
        warn_of_numbering(reader, at, word, number, index);
    return at;
}

static void read_colour(qs_mesh_reader *reader)
{
    const char *at = qs_lex_peek(reader->lex);
    double colour[4];
    qs_lex_tuple(reader->lex, colour, 4);
    if (!reader->warned_of_colours && !reader->lex->failed)
        qs_loader_warn(reader->lex->loader, at, "vertex colours are not kept");
    reader->warned_of_colours = true;
}

static void read_vertex_extras(block *b, uint32_t vertex)
{
    qs_lexer *lex = b->reader->lex;
    if (b->normals) {
        double tangent[4];
        b->normals[vertex] = qs_lex_vec3(lex);
        qs_lex_tuple(lex, tangent, 4);
    }
    if (*qs_lex_peek(lex) == '(')
        read_colour(b->reader);
}

static void read_vertices(block *b)
{
    qs_lexer *lex = b->reader->lex;
    qs_lex_word(lex, "numverts");
    const char *at = qs_lex_peek(lex);
    uint32_t count = qs_lex_count(lex, sizeof "vert 0(0 0)0 0" - 1, "vertices");
    b->reader->vertex_total += count;
    if (!lex->failed && !qs_within(lex->loader, at, b->reader->vertex_total, max_vertices, "vertices"))
        qs_lex_stop(lex);
    float *uvs = keep(lex, count, 2 * sizeof *uvs);
    if (strcmp(b->reader->model->info.version, "12") == 0)
        b->normals = keep(lex, count, sizeof *b->normals);
    b->spans = lex->failed ? NULL : qs_scratch_raw(lex->loader, count, sizeof *b->spans);
    if (!uvs || !b->spans) {
        qs_lex_stop(lex);
        return;
    }
    for (size_t i = 0; i < count && !lex->failed; i++) {
        double uv[2];
        b->spans[i].at = begin_record(b->reader, "vert", (uint32_t)i, count);
        qs_lex_tuple(lex, uv, 2);
        uvs[2 * i] = (float)uv[0];
        uvs[2 * i + 1] = (float)uv[1];
        b->spans[i].first = qs_lex_whole(lex);
        b->spans[i].count = qs_lex_whole(lex);
        if (b->normals || *qs_lex_peek(lex) == '(')
            read_vertex_extras(b, (uint32_t)i);
    }
    b->mesh->info.vertex_count = count;
    b->mesh->info.uvs = uvs;
}

/* An empty mesh may leave its last lists out. */
static uint32_t read_list_count(qs_lexer *lex, const char *word, size_t bytes_each, const char *what)
{
    if (*qs_lex_peek(lex) == '}')
        return 0;
    qs_lex_word(lex, word);
    return qs_lex_count(lex, bytes_each, what);
}

static void read_triangles(block *b)
{
    qs_lexer *lex = b->reader->lex;
    const char *start = qs_lex_peek(lex);
    uint32_t count = read_list_count(lex, "numtris", sizeof "tri 0 0 0 0" - 1, "triangles");
    b->reader->triangle_total += count;
    if (!lex->failed && !qs_within(lex->loader, start, b->reader->triangle_total, max_triangles, "triangles"))
        qs_lex_stop(lex);
    uint32_t *corners = keep(lex, count, 3 * sizeof *corners), vertex_count = b->mesh->info.vertex_count;
    for (uint32_t i = 0; corners && i < count && !lex->failed; i++) {
        begin_record(b->reader, "tri", i, count);
        for (size_t c = 0; c < 3; c++) {
            const char *at = qs_lex_peek(lex);
            uint32_t vertex = corners[3 * (size_t)i + c] = qs_lex_whole(lex);
            if (vertex >= vertex_count)
                qs_lex_fail(lex, at, "tri %u uses vertex %u, but there are %u vertices", i, vertex, vertex_count);
        }
    }
    b->mesh->info.triangle_count = count;
    b->mesh->info.triangles = corners;
}

typedef struct weight_arrays {
    qs_weight *weights;
    uint32_t *joints;
    qs_vec3 *offsets;
} weight_arrays;

static bool reserve_weights(block *b, uint32_t count, weight_arrays *arrays)
{
    qs_lexer *lex = b->reader->lex;
    b->mesh->weights = arrays->weights = keep(lex, count, sizeof *arrays->weights);
    b->mesh->info.weight_joints = arrays->joints = keep(lex, count, sizeof *arrays->joints);
    b->mesh->offsets = arrays->offsets = keep(lex, count, sizeof *arrays->offsets);
    b->mesh->info.weight_count = count;
    return arrays->weights && arrays->joints && arrays->offsets;
}

static void read_weights(block *b)
{
    qs_lexer *lex = b->reader->lex;
    uint32_t count = read_list_count(lex, "numweights", sizeof "weight 0 0 0(0 0 0)" - 1, "weights");
    uint32_t joint_count = b->reader->model->info.joint_count;
    weight_arrays to;
    if (!reserve_weights(b, count, &to))
        return;
    for (uint32_t i = 0; i < count && !lex->failed; i++) {
        begin_record(b->reader, "weight", i, count);
        const char *at = qs_lex_peek(lex);
        to.joints[i] = qs_lex_whole(lex);
        if (to.joints[i] >= joint_count)
            qs_lex_fail(lex, at, "weight %u uses joint %u, but there are %u joints", i, to.joints[i], joint_count);
        else if (b->reader->joint_places)
            to.joints[i] = b->reader->joint_places[to.joints[i]];
        at = qs_lex_peek(lex);
        double bias = qs_lex_number(lex);
        if (fabs(bias) > LARGEST_BIAS)
            qs_lex_fail(lex, at, "weight %u has the bias %g, where a vertex's should sum to 1", i, bias);
        to.weights[i].weight = (float)bias;
        to.offsets[i] = qs_lex_vec3(lex);
    }
}

static void read_vertex_colours(block *b)
{
    qs_lexer *lex = b->reader->lex;
    uint32_t count = qs_lex_count(lex, sizeof "vertexcolor 0(0 0 0 0)" - 1, "vertex colours");
    for (uint32_t i = 0; i < count && !lex->failed; i++) {
        begin_record(b->reader, "vertexcolor", i, count);
        read_colour(b->reader);
    }
}

/* Gives each vertex its own copy of its weights, for files whose vertices share weights, skip some or take them out of
 * order. */
static void copy_weights_in_order(block *b, uint64_t total)
{
    const qs_mesh_data old = *b->mesh;
    if (total > INT32_MAX || total > MOST_SHARING * ((uint64_t)old.info.weight_count + old.info.vertex_count)) {
        qs_lex_fail(b->reader->lex, b->spans[0].at, "these vertices use their %u weights %llu times over in all",
                    old.info.weight_count, (unsigned long long)total);
        return;
    }
    weight_arrays to;
    if (!reserve_weights(b, (uint32_t)total, &to))
        return;
    size_t next = 0;
    for (const weight_span *span = b->spans; span < b->spans + old.info.vertex_count; span++)
        for (uint32_t i = span->first; i < span->first + span->count; i++, next++) {
            to.weights[next].weight = old.weights[i].weight;
            to.joints[next] = old.info.weight_joints[i];
            to.offsets[next] = old.offsets[i];
        }
}

static void link_weights(block *b)
{
    qs_lexer *lex = b->reader->lex;
    qs_mesh *mesh = &b->mesh->info;
    uint32_t *starts = keep(lex, (size_t)mesh->vertex_count + 1, sizeof *starts);
    if (!starts || !b->spans)
        return;
    uint64_t total = 0;
    bool in_order = true;
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        const weight_span *span = &b->spans[i];
        if (span->count == 0)
            qs_lex_fail(lex, span->at, "vert %u has no weights, so it has no position; bind it to a joint", i);
        else if (span->first + span->count > mesh->weight_count)
            qs_lex_fail(lex, span->at, "vert %u uses weights %u to %u, but there are %u weights", i, span->first,
                        span->first + span->count - 1, mesh->weight_count);
        in_order &= span->first == total;
        starts[i] = (uint32_t)total;
        total += span->count;
    }
    starts[mesh->vertex_count] = (uint32_t)total;
    mesh->weight_starts = starts;
    if (in_order)
        mesh->weight_count = (uint32_t)total;
    else if (!lex->failed)
        copy_weights_in_order(b, total);
}

/* Takes version 12's normals into bind space. If any is zero, the whole mesh gets computed normals instead. */
static void adopt_normals(block *b)
{
    qs_mesh *mesh = &b->mesh->info;
    for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        uint32_t heaviest = mesh->weight_starts[vertex];
        for (uint32_t i = heaviest; i < mesh->weight_starts[vertex + 1]; i++)
            heaviest = b->mesh->weights[i].weight > b->mesh->weights[heaviest].weight ? i : heaviest;
        qs_quat rotation = b->reader->model->joints[mesh->weight_joints[heaviest]].bind.rotation;
        qs_vec3 normal = qs_rotate(rotation, b->normals[vertex]);
        float length = sqrtf(qs_dot(normal, normal));
        if (length < 1e-6f)
            return;
        b->normals[vertex] = qs_scale(normal, 1 / length);
    }
    mesh->normals = b->normals;
}

/* id's exporter lists a mesh's sources in a comment, which Cube 2 takes for its name. */
static void read_label(qs_lexer *lex, qs_mesh_data *mesh)
{
    static const char MARK[] = "meshes:";
    const char *start = lex->at, *end = qs_lex_peek(lex), *comment = memmem(start, (size_t)(end - start), "//", 2);
    const char *name = comment ? comment + 2 + strspn(comment + 2, " \t") : "";
    if (lex->failed || strncmp(name, MARK, strlen(MARK)) != 0)
        return;
    name += strlen(MARK);
    name += strspn(name, " \t");
    size_t length = strcspn(name, "\r\n");
    while (length && qs_is_blank(name[length - 1]))
        length--;
    if (!(mesh->label = qs_keep_name(lex->loader, name, length)))
        qs_lex_stop(lex);
}

static void read_properties(qs_lexer *lex, qs_mesh_data *data)
{
    qs_mesh *mesh = &data->info;
    for (;;) {
        read_label(lex, data);
        if (qs_lex_accept(lex, "shader"))
            mesh->material = qs_lex_name(lex);
        else if (qs_lex_accept(lex, "name"))
            mesh->name = qs_lex_name(lex);
        else if (qs_lex_accept(lex, "meshindex"))
            qs_lex_whole(lex);
        else if (qs_lex_accept(lex, "flags"))
            qs_lex_skip_block(lex);
        else
            return;
    }
}

void qs_md5_read_mesh(qs_mesh_reader *reader, qs_mesh_data *mesh)
{
    qs_lexer *lex = reader->lex;
    block b = { .reader = reader, .mesh = mesh };
    qs_lex_word(lex, "mesh");
    qs_lex_char(lex, '{');
    read_properties(lex, mesh);
    read_vertices(&b);
    read_triangles(&b);
    read_weights(&b);
    if (qs_lex_accept(lex, "numvertexcolors"))
        read_vertex_colours(&b);
    qs_md5_close_list(lex, mesh->info.weight_count, "weights");
    link_weights(&b);
    if (b.normals && !lex->failed)
        adopt_normals(&b);
}
