/* Smooth normals for the bind pose. */
#ifndef QS_RUNTIME_MODEL_NORMALS_H
#define QS_RUNTIME_MODEL_NORMALS_H

#include "runtime/model/model.h"

/* Gives normals to each mesh that has none. Needs the positions, the draws and the diagonal. */
bool qs_make_normals(qs_loader *loader, qs_model *model);

/* For a mesh that has its positions and normals. Its morphs then keep the tangents square to the normals. */
bool qs_make_tangents(qs_loader *loader, qs_mesh_data *data);

#endif
