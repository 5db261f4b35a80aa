/* qs_spine_triangles. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "figure.h"

#define BOX "{'width':4,'height':2}"

enum { ROOM = 60000, BATCH_ROOM = 8 };

static qs_spine_vertex vertices[ROOM];
static uint32_t indices[ROOM];
static qs_spine_batch batches[BATCH_ROOM];
static qs_spine_counts counts;

static qs_spine_job roomy_job(const qs_atlas *atlas)
{
    return (qs_spine_job){ sizeof(qs_spine_job), ROOM, ROOM, BATCH_ROOM, vertices, indices, batches, atlas, NULL };
}

static qs_atlas *atlas_of(const char *text)
{
    qs_source source = text_source("atlas", text);
    return qs_atlas_load(&source, NULL, NULL);
}

/* How many triangles hold the point. Sets `uv` from the last of them. */
static int cover_at(double x, double y, double uv[2])
{
    int cover = 0;
    for (const uint32_t *corners = indices; corners < indices + counts.indices; corners += 3) {
        double areas[3];
        for (int i = 0; i < 3; i++) {
            assert_in_range(corners[i], 0, counts.vertices - 1);
            const float *a = vertices[corners[(i + 1) % 3]].position, *b = vertices[corners[(i + 2) % 3]].position;
            areas[i] = (a[0] - x) * (b[1] - y) - (a[1] - y) * (b[0] - x);
        }
        if (!(areas[0] * areas[1] > 0 && areas[0] * areas[2] > 0))
            continue;
        cover++;
        for (int axis = 0; axis < 2; axis++)
            uv[axis] = (areas[0] * vertices[corners[0]].uv[axis] + areas[1] * vertices[corners[1]].uv[axis] +
                        areas[2] * vertices[corners[2]].uv[axis]) /
                       (areas[0] + areas[1] + areas[2]);
    }
    return cover;
}

static void neighbours_share_a_batch_and_nothing_overflows(void **state)
{
    (void)state;
    load("4.2", "'bones':[{'name':'root','x':10}],'slots':["
                "{'name':'a','bone':'root','attachment':'one','color':'ff336680','dark':'00ff66'},"
                "{'name':'b','bone':'root','attachment':'two','color':'ffffff00'},"
                "{'name':'c','bone':'root','attachment':'one'},{'name':'d','bone':'root','attachment':'two'},"
                "{'name':'e','bone':'root','attachment':'two','blend':'screen'},"
                "{'name':'f','bone':'root','attachment':'lost'},{'name':'g','bone':'root','attachment':'lost'}],"
                "'skins':[{'name':'default','attachments':{'a':{'one':" BOX "},'b':{'two':" BOX "},'c':{'one':" BOX "},"
                "'d':{'two':" BOX "},'e':{'two':" BOX "},'f':{'lost':" BOX "},'g':{'lost':" BOX "}}}]");
    qs_atlas *atlas = atlas_of("1.png\nsize:8,4\none\nbounds:2,1,4,2\n\n2.png\ntwo\nbounds:4,0,4,2\n");
    qs_spine_job job = roomy_job(atlas);
    qs_error err;
    assert_false(qs_spine_triangles(figure, &job, &counts, &err));
    assert_non_null(strstr(err.message, "page_sizes"));
    job.page_sizes = (const uint32_t[]){ 80, 40, 16, 2 };
    assert_true(qs_spine_triangles(figure, &job, &counts, NULL));
    const qs_spine_batch want[] = { { 0, QS_BLEND_NORMAL, 0, 12, 0 },
                                    { 1, QS_BLEND_NORMAL, 12, 6, 3 },
                                    { 1, QS_BLEND_SCREEN, 18, 6, 4 },
                                    { QS_SPINE_NO_PAGE, QS_BLEND_NORMAL, 24, 6, 5 },
                                    { QS_SPINE_NO_PAGE, QS_BLEND_NORMAL, 30, 6, 6 } };
    assert_true(counts.vertices == 24 && counts.indices == 36 && counts.batches == 5);
    assert_memory_equal(batches, want, sizeof want);
    const qs_spine_vertex first = { { 8, -1 }, { 0.25f, 0.75f }, { 128, 26, 51, 128 }, { 0, 128, 51, 0 } };
    assert_memory_equal(vertices, &first, sizeof first);
    assert_near(vertices[8 + 2].uv[0], 0.5, 1e-6);

    for (int short_one = 0; short_one < 4; short_one++) {
        job.max_vertices = 24 - (short_one == 0);
        job.max_indices = 36 - (short_one == 1);
        job.max_batches = 5 - (short_one == 2);
        vertices[job.max_vertices].uv[0] = -7;
        indices[job.max_indices] = batches[job.max_batches].first_draw = 777;
        assert_int_equal(qs_spine_triangles(figure, &job, &counts, &err), short_one == 3);
        assert_true(err.code == QS_ERR_LIMIT && counts.vertices == 24 && counts.indices == 36 && counts.batches == 5);
        assert_true(vertices[job.max_vertices].uv[0] == -7 && indices[job.max_indices] == 777 &&
                    batches[job.max_batches].first_draw == 777);
    }
    qs_atlas_free(atlas);
}

/* A square mesh from 0 to 8, whose image keeps only x from 2 to 7 and y from 1 to 5. */
static void a_mesh_is_cut_where_it_overhangs_its_trimmed_image(void **state)
{
    (void)state;
    load("4.2", "'bones':[" ROOT "],'slots':[{'name':'a','bone':'root','attachment':'m'}],'skins':[{'name':'default',"
                "'attachments':{'a':{'m':{'type':'mesh','uvs':[0,1,1,1,1,0,0,0],'triangles':[0,1,2,0,2,3],"
                "'vertices':[0,0,8,0,8,8,0,8]}}}}]");
    qs_atlas *atlas = atlas_of("1.png\nsize:10,10\nm\nbounds:3,3,5,4\noffsets:2,1,8,8\n");
    qs_spine_job job = roomy_job(atlas);
    assert_true(qs_spine_triangles(figure, &job, &counts, NULL));
    for (int cell = 0; cell < 64; cell++) {
        int column = cell % 8, row = cell / 8;
        double x = column + 0.3, y = row + 0.6, uv[2] = { (x + 1) / 10, (8 - y) / 10 };
        assert_int_equal(cover_at(x, y, uv), x > 2 && x < 7 && y > 1 && y < 5);
        assert_near(uv[0], (x + 1) / 10, 1e-6);
        assert_near(uv[1], (8 - y) / 10, 1e-6);
    }
    qs_atlas_free(atlas);
}

static double next_random(uint32_t *seed)
{
    *seed = *seed * 1664525 + 1013904223;
    return (*seed >> 8) / 16777216.0;
}

/* By the angle that the outline sweeps round the point, which is not how the library finds out. */
static bool winds_oddly(const qs_draw *draw, double x, double y)
{
    double swept = 0;
    for (size_t i = 0; i < draw->mask_points; i++) {
        const float *a = &draw->mask[2 * i], *b = &draw->mask[2 * ((i + 1) % draw->mask_points)];
        swept += remainder(atan2(b[1] - y, b[0] - x) - atan2(a[1] - y, a[0] - x), 2 * M_PI);
    }
    return lround(swept / (2 * M_PI)) % 2 != 0;
}

/* Stars of either winding, and tangles whose corners lie on a coarse grid, so that they repeat and line up. */
static void load_random_mask(uint32_t *seed, int corners, bool tangled, bool inverse)
{
    char outline[3000] = "";
    for (int i = 0; i < corners; i++) {
        double angle = (corners % 2 ? 2 : -2) * M_PI * i / corners, radius = 2 + 10 * next_random(seed);
        double x = tangled ? 5 * floor(5 * next_random(seed)) - 10 : radius * cos(angle);
        double y = tangled ? 5 * floor(5 * next_random(seed)) - 10 : radius * sin(angle);
        snprintf(outline + strlen(outline), sizeof outline - strlen(outline), "%s%.3f,%.3f", i ? "," : "", x, y);
    }
    load("4.3",
         "'bones':[" ROOT "],'slots':[{'name':'m','bone':'root','attachment':'m'},"
         "{'name':'a','bone':'root','attachment':'a'}],'skins':[{'name':'default','attachments':{"
         "'m':{'m':{'type':'clipping','end':'a','inverse':%s,'vertexCount':%d,'vertices':[%s]}},"
         "'a':{'a':{'width':20,'height':20}}}}]",
         inverse ? "true" : "false", corners, outline);
}

static void any_mask_leaves_each_point_once_or_not_at_all(void **state)
{
    (void)state;
    static const int corner_counts[] = { 3, 4, 7, 12, 25, 150 };
    uint32_t seed = 1;
    for (int trial = 0; trial < 44; trial++) {
        bool inverse = trial % 2, tangled = trial >= 24;
        load_random_mask(&seed, corner_counts[trial / 2 % (tangled ? 4 : 6)], tangled, inverse);
        qs_spine_job job = roomy_job(NULL);
        assert_true(qs_spine_triangles(figure, &job, &counts, NULL));
        for (int i = 0; i < 300; i++) {
            double x = 22 * next_random(&seed) - 11, y = 22 * next_random(&seed) - 11, uv[2];
            bool shows = fabs(x) < 10 && fabs(y) < 10 && winds_oddly(draw_of("a"), x, y) != inverse;
            assert_int_equal(cover_at(x, y, uv), shows);
            if (shows)
                assert_near(hypot(uv[0] - (x + 10) / 20, uv[1] - (10 - y) / 20), 0, 1e-5);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(neighbours_share_a_batch_and_nothing_overflows),
        cmocka_unit_test(a_mesh_is_cut_where_it_overhangs_its_trimmed_image),
        cmocka_unit_test(any_mask_leaves_each_point_once_or_not_at_all),
    };
    return cmocka_run_group_tests(tests, NULL, unload);
}
