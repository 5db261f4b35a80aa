/* An .md5mesh file: the header, the skeleton, and version 4843's materials. */
#include "md5/common.h"
#include "md5/md5.h"
#include "md5/mesh_reader.h"

typedef struct material_table {
    qs_names names;
    const char **textures;
} material_table;

static void read_joints(qs_lexer *lex, qs_model *model)
{
    uint32_t count = model->info.joint_count;
    qs_lex_word(lex, "joints");
    qs_lex_char(lex, '{');
    for (uint32_t i = 0; i < count && !lex->failed; i++) {
        qs_joint *joint = &model->joints[i];
        double values[6];
        qs_md5_read_joint(lex, i, count, &joint->name, &joint->parent);
        qs_lex_tuple(lex, values, 3);
        qs_lex_tuple(lex, values + 3, 3);
        joint->bind = qs_md5_transform(values);
    }
    qs_md5_close_list(lex, count, "joints");
}

/* A row is a name, a texture, and then more strings and numbers up to the end of its line. */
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

static void read_meshes(qs_lexer *lex, qs_model *model, const material_table *materials)
{
    qs_mesh_reader reader = { .lex = lex, .model = model };
    uint32_t count = model->info.mesh_count;
    for (uint32_t i = 0; i < count && !lex->failed; i++) {
        if (qs_lex_peek(lex) == lex->end)
            qs_lex_fail(lex, lex->at, "the file ends after %u meshes, but numMeshes is %u", i, count);
        qs_mesh *mesh = &model->meshes[i].info;
        qs_md5_read_mesh(&reader, &model->meshes[i]);
        int32_t material = qs_names_find(&materials->names, mesh->material);
        if (material >= 0 && materials->textures)
            mesh->texture = materials->textures[material];
    }
    const char *rest = qs_lex_peek(lex);
    if (qs_lex_accept(lex, "mesh"))
        qs_lex_fail(lex, rest, "here is another mesh, but numMeshes is %u", count);
    else if (rest != lex->end)
        qs_lex_unexpected(lex, "the end of the file");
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
    uint32_t mesh_count = qs_lex_count(lex, sizeof "mesh{numverts 0}" - 1, "meshes");
    if (qs_lex_accept(lex, "numObjects"))
        qs_lex_whole(lex);
    uint32_t material_count = qs_lex_accept(lex, "numMaterials") ? qs_lex_count(lex, 4, "materials") : 0;
    qs_model *model = lex->failed ? NULL : qs_model_begin(loader, "md5", joint_count, mesh_count, 0);
    if (!model)
        return NULL;
    model->info.version = version;
    read_joints(lex, model);
    material_table materials = { 0 };
    if (qs_lex_accept(lex, "objects"))
        qs_lex_skip_block(lex);
    if (qs_lex_accept(lex, "materials"))
        read_materials(lex, &materials, material_count);
    read_meshes(lex, model, &materials);
    return lex->failed ? NULL : model;
}
