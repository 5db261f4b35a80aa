/* Packing every model below a folder. */
#ifndef QSKINPACK_TREE_H
#define QSKINPACK_TREE_H

#include "qskin/pack.h"

typedef struct tree_job {
    const char *root, *output;
    const qs_load_opts *load;
    const qs_pack_opts *opts;
    bool json, force;
} tree_job;

/* Reports as it goes, and returns the exit status of the gravest failure. */
int pack_tree(const tree_job *job);

#endif
