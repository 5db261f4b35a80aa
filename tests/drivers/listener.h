/* What a driver says, through KHR_debug, of the code that it makes for a row. Mesa is silent about a shader that it
 * finds in its disk cache, so that must be off. */
#ifndef QS_TESTS_LISTENER_H
#define QS_TESTS_LISTENER_H

#include <epoxy/gl.h>

#include "qskinbench/measure/gpu_row.h"

/* Called by one thread at a time, which may be the driver's. */
typedef void message_function(void *user, const char *message);

/* Compiles the row's shader for a geometry and runs it as it is timed, until the driver has made its last variant.
 * `hear` gets all that the driver says of it meanwhile. */
bool listen_to_compiler(device *d, const geometry *g, row *r, message_function *hear, void *user, qs_error *err);

#endif
