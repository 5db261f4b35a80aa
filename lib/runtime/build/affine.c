#include "runtime/build/affine.h"

#include "runtime/math/vector.h"

qs_matrix qs_matrix_from_columns(const float columns[16])
{
    qs_matrix a;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            a.m[row][column] = columns[4 * column + row];
    return a;
}

qs_matrix qs_matrix_from_transform(qs_transform t)
{
    double x = t.rotation.x, y = t.rotation.y, z = t.rotation.z, w = t.rotation.w;
    double s = t.scale, d = 2 * s / (x * x + y * y + z * z + w * w);
    return (qs_matrix){ { { s - d * (y * y + z * z), d * (x * y - w * z), d * (x * z + w * y), t.translation.x },
                          { d * (x * y + w * z), s - d * (x * x + z * z), d * (y * z - w * x), t.translation.y },
                          { d * (x * z - w * y), d * (y * z + w * x), s - d * (x * x + y * y), t.translation.z } } };
}

qs_matrix qs_matrix_from_scales(qs_vec3 scales)
{
    return (qs_matrix){ { { scales.x, 0, 0, 0 }, { 0, scales.y, 0, 0 }, { 0, 0, scales.z, 0 } } };
}

qs_matrix qs_matrix_multiply(const qs_matrix *a, const qs_matrix *b)
{
    qs_matrix product;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            product.m[row][column] = a->m[row][0] * b->m[0][column] + a->m[row][1] * b->m[1][column] +
                                     a->m[row][2] * b->m[2][column] + (column == 3 ? a->m[row][3] : 0);
    return product;
}

static double cofactor(const qs_matrix *a, int row, int column)
{
    int r1 = (row + 1) % 3, r2 = (row + 2) % 3, c1 = (column + 1) % 3, c2 = (column + 2) % 3;
    return a->m[r1][c1] * a->m[r2][c2] - a->m[r1][c2] * a->m[r2][c1];
}

double qs_matrix_determinant(const qs_matrix *a)
{
    return a->m[0][0] * cofactor(a, 0, 0) + a->m[0][1] * cofactor(a, 0, 1) + a->m[0][2] * cofactor(a, 0, 2);
}

qs_matrix qs_matrix_for_normals(const qs_matrix *a)
{
    double squares = 1e-300;
    for (int i = 0; i < 9; i++)
        squares += a->m[i / 3][i % 3] * a->m[i / 3][i % 3];
    double factor = (qs_matrix_determinant(a) < 0 ? -3 : 3) / squares;
    qs_matrix normals = { 0 };
    for (int i = 0; i < 9; i++)
        normals.m[i / 3][i % 3] = cofactor(a, i / 3, i % 3) * factor;
    return normals;
}

bool qs_matrix_invert(const qs_matrix *a, qs_matrix *inverse)
{
    double determinant = qs_matrix_determinant(a);
    if (!(fabs(determinant) > 1e-100))
        return false;
    for (int row = 0; row < 3; row++) {
        inverse->m[row][3] = 0;
        for (int column = 0; column < 3; column++) {
            inverse->m[row][column] = cofactor(a, column, row) / determinant;
            inverse->m[row][3] -= inverse->m[row][column] * a->m[column][3];
        }
    }
    return true;
}

static double column_dot(const qs_matrix *a, int i, int j)
{
    return a->m[0][i] * a->m[0][j] + a->m[1][i] * a->m[1][j] + a->m[2][i] * a->m[2][j];
}

static void turn_columns(qs_matrix *a, int i, int j, double angle)
{
    double c = cos(angle), s = sin(angle);
    for (int row = 0; row < 3; row++) {
        double x = a->m[row][i], y = a->m[row][j];
        a->m[row][i] = c * x + s * y;
        a->m[row][j] = c * y - s * x;
    }
}

/* Shepperd's method. Row i of `products` is four times the quaternion times its own component i, so any row has the
 * quaternion's direction. Those of w, or of the largest of x, y and z, lose nothing to cancellation. */
static qs_quat quat_from_axes(qs_vec3 x, qs_vec3 y, qs_vec3 z)
{
    float trace = x.x + y.y + z.z;
    const qs_quat products[4] = { { 1 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, y.z - z.y },
                                  { x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z },
                                  { x.z + z.x, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x },
                                  { y.z - z.y, z.x - x.z, x.y - y.x, 1 + trace } };
    return qs_quat_normalize(products[trace >= 0 ? 3 : x.x >= y.y && x.x >= z.z ? 0 : y.y >= z.z ? 1 : 2]);
}

/* The rotation whose axes are the matrix's columns, each divided by its scale. Any axis will do for a column of no
 * length. */
static qs_quat rotation_of(const qs_matrix *a, const double scales[3])
{
    int first = 0;
    for (int i = 1; i < 3; i++)
        first = fabs(scales[i]) > fabs(scales[first]) ? i : first;
    if (scales[first] == 0)
        return (qs_quat){ 0, 0, 0, 1 };
    qs_vec3 axes[3] = { { 0, 0, 0 } };
    bool usable[3];
    for (int i = 0; i < 3; i++) {
        usable[i] = fabs(scales[i]) > 1e-9 * fabs(scales[first]);
        if (usable[i])
            axes[i] = (qs_vec3){ (float)(a->m[0][i] / scales[i]), (float)(a->m[1][i] / scales[i]),
                                 (float)(a->m[2][i] / scales[i]) };
    }
    int second = (first + 1) % 3, third = (first + 2) % 3;
    if (!usable[second]) {
        qs_vec3 other = fabsf(axes[first].x) < 0.5f ? (qs_vec3){ 1, 0, 0 } : (qs_vec3){ 0, 1, 0 };
        axes[second] = qs_normalize(qs_cross(usable[third] ? axes[third] : other, axes[first]));
    }
    if (!usable[third])
        axes[third] = qs_cross(axes[first], axes[second]);
    return quat_from_axes(axes[0], axes[1], axes[2]);
}

/* A singular value decomposition by one-sided Jacobi: pairs of columns are turned until all are at right angles.
 * The turns add up to the inverse of `inner`, and the columns are then `outer` times the scales. */
qs_matrix_parts qs_matrix_split(const qs_matrix *a, double slack)
{
    enum { MOST_TURNS = 60 };
    qs_matrix columns = *a, turns = QS_MATRIX_IDENTITY;
    for (int step = 0, quiet = 0; step < MOST_TURNS && quiet < 3; step++, quiet++) {
        int i = step % 3, j = (step + 1) % 3;
        double ii = column_dot(&columns, i, i), jj = column_dot(&columns, j, j), ij = column_dot(&columns, i, j);
        if (fabs(ij) <= slack * sqrt(ii * jj))
            continue;
        double angle = ii == jj ? M_PI_4 : atan(2 * ij / (ii - jj)) / 2;
        turn_columns(&columns, i, j, angle);
        turn_columns(&turns, i, j, angle);
        quiet = -1;
    }
    double sign = qs_matrix_determinant(&columns) < 0 ? -1 : 1, scales[3], least = INFINITY, most = 0;
    for (int i = 0; i < 3; i++) {
        scales[i] = sign * sqrt(column_dot(&columns, i, i));
        least = fmin(least, fabs(scales[i]));
        most = fmax(most, fabs(scales[i]));
    }
    return (qs_matrix_parts){ rotation_of(&columns, scales),
                              qs_conjugate(rotation_of(&turns, (const double[]){ 1, 1, 1 })),
                              { (float)scales[0], (float)scales[1], (float)scales[2] },
                              { (float)a->m[0][3], (float)a->m[1][3], (float)a->m[2][3] },
                              most > 0 ? 1 - least / most : 0 };
}

qs_transform qs_matrix_parts_join(const qs_matrix_parts *parts)
{
    return (qs_transform){ qs_quat_normalize(qs_quat_multiply(parts->outer, parts->inner)), parts->translation,
                           (float)(((double)parts->scales.x + parts->scales.y + parts->scales.z) / 3) };
}
