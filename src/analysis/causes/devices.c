/* devices.c - examines the suspects of a run with devices. A host and its devices cannot do each other's work,
 * so the fixes are to keep the devices busy, and to even out their work among them. */
#include "analysis/causes/suspects.h"
#include "model/intervals/frames.h"

uint32_t sync_culprit(const struct links *links, uint32_t wait) {
    const struct wait *own = &links->waits.at[wait];
    struct frames frames;
    frames_at(&frames, links->trace, own->lane, own->span.start_ns);
    const struct item *operator= frames_outermost(&frames, links->trace, PART_OPERATOR);
    return operator&& operator->span.end_ns >= own->span.end_ns ? operator->kind : own->kind;
}

bool suspect_feeds_devices(const struct suspect *suspect, const struct links *links) {
    const struct trace *trace = links->trace;
    return links->has_devices && suspect->fix == FIX_SHRINK && !trace->lanes.at[suspect->longest_lane].stream &&
           (suspect_is_work(suspect, trace) || kind_meaning(trace, suspect->kind).part == PART_LAUNCH);
}

static int compare_ids(const void *a, const void *b) {
    return compare64(*(const uint32_t *)a, *(const uint32_t *)b);
}

static void choose_annotation(struct suspect *suspect) {
    id_vec *samples = &suspect->annotations;
    size_t most = 0;
    vec_sort(samples, compare_ids);
    for (size_t first = 0, end = 0; first < samples->count && samples->at[first] != NO_ID; first = end) {
        while (end < samples->count && samples->at[end] == samples->at[first])
            end++;
        if (end - first <= most) continue;
        most = end - first;
        suspect->annotation = samples->at[first];
        suspect->annotation_share = (double)most / (double)samples->count;
    }
}

static bool examine_sync(struct suspect *suspect, const struct links *links, const atomic_bool *cancel) {
    bool_vec waits = {0};
    uint32_t last = NO_ID;
    bool whole = vec_extend(&waits, links->waits.count);
    vec_each (link, &links->list)
        if (link->type == LINK_DEVICE && link->to != last && link->to < waits.count && !cancelled(cancel))
            waits.at[last = link->to] = sync_culprit(links, link->to) == suspect->kind;
    whole = whole && replay_gain(links, &(struct change){.fix = FIX_UNSYNC, .chosen = &waits}, cancel,
                                 &suspect->gain_ns);
    vec_free(&waits);
    return whole;
}

/* Sums the shares of streams by device, or those of hosts by group. */
static int64_t *sum_groups(struct suspect *suspect, const struct trace *trace, const struct share *lanes,
                           bool streams) {
    int64_t *sums_ns = allocate(trace->groups.count, sizeof *sums_ns), total_ns = 0;
    for (uint32_t id = 0; sums_ns && id < trace->lanes.count; id++) {
        int64_t *sum_ns = &sums_ns[trace->lanes.at[id].group];
        if (trace->lanes.at[id].stream != streams || !lanes[id].ns) continue;
        suspect->running += !*sum_ns;
        total_ns = sum64(total_ns, lanes[id].ns);
        if ((*sum_ns += lanes[id].ns) <= suspect->most_ns) continue;
        suspect->most_ns = *sum_ns;
        suspect->slowest = id;
    }
    suspect->mean_ns = total_ns / max64(suspect->running, 1);
    if (suspect->most_ns - suspect->mean_ns < suspect->most_ns / (streams ? 50 : 6)) suspect->slowest = NO_ID;
    return sums_ns;
}

static bool even_out(struct suspect *suspect, const struct links *links, const int64_t *sums_ns,
                     const atomic_bool *cancel) {
    const struct trace *trace = links->trace;
    double *rests = allocate(trace->lanes.count, sizeof *rests);
    for (size_t id = 0; rests && id < trace->lanes.count; id++) {
        int64_t sum_ns = trace->lanes.at[id].stream ? sums_ns[trace->lanes.at[id].group] : 0;
        rests[id] = sum_ns ? (double)suspect->mean_ns / (double)sum_ns : 1;
    }
    bool whole =
        rests &&
        replay_gain(links, &(struct change){.fix = FIX_SHRINK, .kind = suspect->kind, .lane_rests = rests},
                    cancel, &suspect->gain_ns);
    free(rests);
    return whole;
}

bool suspect_examine_with_devices(struct suspect *suspect, const struct links *links, const struct share *lanes,
                                  const atomic_bool *cancel) {
    choose_annotation(suspect);
    if (suspect->fix == FIX_UNSYNC) return examine_sync(suspect, links, cancel);
    struct change gone = {.fix = suspect->fix, .kind = suspect->kind};
    if (suspect->fix == FIX_DISPATCH) return replay_gain(links, &gone, cancel, &suspect->gain_ns);
    bool on_host = suspect_feeds_devices(suspect, links);
    int64_t *sums_ns = sum_groups(suspect, links->trace, lanes, !on_host);
    suspect->type = on_host ? CAUSE_HOST : CAUSE_IMBALANCE;
    bool whole = sums_ns && (on_host ? replay_gain(links, &gone, cancel, &suspect->gain_ns)
                                     : suspect->slowest == NO_ID || even_out(suspect, links, sums_ns, cancel));
    free(sums_ns);
    return whole;
}
