/* From a posed solver to the instance's draw list, with its clipping polygons, bounding boxes and points. */
#include "spine/pose/animator.h"

/* The clipping attachment that is in force. */
typedef struct clipper {
    const spine_attachment *attachment;
    const float *outline;
} clipper;

static const float *trace_outline(spine_state *state, const spine_attachment *attachment)
{
    const spine_solver *solver = &state->solver;
    state->list_stands = false;
    float *outline = solver->buffers[attachment->slot].outline;
    for (uint32_t i = 0; i < attachment->geometry.vertex_count; i++) {
        point vertex = qs_spine_world_vertex(solver, attachment->slot, i);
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
    spine_state *state = instance->state;
    const spine_solver *solver = &state->solver;
    const spine_slot *slot = &solver->skeleton->slots[attachment->slot];
    const double *tint = &solver->values[first_slot_value(solver->skeleton, attachment->slot)];
    qs_draw *draw = &state->draws[instance->draw_count++];
    draw->mesh = &instance->model->meshes[attachment->mesh_index].info;
    draw->weights = current_weights(solver, attachment);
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
        int32_t keyed = solver->slots[attachment->slot].frame;
        draw->frame = keyed == NONE ? (int32_t)attachment->sequence.setup : keyed;
        draw->region = name_frame(solver->buffers[attachment->slot].region, attachment, (uint32_t)draw->frame);
    }
}

static void add_shape(spine_state *state, const spine_attachment *attachment)
{
    const spine_solver *solver = &state->solver;
    const spine_slot *slot = &solver->skeleton->slots[attachment->slot];
    qs_spine_shape *shape = &state->shapes[state->shape_count++];
    *shape = (qs_spine_shape){
        .kind = QS_SPINE_BOUNDING_BOX,
        .slot = slot->name,
        .name = attachment->geometry.name,
        .points = trace_outline(state, attachment),
        .point_count = attachment->geometry.vertex_count,
    };
    if (attachment->kind == ATTACHMENT_POINT) {
        point heading = along(solver->worlds[slot->bone].axes, direction(attachment->rotation));
        shape->kind = QS_SPINE_POINT;
        shape->angle = (float)(angle_of(heading) * RADIANS_PER_DEGREE);
    }
}

static void list_anew(qs_instance *instance)
{
    spine_state *state = instance->state;
    const spine_solver *solver = &state->solver;
    const spine_skeleton *skeleton = solver->skeleton;
    clipper clip = { 0 };
    instance->draw_count = instance->vertex_count = state->shape_count = 0;
    for (uint32_t place = 0, count = skeleton->slot_count; place < count; place++) {
        uint32_t slot = solver->order[place];
        int32_t shown = solver->slots[slot].attachment;
        bool ends_clip = clip.attachment && clip.attachment->end_slot == (int32_t)slot;
        if (shown != NONE && solver->active[skeleton->slots[slot].bone]) {
            const spine_attachment *attachment = &skeleton->attachments[shown];
            if (is_drawn(attachment))
                add_draw(instance, attachment, clip);
            else if (attachment->kind == ATTACHMENT_BOUNDING_BOX || attachment->kind == ATTACHMENT_POINT)
                add_shape(state, attachment);
            else if (attachment->kind == ATTACHMENT_CLIPPING && !clip.attachment &&
                     attachment->geometry.vertex_count >= 3)
                clip = (clipper){ attachment, trace_outline(state, attachment) };
        }
        if (ends_clip)
            clip = (clipper){ 0 };
    }
}

void qs_spine_list_draws(qs_instance *instance)
{
    spine_state *state = instance->state;
    const spine_solver *solver = &state->solver;
    size_t slot_bytes = solver->skeleton->slot_count * sizeof *solver->slots;
    size_t order_bytes = solver->skeleton->slot_count * sizeof *solver->order;
    if (state->list_stands && !solver->tinted && memcmp(state->listed_slots, solver->slots, slot_bytes) == 0 &&
        memcmp(state->listed_order, solver->order, order_bytes) == 0)
        return;
    memcpy(state->listed_slots, solver->slots, slot_bytes);
    memcpy(state->listed_order, solver->order, order_bytes);
    state->list_stands = !solver->tinted;
    list_anew(instance);
}
