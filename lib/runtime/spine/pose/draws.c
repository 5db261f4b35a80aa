/* From a solved pose to the instance's draw list, with its clipping polygons, bounding boxes and points. */
#include "runtime/spine/pose/animator.h"

#define LANES 4
#include "runtime/math/lanes.h"

void qs_spine_list_init(spine_draw_list *list, const spine_skeleton *skeleton, spine_allocator *from)
{
    size_t slots = skeleton->slot_count;
    list->draws = allocate(from, slots, sizeof *list->draws);
    list->shapes = allocate(from, slots, sizeof *list->shapes);
    list->tints = allocate(from, slots, sizeof *list->tints);
    list->outputs = allocate(from, slots, sizeof *list->outputs);
    list->outlined.items = allocate(from, slots, sizeof *list->outlined.items);
    list->slots = allocate(from, slots, SLOT_AND_ORDER_BYTES);
    for (size_t i = 0; i < slots && !from->failed; i++) {
        list->outputs[i].outline = allocate(from, skeleton->slots[i].max_outline_points, 2 * sizeof(float));
        list->outputs[i].region = allocate(from, skeleton->slots[i].max_region_bytes, 1);
    }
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

    size_t length = strlen(attachment->region);
    char *end = (char *)memcpy(name, attachment->region, length) + length;
    while (digits > 0)
        *end++ = reversed[--digits];
    *end = '\0';
    return name;
}

static inline quad to_floats(const double values[4])
{
    double __attribute__((vector_size(4 * sizeof(double)))) wide;
    memcpy(&wide, values, sizeof wide);
    return __builtin_convertvector(wide, quad);
}

static inline void tint_draw(const spine_state *state, qs_draw *draw, const spine_attachment *attachment)
{
    const spine_skeleton *skeleton = state->solver.skeleton;
    const double *keyed = &state->solver.pose.values[first_slot_value(skeleton, attachment->slot)];
    const spine_tint *set = &state->list.tints[attachment->slot];
    quad light = to_floats(&keyed[SLOT_LIGHT]), dark = to_floats(&keyed[SLOT_DARK]), own;
    if (set->has_light)
        memcpy(&light, set->light, sizeof set->light);
    if (set->has_dark)
        dark = (quad){ set->dark[0], set->dark[1], set->dark[2] };
    memcpy(&own, attachment->color, sizeof own);
    store_part(draw->color, light * own, 0, 4);
    store_part(draw->dark, dark, 0, 3);
    draw->has_dark = skeleton->slots[attachment->slot].has_dark | set->has_dark;
}

static inline void renew_tint(spine_state *state, uint32_t slot)
{
    const spine_draw_list *list = &state->list;
    int32_t draw = list->outputs[slot].draw;
    if (draw != NONE)
        tint_draw(state, &list->draws[draw], &state->solver.skeleton->attachments[list->slots[slot].attachment]);
}

void qs_spine_tint_draw(spine_state *state, uint32_t slot)
{
    renew_tint(state, slot);
}

static void add_draw(qs_instance *instance, const spine_attachment *attachment, const spine_attachment *clipping)
{
    spine_state *state = instance->state;
    const spine_solver *solver = &state->solver;
    const spine_slot *slot = &solver->skeleton->slots[attachment->slot];
    struct spine_slot_output *outputs = state->list.outputs;
    outputs[attachment->slot].draw = (int32_t)instance->draw_count;
    qs_draw *draw = &state->list.draws[instance->draw_count++];
    draw->mesh = &instance->model->meshes[attachment->mesh_index].info;
    draw->weights = current_weights(solver->skeleton, &solver->pose, attachment);
    draw->mesh_index = attachment->mesh_index;
    draw->first_vertex = instance->vertex_count;
    instance->vertex_count += attachment->geometry.vertex_count;
    draw->slot = slot->name;
    draw->mask = clipping ? outputs[clipping->slot].outline : NULL;
    draw->mask_points = clipping ? clipping->geometry.vertex_count : 0;
    draw->mask_inverse = clipping && clipping->inverse;
    draw->blend = slot->blend;
    tint_draw(state, draw, attachment);

    draw->region = attachment->region;
    draw->frame = NONE;
    if (attachment->sequence.count > 0) {
        int32_t keyed = solver->pose.slots[attachment->slot].frame;
        draw->frame = keyed == NONE ? (int32_t)attachment->sequence.setup : keyed;
        draw->region = name_frame(outputs[attachment->slot].region, attachment, (uint32_t)draw->frame);
    }
}

static void list_anew(qs_instance *instance)
{
    spine_state *state = instance->state;
    spine_draw_list *list = &state->list;
    const spine_solver *solver = &state->solver;
    const spine_skeleton *skeleton = solver->skeleton;
    const spine_attachment *clipping = NULL;
    instance->draw_count = instance->vertex_count = list->outlined.count = 0;
    for (uint32_t place = 0, count = skeleton->slot_count; place < count; place++) {
        uint32_t slot = solver->pose.order[place];
        int32_t shown = solver->pose.slots[slot].attachment;
        bool ends_clip = clipping && clipping->end_slot == (int32_t)slot;
        list->outputs[slot].draw = NONE;
        if (shown != NONE && solver->active[skeleton->slots[slot].bone]) {
            const spine_attachment *attachment = &skeleton->attachments[shown];
            if (is_drawn(attachment)) {
                add_draw(instance, attachment, clipping);
            } else if (attachment->kind == ATTACHMENT_BOUNDING_BOX || attachment->kind == ATTACHMENT_POINT) {
                list->outlined.items[list->outlined.count++] = slot;
            } else if (attachment->kind == ATTACHMENT_CLIPPING && !clipping && attachment->geometry.vertex_count >= 3) {
                list->outlined.items[list->outlined.count++] = slot;
                clipping = attachment;
            }
        }
        if (ends_clip)
            clipping = NULL;
    }
}

static void add_shape(spine_state *state, const spine_attachment *attachment)
{
    const spine_solver *solver = &state->solver;
    const spine_slot *slot = &solver->skeleton->slots[attachment->slot];
    qs_spine_shape *shape = &state->list.shapes[state->list.shape_count++];
    *shape = (qs_spine_shape){
        .kind = QS_SPINE_BOUNDING_BOX,
        .slot = slot->name,
        .name = attachment->geometry.name,
        .points = state->list.outputs[attachment->slot].outline,
        .point_count = attachment->geometry.vertex_count,
    };
    if (attachment->kind == ATTACHMENT_POINT) {
        point heading = along(solver->worlds[slot->bone].axes, direction(attachment->rotation));
        shape->kind = QS_SPINE_POINT;
        shape->angle = (float)(angle_of(heading) * RADIANS_PER_DEGREE);
    }
}

static void trace_outline(spine_state *state, uint32_t slot)
{
    const spine_solver *solver = &state->solver;
    const spine_attachment *attachment = &solver->skeleton->attachments[solver->pose.slots[slot].attachment];
    const qs_weight *weights = current_weights(solver->skeleton, &solver->pose, attachment);
    float *outline = state->list.outputs[slot].outline;
    QS_ASSERT(attachment->geometry.vertex_count <= solver->skeleton->slots[slot].max_outline_points);
    for (uint32_t i = 0; i < attachment->geometry.vertex_count; i++) {
        point vertex = world_vertex(solver->worlds, &attachment->geometry, weights, i);
        outline[2 * i] = (float)vertex[0];
        outline[2 * i + 1] = (float)vertex[1];
    }
    if (attachment->kind != ATTACHMENT_CLIPPING)
        add_shape(state, attachment);
}

void qs_spine_list_draws(qs_instance *instance)
{
    spine_state *state = instance->state;
    spine_draw_list *list = &state->list;
    const spine_skeleton *skeleton = state->solver.skeleton;
    const spine_pose *pose = &state->solver.pose;
    size_t bytes = (size_t)skeleton->slot_count * SLOT_AND_ORDER_BYTES;
    if (!list->is_current || memcmp(list->slots, pose->slots, bytes) != 0) {
        memcpy(list->slots, pose->slots, bytes);
        list_anew(instance);
    } else if (list->tinted || pose->tinted) {
        for (uint32_t i = 0; i < skeleton->tintable.count; i++)
            renew_tint(state, skeleton->tintable.items[i]);
    }
    list->is_current = true;
    list->tinted = pose->tinted;
    list->shape_count = 0;
    for (uint32_t i = 0; i < list->outlined.count; i++)
        trace_outline(state, list->outlined.items[i]);
}
