#include "common/model_json.h"

void json_meshes(cJSON *list, const qs_model *model)
{
    const qs_mesh *mesh;
    for (uint32_t i = 0; (mesh = qs_model_mesh(model, i)); i++) {
        cJSON *item = json_object(list, NULL);
        json_text(item, "name", mesh->name);
        json_text(item, "material", mesh->material);
        json_number(item, "vertices", mesh->vertex_count);
        json_number(item, "triangles", mesh->triangle_count);
        json_number(item, "max_weights", mesh->max_weights);
        json_one_line(item);
    }
}
