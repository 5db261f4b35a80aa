/* A bound on overlapping fades. Each clip that is still fading costs a sample in every frame, so a game that starts a
 * long fade in every frame would otherwise pay more and more. Clips are retired only when another begins, so the pose
 * still does not depend on the steps taken. */
#include "runtime/player/player.h"

/* A share of the pose that float32 cannot show. */
#define UNSEEN_SHARE 1e-8

/* Lists the live entries of the newest one's track, oldest first. */
static size_t list_track(const qs_player *player, qs_entry *newest, qs_entry *live[QS_MOST_FADES + 1])
{
    size_t count = 0;
    for (qs_entry *entry = player->entries; entry != newest; entry = entry->next)
        if (entry->track == newest->track && qs_entry_is_live(entry, player->now))
            live[count++] = entry;
    live[count] = newest;
    return count + 1;
}

/* Returns an index, which is never the newest entry's. */
static size_t least_shown(qs_entry *const *live, size_t count, double tick)
{
    size_t least = 0;
    double least_share = INFINITY, shown = 1 - qs_entry_fade(live[count - 1], tick);
    for (size_t i = count - 1; i-- > 0;) {
        double fade = qs_entry_fade(live[i], tick);
        if (fade * shown <= least_share) {
            least = i;
            least_share = fade * shown;
        }
        shown *= 1 - fade;
    }
    return least;
}

void qs_player_cover(qs_player *player, qs_entry *newest)
{
    qs_entry *live[QS_MOST_FADES + 1];
    size_t count = list_track(player, newest, live);
    size_t retired = count > QS_MOST_FADES ? least_shown(live, count, player->now) : count;
    double covered = INFINITY, shown = 1;
    for (size_t i = count; i-- > 0;) {
        qs_entry *entry = live[i];
        if (i == retired || shown < UNSEEN_SHARE) {
            entry->until = player->now;
            continue;
        }
        double faded_in = entry->begin + entry->fade;
        entry->until = entry->clip == QS_STOP ? fmin(covered, faded_in) : covered;
        covered = fmin(covered, faded_in);
        shown *= 1 - qs_entry_fade(entry, player->now);
    }
}
