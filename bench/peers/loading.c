/* The `parse`, `load` and `load-qsk` jobs. Both sides read from files, which are in the page cache. */
#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/scene.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "peers.h"

typedef struct our_loading {
    const qs_source *sources;
    size_t count;
    qs_load_opts opts;
} our_loading;

typedef struct assimp_loading {
    const peer_model *input;
    struct aiPropertyStore *properties;
} assimp_loading;

static void run_ours(void *context)
{
    const our_loading *loading = context;
    qs_model_free(load_model(loading->sources, loading->count, &loading->opts));
}

static const struct aiScene *import(const assimp_loading *loading, size_t source)
{
    return aiImportFileExWithProperties(loading->input->sources[source].path, 0, NULL, loading->properties);
}

static void run_assimp(void *context)
{
    const assimp_loading *loading = context;
    for (size_t i = 0; i < loading->input->source_count; i++)
        aiReleaseImport(import(loading, i));
}

/* Assimp reorders corners and drops empty meshes, so triangles are compared by the sum of their corners. */
static bool same_triangles(const qs_model *model, const struct aiScene *scene)
{
    const qs_model_info *info = qs_model_describe(model);
    for (uint32_t m = 0, next = 0; m < info->mesh_count; m++) {
        const qs_mesh *mesh = qs_model_mesh(model, m);
        if (mesh->triangle_count == 0)
            continue;
        const struct aiMesh *theirs = next < scene->mNumMeshes ? scene->mMeshes[next++] : NULL;
        if (!theirs || theirs->mNumFaces != mesh->triangle_count)
            return false;
        for (size_t t = 0; t < mesh->triangle_count; t++) {
            float a[3] = { 0 }, b[3] = { 0 };
            for (size_t c = 0; c < 9; c++) {
                a[c % 3] += ((const float *)&mesh->positions[mesh->triangles[3 * t + c / 3]])[c % 3] / 3;
                b[c % 3] += ((const float *)&theirs->mVertices[theirs->mFaces[t].mIndices[c / 3]])[c % 3] / 3;
            }
            if (!(distance(a, b) <= 1e-3 * info->diagonal))
                return false;
        }
    }
    return true;
}

/* By the number of frames and where the root ends up. Assimp ignores the frame rate. */
static bool same_clip(const qs_model *model, const struct aiScene *scene)
{
    const qs_clip *clip = qs_model_clip(model, 0);
    if (scene->mNumAnimations != 1 || scene->mAnimations[0]->mDuration != clip->frame_count - 1)
        return false;
    const struct aiNodeAnim *root = scene->mAnimations[0]->mChannels[0];
    qs_instance *instance = posed_instance(model);
    bool same = root->mNumPositionKeys > 0 && qs_instance_pose(instance, 0, clip->duration, 0, NULL) &&
                distance(&qs_instance_joints(instance)->translation.x,
                         &root->mPositionKeys[root->mNumPositionKeys - 1].mValue.x) <=
                    1e-3 * qs_model_describe(model)->diagonal;
    qs_instance_free(instance);
    return same;
}

/* Assimp keeps a mesh once however many nodes show it, and its vertices in their own space. */
static bool same_scene(const qs_model *model, const struct aiScene *scene)
{
    const qs_model_info *info = qs_model_describe(model);
    size_t ours = 0, theirs = 0;
    for (uint32_t m = 0; m < info->mesh_count; m++)
        ours += qs_model_mesh(model, m)->triangle_count;
    for (uint32_t m = 0; m < scene->mNumMeshes; m++)
        theirs += scene->mMeshes[m]->mNumFaces;
    return ours == theirs && info->clip_count == scene->mNumAnimations;
}

static bool agrees(const our_loading *ours, const assimp_loading *theirs)
{
    qs_model *model = load_model(ours->sources, ours->count, &ours->opts);
    bool same = true;
    for (size_t i = 0; i < theirs->input->source_count; i++) {
        const struct aiScene *scene = import(theirs, i);
        same = same && scene &&
               (theirs->input->is_gltf ? same_scene(model, scene)
                : i == 0               ? same_triangles(model, scene)
                                       : same_clip(model, scene));
        aiReleaseImport(scene);
    }
    qs_model_free(model);
    return same;
}

static double text_bytes(const peer_model *s)
{
    double bytes = 0;
    struct stat status;
    for (size_t i = 0; i < s->source_count; i++)
        bytes += stat(s->sources[i].path, &status) == 0 ? (double)status.st_size : 0;
    return bytes;
}

static void race_loading(const char *job, const qs_source *sources, size_t count, uint32_t flags,
                         assimp_loading *theirs)
{
    our_loading ours = { sources, count, QS_LOAD_DEFAULTS };
    ours.opts.flags = flags;
    if (!agrees(&ours, theirs)) {
        printf("%s: %s is not timed, since Assimp reads it differently\n", job, theirs->input->name);
        return;
    }
    candidate candidates[] = { { "qskin", run_ours, &ours, 0, 0 }, { "assimp", run_assimp, theirs, 0, 0 } };
    race(candidates, 2);
    report(job, theirs->input->name, &candidates[0], &candidates[1], text_bytes(theirs->input), "byte");
}

static bool write_to_file(void *file, const void *data, size_t size)
{
    return fwrite(data, 1, size, file) == size && fflush(file) == 0;
}

static void bench_loading(const peer_model *s)
{
    const uint32_t bare = QS_LOAD_NO_NORMALS | QS_LOAD_NO_LAYOUT;
    assimp_loading theirs = { s, aiCreatePropertyStore() };
    aiSetImportPropertyInteger(theirs.properties, AI_CONFIG_IMPORT_MD5_NO_ANIM_AUTOLOAD, 1);
    aiSetImportPropertyInteger(theirs.properties, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, 1);
    race_loading("parse", s->sources, s->source_count, bare, &theirs);
    race_loading("load", s->sources, s->source_count, 0, &theirs);

    FILE *packed = tmpfile();
    require(packed && qs_pack(s->model, NULL, (qs_sink){ write_to_file, packed }, NULL), "cannot pack %s", s->name);
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", fileno(packed));
    race_loading("load-qsk", &(qs_source){ .path = path }, 1, bare, &theirs);
    fclose(packed);
    aiReleasePropertyStore(theirs.properties);
}

SECTION(30, load, PEER_COLUMNS, bench_loading, NULL)
