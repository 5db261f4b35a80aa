/* Linear blend skinning on the CPU, with any number of weights, straight into the caller's buffers. */
#ifndef QSKIN_SKIN_H
#define QSKIN_SKIN_H

#include "instance.h"

enum {
    /* Skin each vertex from the quaternions themselves, for comparisons. Without this flag, each call first converts
     * them to matrices wherever that is faster, which it is for all but tiny meshes and skeletons of over 512
     * joints. */
    QS_SKIN_FOLD = 1
};

typedef struct qs_skin_job {
    uint32_t size;
    /* Skin only one of `part_count` pieces of about equal cost. Pieces write different vertices, in no particular
     * order, so threads may run them at once. */
    uint32_t part, part_count;
    uint32_t position_stride, normal_stride; /* bytes from one vertex to the next: 12 or more, a multiple of 4 */
    uint32_t flags;                          /* QS_SKIN_* bits */
    /* Three floats for each of qs_instance_vertex_count vertices, draw after draw. Nothing between them is touched.
     * A planar model gets z = 0 and the normal (0, 0, 1). */
    float *positions;
    float *normals;     /* of unit length within 5e-4, or zero where the joints cancel them out; may be NULL */
    const char *kernel; /* a name from qs_skin_kernel, or NULL for the fastest */
    /* Twelve floats a joint, as from qs_transform_to_rows, to use in place of the instance's palette; or NULL. */
    const float *matrices;
    const qs_transform *palette; /* transforms from qs_palette, to use in place of the instance's; or NULL */
    /* Four floats a vertex, as in qs_mesh, for a model with QS_MODEL_TANGENTS; or NULL. Needs `normals`. */
    float *tangents;
    uint32_t tangent_stride; /* 16 or more */
    uint32_t reserved;       /* 0 */
    const float *morphs;     /* a weight for each of the model's morphs, in place of the instance's; or NULL */
} qs_skin_job;

#define QS_SKIN_DEFAULTS                                                                                               \
    {                                                                                                                  \
        sizeof(qs_skin_job), 0, 1, 12, 12, 0, NULL, NULL, NULL, NULL, NULL, NULL, 16, 0, NULL                          \
    }

/* Skins the instance's whole draw list. Does not allocate. A stretched model is skinned with its matrices, unless the
 * job gives a palette, and its normals with their inverse transpose. */
QS_API bool qs_skin(const qs_instance *instance, const qs_skin_job *job, qs_error *err);

/* Skins a model without an instance, as the step after the jobs of pose.h. The job must give a palette or matrices. If
 * it gives no `morphs`, they have their rest weights. It writes the model's max_vertices vertices, mesh after mesh. */
QS_API bool qs_skin_model(const qs_model *model, const qs_skin_job *job, qs_error *err);

/* Copies a mesh's arrays, which are in the bind pose, with its morphs added. Only a caller who skins by other means
 * needs this. Each output has room for the mesh's array of that name, or is NULL. */
typedef struct qs_morph_job {
    uint32_t size;
    uint32_t mesh;       /* of the model */
    const float *morphs; /* as from qs_instance_morphs; NULL for those at rest */
    qs_weight *weights;
    qs_vec3 *positions, *normals;
    float *tangents;
} qs_morph_job;

#define QS_MORPH_DEFAULTS                                                                                              \
    {                                                                                                                  \
        sizeof(qs_morph_job), 0, NULL, NULL, NULL, NULL, NULL                                                          \
    }

QS_API bool qs_apply_morphs(const qs_model *model, const qs_morph_job *job, qs_error *err);

/* Names the kernels that this CPU can run, fastest first, then gives NULL. The last is "scalar", the reference. */
QS_API const char *qs_skin_kernel(uint32_t index);

#endif
