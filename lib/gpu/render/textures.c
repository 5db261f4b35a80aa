/* Images on the device: a lit mesh's texture, and an atlas's pages. */
#include "gpu/render/renderer.h"

static bool is_opaque(const qs_image *image)
{
    for (size_t at = 3; at < (size_t)image->width * image->height * 4; at += 4) {
        if (image->pixels[at] != 255)
            return false;
    }
    return true;
}

/* Filtering straight alpha would mix in the colour of unseen texels, which shows as a dark fringe. */
static const uint8_t *premultiply(const qs_image *image, qs_arena *arena, qs_error *err)
{
    size_t pixel_count = (size_t)image->width * image->height;
    uint8_t *pixels = qs_arena_alloc(arena, pixel_count, 4, err);
    for (size_t at = 0; pixels && at < pixel_count * 4; at += 4) {
        pixels[at + 3] = image->pixels[at + 3];
        for (size_t c = 0; c < 3; c++)
            pixels[at + c] = (uint8_t)((image->pixels[at + c] * pixels[at + 3] + 127) / 255);
    }
    return pixels;
}

static void set_filters(GLint minifying, GLint magnifying)
{
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, minifying);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, magnifying);
}

static bool check_image(const qs_image *image, qs_error *err)
{
    if (!image || !image->pixels || !image->width || !image->height)
        return qs_fail(err, QS_ERR_ARGUMENT, "the image has no pixels");
    uint32_t largest = (uint32_t)qs_gl_integer(GL_MAX_TEXTURE_SIZE);
    if (image->width > largest || image->height > largest)
        return qs_fail(err, QS_ERR_DEVICE, "this device takes images of at most %u pixels a side, not %ux%u", largest,
                       image->width, image->height);
    return true;
}

GLuint qs_renderer_upload(qs_gl_renderer *renderer, const qs_image *image, bool as_it_is, qs_error *err)
{
    if (!check_image(image, err))
        return 0;
    qs_arena scratch = { 0 };
    const uint8_t *pixels = as_it_is || is_opaque(image) ? image->pixels : premultiply(image, &scratch, err);
    GLuint *texture = pixels ? qs_vector_extend(&renderer->textures, 1, sizeof *texture, err) : NULL;
    if (texture) {
        glGenTextures(1, texture);
        glActiveTexture(GL_TEXTURE0);
        glBindTexture(GL_TEXTURE_2D, *texture);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, (GLsizei)image->width, (GLsizei)image->height, 0, GL_RGBA,
                     GL_UNSIGNED_BYTE, pixels);
        set_filters(GL_LINEAR, GL_LINEAR);
    }
    qs_arena_release(&scratch);
    return texture && qs_gl_check("uploading an image", err) ? *texture : 0;
}

static bool check_meshes(const qs_gl_renderer *renderer, const uint32_t *meshes, size_t mesh_count, qs_error *err)
{
    if (qs_model_is_planar(renderer->model))
        return qs_fail(err, QS_ERR_ARGUMENT, "a 2D model takes its images from an atlas");
    for (size_t i = 0; i < mesh_count; i++) {
        if (!qs_model_mesh(renderer->model, meshes[i]))
            return qs_fail(err, QS_ERR_ARGUMENT, "the model has no mesh %u", meshes[i]);
    }
    return true;
}

bool qs_gl_renderer_set_texture(qs_gl_renderer *renderer, const uint32_t *meshes, size_t mesh_count,
                                const qs_image *image, qs_error *err)
{
    if (!check_meshes(renderer, meshes, mesh_count, err) || !check_image(image, err))
        return false;
    /* Premultiplying loses the colour of clear texels, which a material that ignores alpha shows. So an image with
     * alpha may be needed in both forms. */
    bool translucent = !is_opaque(image);
    GLuint textures[2] = { 0 };
    for (size_t i = 0; i < mesh_count; i++) {
        bool has_alpha =
            translucent && qs_material_uses_alpha(qs_material_of(qs_model_mesh(renderer->model, meshes[i])));
        if (!textures[has_alpha]) {
            textures[has_alpha] = qs_renderer_upload(renderer, image, !has_alpha, err);
            if (!textures[has_alpha])
                return false;
            glGenerateMipmap(GL_TEXTURE_2D);
        }
        renderer->surfaces[meshes[i]].texture = textures[has_alpha];
        renderer->surfaces[meshes[i]].has_alpha = has_alpha;
    }
    return qs_gl_check("uploading a texture", err);
}

bool qs_gl_renderer_set_emissive(qs_gl_renderer *renderer, const uint32_t *meshes, size_t mesh_count,
                                 const qs_image *image, qs_error *err)
{
    GLuint texture =
        check_meshes(renderer, meshes, mesh_count, err) ? qs_renderer_upload(renderer, image, true, err) : 0;
    if (!texture)
        return false;
    glGenerateMipmap(GL_TEXTURE_2D);
    for (size_t i = 0; i < mesh_count; i++) {
        const qs_mesh *mesh = qs_model_mesh(renderer->model, meshes[i]);
        qs_surface *surface = &renderer->surfaces[meshes[i]];
        if (!qs_material_emits(qs_material_of(mesh)))
            continue;
        surface->emissive_texture = texture;
        if (!surface->emissive_uvs)
            glGenBuffers(1, &surface->emissive_uvs);
        glBindBuffer(GL_ARRAY_BUFFER, surface->emissive_uvs);
        glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(mesh->vertex_count * sizeof(float[2])),
                     qs_mesh_uvs(mesh, mesh->surface->maps[QS_MAP_EMISSIVE].uv_set), GL_STATIC_DRAW);
    }
    return qs_gl_check("uploading an emissive image", err);
}

bool qs_gl_renderer_set_atlas(qs_gl_renderer *renderer, const qs_atlas *atlas, qs_error *err)
{
    if (!atlas || !qs_model_is_planar(renderer->model))
        return qs_fail(err, QS_ERR_ARGUMENT, "setting an atlas needs one, and a 2D model");
    uint32_t count = qs_atlas_page_count(atlas);
    renderer->pages = qs_arena_zalloc(&renderer->arena, count, sizeof *renderer->pages, err);
    renderer->frame.page_sizes = renderer->page_sizes =
        qs_arena_zalloc(&renderer->arena, count, sizeof(uint32_t[2]), err);
    renderer->frame.atlas = renderer->pages && renderer->page_sizes ? atlas : NULL;
    return renderer->frame.atlas != NULL;
}

/* Pages get no mipmaps, whose texels would mix neighbouring regions. */
bool qs_gl_renderer_set_page(qs_gl_renderer *renderer, uint32_t page, const qs_image *image, bool premultiplied,
                             qs_error *err)
{
    const qs_atlas_page *stated = renderer->frame.atlas ? qs_atlas_page_at(renderer->frame.atlas, page) : NULL;
    if (!stated)
        return qs_fail(err, QS_ERR_ARGUMENT, "the renderer has no atlas with a page %u", page);
    GLuint texture = qs_renderer_upload(renderer, image, premultiplied, err);
    if (!texture)
        return false;
    if (stated->nearest)
        set_filters(GL_NEAREST, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, stated->repeat_x ? GL_REPEAT : GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, stated->repeat_y ? GL_REPEAT : GL_CLAMP_TO_EDGE);
    renderer->pages[page] = texture;
    renderer->page_sizes[2 * (size_t)page] = image->width;
    renderer->page_sizes[2 * (size_t)page + 1] = image->height;
    return true;
}
