/* Decoding a .qsk, whole or in part, one function a kind of chunk. */
#ifndef QS_RUNTIME_QSK_READ_H
#define QS_RUNTIME_QSK_READ_H

#include <math.h>

#include "qskin/pack.h"
#include "runtime/model/match.h"
#include "runtime/qsk/cursor.h"

typedef struct qsk_selection {
    bool meshes;
    const int32_t *clips; /* NULL for the first `clip_count` */
    uint32_t clip_count;
} qsk_selection;

/* The model still needs qs_model_finish. */
qs_model *qs_qsk_decode(qs_loader *loader, const qsk_container *container, const qsk_selection *selection);

/* Fills what the INFO chunk holds. */
bool qs_qsk_read_info(qsk_reader *reader, qs_pack_info *info);
/* Reads the count that starts a SKEL chunk. */
bool qs_qsk_read_joint_count(qsk_reader *reader, qsk_cursor *in, uint32_t *count);
/* Reads the count that starts a MESH chunk; qs_qsk_read_meshes goes on from there. */
bool qs_qsk_read_mesh_count(qsk_reader *reader, qsk_cursor *in, uint32_t *count);
bool qs_qsk_read_meshes(qsk_reader *reader, qsk_cursor *in, qs_model *model);
/* Gives the meshes their weights. */
bool qs_qsk_read_skin(qsk_reader *reader, qs_model *model, uint32_t vertex_count);
/* Reads IMAG, MATL, SURF, UVST and META. */
bool qs_qsk_read_materials(qsk_reader *reader, qs_model *model);
/* The model's morphs and, with `meshes`, what they move. */
bool qs_qsk_read_morphs(qsk_reader *reader, qs_model *model, bool meshes);

/* Clips are read for `target->model`. If that is the file's own, the match has no arrays. */
bool qs_qsk_read_clips(qs_loader *loader, const qsk_container *container, const qsk_selection *selection,
                       const qs_match *target, qs_clip_data *clips);

typedef struct qsk_clip_head {
    qs_clip info;
    uint32_t segment_frames; /* 0 in an ANIM chunk */
} qsk_clip_head;

bool qs_qsk_read_clip_head(qsk_reader *reader, const qsk_chunk *chunk, qsk_cursor *in, qsk_clip_head *head);
/* These read the rest of a CLIP or an ANIM chunk, after its head. */
bool qs_qsk_read_keyframes(qsk_cursor *in, const qsk_clip_head *head, const qs_match *target, qs_clip_data *clip);
/* Unless `is_listed` in a KEYD chunk, the clip keys just what it has curves for. */
bool qs_qsk_read_curves(qsk_cursor *in, const qs_match *target, bool is_listed, qs_clip_data *clip);

/* Reads the KEYD chunk, and tells the clips that have been read which properties they key. */
bool qs_qsk_read_keyed(qs_loader *loader, const qsk_container *container, const qsk_selection *selection,
                       const qs_match *target, qs_clip_data *clips);
/* qs_clip_set_keyed, for codes of the file's own joints and morphs, with no morph twice. */
bool qs_qsk_set_keyed(qs_loader *loader, const qs_match *match, qs_clip_data *clip, const uint32_t *own_codes,
                      size_t own_count);

/* Reads a column of parents, each an earlier joint or -1. */
int32_t *qs_qsk_read_parents(qsk_cursor *in, uint32_t count);
/* Reads a column for each of the `fields` integers of `count` structs. They are in the scratch arena. */
void *qs_qsk_read_table(qsk_cursor *in, uint32_t count, size_t fields);

/* Swaps the loader's result arena with another. Until a second call swaps them back, what the loader keeps goes to the
 * other arena. */
static inline void qsk_swap_result(qs_loader *loader, qs_arena *other)
{
    qs_arena result = loader->result;
    loader->result = *other;
    *other = result;
}

static inline bool qsk_stays_packed(const qs_loader *loader, uint32_t joint_count)
{
    return (loader->opts.flags & QS_LOAD_PACKED_CLIPS) && joint_count <= QSK_MOST_PACKED_JOINTS;
}

/* What verifying needs of a file: every clip decoded, whatever flags it was opened with. */
qs_model *qs_qsk_load_plainly(const qs_pack_file *file, qs_error *err);

#endif
