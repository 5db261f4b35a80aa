#include "qskinplay/playback.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/allocate.h"
#include "common/images.h"
#include "common/model_args.h"
#include "qskin/spine.h"

#define MAX_JOINT_SCALE 1e6

#define AT(field) offsetof(playback_options, field)

static const cli_option rows[] = {
    { "clip", CLI_TEXT, AT(clip), "NAME", .help = "the clip to play; by default the first", .once = true,
      .instead = "to play several clips, use --script" },
    { "script", CLI_INPUT, AT(script), "FILE", .help = "JSON steps that fade and layer clips, instead of one clip" },
    { "rest", CLI_FLAG, AT(rest), .help = "the bind or setup pose, instead of a clip" },
    { "loop", CLI_FLAG, AT(loop), .help = "wrap time round the clip, instead of stopping at its end" },
    { "in-place", CLI_TEXT, AT(in_place), "JOINT",
      .help = "take this joint's travel over the ground out of the clips" },
    { "skin", CLI_TEXT, AT(skin), "NAME", .help = "a Spine skin", .once = true,
      .instead = "to wear several skins, use --add-skin" },
    { "add-skin", CLI_TEXT, AT(added_skins), "NAME", "one more Spine skin, worn over the others", .repeats = true },
    { "scale-joint", CLI_TEXT, AT(joint_scales), "NAME=FACTOR", "scale a joint and all below it", .repeats = true },
    { "max_script_steps", CLI_LIMIT, AT(max_script_steps), .help = "steps in a script", .fallback = "10000" },
    { 0 },
};

const cli_group playback_group = { .title = "Pose", .options = rows };

bool is_planar(const qs_model *model)
{
    return qs_model_describe(model)->flags & QS_MODEL_PLANAR;
}

/* The factor follows the last '=', since a joint's name may hold one. */
static bool read_joint_scale(playback *self, const char *text, qs_error *err)
{
    const char *equals = strrchr(text, '=');
    double factor;
    if (!equals || !cli_read_number(equals + 1, &factor) || factor < 0 || factor > MAX_JOINT_SCALE)
        return tool_fail(err, QS_ERR_ARGUMENT, NULL,
                         "--scale-joint %s: expected NAME=FACTOR, with a factor from 0 to %.0f", text, MAX_JOINT_SCALE);
    char *name = strndup(text, (size_t)(equals - text));
    if (!name)
        return tool_out_of_memory(err);
    int32_t joint;
    bool found = pick_joint(self->model, name, &joint, err);
    free(name);
    if (found)
        self->scales[joint] = (float)factor;
    return found;
}

static bool read_joint_scales(playback *self, cli_list texts, qs_error *err)
{
    const qs_model_info *info = qs_model_describe(self->model);
    if (!(info->flags & QS_MODEL_LOCAL_POSES))
        return tool_fail(err, QS_ERR_UNSUPPORTED, self->path, "--scale-joint works on MD5, glTF and .qsk models only");
    self->scales = allocate_zeroed(info->joint_count, sizeof *self->scales, err);
    if (!self->scales)
        return false;
    for (uint32_t i = 0; i < info->joint_count; i++)
        self->scales[i] = 1;
    for (size_t i = 0; i < texts.count; i++) {
        if (!read_joint_scale(self, texts.items[i], err))
            return false;
    }
    return true;
}

/* Many skeletons keep all but a few props in their named skins. */
static bool suggest_skins(playback *self, qs_error *err)
{
    uint32_t shown = qs_instance_draw_count(self->instance), most = 0;
    char names[800] = "";
    size_t length = 0;
    const char *name;
    for (uint32_t i = 0; (name = qs_model_skin(self->model, i)); i++) {
        if (strcmp(name, "default") == 0)
            continue;
        if (length + strlen(name) + sizeof ", , ..." > sizeof names) {
            snprintf(names + length, sizeof names - length, ", ...");
            break;
        }
        length += (size_t)snprintf(names + length, sizeof names - length, "%s%s", length ? ", " : "", name);
        if (!qs_instance_set_skin(self->instance, name, err))
            return false;
        uint32_t count = qs_instance_draw_count(self->instance);
        most = count > most ? count : most;
    }
    if (length && (!shown || most > 2 * shown))
        report_warning("%s: it shows %s without a skin; choose one with --skin: %s", self->path,
                       shown ? "little" : "nothing", names);
    return qs_instance_set_skin(self->instance, NULL, err);
}

static bool wear_skins(playback *self, const playback_options *options, qs_error *err)
{
    cli_list added = options->added_skins;
    if (!options->skin && !added.count)
        return !qs_model_describe(self->model)->skin_count || suggest_skins(self, err);
    const char **names = allocate_zeroed(added.count + 1, sizeof *names, err);
    uint32_t count = 0;
    bool ok = names;
    for (size_t i = !options->skin; ok && i <= added.count; i++) {
        names[count] = i ? added.items[i - 1] : options->skin;
        ok = pick_skin(self->instance, names[count++], err);
    }
    ok = ok && qs_spine_set_skins(self->instance, names, count, err);
    free(names);
    return ok;
}

static bool choose_clips(playback *self, const playback_options *options, const qs_load_opts *load, qs_error *err)
{
    self->timeline = (timeline){ .instance = self->instance, .max_seconds = load->max_seconds, .root = -1 };
    if (options->in_place && !pick_joint(self->model, options->in_place, &self->timeline.root, err))
        return false;
    if (!options->script)
        return options->rest || pick_clip(self->model, options->clip, &self->clip, err);
    if (options->loop)
        report_warning("--loop has no effect with --script; give its steps \"loop\": true");
    self->script_path = options->script;
    return script_read(&self->timeline.script, &(qs_source){ .path = options->script }, self->model, load,
                       options->max_script_steps, err);
}

bool playback_open(playback *self, const cli_args *args, const playback_options *options, const qs_load_opts *load,
                   qs_error *err)
{
    *self = (playback){ .path = args->operands[0], .clip = QS_REST, .pose_flags = options->loop ? QS_POSE_LOOP : 0 };
    if (options->rest && options->clip)
        return tool_fail(err, QS_ERR_ARGUMENT, NULL, "give either --rest or --clip, not both");
    if (options->script && (options->rest || options->clip))
        return tool_fail(err, QS_ERR_ARGUMENT, NULL, "--script takes the place of --clip and --rest");
    self->model = load_model(args->operands, args->operand_count, load, err);
    self->instance = self->model ? qs_instance_create(self->model, err) : NULL;
    return self->instance && choose_clips(self, options, load, err) &&
           (!options->joint_scales.count || read_joint_scales(self, options->joint_scales, err)) &&
           wear_skins(self, options, err);
}

void playback_close(playback *self)
{
    timeline_close(&self->timeline);
    free(self->scales);
    qs_instance_free(self->instance);
    qs_model_free(self->model);
}

/* Plays the clip as a script of one step. */
static bool seek_clip(playback *self, double time, qs_error *err)
{
    script *steps = &self->timeline.script;
    if (!steps->steps && !(steps->steps = allocate_zeroed(1, sizeof *steps->steps, err)))
        return false;
    script_step step = { .clip = self->clip == QS_REST ? QS_STOP : self->clip, .opts = QS_PLAY_DEFAULTS };
    double duration = playback_duration(self), period = playback_period(self);
    step.opts.flags = period > 0 ? QS_PLAY_LOOP : 0;
    if (!steps->count || steps->steps->clip != step.clip || steps->steps->opts.flags != step.opts.flags)
        timeline_rewind(&self->timeline);
    *steps = (script){ steps->steps, 1, 0 };
    *steps->steps = step;
    /* Only physics tells one loop from the next. */
    if (period > 0 && (time < 0 || !is_planar(self->model)))
        time = fmod(time, period) + (time < 0 ? period : 0);
    return timeline_seek(&self->timeline, period > 0 ? time : fmin(time, duration), err);
}

static bool pose(playback *self, double time, qs_error *err)
{
    if (!self->script_path && !self->scales && self->timeline.root < 0)
        return qs_instance_pose(self->instance, self->clip, time, self->pose_flags, err);
    if (!(self->script_path ? timeline_seek(&self->timeline, time, err) : seek_clip(self, time, err)))
        return false;
    qs_player *player = self->timeline.player;
    for (int32_t joint = 0; self->scales && qs_model_joint(self->model, (uint32_t)joint); joint++) {
        qs_transform local;
        if (self->scales[joint] == 1 || !qs_player_get_local(player, joint, &local, NULL, err))
            continue;
        local.scale *= self->scales[joint];
        if (!qs_player_set_local(player, joint, &local, NULL, err))
            return false;
    }
    return qs_player_pose(player, QS_PLAYER_HOLD_PHYSICS, err);
}

bool playback_pose(playback *self, double time, qs_error *err)
{
    if (pose(self, time, err))
        return true;
    snprintf(err->file, sizeof err->file, "%s", self->path);
    return false;
}

double playback_duration(const playback *self)
{
    return self->clip == QS_REST ? self->timeline.script.duration
                                 : qs_model_clip(self->model, (uint32_t)self->clip)->duration;
}

double playback_period(const playback *self)
{
    return (self->pose_flags & QS_POSE_LOOP) && !self->script_path ? playback_duration(self) : 0;
}

char *playback_name(const playback *self, qs_error *err)
{
    const qs_clip *clip = self->clip == QS_REST ? NULL : qs_model_clip(self->model, (uint32_t)self->clip);
    const char *name = clip ? clip->name : self->script_path ? file_name_of(self->script_path) : "rest";
    const char *extension = self->script_path ? strrchr(name, '.') : NULL;
    int length = (int)(extension && extension > name ? (size_t)(extension - name) : strlen(name));
    bool distinct = !clip || (*name && qs_model_find_clip(self->model, name) == self->clip);
    char *text;
    if ((distinct ? asprintf(&text, "%.*s", length, name) : asprintf(&text, "%s#%d", name, self->clip)) >= 0)
        return text;
    tool_error(err, QS_ERR_MEMORY, NULL, "out of memory");
    return NULL;
}
