/* Finding which joint is which, by searching down each limb for the words that rigs use. */
#include <stdio.h>

#include "import/retarget/rig.h"
#include "runtime/build/build.h"
#include "runtime/model/match.h"

/* The words that a name must have, and those that it must not. A list of them ends in zeros; earlier ones are better.
 */
typedef struct pattern {
    uint32_t with, without;
} pattern;

enum { DIGITS = QS_WORD_FINGER | QS_WORD_NAMED_FINGER, MOST_PATTERNS = 4 };

static const pattern PATTERNS[QS_THUMB][MOST_PATTERNS + 1] = {
    [QS_THIGH] = { { QS_WORD_THIGH, 0 },
                   { QS_WORD_UPPER | QS_WORD_LEG, 0 },
                   { QS_WORD_LEG, QS_WORD_LOWER },
                   { QS_WORD_HIP, 0 } },
    [QS_SHIN] = { { QS_WORD_SHIN, 0 },
                  { QS_WORD_LOWER | QS_WORD_LEG, 0 },
                  { QS_WORD_KNEE, 0 },
                  { QS_WORD_LEG, QS_WORD_UPPER } },
    [QS_FOOT] = { { QS_WORD_FOOT, QS_WORD_TOE } },
    [QS_TOE] = { { QS_WORD_TOE, 0 }, { QS_WORD_FOOT, 0 } },
    [QS_UPPER_ARM] = { { QS_WORD_UPPER | QS_WORD_ARM, 0 }, { QS_WORD_ARM, QS_WORD_LOWER }, { QS_WORD_SHOULDER, 0 } },
    [QS_FOREARM] = { { QS_WORD_LOWER | QS_WORD_ARM, 0 }, { QS_WORD_ELBOW, 0 } },
    [QS_HAND] = { { QS_WORD_HAND, DIGITS }, { QS_WORD_PALM, DIGITS } },
};

void qs_role_name(int role, char name[QS_ROLE_NAME_BYTES])
{
    static const char *const LIMBS[QS_THUMB] = { "UpperLeg", "LowerLeg", "Foot",     "Toes",
                                                 "Shoulder", "UpperArm", "LowerArm", "Hand" };
    static const char *const FINGERS[QS_FINGERS] = { "Thumb", "Index", "Middle", "Ring", "Little" };
    static const char *const PHALANGES[2][QS_PHALANGES] = { { "Metacarpal", "Proximal", "Distal" },
                                                            { "Proximal", "Intermediate", "Distal" } };
    int part = role % QS_RIGHT, digit = part - QS_THUMB;
    if (role == QS_HEAD)
        snprintf(name, QS_ROLE_NAME_BYTES, "head");
    else
        snprintf(name, QS_ROLE_NAME_BYTES, "%s%s%s", role < QS_RIGHT ? "left" : "right",
                 digit < 0 ? LIMBS[part] : FINGERS[digit / QS_PHALANGES],
                 digit < 0 ? "" : PHALANGES[digit >= QS_PHALANGES][digit % QS_PHALANGES]);
}

int qs_missing_role(const qs_rig *rig)
{
    static const int NEEDED[] = { QS_THIGH, QS_SHIN, QS_UPPER_ARM, QS_FOREARM };
    for (size_t i = 0; i < 2 * QS_COUNT(NEEDED); i++) {
        int role = NEEDED[i / 2] + (i % 2 ? QS_RIGHT : 0);
        if (rig->roles[role] < 0)
            return role;
    }
    return -1;
}

void qs_mark_descendants(const qs_rig *rig, int32_t joint)
{
    for (qs_rig_joint *j = rig->joints; j < rig->joints + rig->count; j++)
        j->marked = j->parent == joint || (j->parent >= 0 && rig->joints[j->parent].marked);
}

int32_t qs_common_ancestor(const qs_rig *rig, int32_t a, int32_t b)
{
    while (a != b)
        *(a > b ? &a : &b) = rig->joints[a > b ? a : b].parent;
    return a;
}

bool qs_is_ancestor(const qs_rig *rig, int32_t ancestor, int32_t joint)
{
    return qs_common_ancestor(rig, ancestor, joint) == ancestor;
}

/* Joints that move vertices come first, then better names, animated joints, and those nearest the root. */
static uint64_t rank_joint(const qs_rig_joint *joint, uint32_t side, const pattern *patterns)
{
    uint32_t bits = joint->words.bits;
    if (!joint->marked || (bits & (QS_WORD_SIDE | QS_WORD_HELPER)) != side)
        return UINT64_MAX;
    for (uint64_t i = 0; patterns[i].with; i++)
        if ((bits & (patterns[i].with | patterns[i].without)) == patterns[i].with) {
            uint64_t kind = 2 * (MOST_PATTERNS * (uint64_t)!joint->carries + i) + !joint->moves;
            return (kind << 32 | joint->depth) << 16 | joint->words.unknown;
        }
    return UINT64_MAX;
}

/* The best of a joint's descendants, or -1. `ties` counts its equals, and may be NULL. */
static int32_t find_under(const qs_rig *rig, int32_t ancestor, uint32_t side, const pattern *patterns, int *ties)
{
    int32_t best = -1;
    uint64_t best_rank = UINT64_MAX;
    qs_mark_descendants(rig, ancestor);
    for (int32_t i = 0; i < rig->count; i++) {
        uint64_t rank = rank_joint(&rig->joints[i], side, patterns);
        if (ties && rank <= best_rank)
            *ties = rank == best_rank ? *ties + 1 : 0;
        best = rank < best_rank ? i : best;
        best_rank = rank < best_rank ? rank : best_rank;
    }
    return best;
}

/* Gives a vacant role to a joint that has none. Returns whether the role is filled. */
static bool offer_role(const qs_rig *rig, int32_t *role, int32_t joint)
{
    for (int other = 0; other < QS_ROLES; other++)
        joint = rig->roles[other] == joint ? -1 : joint;
    *role = *role < 0 ? joint : *role;
    return *role >= 0;
}

static bool find_role(const qs_rig *rig, int32_t *roles, int role, int32_t ancestor, uint32_t side)
{
    return offer_role(rig, &roles[role], find_under(rig, ancestor, side, PATTERNS[role], NULL));
}

static void find_leg(qs_rig *rig, int32_t *roles, uint32_t side)
{
    if (!find_role(rig, roles, QS_THIGH, -1, side) || !find_role(rig, roles, QS_SHIN, roles[QS_THIGH], side))
        return;
    /* A foot that is placed by IK hangs from the root. */
    if (!find_role(rig, roles, QS_FOOT, roles[QS_SHIN], side) && !find_role(rig, roles, QS_FOOT, -1, side))
        return;
    /* A mesh that is named as its foot is not a toe. */
    if (find_role(rig, roles, QS_TOE, roles[QS_FOOT], side) &&
        qs_length(qs_span(rig->rest, roles[QS_FOOT], roles[QS_TOE])) <
            0.05f * qs_length(qs_span(rig->rest, roles[QS_THIGH], roles[QS_SHIN])))
        roles[QS_TOE] = -1;
}

/* Which finger a joint belongs to, from 0 for the thumb, or -1. */
static int finger_of(const qs_words *words, int thumb_number)
{
    for (int finger = QS_FINGERS; finger-- > 0;)
        if (words->bits & (uint32_t)QS_WORD_THUMB << finger)
            return finger;
    return words->finger_number >= thumb_number ? words->finger_number - thumb_number : -1;
}

static void find_fingers(qs_rig *rig, int32_t *roles, int32_t hand)
{
    /* Biped counts its fingers from 0 for the thumb, and others from 1. */
    int thumb_number = 0;
    qs_mark_descendants(rig, hand);
    for (int32_t i = 0; i < rig->count; i++)
        thumb_number |= rig->joints[i].marked && rig->joints[i].words.finger_number == QS_FINGERS;
    for (int finger = 0; finger < QS_FINGERS; finger++) {
        int32_t chain[QS_PHALANGES + 1];
        int length = 0;
        for (int32_t i = 0; i < rig->count && length <= QS_PHALANGES; i++) {
            const qs_rig_joint *joint = &rig->joints[i];
            bool is_skipped = joint->words.bits & (QS_WORD_HELPER | (finger ? QS_WORD_PALM : 0));
            if (joint->marked && !is_skipped && finger_of(&joint->words, thumb_number) == finger &&
                (length == 0 || joint->parent == chain[length - 1]))
                chain[length++] = i;
        }
        /* Of four joints, either the first lies in the palm and has no number, or the last is the fingertip. */
        int first = length > QS_PHALANGES && !rig->joints[chain[0]].words.has_number;
        for (int k = 0; length > 1 && k < QS_PHALANGES && k < length; k++)
            offer_role(rig, &roles[QS_THUMB + QS_PHALANGES * finger + k], chain[first + k]);
    }
}

static void find_arm(qs_rig *rig, int32_t *roles, uint32_t side)
{
    if (!find_role(rig, roles, QS_UPPER_ARM, -1, side) || !find_role(rig, roles, QS_FOREARM, roles[QS_UPPER_ARM], side))
        return;
    int32_t above = rig->joints[roles[QS_UPPER_ARM]].parent;
    uint32_t bits = above < 0 ? 0 : rig->joints[above].words.bits;
    if ((bits & (QS_WORD_CLAVICLE | QS_WORD_SHOULDER)) && (bits & (QS_WORD_SIDE | QS_WORD_HELPER)) == side)
        offer_role(rig, &roles[QS_CLAVICLE], above);
    /* Several palm bones side by side are not a hand. */
    int ties = 0;
    int32_t hand = find_under(rig, roles[QS_FOREARM], side, PATTERNS[QS_HAND], &ties);
    offer_role(rig, &roles[QS_HAND], hand >= 0 && ties && (rig->joints[hand].words.bits & QS_WORD_PALM) ? -1 : hand);
    find_fingers(rig, roles, roles[QS_HAND] < 0 ? roles[QS_FOREARM] : roles[QS_HAND]);
}

/* Rigify calls its head the last joint of the spine. */
static int32_t find_head(const qs_rig *rig)
{
    static const pattern HEAD[] = { { QS_WORD_HEAD, 0 }, { 0, 0 } };
    const int32_t *roles = rig->roles;
    int32_t chest = qs_common_ancestor(rig, roles[QS_UPPER_ARM], roles[QS_RIGHT + QS_UPPER_ARM]);
    int32_t head = find_under(rig, chest, 0, HEAD, NULL), spine = -1;
    head = head < 0 ? find_under(rig, -1, 0, HEAD, NULL) : head;
    if (head >= 0 && rig->joints[head].carries && qs_is_ancestor(rig, chest, head))
        return head;
    qs_vec3 shoulders = qs_middle(rig, rig->rest, QS_UPPER_ARM);
    qs_vec3 up = qs_subtract(shoulders, qs_middle(rig, rig->rest, QS_THIGH));
    float highest = 0;
    for (int32_t i = 0; i < rig->count; i++) {
        uint32_t bits = rig->joints[i].words.bits;
        float height = qs_dot(qs_subtract(rig->rest[i].translation, shoulders), up);
        if ((bits & (QS_WORD_SPINE | QS_WORD_NECK)) && !(bits & (QS_WORD_SIDE | QS_WORD_HELPER)) && height > highest) {
            highest = height;
            spine = i;
        }
    }
    return head >= 0 && (spine < 0 || qs_is_ancestor(rig, chest, head) || qs_is_ancestor(rig, spine, head)) ? head
                                                                                                            : spine;
}

void qs_find_roles_by_name(qs_rig *rig)
{
    for (int side = 0; side <= QS_RIGHT; side += QS_RIGHT) {
        find_leg(rig, rig->roles + side, side ? QS_WORD_RIGHT : QS_WORD_LEFT);
        find_arm(rig, rig->roles + side, side ? QS_WORD_RIGHT : QS_WORD_LEFT);
    }
    if (qs_missing_role(rig) < 0)
        offer_role(rig, &rig->roles[QS_HEAD], find_head(rig));
}

static void find_roles(qs_rig *rig)
{
    for (int role = 0; role < QS_ROLES; role++)
        rig->roles[role] = -1;
    for (int role = 0; rig->notes && rig->notes->roles && role < QS_ROLES; role++)
        for (int32_t i = 0; rig->notes->roles[role] >= 0 && i < rig->count; i++)
            rig->roles[role] = rig->model->joints[i].node == rig->notes->roles[role] ? i : rig->roles[role];
    if (qs_missing_role(rig) >= 0)
        qs_find_roles_by_name(rig);
}

/* A file of clips is read with no meshes, so its skin's joints count as having weights. */
static void find_uses(qs_rig *rig)
{
    const qs_model *model = rig->model;
    const qs_transform *binds = rig->notes ? rig->notes->binds : NULL;
    for (int32_t i = 0; !model->info.mesh_count && i < rig->count; i++)
        rig->joints[i].skinned = rig->joints[i].carries =
            !binds || (model->joints[i].node >= 0 && binds[model->joints[i].node].scale != 0);
    for (const qs_mesh_data *mesh = model->meshes; mesh < model->meshes + model->info.mesh_count; mesh++) {
        const uint32_t *joints = mesh->info.weight_joints;
        for (uint32_t w = 0; w < mesh->info.weight_count; w++) {
            rig->joints[joints[w]].carries = true;
            if (joints[w] != joints[0])
                rig->joints[joints[w]].skinned = rig->joints[joints[0]].skinned = true;
        }
    }
    for (const qs_clip_data *clip = model->clips; clip < model->clips + model->info.clip_count; clip++)
        for (const qs_curve *curve = clip->curves; curve < clip->curves + clip->curve_count; curve++)
            if (curve->property != QS_CURVE_MORPH) {
                rig->joints[curve->target].moves = true;
                rig->joints[curve->target].slides |= curve->property == QS_CURVE_TRANSLATION;
            }
    for (const qs_rig_joint *j = rig->joints + rig->count; j-- > rig->joints;)
        if (j->parent >= 0) {
            rig->joints[j->parent].skinned |= j->skinned && qs_is_alias(&model->joints[j - rig->joints]);
            rig->joints[j->parent].carries |= j->carries;
            rig->joints[j->parent].moves |= j->moves;
        }
}

bool qs_rig_open(qs_loader *loader, const qs_model *model, const qs_rig_notes *notes, qs_rig *rig)
{
    size_t count = model->info.joint_count;
    *rig = (qs_rig){ model, notes, qs_keep(loader, count, sizeof *rig->joints), .count = (int32_t)count };
    if (!rig->joints || !(rig->locals = qs_keep_raw(loader, count, 3 * sizeof *rig->locals)))
        return false;
    rig->rest = rig->locals + count;
    rig->neutral = rig->rest + count;
    for (uint32_t i = 0; i < count; i++) {
        int32_t parent = model->joints[i].parent;
        rig->joints[i] = (qs_rig_joint){ parent, parent < 0 ? 0 : rig->joints[parent].depth + 1,
                                         qs_read_words(model->joints[i].name), .frame = { 0, 0, 0, 1 } };
        rig->locals[i] = qs_rest_local(model, i);
        rig->rest[i] = parent < 0 ? rig->locals[i] : qs_transform_compose(rig->rest[parent], rig->locals[i]);
    }
    find_uses(rig);
    find_roles(rig);
    return true;
}
