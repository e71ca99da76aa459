/* examine.c - decides what kind of fault a suspect is, and replays its fix. */
#include "analysis/causes/savings.h"
#include "analysis/causes/suspects.h"

#define ALONE                                                                                                  \
    1.15 /* a kind runs alone if all threads together have less than this times the path's share of it */

enum { JITTER_PARTS = 16 };

struct sharing {
    const struct links *links;
    uint32_t kind;
    const atomic_bool *cancel;
    struct share *lanes;
    atomic_bool failed;
};

static void measure_lane(void *context, size_t id, unsigned worker) {
    (void)worker;
    struct sharing *sharing = context;
    const struct links *links = sharing->links;
    if (!links->lanes.at[id].wait_count || links->lanes.at[id].threads.count) return;
    struct stints stints;
    struct share share = {0, 0};
    bool in_run = false;
    if (!stints_start(&stints, links->trace, (uint32_t)id, links->range)) sharing->failed = true;
    for (struct stint stint; !cancelled(sharing->cancel) && stints_next(&stints, &stint);) {
        if (stint_waits(links, &stint)) in_run = false;
        if (stint.type != STINT_STAY || !is_work_of(links->trace, stint_owner(links, &stint), sharing->kind))
            continue;
        share.ns += span_ns(stint.interval.span);
        share.runs += !in_run;
        in_run = true;
    }
    stints_end(&stints);
    sharing->lanes[id] = share;
}

/* The mean number of lanes that are in no wait while the path is in the suspect. */
static bool measure_crowd(struct suspect *suspect, const struct links *links) {
    const keyed_vec *spans = &suspect->spans;
    int64_t *before_ns = allocate(spans->count + 1, sizeof *before_ns);
    double busy_ns = 0;
    if (!before_ns) return false;
    for (size_t i = 0; i < spans->count; i++)
        before_ns[i + 1] = before_ns[i] + spans->at[i].key - (int64_t)spans->at[i].value;
    vec_each (lane, &links->lanes) {

        int64_t lane_ns = lane->wait_count ? suspect->path_ns : 0;
        for (uint32_t i = 0; i < 2 * lane->wait_count; i++) {
            struct span wait = links->waits.at[lane->first_wait + i / 2].span;
            int64_t time_ns = i % 2 ? wait.end_ns : wait.start_ns;
            size_t at = search_keyed(spans->at, spans->count, time_ns);
            int64_t so_far_ns =
                before_ns[at] + (at < spans->count ? max64(time_ns - (int64_t)spans->at[at].value, 0) : 0);
            lane_ns += i % 2 ? -so_far_ns : so_far_ns;
        }
        busy_ns += (double)lane_ns * (double)max64((int64_t)lane->threads.count, 1);
    }
    suspect->busy = busy_ns / (double)suspect->path_ns;
    free(before_ns);
    return true;
}

static size_t slot_index(const struct trace *trace, size_t lane) {
    return trace->lanes.at[lane].slot == NO_ID ? trace->slots.count + lane : trace->lanes.at[lane].slot;
}

/* Returns the total. Of all work together, a slot with next to none has another job than to share it. */
static int64_t sum_slots(struct suspect *suspect, const struct trace *trace, const struct share *lanes,
                         struct share *slots) {
    int64_t total_ns = 0;
    for (size_t id = 0; id < trace->lanes.count; id++) {
        struct share *slot = &slots[slot_index(trace, id)];
        *slot = (struct share){slot->ns + lanes[id].ns, slot->runs + lanes[id].runs};
        suspect->most_ns = max64(suspect->most_ns, slot->ns);
    }
    for (struct share *slot = slots; slot < slots + trace->slots.count + trace->lanes.count; slot++) {
        if (suspect->kind == NO_ID && slot->ns < suspect->most_ns / 50) *slot = (struct share){0, 0};
        suspect->running += slot->ns > 0;
        total_ns = sum64(total_ns, slot->ns);
    }
    suspect->mean_ns = total_ns / max64(suspect->running, 1);
    return total_ns;
}

/* Where no thread is slower on the whole, a small gain is only the jitter of any run. */
static bool even_out(struct suspect *suspect, const struct links *links, const struct share *slots,
                     const atomic_bool *cancel) {
    const struct trace *trace = links->trace;
    suspect->type = CAUSE_IMBALANCE;
    if (suspect->path_ns <= suspect->mean_ns) return true;
    int64_t *run_ns = allocate(trace->lanes.count, sizeof *run_ns);
    for (size_t id = 0; run_ns && id < trace->lanes.count; id++)
        run_ns[id] =
            slots[slot_index(trace, id)].runs ? suspect->mean_ns / slots[slot_index(trace, id)].runs : -1;
    bool whole =
        run_ns && replay_gain(links, &(struct change){.fix = FIX_EVEN, .kind = suspect->kind, .run_ns = run_ns},
                              cancel, &suspect->gain_ns);
    free(run_ns);
    suspect->gain_ns = min64(suspect->gain_ns, suspect->path_ns - suspect->mean_ns);
    if (2 * (suspect->most_ns - suspect->mean_ns) < suspect->gain_ns &&
        suspect->gain_ns < span_ns(links->range) / JITTER_PARTS)
        suspect->gain_ns = 0;
    return whole;
}

/* Work that several threads have is evened out among them, if that promises most of what could be gained and
 * brings some of it. Else the whole team shares it. */
static bool examine_work(struct suspect *suspect, const struct links *links, const struct share *lanes,
                         struct share *slots, const atomic_bool *cancel) {
    double width = (double)sum_slots(suspect, links->trace, lanes, slots) / (double)suspect->path_ns;
    bool shareable = suspect->kind != NO_ID && width <= (double)suspect->slots / 2 * ALONE;
    bool one_is_slow = suspect->running >= suspect->slots && suspect->most_ns > suspect->path_ns / 4 * 3;
    if (!shareable || ((width >= ALONE || one_is_slow) &&
                       2 * (suspect->path_ns - suspect->mean_ns) >=
                           min64(suspect->hope_ns,
                                 suspect->path_ns - suspect->mean_ns * suspect->running / suspect->slots))) {
        if (!even_out(suspect, links, slots, cancel)) return false;
        if (!shareable || suspect->gain_ns > suspect->hope_ns / 8) return true;
    }
    suspect->gain_ns = 0;
    suspect->in_turn = suspect->running > 1 && (double)suspect->running >= 2 * width / ALONE;
    suspect->type =
        suspect->in_turn && 2 * suspect->meeting_ns > suspect->path_ns ? CAUSE_IMBALANCE : CAUSE_SERIAL;
    /* In a chain each needs the result of the one before, so they cannot simply all work at once. */
    double rest =
        fmax(width / (double)suspect->slots, suspect->in_turn && suspect->type == CAUSE_SERIAL ? 0.5 : 0);
    return measure_crowd(suspect, links) &&
           replay_gain(links, &(struct change){.fix = FIX_SHRINK, .kind = suspect->kind, .rest = rest}, cancel,
                       &suspect->gain_ns);
}

static enum cause_type type_of(const struct suspect *suspect, const struct trace *trace) {
    switch (suspect->fix) {
    case FIX_UNLOCK: return CAUSE_LOCK;
    case FIX_ARRIVE: return CAUSE_TRANSFER;
    case FIX_CALLS:
        return kind_meaning(trace, suspect->kind).class == CLASS_COMMUNICATION ? CAUSE_TRANSFER : CAUSE_RUNTIME;
    case FIX_STREAM_GAPS:
    case FIX_GAPS: return CAUSE_GAP;
    case FIX_UNSYNC: return CAUSE_HOST;
    case FIX_SHRINK:
        return kind_meaning(trace, suspect->kind).part == PART_COPY ? CAUSE_TRANSFER : CAUSE_RUNTIME;
    case FIX_DISPATCH:
    case FIX_TINY_GAPS:
    case FIX_POOL_TINY_GAPS: return CAUSE_GRANULARITY;
    case FIX_POOL_EVEN: return 2 * suspect->lone_ns > suspect->path_ns ? CAUSE_SERIAL : CAUSE_IMBALANCE;
    case FIXES: return CAUSE_START_UP;
    default: return CAUSE_RUNTIME;
    }
}

bool suspect_examine(struct suspect *suspect, const struct links *links, int64_t slots,
                     const atomic_bool *cancel) {
    const struct trace *trace = links->trace;
    suspect->slots = slots;
    suspect->type = type_of(suspect, trace);
    if (suspect->fix == FIXES) return true;
    if (suspect->fix == FIX_DISPATCH || suspect->fix == FIX_UNSYNC)
        return suspect_examine_with_devices(suspect, links, NULL, cancel);
    if (!suspect_is_work(suspect, trace) && !suspect_feeds_devices(suspect, links))
        return (suspect->fix != FIX_ARRIVE || measure_crowd(suspect, links)) &&
               replay_gain(
                   links,
                   &(struct change){.fix = suspect->fix, .kind = suspect->kind, .chosen = &suspect->locks},
                   cancel, &suspect->gain_ns);
    struct sharing sharing = {.links = links,
                              .kind = suspect->kind,
                              .cancel = cancel,
                              .lanes =
                                  allocate(2 * trace->lanes.count + trace->slots.count, sizeof(struct share))};
    if (!sharing.lanes) return false;
    parallel_for(trace->lanes.count, trace_workers(trace), measure_lane, &sharing);
    bool whole = !sharing.failed &&
                 (links->has_devices ? suspect_examine_with_devices(suspect, links, sharing.lanes, cancel)
                                     : examine_work(suspect, links, sharing.lanes,
                                                    sharing.lanes + trace->lanes.count, cancel));
    free(sharing.lanes);
    return whole;
}
