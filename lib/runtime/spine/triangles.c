/* From an instance's draw list to triangles that are ready to draw. The caller's buffers are only ever written, so they
 * may be mapped from a GPU. What does not fit in them is still counted. */
#include "runtime/base/error.h"
#include "runtime/spine/atlas.h"
#include "runtime/spine/clipping.h"
#include "runtime/spine/pose/animator.h"

/* One call tests a polygon against a mask's edge at most this many times. That takes about a second, and is far more
 * than any real skeleton needs. */
#define MOST_EDGE_TESTS (1 << 29)
/* A mesh whose UVs overhang its trimmed image by no more than this does so only by rounding, and is not cut. */
#define TRIM_SLACK 1e-5f

enum { QUAD_CORNERS = 4 };

/* Where a draw's image is. */
typedef struct placement {
    const qs_atlas_region *region;           /* NULL if it has none */
    float origin[2], along_u[2], along_v[2]; /* from the mesh's UVs to those of the page */
    float low[2], high[2];                   /* the mesh's UVs that trimming kept; infinite on an untrimmed side */
} placement;

typedef struct builder {
    const qs_spine_job *job;
    const affine *worlds;
    uint64_t vertex_count, index_count;
    uint32_t batch_count;
    qs_spine_batch batch; /* the last one */
    spine_masking masking;

    /* The draw in hand. */
    const qs_draw *draw;
    placement place;
    qs_spine_vertex tinted;
    bool is_quad;
    float quad[QUAD_CORNERS][CORNER_VALUES];
} builder;

static void find_kept_part(placement *place)
{
    const qs_atlas_region *region = place->region;
    double full[2] = { region->full_width, region->full_height }, kept[2] = { region->width, region->height };
    double before[2] = { region->left, full[1] - kept[1] - region->bottom };
    for (int axis = 0; axis < 2; axis++) {
        if (before[axis] > 0)
            place->low[axis] = (float)(before[axis] / full[axis]) - TRIM_SLACK;
        if (before[axis] + kept[axis] < full[axis])
            place->high[axis] = (float)((before[axis] + kept[axis]) / full[axis]) + TRIM_SLACK;
    }
}

static placement find_placement(const qs_spine_job *job, const qs_draw *draw)
{
    placement place = { NULL, { 0, 0 }, { 1, 0 }, { 0, 1 }, { -INFINITY, -INFINITY }, { INFINITY, INFINITY } };
    const qs_atlas_region *region = job->atlas && draw->region ? qs_atlas_find(job->atlas, draw->region) : NULL;
    const uint32_t *given = region && job->page_sizes ? &job->page_sizes[2 * (size_t)region->page] : NULL;
    if (!region || (given && !(given[0] && given[1])))
        return place;
    place.region = region;
    find_kept_part(&place);
    qs_atlas_map(region, place.origin, place.origin);
    qs_atlas_map(region, place.along_u, place.along_u);
    qs_atlas_map(region, place.along_v, place.along_v);
    const qs_atlas_page *page = &job->atlas->pages[region->page];
    const uint32_t stated[2] = { page->width, page->height };
    for (int axis = 0; axis < 2; axis++) {
        float pixel = 1 / (float)(stated[axis] || !given ? stated[axis] : given[axis]);
        place.along_u[axis] = (place.along_u[axis] - place.origin[axis]) * pixel;
        place.along_v[axis] = (place.along_v[axis] - place.origin[axis]) * pixel;
        place.origin[axis] *= pixel;
    }
    return place;
}

static uint8_t to_byte(float level)
{
    return (uint8_t)((level < 1 ? level > 0 ? level : 0 : 1) * 255 + 0.5f);
}

static qs_spine_vertex find_tint(const qs_draw *draw)
{
    float alpha = draw->color[3];
    qs_spine_vertex vertex = { .color[3] = to_byte(alpha) };
    for (int channel = 0; channel < 3; channel++) {
        vertex.color[channel] = to_byte(draw->color[channel] * alpha);
        vertex.dark[channel] = draw->has_dark ? to_byte(draw->dark[channel] * alpha) : 0;
    }
    return vertex;
}

static inline void get_corner(const builder *self, uint32_t vertex, float corner[CORNER_VALUES])
{
    if (self->is_quad) {
        memcpy(corner, self->quad[vertex], sizeof *self->quad);
        return;
    }
    const qs_mesh *mesh = self->draw->mesh;
    point position = world_vertex(self->worlds, mesh, self->draw->weights, vertex);
    corner[CORNER_X] = (float)position[0];
    corner[CORNER_Y] = (float)position[1];
    memcpy(&corner[CORNER_U], &mesh->uvs[2 * (size_t)vertex], sizeof(float[2]));
}

/* A region attachment shrinks to what trimming kept, which is cheaper than cutting it. */
static void shrink_quad(builder *self)
{
    float positions[QUAD_CORNERS][3] = { { 0 } }, uvs[QUAD_CORNERS][2];
    for (uint32_t i = 0; i < QUAD_CORNERS; i++) {
        get_corner(self, i, self->quad[i]);
        memcpy(positions[i], self->quad[i], sizeof(float[2]));
    }
    qs_atlas_trim_quad(self->place.region, (float *)positions, (float *)uvs);
    for (uint32_t i = 0; i < QUAD_CORNERS; i++) {
        memcpy(&self->quad[i][CORNER_X], positions[i], sizeof(float[2]));
        memcpy(&self->quad[i][CORNER_U], uvs[i], sizeof(float[2]));
    }
    self->is_quad = true;
}

static inline void add_vertex(builder *self, const float corner[CORNER_VALUES])
{
    const placement *place = &self->place;
    qs_spine_vertex vertex = self->tinted;
    for (int axis = 0; axis < 2; axis++) {
        vertex.position[axis] = corner[CORNER_X + axis];
        vertex.uv[axis] =
            place->origin[axis] + place->along_u[axis] * corner[CORNER_U] + place->along_v[axis] * corner[CORNER_V];
    }
    if (self->vertex_count < self->job->max_vertices)
        self->job->vertices[self->vertex_count] = vertex;
    self->vertex_count++;
}

static void add_triangles(builder *self, uint64_t first_vertex, const uint32_t *corners, uint32_t count)
{
    size_t index_count = 3 * (size_t)count;
    if (self->index_count + index_count <= self->job->max_indices) {
        uint32_t *out = &self->job->indices[self->index_count];
        for (size_t i = 0; i < index_count; i++)
            out[i] = (uint32_t)first_vertex + corners[i];
    }
    self->index_count += index_count;
}

static void add_polygon(void *user, const spine_polygon *polygon)
{
    builder *self = user;
    for (uint32_t i = 2; i < polygon->count; i++)
        add_triangles(self, self->vertex_count, (const uint32_t[]){ 0, i - 1, i }, 1);
    for (uint32_t i = 0; i < polygon->count; i++)
        add_vertex(self, polygon->corners[i]);
}

/* Beyond the trimmed sides of an image lie other regions of its page. Returns whether it cut anything off. */
static bool trim(const placement *place, spine_polygon *polygon)
{
    bool cut = false;
    for (int axis = 0; axis < 2; axis++) {
        cut |= qs_spine_cut_at(polygon, CORNER_U + axis, place->low[axis], 1);
        cut |= qs_spine_cut_at(polygon, CORNER_U + axis, place->high[axis], -1);
    }
    return cut;
}

/* A triangle that shows whole shares the mesh's vertices, and any other gets its own. */
static void add_cut_triangles(builder *self, uint64_t first_vertex, bool overhangs)
{
    const qs_mesh *mesh = self->draw->mesh;
    for (uint32_t triangle = 0; triangle < mesh->triangle_count; triangle++) {
        const uint32_t *corners = &mesh->triangles[3 * (size_t)triangle];
        spine_polygon polygon;
        polygon.count = 3;
        for (int i = 0; i < 3; i++)
            get_corner(self, corners[i], polygon.corners[i]);
        bool is_trimmed = overhangs && trim(&self->place, &polygon);
        if (polygon.count < 3 || (self->draw->mask && qs_spine_mask_polygon(&self->masking, &polygon) != COVER_SHOWN))
            continue;
        if (is_trimmed)
            add_polygon(self, &polygon);
        else
            add_triangles(self, first_vertex, corners, 1);
    }
}

static void add_mesh(builder *self)
{
    const qs_mesh *mesh = self->draw->mesh;
    const placement *place = &self->place;
    uint64_t first_vertex = self->vertex_count, first_index = self->index_count;
    bool overhangs = false;
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        float corner[CORNER_VALUES];
        get_corner(self, i, corner);
        add_vertex(self, corner);
        overhangs |= (corner[CORNER_U] < place->low[0]) | (corner[CORNER_U] > place->high[0]) |
                     (corner[CORNER_V] < place->low[1]) | (corner[CORNER_V] > place->high[1]);
    }
    if (overhangs || self->draw->mask)
        add_cut_triangles(self, first_vertex, overhangs);
    else
        add_triangles(self, first_vertex, mesh->triangles, mesh->triangle_count);
    if (self->index_count == first_index)
        self->vertex_count = first_vertex;
}

/* Puts the indices from `first_index` on into the last batch, or into a new one. */
static void add_to_batch(builder *self, uint32_t draw_index, uint64_t first_index)
{
    int32_t page = self->place.region ? (int32_t)self->place.region->page : QS_SPINE_NO_PAGE;
    qs_spine_batch *batch = &self->batch;
    if (!self->batch_count || page == QS_SPINE_NO_PAGE || page != batch->page || self->draw->blend != batch->blend) {
        *batch = (qs_spine_batch){ page, self->draw->blend, (uint32_t)first_index, 0, draw_index };
        self->batch_count++;
    }
    batch->index_count = (uint32_t)self->index_count - batch->first_index;
    if (self->batch_count <= self->job->max_batches)
        self->job->batches[self->batch_count - 1] = *batch;
}

static void add_draw(builder *self, const qs_instance *instance, uint32_t index)
{
    const qs_draw *draw = self->draw = self->masking.draw = &instance->draws[index];
    self->tinted = find_tint(draw);
    if (!self->tinted.color[3])
        return;
    self->place = find_placement(self->job, draw);
    self->is_quad = false;
    if (self->place.region && qs_spine_mesh_is_quad(instance->model, draw->mesh_index))
        shrink_quad(self);
    uint64_t first_index = self->index_count;
    add_mesh(self);
    if (self->index_count > first_index)
        add_to_batch(self, index, first_index);
}

static bool check_job(const qs_instance *instance, const qs_spine_job *job, qs_error *err)
{
    if (!(instance->model->info.flags & QS_MODEL_PLANAR))
        return qs_fail(err, QS_ERR_ARGUMENT, "this is not a Spine skeleton");
    if ((job->max_vertices && !job->vertices) || (job->max_indices && !job->indices) ||
        (job->max_batches && !job->batches))
        return qs_fail(err, QS_ERR_ARGUMENT, "the job gives room in a buffer that is NULL");
    for (uint32_t i = 0; job->atlas && !job->page_sizes && i < job->atlas->page_count; i++) {
        const qs_atlas_page *page = &job->atlas->pages[i];
        if (!page->width || !page->height)
            return qs_fail(err, QS_ERR_ARGUMENT, "the atlas does not state the size of %.100s, so give page_sizes",
                           page->image);
    }
    return true;
}

bool qs_spine_triangles(const qs_instance *instance, const qs_spine_job *given, qs_spine_counts *counts, qs_error *err)
{
    qs_spine_job job = QS_SPINE_JOB_DEFAULTS;
    *counts = (qs_spine_counts){ 0 };
    if (!qs_read_opts(&job, sizeof job, given, err) || !check_job(instance, &job, err))
        return false;
    builder self = { .job = &job, .worlds = ((const spine_state *)instance->state)->solver.worlds };
    self.masking = (spine_masking){ NULL, add_polygon, &self, MOST_EDGE_TESTS };
    for (uint32_t i = 0; i < instance->draw_count; i++)
        add_draw(&self, instance, i);
    if (self.masking.tests_left < 0 || self.vertex_count > INT32_MAX || self.index_count > INT32_MAX)
        return qs_fail(err, QS_ERR_UNSUPPORTED, "the clipping attachments are too intricate; give them fewer vertices");
    *counts = (qs_spine_counts){ (uint32_t)self.vertex_count, (uint32_t)self.index_count, self.batch_count };
    return (counts->vertices <= job.max_vertices && counts->indices <= job.max_indices &&
            counts->batches <= job.max_batches) ||
           qs_fail(err, QS_ERR_LIMIT, "this frame needs room for %u vertices, %u indices and %u batches",
                   counts->vertices, counts->indices, counts->batches);
}
