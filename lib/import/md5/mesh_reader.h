/* One `mesh { }` block of an .md5mesh file. */
#ifndef QS_IMPORT_MD5_MESH_READER_H
#define QS_IMPORT_MD5_MESH_READER_H

#include "import/md5/lexer.h"
#include "runtime/model/model.h"

/* What carries over from one block to the next. */
typedef struct qs_mesh_reader {
    qs_lexer *lex;
    const qs_model *model;
    const uint32_t *joint_places; /* for each joint of the file, where that is not its place in the model */
    uint64_t vertex_total, triangle_total;
    bool warned_of_numbering, warned_of_colours;
} qs_mesh_reader;

void qs_md5_read_mesh(qs_mesh_reader *reader, qs_mesh_data *mesh);

#endif
