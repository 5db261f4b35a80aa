#include "qskinbench/cost/chips.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "qskinbench/memory.h"

/* Without nonggc, RADV puts its code for culling triangles in the vertex shader. Its latency figure is erratic, so its
 * throughput is the one that is shown. */
static const chip_driver radv = { "radeon",
                                  "amdgpu",
                                  "AMDGPU_GPU_ID",
                                  "RADV_DEBUG=nonggc",
                                  "the inverse throughput of a wave",
                                  .loads = { "buffer_load", "global_load", "image_load", "image_sample" } };
static const chip_driver nvk = { "nouveau",
                                 "nouveau",
                                 "NOUVEAU_CHIPSET",
                                 NULL,
                                 "the static cycles of a warp",
                                 .loads = { "= ldc", "= ld.", "= tld", "= tex" } };
static const chip_driver turnip = { "freedreno", "freedreno", "FD_GPU_ID",
                                    .loads = { "ldc.offset", "ldg", "ldib", "isam" } };
static const chip_driver honeykrisp = { "asahi", "asahi", .cycles = "the cycles of the arithmetic units" };
static const chip_driver anv = { "intel", "intel", "INTEL_STUB_GPU_PLATFORM", .cycles = "the cycles of a thread" };
static const chip_driver panvk = { "panfrost", "panfrost", "PAN_GPU_ID", .cycles = "the cycles of the busiest unit",
                                   .splits = true };

#define FROM_ANY "mesa-vulkan-drivers (with Mesa 26 or later, mesa-drm-shim too)"
#define FROM_13 "mesa-vulkan-drivers and mesa-drm-shim from Debian 13 or later"
#define FROM_BACKPORTS "mesa-vulkan-drivers and mesa-drm-shim from trixie-backports (Mesa 26) or later"
#define FROM_ARM "mesa-vulkan-drivers and mesa-drm-shim from trixie-backports (Mesa 26) or later, on an arm64 machine"
#define FROM_SOURCE                                                                                                    \
    "mesa-vulkan-drivers, and libintel_noop_drm_shim.so from Mesa's source (meson's -Dtools=drm-shim,intel), which "   \
    "Debian does not package"

const chip chips[] = {
    { "polaris10", "AMD Radeon RX 580", &radv, "polaris10", FROM_ANY, { "polaris10" } },
    { "navi21", "AMD Radeon RX 6800", &radv, "navi21", FROM_ANY, { "navi21" } },
    { "navi31", "AMD Radeon RX 7900", &radv, "navi31", FROM_ANY, { "navi31", "gfx1100" } },
    { "navi48", "AMD Radeon RX 9070", &radv, "gfx1201", FROM_13, { "gfx1201" } },
    { "turing", "NVIDIA GeForce RTX 20", &nvk, "162", .install = FROM_13 },
    { "ampere", "NVIDIA GeForce RTX 30", &nvk, "172", .install = FROM_13 },
    { "adreno660", "Qualcomm Adreno 660", &turnip, "660", .install = FROM_BACKPORTS },
    { "adreno740", "Qualcomm Adreno 740", &turnip, "740", .install = FROM_BACKPORTS },
    { "m1", "Apple M1", &honeykrisp, .install = FROM_BACKPORTS },
    { "tigerlake", "Intel Iris Xe", &anv, "tgl", .install = FROM_SOURCE },
    { "alchemist", "Intel Arc A", &anv, "dg2", .install = FROM_SOURCE },
    { "mali-g610", "Arm Mali-G610", &panvk, "a867", .install = FROM_ARM },
    { 0 },
};

const chip *chip_find(const char *name)
{
    for (const chip *c = chips; c->name; c++)
        if (strcasecmp(c->name, name) == 0)
            return c;
    return NULL;
}

/* Returns the first file under `root` that matches a glob pattern or, with `all`, every one with colons between them.
 * The root is taken literally. Frees the pattern. */
static char *find_files(const char *root, char *pattern, bool all)
{
    char *escaped = must_allocate(2 * strlen(root) + 1, 1), *found = NULL;
    for (char *end = escaped; *root; *end++ = *root++)
        if (strchr("*?[]{}\\", *root))
            *end++ = '\\';
    char *whole = must_format("%s%s", escaped, pattern);
    glob_t matches = { 0 };
    glob(whole, GLOB_BRACE, NULL, &matches);
    for (size_t i = 0; i < matches.gl_pathc && (all || !found); i++) {
        char *longer = must_format("%s%s%s", found ? found : "", found ? ":" : "", matches.gl_pathv[i]);
        free(found);
        found = longer;
    }
    globfree(&matches);
    free(whole);
    free(escaped);
    free(pattern);
    return found;
}

driver_files find_driver(const chip_driver *driver, const char *root)
{
    const char *top = root ? root : "";
    return (driver_files){
        find_files(top, must_format("/usr/{local/,}share/vulkan/icd.d/%s_icd*.json", driver->icd), true),
        find_files(top, must_format("/usr/{local/,}{lib64,lib/*64-*,lib}/lib%s_noop_drm_shim.so", driver->shim), false),
        root ? find_files(top, must_format("/usr/{lib/*64-*,lib64}/ld-linux*"), false) : NULL
    };
}

void driver_files_release(driver_files *files)
{
    free(files->manifests);
    free(files->shim);
    free(files->linker);
}
