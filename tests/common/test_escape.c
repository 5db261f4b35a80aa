#include <stdlib.h>
#include <string.h>

#include "common/escape.h"
#include "support/support.h"

#define REPLACED "\xef\xbf\xbd"

static void assert_escapes(void (*escape)(FILE *, const char *), const char *text, const char *expected)
{
    char *result = escaped(escape, text);
    assert_string_equal(result, expected);
    free(result);
}

static void repairs_utf8(void **state)
{
    (void)state;
    assert_escapes(escape_printed_json, "é骨🐉", "é骨🐉");
    assert_escapes(escape_printed_json, "caf\xe9", "caf" REPLACED);
    assert_escapes(escape_printed_json, "\xc0\xaf", REPLACED REPLACED);                           /* overlong */
    assert_escapes(escape_printed_json, "\xed\xa0\x80", REPLACED REPLACED REPLACED);              /* a surrogate */
    assert_escapes(escape_printed_json, "\xf0\x9f", REPLACED REPLACED);                           /* cut short */
    assert_escapes(escape_printed_json, "\xf4\x90\x80\x80", REPLACED REPLACED REPLACED REPLACED); /* past the last */

    char text[400] = "a";
    for (int i = 0; i < 99; i++)
        memcpy(text + 1 + 4 * i, "🐉", 5);
    assert_escapes(escape_xml, text, text);
}

static void csv(void **state)
{
    (void)state;
    assert_escapes(escape_csv, "plain name", "plain name");
    assert_escapes(escape_csv, "", "");
    assert_escapes(escape_csv, "a,\"b\"\n", "\"a,\"\"b\"\"\n\"");
    assert_escapes(escape_csv, "=1+1", "\"'=1+1\"");
    assert_escapes(escape_csv, " @SUM(A1)", "\"' @SUM(A1)\"");
}

static void xml(void **state)
{
    (void)state;
    assert_escapes(escape_xml, "<b a=\"'\">&\n\001", "&lt;b a=&quot;&#39;&quot;&gt;&amp;&#10;" REPLACED);
}

static void markdown(void **state)
{
    (void)state;
    assert_escapes(escape_markdown, "gpu/vertex/quat-1", "gpu/vertex/quat-1");
    assert_escapes(escape_markdown, "# a|b\n![x](s://y) <i>", "\\# a\\|b !\\[x\\](s\\://y) &lt;i&gt;");
}

static void terminal(void **state)
{
    (void)state;
    assert_escapes(escape_terminal, "é\033[2J\n\x9b\xc2\x9b\xe2\x80\xa8", "é\\x1b[2J\\x0a\\x9b\\u009b\\u2028");
    assert_int_equal(terminal_width("é\033"), 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(repairs_utf8), cmocka_unit_test(csv),      cmocka_unit_test(xml),
        cmocka_unit_test(markdown),     cmocka_unit_test(terminal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
