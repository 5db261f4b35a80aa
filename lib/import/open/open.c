/* The table of all model formats. */
#include "import/spine/open.h"
#include "import/gltf/gltf.h"
#include "import/md5/md5.h"
#include "import/text/text.h"
#include "runtime/model/formats.h"
#include "runtime/qsk/qsk.h"

static bool read_md5_clip(qs_loader *loader, qs_model *model, const char *name)
{
    if (!qs_model_add_clips(loader, model, 1))
        return false;
    qs_clip_data *clip = &model->clips[model->info.clip_count - 1];
    clip->info.name = name;
    return qs_md5_read_clip(loader, model, clip);
}

static const qs_format MD5 = { true, qs_md5_recognise, qs_md5_read_model, read_md5_clip };

qs_model *qs_model_load(const qs_source *sources, size_t count, const qs_load_opts *opts, qs_error *err)
{
    static const qs_format *const formats[] = {
        &qs_qsk_format, &qs_glb_format,  &qs_fbx_format,   &qs_spine_binary_format,
        &MD5,           &qs_gltf_format, &qs_spine_format, NULL
    };
    static const qs_format_table table = {
        formats, "an MD5 mesh (which starts with MD5Version), glTF, a .qsk file or Spine JSON",
        "an MD5 clip (which starts with MD5Version), glTF or a .qsk file", qs_loader_decode_text, qs_decode_name
    };
    return qs_model_load_from(&table, sources, count, opts, err);
}
