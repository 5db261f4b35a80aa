/* Ogre's software skinning. */
#include <OgrePrerequisites.h>

#include <OgreMatrix4.h>
#include <OgreOptimisedUtil.h>
#include <cstdlib>
#include <new>

#include "rivals.h"

namespace
{
struct Palette {
    alignas(64) Ogre::Affine3 matrices[256];
    const Ogre::Affine3 *pointers[256];
};
} // namespace

void *ogre_palette(const float *rows, size_t joint_count)
{
    auto *palette = new (std::aligned_alloc(alignof(Palette), sizeof(Palette))) Palette;
    for (size_t joint = 0; joint < joint_count; joint++) {
        const float *m = rows + 12 * joint;
        palette->matrices[joint] =
            Ogre::Affine3(m[0], m[1], m[2], m[3], m[4], m[5], m[6], m[7], m[8], m[9], m[10], m[11]);
        palette->pointers[joint] = &palette->matrices[joint];
    }
    return palette;
}

void ogre_skin(const void *palette, bind_vertices vertices, size_t first, size_t count, size_t weights_each)
{
    const size_t stride = 6 * sizeof(float);
    const float *in = vertices.in + 6 * first;
    float *out = vertices.out + 6 * first;
    Ogre::OptimisedUtil::getImplementation()->softwareVertexSkinning(
        in, out, in + 3, out + 3, vertices.weights + 4 * first, vertices.joints + 4 * first,
        static_cast<const Palette *>(palette)->pointers, stride, stride, stride, stride, 4 * sizeof(float), 4,
        weights_each, count);
}
