#ifndef QS_PLAY_FACING_H
#define QS_PLAY_FACING_H

#include "qskin/model.h"

/* Which way a model faces once `upright` has stood it along y. Game engines face theirs along x and modelling
 * programs along what is then z, and a figure is alike on its left and right, which tells the two apart. */
qs_vec3 guess_front(const qs_model *model, qs_quat upright);

#endif
