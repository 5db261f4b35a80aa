/* An instance holds the pose of one character that uses a model. Give it a clip and a time, and it yields a palette and
 * a draw list. Only creating one allocates. Any number of threads may read or skin it at once, but none while another
 * changes it. */
#ifndef QSKIN_INSTANCE_H
#define QSKIN_INSTANCE_H

#include "pose.h"

typedef struct qs_instance qs_instance;

enum { QS_BLEND_NORMAL = 0, QS_BLEND_ADDITIVE = 1, QS_BLEND_MULTIPLY = 2, QS_BLEND_SCREEN = 3 };

/* One mesh as it is shown now. Valid until the instance next changes. */
typedef struct qs_draw {
    const qs_mesh *mesh;
    /* Use these weights in place of the mesh's, since Spine deforms move them. They are NULL for a mesh that has
     * morphs: qs_apply_morphs gives its weights. */
    const qs_weight *weights;
    uint32_t mesh_index;   /* the index of `mesh` in the model */
    uint32_t first_vertex; /* where qs_skin puts its vertices */
    const char *slot;      /* the Spine slot, or NULL */
    const char *region;    /* the atlas region to draw with, or NULL */
    /* The polygon outside which nothing is drawn, or NULL: x, y pairs in model space, concave or not, of either
     * winding. Draws under the same polygon have the same pointer. */
    const float *mask;
    uint32_t mask_points;
    bool mask_inverse; /* draw outside the polygon instead */
    bool has_dark;     /* whether the tint has a second colour, `dark` */
    float color[4];    /* not premultiplied */
    float dark[3];
    int32_t blend;          /* a QS_BLEND_* value */
    int32_t frame;          /* the frame of a Spine sequence, from 0, or -1 */
    const qs_vec3 *normals; /* the mesh's normals; NULL if it has none, or if it has morphs */
} qs_draw;

/* The instance starts at rest. The model must outlive it. */
QS_API qs_instance *qs_instance_create(const qs_model *model, qs_error *err);
/* Accepts NULL. */
QS_API void qs_instance_free(qs_instance *instance);
QS_API const qs_model *qs_instance_model(const qs_instance *instance);

/* Chooses one of the model's skins, and returns the instance to rest. NULL chooses the default skin alone. */
QS_API bool qs_instance_set_skin(qs_instance *instance, const char *name, qs_error *err);

/* Poses the instance at a time of a clip, or at rest with QS_REST. `flags` has QS_POSE_* bits. The result does not
 * depend on earlier poses. */
QS_API bool qs_instance_pose(qs_instance *instance, int32_t clip, double time, uint32_t flags, qs_error *err);
/* Poses `count` instances, each at its own time of the same clip. Fastest when they share a model. */
QS_API bool qs_instance_pose_crowd(qs_instance *const *instances, const double *times, size_t count, int32_t clip,
                                   uint32_t flags, qs_error *err);

/* Shows a local pose from the jobs of pose.h. The model needs QS_MODEL_LOCAL_POSES. */
QS_API bool qs_instance_set_pose(qs_instance *instance, const qs_pose *pose, qs_error *err);

/* Each returns one transform for each joint, at an address that never changes. The joints are in model space. The
 * palette holds the same transforms with the inverse binds applied, ready for skinning. */
QS_API const qs_transform *qs_instance_joints(const qs_instance *instance);
QS_API const qs_transform *qs_instance_palette(const qs_instance *instance);
/* The exact palette of a model with QS_MODEL_STRETCHED, as three rows of four floats a joint; otherwise NULL. The
 * translations of its joints are exact too. */
QS_API const float *qs_instance_matrices(const qs_instance *instance);
/* The weight of each of the model's morphs. */
QS_API const float *qs_instance_morphs(const qs_instance *instance);
/* Gives a box that holds every skinned vertex, for culling. Its cost grows with the number of joints or, in a planar
 * model, with the number of weights. */
QS_API void qs_instance_bounds(const qs_instance *instance, qs_box *bounds);
/* False for a Spine bone that belongs to another skin. */
QS_API bool qs_instance_joint_active(const qs_instance *instance, uint32_t joint);

/* The draw list, back to front. For a 3D model it is every mesh in order. An index out of range gives NULL. */
QS_API uint32_t qs_instance_draw_count(const qs_instance *instance);
QS_API const qs_draw *qs_instance_draw(const qs_instance *instance, uint32_t index);
/* The vertices of all the draws together. */
QS_API uint32_t qs_instance_vertex_count(const qs_instance *instance);

#endif
