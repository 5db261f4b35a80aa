/* The .qsk row of the format table. */
#ifndef QS_QSK_QSK_H
#define QS_QSK_QSK_H

#include "model/model.h"

bool qs_qsk_recognise(qs_loader *loader);
qs_model *qs_qsk_read(qs_loader *loader);

#endif
