/* The .qsk row of the format table. */
#ifndef QS_RUNTIME_QSK_QSK_H
#define QS_RUNTIME_QSK_QSK_H

#include "runtime/model/formats.h"

extern const qs_format qs_qsk_format;

bool qs_qsk_recognise(qs_loader *loader);

#endif
