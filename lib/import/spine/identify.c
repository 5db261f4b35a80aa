/* Telling which version of Spine wrote a file, or what else it is. */
#include <stdlib.h>

#include "import/spine/sections.h"
#include "import/spine/spine.h"

#define WHAT_TO_EXPORT "export it as JSON from Spine " SPINE_VERSIONS

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

enum { HASH_BYTES = 8, EXAMINED_BYTES = 256 };

/* A binary skeleton's strings are their length plus one, then their bytes. */
static bool is_version_string(const qs_loader *loader, size_t offset)
{
    const size_t shortest = sizeof "4.0"; /* with its length byte in place of the terminator */
    if (offset + shortest > loader->size)
        return false;
    const char *at = loader->data + offset;
    return at[0] >= (char)shortest && at[0] < ' ' && is_digit(at[1]) && at[2] == '.' && is_digit(at[3]);
}

/* A binary skeleton starts with a hash and then its version. The hash is a number from 4.0 on, and a string before. */
static const char *binary_version(const qs_loader *loader)
{
    size_t first_byte = (unsigned char)loader->data[0], after_string = first_byte > 0 ? first_byte : 1;
    if (is_version_string(loader, HASH_BYTES))
        return loader->data + HASH_BYTES;
    return first_byte <= ' ' && is_version_string(loader, after_string) ? loader->data + after_string : NULL;
}

bool qs_spine_recognise_binary(qs_loader *loader)
{
    /* Text can match by chance, with a tab or a line end for the length; but it has no other control byte. */
    bool is_text = true;
    for (size_t i = 0; i < loader->size && i < EXAMINED_BYTES; i++) {
        unsigned char byte = (unsigned char)loader->data[i];
        is_text &= byte >= ' ' || byte == '\t' || byte == '\r' || byte == '\n';
    }
    return !is_text && binary_version(loader);
}

qs_model *qs_spine_refuse_binary(qs_loader *loader)
{
    const char *version = binary_version(loader);
    qs_loader_error(loader, QS_ERR_UNSUPPORTED, NULL,
                    "this is a binary skeleton (.skel) from Spine %.*s, which is not read: " WHAT_TO_EXPORT,
                    version ? version[0] - 1 : 0, version ? version + 1 : "");
    return NULL;
}

/* Looks past comments, so that the JSON parser can name them as the fault. */
bool qs_spine_recognise(qs_loader *loader)
{
    for (const char *at = loader->data;;) {
        at += strspn(at, " \t\r\n");
        const char *close = strncmp(at, "/*", 2) == 0 ? strstr(at + 2, "*/") : NULL;
        if (close)
            at = close + 2;
        else if (*at == '#' || strncmp(at, "//", 2) == 0)
            at += strcspn(at, "\r\n");
        else
            return *at == '{' || *at == '[';
    }
}

static const char *describe_other_json(const cJSON *root)
{
    static const struct {
        const char *keys[2], *what;
    } kinds[] = {
        { { "asset", "asset" }, "a glTF model" },
        { { "armature", "armature" }, "a DragonBones skeleton" },
        { { "entity", "scml_version" }, "a Spriter project" },
        { { "layers", "fr" }, "a Lottie animation" },
        { { "frames", "meta" }, "a sprite sheet's index" },
        { { "FileReferences", "Version" }, "a Live2D model" },
        { { "benchmarks", "context" }, "a benchmark result" },
        { { "class", "extension" }, "a Spine export settings file" },
    };
    if (!(root->type & cJSON_Object))
        return "a JSON array";
    for (size_t i = 0; i < QS_COUNT(kinds); i++)
        if (qs_json_get(root, kinds[i].keys[0]) && qs_json_get(root, kinds[i].keys[1]))
            return kinds[i].what;
    return "JSON with no \"skeleton\" or \"bones\"";
}

static bool check_version(spine_reader *reader, const cJSON *node)
{
    const char *text = node->valuestring;
    char *rest = NULL;
    unsigned long major = is_digit(text[0]) ? strtoul(text, &rest, 10) : 0;
    if (!rest || rest[0] != '.' || !is_digit(rest[1]))
        return qs_json_reject(&reader->json, node, "\"%.40s\" is not a version such as 4.2.43", text);
    unsigned long minor = strtoul(rest + 1, NULL, 10);
    bool older;
    const spine_rules *rules = qs_spine_rules_for(major, minor, &older);
    if (!rules)
        return qs_reject_as(reader->json.loader, QS_ERR_UNSUPPORTED, NULL,
                            "this skeleton is from Spine %.40s, which is %s", text,
                            older ? "too old: open its project in a later editor and " WHAT_TO_EXPORT
                                  : "too new: set the version to 4.3 in the JSON export settings, or " WHAT_TO_EXPORT);
    reader->skeleton->rules = *rules;
    if (strcmp(text, "3.8.75") == 0)
        qs_json_warn(&reader->json, node, "exports from Spine 3.8.75 may be faulty: export again from 3.8.99 or later");
    return true;
}

const char *qs_spine_read_version(spine_reader *reader)
{
    const cJSON *root = reader->json.root;
    if (!(root->type & cJSON_Object) || (!qs_json_get(root, "skeleton") && !qs_json_get(root, "bones"))) {
        qs_loader_error(reader->json.loader, QS_ERR_UNSUPPORTED, NULL,
                        "this is %s, not a Spine skeleton: give an .md5mesh, a .gltf or a .qsk, or export JSON from "
                        "Spine " SPINE_VERSIONS,
                        describe_other_json(root));
        return NULL;
    }
    const cJSON *version = qs_json_optional(
        &reader->json, qs_json_optional(&reader->json, root, "skeleton", cJSON_Object), "spine", cJSON_String);
    if (!version && !reader->json.failed)
        qs_loader_error(
            reader->json.loader, QS_ERR_UNSUPPORTED, NULL,
            "$.skeleton.spine is missing, so this is not a Spine skeleton or is a very old one: " WHAT_TO_EXPORT);
    return version && check_version(reader, version) ? version->valuestring : NULL;
}
