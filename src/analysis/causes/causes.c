#include "analysis/causes/causes.h"

#include <math.h>

#include "analysis/causes/suspects.h"

const char *const CAUSE_NAMES[CAUSE_TYPES] = {"imbalance",   "serial",  "lock", "transfer", "host",
                                              "granularity", "runtime", "gap",  "startup"};

enum {
    NOTABLE_PARTS = 50, /* a cause gains at least one such part of the recorded time */
    MOST_EXAMINED = 16,
    MOST_CAUSES = 10,
    MOST_LANES = 8,
};

/* A thread that does little but wait for the others to end, as many a main does, is not there to share their
 * work. */
static int64_t count_slots(const struct links *links) {
    const struct trace *trace = links->trace;
    int64_t slots = 0;
    vec_each (slot, &trace->slots) {
        int64_t joining_ns = 0;
        for (size_t i = 0; i < slot->count; i++) {
            const struct linked_lane *lane = &links->lanes.at[trace->slot_lanes.at[slot->first + i]];
            for (const struct wait *wait = links->waits.at + lane->first_wait;
                 wait < links->waits.at + lane->first_wait + lane->wait_count; wait++)
                if (wait->kind != NO_ID && kind_meaning(trace, wait->kind).part == PART_JOIN)
                    joining_ns += span_ns(wait->span);
        }
        slots += joining_ns < span_ns(links->range) / 10 * 9;
    }
    return max64(slots, 1);
}

static int compare_hopes(const void *a, const void *b) {
    const struct suspect *first = a, *second = b;
    int order = compare64(second->hope_ns, first->hope_ns);
    if (!order) order = compare64(first->fix, second->fix);
    return order ? order : compare64(first->kind, second->kind);
}

static int compare_gains(const void *a, const void *b) {
    const struct suspect *first = a, *second = b;
    return first->gain_ns != second->gain_ns ? compare64(second->gain_ns, first->gain_ns) : compare_hopes(a, b);
}

/* Those that hold at least a quarter as much of it as the first. */
static bool list_lanes(struct cause *cause, struct suspect *suspect) {
    keyed_vec *lanes = &suspect->lanes, sums = {0};
    bool whole = sort_pairs(lanes->at, lanes->count);
    vec_each (part, lanes) {
        if (!sums.count || vec_last(&sums).value != (uint64_t)part->key)
            whole = whole && vec_push(&sums, (struct keyed){0, (uint64_t)part->key});
        if (whole) vec_last(&sums).key -= (int64_t)part->value;
    }
    whole = whole && sort_pairs(sums.at, sums.count);
    for (size_t i = 0; whole && i < min_size(sums.count, MOST_LANES) && sums.at[i].key <= sums.at[0].key / 4;
         i++)
        whole = vec_push(&cause->lanes, (uint32_t)sums.at[i].value);
    vec_free(&sums);
    return whole;
}

static bool share_a_lock(const struct suspect *a, const struct suspect *b) {
    for (size_t lock = 0; lock < a->locks.count; lock++)
        if (a->locks.at[lock] && flag_at(&b->locks, lock)) return true;
    return false;
}

/* One function, or one lock, is one entry. */
static bool repeats(const suspect_vec *suspects, const struct suspect *suspect) {
    for (const struct suspect *other = suspects->at; other < suspect; other++)
        if (other->listed &&
            (share_a_lock(other, suspect) || (other->kind == suspect->kind && suspect->kind != NO_ID &&
                                              (other->fix == FIX_ARRIVE) == (suspect->fix == FIX_ARRIVE))))
            return true;
    return false;
}

/* The kind that a cause is named after. Launching goes by the annotation around most of it, or else by the
 * call. */
static uint32_t kind_of(const struct suspect *suspect) {
    if (suspect->type == CAUSE_START_UP || suspect->fix == FIX_EVEN) return suspect->namesake;
    return suspect->fix != FIX_DISPATCH      ? suspect->kind
           : suspect->annotation_share > 0.5 ? suspect->annotation
                                             : suspect->namesake;
}

static bool add_cause(struct diagnosis *diagnosis, struct suspect *suspect) {
    const struct trace *trace = diagnosis->links->trace;
    uint32_t kind = kind_of(suspect);
    struct span all = {(int64_t)suspect->spans.at[0].value, vec_last(&suspect->spans).key};
    bool of_work = suspect->type == CAUSE_IMBALANCE || suspect->type == CAUSE_SERIAL ||
                   suspect->type == CAUSE_LOCK || suspect->type == CAUSE_HOST;
    bool whole = !of_work && (suspect->fix == FIX_TINY_GAPS || suspect->path_ns > span_ns(all) / 2);
    if (!vec_extend(&diagnosis->causes, diagnosis->causes.count + 1)) return false;
    struct cause *cause = &vec_last(&diagnosis->causes);
    *cause = (struct cause){.type = suspect->type,
                            .kind = kind == NO_ID                ? NULL
                                    : suspect->fix == FIX_ARRIVE ? trace_name(trace, kind)
                                                                 : trace->kinds.at[kind].name,
                            .label = kind == NO_ID                ? NULL
                                     : suspect->fix == FIX_ARRIVE ? trace_name(trace, kind)
                                                                  : kind_label(trace, kind),
                            .path_ns = suspect->path_ns,
                            .gain_ns = suspect->gain_ns,
                            .lost_ns =
                                product64(suspect->type == CAUSE_START_UP ? suspect->path_ns : suspect->gain_ns,
                                          trace_capacity(trace)),
                            .inferred = suspect->inferred_ns > suspect->path_ns / 10,
                            .span = whole ? all : suspect->longest,
                            .span_lane = whole ? NO_ID : suspect->longest_lane};
    if (!list_lanes(cause, suspect)) return false;
    cause_tell(cause, suspect, diagnosis->links);
    return true;
}

/* A symptom belongs to the cause that holds most of the path during its worst case, if that is a quarter of it;
 * or else to one of its kind. */
static void claim_findings(struct diagnosis *diagnosis, const struct suspect *suspect, int64_t *best_ns) {
    const struct cause *cause = &vec_last(&diagnosis->causes);
    const keyed_vec *spans = &suspect->spans;
    for (size_t i = 0; i < diagnosis->findings.list.count; i++) {
        struct finding *finding = &diagnosis->findings.list.at[i];
        int64_t held_ns = 0;
        for (size_t at = search_keyed(spans->at, spans->count, finding->span.start_ns);
             at < spans->count && (int64_t)spans->at[at].value < finding->span.end_ns; at++)
            held_ns += span_ns(
                span_clip((struct span){(int64_t)spans->at[at].value, spans->at[at].key}, finding->span));
        if (held_ns < span_ns(finding->span) / 4) held_ns = cause->kind && finding->subject == cause->kind;
        if (held_ns <= best_ns[i]) continue;
        best_ns[i] = held_ns;
        finding->cause = (uint32_t)diagnosis->causes.count - 1;
    }
}

static int64_t least_gain_ns(const struct diagnosis *diagnosis) {
    int64_t recorded_ns = span_ns(diagnosis->links->range);
    vec_each (share, &diagnosis->shares)
        if (share->doing == DOING_UNRECORDED) recorded_ns -= share->path_ns;
    return max64(recorded_ns / NOTABLE_PARTS, 1);
}

/* What the path holds of it beyond the average thread. All work together counts only where threads keep
 * meeting. */
static int64_t hope_of_work(const struct suspect *suspect, const struct diagnosis *diagnosis,
                            const struct totals *totals, int64_t slots) {
    if (diagnosis->devices)
        return diagnosis->devices > 1 || suspect_feeds_devices(suspect, diagnosis->links) ? suspect->path_ns
                                                                                          : 0;
    if (slots == 1 || (suspect->kind == NO_ID && 2 * suspect->meeting_ns < suspect->path_ns)) return 0;
    return suspect->path_ns -
           (suspect->kind == NO_ID ? diagnosis->findings.useful_ns : totals->kinds.at[suspect->kind].self_ns) /
               slots;
}

/* Faults that hide each other, or one slow thread, show only when all work is evened out at once. That is a
 * cause if it gains twice what the single functions do; it is named after the most suspect of them. */
static void weigh_all_work(suspect_vec *suspects, const struct links *links, int64_t least_ns) {
    const struct trace *trace = links->trace;
    struct suspect *all = NULL, *first = NULL;
    int64_t singly_ns = 0;
    vec_each (suspect, suspects) {
        if (suspect->fix == FIX_EVEN) all = suspect;
        if (suspect->fix == FIX_EVEN || suspect_feeds_devices(suspect, links) ||
            (!suspect_is_work(suspect, trace) && suspect->fix != FIX_UNLOCK))
            continue;
        if (!first) first = suspect;
        if (suspect->gain_ns >= least_ns) singly_ns += suspect->gain_ns;
    }
    if (all && first) all->namesake = first->kind;
    if (all && (!first || all->gain_ns < 2 * max64(singly_ns, least_ns))) all->gain_ns = 0;
}

static bool examine_all(struct diagnosis *diagnosis, suspect_vec *suspects, const struct totals *totals,
                        const atomic_bool *cancel) {
    const struct links *links = diagnosis->links;
    int64_t slots = count_slots(links), least_ns = least_gain_ns(diagnosis);
    /* Moving work cannot end the run before all of it has been done. */
    int64_t slack_ns = span_ns(links->range) - diagnosis->findings.useful_ns / slots;
    vec_each (suspect, suspects)
        if (suspect_is_work(suspect, links->trace))
            suspect->hope_ns = hope_of_work(suspect, diagnosis, totals, slots);
    vec_sort(suspects, compare_hopes);
    for (size_t i = 0; i < min_size(suspects->count, MOST_EXAMINED) && suspects->at[i].hope_ns >= least_ns;
         i++) {
        struct suspect *suspect = &suspects->at[i];
        if (!suspect_examine(suspect, links, slots, cancel)) return false;
        if (suspect->fix == FIX_CALLS || suspect->fix == FIX_UNSYNC ||
            (links->has_devices && suspect->type == CAUSE_GAP))
            suspect->gain_ns = min64(suspect->gain_ns, suspect->path_ns);
        if (suspect_is_work(suspect, links->trace) && !links->has_devices)
            suspect->gain_ns = min64(suspect->gain_ns, slack_ns);
    }
    weigh_all_work(suspects, links, least_ns);
    vec_sort(suspects, compare_gains);
    if (diagnosis->devices) slack_ns = llround((1 - diagnosis->computing) * (double)span_ns(links->range));
    diagnosis->idle_ns = slack_ns - (span_ns(links->range) - least_ns * NOTABLE_PARTS);
    return true;
}

static bool list_causes(struct diagnosis *diagnosis, suspect_vec *suspects) {
    int64_t least_ns = least_gain_ns(diagnosis), best_ns[MOST_FINDINGS] = {0};
    for (int pass = 0; pass < 2; pass++)
        vec_each (suspect, suspects) {
            if (pass ? suspect->type != CAUSE_START_UP
                     : suspect->gain_ns < least_ns || diagnosis->causes.count == MOST_CAUSES ||
                           repeats(suspects, suspect))
                continue;
            if (!(suspect->listed = add_cause(diagnosis, suspect))) return false;
            claim_findings(diagnosis, suspect, best_ns);
        }
    vec_each (suspect, suspects) {
        if (!suspect->listed &&
            (suspect->fix == FIX_CALLS || suspect->fix == FIX_GAPS || suspect->fix == FIX_STREAM_GAPS))
            diagnosis->unexplained_ns += suspect->path_ns;
        if (suspect->fix == FIXES) diagnosis->idle_ns -= suspect->path_ns;
    }
    return true;
}

bool diagnosis_compute(struct diagnosis *diagnosis, const struct trace *trace, const struct totals *totals,
                       const atomic_bool *cancel) {
    *diagnosis = (struct diagnosis){.links = calloc(1, sizeof(struct links))};
    suspect_vec suspects = {0};
    diagnosis->devices = (int64_t)totals->devices.count;
    vec_each (device, &totals->devices)
        diagnosis->computing +=
            (double)device->compute_ns / (double)max64(span_ns(totals->range), 1) / (double)diagnosis->devices;
    bool whole = diagnosis->links && links_compute(diagnosis->links, trace, totals->range, cancel) &&
                 findings_compute(&diagnosis->findings, diagnosis->links, totals, cancel) &&
                 path_compute(&diagnosis->path, diagnosis->links) &&
                 path_shares(&diagnosis->path, &diagnosis->shares) &&
                 suspects_gather(&suspects, &diagnosis->path, cancel) &&
                 examine_all(diagnosis, &suspects, totals, cancel) && list_causes(diagnosis, &suspects);
    suspects_free(&suspects);
    return whole && !cancelled(cancel);
}

void diagnosis_free(struct diagnosis *diagnosis) {
    vec_each (cause, &diagnosis->causes)
        vec_free(&cause->lanes);
    vec_free(&diagnosis->causes);
    vec_free(&diagnosis->shares);
    findings_free(&diagnosis->findings);
    path_free(&diagnosis->path);
    if (diagnosis->links) links_free(diagnosis->links);
    free(diagnosis->links);
    diagnosis->links = NULL;
}
