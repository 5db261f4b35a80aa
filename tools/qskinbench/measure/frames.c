/* Turns a row's stage into the passes and draws that a device runs. */
#include <stdlib.h>

#include "qskinbench/measure/gpu_row.h"

enum { CHECKED_DRAW_CHARACTERS = 3 }; /* fewer than are checked, so that a draw that starts later is checked too */

typedef struct pass_builder {
    const gpu_row *row;
    pass *pass;
    uint32_t first, end; /* the characters that it draws */
    uint32_t most_a_draw;
    size_t written, room; /* in vertices of the output */
} pass_builder;

static uint32_t at_most(size_t value, size_t limit)
{
    return (uint32_t)(value < limit ? value : limit);
}

static uint32_t characters_a_draw(const pass_builder *b, uint32_t vertices)
{
    const gpu_row *t = b->row;
    if (!is_shared_storage(t->variant.storage) || b->pass->input[0])
        return 1;
    uint32_t most = at_most(b->most_a_draw, MAX_DRAW_INSTANCES / t->size.copies);
    if (b->pass->output)
        most = at_most(most, b->room / vertices / t->size.copies);
    return most ? most : 1;
}

/* Preskinned vertices lie character after character, so that the mesh's indices serve each. Other output is written
 * draw after draw, and a frame that outgrows the buffer writes over its own earlier output, which nothing reads. */
static void place_output(pass_builder *b, draw_call *draw, uint32_t index)
{
    draw_constants *c = &draw->constants;
    if (b->pass->role == ROLE_COMPUTE && (b->row->stage->flags & STAGE_PRESKINS)) {
        c->output_step = b->row->mesh->layout.vertex_count;
        c->output = index * c->output_step + c->first_vertex;
        return;
    }
    size_t count = (size_t)c->vertex_count * draw->instances;
    b->written = b->written + count > b->room ? 0 : b->written;
    c->output = (uint32_t)b->written;
    c->output_step = c->vertex_count;
    b->written += count;
}

static void add_draws(pass_builder *b, const batch *of, handle program)
{
    const gpu_row *t = b->row;
    const layout *l = &t->mesh->layout;
    pass *p = b->pass;
    uint32_t step = characters_a_draw(b, of->vertices.count);
    for (uint32_t i = b->first; i < b->end; i += step) {
        draw_call *draw = APPEND(p->draws, p->draw_count);
        *draw = (draw_call){ .program = program,
                             .palette = is_shared_storage(t->variant.storage) ? 0 : i * l->part_count + of->part,
                             .instances = at_most(step, b->end - i) * t->size.copies,
                             .indices = of->indices,
                             .constants = { .first_vertex = p->input[0] ? i * l->vertex_count : of->vertices.first,
                                            .vertex_count = of->vertices.count,
                                            .first_character = (float)i,
                                            .first_cell = (float)(i - b->first) } };
        if (p->output)
            place_output(b, draw, i);
        /* A driver may skip a draw under rasterizer discard, but it must shade triangles to learn that they have no
         * area. With no indices each vertex is shaded once, where indexed triangles would time the vertex cache too. */
        if (p->role == ROLE_UNSEEN && !p->captured)
            draw->constants.vertex_count = (of->vertices.count + 2) / 3 * 3;
    }
}

/* Programs change least often, then palettes, as an engine would sort its draws. */
static bool add_batches(pass_builder *b, qs_error *err)
{
    const gpu_row *t = b->row;
    const layout *l = &t->mesh->layout;
    const batch whole = { .weights = MAX_WEIGHTS,
                          .vertices = { 0, l->vertex_count },
                          .indices = { 0, l->index_count } };
    variant v = t->variant;
    v.role = b->pass->role;
    v.preskinned = b->pass->input[0] != NULL;
    v.capture = b->pass->captured && !t->scene->device->api->has_feedback;
    FOR_ITEMS (const batch, one, v.preskinned ? &whole : l->batches, v.preskinned ? 1 : l->batch_count) {
        v.weights = one->weights;
        handle program = device_program(t->scene->device, &v, err);
        if (!program)
            return false;
        add_draws(b, one, program);
    }
    return true;
}

static bool add_pass(frame *f, pass_builder b, uint32_t index, bool captured, qs_error *err)
{
    const gpu_row *t = b.row;
    role r = t->stage->passes[index];
    bool preskinned = index > 0 && (t->stage->flags & STAGE_PRESKINS), writes = r == ROLE_COMPUTE || r == ROLE_FEEDBACK;
    uint32_t shadow = r == ROLE_SHADOW ? 1 + (index > 0 && t->stage->passes[index - 1] == ROLE_SHADOW) : 0;
    pass *p = b.pass = APPEND(f->passes, f->pass_count);
    *p = (pass){ .role = r,
                 .captured = captured && !writes,
                 .output = writes ? t->skinned[0] : NULL,
                 .input = { preskinned ? t->skinned[0] : NULL, preskinned && r == ROLE_MOTION ? t->skinned[1] : NULL },
                 .output_floats = output_floats(r, t->variant.tangents),
                 .constants = crowd_constants(&t->crowd, t->scene, shadow, t->size.copies) };
    b.room = t->skinned_room;
    if (p->captured) {
        b.room = (size_t)t->mesh->layout.vertex_count * t->size.instances * t->size.copies;
        p->output = scene_surface(t->scene, BUFFER_CAPTURED, b.room * p->output_floats * sizeof(float), err);
        if (!p->output)
            return false;
    }
    if (r != ROLE_COMPUTE) {
        surface kind = shadow && !captured ? TARGET_SHADOW + shadow - 1 : TARGET_COLOR;
        p->target = scene_surface(t->scene, kind, captured ? 1 : t->crowd.side, err);
        if (!p->target)
            return false;
    }
    return add_batches(&b, err);
}

/* A driver need not send what nothing reads, so a triangle is drawn. Plain uniforms are sent with each draw, and so
 * keep them all. */
static void touch_palettes(frame *f, const gpu_row *t)
{
    pass *p = f->passes;
    frame_cut(f);
    if (sends_with_each_draw(t->variant.storage))
        return;
    p->draws[0] = p->draws[p->draw_count - 1];
    p->draw_count = 1;
}

bool frame_build(frame *f, const gpu_row *t, uint32_t characters, qs_error *err)
{
    *f = (frame){ .mesh = t->mesh->on_device, .palettes = t->palettes };
    for (uint32_t i = 0; i < t->stage->pass_count; i++) {
        uint32_t page = draws_triangles(t->stage->passes[i]) ? t->crowd.columns * t->crowd.columns : characters;
        for (uint32_t first = 0; first < characters; first += page) {
            pass_builder b = { t, .first = first, .end = at_most(first + page, characters), .most_a_draw = page };
            if (!add_pass(f, b, i, false, err))
                return false;
        }
    }
    if (t->stage->flags & STAGE_SKINS_NOTHING)
        touch_palettes(f, t);
    return true;
}

bool frame_build_captured(frame *f, const gpu_row *t, uint32_t index, qs_error *err)
{
    *f = (frame){ .mesh = t->mesh->on_device, .palettes = t->palettes };
    return add_pass(f, (pass_builder){ t, .end = t->size.instances, .most_a_draw = CHECKED_DRAW_CHARACTERS }, index,
                    true, err);
}

void frame_cut(frame *f)
{
    FOR_ITEMS (pass, p, f->passes, f->pass_count)
        FOR_ITEMS (draw_call, draw, p->draws, p->draw_count) {
            draw->instances = 1;
            draw->indices.count = at_most(draw->indices.count, 3);
            draw->constants.vertex_count = p->role == ROLE_UNSEEN ? 3 : 1;
        }
}

void frame_release(frame *f)
{
    FOR_ITEMS (pass, p, f->passes, f->pass_count)
        free(p->draws);
    free(f->passes);
    *f = (frame){ 0 };
}
