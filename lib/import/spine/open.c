/* Spine as a model format, and the way in for a program that links no other reader. */
#include "import/spine/open.h"

#include "import/spine/spine.h"
#include "import/text/text.h"
#include "qskin/spine.h"

const qs_format qs_spine_binary_format = { false, qs_spine_recognise_binary, qs_spine_refuse_binary, NULL };
const qs_format qs_spine_format = { true, qs_spine_recognise, qs_spine_read, NULL };

qs_model *qs_model_load_spine(const qs_source *source, const qs_load_opts *opts, qs_error *err)
{
    static const qs_format *const formats[] = { &qs_spine_binary_format, &qs_spine_format, NULL };
    static const qs_format_table table = { formats, "Spine JSON", NULL, qs_loader_decode_text, qs_decode_name };
    return qs_model_load_from(&table, source, 1, opts, err);
}
