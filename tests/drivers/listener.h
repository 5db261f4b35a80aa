/* What a driver says, through KHR_debug, of the code that it makes for a row. Mesa is silent about a shader that it
 * finds in its disk cache, so that must be off. */
#ifndef QSKINBENCH_COMPILER_H
#define QSKINBENCH_COMPILER_H

#include "qskinbench/measure/gpu_row.h"

/* Reads the message of Mesa's AMD, NVIDIA or Intel driver about a vertex or compute shader. False for any other. */
bool read_compiler_message(const char *message, bool compute, compiler_output *found);

/* Called by one thread at a time, which may be the driver's. */
typedef void message_function(void *user, const char *message);

/* Compiles the row's shader for a geometry and runs it as it is timed, until the driver has made its last variant.
 * `hear` gets all that the driver says of it meanwhile. */
bool listen_to_compiler(device *d, const geometry *g, row *r, message_function *hear, void *user, qs_error *err);
/* Fills r->compiled, for the variant with the most weights. False if the driver tells nothing. */
bool describe_compiled(device *d, const geometry *g, row *r);

#endif
