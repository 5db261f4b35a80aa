/* .qsk as a model format, and the runtime's way in. */
#include "model/formats.h"
#include "qsk/qsk.h"

const qs_format qs_qsk_format = { false, qs_qsk_recognise, qs_qsk_read, NULL };

qs_model *qs_model_load_packed(const qs_source *sources, size_t count, const qs_load_opts *opts, qs_error *err)
{
    static const qs_format *const formats[] = { &qs_qsk_format, NULL };
    static const qs_format_table table = { formats, "a .qsk file", "a .qsk file" };
    return qs_model_load_from(&table, sources, count, opts, err);
}
