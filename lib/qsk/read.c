/* The order in which chunks are decoded, and the two small ones: INFO and SKEL. */
#include "qsk/read.h"

#include "qsk/qsk.h"

static bool is_fraction(double value)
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
    }
    if (!is_fraction(info->reach) || !is_fraction(info->far_bound) || !is_fraction(info->tolerance) ||
        info->tolerance > 1 || !is_fraction(info->form_error) || !is_fraction(worst->error))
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

bool qs_qsk_read_joint_count(qsk_reader *reader, qsk_cursor *in, uint32_t *count)
{
    if (!qs_qsk_enter(reader, reader->container->single[QSK_SKEL], in))
        return false;
    *count = qs_qsk_u32(in);
    return qs_qsk_holds(in, *count) && qs_within(in->loader, NULL, *count, max_joints, "joints");
}

static bool read_joints(qsk_cursor *in, qs_model *model)
{
    uint32_t count = model->info.joint_count;
    for (uint32_t j = 0; j < count; j++)
        model->joints[j].name = qs_qsk_string(in);
    const int32_t *parents = qs_qsk_read_parents(in, count);
    const float *bind[QSK_CHANNELS];
    for (int c = 0; c < QSK_CHANNELS; c++)
        bind[c] = qs_qsk_reals(in, count);
    if (!qs_qsk_leave(in))
        return false;
    for (uint32_t j = 0; j < count; j++) {
        qs_joint *joint = &model->joints[j];
        joint->parent = parents[j];
        joint->bind = (qs_transform){ { bind[0][j], bind[1][j], bind[2][j], bind[3][j] },
                                      { bind[4][j], bind[5][j], bind[6][j] },
                                      bind[7][j] };
        if (!qsk_is_sound(bind[0][j], bind[1][j], bind[2][j], bind[3][j], bind[4][j], bind[5][j], bind[6][j],
                          bind[7][j]) ||
            joint->bind.scale < 1 / QSK_MAX_SCALE)
            return qsk_invalid(in, "joint %u has a rotation that is not of unit length, or a scale out of range", j);
    }
    return true;
}

static qs_model *read_geometry(qsk_reader *reader, const qsk_selection *selection)
{
    qsk_cursor skeleton, meshes;
    qs_pack_info info = { 0 };
    uint32_t joint_count = 0, mesh_count = 0;
    if (!qs_qsk_read_info(reader, &info) || !qs_qsk_read_joint_count(reader, &skeleton, &joint_count) ||
        (selection->meshes && !qs_qsk_read_mesh_count(reader, &meshes, &mesh_count)))
        return NULL;
    qs_model *model = qs_model_begin(reader->loader, "qsk", joint_count, mesh_count, selection->clip_count);
    if (!model || !read_joints(&skeleton, model) || (selection->meshes && !qs_qsk_read_meshes(reader, &meshes, model)))
        return NULL;
    model->info.version = "1";
    return model;
}

qs_model *qs_qsk_decode(qs_loader *loader, const qsk_container *container, const qsk_selection *selection)
{
    qsk_reader reader = qs_qsk_reader(loader, container);
    qs_model *model = read_geometry(&reader, selection);
    for (uint32_t i = 0; model && i < selection->clip_count; i++) {
        qs_qsk_reader_release(&reader);
        qs_arena_release(&loader->scratch);
        const qsk_chunk *chunk = container->clips[selection->clips ? (uint32_t)selection->clips[i] : i];
        model = qs_qsk_read_clip(&reader, chunk, selection, model, &model->clips[i]) ? model : NULL;
    }
    qs_qsk_reader_release(&reader);
    return model;
}

qs_model *qs_qsk_read(qs_loader *loader)
{
    qsk_container container;
    if (!qs_qsk_read_container(loader, &container))
        return NULL;
    qsk_selection all = { .meshes = true, .clip_count = container.clip_count, .last_frame = UINT32_MAX };
    return qs_qsk_decode(loader, &container, &all);
}
