/* What packing and verifying agree on. */
#ifndef QS_QSK_VERIFY_H
#define QS_QSK_VERIFY_H

#include "qskin/pack.h"

#define QSK_UV_TOLERANCE (1.0f / 8192)

/* Lays `given`, or NULL, over the defaults in `opts`, and checks each field. */
bool qs_qsk_read_pack_opts(qs_pack_opts *opts, const qs_pack_opts *given, qs_error *err);

#endif
