/* Reads a qskinplay script and plays it, forwards and then back. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"
#include "qskinplay/timeline.h"

static qs_transform last_joint_at(timeline *self, double time)
{
    if (!timeline_seek(self, time, NULL) || !qs_player_pose(self->player, QS_PLAYER_HOLD_PHYSICS, NULL))
        abort();
    for (int i = 0; i < 100 && qs_player_next_event(self->player); i++)
        continue;
    return qs_instance_joints(self->instance)[qs_model_describe(qs_instance_model(self->instance))->joint_count - 1];
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const qs_source creature[] = { { .path = "testdata/creature/creature.md5mesh" },
                                          { .path = "testdata/creature/walk.md5anim" },
                                          { .path = "testdata/creature/fly.md5anim" } };
    static qs_model *model;
    model = model ? model : qs_model_load(creature, 3, NULL, NULL);
    if (!model)
        abort();
    qs_load_opts opts = fuzz_opts();
    qs_error err;
    timeline self = { .max_seconds = opts.max_seconds, .root = -1 };
    if (!script_read(&self.script, &(qs_source){ "script.json", size ? data : (const uint8_t *)"", size, NULL }, model,
                     &opts, 100, &err)) {
        if (strcmp(err.file, "script.json") != 0)
            abort();
        return 0;
    }
    self.instance = qs_instance_create(model, NULL);
    self.root = self.script.duration < 5 ? 0 : -1;
    for (int part = 0; part < 4; part++) {
        qs_transform joint = last_joint_at(&self, self.script.duration / (1 + part * 2 % 3));
        if (!isfinite(joint.rotation.w + joint.translation.x))
            abort();
    }
    timeline_close(&self);
    qs_instance_free(self.instance);
    return 0;
}
