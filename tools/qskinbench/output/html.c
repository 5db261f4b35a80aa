/* A document as one page that loads nothing else. */
#include <string.h>

#include "common/escape.h"
#include "qskinbench/output/document.h"

static const char style[] =
    ":root{color-scheme:light dark;--ink:#1c2230;--faint:#667085;--rule:#d9dee7;--paper:#fff;--panel:#f3f5f9;"
    "--faster:#13795b;--slower:#c2410c;--inconclusive:#8a93a6}\n"
    "@media(prefers-color-scheme:dark){:root{--ink:#e6e9f0;--faint:#9aa3b5;--rule:#343b4a;--paper:#14171e;"
    "--panel:#1e232e;--faster:#3ecf9a;--slower:#fb923c}}\n"
    "body{font:15px/1.5 system-ui,sans-serif;color:var(--ink);background:var(--paper);max-width:60rem;"
    "margin:2rem auto;padding:0 1rem;overflow-wrap:anywhere}\n"
    "p{margin:.15rem 0}p:not([class])+.conclusion{margin-top:1rem}\n"
    "h2{margin-top:2.2rem;border-bottom:1px solid var(--rule)}h3{font-size:1rem;margin:1.6rem 0 .3rem}\n"
    ".conclusion,.warning{background:var(--panel);margin:0;padding:.35rem .9rem;border-left:4px solid #2563eb}\n"
    ".advice{display:flex;flex-wrap:wrap;gap:1.5rem;align-items:flex-start}.advice div{flex:1 1 26rem}\n"
    ".advice p{margin:0 0 .7rem}.advice p:first-child{font-size:1.35rem;line-height:1.3;font-weight:600}\n"
    ".advice "
    "img{width:17rem;border-radius:.5rem}.note{color:var(--faint);font-size:.85rem}h1{font-size:1.1rem;color:var(--"
    "faint)}\n"
    ".warning{border-color:var(--slower);margin-top:.4rem}\n"
    ".table{overflow-x:auto}table{border-collapse:collapse;width:100%;font-variant-numeric:tabular-nums}\n"
    "th,td{padding:.15rem .6rem;border-bottom:1px solid var(--rule);text-align:left;white-space:nowrap}\n"
    "th,figcaption{color:var(--faint)}.r{text-align:right}\n"
    ".charts{margin-top:.6rem;display:grid;grid-template-columns:repeat(auto-fill,minmax(min(26rem,100%),1fr));gap:"
    "1rem "
    "2rem;margin-bottom:1rem}\n"
    "figure{margin:0}svg,img{max-width:100%;height:auto}svg text{font-size:12px;fill:var(--ink)}\n"
    "svg .faint{fill:var(--faint)}svg .rule{stroke:var(--rule)}svg .base{stroke:var(--faint)}\n"
    "svg .faster{color:var(--faster)}svg .slower{color:var(--slower)}svg .inconclusive{color:var(--inconclusive)}"
    "svg .tie{color:#2563eb}svg .blind{color:var(--inconclusive)}svg .advised{font-weight:700}\n";

static void write_table(FILE *out, const block *table)
{
    size_t columns = strlen(table->text);
    fputs("<div class=\"table\"><table>\n", out);
    for (size_t i = 0; i < table->cell_count; i += columns) {
        const char *tag = i ? "td" : "th";
        fputs("<tr>", out);
        for (size_t column = 0; column < columns; column++) {
            fprintf(out, "<%s%s>", tag, table->text[column] == 'r' ? " class=\"r\"" : "");
            escape_xml(out, table->cells[i + column]);
            fprintf(out, "</%s>", tag);
        }
        fputs("</tr>\n", out);
    }
    fputs("</table></div>\n", out);
}

static void write_block(FILE *out, const block *b)
{
    static const char *const openings[] = { [BLOCK_HEADING] = "<h3>",
                                            [BLOCK_TEXT] = "<p>",
                                            [BLOCK_NOTE] = "<p class=\"note\">",
                                            [BLOCK_WARNING] = "<p class=\"warning\"><b>Warning:</b> ",
                                            [BLOCK_CONCLUSION] = "<p class=\"conclusion\">",
                                            [BLOCK_ADVICE] = "<p>" };
    if (b->kind == BLOCK_TABLE) {
        write_table(out, b);
        return;
    }
    fputs(openings[b->kind], out);
    escape_xml(out, b->text);
    fputs(b->kind == BLOCK_HEADING ? "</h3>\n" : "</p>\n", out);
}

static void write_blocks_of_kind(FILE *out, const document *d, block_kind kind)
{
    FOR_ITEMS (const block, b, d->blocks, d->block_count)
        if (b->kind == kind)
            write_block(out, b);
}

static void write_picture(FILE *out, const char *png, const char *description)
{
    if (png)
        fprintf(out, "<img alt=\"%s\" src=\"data:image/png;base64,%s\"/>\n", description, png);
}

static void write_findings_of_run(FILE *out, const document *d, const results *run)
{
    fputs("<section class=\"advice\"><div>\n", out);
    write_blocks_of_kind(out, d, BLOCK_ADVICE);
    fputs("</div>\n", out);
    write_picture(out, run->pictures[PICTURE_OF_CHARACTER], "The character");
    fputs("</section>\n<h2>Stage by stage</h2>\n<p class=\"note\">Skinning moves a character's vertices with its "
          "joints. A technique is a way to encode the joints, and a storage is where the GPU reads them from. The "
          "advised pair is in bold.</p>\n",
          out);
    write_crowd_charts(out, run);
    write_blocks_of_kind(out, d, BLOCK_CONCLUSION);
    write_blocks_of_kind(out, d, BLOCK_WARNING);
    write_charts(out, run);
    if (run->pictures[PICTURE_OF_FRAME])
        fputs("<h2>The frame</h2>\n<p>The crowd that is timed has plain shading, so that skinning is more of its "
              "cost.</p>\n",
              out);
    write_picture(out, run->pictures[PICTURE_OF_FRAME], "The crowd that a whole frame draws");
}

void write_html(FILE *out, const document *d, const results *run)
{
    fprintf(out,
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\"/>\n"
            "<meta name=\"viewport\" content=\"width=device-width\"/>\n<title>%s</title>\n<style>\n%s</style>\n"
            "</head>\n<body>\n<h1>%s</h1>\n",
            d->title, style, d->title);
    const block *b = d->blocks, *end = d->blocks + d->block_count;
    if (run) {
        write_findings_of_run(out, d, run);
    } else {
        for (; b < end && b->kind == BLOCK_TEXT; b++)
            write_block(out, b);
        write_blocks_of_kind(out, d, BLOCK_CONCLUSION);
        write_blocks_of_kind(out, d, BLOCK_WARNING);
    }
    fputs("<h2>Every row</h2>\n", out);
    for (; b < end; b++)
        if (!is_finding(b) && b->kind != BLOCK_REMINDER)
            write_block(out, b);
    fputs("</body>\n</html>\n", out);
}
