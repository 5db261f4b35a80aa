/* MD5 and .qsk meshes: lit, with a depth test. */
#include "gl/render/renderer.h"

static bool draw_meshes(const qs_pass *pass, GLenum left_out)
{
    glCullFace(left_out);
    const qs_draw *draw;
    for (uint32_t i = 0; (draw = qs_instance_draw(pass->instance, i)); i++) {
        const qs_surface *surface = &pass->renderer->surfaces[draw->mesh_index];
        glBindTexture(GL_TEXTURE_2D, surface->texture);
        if (!qs_pass_use(pass, surface->look))
            return false;
        qs_pass_draw_mesh(pass, draw);
    }
    return true;
}

/* Back faces are drawn too, as flags and grills are single sheets. They come last, so that most fail the depth test
 * before they are shaded, and so that the front wins where an exporter has doubled a sheet. */
bool qs_draw_lit(const qs_pass *pass)
{
    glEnable(GL_DEPTH_TEST);
    glDepthFunc(GL_LESS);
    glDisable(GL_BLEND);
    glEnable(GL_CULL_FACE);
    glFrontFace(GL_CW);
    bool ok = draw_meshes(pass, GL_BACK) && draw_meshes(pass, GL_FRONT);
    glCullFace(GL_BACK);
    glFrontFace(GL_CCW);
    glDisable(GL_CULL_FACE);
    glDisable(GL_DEPTH_TEST);
    return ok;
}
