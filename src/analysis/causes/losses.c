#include "analysis/causes/losses.h"

void losses_add(struct losses *losses, struct symptom symptom, struct episode episode) {
    if (episode.lost_ns <= 0) return;
    struct loss *loss = dict_value(&losses->symptoms, &losses->list, &symptom, sizeof symptom);
    losses->failed |= !loss;
    if (!loss) return;
    loss->symptom = symptom;
    loss->count++;
    loss->lost_ns = sum64(loss->lost_ns, episode.lost_ns);
    loss->work_ns = sum64(loss->work_ns, episode.work_ns);
    loss->intervals += episode.intervals;
    if (episode.lost_ns <= loss->worst[WORST_KEPT - 1].lost_ns) return;
    size_t at = WORST_KEPT - 1;
    for (; at > 0 && loss->worst[at - 1].lost_ns < episode.lost_ns; at--)
        loss->worst[at] = loss->worst[at - 1];
    loss->worst[at] = episode;
}
