/* Tells the JavaScript wrapper where the fields of the public structs lie, what their defaults are, and the values of
 * the constants, so that it repeats none of them. The wrapper calls the public functions directly. */
#include <qskin/qskin.h>

#define EXPORTED(name) __attribute__((export_name(#name))) name

/* The first row with no name ends the table. src/structs.ts reads it. */
typedef struct row {
    const char *owner; /* a struct's name; NULL for a constant */
    const char *name;  /* a field's or a constant's; empty for the struct itself */
    int32_t kind;      /* of a field's elements: one of the letters below */
    int32_t value;     /* a field's offset, or a constant's value */
    uint32_t size;
    const void *defaults; /* of a struct, or NULL */
} row;

/* clang-format off */
#define KIND(field) _Generic((field),                                                                                  \
    float: 'f', float *: 'f', qs_vec3: 'f', qs_quat: 'f', qs_transform: 'f', double: 'd', double *: 'd',               \
    int32_t: 'i', int32_t *: 'i', uint32_t: 'u', size_t: 'u', uint64_t: 'l', bool: 'b', const char *: 's')
#define MEMBER(type, name) (((type *)0)->name)
#define RAW_FIELD(type, name, kind) { #type, #name, kind, offsetof(type, name), sizeof MEMBER(type, name), NULL }
#define FIELD(type, name) RAW_FIELD(type, name, KIND(MEMBER(type, name)))
#define ADDRESS(type, name) RAW_FIELD(type, name, 'u')
#define STRUCT(type) { #type, "", 0, 0, sizeof(type), NULL }
#define OPTIONS(type, defaults) { #type, "", 0, 0, sizeof(type), &(const type)defaults }
#define CONSTANT(name) { NULL, #name, 0, QS_##name, 0, NULL }

static const row ROWS[] = {
    STRUCT(qs_error), FIELD(qs_error, code),
    STRUCT(qs_source), FIELD(qs_source, path), ADDRESS(qs_source, data), FIELD(qs_source, size),
    OPTIONS(qs_load_opts, QS_LOAD_DEFAULTS), FIELD(qs_load_opts, flags), ADDRESS(qs_load_opts, warn),
    FIELD(qs_load_opts, max_memory), FIELD(qs_load_opts, max_file_bytes), FIELD(qs_load_opts, max_joints),
    FIELD(qs_load_opts, max_vertices), FIELD(qs_load_opts, max_triangles), FIELD(qs_load_opts, max_frames),
    CONSTANT(LOAD_NO_LAYOUT), CONSTANT(LOAD_PACKED_CLIPS), CONSTANT(LOAD_TANGENTS), CONSTANT(LOAD_STRETCH),

    STRUCT(qs_model_info), FIELD(qs_model_info, flags), FIELD(qs_model_info, max_vertices),
    FIELD(qs_model_info, diagonal), FIELD(qs_model_info, copyright),
    CONSTANT(MODEL_Y_UP), CONSTANT(MODEL_STRETCHED),
    STRUCT(qs_joint), FIELD(qs_joint, name), FIELD(qs_joint, parent), FIELD(qs_joint, bind),
    STRUCT(qs_clip), FIELD(qs_clip, name), FIELD(qs_clip, duration),
    STRUCT(qs_morph), FIELD(qs_morph, name), FIELD(qs_morph, rest),
    STRUCT(qs_model_image), FIELD(qs_model_image, name), ADDRESS(qs_model_image, data), FIELD(qs_model_image, size),
    STRUCT(qs_mesh), FIELD(qs_mesh, name), FIELD(qs_mesh, material), FIELD(qs_mesh, texture),
    FIELD(qs_mesh, vertex_count), FIELD(qs_mesh, triangle_count), ADDRESS(qs_mesh, surface),
    STRUCT(qs_material), FIELD(qs_material, color), FIELD(qs_material, alpha_mode), FIELD(qs_material, alpha_cutoff),
    FIELD(qs_material, double_sided), FIELD(qs_material, unlit), FIELD(qs_material, metallic),
    FIELD(qs_material, roughness), FIELD(qs_material, emissive), FIELD(qs_material, emissive_strength),
    FIELD(qs_material, normal_scale), FIELD(qs_material, occlusion_strength), ADDRESS(qs_material, maps),
    CONSTANT(ALPHA_OPAQUE), CONSTANT(ALPHA_MASK), CONSTANT(ALPHA_BLEND),
    STRUCT(qs_map), FIELD(qs_map, image), FIELD(qs_map, uv_set), FIELD(qs_map, wrap),
    CONSTANT(WRAP_REPEAT), CONSTANT(WRAP_CLAMP), CONSTANT(WRAP_MIRROR),
    CONSTANT(MAP_COLOR), CONSTANT(MAP_NORMAL), CONSTANT(MAP_OCCLUSION), CONSTANT(MAP_EMISSIVE),
    CONSTANT(MAP_METAL_ROUGHNESS),

    OPTIONS(qs_buffers_job, QS_BUFFERS_DEFAULTS), FIELD(qs_buffers_job, flags), ADDRESS(qs_buffers_job, vertices),
    ADDRESS(qs_buffers_job, indices), ADDRESS(qs_buffers_job, deltas), FIELD(qs_buffers_job, vertex_capacity),
    FIELD(qs_buffers_job, index_capacity), FIELD(qs_buffers_job, delta_capacity),
    CONSTANT(BUFFERS_CLOCKWISE), CONSTANT(BUFFERS_NO_UVS), CONSTANT(BUFFERS_TANGENTS), CONSTANT(BUFFERS_COLORS),
    CONSTANT(BUFFERS_MORPHS), CONSTANT(BUFFERS_WIDE_JOINTS), CONSTANT(BUFFERS_WIDE_INDICES),
    STRUCT(qs_buffer_layout), FIELD(qs_buffer_layout, stride), FIELD(qs_buffer_layout, index_size),
    FIELD(qs_buffer_layout, delta_size), FIELD(qs_buffer_layout, vertex_bytes), FIELD(qs_buffer_layout, index_bytes),
    FIELD(qs_buffer_layout, delta_bytes), RAW_FIELD(qs_buffer_layout, attributes, 'u'),
    CONSTANT(ATTRIBUTE_POSITION), CONSTANT(ATTRIBUTE_NORMAL), CONSTANT(ATTRIBUTE_JOINTS), CONSTANT(ATTRIBUTE_WEIGHTS),
    CONSTANT(ATTRIBUTE_TANGENT), CONSTANT(ATTRIBUTE_UV), CONSTANT(ATTRIBUTE_COLOR), CONSTANT(ATTRIBUTE_MORPHS),
    CONSTANT(TYPE_FLOAT32), CONSTANT(TYPE_SNORM16), CONSTANT(TYPE_UNORM16), CONSTANT(TYPE_UINT8), CONSTANT(TYPE_UINT16),
    CONSTANT(TYPE_UINT32),
    STRUCT(qs_technique), FIELD(qs_technique, name), FIELD(qs_technique, flags), FIELD(qs_technique, joint_bytes),
    CONSTANT(TECHNIQUE_EXACT), CONSTANT(TECHNIQUE_INTEGER), CONSTANT(PALETTE_MIRRORS),
    OPTIONS(qs_skin_job, QS_SKIN_DEFAULTS), ADDRESS(qs_skin_job, positions), ADDRESS(qs_skin_job, normals),
    STRUCT(qs_transform), FIELD(qs_transform, rotation), FIELD(qs_transform, translation), FIELD(qs_transform, scale),
    STRUCT(qs_vec3), FIELD(qs_vec3, x), FIELD(qs_vec3, y), FIELD(qs_vec3, z),
    STRUCT(qs_box), FIELD(qs_box, min), FIELD(qs_box, max),

    OPTIONS(qs_play_opts, QS_PLAY_DEFAULTS), FIELD(qs_play_opts, flags), FIELD(qs_play_opts, fade),
    FIELD(qs_play_opts, speed), FIELD(qs_play_opts, start), FIELD(qs_play_opts, weight), FIELD(qs_play_opts, mask),
    ADDRESS(qs_play_opts, joint_weights), ADDRESS(qs_play_opts, markers), FIELD(qs_play_opts, marker_count),
    CONSTANT(PLAY_LOOP), CONSTANT(PLAY_ADDITIVE), CONSTANT(PLAY_SYNC), CONSTANT(PLAY_KEYED_ONLY),
    CONSTANT(POSE_LOOP),
    STRUCT(qs_marker), FIELD(qs_marker, name), FIELD(qs_marker, time),
    STRUCT(qs_player_event), FIELD(qs_player_event, kind), FIELD(qs_player_event, track), FIELD(qs_player_event, clip),
    FIELD(qs_player_event, name), FIELD(qs_player_event, ago), FIELD(qs_player_event, weight),
    CONSTANT(EVENT_KEY), CONSTANT(EVENT_END),
    OPTIONS(qs_root_opts, QS_ROOT_DEFAULTS), FIELD(qs_root_opts, flags), FIELD(qs_root_opts, joint),
    FIELD(qs_root_opts, up), CONSTANT(ROOT_KEEP_TURN), CONSTANT(ROOT_TAKE_RISE),
    OPTIONS(qs_reach_opts, QS_REACH_DEFAULTS), FIELD(qs_reach_opts, flags), FIELD(qs_reach_opts, upper),
    FIELD(qs_reach_opts, lower), FIELD(qs_reach_opts, end), FIELD(qs_reach_opts, weight), FIELD(qs_reach_opts, target),
    FIELD(qs_reach_opts, pole), CONSTANT(REACH_POLE), CONSTANT(REACH_KEEP_END),
    OPTIONS(qs_look_opts, QS_LOOK_DEFAULTS), FIELD(qs_look_opts, joint), FIELD(qs_look_opts, weight),
    FIELD(qs_look_opts, max_yaw), FIELD(qs_look_opts, max_pitch), FIELD(qs_look_opts, forward), FIELD(qs_look_opts, up),
    FIELD(qs_look_opts, target),

    OPTIONS(qs_spinner_opts, QS_SPINNER_DEFAULTS), FIELD(qs_spinner_opts, drag), FIELD(qs_spinner_opts, body),
    FIELD(qs_spinner_opts, outside), RAW_FIELD(qs_spinner_opts, ball, 'd'), FIELD(qs_spinner_opts, mass),
    FIELD(qs_spinner_opts, radius), FIELD(qs_spinner_opts, box), FIELD(qs_spinner_opts, inertia),
    FIELD(qs_spinner_opts, damping), FIELD(qs_spinner_opts, grip), FIELD(qs_spinner_opts, frame_rate),
    FIELD(qs_spinner_opts, max_speed), FIELD(qs_spinner_opts, max_steps), FIELD(qs_spinner_opts, fling_window),
    FIELD(qs_spinner_opts, fling_late_lift), FIELD(qs_spinner_opts, turntable), FIELD(qs_spinner_opts, viewport),
    FIELD(qs_spinner_opts, gain), FIELD(qs_spinner_opts, ease), FIELD(qs_spinner_opts, yaw_limits),
    FIELD(qs_spinner_opts, pitch_limits), FIELD(qs_spinner_opts, snap), FIELD(qs_spinner_opts, tilt),
    CONSTANT(DRAG_TORQUE), CONSTANT(DRAG_GRIP), CONSTANT(DRAG_DIRECT), CONSTANT(DRAG_PER_FRAME), CONSTANT(DRAG_FLING),
    CONSTANT(DRAG_ORBIT), CONSTANT(DRAG_TRACKBALL), CONSTANT(BODY_HOLLOW_SPHERE), CONSTANT(BODY_SOLID_SPHERE),
    CONSTANT(BODY_BOX), CONSTANT(BODY_MOMENTS), CONSTANT(OUTSIDE_RIM), CONSTANT(OUTSIDE_RELEASE),
    STRUCT(qs_spin_state), FIELD(qs_spin_state, time), FIELD(qs_spin_state, orientation), FIELD(qs_spin_state, omega),
    FIELD(qs_spin_state, touch), FIELD(qs_spin_state, touching),

    CONSTANT(ERR_ARGUMENT), CONSTANT(ERR_READ), CONSTANT(ERR_INPUT), CONSTANT(ERR_UNSUPPORTED), CONSTANT(ERR_LIMIT),
    CONSTANT(ERR_MEMORY),
    { NULL, NULL, 0, 0, 0, NULL },
};
/* clang-format on */

_Static_assert(sizeof(qs_attribute) == 3 * sizeof(uint32_t), "buffers.ts reads an attribute as three numbers");
_Static_assert(sizeof(qs_trackball) == 4 * sizeof(double), "spinner.ts writes the ball as four numbers");

typedef void warning_function(void *user, const qs_error *warning);

/* JavaScript's own, whose address qs_load_opts needs. */
__attribute__((import_module("qskin"), import_name("warn"))) warning_function warn;

const row *web_layout(void);
warning_function *web_warn(void);

const row *EXPORTED(web_layout)(void)
{
    return ROWS;
}

warning_function *EXPORTED(web_warn)(void)
{
    return warn;
}
