#include "qskinplay/verbs.h"

static const cli_verb *const verbs[] = { &render_verb, &pose_verb, &info_verb, NULL };

static const cli_tool tool = {
    "qskinplay",
    "render, pose and describe glTF, MD5, BVH, .qsk and Spine models, with no display",
    "MODEL is a .gltf or .glb, an .md5mesh, a .bvh, a .qsk or a Spine JSON export of version 3.6 to 4.3, whatever its "
    "name. "
    "Each CLIP_FILE is a glTF, a .bvh, a .qsk or an .md5anim, and NAME=FILE names its clip. Clips that were made for "
    "another humanoid are retargeted.",
    verbs,
};

int main(int argc, char **argv)
{
    return cli_main(&tool, argc, argv);
}
