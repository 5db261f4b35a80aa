/* How far one model's vertices and joints are from another's, throughout a clip. */
#ifndef QS_EXPORT_QSK_MEASURE_H
#define QS_EXPORT_QSK_MEASURE_H

#include "export/qsk/regions.h"
#include "qskin/pack.h"

typedef struct qsk_moments {
    uint64_t count;
    const double *times; /* NULL for half frames */
    bool thinned;        /* keys are only approached, so the worst error may be a sixteenth more than is measured */
    /* Where moments are thinned, those that only some joints' short spans need are local to those joints. */
    const struct qsk_local_moment *locals; /* one for each moment, or NULL */
} qsk_moments;

typedef struct qsk_local_moment {
    const uint32_t *joints;
    uint32_t joint_count; /* 0 if the moment is for the whole model */
    double gap;           /* the most time from it to the next moment, or the last, of one of those joints */
} qsk_local_moment;

/* What a local moment concerns: the groups that hang from its joints, and the joints that it takes to pose those. */
typedef struct qsk_scope {
    bool *groups, *joints;
} qsk_scope;

static inline bool qsk_is_local(const qsk_moments *moments, uint64_t index)
{
    return moments->locals && moments->locals[index].joint_count;
}

bool qs_qsk_scope_room(qsk_scope *scope, const qsk_skins *skins, qs_arena *arena, qs_error *err);
void qs_qsk_find_scope(const qsk_scope *scope, const qsk_skins *skins, const qsk_local_moment *moment);

/* `clip` is NULL for the rest pose. The keys of `other`, which may be NULL, are added. */
bool qs_qsk_moments(qsk_moments *moments, const qs_clip_data *clip, const qs_clip_data *other, qs_arena *arena,
                    qs_error *err);

/* The frame or time of a moment, as qs_qsk_pose takes it. */
static inline double qsk_moment_at(const qsk_moments *moments, uint64_t index)
{
    return moments->times ? moments->times[index] : (double)index / 2;
}

/* The end of the run of curves that have the times of curve `first`. */
static inline uint32_t qsk_timeline_end(const qs_clip_data *clip, uint32_t first)
{
    uint32_t end = first + 1;
    while (end < clip->curve_count && clip->curves[end].times == clip->curves[first].times &&
           clip->curves[end].key_count == clip->curves[first].key_count)
        end++;
    return end;
}

enum { QSK_ROUGH_STRIDE = 7 };

/* The two clips have the same number of frames. */
typedef struct qsk_comparison {
    const qsk_skins *skins;
    const qs_clip_data *source_clip, *packed_clip; /* NULL for the rest pose */
    const qsk_moments *moments;
    qs_parallel parallel;
    double limit; /* a vertex that is no further off than this may be passed over */
    /* For each joint of the model, the worst grade of it or of a vertex that it moves; may be NULL. Grades start from 1
     * at `limit`, and rise with each third of that. The worst distance is then only sure to be found up to
     * `passing`. */
    int32_t *grades;
    double passing;
    bool stops; /* whether to stop at the first moment with a vertex past `limit` */
    /* A caller may set morphs that no clip does. With this, a vertex's distance includes a bound on what any weights
     * from 0 to 1 could add. Without it, the rest pose is measured at the worst weights that a search finds. */
    bool bounds_morphs;
    const qsk_pose *source_poses; /* one for each moment, none of which is local; or NULL */
    bool rough;                   /* take only every seventh moment, for an estimate */
} qsk_comparison;

typedef struct qsk_distance {
    double distance;
    double at; /* the moment, and the index of the vertex or joint, at which that distance was found */
    uint32_t index;
} qsk_distance;

typedef struct qsk_measures {
    qsk_distance vertex, joint;
} qsk_measures;

bool qs_qsk_measure(const qsk_comparison *comparison, qsk_measures *measures, qs_error *err);

typedef struct qsk_extent {
    qsk_box box;          /* round the source's vertices, between the moments too */
    double magnification; /* the most that a joint has enlarged the bind pose */
} qsk_extent;

/* It uses only the comparison's skins, source clip and moments. */
bool qs_qsk_find_extent(const qsk_comparison *comparison, qsk_extent *extent, qs_error *err);

#endif
