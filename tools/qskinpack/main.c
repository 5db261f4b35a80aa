#include "qskinpack/verbs.h"

int main(int argc, char **argv)
{
    static const cli_verb *const verbs[] = { &pack_verb, &verify_verb, &info_verb, &unpack_verb, &export_verb, NULL };
    static const cli_tool tool = {
        "qskinpack", "convert MD5 and glTF models to .qsk, with a measured error bound",
        "A .qsk file holds a skeleton, its meshes and its clips. Tolerances and errors are distances on the skinned "
        "surface, as fractions of the diagonal of the rest pose's bounding box.",
        verbs
    };
    return cli_main(&tool, argc, argv);
}
