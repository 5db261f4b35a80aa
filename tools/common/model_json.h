/* The parts of a model that every tool's info --json gives alike. */
#ifndef QS_TOOLS_MODEL_JSON_H
#define QS_TOOLS_MODEL_JSON_H

#include "common/json.h"
#include "qskin/model.h"

void json_meshes(cJSON *list, const qs_model *model);

#endif
