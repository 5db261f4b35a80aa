/* The model's files, and what a run records about them and about this machine. */
#ifndef QSKINBENCH_INPUTS_H
#define QSKINBENCH_INPUTS_H

#include "common/cli.h"
#include "qskinbench/measure/job.h"

#define BUILT_IN_MODEL "the built-in creature"

typedef struct inputs {
    qs_source *sources; /* one with no data is loaded by its path */
    size_t count;
    bool built_in;
    uint64_t hash;
} inputs;

/* Records the model's files, its map of joints and its root in `run`, and puts the last two in `opts`. They are those
 * of the command line or, if that has no files, those of `like`. */
bool name_inputs(results *run, const cli_args *args, qs_load_opts *opts, const results *like, qs_error *err);

/* Reads each file once, so that every worker gets the same bytes, even from a pipe. Only a file that may name
 * others beside it, as glTF does, is left on disk. With no operands it takes the built-in character. Release it after a
 * failure too. */
bool inputs_read(inputs *in, const char *const *operands, size_t count, const qs_load_opts *opts, qs_error *err);
void inputs_release(inputs *in);

/* Loads the model, to refuse a bad one before any work, and records it. */
bool describe_model(run_context *context, const inputs *in, const job_settings *settings, const qs_load_opts *opts,
                    qs_error *err);
void describe_machine(run_context *context);

#endif
