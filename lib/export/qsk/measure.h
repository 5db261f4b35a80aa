/* How far one model's vertices and joints are from another's, throughout a clip. */
#ifndef QS_EXPORT_QSK_MEASURE_H
#define QS_EXPORT_QSK_MEASURE_H

#include "export/qsk/reference.h"
#include "qskin/pack.h"

typedef struct qsk_moments {
    uint64_t count;
    const double *times; /* NULL for half frames */
    bool thinned;        /* keys are only approached, so the worst error may be a sixteenth more than is measured */
} qsk_moments;

/* `clip` is NULL for the rest pose, and then each morph alone, since a caller may set one that no clip does. The keys
 * of `other`, which may be NULL, are added. */
bool qs_qsk_moments(qsk_moments *moments, const qs_model *model, const qs_clip_data *clip, const qs_clip_data *other,
                    qs_arena *arena, qs_error *err);

/* For qs_qsk_pose. */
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

/* The two references have the same numbers of joints and vertices, and the two clips of frames. */
typedef struct qsk_comparison {
    const qsk_reference *source, *packed;
    const qs_clip_data *source_clip, *packed_clip; /* NULL for the rest pose */
    qs_parallel parallel;
    /* For each joint of the model, the worst distance above `limit` at it or at a vertex that it pulls, or 0. */
    double *blame; /* may be NULL */
    double limit;
    bool rough; /* take only every seventh moment, for an estimate */
} qsk_comparison;

typedef struct qsk_distance {
    double distance;
    double at; /* the moment and the index of the first that is so far */
    uint32_t index;
} qsk_distance;

typedef struct qsk_measures {
    qsk_distance vertex, joint;
    qsk_box box; /* round the packed vertices */
    /* The most that a joint has enlarged the bind pose; only in a rough measure. */
    double magnification;
} qsk_measures;

bool qs_qsk_measure(const qsk_comparison *comparison, qsk_measures *measures, qs_error *err);

#endif
