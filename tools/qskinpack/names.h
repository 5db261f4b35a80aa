/* What a tree's packed files and their clips are called, where the sources' own names would clash. */
#ifndef QSKINPACK_NAMES_H
#define QSKINPACK_NAMES_H

#include "qskinpack/listing.h"

/* How much of a model's path its .qsk keeps: all but the extension, or that too for a glTF file that shares its stem
 * with another model. 0, with the error set, for a second MD5 mesh of one stem. */
size_t packed_name_length(const text_list *models, size_t index, qs_error *err);

/* Gives each of the `count` sources that share a file name the rest of its path as its name, with a warning: x-idle and
 * y-idle. `names` then owns the text. Fails only for want of memory. */
bool tell_clips_apart(qs_source *clips, size_t count, text_list *names);

#endif
