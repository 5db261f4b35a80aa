/* Times libqskin beside Ogre, Assimp and plain cglm loops: peers MODELS OUT.json [SECTION] */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "peers.h"

typedef struct section {
    const char *name, *heading;
    void (*for_each_model)(const subject *s);
    void (*once)(void);
} section;

#define PEER_COLUMNS "job          peer        input       qskin ns   peer ns  per     speed-up"

static const section SECTIONS[] = {
    { "skin", PEER_COLUMNS, bench_skinning, bench_random_skinning },
    { "pose", PEER_COLUMNS, bench_posing, NULL },
    { "load", PEER_COLUMNS, bench_loading, NULL },
    { "kernels", "Our kernels and their floors, in ns a vertex\ninput      kernel       quaternion   matrix",
      bench_kernels, NULL },
    { "threads", "Posing and skinning 1,000 characters, in ms\ninput      one thread two threads speed-up  pure FMA",
      bench_threads, NULL },
    { "memory", "Peak memory over the size of the text\ninput            mesh  with clip", bench_memory, NULL },
    { "growth",
      "Cost of one element at ten times the size, over its usual cost\n                             load  memory    "
      "use",
      NULL, bench_growth },
};

/* Extensions may be in any case. */
#define MESH "*.[mM][dD]5[mM][eE][sS][hH]"
#define CLIP "*.[mM][dD]5[aA][nN][iI][mM]"

static void find_files(glob_t *found, const char *folder, const char *pattern, int flags)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", folder, pattern);
    glob(path, flags, NULL, found);
}

/* Takes the largest clip in the mesh's folder that fits it. */
static subject open_subject(const char *mesh)
{
    char *folder = realpath(mesh, NULL);
    require(folder, "cannot find %s", mesh);
    *strrchr(folder, '/') = '\0';
    const char *slash = strrchr(folder, '/');
    subject s = { slash ? slash + 1 : folder, { { .path = mesh } }, 1, NULL };
    s.model = load_model(s.sources, 1, NULL);
    glob_t clips = { 0 };
    find_files(&clips, folder, CLIP, 0);
    for (size_t i = 0; i < clips.gl_pathc; i++) {
        qs_source pair[] = { { .path = mesh }, { .path = clips.gl_pathv[i] } };
        qs_model *model = qs_model_load(pair, 2, NULL, NULL);
        const qs_clip *best = qs_model_clip(s.model, 0);
        bool better = model && (!best || qs_model_clip(model, 0)->frame_count > best->frame_count);
        qs_model_free(better ? s.model : model);
        if (better)
            s = (subject){ s.name, { pair[0], pair[1] }, 2, model };
    }
    return s;
}

int main(int argc, char **argv)
{
    require(argc == 3 || argc == 4, "usage: peers MODELS OUT.json [SECTION]");
    setvbuf(stdout, NULL, _IOLBF, 0);
    glob_t meshes = { 0 };
    find_files(&meshes, argv[1], MESH, 0);
    find_files(&meshes, argv[1], "*/" MESH, GLOB_APPEND);
    require(meshes.gl_pathc > 0, "there is no .md5mesh in %s, nor in its folders", argv[1]);
    subject *subjects = allocate(meshes.gl_pathc, sizeof *subjects);
    for (size_t i = 0; i < meshes.gl_pathc; i++)
        subjects[i] = open_subject(meshes.gl_pathv[i]);
    bool ran = false;
    for (const section *s = SECTIONS; s < SECTIONS + sizeof SECTIONS / sizeof *SECTIONS; s++) {
        if (argc == 4 && strcmp(argv[3], s->name) != 0)
            continue;
        ran = true;
        printf("\n%s\n", s->heading);
        for (size_t i = 0; s->for_each_model && i < meshes.gl_pathc; i++)
            s->for_each_model(&subjects[i]);
        if (s->once)
            s->once();
    }
    require(ran, "the sections are skin, pose, load, kernels, threads, memory and growth");
    write_rows(argv[2]);
    return 0;
}
