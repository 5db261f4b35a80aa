/* A bounding volume hierarchy over two skins of one model: a source, and what packing has made of it. Measuring asks a
 * region how far off its vertices could be in a pose, and skins them only if that could matter.
 *
 * Vertices with the same joints form a group, whose region is halved until few are left. Everything is in the bind
 * pose. A vertex has a point p. Each of its joints moves it with a weight w and, in the source, adds a small residue to
 * w p. */
#ifndef QS_EXPORT_QSK_REGIONS_H
#define QS_EXPORT_QSK_REGIONS_H

#include "export/qsk/reference.h"

/* The most that any vertex of a region has of each. All but the last three are summed over its joints. */
typedef struct qsk_extremes {
    double weight;         /* |w| */
    double residue;        /* the length of the residue */
    double weight_error;   /* how far the packed w is from the source's, for all joints but the group's first */
    double position_error; /* likewise for the residue */
    double morph_error;    /* likewise for what the morphs add to it, at any weights from 0 to 1 */
    double morph_reach;    /* how far those morphs can move it */
    double sum_error;      /* how far the sum of the packed w is from the source's */
    double sum_excess;     /* how far the source's sum is from 1 */
} qsk_extremes;

/* The most that one morph at weight 1 moves a vertex of a region, and that the packed move is off. */
typedef struct qsk_region_morph {
    float length, error;
    uint32_t morph;
} qsk_region_morph;

typedef struct qsk_region {
    double centre[4], half[3], radius; /* of the box round the points, with a 1 after the centre */
    qsk_extremes most;
    uint32_t first, count; /* among the hierarchy's vertices */
    uint32_t second;       /* its second half, where the first is the next region; or 0 if it has no halves */
    uint32_t morph_count;
    const qsk_region_morph *morphs;
} qsk_region;

typedef struct qsk_group {
    uint32_t region, joint_count;
    const uint32_t *joints;
} qsk_group;

typedef struct qsk_skins {
    const qsk_reference *source, *packed;
    const uint32_t *vertices;
    const qsk_region *regions;
    const qsk_group *groups;
    uint32_t group_count;
} qsk_skins;

/* The two skins must have the same joints and vertices, and morphs that move the same vertices. They may be one
 * skin. */
bool qs_qsk_pair_skins(qsk_skins *skins, const qsk_reference *source, const qsk_reference *packed, qs_arena *arena,
                       qs_error *err);

#endif
