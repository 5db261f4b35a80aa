/* qskinpack unpack: back to MD5 text. No file is replaced until all are written. */
#include <stdlib.h>
#include <string.h>

#include "common/escape.h"
#include "common/load_limits.h"
#include "common/ownership.h"
#include "qskinpack/files.h"
#include "qskinpack/paths.h"
#include "qskinpack/verbs.h"

/* What the library's MD5 text starts with. */
static const char MARK[] = "MD5Version 10\ncommandline \"qskinpack unpack\"\n";

enum { LONGEST_STEM = 200, STEM_ROOM = 240 };

typedef struct settings {
    const char *output;
    bool force;
    qs_load_opts load;
} settings;

typedef struct text_file {
    char *path;
    output *out;
} text_file;

/* A clip's name comes from a stranger. One that is no plain file name is altered, and made unique by its index. */
static const char *clip_stem(const qs_model *model, uint32_t index, char stem[STEM_ROOM])
{
    const char *name = qs_model_clip(model, index)->name;
    size_t length = strnlen(name, LONGEST_STEM);
    while (length && (name[length] & 0xC0) == 0x80) /* do not cut a character in two */
        length--;
    for (size_t i = 0; i < length; i++) {
        bool unsafe = (unsigned char)name[i] < ' ' || strchr("/\\\x7f", name[i]) || (i == 0 && name[i] == '.');
        stem[i] = unsafe ? (char)'_' : name[i];
    }
    stem[length] = '\0';
    if (length && strcmp(stem, name) == 0)
        return stem;
    uint64_t suffix = index;
    do {
        snprintf(stem + length, STEM_ROOM - length, "-%llu", (unsigned long long)suffix);
        suffix += qs_model_describe(model)->clip_count;
    } while (qs_model_find_clip(model, stem) >= 0);
    report_warning("the clip \"%.100s\" is written as %s.md5anim", name, stem);
    return stem;
}

static char *path_for(const packed *file, const char *folder, int32_t clip)
{
    char stem[STEM_ROOM];
    if (clip != QS_REST)
        return join_path(folder, clip_stem(file->model, (uint32_t)clip, stem), SIZE_MAX, ".md5anim");
    const char *name = strcmp(file->path, "-") == 0 ? "model" : file->path + folder_length(file->path);
    return join_path(folder, name, stem_length(name), ".md5mesh");
}

static bool unpack(const packed *file, int32_t clip, qs_sink sink, qs_error *err)
{
    return clip == QS_REST ? qs_unpack_mesh(file->model, sink, err) : qs_unpack_clip(file->model, clip, sink, err);
}

static bool write_text(const packed *file, const settings *given, int32_t clip, text_file *text, qs_error *err)
{
    if (!(text->path = path_for(file, given->output, clip)))
        return tool_out_of_memory(err);
    if (!(text->out = open_unnamed_output(text->path, MARK, given->force, err)))
        return false;
    if (unpack(file, clip, output_sink(text->out), err))
        return output_finish(text->out, err);
    snprintf(err->file, sizeof err->file, "%s", file->path);
    output_close(text->out, false, err);
    text->out = NULL;
    return false;
}

static bool write_all(const packed *file, const settings *given, qs_error *err)
{
    size_t count = 1 + (size_t)qs_model_describe(file->model)->clip_count;
    text_file *texts = calloc(count, sizeof *texts);
    if (!texts)
        return tool_out_of_memory(err);
    bool done = true;
    for (size_t i = 0; done && i < count; i++)
        done = write_text(file, given, (int32_t)i + QS_REST, &texts[i], err);
    for (size_t i = 0; i < count; i++) {
        if (done)
            done = output_commit(texts[i].out, err);
        else
            output_discard(texts[i].out);
        if (done) {
            escape_terminal(stdout, texts[i].path);
            putchar('\n');
        }
        free(texts[i].path);
    }
    free(texts);
    return done;
}

static void warn_of_losses(const packed *file)
{
    const qs_model_info *info = qs_model_describe(file->model);
    bool lossy = info->morph_count || info->image_count;
    const qs_pack_chunk *chunk;
    for (uint32_t i = 0; (chunk = qs_pack_get_chunk(file->file, i)); i++)
        lossy |= strcmp(chunk->tag, "NORM") == 0 || strcmp(chunk->tag, "TANG") == 0;
    const qs_mesh *mesh;
    for (uint32_t m = 0; (mesh = qs_model_mesh(file->model, m)); m++)
        lossy |= *mesh->name || *mesh->texture || mesh->surface || mesh->colors;
    if (lossy)
        report_warning("%s: MD5 version 10 has no place for its mesh names, normals, tangents, morphs or materials, "
                       "which are left out; qskinpack export keeps them",
                       file->path);
}

static int run(void *fields, const cli_args *args)
{
    const settings *given = fields;
    if (strcmp(given->output, "-") == 0)
        return report_failure(EXIT_INPUT, "unpack writes several files, so -o must name a folder");
    qs_error err;
    packed file;
    bool done = packed_open(&file, &(qs_source){ .path = args->operands[0] }, &given->load, &err) &&
                write_all(&file, given, &err);
    if (done)
        warn_of_losses(&file);
    packed_close(&file);
    return done ? EXIT_DONE : report_error(&err);
}

static const cli_option option_table[] = {
    { "output", CLI_OUTPUT, offsetof(settings, output), "DIR", "the folder to write into", .letter = 'o',
      .required = true },
    { "force", CLI_FLAG, offsetof(settings, force), .help = "also replace files that unpack did not write" },
    { 0 },
};

const cli_verb unpack_verb = {
    .name = "unpack",
    .operands = "QSK",
    .summary = "write a .qsk file as MD5 text",
    .min_operands = 1,
    .max_operands = 1,
    .uses = { CLI_OWN("Options", option_table), LOAD_USE(settings) },
    .examples = { { "qskinpack unpack hero.qsk -o text",
                    "writes text/hero.md5mesh, and text/CLIP.md5anim for each clip" } },
    .settings_size = sizeof(settings),
    .run = run,
};
