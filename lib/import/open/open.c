/* The table of all model formats. */
#include "import/spine/open.h"
#include "import/bvh/bvh.h"
#include "import/gltf/gltf.h"
#include "import/md5/md5.h"
#include "import/retarget/clip_file.h"
#include "import/text/text.h"
#include "runtime/model/formats.h"
#include "runtime/qsk/qsk.h"

static const qs_format MD5 = { true, qs_md5_recognise, qs_md5_read_model, qs_fit_md5_clip };
static const qs_format QSK = { false, qs_qsk_recognise, qs_qsk_read_model, qs_fit_qsk_clips };

qs_model *qs_model_load(const qs_source *sources, size_t count, const qs_load_opts *opts, qs_error *err)
{
    static const qs_format *const formats[] = { &QSK, &qs_glb_format, &qs_fbx_format,  &qs_spine_binary_format,
                                                &MD5, &qs_bvh_format, &qs_gltf_format, &qs_spine_format,
                                                NULL };
    static const qs_format_table table = {
        formats, "an MD5 mesh (which starts with MD5Version), glTF, BVH, a .qsk file or Spine JSON",
        "an MD5 clip (which starts with MD5Version), glTF, BVH or a .qsk file", qs_loader_decode_text, qs_decode_name
    };
    return qs_model_load_from(&table, sources, count, opts, err);
}
