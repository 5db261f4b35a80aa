/* Affine maps in double precision, which cglm lacks. Inverse binds of quantised files span too many orders of
 * magnitude to be multiplied and inverted in float. */
#ifndef QS_RUNTIME_BUILD_AFFINE_H
#define QS_RUNTIME_BUILD_AFFINE_H

#include "qskin/transform.h"

/* Three rows; the last column is the translation. */
typedef struct qs_matrix {
    double m[3][4];
} qs_matrix;

#define QS_MATRIX_IDENTITY ((qs_matrix){ { { 1, 0, 0, 0 }, { 0, 1, 0, 0 }, { 0, 0, 1, 0 } } })

/* An affine map as four steps: rotate by `inner`, scale by `scales`, rotate by `outer`, and move by `translation`. The
 * scales share one sign, which is negative for a mirror. */
typedef struct qs_matrix_parts {
    qs_quat outer, inner;
    qs_vec3 scales, translation;
    double spread; /* how much the scales differ, as a fraction of the largest: 0 for a uniform scale */
} qs_matrix_parts;

qs_matrix qs_matrix_from_columns(const float columns[16]);
qs_matrix qs_matrix_from_transform(qs_transform t);
qs_matrix qs_matrix_from_scales(qs_vec3 scales);
/* The map b followed by a. */
qs_matrix qs_matrix_multiply(const qs_matrix *a, const qs_matrix *b);
double qs_matrix_determinant(const qs_matrix *a);
/* The matrix for normals: the inverse transpose, times a positive factor. It exists even for a singular map. */
qs_matrix qs_matrix_for_normals(const qs_matrix *a);
/* False if it has no finite inverse. */
bool qs_matrix_invert(const qs_matrix *a, qs_matrix *inverse);
/* `inner` is exactly the identity if the columns are at right angles, with cosines of at most `slack`. */
qs_matrix_parts qs_matrix_split(const qs_matrix *a, double slack);
/* The nearest map with one scale. */
qs_transform qs_matrix_parts_join(const qs_matrix_parts *parts);

/* `w` is 1 for a point and 0 for a direction. */
static inline qs_vec3 qs_matrix_apply(const qs_matrix *a, qs_vec3 v, double w)
{
    return (qs_vec3){ (float)(a->m[0][0] * v.x + a->m[0][1] * v.y + a->m[0][2] * v.z + a->m[0][3] * w),
                      (float)(a->m[1][0] * v.x + a->m[1][1] * v.y + a->m[1][2] * v.z + a->m[1][3] * w),
                      (float)(a->m[2][0] * v.x + a->m[2][1] * v.y + a->m[2][2] * v.z + a->m[2][3] * w) };
}

#endif
