/* Compares a packed file with its source: first what must be equal, then the distances. */
#include "export/qsk/verify.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "export/materials.h"
#include "export/qsk/measure.h"
#include "runtime/qsk/read.h"

typedef struct verifier {
    const qs_model *source, *packed;
    qs_pack_opts opts;
    double form_error;
    bool clips_only;
    bool has_whole_materials; /* a file with no SURF chunk has only their base colours */
    qs_pack_verdict verdict;
} verifier;

bool qs_qsk_read_pack_opts(qs_pack_opts *opts, const qs_pack_opts *given, qs_error *err)
{
    if (!qs_read_opts(opts, sizeof *opts, given, err))
        return false;
    if (!(opts->tolerance >= 0 && opts->tolerance <= 1))
        return qs_fail(err, QS_ERR_ARGUMENT, "the tolerance must be from 0 to 1");
    if (opts->vertex_form > QS_VERTEX_BIND4 || opts->compress > QS_COMPRESS_NONE ||
        opts->flags > (QS_PACK_REORDER | QS_PACK_CLIPS_ONLY))
        return qs_fail(err, QS_ERR_ARGUMENT, "the vertex form, the compression or a flag is unknown");
    return true;
}

QS_PRINTF(2, 3) static void describe_difference(verifier *v, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(v->verdict.difference, sizeof v->verdict.difference, format, arguments);
    va_end(arguments);
}

#define differ(v, ...) (describe_difference(v, __VA_ARGS__), qs_failure())

static bool same_count(verifier *v, uint32_t packed, uint32_t source, const char *what)
{
    return packed == source || differ(v, "the file has %u %s, and the source %u", packed, what, source);
}

static bool same_joints(verifier *v)
{
    if (!same_count(v, v->packed->info.joint_count, v->source->info.joint_count, "joints"))
        return false;
    for (uint32_t j = 0; j < v->source->info.joint_count; j++) {
        const qs_joint *a = &v->packed->joints[j], *b = &v->source->joints[j];
        if (strcmp(a->name, b->name) != 0 || a->parent != b->parent)
            return differ(v, "joint %u is \"%s\" under %d in the file, and \"%s\" under %d in the source", j, a->name,
                          a->parent, b->name, b->parent);
        if (a->node != b->node)
            return differ(v, "joint %u is node %d in the file, and %d in the source", j, a->node, b->node);
    }
    return !((v->packed->info.flags ^ v->source->info.flags) & QS_MODEL_Y_UP) ||
           differ(v, "the file has another axis up");
}

static bool same_morphs(verifier *v)
{
    if (!same_count(v, v->packed->info.morph_count, v->source->info.morph_count, "morphs"))
        return false;
    for (uint32_t m = 0; m < v->source->info.morph_count; m++) {
        const qs_morph *a = &v->packed->morphs[m], *b = &v->source->morphs[m];
        if (strcmp(a->name, b->name) != 0 || a->joint != b->joint || a->rest != b->rest)
            return differ(v, "morph %u has another name, joint or weight at rest", m);
    }
    return true;
}

static bool same_images(verifier *v)
{
    if (!v->has_whole_materials && v->packed->info.image_count < v->source->info.image_count)
        return differ(v, "the file has only its materials' colour images; pack it again to keep the others");
    if (!same_count(v, v->packed->info.image_count, v->source->info.image_count, "images"))
        return false;
    for (uint32_t i = 0; i < v->source->info.image_count; i++) {
        const qs_model_image *a = &v->packed->images[i], *b = &v->source->images[i];
        size_t size = b->data ? b->size : 0;
        if (strcmp(a->name, b->name) != 0 || a->size != size || (size && memcmp(a->data, b->data, size) != 0))
            return differ(v, "image %u has another name or other bytes", i);
    }
    return true;
}

static bool same_base_color(const qs_material *a, const qs_material *b)
{
    if (!a || !b)
        return a == b;
    bool same = a->image == b->image && a->wrap[0] == b->wrap[0] && a->wrap[1] == b->wrap[1] &&
                a->alpha_mode == b->alpha_mode && a->alpha_cutoff == b->alpha_cutoff &&
                a->double_sided == b->double_sided;
    for (int c = 0; c < 4; c++)
        same &= a->color[c] == b->color[c];
    return same;
}

static bool same_mesh(verifier *v, uint32_t m)
{
    const qs_mesh *a = &v->packed->meshes[m].info, *b = &v->source->meshes[m].info;
    if (strcmp(a->name, b->name) != 0 || strcmp(a->material, b->material) != 0 || strcmp(a->texture, b->texture) != 0 ||
        !same_base_color(a->surface, b->surface))
        return differ(v, "mesh %u has another name, material or texture", m);
    if (a->vertex_count != b->vertex_count || a->triangle_count != b->triangle_count)
        return differ(v, "mesh %u has %u vertices and %u triangles in the file, and %u and %u in the source", m,
                      a->vertex_count, a->triangle_count, b->vertex_count, b->triangle_count);
    for (size_t i = 0; i < 3 * (size_t)a->triangle_count; i++)
        if (a->triangles[i] != b->triangles[i])
            return differ(v, "triangle %zu of mesh %u differs", i / 3, m);
    for (size_t i = 0; i < 2 * (size_t)a->vertex_count; i++)
        if (fabs((double)a->uvs[i] - b->uvs[i]) > (v->opts.tolerance > 0 ? QSK_UV_TOLERANCE : 0))
            return differ(v, "the texture coordinates of vertex %zu of mesh %u differ", i / 2, m);
    return true;
}

/* Whether each tuple that the source has is in the file, within `distance`. */
static bool same_tuples(verifier *v, uint32_t mesh, const void *packed, const void *source, size_t count, size_t width,
                        float distance, const char *what)
{
    if (source && !packed)
        return differ(v, "the source has %ss of its own, and the file has none", what);
    for (size_t i = 0; source && i < count; i++) {
        double squared = 0;
        for (size_t c = i * width; c < (i + 1) * width; c++) {
            double change = (double)((const float *)packed)[c] - ((const float *)source)[c];
            squared += change * change;
        }
        if (squared > (double)distance * distance)
            return differ(v, "the %s of vertex %zu of mesh %u differs", what, i, mesh);
    }
    return true;
}

static bool same_surface(verifier *v, uint32_t m)
{
    const qs_mesh *a = &v->packed->meshes[m].info, *b = &v->source->meshes[m].info;
    if (qs_compare_materials(a->surface, b->surface) != 0 || a->flat != b->flat)
        return differ(v, "mesh %u has another material", m);
    float tolerance = v->opts.tolerance > 0 ? sqrtf(2) * qs_qsk_uv_tolerance(b) : 0;
    bool same = same_count(v, a->uv_set_count, b->uv_set_count, "sets of texture coordinates on a mesh");
    for (uint32_t set = 0; same && set < b->uv_set_count; set++)
        same = same_tuples(v, m, a->uv_sets[set], b->uv_sets[set], b->vertex_count, 2, tolerance * 1.001f,
                           "texture coordinate");
    return same;
}

static bool same_meta(verifier *v)
{
    const qs_model_info *a = &v->packed->info, *b = &v->source->info;
    return (strcmp(a->copyright, b->copyright) == 0 && !((a->flags ^ b->flags) & QS_MODEL_FACES_BACK)) ||
           differ(v, "the file has another copyright, or faces another way");
}

static bool same_targets(verifier *v, uint32_t m)
{
    const qs_mesh_data *a = &v->packed->meshes[m], *b = &v->source->meshes[m];
    if (!same_count(v, a->target_count, b->target_count, "morph targets on a mesh"))
        return false;
    for (uint32_t t = 0; t < b->target_count; t++) {
        const qs_morph_target *x = &a->targets[t], *y = &b->targets[t];
        if (x->morph != y->morph || x->vertex_count != y->vertex_count ||
            (y->vertex_count && memcmp(x->vertices, y->vertices, y->vertex_count * sizeof *y->vertices) != 0))
            return differ(v, "morph target %u of mesh %u moves other vertices", t, m);
        if (!same_tuples(v, m, x->normal_moves, y->normal_moves, y->vertex_count, 3, QSK_NORMAL_STEP,
                         "morphed normal") ||
            !same_tuples(v, m, x->tangent_moves, b->own_tangents || x->tangent_moves ? y->tangent_moves : NULL,
                         y->vertex_count, 3, QSK_NORMAL_STEP, "morphed tangent"))
            return false;
    }
    return true;
}

static bool same_attributes(verifier *v, uint32_t m)
{
    const qs_mesh_data *a = &v->packed->meshes[m], *b = &v->source->meshes[m];
    uint32_t count = b->info.vertex_count;
    return same_tuples(v, m, a->own_normals ? a->info.normals : NULL, b->own_normals ? b->info.normals : NULL, count, 3,
                       QSK_NORMAL_STEP, "normal") &&
           same_tuples(v, m, a->info.tangents, b->own_tangents || a->own_tangents ? b->info.tangents : NULL, count, 4,
                       QSK_NORMAL_STEP, "tangent") &&
           same_tuples(v, m, a->info.colors, b->info.colors, count, 4, 1.01f * QSK_COLOR_STEP, "colour") &&
           same_targets(v, m);
}

static bool same_clip(verifier *v, const qs_clip *source)
{
    int32_t index = qs_model_find_clip(v->packed, source->name);
    if (index < 0)
        return differ(v, "the file has no clip named \"%s\"", source->name);
    const qs_clip *packed = &v->packed->clips[index].info;
    if (packed->frame_count != source->frame_count)
        return differ(v, "clip \"%s\" has %u frames in the file, and %u in the source", source->name,
                      packed->frame_count, source->frame_count);
    if (packed->duration != source->duration && packed->frame_count == 0)
        return differ(v, "clip \"%s\" lasts %g s in the file, and %g s in the source", source->name, packed->duration,
                      source->duration);
    return packed->frame_rate == source->frame_rate || differ(v, "clip \"%s\" has another frame rate", source->name);
}

static bool same_structure(verifier *v)
{
    bool same = same_joints(v) && same_morphs(v) && (!v->has_whole_materials || same_meta(v)) &&
                (v->clips_only ||
                 (same_count(v, v->packed->info.mesh_count, v->source->info.mesh_count, "meshes") && same_images(v)));
    for (uint32_t m = 0; same && !v->clips_only && m < v->source->info.mesh_count; m++)
        same = same_mesh(v, m) && same_attributes(v, m) && (!v->has_whole_materials || same_surface(v, m));
    for (uint32_t i = 0; same && i < v->source->info.clip_count; i++)
        same = same_clip(v, &v->source->clips[i].info);
    return same;
}

/* A failure outranks any pass, since a joint may be allowed less than a vertex. */
static void consider(verifier *v, qsk_distance found, int32_t clip, bool is_vertex)
{
    double error = found.distance / v->source->info.diagonal;
    double allowed = v->opts.tolerance + (is_vertex ? v->form_error : 0);
    uint32_t passed = error <= allowed;
    if (passed != v->verdict.passed ? passed : error <= v->verdict.worst.error)
        return;
    qs_pack_worst worst = { error, clip == QS_REST ? 0 : found.at, clip, -1, -1, (int32_t)found.index };
    if (is_vertex) {
        uint32_t mesh = 0, vertex = found.index;
        while (vertex >= v->source->meshes[mesh].info.vertex_count)
            vertex -= v->source->meshes[mesh++].info.vertex_count;
        worst = (qs_pack_worst){ error, worst.frame, clip, (int32_t)mesh, (int32_t)vertex, -1 };
    }
    v->verdict.passed = passed;
    v->verdict.allowed = allowed;
    v->verdict.worst = worst;
}

static bool measure_all(verifier *v, qs_arena *arena, qs_error *err)
{
    qsk_reference source, packed;
    if (!qs_qsk_reference(&source, v->source, arena, err) || !qs_qsk_reference(&packed, v->packed, arena, err))
        return false;
    if (!same_structure(v))
        return true;
    if (v->clips_only) { /* its clips move the source's own skin */
        packed = source;
        packed.model = v->packed;
    }
    qsk_skins skins;
    if (!qs_qsk_pair_skins(&skins, &source, &packed, arena, err))
        return false;
    v->verdict.passed = 1;
    for (int32_t i = QS_REST; i < (int32_t)v->source->info.clip_count; i++) {
        qsk_moments moments;
        qsk_comparison comparison = { &skins, .moments = &moments, .parallel = v->opts.parallel,
                                      .limit = v->verdict.worst.error * v->source->info.diagonal };
        int32_t clip = QS_REST;
        if (i != QS_REST) {
            clip = qs_model_find_clip(v->packed, v->source->clips[i].info.name);
            comparison.source_clip = &v->source->clips[i];
            comparison.packed_clip = &v->packed->clips[clip];
        }
        qsk_measures measures;
        qs_arena times = qs_arena_like(arena);
        bool measured = qs_qsk_moments(&moments, comparison.source_clip, comparison.packed_clip, &times, err) &&
                        qs_qsk_measure(&comparison, &measures, err);
        qs_arena_release(&times);
        if (!measured)
            return false;
        consider(v, measures.vertex, clip, true);
        consider(v, measures.joint, clip, false);
    }
    return true;
}

bool qs_pack_verify(const qs_pack_file *file, const qs_model *source, const qs_pack_opts *opts,
                    qs_pack_verdict *verdict, qs_error *err)
{
    const qs_pack_info *info = qs_pack_describe(file);
    verifier v = { .source = source, .opts = QS_PACK_DEFAULTS, .form_error = info->form_error };
    v.opts.tolerance = info->tolerance;
    if (verdict->size < sizeof *verdict)
        return qs_fail(err, QS_ERR_ARGUMENT, "start the verdict from QS_PACK_VERDICT_DEFAULTS");
    if (!qs_qsk_read_pack_opts(&v.opts, opts, err))
        return false;
    v.verdict = (qs_pack_verdict){ verdict->size, 0, v.opts.tolerance, { 0, 0, QS_REST, -1, -1, 0 }, "" };
    qs_model *packed = qs_qsk_load_plainly(file, err);
    v.packed = packed;
    qs_arena arena = { .allocator = source->arena.allocator };
    v.clips_only = info->flags & QS_PACK_CLIPS_ONLY;
    for (uint32_t i = 0; i < info->chunk_count; i++)
        v.has_whole_materials |= strcmp(qs_pack_get_chunk(file, i)->tag, qsk_tag(QSK_SURF)) == 0;
    if (packed && (info->flags & QS_PACK_REORDER))
        v.source = qs_qsk_reorder(source, &arena, err);
    bool measured = packed && v.source && measure_all(&v, &arena, err);
    if (measured)
        *verdict = v.verdict;
    qs_arena_release(&arena);
    qs_model_free(packed);
    return measured;
}
