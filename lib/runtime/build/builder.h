/* The state that the builder's steps share.
 *
 * A source skins by world * inverse_bind * p, with any affine inverse bind for each joint of each skin. A model has
 * one bind for each joint, a qs_transform, and skins by world * inverse(bind) * position. So each weight gets the
 * position bind * inverse_bind * p, which is exact whatever the binds are. They are chosen so that a vertex's weights
 * come out with the same position wherever that is possible, since those vertices skin fastest. */
#ifndef QS_RUNTIME_BUILD_BUILDER_H
#define QS_RUNTIME_BUILD_BUILDER_H

#include <math.h>

#include "runtime/build/build.h"

/* A skin, or the one joint of a rigid mesh. A slot is a place in its list of joints. */
typedef struct qs_binding {
    uint32_t count;
    uint32_t *joints; /* the model's joint in each slot */
    bool *used;       /* whether some weight uses the slot */
    qs_matrix *maps;  /* from the mesh's space to each slot's position */
    qs_matrix shared; /* the one map of all the slots, if they agree */
    bool agrees;
    uint32_t *places; /* where each slot's latest weight went, to find one that a vertex lists twice */
    const qs_skin_residue *residue;
} qs_binding;

typedef struct qs_slot_weight {
    uint32_t slot;
    float weight;
} qs_slot_weight;

typedef struct qs_builder {
    qs_loader *loader;
    qs_part_namer namer;
    const qs_model_desc *desc;
    qs_model *model;
    uint32_t *joint_of; /* the model's joint for each one given; NULL where they are the same */
    const qs_joint_fold *folds;
    qs_binding *skins;
    const qs_material *surfaces;
    const char **material_names;
} qs_builder;

void qs_build_error(const qs_builder *b, qs_part part, const char *format, ...) QS_PRINTF(3, 4);
void qs_build_warn(const qs_builder *b, qs_part part, const char *text);
#define qs_build_reject(b, part, ...) (qs_build_error(b, part, __VA_ARGS__), qs_failure())
/* Copies a name into the model. NULL gives an empty name. */
const char *qs_build_name(const qs_builder *b, const char *name);

/* The steps, in order. */
bool qs_build_check_key_count(const qs_builder *b, const qs_clip_desc *clips, uint32_t count);
bool qs_build_joints(qs_builder *b);
bool qs_build_materials(qs_builder *b);
bool qs_build_open_skins(qs_builder *b);
const qs_slot_weight *qs_build_weights(const qs_builder *b, uint32_t mesh);
bool qs_build_binds(qs_builder *b);
bool qs_build_mesh(qs_builder *b, uint32_t index, const qs_slot_weight *slot_weights);
bool qs_build_surface(const qs_builder *b, uint32_t mesh);
bool qs_build_add_clips(const qs_builder *b, const qs_clip_desc *clips, uint32_t count);

qs_quat qs_fold_rotation(const qs_joint_fold *fold, qs_quat rotation);
qs_vec3 qs_fold_translation(const qs_joint_fold *fold, qs_vec3 translation);
/* This also makes the three scales equal if they differ only by rounding, relative to the larger of their own size and
 * `unit`. */
qs_vec3 qs_fold_scale(const qs_joint_fold *fold, qs_vec3 scale, float unit);

/* These two look at a channel before it has been checked. */
static inline bool qs_keys_a_scale(const qs_model_desc *desc, const qs_channel_desc *channel)
{
    return channel->property == QS_CHANNEL_SCALE && channel->target < desc->joint_count && channel->values &&
           (channel->stride == 0 || channel->stride >= 3);
}

static inline qs_vec3 qs_scale_key(const qs_channel_desc *channel, size_t key)
{
    size_t place = channel->interpolation == QS_KEYS_CUBIC ? 3 * key + 1 : key;
    const float *value = channel->values + place * (channel->stride ? channel->stride : 3);
    return (qs_vec3){ value[0], value[1], value[2] };
}

#endif
