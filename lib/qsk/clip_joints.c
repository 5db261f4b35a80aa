#include "model/model.h"
#include "qskin/pack.h"

const char *qs_clip_joint_name(const qs_model *model, uint32_t clip, uint32_t joint)
{
    return clip < model->info.clip_count && joint < model->clips[clip].joint_count
               ? model->clips[clip].joint_names[joint]
               : NULL;
}
