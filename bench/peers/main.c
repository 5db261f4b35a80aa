/* Times libqskin beside Ogre, Assimp and plain cglm loops: peers MODELS OUT.json [SECTION] */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "peers.h"

static section *sections;

void add_section(section *added)
{
    section **at = &sections;
    while (*at && (*at)->order <= added->order)
        at = &(*at)->next;
    added->next = *at;
    *at = added;
}

/* Extensions may be in any case. */
#define MESH "*.[mM][dD]5[mM][eE][sS][hH]"
#define GLB "*.[gG][lL][bB]"
#define GLTF "*.[gG][lL][tT][fF]"
#define CLIP "*.[mM][dD]5[aA][nN][iI][mM]"

static void find_files(glob_t *found, const char *folder, const char *pattern, int flags)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", folder, pattern);
    glob(path, flags, NULL, found);
}

/* Takes the largest clip in the mesh's folder that fits it. */
static peer_model open_model(const char *mesh)
{
    char *folder = realpath(mesh, NULL);
    require(folder, "cannot find %s", mesh);
    *strrchr(folder, '/') = '\0';
    const char *slash = strrchr(folder, '/');
    peer_model s = {
        slash ? slash + 1 : folder, { { .path = mesh } }, 1, NULL, strcasecmp(strrchr(mesh, '.'), ".md5mesh") != 0
    };
    qs_load_opts opts = QS_LOAD_DEFAULTS;
    opts.flags = QS_LOAD_STRETCH;
    qs_error err;
    s.model = qs_model_load(s.sources, 1, &opts, &err);
    if (!s.model)
        printf("%s is left out: %s\n", mesh, err.message);
    if (!s.model || s.is_gltf)
        return s;
    glob_t clips = { 0 };
    find_files(&clips, folder, CLIP, 0);
    for (size_t i = 0; i < clips.gl_pathc; i++) {
        qs_source pair[] = { { .path = mesh }, { .path = clips.gl_pathv[i] } };
        qs_model *model = qs_model_load(pair, 2, NULL, NULL);
        const qs_clip *best = qs_model_clip(s.model, 0);
        bool better = model && (!best || qs_model_clip(model, 0)->frame_count > best->frame_count);
        qs_model_free(better ? s.model : model);
        if (better)
            s = (peer_model){ s.name, { pair[0], pair[1] }, 2, model, false };
    }
    return s;
}

int main(int argc, char **argv)
{
    require(argc == 3 || argc == 4, "usage: peers MODELS OUT.json [SECTION]");
    setvbuf(stdout, NULL, _IOLBF, 0);
    glob_t meshes = { 0 };
    const char *const patterns[] = { MESH, GLB, GLTF, "*/" MESH, "*/" GLB, "*/" GLTF };
    for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++)
        find_files(&meshes, argv[1], patterns[i], i ? GLOB_APPEND : 0);
    require(meshes.gl_pathc > 0, "there is no .md5mesh, .glb or .gltf in %s, nor in its folders", argv[1]);
    peer_model *models = allocate(meshes.gl_pathc, sizeof *models);
    size_t count = 0;
    for (size_t i = 0; i < meshes.gl_pathc; i++) {
        models[count] = open_model(meshes.gl_pathv[i]);
        count += models[count].model && qs_model_describe(models[count].model)->max_vertices;
    }
    bool ran = false;
    for (const section *s = sections; s; s = s->next) {
        if (argc == 4 && strcmp(argv[3], s->name) != 0)
            continue;
        ran = true;
        printf("\n%s\n", s->heading);
        for (size_t i = 0; s->for_each_model && i < count; i++)
            s->for_each_model(&models[i]);
        if (s->once)
            s->once();
    }
    for (const section *s = sections; !ran && s; s = s->next)
        printf("%s\n", s->name);
    require(ran, "SECTION must be one of those above");
    write_rows(argv[2]);
    return 0;
}
