#include "common/pages.h"

#include <string.h>

#include "common/allocate.h"
#include "common/atlas_search.h"
#include "common/images.h"
#include "common/output.h"

enum { ALPHA_AUTO, ALPHA_STRAIGHT, ALPHA_PREMULTIPLIED };
enum { MAX_REGION_WARNINGS = 10 };

static const char *const alphas[] = { "auto", "straight", "premultiplied", NULL };

static const cli_option option_table[] = {
    { "atlas", CLI_INPUT, offsetof(page_options, atlas), "FILE", .help = "by default the one beside the skeleton" },
    { "alpha", CLI_CHOICE, offsetof(page_options, alpha), NULL,
      "of the atlas's pages; auto takes its word, or in 3.8 looks at the pixels", "auto", .choices = alphas },
    { 0 },
};

const cli_group pages_group = { .title = "Spine", .options = option_table };

static bool load_page(pages *self, uint32_t index, image_shelf *shelf, qs_error *err)
{
    char path[PATH_MAX];
    if (shelf_find(shelf, qs_atlas_page_at(self->atlas, index)->image, path, err))
        self->images[index] = shelf_load(shelf, path, err);
    else
        snprintf(err->file, sizeof err->file, "%.*s", (int)sizeof err->file - 1, self->path);
    return self->images[index] || warn_and_go_on(err, "drawing that page's regions as flat-coloured shapes");
}

bool pages_open(pages *self, const qs_model *model, const char *model_path, const page_options *options,
                cli_list folders, const qs_load_opts *load, qs_error *err)
{
    if (options->atlas)
        snprintf(self->path, sizeof self->path, "%s", options->atlas);
    else if (!find_atlas(model_path, load->root, self->path, err))
        return warn_and_go_on(err, "drawing flat-coloured shapes");
    output_protect(self->path);
    self->atlas = qs_atlas_load(&(qs_source){ .path = self->path }, load, err);
    if (!self->atlas)
        return false;
    self->warned = allocate_zeroed(qs_model_describe(model)->mesh_count, sizeof *self->warned, err);
    self->images = allocate_zeroed(qs_atlas_page_count(self->atlas), sizeof(qs_image *), err);
    image_shelf shelf;
    bool ok = shelf_open(&shelf, folders, self->path, load, err) && self->warned && self->images;
    for (uint32_t i = 0; ok && i < qs_atlas_page_count(self->atlas); i++)
        ok = load_page(self, i, &shelf, err);
    shelf_close(&shelf);
    return ok;
}

/* No premultiplied colour exceeds its alpha, while soft edges in straight alpha nearly always do. A PNG optimiser that
 * reduces the colours breaks the first rule, but only slightly or rarely. */
static bool looks_premultiplied(const qs_image *image)
{
    enum { SLIGHTLY = 16, ONE_IN = 100 };
    uint64_t telling = 0, exceeding = 0; /* the pixels that could exceed their alpha, and those that do */
    const uint8_t *end = image->pixels + (size_t)image->width * image->height * 4;
    for (const uint8_t *pixel = image->pixels; pixel < end; pixel += 4) {
        int allowed = pixel[3] + SLIGHTLY;
        telling += allowed < 255 && (pixel[0] > SLIGHTLY || pixel[1] > SLIGHTLY || pixel[2] > SLIGHTLY);
        exceeding += pixel[0] > allowed || pixel[1] > allowed || pixel[2] > allowed;
    }
    return exceeding * ONE_IN <= telling;
}

static bool is_premultiplied(const page_options *options, const qs_atlas_page *page, const qs_image *image)
{
    if (options->alpha != ALPHA_AUTO)
        return options->alpha == ALPHA_PREMULTIPLIED;
    return page->states_alpha ? page->premultiplied : looks_premultiplied(image);
}

bool pages_upload(pages *self, qs_gl_renderer *renderer, const page_options *options, qs_error *err)
{
    if (!self->atlas)
        return true;
    bool ok = qs_gl_renderer_set_atlas(renderer, self->atlas, err);
    for (uint32_t i = 0; ok && i < qs_atlas_page_count(self->atlas); i++) {
        qs_image *image = self->images[i];
        if (!image)
            continue;
        bool premultiplied = is_premultiplied(options, qs_atlas_page_at(self->atlas, i), image);
        ok = qs_gl_renderer_set_page(renderer, i, image, premultiplied, err);
        qs_image_free(image);
        self->images[i] = NULL;
    }
    return ok;
}

void pages_check_regions(pages *self, const qs_instance *instance)
{
    const qs_draw *draw;
    for (uint32_t i = 0; self->atlas && (draw = qs_instance_draw(instance, i)); i++) {
        if (!draw->region || self->warned[draw->mesh_index] || qs_atlas_find(self->atlas, draw->region))
            continue;
        self->warned[draw->mesh_index] = true;
        if (self->warning_count < MAX_REGION_WARNINGS)
            report_warning("%s: no region is named \"%s\"; drawing a flat-coloured shape", self->path, draw->region);
        else if (self->warning_count == MAX_REGION_WARNINGS)
            report_warning("%s: more regions are missing; if this is the wrong atlas, see --atlas", self->path);
        self->warning_count++;
    }
}

void pages_close(pages *self)
{
    for (uint32_t i = 0; self->images && i < qs_atlas_page_count(self->atlas); i++)
        qs_image_free(self->images[i]);
    free(self->images);
    qs_atlas_free(self->atlas);
    free(self->warned);
}
