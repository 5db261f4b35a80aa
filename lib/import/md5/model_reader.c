/* An .md5mesh file: the header, the skeleton, and version 4843's materials. */
#include "import/md5/common.h"
#include "import/md5/md5.h"
#include "import/md5/mesh_reader.h"

typedef struct material_table {
    qs_names names;
    const char **textures;
} material_table;

/* Returns each joint's place in the model, or NULL if that is its place in the file. */
static const uint32_t *read_joints(qs_lexer *lex, qs_model *model)
{
    uint32_t count = model->info.joint_count;
    int32_t *parents = qs_scratch(lex->loader, count, sizeof *parents);
    const char *late = NULL;
    if (!parents) {
        qs_lex_stop(lex);
        return NULL;
    }
    qs_lex_word(lex, "joints");
    qs_lex_char(lex, '{');
    for (uint32_t i = 0; i < count && !lex->failed; i++) {
        qs_joint *joint = &model->joints[i];
        double values[6];
        qs_md5_read_joint(lex, i, count, &joint->name, &parents[i], &late);
        qs_lex_tuple(lex, values, 3);
        qs_lex_tuple(lex, values + 3, 3);
        joint->bind = qs_md5_transform(values);
    }
    qs_md5_close_list(lex, count, "joints");
    const uint32_t *places = late ? qs_md5_order_joints(lex, late, parents, count) : NULL;
    for (uint32_t i = 0; i < count; i++)
        model->joints[i].parent = parents[i];
    if (places)
        qs_md5_move_to_places(lex, model->joints, sizeof *model->joints, places, count);
    return places;
}

/* Each line has a name, a texture, and then further strings and numbers, which are skipped. */
static void read_materials(qs_lexer *lex, material_table *table, uint32_t count)
{
    table->textures = qs_scratch(lex->loader, count, sizeof *table->textures);
    if (!table->textures || !qs_names_reserve(&table->names, &lex->loader->scratch, count, lex->loader->err)) {
        qs_lex_stop(lex);
        return;
    }
    qs_lex_char(lex, '{');
    for (uint32_t i = 0; i < count && !lex->failed; i++) {
        qs_names_add(&table->names, qs_lex_name(lex), (int32_t)i);
        table->textures[i] = qs_lex_name(lex);
        for (size_t length; *(lex->at += strcspn(lex->at, "\"}\r\n")) == '"';)
            qs_lex_string(lex, &length);
    }
    qs_names_sort(&table->names);
    qs_md5_close_list(lex, count, "materials");
}

/* A file that ends part of the way through the keyword counts too, so that it is reported as cut short. */
static bool starts_mesh(qs_lexer *lex)
{
    size_t left = (size_t)(lex->end - qs_lex_peek(lex));
    qs_lexer ahead = *lex;
    return qs_lex_accept(&ahead, "mesh") || (left && left < strlen("mesh") && memcmp(lex->at, "mesh", left) == 0);
}

/* Exporters count objects that they then do not write, so there may be fewer than `declared`. */
static void read_meshes(qs_mesh_reader *reader, qs_model *model, uint32_t declared, const material_table *materials)
{
    qs_lexer *lex = reader->lex;
    uint32_t count = 0;
    for (; count < model->info.mesh_count && starts_mesh(lex); count++) {
        qs_mesh *mesh = &model->meshes[count].info;
        qs_md5_read_mesh(reader, &model->meshes[count]);
        int32_t material = qs_names_find(&materials->names, mesh->material);
        if (material >= 0 && materials->textures)
            mesh->texture = materials->textures[material];
    }
    model->info.mesh_count = count;
    /* With no mesh at all, other text is more likely damage than something left over. */
    qs_lexer ahead = *lex;
    if (declared && !count && qs_lex_peek(lex) != lex->end && !qs_lex_accept(&ahead, "MD5Version"))
        qs_lex_missing(lex, "mesh");
    if (count < declared && !lex->failed)
        qs_loader_warn(lex->loader, lex->at, "the meshes end after %u, but numMeshes is %u; the file may be cut short",
                       count, declared);
    qs_md5_leave_rest(lex, "mesh", "numMeshes", declared);
}

qs_model *qs_md5_read_model(qs_loader *loader)
{
    qs_lexer lexer = qs_lexer_on(loader), *lex = &lexer;
    const char *version = qs_md5_read_preamble(lex), *at = qs_lex_peek(lex);
    if (qs_lex_accept(lex, "numFrames"))
        qs_lex_fail(lex, at, "this is an MD5 clip, not a model; give its .md5mesh first");
    qs_lex_word(lex, "numJoints");
    uint32_t joint_count = qs_md5_read_joint_count(lex);
    qs_lex_word(lex, "numMeshes");
    uint32_t declared = qs_lex_whole(lex);
    size_t room = (size_t)(lex->end - lex->at) / (sizeof "mesh{numverts 0}" - 1);
    uint32_t mesh_count = declared < room ? declared : (uint32_t)room;
    if (qs_lex_accept(lex, "numObjects"))
        qs_lex_whole(lex);
    uint32_t material_count = qs_lex_accept(lex, "numMaterials") ? qs_lex_count(lex, 4, "materials") : 0;
    qs_model *model = lex->failed ? NULL : qs_model_begin(loader, "md5", joint_count, mesh_count, 0);
    if (!model)
        return NULL;
    model->info.version = version;
    model->info.left_out = strcmp(version, "12") == 0 ? "its tangents" : "";
    qs_mesh_reader reader = { .lex = lex, .model = model, .joint_places = read_joints(lex, model) };
    model->format_data = reader.joint_places; /* for its clips */
    material_table materials = { 0 };
    if (qs_lex_accept(lex, "objects"))
        qs_lex_skip_block(lex);
    if (qs_lex_accept(lex, "materials"))
        read_materials(lex, &materials, material_count);
    read_meshes(&reader, model, declared, &materials);
    return lex->failed ? NULL : model;
}
