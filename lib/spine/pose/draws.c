/* From a posed rig to the instance's draw list, with its clipping polygons, bounding boxes and points. */
#include "spine/pose/player.h"

/* The clipping attachment that is in force. */
typedef struct clipper {
    const spine_attachment *attachment;
    const float *outline;
} clipper;

static const float *trace_outline(spine_player *player, const spine_attachment *attachment)
{
    const spine_rig *rig = &player->rig;
    player->list_stands = false;
    float *outline = rig->buffers[attachment->slot].outline;
    for (uint32_t i = 0; i < attachment->geometry.vertex_count; i++) {
        point vertex = qs_spine_world_vertex(rig, attachment->slot, i);
        outline[2 * i] = (float)vertex[0];
        outline[2 * i + 1] = (float)vertex[1];
    }
    return outline;
}

static const char *name_frame(char *name, const spine_attachment *attachment, uint32_t frame)
{
    char reversed[MAX_SEQUENCE_DIGITS];
    uint32_t digits = 0;
    uint64_t number = (uint64_t)attachment->sequence.start + frame;
    do {
        reversed[digits++] = (char)('0' + number % 10);
        number /= 10;
    } while (number > 0 || digits < attachment->sequence.digits);

    char *end = stpcpy(name, attachment->region);
    while (digits > 0)
        *end++ = reversed[--digits];
    *end = '\0';
    return name;
}

static void add_draw(qs_instance *instance, const spine_attachment *attachment, clipper clip)
{
    spine_player *player = instance->state;
    const spine_rig *rig = &player->rig;
    const spine_slot *slot = &rig->skeleton->slots[attachment->slot];
    const double *tint = &rig->values[first_slot_value(rig->skeleton, attachment->slot)];
    qs_draw *draw = &player->draws[instance->draw_count++];
    draw->mesh = &instance->model->meshes[attachment->mesh_index].info;
    draw->weights = current_weights(rig, attachment);
    draw->mesh_index = attachment->mesh_index;
    draw->first_vertex = instance->vertex_count;
    instance->vertex_count += attachment->geometry.vertex_count;
    draw->slot = slot->name;
    draw->mask = clip.outline;
    draw->mask_points = clip.attachment ? clip.attachment->geometry.vertex_count : 0;
    draw->mask_inverse = clip.attachment && clip.attachment->inverse;
    draw->has_dark = slot->has_dark;
    draw->blend = slot->blend;
    float color[4];
    for (int i = 0; i < 4; i++)
        color[i] = (float)tint[SLOT_LIGHT + i] * attachment->color[i];
    memcpy(draw->color, color, sizeof color);
    for (int i = 0; i < 3; i++)
        draw->dark[i] = (float)tint[SLOT_DARK + i];

    draw->region = attachment->region;
    draw->frame = NONE;
    if (attachment->sequence.count > 0) {
        int32_t keyed = rig->slots[attachment->slot].frame;
        draw->frame = keyed == NONE ? (int32_t)attachment->sequence.setup : keyed;
        draw->region = name_frame(rig->buffers[attachment->slot].region, attachment, (uint32_t)draw->frame);
    }
}

static void add_shape(spine_player *player, const spine_attachment *attachment)
{
    const spine_rig *rig = &player->rig;
    const spine_slot *slot = &rig->skeleton->slots[attachment->slot];
    qs_spine_shape *shape = &player->shapes[player->shape_count++];
    *shape = (qs_spine_shape){
        .kind = QS_SPINE_BOUNDING_BOX,
        .slot = slot->name,
        .name = attachment->geometry.name,
        .points = trace_outline(player, attachment),
        .point_count = attachment->geometry.vertex_count,
    };
    if (attachment->kind == ATTACHMENT_POINT) {
        point heading = along(rig->worlds[slot->bone].axes, direction(attachment->rotation));
        shape->kind = QS_SPINE_POINT;
        shape->angle = (float)(angle_of(heading) * RADIANS_PER_DEGREE);
    }
}

static void list_anew(qs_instance *instance)
{
    spine_player *player = instance->state;
    const spine_rig *rig = &player->rig;
    const spine_skeleton *skeleton = rig->skeleton;
    clipper clip = { 0 };
    instance->draw_count = instance->vertex_count = player->shape_count = 0;
    for (uint32_t place = 0, count = skeleton->slot_count; place < count; place++) {
        uint32_t slot = rig->order[place];
        int32_t shown = rig->slots[slot].attachment;
        bool ends_clip = clip.attachment && clip.attachment->end_slot == (int32_t)slot;
        if (shown != NONE && rig->active[skeleton->slots[slot].bone]) {
            const spine_attachment *attachment = &skeleton->attachments[shown];
            if (is_drawn(attachment))
                add_draw(instance, attachment, clip);
            else if (attachment->kind == ATTACHMENT_BOUNDING_BOX || attachment->kind == ATTACHMENT_POINT)
                add_shape(player, attachment);
            else if (attachment->kind == ATTACHMENT_CLIPPING && !clip.attachment &&
                     attachment->geometry.vertex_count >= 3)
                clip = (clipper){ attachment, trace_outline(player, attachment) };
        }
        if (ends_clip)
            clip = (clipper){ 0 };
    }
}

void qs_spine_list_draws(qs_instance *instance)
{
    spine_player *player = instance->state;
    const spine_rig *rig = &player->rig;
    size_t slot_bytes = rig->skeleton->slot_count * sizeof *rig->slots;
    size_t order_bytes = rig->skeleton->slot_count * sizeof *rig->order;
    if (player->list_stands && !rig->tinted && memcmp(player->listed_slots, rig->slots, slot_bytes) == 0 &&
        memcmp(player->listed_order, rig->order, order_bytes) == 0)
        return;
    memcpy(player->listed_slots, rig->slots, slot_bytes);
    memcpy(player->listed_order, rig->order, order_bytes);
    player->list_stands = !rig->tinted;
    list_anew(instance);
}
