/* Telling materials apart, for the writers, which store each one once. */
#ifndef QS_EXPORT_MATERIALS_H
#define QS_EXPORT_MATERIALS_H

#include "runtime/model/model.h"

/* An order by content, as for qsort. Either may be NULL. */
int qs_compare_materials(const qs_material *a, const qs_material *b);
/* For each mesh, finds the first whose material is the same and has the same name. */
bool qs_group_materials(const qs_model *model, uint32_t *first_users, qs_arena *scratch, qs_error *err);

#endif
