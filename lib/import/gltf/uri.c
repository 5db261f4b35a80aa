/* The bytes behind a URI: data in the URI itself, a file that the caller supplies, or a regular file under the
 * model's folder or the root. Nothing else is ever opened. */
#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <nettle/base64.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "import/gltf/document.h"
#include "import/image/search.h"
#include "import/text/c_locale.h"

#define NOT_RELATIVE "only data URIs and relative paths are read"

/* Returns the length. A % that starts no escape stands for itself. */
static size_t unescape(const char *text, char *out)
{
    size_t length = 0;
    for (; *text; text++) {
        bool is_escape = text[0] == '%' && isxdigit((unsigned char)text[1]) && isxdigit((unsigned char)text[2]);
        out[length++] = is_escape ? (char)strtol((const char[]){ text[1], text[2], 0 }, NULL, 16) : *text;
        text += is_escape ? 2 : 0;
    }
    out[length] = '\0';
    return length;
}

bool qs_gltf_is_data(const char *uri)
{
    return strncasecmp(uri, "data:", 5) == 0;
}

const char *qs_gltf_path_of(gltf_document *doc, const char *uri)
{
    char *path = qs_json_scratch(&doc->json, strlen(uri) + 1, 1);
    if (!path)
        return NULL;
    unescape(uri, path);
    for (char *slash = path; (slash = strchr(slash, '\\'));)
        *slash = '/';
    return path;
}

static bool decode_data(gltf_document *doc, const char *uri, gltf_bytes *bytes, qs_error *why)
{
    static const char MARK[] = ";base64,";
    const char *text = strchr(uri, ',');
    if (!text)
        return qs_fail(why, QS_ERR_INPUT, "this data URI has no comma");
    text++;
    size_t length = strlen(text);
    bool is_base64 = (size_t)(text - uri) >= strlen(MARK) && strncasecmp(text - strlen(MARK), MARK, strlen(MARK)) == 0;
    if (!is_base64 || strchr(text, '%')) {
        char *plain = qs_arena_alloc(&doc->json.loader->scratch, length + 1, 1, why);
        if (!plain)
            return false;
        length = unescape(text, plain);
        text = plain;
    }
    *bytes = (gltf_bytes){ (const uint8_t *)text, length };
    if (!is_base64)
        return true;
    /* Nettle 4 reads `size` as the room in `out`, where Nettle 3 only writes to it. */
    size_t size = BASE64_DECODE_LENGTH(length);
    uint8_t *out = qs_arena_alloc(&doc->json.loader->scratch, size, 1, why);
    if (!out)
        return false;
    struct base64_decode_ctx decoder;
    base64_decode_init(&decoder);
    if (!base64_decode_update(&decoder, &size, out, length, text))
        return qs_fail(why, QS_ERR_INPUT, "this data URI is not valid base64");
    *bytes = (gltf_bytes){ out, size };
    return true;
}

/* Reads with a loader of its own, which shares this one's limits and memory cap. */
static bool read_source(gltf_document *doc, const qs_source *source, const char *name, gltf_bytes *bytes, qs_error *why)
{
    qs_error cause;
    qs_loader side = { doc->json.loader->opts, &cause, .input = qs_arena_like(&doc->json.loader->input) };
    side.scratch = side.input;
    qs_arena *kept = qs_loader_open(&side, source) ? qs_vector_extend(&doc->files, 1, sizeof *kept, &cause) : NULL;
    if (!kept) {
        qs_loader_abandon(&side);
        return qs_fail(why, cause.code, "\"%.200s\": %.500s", name, cause.message);
    }
    *kept = side.input;
    *bytes = (gltf_bytes){ (const uint8_t *)side.data, side.size };
    return true;
}

/* A colon is common in the names that Mixamo's rigs lead to, so it marks only a drive, "file:" or "scheme://". */
static bool is_relative(const char *path)
{
    const char *colon = path + strcspn(path, ":/");
    return path[0] != '/' &&
           (*colon != ':' || (colon > path + 1 && colon[1] != '/' && strncasecmp(path, "file:", 5) != 0));
}

/* Returns why `name` in `folder` cannot be read, or NULL. */
static const char *join(char path[PATH_MAX], const char *folder, const char *root, const char *name)
{
    struct stat status;
    if (name[0] == '/')
        return NOT_RELATIVE;
    if (snprintf(path, PATH_MAX, "%s/%s", folder, name) >= PATH_MAX)
        return "the path is too long";
    /* A name such as "a:b.bin" is taken for a drive only if no such file is there. */
    if (stat(path, &status) != 0)
        return is_relative(name) ? strerror_l(errno, qs_c_locale()) : NOT_RELATIVE;
    if (!qs_path_is_under(path, folder) && !qs_path_is_under(path, root))
        return "it " QS_OUTSIDE;
    return S_ISREG(status.st_mode) ? NULL : "it is not a regular file";
}

/* Replaces `cause` if the only match is outside the folder. */
static bool search_for_image(gltf_document *doc, const char *folder, const char *name, char path[PATH_MAX],
                             const char **cause)
{
    if (strstr(name, "://") && strncasecmp(name, "file:", 5) != 0)
        return false;
    if (!doc->image_search)
        doc->image_search = qs_image_search_create(&folder, 1, &doc->json.loader->opts, NULL);
    if (!doc->image_search)
        return false;
    doc->image_search->met_outside = false;
    bool found = qs_search_find(doc->image_search, name, path);
    *cause = doc->image_search->met_outside ? "it " QS_OUTSIDE : *cause;
    return found;
}

static bool read_beside(gltf_document *doc, const char *uri, const char *name, bool is_image, gltf_bytes *bytes,
                        qs_error *why)
{
    char folder[PATH_MAX], path[PATH_MAX];
    const char *model = doc->json.loader->source->path, *slash = strrchr(model, '/');
    snprintf(folder, sizeof folder, "%.*s", slash ? (int)(slash - model) + (slash == model) : 1, slash ? model : ".");
    const char *root = doc->json.loader->opts.root, *cause = join(path, folder, root, name);
    /* Some exporters do not escape a name, and some give an image the path or the case that it had elsewhere. */
    if (cause && join(path, folder, root, uri) && !(is_image && search_for_image(doc, folder, name, path, &cause)))
        return qs_fail(why, QS_ERR_READ, "cannot read \"%.200s\": %s", name, cause);
    return read_source(doc, &(qs_source){ .path = path }, name, bytes, why);
}

bool qs_gltf_fetch(gltf_document *doc, const char *uri, bool is_image, gltf_bytes *bytes, qs_error *why)
{
    if (qs_gltf_is_data(uri))
        return decode_data(doc, uri, bytes, why);
    const qs_load_opts *opts = &doc->json.loader->opts;
    const char *name = qs_gltf_path_of(doc, uri);
    if (!name)
        return qs_fail(why, QS_ERR_MEMORY, "out of memory");
    if (strstr(uri, "%00"))
        return qs_fail(why, QS_ERR_INPUT, "a path cannot hold %%00");
    if (!opts->find_file && !doc->json.loader->source->data)
        return read_beside(doc, uri, name, is_image, bytes, why);
    qs_source found = { 0 };
    const char *cause = !is_relative(name) ? NOT_RELATIVE
                        : !opts->find_file ? "a model in memory gets its files from find_file, which is not set"
                        : !opts->find_file(opts->find_user, name, &found) ? "find_file does not have it"
                                                                          : NULL;
    if (cause)
        return qs_fail(why, QS_ERR_READ, "cannot read \"%.200s\": %s", name, cause);
    return read_source(doc, &found, name, bytes, why);
}
