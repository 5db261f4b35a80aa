/* One row for each version. A macro holds the rules that end with the version it names, and takes in those that
 * last longer. */
#include "runtime/spine/rules.h"

#include <stddef.h>

#define UP_TO_4_2                                                                                                      \
    .links_by_parent = true, .lists_by_kind = true, .uniform_flag = true, .idle_constraints_mark_stale = true,         \
    .flat_rotation_mirrored = true, .least_length = 1e-4, .least_squared_length = 1e-4, .limb_clears_shear = true,     \
    .copies_properties = true, .local_scale_divides = true, .world_shear_offset_apart = true, .shows_last_step = true
#define UP_TO_4_1                                                                                                      \
    UP_TO_4_2, .inherit_is_transform = true, .shear = SHEAR_FROM_DOT, .frame = FRAME_PARENT,                           \
               .limb_ignores_inherit = true, .local_turns_short_way = true
#define UP_TO_4_0 UP_TO_4_1, .deform_section = true
#define UP_TO_3_8                                                                                                      \
    UP_TO_4_0, .old_field_names = true, .unit_curves = true, .keys_turn_short_way = true,                              \
               .refresh_forgets_constraints = true, .limb_stretches_x_only = true, .local_ignores_shear = true,        \
               .world_scale_needs_mix = true

static const spine_rules versions[] = {
    { 3, 6, UP_TO_3_8, .aim_ignores_inherit = true, .gaps_scale_by_mode = true, .first_parameter = 1e-4 },
    { 3, 7, UP_TO_3_8, .aim_ignores_inherit = true, .dots_have_no_gap = true, .fixed_position_scales = true },
    { 3, 8, UP_TO_3_8, .dots_have_no_gap = true, .fixed_position_scales = true },
    { 4, 0, UP_TO_4_0 },
    { 4, 1, UP_TO_4_1 },
    { 4, 2, UP_TO_4_2, .physics_list = true, .shear = SHEAR_FROM_NEGATED_DOT, .frame = FRAME_KEYED_ROTATION,
      .default_inertia = 1, .default_damping = 1 },
    { 4, 3, .least_length = 1e-5, .least_squared_length = 1e-10, .default_inertia = 0.5, .default_damping = 0.85,
      .default_keyed_mix = 1 },
};

const spine_rules *qs_spine_rules_for(unsigned long major, unsigned long minor, bool *too_old)
{
    *too_old = major < versions[0].major || (major == versions[0].major && minor < versions[0].minor);
    for (size_t i = 0; i < sizeof versions / sizeof *versions; i++)
        if (versions[i].major == major && versions[i].minor == minor)
            return &versions[i];
    return NULL;
}
