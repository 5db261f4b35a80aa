/* Vertices with the same joints fill whole blocks first. What is left of each such group then takes in other
 * leftovers that add few joints, and whatever still has too many empty lanes goes into mixed blocks. */
#include "runtime/skin/cluster.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/base/group.h"

/* Rough costs in quarter cycles, which steer the choices: of a lane's output, of a joint's arithmetic for a whole
 * block, and of gathering a joint for one lane. */
enum { LANE_COST = 10, JOINT_COST = 32, GATHER_COST = 12 };
/* Bounds the search, so that the time stays linear. */
enum { MOST_CANDIDATES = 24 };

/* The vertices of one group that did not fill a block. */
typedef struct leftover {
    qs_joint_set set;
    uint64_t mask;
    qs_cluster cluster;
} leftover;

/* A list of the leftovers that use a joint. Links count from 1. */
typedef struct joint_use {
    uint32_t leftover, next;
} joint_use;

typedef struct clustering {
    qs_vector *clusters;
    const qs_member *members;
    uint32_t width, batch, *by_joint;
    qs_arena scratch;
    qs_error *err;
    leftover *leftovers;
    uint32_t leftover_count;
    joint_use *uses;
    uint64_t *mixed; /* members, each below its sort key */
    uint32_t mixed_count;
    uint32_t guest_cost; /* of one joint of a vertex that finds no host */
} clustering;

static bool add_joint(qs_joint_set *set, uint32_t joint)
{
    uint32_t at = set->count;
    while (at > 0 && set->joints[at - 1] > joint)
        at--;
    if (at > 0 && set->joints[at - 1] == joint)
        return true;
    if (set->count == QS_MOST_SHARED)
        return false;
    for (uint32_t i = set->count++; i > at; i--)
        set->joints[i] = set->joints[i - 1];
    set->joints[at] = joint;
    return true;
}

bool qs_joint_set_add_member(qs_joint_set *set, const qs_member *member)
{
    const qs_mesh *mesh = member->draw->mesh;
    for (uint32_t i = mesh->weight_starts[member->vertex]; i < mesh->weight_starts[member->vertex + 1]; i++)
        if (mesh->weights[i].weight != 0 && !add_joint(set, mesh->weight_joints[i]))
            return false;
    return true;
}

/* A bit for each joint. Those that share one pass for the same, which can only make for a poorer choice. */
static uint64_t mask_of(const qs_joint_set *set)
{
    uint64_t mask = 0;
    for (uint32_t i = 0; i < set->count; i++)
        mask |= 1ull << set->joints[i] % 64;
    return mask;
}

static uint32_t count_bits(uint64_t bits)
{
    uint32_t count = 0;
    for (; bits; bits &= bits - 1)
        count++;
    return count;
}

/* The same for any order of the weights. */
static uint64_t signature(const qs_member *member)
{
    if (member->joints)
        return member->joints << 3 | member->form;
    const qs_mesh *mesh = member->draw->mesh;
    uint64_t sum = member->form;
    for (uint32_t i = mesh->weight_starts[member->vertex]; i < mesh->weight_starts[member->vertex + 1]; i++)
        sum += mesh->weights[i].weight != 0 ? qs_spread_bits(mesh->weight_joints[i]) : 0;
    return sum;
}

/* The keys put the costliest members first, and equal ones in the order of their vertices. */
static void send_to_mixed(clustering *c, const qs_cluster *cluster)
{
    for (uint32_t i = 0; i < cluster->count; i++) {
        const qs_member *member = &c->members[cluster->members[i]];
        uint64_t key = (uint64_t)(member->form & QS_BLOCK_EXACT) << 32 | member->influences;
        c->mixed[c->mixed_count++] = ~key << 16 | cluster->members[i];
    }
}

/* Moves each `batch` consecutive members to the front, and counts those members. Without any, the order stays. */
static uint32_t batch_members(qs_cluster *cluster, uint32_t batch)
{
    if (batch < 2)
        return 0;
    uint16_t sorted[QS_COLUMN], rest[QS_COLUMN];
    for (uint32_t i = 0; i < cluster->count; i++) {
        uint32_t at = i;
        for (; at > 0 && sorted[at - 1] > cluster->members[i]; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = cluster->members[i];
    }
    uint32_t batched = 0, left = 0;
    for (uint32_t i = 0; i < cluster->count;)
        if (batch <= cluster->count - i && sorted[i + batch - 1] == sorted[i] + batch - 1)
            for (uint32_t end = i + batch; i < end; i++)
                cluster->members[batched++] = sorted[i];
        else
            rest[left++] = sorted[i++];
    if (batched)
        memcpy(cluster->members + batched, rest, left * sizeof *rest);
    return batched;
}

static uint32_t output_index(const clustering *c, uint32_t member)
{
    return c->members[member].draw->first_vertex + c->members[member].vertex;
}

static bool append(clustering *c, const qs_cluster *cluster)
{
    qs_cluster *slot = qs_vector_extend(c->clusters, 1, sizeof *slot, c->err);
    if (!slot)
        return false;
    *slot = *cluster;
    slot->batched = batch_members(slot, c->batch);
    slot->place = output_index(c, slot->members[slot->count / 2]);
    slot->consecutive = slot->count == c->width;
    for (uint32_t i = 1; slot->consecutive && i < slot->count; i++)
        slot->consecutive = output_index(c, slot->members[i]) == output_index(c, slot->members[0]) + i;
    return true;
}

/* Works the form out from the members themselves, so a poor grouping can cost only speed. */
static bool close_cluster(clustering *c, qs_cluster *cluster)
{
    qs_joint_set set = { 0 };
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): the width is a kernel's number of lanes */
    uint32_t all = QS_BLOCK_RIGID, any = 0, mixed_cost = 0, lane_cost = JOINT_COST / c->width + GATHER_COST;
    uint64_t added = 0;
    bool fits = true;
    for (uint32_t i = 0; i < cluster->count; i++) {
        const qs_member *member = &c->members[cluster->members[i]];
        if (!member->joints || member->joints != added)
            fits = fits && qs_joint_set_add_member(&set, member);
        added = member->joints;
        all &= member->form;
        any |= member->form;
        mixed_cost += fits ? LANE_COST + lane_cost * member->influences : 0;
    }
    cluster->influences = set.count;
    cluster->form = all && set.count == 1 ? QS_BLOCK_RIGID : any & QS_BLOCK_EXACT;
    bool shares = fits && set.count && LANE_COST * c->width + JOINT_COST * set.count <= mixed_cost;
    if (!shares)
        send_to_mixed(c, cluster);
    bool ok = !shares || append(c, cluster);
    cluster->count = 0;
    return ok;
}

static bool fill_whole_blocks(clustering *c, uint32_t count)
{
    uint64_t *keys = qs_arena_alloc(&c->scratch, count, sizeof *keys, c->err);
    uint32_t *groups =
        keys ? qs_arena_alloc(&c->scratch, count + qs_group_table_size(count), sizeof *groups, c->err) : NULL;
    if (!groups)
        return false;
    for (uint32_t i = 0; i < count; i++)
        keys[i] = signature(&c->members[i]);
    qs_group_keys(groups, keys, count, groups + count);
    for (uint32_t i = 0; i < count; i++)
        groups[i] = groups[i] == i ? c->leftover_count++ : groups[groups[i]];
    c->mixed = keys;
    c->leftovers = qs_arena_zalloc(&c->scratch, c->leftover_count, sizeof *c->leftovers, c->err);
    if (!c->leftovers)
        return false;
    for (uint32_t i = 0; i < count;) {
        /* Enough consecutive vertices get a block to themselves, which is stored faster. */
        uint32_t length = 1;
        while (length < c->width && i + length < count && groups[i + length] == groups[i])
            length++;
        qs_cluster alone = { 0 }, *open = length == c->width ? &alone : &c->leftovers[groups[i]].cluster;
        for (; length > 0 && open->count < c->width; length--)
            open->members[open->count++] = (uint16_t)i++;
        if (open->count == c->width && !close_cluster(c, open))
            return false;
    }
    return true;
}

static bool index_leftovers(clustering *c)
{
    size_t use_count = 0;
    for (uint32_t i = 0; i < c->leftover_count; i++) {
        leftover *left = &c->leftovers[i];
        if (left->cluster.count && !qs_joint_set_add_member(&left->set, &c->members[left->cluster.members[0]]))
            left->set.count = 0;
        left->mask = mask_of(&left->set);
        use_count += left->set.count;
    }
    c->uses = qs_arena_alloc(&c->scratch, use_count + 1, sizeof *c->uses, c->err);
    for (uint32_t i = c->leftover_count, next = 1; c->uses && i-- > 0;)
        for (uint32_t j = 0; j < c->leftovers[i].set.count; j++, next++) {
            uint32_t *head = &c->by_joint[c->leftovers[i].set.joints[j]];
            c->uses[next] = (joint_use){ i, *head };
            *head = next;
        }
    return c->uses != NULL;
}

/* What `host` saves by taking in what it can of `guest`, which might otherwise share or be mixed. */
static int gain_from(const clustering *c, const leftover *host, const leftover *guest)
{
    uint32_t missing = count_bits(guest->mask & ~host->mask), room = c->width - host->cluster.count;
    if (guest == host || host->set.count + missing > QS_MOST_SHARED)
        return 0;
    uint32_t taken = guest->cluster.count < room ? guest->cluster.count : room;
    return (int)(taken * (LANE_COST + c->guest_cost * guest->set.count)) - (int)(JOINT_COST * missing);
}

static leftover *best_guest(clustering *c, const leftover *host)
{
    const qs_joint_set *set = &host->set;
    leftover *best = NULL;
    int best_gain = 0;
    for (uint32_t j = 0; j < set->count; j++) {
        uint32_t *link = &c->by_joint[set->joints[j]];
        for (int seen = 0; *link && seen < MOST_CANDIDATES;) {
            leftover *guest = &c->leftovers[c->uses[*link].leftover];
            if (guest->cluster.count == 0) {
                *link = c->uses[*link].next;
                continue;
            }
            int gain = gain_from(c, host, guest);
            if (gain > best_gain) {
                best = guest;
                best_gain = gain;
            }
            link = &c->uses[*link].next;
            seen++;
        }
    }
    return best;
}

static bool top_up(clustering *c, leftover *host)
{
    const qs_joint_set own = host->set;
    for (leftover *guest; host->cluster.count < c->width && (guest = best_guest(c, host));) {
        for (uint32_t j = 0; j < guest->set.count; j++)
            add_joint(&host->set, guest->set.joints[j]);
        host->mask |= guest->mask;
        while (host->cluster.count < c->width && guest->cluster.count)
            host->cluster.members[host->cluster.count++] = guest->cluster.members[--guest->cluster.count];
    }
    host->set = own;
    return close_cluster(c, &host->cluster);
}

/* Those with the most joints go first, since the others can ride along with them. */
static bool merge_leftovers(clustering *c)
{
    bool ok = index_leftovers(c);
    for (uint32_t joints = QS_MOST_SHARED + 1; ok && joints-- > 0;)
        for (uint32_t i = 0; ok && i < c->leftover_count; i++)
            if (c->leftovers[i].set.count == joints && c->leftovers[i].cluster.count)
                ok = top_up(c, &c->leftovers[i]);
    for (uint32_t i = 0; i < c->leftover_count; i++)
        for (uint32_t j = 0; j < c->leftovers[i].set.count; j++)
            c->by_joint[c->leftovers[i].set.joints[j]] = 0;
    return ok;
}

static int compare_keys(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static bool fill_mixed_blocks(clustering *c)
{
    qsort(c->mixed, c->mixed_count, sizeof *c->mixed, compare_keys);
    for (uint32_t first = 0; first < c->mixed_count; first += c->width) {
        qs_cluster cluster = { .form = QS_BLOCK_MIXED };
        for (; cluster.count < c->width && first + cluster.count < c->mixed_count; cluster.count++) {
            cluster.members[cluster.count] = (uint16_t)c->mixed[first + cluster.count];
            const qs_member *member = &c->members[cluster.members[cluster.count]];
            cluster.form |= member->form & QS_BLOCK_EXACT;
            cluster.influences = member->influences > cluster.influences ? member->influences : cluster.influences;
        }
        if (!append(c, &cluster))
            return false;
    }
    return true;
}

bool qs_cluster_members(qs_vector *clusters, const qs_member *members, uint32_t count, const qs_layout_plan *plan,
                        uint32_t *by_joint, qs_error *err)
{
    clustering c = { clusters,    members,
                     plan->width, plan->batch,
                     by_joint,    qs_arena_like(&clusters->arena),
                     .err = err,  .guest_cost = JOINT_COST / plan->width + GATHER_COST / 2 };
    bool ok = fill_whole_blocks(&c, count) && merge_leftovers(&c) && fill_mixed_blocks(&c);
    qs_arena_release(&c.scratch);
    return ok;
}
