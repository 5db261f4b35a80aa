/* Loads an MD5 mesh, then poses and skins it. */
// seeds: testdata/md5/*.md5mesh
#include "fuzz.h"
#include "md5.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_md5(&(qs_source){ .path = "fuzz.md5mesh", .data = data, .size = size }, 1);
    return 0;
}
