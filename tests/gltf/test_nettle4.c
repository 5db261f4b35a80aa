/* Nettle 4 reads base64_decode_update's length as the room that there is, where Nettle 3 only writes it. This program
 * supplies that function as Nettle 4 defines it, so that data URIs are tried with both. */
#include <nettle/base64.h>

#include "qskin/model.h"
#include "support/support.h"

int base64_decode_update(struct base64_decode_ctx *ctx, size_t *dst_length, uint8_t *dst, size_t src_length,
                         const char *src)
{
    size_t done = 0;
    for (size_t i = 0; i < src_length; i++) {
        uint8_t byte;
        int got = base64_decode_single(ctx, &byte, src[i]);
        if (got < 0 || (got && done == *dst_length))
            return 0;
        if (got)
            dst[done++] = byte;
    }
    *dst_length = done;
    return 1;
}

static void data_uris_are_decoded(void **state)
{
    (void)state;
    qs_model *model = qs_model_load(&(qs_source){ .path = "testdata/qsk/lamp.gltf" }, 1, NULL, NULL);
    assert_non_null(model);
    assert_memory_equal(qs_model_get_image(model, 0)->data, "\x89PNG", 4);
    qs_model_free(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(data_uris_are_decoded) };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
