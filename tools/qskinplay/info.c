/* qskinplay info: what a model holds, as text or as JSON. */
#include <stdio.h>

#include "common/escape.h"
#include "common/load_limits.h"
#include "common/model_args.h"
#include "common/model_json.h"
#include "qskin/buffers.h"
#include "qskin/spine.h"
#include "qskinplay/fits.h"
#include "qskinplay/playback.h"
#include "qskinplay/verbs.h"

enum { NAME_COLUMN = 32 };

typedef struct settings {
    bool json, joints, print_map;
    qs_load_opts load;
} settings;

typedef struct totals {
    unsigned long long vertices, triangles;
    uint32_t max_weights;
} totals;

/* What the model loses in a shader's usual forms. */
typedef struct losses {
    double stretch;
    qs_weight_loss four_weights;
} losses;

typedef const char *(*name_list)(const qs_model *model, uint32_t index);

static totals add_up(const qs_model *model)
{
    totals sum = { 0 };
    const qs_mesh *mesh;
    for (uint32_t i = 0; (mesh = qs_model_mesh(model, i)); i++) {
        sum.vertices += mesh->vertex_count;
        sum.triangles += mesh->triangle_count;
        sum.max_weights = mesh->max_weights > sum.max_weights ? mesh->max_weights : sum.max_weights;
    }
    return sum;
}

static const char *morph_name(const qs_model *model, uint32_t index)
{
    const qs_morph *morph = qs_model_morph(model, index);
    return morph ? morph->name : NULL;
}

static void add_names(cJSON *list, const qs_model *model, name_list names)
{
    for (uint32_t i = 0; names(model, i); i++)
        json_text(list, NULL, names(model, i));
}

static void add_joints(cJSON *list, const qs_model *model)
{
    const qs_joint *joint;
    for (uint32_t i = 0; (joint = qs_model_joint(model, i)); i++) {
        cJSON *item = json_object(list, NULL);
        json_text(item, "name", joint->name);
        json_number(item, "parent", joint->parent);
        if (joint->node >= 0)
            json_number(item, "node", joint->node);
        json_one_line(item);
    }
}

static void add_clips(cJSON *list, const qs_model *model)
{
    const qs_clip *clip;
    for (uint32_t i = 0; (clip = qs_model_clip(model, i)); i++) {
        cJSON *item = json_object(list, NULL);
        json_text(item, "name", clip->name);
        json_number(item, "duration", clip->duration);
        if (clip->frame_count) {
            json_number(item, "frames", clip->frame_count);
            json_number(item, "frame_rate", clip->frame_rate);
        }
        cJSON *events = json_list(item, "events");
        const qs_spine_event *event;
        for (uint32_t k = 0; (event = qs_spine_event_at(model, i, k)); k++) {
            cJSON *key = json_object(events, NULL);
            json_text(key, "name", event->name);
            json_float(key, "time", (float)event->time);
        }
        json_one_line(item);
    }
}

static cJSON *describe(const qs_model *model, const losses *lost)
{
    const qs_model_info *info = qs_model_describe(model);
    totals sum = add_up(model);
    cJSON *root = cJSON_CreateObject();
    json_text(root, "format", info->format);
    json_text(root, "version", info->version);
    json_number(root, "vertices", (double)sum.vertices);
    json_number(root, "triangles", (double)sum.triangles);
    json_number(root, "max_weights", sum.max_weights);
    json_float(root, "diagonal", info->diagonal);
    json_float(root, "stretch", (float)lost->stretch);
    cJSON *four = json_object(root, "four_weights");
    json_float(four, "error", (float)lost->four_weights.error);
    json_number(four, "cut_vertices", lost->four_weights.cut_vertices);
    json_float(four, "dropped_weight", lost->four_weights.dropped_weight);
    add_joints(json_list(root, "joints"), model);
    json_meshes(json_list(root, "meshes"), model);
    add_clips(json_list(root, "clips"), model);
    add_names(json_list(root, "morphs"), model, morph_name);
    add_names(json_list(root, "skins"), model, qs_model_skin);
    add_names(json_list(root, "features"), model, qs_spine_feature);
    return root;
}

static void print_first_column(const char *name)
{
    size_t width = terminal_width(name);
    fputs("  ", stdout);
    escape_terminal(stdout, name);
    printf("%*s", width < NAME_COLUMN ? (int)(NAME_COLUMN - width) : 0, "");
}

static void print_names(const char *title, const qs_model *model, name_list names)
{
    if (names(model, 0))
        printf("\n%s\n", title);
    for (uint32_t i = 0; names(model, i); i++) {
        fputs("  ", stdout);
        escape_terminal(stdout, names(model, i));
        putchar('\n');
    }
}

static void print_clips(const qs_model *model)
{
    puts(qs_model_clip(model, 0) ? "\nClips" : "\nNo clips");
    const qs_clip *clip;
    for (uint32_t i = 0; (clip = qs_model_clip(model, i)); i++) {
        print_first_column(clip->name);
        printf(" %8.3f s", clip->duration);
        if (clip->frame_count)
            printf(", %u frame%s at %g a second", clip->frame_count, clip->frame_count == 1 ? "" : "s",
                   clip->frame_rate);
        uint32_t events = qs_spine_event_count(model, i);
        if (events)
            printf(", %u event%s", events, events == 1 ? "" : "s");
        putchar('\n');
    }
}

static void print_meshes(const qs_model *model)
{
    puts(qs_model_mesh(model, 0) ? "\nMeshes, by material" : "\nNo meshes");
    const qs_mesh *mesh;
    for (uint32_t i = 0; (mesh = qs_model_mesh(model, i)); i++) {
        print_first_column(*mesh->material ? mesh->material : "(none)");
        printf(" %8u vertices %8u triangles\n", mesh->vertex_count, mesh->triangle_count);
    }
}

static void print_joints(const qs_model *model)
{
    puts("\nJoints");
    const qs_joint *joint;
    for (uint32_t i = 0; (joint = qs_model_joint(model, i)); i++) {
        print_first_column(joint->name);
        fputs(joint->parent < 0 ? " a root" : " under ", stdout);
        if (joint->parent >= 0)
            escape_terminal(stdout, qs_model_joint(model, (uint32_t)joint->parent)->name);
        putchar('\n');
    }
}

static void print_summary(const qs_model *model, const losses *lost, bool with_joints)
{
    const qs_model_info *info = qs_model_describe(model);
    totals sum = add_up(model);
    printf("Format     %s, version ", info->format);
    escape_terminal(stdout, info->version);
    printf("\nJoints     %u\nMeshes     %u\nVertices   %llu\nTriangles  %llu\nWeights    up to %u a vertex\n"
           "Diagonal   %g\n",
           info->joint_count, info->mesh_count, sum.vertices, sum.triangles, sum.max_weights, info->diagonal);
    if (info->flags & QS_MODEL_STRETCHED)
        printf("Stretch    %.2g of the diagonal: how far off a vertex would be with one scale a joint\n",
               lost->stretch);
    if (lost->four_weights.error > 0)
        printf("GPU error  %.2g of the diagonal: how far off a vertex would be with one position and four weights\n",
               lost->four_weights.error);
    if (lost->four_weights.cut_vertices)
        printf("           Vertices with more joints: %u, which lose up to %.2g%% of their weight\n",
               lost->four_weights.cut_vertices, 100 * lost->four_weights.dropped_weight);
    if (!is_planar(model))
        print_meshes(model);
    print_clips(model);
    print_names("Morphs", model, morph_name);
    print_names("Skins", model, qs_model_skin);
    print_names("Features", model, qs_spine_feature);
    if (with_joints)
        print_joints(model);
}

static bool print_fits(const cJSON *fits, qs_error *err)
{
    fits_print(fits);
    if (!fits->child)
        return true;
    puts("\nThe same as a map, which --print-map prints alone; edit it, and give it to --map");
    return json_write(stdout, fits_map(fits), err);
}

static bool print_model(const qs_model *model, cJSON *fits, const settings *given, qs_error *err)
{
    losses lost;
    if (given->print_map)
        return json_write(stdout, fits_map(fits), err);
    if (!qs_model_measure_stretch(model, &lost.stretch, err) ||
        !qs_model_measure_four_weights(model, &lost.four_weights, err))
        return false;
    fits_name_clips(fits, model);
    if (!given->json) {
        print_summary(model, &lost, given->joints);
        return print_fits(fits, err);
    }
    cJSON *root = describe(model, &lost), *map = fits_map(fits);
    if (!cJSON_AddItemReferenceToObject(root, "clip_files", fits) || !cJSON_AddItemToObject(root, "map", map)) {
        cJSON_Delete(map);
        cJSON_Delete(root);
        root = NULL;
    }
    return json_write(stdout, root, err);
}

static int run(void *fields, const cli_args *args)
{
    settings *given = fields;
    cJSON *fits = cJSON_CreateArray();
    if (!fits)
        return report_failure(EXIT_MACHINE, "out of memory");
    given->load.flags |= QS_LOAD_NO_NORMALS | QS_LOAD_NO_LAYOUT;
    given->load.note_fit = fits_note;
    given->load.fit_user = fits;
    playback self;
    qs_error err, unused;
    bool loaded = playback_open(&self, args, &(playback_options){ .rest = true }, &given->load, &err);
    bool ok = loaded && print_model(self.model, fits, given, &err);
    /* A refused file is the one that most needs a map. */
    if (!loaded && fits_end_in_refusal(fits) && !given->json) {
        if (given->print_map)
            ok = json_write(stdout, fits_map(fits), &err);
        else
            print_fits(fits, &unused);
    }
    playback_close(&self);
    cJSON_Delete(fits);
    return ok ? EXIT_DONE : report_error(&err);
}

static const cli_option rows[] = {
    { "json", CLI_FLAG, offsetof(settings, json), .help = "print JSON, with every joint, mesh and event" },
    { "joints", CLI_FLAG, offsetof(settings, joints), .help = "list the joints too" },
    { "print-map", CLI_FLAG, offsetof(settings, print_map),
      .help = "print only the pairs of joints, as a file for --map, even for clips that are refused" },
    { 0 },
};

const cli_verb info_verb = {
    .name = "info",
    MODEL_OPERANDS,
    .summary = "list a model's meshes, clips, morphs, skins and features",
    .uses = { CLI_OWN("Options", rows), MODEL_LOAD_USES(settings) },
    .examples = { { "qskinplay info hero.json", "the clips, skins and features of a Spine skeleton" },
                  { "qskinplay info hero.md5mesh --joints", "the names that masks and --scale-joint take" },
                  { "qskinplay info hero.glb walk.bvh", "how a clip is retargeted, and how far its feet slide" } },
    .settings_size = sizeof(settings),
    .run = run,
};
