/* Loads an MD5 clip for a small mesh, then poses and skins that. */
// seeds: testdata/md5/*.md5anim
#include "fuzz.h"
#include "md5.h"

static const char MESH[] = "MD5Version 10 numJoints 2 numMeshes 1\n"
                           "joints { \"root\" -1 ( 0 0 1 ) ( 0 0 0 ) \"arm\" 0 ( 2 0 1 ) ( 0 0 0.5 ) }\n"
                           "mesh { numverts 1 vert 0 ( 0 0 ) 0 2 numtris 0\n"
                           "numweights 2 weight 0 0 0.5 ( 1 0 0 ) weight 1 1 0.5 ( 0 1 0 ) }";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const qs_source sources[] = { { .path = "fuzz.md5mesh", .data = MESH, .size = sizeof MESH - 1 },
                                  { .path = "fuzz.md5anim", .data = data, .size = size } };
    fuzz_md5(sources, 2);
    return 0;
}
