/* Cube 2's md5.cfg, for the image of each mesh:
 *
 *     md5dir FOLDER      md5load FILE      md5skin MESH IMAGE ...
 *
 * The file is a script, which is not run: only commands that are written out count. */
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "import/image/search.h"
#include "import/text/c_locale.h"

enum { KEPT_WORDS = 3 };

typedef struct command {
    char words[KEPT_WORDS][PATH_MAX]; /* the rest are dropped */
    size_t count;
} command;

static bool ends_command(char c)
{
    return strchr("\r\n;[]", c) != NULL; /* a NUL too */
}

static const char *read_command(const char *at, command *out)
{
    for (out->count = 0; !ends_command(*(at += strspn(at, " \t")));) {
        if (at[0] == '/' && at[1] == '/') {
            at += strcspn(at, "\r\n");
            break;
        }
        bool quoted = *at == '"';
        const char *word = at += quoted;
        while (quoted ? !strchr("\"\r\n", *at)
                      : !ends_command(*at) && !strchr(" \t\"", *at) && strncmp(at, "//", 2) != 0)
            at++;
        if (out->count < KEPT_WORDS)
            snprintf(out->words[out->count++], PATH_MAX, "%.*s", at - word < PATH_MAX ? (int)(at - word) : 0, word);
        at += quoted && *at == '"';
    }
    return at + 1;
}

static bool is(const command *given, const char *name, size_t arguments)
{
    return given->count > arguments && strcasecmp_l(given->words[0], name, qs_c_locale()) == 0;
}

/* Makes a key of a file's name without its folder and extension, so that a packed copy of a model matches the
 * original. */
static void fold_stem(const qs_image_search *search, const char *path, qs_key key)
{
    const char *name = path;
    for (const char *at = path; *at; at++)
        name = *at == '/' || *at == '\\' ? at + 1 : name;
    const char *dot = strrchr(name, '.');
    qs_search_fold(search, name, dot ? (size_t)(dot - name) : strlen(name), key);
}

static void add_skin(qs_image_search *search, const char *mesh, const char *folder, const char *image)
{
    /* Prefixes such as <dds><mad:2> only tell the engine how to treat the image. */
    while (*image == '<' && strchr(image, '>'))
        image = strchr(image, '>') + 1;
    qs_key key;
    char path[2 * PATH_MAX];
    qs_search_fold(search, mesh, strlen(mesh), key);
    snprintf(path, sizeof path, "%s/%s", folder, image);
    qs_keyed *skin = *image ? qs_key_table_add(search, &search->skins, key, path) : NULL;
    if (skin)
        skin->order = -(int32_t)search->skins.count;
}

void qs_read_cube_config(qs_image_search *search, const char *base, const char *model_path)
{
    qs_key model, loaded;
    char folder[PATH_MAX];
    command next;
    bool is_ours = true; /* until another part is loaded */
    fold_stem(search, model_path, model);
    snprintf(folder, sizeof folder, "%s", base);
    for (const char *at = search->loader.data, *end = at + search->loader.size; at < end && !search->failed;) {
        at = read_command(at, &next);
        if (is(&next, "md5dir", 1)) {
            snprintf(folder, sizeof folder, "packages/models/%.*s", PATH_MAX / 2, next.words[1]);
        } else if (is(&next, "md5load", 1)) {
            fold_stem(search, next.words[1], loaded);
            is_ours = wcscmp(loaded, model) == 0;
        } else if (is(&next, "md5skin", 2) && is_ours) {
            add_skin(search, next.words[1], folder, next.words[2]);
        }
    }
}
