/* The loops that one would write on cglm, and the FMA probe. Built with -O3 -march=native. */
#include <cglm/cglm.h>
#include <string.h>

#include "peers.h"
#include "rivals.h"

void *cglm_palette(const float *rows, size_t joint_count)
{
    mat4 *palette = allocate(joint_count, sizeof *palette);
    for (size_t joint = 0; joint < joint_count; joint++) {
        glm_mat4_identity(palette[joint]);
        memcpy(palette[joint], rows + 12 * joint, 12 * sizeof(float));
        glm_mat4_transpose(palette[joint]);
    }
    return palette;
}

void cglm_skin(void *palette, bind_vertices vertices, size_t count)
{
    mat4 *matrices = palette;
    for (size_t v = 0; v < count; v++) {
        const float *weights = vertices.weights + 4 * v;
        const unsigned char *joints = vertices.joints + 4 * v;
        mat4 blend;
        for (int column = 0; column < 4; column++)
            glm_vec4_scale(matrices[joints[0]][column], weights[0], blend[column]);
        for (int i = 1; i < 4 && weights[i] > 0; i++)
            for (int column = 0; column < 4; column++)
                glm_vec4_muladds(matrices[joints[i]][column], weights[i], blend[column]);
        vec3 normal;
        glm_mat4_mulv3(blend, vertices.in + 6 * v, 1, vertices.out + 6 * v);
        glm_mat4_mulv3(blend, vertices.in + 6 * v + 3, 0, normal);
        glm_vec3_normalize_to(normal, vertices.out + 6 * v + 3);
    }
}

void cglm_pose(const cglm_clip *clip, double time, qs_transform *world)
{
    double position = time * clip->frame_rate;
    size_t frame = (size_t)position, next = frame + 1 < clip->frame_count ? frame + 1 : frame;
    float t = (float)(position - (double)frame);
    for (size_t joint = 0; joint < clip->joint_count; joint++) {
        float *from = (float *)&clip->keys[frame * clip->joint_count + joint];
        float *to = (float *)&clip->keys[next * clip->joint_count + joint], *out = (float *)&world[joint];
        if (clip->parents[joint] < 0) {
            glm_quat_slerp(from, to, t, out);
            glm_vec3_lerp(from + 4, to + 4, t, out + 4);
            continue;
        }
        float *parent = (float *)&world[clip->parents[joint]];
        versor rotation;
        vec3 offset;
        glm_quat_slerp(from, to, t, rotation);
        glm_vec3_lerp(from + 4, to + 4, t, offset);
        glm_quat_mul(parent, rotation, out);
        glm_quat_rotatev(parent, offset, offset);
        glm_vec3_add(parent + 4, offset, out + 4);
    }
}

void fma_probe(void *sum)
{
    typedef float eight __attribute__((vector_size(32)));
    float *seed = sum;
    eight chains[12], factor = (eight){ 0 } + 0.5f, addend = (eight){ 1, 2, 3, 4, 5, 6, 7, 8 } + *seed;
    for (int i = 0; i < 12; i++)
        chains[i] = addend * (float)i;
    for (int round = 0; round < FMA_PROBE_COUNT / (12 * 8); round++)
        for (int i = 0; i < 12; i++)
            chains[i] = chains[i] * factor + addend;
    for (int i = 1; i < 12; i++)
        chains[0] += chains[i];
    for (int lane = 0; lane < 8; lane++)
        *seed += 1e-9f * chains[0][lane];
}
