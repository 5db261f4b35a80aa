/* MD5 and .qsk clips are bound by their own readers where they fit as they are. Otherwise the file is read as a model,
 * and that is described to the builder again, so that it takes the same way as any other file of clips. */
#include "import/md5/md5.h"
#include "import/retarget/job.h"
#include "runtime/model/keyed_set.h"
#include "runtime/qsk/qsk.h"

enum { PROPERTIES = QS_CHANNEL_MORPH, TRANSFORM_FLOATS = sizeof(qs_transform) / sizeof(float) };

static qs_channel_desc channel_of(uint32_t joint, uint32_t property, uint32_t count, uint32_t stride,
                                  const float *times, const void *values)
{
    return (qs_channel_desc){ sizeof(qs_channel_desc), joint, property, QS_KEYS_LINEAR, count, stride, times, values };
}

/* What a clip keys with no curve is at its own file's rest, which may not be the model's. Later channels override. */
static bool describe_curves(qs_loader *loader, const qs_model_desc *desc, const qs_clip_data *clip, qs_clip_desc *out)
{
    static const float START = 0;
    qs_channel_desc *channels =
        qs_keep_raw(loader, PROPERTIES * (size_t)clip->keyed->count + clip->curve_count, sizeof *channels);
    for (uint32_t i = 0; channels && i < clip->keyed->count; i++) {
        uint32_t code = clip->keyed->codes[i], j = code / QS_KEYED_TARGET, morph = j - desc->joint_count;
        if (j >= desc->joint_count) {
            channels[out->channel_count++] =
                channel_of(morph, QS_CHANNEL_MORPH, 1, 0, &START, &desc->morphs[morph].rest);
            continue;
        }
        const void *rest[PROPERTIES] = { &desc->joints[j].rotation, &desc->joints[j].translation,
                                         &desc->joints[j].scale };
        for (uint32_t property = 0; property < PROPERTIES; property++)
            if (code >> property & 1)
                channels[out->channel_count++] = channel_of(j, property, 1, 0, &START, rest[property]);
    }
    for (const qs_curve *c = clip->curves; channels && c < clip->curves + clip->curve_count; c++) {
        channels[out->channel_count] = channel_of(c->target, c->property, c->key_count, 0, c->times, c->values);
        channels[out->channel_count++].interpolation = c->interpolation;
    }
    return (out->channels = channels) != NULL;
}

/* A clip of frames may have a hierarchy of its own, so it is sampled on that of its file. */
static bool describe_frames(qs_loader *loader, const qs_model *own, uint32_t clip, qs_clip_desc *out)
{
    const qs_clip *info = &own->clips[clip].info;
    uint32_t joints = own->info.joint_count, frames = info->frame_count;
    qs_sample_job job = QS_SAMPLE_DEFAULTS;
    float *times = qs_keep_raw(loader, frames, sizeof *times);
    qs_transform *keys = times ? qs_keep_raw(loader, frames, joints * sizeof *keys) : NULL;
    qs_vec3 *scales = keys ? qs_keep_raw(loader, frames, joints * sizeof *scales) : NULL;
    qs_channel_desc *channels = scales ? qs_keep_raw(loader, joints, PROPERTIES * sizeof *channels) : NULL;
    if (!channels || !(job.scratch = qs_keep_raw(loader, own->info.scratch_joints, sizeof *job.scratch)))
        return false;
    job.clip = (int32_t)clip;
    for (size_t frame = 0; frame < frames; frame++) {
        times[frame] = (float)(job.time = (double)frame / info->frame_rate);
        job.out.locals = keys + frame * joints;
        if (!qs_sample(own, &job, loader->err))
            return false;
    }
    for (size_t i = 0; i < (size_t)frames * joints; i++)
        scales[i] = (qs_vec3){ keys[i].scale, keys[i].scale, keys[i].scale };
    for (uint32_t j = 0, stride = joints * TRANSFORM_FLOATS; j < joints; j++) {
        channels[out->channel_count++] = channel_of(j, QS_CHANNEL_ROTATION, frames, stride, times, &keys[j].rotation);
        channels[out->channel_count++] =
            channel_of(j, QS_CHANNEL_TRANSLATION, frames, stride, times, &keys[j].translation);
        channels[out->channel_count++] = channel_of(j, QS_CHANNEL_SCALE, frames, 3 * joints, times, &scales[j]);
    }
    out->channels = channels;
    return true;
}

/* A bind pose that is the rest pose may be no more than a frame of a clip, and so is not passed on. */
static bool describe_skeleton(qs_loader *loader, const qs_model *own, qs_model_desc *desc, qs_rig_notes *notes)
{
    uint32_t count = desc->joint_count = own->info.joint_count;
    qs_joint_desc *joints = qs_keep_raw(loader, count, sizeof *joints);
    qs_transform *binds = joints ? qs_keep_raw(loader, count, sizeof *binds) : NULL;
    qs_morph_desc *morphs = binds ? qs_keep_raw(loader, own->info.morph_count, sizeof *morphs) : NULL;
    for (uint32_t i = 0; morphs && i < count; i++) {
        const qs_joint *joint = &own->joints[i];
        qs_transform rest = own->rest_locals[i];
        qs_vec3 stretch = own->rest_stretches ? own->rest_stretches[i] : (qs_vec3){ 1, 1, 1 };
        joints[i] = (qs_joint_desc){ sizeof *joints,   joint->parent,
                                     joint->name,      rest.rotation,
                                     rest.translation, qs_scale(stretch, rest.scale),
                                     (int32_t)i,       0 };
        binds[i] = joint->bind;
        qs_quat rested =
            joint->parent < 0 ? joint->bind.rotation : qs_then(rest.rotation, binds[joint->parent].rotation);
        notes->binds = fabsf(qs_quat_dot(rested, joint->bind.rotation)) < cosf(QS_DEGREE) ? binds : notes->binds;
    }
    for (uint32_t i = 0; morphs && i < own->info.morph_count; i++)
        morphs[i] =
            (qs_morph_desc){ sizeof *morphs, own->morphs[i].joint, own->morphs[i].name, own->morphs[i].rest, 0 };
    desc->flags = own->info.flags & QS_MODEL_Y_UP;
    desc->joints = joints;
    desc->morphs = morphs;
    desc->morph_count = own->info.morph_count;
    return morphs != NULL;
}

static bool add_clips_of(qs_loader *loader, qs_model *model, qs_model *own, qs_clip_file file)
{
    qs_loader passing = qs_match_loader(loader);
    qs_model_desc desc = QS_MODEL_DESC_DEFAULTS;
    qs_rig_notes notes = { 0 };
    qs_clip_desc *clips = qs_keep(&passing, desc.clip_count = own->info.clip_count, sizeof *clips);
    bool done = clips && qs_model_finish(&passing, own) && describe_skeleton(&passing, own, &desc, &notes);
    for (uint32_t i = 0; done && i < desc.clip_count; i++) {
        const qs_clip_data *clip = &own->clips[i];
        clips[i] = (qs_clip_desc){ sizeof *clips, 0, NULL, clip->info.name, clip->info.duration };
        done = clip->info.frame_count ? describe_frames(&passing, own, i, &clips[i])
                                      : describe_curves(&passing, &desc, clip, &clips[i]);
    }
    desc.clips = clips;
    file.desc = &desc;
    file.notes = &notes;
    file.is_folded = true;
    done = done && qs_add_clip_file(loader, model, &file);
    qs_loader_abandon(&passing);
    return done;
}

/* Tells the caller of the model's last clips, which a reader has copied from `own`. */
static bool note_copies(qs_loader *loader, qs_model *model, qs_model *own, uint32_t count)
{
    qs_loader passing = qs_match_loader(loader);
    qs_fit_job job = { &passing, model, own,
                       .report = { .first_clip = model->info.clip_count - count, .clip_count = count, .scale = 1 } };
    bool done = !loader->opts.note_fit || (qs_match_names(&passing, own, model, &job.match) &&
                                           qs_compare_rigs(&passing, &job.match, &job.fit) && qs_send_report(&job));
    qs_loader_abandon(&passing);
    return done;
}

static bool add_qsk_clips(qs_loader *loader, qs_model *model, qs_model *own, const char *name)
{
    return add_clips_of(loader, model, own, (qs_clip_file){ "qsk", .name = name });
}

bool qs_fit_qsk_clips(qs_loader *loader, qs_model *model, const char *name)
{
    return qs_qsk_read_clip_file(loader, model, name, &(qs_qsk_fitter){ add_qsk_clips, note_copies });
}

static bool read_md5_clip(qs_loader *loader, qs_model *model, const char *name)
{
    if (!qs_model_add_clips(loader, model, 1))
        return false;
    qs_clip_data *clip = &model->clips[model->info.clip_count - 1];
    clip->info.name = name;
    return qs_md5_read_clip(loader, model, clip);
}

/* The skeleton of an MD5 clip, in its first frame. Every clip fits a model with no joints. */
static qs_model *read_md5_skeleton(qs_loader *loader)
{
    qs_model *nobody = qs_model_begin(loader, "md5", 0, 0, 0);
    const qs_clip_data *clip = nobody && read_md5_clip(loader, nobody, "") ? nobody->clips : NULL;
    qs_model *own = clip ? qs_model_begin(loader, "md5", clip->joint_count, 0, 0) : NULL;
    for (uint32_t i = 0; own && i < clip->joint_count; i++) {
        qs_joint *joint = &own->joints[i];
        *joint = (qs_joint){ clip->joint_names[i], clip->parents[i], *qs_clip_key(clip, 0, i), -1 };
        if (joint->parent >= 0)
            joint->bind = qs_transform_compose(own->joints[joint->parent].bind, joint->bind);
    }
    return own;
}

/* On a model with MD5's axes, MD5's rules decide. A clip that they refuse may still be another humanoid's. */
bool qs_fit_md5_clip(qs_loader *loader, qs_model *model, const char *name)
{
    qs_error *err = loader->err, refusal = { 0 };
    bool by_rules = !(model->info.flags & QS_MODEL_Y_UP) && !qs_has_map(loader);
    uint32_t had = model->info.clip_count;
    loader->err = &refusal;
    bool is_bound = by_rules && read_md5_clip(loader, model, name);
    loader->err = err;
    if (is_bound && !loader->opts.note_fit)
        return true;
    if (by_rules && !is_bound && (refusal.code != QS_ERR_INPUT || refusal.line)) {
        if (err)
            *err = refusal;
        return false;
    }
    if (by_rules && !is_bound)
        model->clips[model->info.clip_count = had] = (qs_clip_data){ 0 };
    qs_loader passing = qs_match_loader(loader);
    passing.opts.warn = NULL;
    qs_model *own = read_md5_skeleton(&passing);
    bool done = own && (is_bound ? note_copies(loader, model, own, 1)
                                 : read_md5_clip(&passing, own, name) &&
                                       add_clips_of(loader, model, own,
                                                    (qs_clip_file){ "md5", .name = name,
                                                                    .refusal = by_rules ? refusal.message : NULL }));
    qs_loader_abandon(&passing);
    return done;
}
