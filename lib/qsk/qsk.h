/* The .qsk row of the format table. */
#ifndef QS_QSK_QSK_H
#define QS_QSK_QSK_H

#include "model/formats.h"

extern const qs_format qs_qsk_format;

bool qs_qsk_recognise(qs_loader *loader);

#endif
