/* The order in which chunks are decoded, and the small ones: INFO, SKEL and NODE. */
#include "runtime/qsk/read.h"

static bool is_finite_size(double value)
{
    return value >= 0 && isfinite(value);
}

bool qs_qsk_read_info(qsk_reader *reader, qs_pack_info *info)
{
    qsk_cursor in;
    if (!qs_qsk_enter(reader, reader->container->single[QSK_INFO], &in))
        return false;
    qs_pack_worst *worst = &info->worst;
    info->tolerance = qs_qsk_f64(&in);
    info->vertex_form = (uint16_t)qs_qsk_u8(&in);
    info->form_error = qs_qsk_f64(&in);
    worst->error = qs_qsk_f64(&in);
    worst->clip = (int32_t)qs_qsk_u32(&in);
    worst->frame = qs_qsk_u32(&in) / 2.0;
    worst->mesh = (int32_t)qs_qsk_u32(&in);
    int32_t index = (int32_t)qs_qsk_u32(&in);
    worst->vertex = worst->mesh < 0 ? -1 : index;
    worst->joint = worst->mesh < 0 ? index : -1;
    if (!in.failed && in.end - in.bit >= 32 && memcmp(qs_qsk_bytes(&in, 0), QSK_INFO_MORE, 4) == 0) {
        qs_qsk_bytes(&in, 4);
        info->flags = qs_qsk_u32(&in);
        info->reach = qs_qsk_f64(&in);
        info->far_bound = qs_qsk_f64(&in);
        worst->frame = qs_qsk_f64(&in);
    }
    if (!is_finite_size(info->reach) || !is_finite_size(worst->frame) || !is_finite_size(info->far_bound) ||
        !is_finite_size(info->tolerance) || info->tolerance > 1 || !is_finite_size(info->form_error) ||
        !is_finite_size(worst->error))
        return qsk_invalid(&in, "a tolerance or an error is out of range");
    if (info->vertex_form > QS_VERTEX_BIND4 || (info->vertex_form == QS_VERTEX_EXACT && info->form_error > 0))
        return qsk_invalid(&in, "the vertex form is unknown, or does not fit its error");
    if (worst->clip < QS_REST || worst->mesh < -1 || index < 0)
        return qsk_invalid(&in, "the place of the worst error is negative");
    reader->bind4 = info->vertex_form == QS_VERTEX_BIND4;
    return !in.failed; /* later versions may append fields */
}

int32_t *qs_qsk_read_parents(qsk_cursor *in, uint32_t count)
{
    int32_t *parents = qs_qsk_column(in, count);
    for (uint32_t j = 0; parents && j < count; j++) {
        if (parents[j] < -1 || parents[j] >= (int32_t)j) {
            qs_qsk_complain(in, "joint %u has the parent %d, which is not an earlier joint", j, parents[j]);
            return NULL;
        }
    }
    return parents;
}

void *qs_qsk_read_table(qsk_cursor *in, uint32_t count, size_t fields)
{
    int32_t *table = qs_qsk_holds(in, count * fields) ? qs_scratch_raw(in->loader, count, (fields + 1) * 4) : NULL;
    for (size_t field = 0; table && field < fields; field++) {
        int32_t *column = table + count * fields;
        if (!qs_qsk_column_into(in, column, count))
            return NULL;
        for (size_t i = 0; i < count; i++)
            table[i * fields + field] = column[i];
    }
    in->failed = !table;
    return table;
}

bool qs_qsk_read_joint_count(qsk_reader *reader, qsk_cursor *in, uint32_t *count)
{
    if (!qs_qsk_enter(reader, reader->container->single[QSK_SKEL], in))
        return false;
    *count = qs_qsk_u32(in);
    return qs_qsk_holds(in, *count) && qs_within(in->loader, NULL, *count, max_joints, "joints");
}

/* Reads transforms into the scratch arena, and checks that their rotations are of unit length. */
static qs_transform *read_transforms(qsk_cursor *in, uint32_t count)
{
    const float *c[QSK_CHANNELS];
    for (int i = 0; i < QSK_CHANNELS; i++)
        c[i] = qs_qsk_reals(in, count);
    qs_transform *transforms = in->failed ? NULL : qs_scratch_raw(in->loader, count, sizeof *transforms);
    in->failed = !transforms;
    for (uint32_t j = 0; transforms && j < count; j++) {
        transforms[j] =
            (qs_transform){ { c[0][j], c[1][j], c[2][j], c[3][j] }, { c[4][j], c[5][j], c[6][j] }, c[7][j] };
        if (!qsk_is_sound(c[0][j], c[1][j], c[2][j], c[3][j], 0, 0, 0, 1))
            qs_qsk_complain(in, "joint %u has a rotation that is not of unit length", j);
    }
    return in->failed ? NULL : transforms;
}

static bool read_joints(qsk_cursor *in, qs_model *model, bool has_nodes)
{
    uint32_t count = model->info.joint_count;
    for (uint32_t j = 0; j < count; j++)
        model->joints[j].name = qs_qsk_string(in);
    const int32_t *parents = qs_qsk_read_parents(in, count);
    const qs_transform *binds = read_transforms(in, count);
    if (!binds || !qs_qsk_leave(in))
        return false;
    for (uint32_t j = 0; j < count; j++) {
        model->joints[j].parent = parents[j];
        model->joints[j].bind = binds[j];
        float scale = has_nodes ? fabsf(binds[j].scale) : binds[j].scale;
        if (scale < 1 / QSK_MAX_SCALE || (scale > QSK_MAX_SCALE && !has_nodes))
            return qsk_invalid(in, "joint %u has a scale out of range", j);
    }
    return true;
}

static bool read_nodes(qsk_reader *reader, qs_model *model)
{
    qsk_cursor in;
    uint32_t count = model->info.joint_count;
    if (!qs_qsk_enter(reader, reader->container->single[QSK_NODE], &in))
        return false;
    uint32_t flags = qs_qsk_u8(&in);
    if (flags > (QSK_Y_UP | QSK_HAS_REST | QSK_STRETCHED))
        return qsk_invalid(&in, "it has an unknown flag");
    model->info.flags |= (flags & QSK_Y_UP ? QS_MODEL_Y_UP : 0) | (flags & QSK_STRETCHED ? QS_MODEL_STRETCHED : 0);
    const int32_t *nodes = qs_qsk_column_within(&in, count, -1, INT32_MAX, "a node");
    for (uint32_t j = 0; nodes && j < count; j++)
        model->joints[j].node = nodes[j];
    if (flags & QSK_HAS_REST) {
        const qs_transform *rest = read_transforms(&in, count);
        if (!rest || !(model->rest_locals = qs_keep_raw(in.loader, count, sizeof *rest)))
            return false;
        memcpy(model->rest_locals, rest, count * sizeof *rest);
    }
    if (flags & QSK_STRETCHED)
        model->rest_stretches = (qs_vec3 *)qs_qsk_keep_tuples(&in, count, 3);
    return qs_qsk_leave(&in);
}

/* The array of clips gets a block of its own, as packed clips do, so that each clip costs only its own size. */
static bool add_clips(qs_loader *loader, qs_model *model, uint32_t count)
{
    size_t bytes = count * sizeof *model->clips;
    if (!(model->clips = qs_arena_alloc_apart(&loader->result, bytes, loader->err)))
        return false;
    memset(model->clips, 0, bytes);
    model->clip_capacity = count;
    return qs_model_add_clips(loader, model, count);
}

static qs_model *read_geometry(qsk_reader *reader, const qsk_selection *selection)
{
    const qsk_chunk *const *single = reader->container->single;
    qsk_cursor skeleton, meshes;
    qs_pack_info info = { 0 };
    uint32_t joint_count = 0, mesh_count = 0;
    if (!qs_qsk_read_info(reader, &info) || !qs_qsk_read_joint_count(reader, &skeleton, &joint_count) ||
        (selection->meshes && !qs_qsk_read_mesh_count(reader, &meshes, &mesh_count)))
        return NULL;
    qs_model *model = qs_model_begin(reader->loader, "qsk", joint_count, mesh_count, 0);
    if (!model || !read_joints(&skeleton, model, single[QSK_NODE]) ||
        (single[QSK_NODE] && !read_nodes(reader, model)) ||
        (selection->meshes && !(qs_qsk_read_meshes(reader, &meshes, model) && qs_qsk_read_materials(reader, model))) ||
        (single[QSK_MRPH] && !qs_qsk_read_morphs(reader, model, selection->meshes)))
        return NULL;
    model->info.version = "1";
    return add_clips(reader->loader, model, selection->clip_count) ? model : NULL;
}

bool qs_qsk_read_clips(qs_loader *loader, const qsk_container *container, const qsk_selection *selection,
                       const qs_match *target, qs_clip_data *clips)
{
    bool done = true, is_listed = container->single[QSK_KEYD] && selection->clip_count;
    for (uint32_t i = 0; done && i < selection->clip_count; i++) {
        qs_arena_release(&loader->scratch);
        const qsk_chunk *chunk = container->clips[selection->clips ? (uint32_t)selection->clips[i] : i];
        qsk_reader reader = qs_qsk_reader(loader, container);
        qsk_cursor in;
        qsk_clip_head head;
        done = qs_qsk_read_clip_head(&reader, chunk, &in, &head);
        qs_qsk_reader_release(&reader);
        if (!done)
            break;
        clips[i].info = head.info;
        done = chunk->kind == QSK_CLIP ? qs_qsk_read_keyframes(&in, &head, target, &clips[i])
                                       : qs_qsk_read_curves(&in, target, is_listed, &clips[i]);
    }
    return done && (!is_listed || qs_qsk_read_keyed(loader, container, selection, target, clips));
}

qs_model *qs_qsk_decode(qs_loader *loader, const qsk_container *container, const qsk_selection *selection)
{
    qsk_reader reader = qs_qsk_reader(loader, container);
    qs_model *model = read_geometry(&reader, selection);
    qs_qsk_reader_release(&reader);
    const qs_match target = { .own = model, .model = model };
    return model && qs_qsk_read_clips(loader, container, selection, &target, model->clips) ? model : NULL;
}
