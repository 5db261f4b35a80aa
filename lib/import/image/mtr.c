/* Doom 3's .mtr files, for the colour image of each material:
 *
 *     NAME { diffusemap IMAGE }      or      NAME { { blend diffusemap  map IMAGE } }
 *
 * Everything else is passed over by its braces, so the keywords of Quake 4, Prey and mods need not be known. */
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "import/image/search.h"
#include "import/text/c_locale.h"

/* How good a guess at the colour an image is. A material that is not lit has no diffuse stage. */
enum { NO_IMAGE, OTHER_STAGE, EDITOR_IMAGE, DIFFUSE };

typedef struct token {
    const char *text;
    size_t length;
    char mark; /* one of {}(), or 'w' for a word, or 0 at the end */
} token;

typedef struct scanner {
    const char *at, *end;
} scanner;

static bool starts_comment(const char *at)
{
    return at[0] == '/' && (at[1] == '/' || at[1] == '*');
}

static void skip_blanks(scanner *in)
{
    while (in->at < in->end && ((unsigned char)*in->at <= ' ' || starts_comment(in->at))) {
        if (*in->at != '/') {
            in->at++;
        } else if (in->at[1] == '/') {
            in->at += strcspn(in->at, "\r\n");
        } else {
            const char *close = memmem(in->at + 2, (size_t)(in->end - in->at - 2), "*/", 2);
            in->at = close ? close + 2 : in->end;
        }
    }
}

static token next_token(scanner *in)
{
    skip_blanks(in);
    token next = { in->at, 0, in->at < in->end ? 'w' : '\0' };
    if (next.mark && strchr("{}(),", *in->at)) {
        next.mark = *in->at++;
    } else if (*in->at == '"') {
        next.length = strcspn(++next.text, "\"\r\n");
        in->at = next.text + next.length + (next.text[next.length] == '"');
    } else {
        while ((unsigned char)*in->at > ' ' && !strchr("{}(),\"", *in->at) && !starts_comment(in->at))
            in->at++;
        next.length = (size_t)(in->at - next.text);
    }
    return next;
}

static token peek(const scanner *in)
{
    scanner ahead = *in;
    return next_token(&ahead);
}

static bool is(token word, const char *keyword)
{
    return word.length == strlen(keyword) && strncasecmp_l(word.text, keyword, word.length, qs_c_locale()) == 0;
}

/* The first file in an image program, such as add(scale(FILE, 1, 1, 1), OTHER). */
static token read_image(scanner *in)
{
    while (peek(in).mark == 'w') {
        token word = next_token(in);
        if (peek(in).mark != '(')
            return word;
        next_token(in);
    }
    return (token){ 0 };
}

typedef struct choice {
    token image;
    int rank;
} choice;

static void offer(choice *best, token image, int rank)
{
    /* Images such as _white are the engine's own. */
    if (image.length && rank > best->rank && *image.text != '_')
        *best = (choice){ image, rank };
}

/* "basecolormap" is RBDOOM-3-BFG's name for the diffuse stage. */
static bool means_diffuse(token word)
{
    return is(word, "diffusemap") || is(word, "basecolormap");
}

/* Reads a material from after its opening brace, and returns whether the closing brace was found. */
static bool read_body(scanner *in, choice *best)
{
    choice stage = { .rank = OTHER_STAGE };
    for (size_t depth = 1; depth;) {
        token word = next_token(in);
        if (!word.mark)
            return false;
        if (word.mark == '{' || word.mark == '}') {
            depth = word.mark == '{' ? depth + 1 : depth - 1;
            offer(best, stage.image, stage.rank);
            stage = (choice){ .rank = OTHER_STAGE };
        } else if (means_diffuse(word)) {
            offer(best, read_image(in), DIFFUSE);
        } else if (is(word, "qer_editorimage")) {
            offer(best, read_image(in), EDITOR_IMAGE);
        } else if (is(word, "map")) {
            stage.image = read_image(in);
            /* XreaL writes "stage" for "blend". */
        } else if ((is(word, "blend") || is(word, "stage")) && peek(in).mark == 'w') {
            token mode = next_token(in);
            bool is_lighting = is(mode, "bumpmap") || is(mode, "normalmap") || is(mode, "specularmap");
            stage.rank = means_diffuse(mode) ? DIFFUSE : is_lighting ? NO_IMAGE : OTHER_STAGE;
        }
    }
    return true;
}

static void add_material(qs_image_search *search, token name, const char *base, token image)
{
    qs_key key;
    char path[PATH_MAX];
    qs_search_fold(search, name.text, name.length, key);
    if (image.length >= PATH_MAX ||
        snprintf(path, sizeof path, "%s%s%.*s", base, *base ? "/" : "", (int)image.length, image.text) < 0)
        return;
    qs_keyed *material = qs_key_table_add(search, &search->materials, key, path);
    if (material)
        material->order = (int32_t)search->materials.count; /* the game keeps the first of a name */
}

void qs_read_materials(qs_image_search *search, const char *base)
{
    scanner in = { search->loader.data, search->loader.data + search->loader.size };
    token name = { 0 };
    for (token word; !search->failed && (word = next_token(&in)).mark; name = word) {
        if (word.mark != '{')
            continue;
        choice best = { 0 };
        if (!read_body(&in, &best))
            qs_loader_warn(&search->loader, word.text, "this block is never closed, and is left out");
        else if (name.length && best.rank != NO_IMAGE)
            add_material(search, name, base, best.image);
    }
}
