/* How far one model's vertices and joints are from another's, at every frame and half frame of a clip. */
#ifndef QS_QSK_WRITE_MEASURE_H
#define QS_QSK_WRITE_MEASURE_H

#include "qsk/write/reference.h"
#include "qskin/pack.h"

/* The two references have the same numbers of joints and vertices, and the two clips of frames. */
typedef struct qsk_comparison {
    const qsk_reference *source, *packed;
    const qs_clip_data *source_clip, *packed_clip; /* NULL for the rest pose */
    qs_parallel parallel;
    /* For each joint of the model, the worst distance above `limit` at it or at a vertex that it pulls, or 0. */
    double *blame; /* may be NULL */
    double limit;
    bool rough; /* take only every seventh half frame, for an estimate */
} qsk_comparison;

typedef struct qsk_distance {
    double distance;
    uint32_t half_frame, index; /* of the first that is so far */
} qsk_distance;

typedef struct qsk_measures {
    qsk_distance vertex, joint;
    qsk_box box; /* round the packed vertices */
} qsk_measures;

bool qs_qsk_measure(const qsk_comparison *comparison, qsk_measures *measures, qs_error *err);

#endif
