#include "qskinpack/tree.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "common/escape.h"
#include "common/ownership.h"
#include "common/progress.h"
#include "common/report.h"
#include "qskinpack/describe.h"
#include "qskinpack/listing.h"
#include "qskinpack/names.h"
#include "qskinpack/paths.h"
#include "qskinpack/threads.h"

#define QSK_SIGNATURE "\x89QSK\r\n\x1a\n"

typedef struct tree {
    const tree_job *job;
    listing listing;
    text_list failures; /* the file and the message of each, in turn */
    int status;
    size_t model_count, clip_count, failure_count;
    uint64_t source_bytes, bytes;
    cJSON *reports; /* with --json */
    /* Models are packed at once, and reported in turn. */
    size_t turn;
    pthread_mutex_t lock;
    pthread_cond_t turn_passed;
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
        describe_as_json(json_object(self->reports, NULL), result);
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

/* One model's packing. */
typedef struct attempt {
    char *path;
    qs_source *sources;
    text_list clip_names;
    packed result;
    qs_error err;
} attempt;

static bool pack_one(const tree *self, size_t index, attempt *out)
{
    const char *model = self->listing.models.items[index], *relative = model + strlen(self->job->root);
    const text_list *clips = &self->listing.clips_of[index];
    size_t length = packed_name_length(&self->listing.models, index, &out->err);
    if (!length)
        return false;
    relative += *relative == '/';
    out->path = join_path(self->job->output, relative, length - (size_t)(relative - model), ".qsk");
    out->sources = calloc(1 + clips->count, sizeof *out->sources);
    if (!out->path || !out->sources)
        return tool_out_of_memory(&out->err);
    if (!may_replace(out->path, QSK_SIGNATURE, self->job->force, &out->err))
        return false;
    out->sources[0].path = model;
    for (size_t i = 0; i < clips->count; i++)
        out->sources[1 + i].path = clips->items[i];
    if (!tell_clips_apart(out->sources + 1, clips->count, &out->clip_names))
        return tool_out_of_memory(&out->err);
    return convert(out->sources, 1 + clips->count, out->path, self->job->load, self->job->opts, &out->result,
                   &out->err);
}

static void pack_and_report(void *context, uint32_t index)
{
    tree *self = context;
    attempt one = { 0 };
    bool done = pack_one(self, index, &one);
    pthread_mutex_lock(&self->lock);
    while (self->turn != index)
        pthread_cond_wait(&self->turn_passed, &self->lock);
    if (done)
        note_success(self, &one.result);
    else
        note_failure(self, &one.err);
    progress_advance(1);
    self->turn++;
    pthread_cond_broadcast(&self->turn_passed);
    pthread_mutex_unlock(&self->lock);
    packed_close(&one.result);
    text_list_release(&one.clip_names);
    free(one.sources);
    free(one.path);
}

static int print_json_summary(const tree *self, cJSON *root)
{
    cJSON *failures = json_list(root, "failures"), *unmatched = json_list(root, "unmatched_clips");
    for (size_t i = 0; i + 1 < self->failures.count; i += 2) {
        cJSON *item = json_object(failures, NULL);
        json_text(item, "file", self->failures.items[i]);
        json_text(item, "error", self->failures.items[i + 1]);
        json_one_line(item);
    }
    for (size_t i = 0; i < self->listing.unmatched.count; i++)
        json_text(unmatched, NULL, self->listing.unmatched.items[i]);
    json_number(root, "packed", (double)self->model_count);
    json_number(root, "failed", (double)self->failure_count);
    json_number(root, "source_bytes", (double)self->source_bytes);
    json_number(root, "bytes", (double)self->bytes);
    return json_print(root);
}

static void print_summary(const tree *self)
{
    printf("Packed %zu of %zu models, with %zu clip%s", self->model_count, self->listing.models.count, self->clip_count,
           self->clip_count == 1 ? "" : "s");
    if (self->bytes)
        printf(": %" PRIu64 " bytes, from %" PRIu64 " (ratio %.1f)", self->bytes, self->source_bytes,
               (double)self->source_bytes / (double)self->bytes);
    printf("; %zu failed", self->failure_count);
    if (self->listing.unmatched.count)
        printf("; clips left out: %zu", self->listing.unmatched.count);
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

static int list_and_pack(tree *self)
{
    listing *found = &self->listing;
    qs_error err;
    if (!listing_read(found) || !listing_match(found, self->job->load))
        return report_failure(EXIT_MACHINE, "out of memory");
    if (found->models.count == 0)
        return report_failure(EXIT_INPUT, "%s: there is no .md5mesh file in it, and no glTF file with a mesh",
                              self->job->root);
    protect(&found->models);
    protect(&found->clips);
    if (!output_make_folder(self->job->output, &err))
        return report_error(&err);
    for (size_t i = 0; i < found->unmatched.count; i++)
        report_warning("%s: left out, since no model near it has its joints", found->unmatched.items[i]);
    cJSON *root = self->job->json ? cJSON_CreateObject() : NULL;
    self->reports = json_list(root, "models");
    progress_begin("models", found->models.count);
    thread_pool.run(thread_pool.user, pack_and_report, self, (uint32_t)found->models.count);
    progress_end();
    if (!self->job->json)
        print_summary(self);
    else if (print_json_summary(self, root) != EXIT_DONE)
        return EXIT_MACHINE;
    return self->status;
}

int pack_tree(const tree_job *job)
{
    tree self = { .job = job,
                  .listing = { .tree = job->root, .root = job->load->root, .failed = note_failure, .user = &self },
                  .lock = PTHREAD_MUTEX_INITIALIZER,
                  .turn_passed = PTHREAD_COND_INITIALIZER };
    int status = list_and_pack(&self);
    listing_release(&self.listing);
    text_list_release(&self.failures);
    return status;
}
