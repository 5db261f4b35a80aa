#include "qskinpack/tree.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/escape.h"
#include "common/output.h"
#include "common/progress.h"
#include "common/report.h"
#include "qskinpack/describe.h"
#include "qskinpack/paths.h"
#include "qskinpack/survey.h"

typedef struct tree {
    const tree_job *job;
    survey survey;
    text_list failures; /* the file and the message of each, in turn */
    int status;
    size_t model_count, clip_count, failure_count;
    uint64_t source_bytes, bytes;
} tree;

static void note_failure(void *user, const qs_error *err)
{
    tree *self = user;
    int status = report_error(err);
    char message[sizeof err->file + sizeof err->message + 32];
    if (!text_list_add(&self->failures, strdup(err->file)) ||
        !text_list_add(&self->failures, strdup(qs_error_format(err, message, sizeof message))))
        status = EXIT_MACHINE;
    self->status = status > self->status ? status : self->status;
    self->failure_count++;
}

static void note_success(tree *self, const packed *result)
{
    const qs_pack_info *info = qs_pack_describe(result->file);
    progress_clear();
    if (self->job->json) {
        fputs(self->model_count ? ",\n" : "\n", stdout);
        describe_as_json(stdout, result);
    } else {
        escape_terminal(stdout, result->path);
        printf(": %" PRIu64 " bytes, ratio %.1f, clips %u, worst error %.3g\n", info->bytes,
               (double)result->source_bytes / (double)info->bytes, info->clip_count, info->worst.error);
    }
    self->model_count++;
    self->clip_count += info->clip_count;
    self->source_bytes += result->source_bytes;
    self->bytes += info->bytes;
}

/* As with a.md5mesh and a.MD5MESH. The list is sorted within a folder, so all that share the stem are adjacent. */
static const char *earlier_namesake(const text_list *meshes, size_t index)
{
    const char *mesh = meshes->items[index];
    size_t length = stem_length(mesh);
    while (index-- > 0 && strncmp(meshes->items[index], mesh, length + 1) == 0)
        if (stem_length(meshes->items[index]) == length)
            return meshes->items[index];
    return NULL;
}

static bool pack_one(const tree *self, size_t index, const char *path, qs_source *sources, packed *result,
                     qs_error *err)
{
    const char *mesh = self->survey.meshes.items[index], *namesake = earlier_namesake(&self->survey.meshes, index);
    if (namesake)
        return tool_fail(err, QS_ERR_ARGUMENT, mesh, "it would be packed to the same file as %s; rename one", namesake);
    const text_list *clips = &self->survey.clips_of[index];
    if (!path || !sources)
        return tool_out_of_memory(err);
    sources[0].path = mesh;
    for (size_t i = 0; i < clips->count; i++)
        sources[1 + i].path = clips->items[i];
    return convert(sources, 1 + clips->count, path, self->job->load, self->job->opts, result, err);
}

static void pack_all(tree *self)
{
    const text_list *meshes = &self->survey.meshes;
    progress_begin("models", meshes->count);
#pragma omp parallel for ordered schedule(dynamic) if (meshes->count > 1)
    for (size_t i = 0; i < meshes->count; i++) {
        const char *relative = meshes->items[i] + strlen(self->job->root);
        relative += *relative == '/';
        char *path = join_path(self->job->output, relative, stem_length(relative), ".qsk");
        qs_source *sources = calloc(1 + self->survey.clips_of[i].count, sizeof *sources);
        packed result = { 0 };
        qs_error err;
        bool done = pack_one(self, i, path, sources, &result, &err);
#pragma omp ordered
        {
            if (done)
                note_success(self, &result);
            else
                note_failure(self, &err);
            progress_advance(1);
        }
        packed_close(&result);
        free(sources);
        free(path);
    }
    progress_end();
}

static void print_json_summary(const tree *self)
{
    fputs("],\n\"failures\": [", stdout);
    for (size_t i = 0; i + 1 < self->failures.count; i += 2) {
        fputs(i ? ",\n {\"file\": " : "\n {\"file\": ", stdout);
        escape_json(stdout, self->failures.items[i]);
        fputs(", \"error\": ", stdout);
        escape_json(stdout, self->failures.items[i + 1]);
        putchar('}');
    }
    fputs("],\n\"unmatched_clips\": [", stdout);
    for (size_t i = 0; i < self->survey.unmatched.count; i++) {
        fputs(i ? ", " : "", stdout);
        escape_json(stdout, self->survey.unmatched.items[i]);
    }
    printf("],\n\"packed\": %zu, \"failed\": %zu, \"source_bytes\": %" PRIu64 ", \"bytes\": %" PRIu64 "}\n",
           self->model_count, self->failure_count, self->source_bytes, self->bytes);
}

static void print_summary(const tree *self)
{
    printf("Packed %zu of %zu models, with %zu clip%s", self->model_count, self->survey.meshes.count, self->clip_count,
           self->clip_count == 1 ? "" : "s");
    if (self->bytes)
        printf(": %" PRIu64 " bytes, from %" PRIu64 " of text (ratio %.1f)", self->bytes, self->source_bytes,
               (double)self->source_bytes / (double)self->bytes);
    printf("; %zu failed", self->failure_count);
    if (self->survey.unmatched.count)
        printf("; clips left out: %zu", self->survey.unmatched.count);
    putchar('\n');
    for (size_t i = 0; i < self->failures.count; i += 2) {
        fputs("Failed: ", stdout);
        escape_terminal(stdout, self->failures.items[i]);
        putchar('\n');
    }
}

static void protect(const text_list *inputs)
{
    for (size_t i = 0; i < inputs->count; i++)
        output_protect(inputs->items[i]);
}

static int survey_and_pack(tree *self)
{
    survey *found = &self->survey;
    qs_error err;
    if (!survey_list(found, self->job->root) || !survey_match(found, self->job->load))
        return report_failure(EXIT_MACHINE, "out of memory");
    if (found->meshes.count == 0)
        return report_failure(EXIT_INPUT, "%s: there is no .md5mesh file in it, and qskinpack packs MD5 only",
                              self->job->root);
    protect(&found->meshes);
    protect(&found->clips);
    if (!output_make_folder(self->job->output, &err))
        return report_error(&err);
    for (size_t i = 0; i < found->unmatched.count; i++)
        report_warning("%s: left out, since no mesh near it has its joints", found->unmatched.items[i]);
    if (self->job->json)
        fputs("{\"models\": [", stdout);
    pack_all(self);
    if (self->job->json)
        print_json_summary(self);
    else
        print_summary(self);
    return self->status;
}

int pack_tree(const tree_job *job)
{
    tree self = { .job = job, .survey = { .failed = note_failure, .user = &self } };
    int status = survey_and_pack(&self);
    survey_release(&self.survey);
    text_list_release(&self.failures);
    return status;
}
