/* MD5 and .qsk meshes: lit, with a depth test. Nothing is culled, as flags and grills are single sheets. */
#include "gl/render/renderer.h"

bool qs_draw_lit(const qs_pass *pass)
{
    glEnable(GL_DEPTH_TEST);
    glDepthFunc(GL_LESS);
    glDisable(GL_BLEND);
    glDisable(GL_CULL_FACE);
    glFrontFace(GL_CW);
    bool ok = true;
    const qs_draw *draw;
    for (uint32_t i = 0; ok && (draw = qs_instance_draw(pass->instance, i)); i++) {
        const qs_surface *surface = &pass->renderer->surfaces[draw->mesh_index];
        glBindTexture(GL_TEXTURE_2D, surface->texture);
        ok = qs_pass_use(pass, surface->look) != 0;
        if (ok)
            qs_pass_draw_mesh(pass, draw);
    }
    glFrontFace(GL_CCW);
    glDisable(GL_DEPTH_TEST);
    return ok;
}
