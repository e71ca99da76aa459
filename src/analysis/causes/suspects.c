#include "analysis/causes/suspects.h"

#include "analysis/causes/savings.h"
#include "model/intervals/frames.h"

struct gathering {
    const struct links *links;
    suspect_vec *suspects;
    struct dict ids;
    uint32_t last_kind;
    uint32_t awaits_next; /* the suspect whose longest segment was the last, or NO_ID */
    int64_t start_up_call_ns;

    const struct stretch *synced; /* the last stretch of a stream, if a host has had the path from it since */
    int64_t sampled_ns;
    int64_t launch_lead; /* in a vote for the commonest call that launches */
    int64_t stay_ns;     /* since when the path has been in the present call of a pool */
    bool failed;
};

static struct suspect *charge(struct gathering *gathering, enum fix fix, uint32_t kind,
                              const struct stretch *stretch, struct span span, int64_t hope_ns) {
    uint32_t key[] = {fix, kind};
    struct suspect *suspect = dict_value(&gathering->ids, gathering->suspects, key, sizeof key);
    gathering->failed |= !suspect;
    if (!suspect) return NULL;
    if (!suspect->path_ns) {
        suspect->fix = fix;
        suspect->kind = kind;
        suspect->before = suspect->after = suspect->namesake = suspect->annotation = suspect->slowest = NO_ID;
    }
    int64_t length_ns = span_ns(span);
    /* A lane that is always the last has no exit, but keeps letting others go. */
    enum link_type exit = stretch->exit                                                ? stretch->exit->type
                          : gathering->links->lanes.at[stretch->lane].source_count > 1 ? LINK_BARRIER
                                                                                       : LINK_SEQUENCE;
    suspect->path_ns += length_ns;
    suspect->hope_ns += hope_ns;
    suspect->inferred_ns += stretch->exit && stretch->exit->inferred ? length_ns : 0;
    suspect->meeting_ns += exit == LINK_BARRIER || exit == LINK_COLLECTIVE || exit == LINK_JOIN ? length_ns : 0;
    if (suspect->spans.count &&
        span.start_ns - vec_last(&suspect->spans).key < (fix == FIX_TINY_GAPS ? INT64_MAX : 1))
        vec_last(&suspect->spans).key = span.end_ns;
    else
        gathering->failed |= !vec_push(&suspect->spans, (struct keyed){span.end_ns, (uint64_t)span.start_ns});
    if (suspect->lanes.count && vec_last(&suspect->lanes).key == stretch->lane)
        vec_last(&suspect->lanes).value += (uint64_t)length_ns;
    else
        gathering->failed |= !vec_push(&suspect->lanes, (struct keyed){stretch->lane, (uint64_t)length_ns});
    suspect->chunks += fix == FIX_TINY_GAPS;
    if (length_ns <= span_ns(suspect->longest)) return suspect;
    suspect->longest = span;
    suspect->longest_lane = stretch->lane;
    if (fix != FIX_GAPS && fix != FIX_STREAM_GAPS) return suspect;
    suspect->before = gathering->last_kind;
    suspect->after = NO_ID;
    gathering->awaits_next = (uint32_t)(suspect - gathering->suspects->at);
    return suspect;
}

static void charge_whole(struct gathering *gathering, enum fix fix, uint32_t kind,
                         const struct stretch *stretch, struct span span) {
    if (span_ns(span) > 0) charge(gathering, fix, kind, stretch, span, span_ns(span));
}

static void note_kind(struct gathering *gathering, uint32_t kind) {
    if (gathering->awaits_next != NO_ID) gathering->suspects->at[gathering->awaits_next].after = kind;
    gathering->awaits_next = NO_ID;
    gathering->last_kind = kind;
}

static void charge_work(struct gathering *gathering, const struct stretch *stretch, struct segment segment) {
    const struct link *exit = stretch->exit;
    int64_t held_ns = exit && exit->type == LINK_LOCK
                          ? clamp64(exit->held_ns, segment.span.start_ns, segment.span.end_ns)
                          : segment.span.end_ns;
    charge_whole(gathering, FIX_SHRINK, segment.kind, stretch, (struct span){segment.span.start_ns, held_ns});
    if (is_work_of(gathering->links->trace, segment.kind, NO_ID) &&
        (!gathering->links->has_devices || gathering->links->trace->lanes.at[stretch->lane].stream))
        charge_whole(gathering, FIX_EVEN, NO_ID, stretch, (struct span){segment.span.start_ns, held_ns});
    struct span held = {held_ns, segment.span.end_ns};
    struct suspect *suspect =
        span_ns(held) ? charge(gathering, FIX_UNLOCK, segment.kind, stretch, held, span_ns(held)) : NULL;
    if (suspect && exit) gathering->failed |= !flag_set(&suspect->locks, exit->name);
}

/* The barrier that ends a run is a part of its shutdown. */
static bool is_start_up(const struct links *links, struct segment segment, enum part part) {
    bool closes = part == PART_BARRIER && links->start_up_ns > INT64_MIN &&
                  links->range.end_ns == links->trace->extent_ns && segment.span.end_ns >= links->last_ns;
    return part == PART_START_UP || closes ||
           (segment.span.end_ns <= links->start_up_ns && (segment.doing != DOING_WORK || part == PART_WRAPPER));
}

static void note_annotation(struct gathering *gathering, struct suspect *suspect, uint32_t lane,
                            int64_t time_ns) {
    struct frames frames;
    frames_at(&frames, gathering->links->trace, lane, time_ns);
    const struct item *annotation = frames_innermost(&frames, gathering->links->trace, PART_ANNOTATION);
    gathering->failed |= !vec_push(&suspect->annotations, annotation ? annotation->kind : NO_ID);
}

static void charge_dispatch(struct gathering *gathering, const struct stretch *stretch,
                            struct segment segment) {
    enum { SAMPLES = 2000 };
    struct span span = segment.span;
    struct suspect *suspect = charge(gathering, FIX_DISPATCH, NO_ID, stretch, span, span_ns(span));
    const keyed_vec *launches = &gathering->links->lanes.at[stretch->lane].launches;
    if (!suspect) return;
    if (segment.kind != NO_ID && kind_meaning(gathering->links->trace, segment.kind).part == PART_LAUNCH) {
        if (!gathering->launch_lead) suspect->namesake = segment.kind;
        gathering->launch_lead += suspect->namesake == segment.kind ? 1 : -1;
    }
    size_t first = search_keyed(launches->at, launches->count, span.start_ns);
    suspect->calls += first < launches->count && launches->at[first].key < span.end_ns;
    for (; gathering->sampled_ns < suspect->path_ns;
         gathering->sampled_ns += span_ns(gathering->links->range) / SAMPLES + 1)
        note_annotation(gathering, suspect, stretch->lane, span.start_ns);
}

/* After a wait for its device, a host has the path until the device is at work again. */
static void charge_sync(struct gathering *gathering, int64_t until_ns) {
    const struct links *links = gathering->links;
    const struct stretch *synced = gathering->synced;
    uint32_t kind = synced ? sync_culprit(links, synced->exit->to) : NO_ID;
    if (kind == NO_ID || until_ns <= synced->span.end_ns) return;
    const struct wait *wait = &links->waits.at[synced->exit->to];
    struct span idle = {synced->span.end_ns, until_ns};
    uint32_t key[] = {FIX_UNSYNC, kind};
    /* The wait that merely ends a run is no fault. */
    if (until_ns == links->range.end_ns && dict_find(&gathering->ids, key, sizeof key) == NO_ID) return;
    struct suspect *suspect =
        charge(gathering, FIX_UNSYNC, kind, &(struct stretch){.lane = wait->lane, .exit = synced->exit}, idle,
               span_ns(idle));
    if (!suspect) return;
    suspect->calls++;
    note_annotation(gathering, suspect, wait->lane, wait->span.start_ns);
}

static void charge_segment(void *context, const struct stretch *stretch, struct segment segment) {
    struct gathering *gathering = context;
    const struct links *links = gathering->links;
    if (segment.kind != NO_ID) note_kind(gathering, segment.kind);
    if (segment.doing == DOING_UNRECORDED) return;
    enum part part = segment.kind == NO_ID ? PART_NONE : kind_meaning(links->trace, segment.kind).part;
    if (is_start_up(links, segment, part)) {
        struct suspect *suspect = charge(gathering, FIXES, NO_ID, stretch, segment.span, span_ns(segment.span));
        if (!suspect || (part != PART_START_UP && part != PART_BARRIER) ||
            span_ns(segment.span) <= gathering->start_up_call_ns)
            return;
        suspect->namesake = segment.kind;
        gathering->start_up_call_ns = span_ns(segment.span);
    } else if (segment.dispatching) {
        charge_dispatch(gathering, stretch, segment);
    } else if (segment.doing == DOING_WORK) {
        charge_work(gathering, stretch, segment);
    } else if (segment.doing == DOING_CALL) {
        charge_whole(gathering, FIX_CALLS, segment.kind, stretch, segment.span);
    } else if (segment.doing == DOING_FLIGHT) {
        charge_whole(gathering, FIX_ARRIVE, stretch->exit->name, stretch, segment.span);
    } else {
        bool tiny = span_ns(segment.span) < links->least_gap_ns &&
                    segment.span.start_ns > stretch->span.start_ns && gathering->last_kind != NO_ID;
        enum fix fix = links->trace->lanes.at[stretch->lane].stream ? FIX_STREAM_GAPS : FIX_GAPS;
        charge_whole(gathering, tiny ? FIX_TINY_GAPS : fix, tiny ? gathering->last_kind : NO_ID, stretch,
                     segment.span);
    }
}

/* A call's chunks were summed with the links, and need not be gone through again. */
static void charge_pool(struct gathering *gathering, const struct stretch *stretch) {
    const struct pool_call *call = stretch->call;
    uint32_t pool = gathering->links->lanes.at[stretch->lane].pool;
    note_kind(gathering, call->kind);
    if (pool == NO_ID) {
        if (!call->threads || stretch->span.start_ns >= call->busy.end_ns)
            charge_whole(gathering, FIX_POOL_EDGES, call->kind, stretch, stretch->span);
        else
            charge_whole(
                gathering, FIX_POOL_EDGES, call->kind, stretch,
                (struct span){stretch->span.start_ns, min64(call->busy.start_ns, stretch->span.end_ns)});
        return;
    }
    size_t threads = gathering->links->lanes.at[pool].threads.count;
    struct span span = {stretch->span.start_ns == call->last_start_ns
                            ? max64(call->busy.start_ns, gathering->stay_ns)
                            : stretch->span.start_ns,
                        stretch->span.end_ns};
    for (enum fix fix = FIX_POOL_EVEN; fix <= FIX_POOL_TINY_GAPS; fix++) {
        struct suspect *suspect =
            charge(gathering, fix, call->kind, stretch, span, pool_call_gain_ns(call, threads, fix));
        if (!suspect) return;
        suspect->calls++;
        suspect->chunks += call->chunks;
        suspect->pool_threads = threads;
        suspect->lone_ns += call->threads == 1 ? span_ns(span) : 0;
        suspect->work_ns = sum64(suspect->work_ns, call->work_ns);
    }
}

bool suspects_gather(suspect_vec *suspects, const struct path *path, const atomic_bool *cancel) {
    struct gathering gathering = {
        .links = path->links, .suspects = suspects, .last_kind = NO_ID, .awaits_next = NO_ID};

    vec_each (stretch, &path->stretches) {
        if (gathering.failed || cancelled(cancel)) break;
        if (stretch == path->stretches.at || stretch[-1].call != stretch->call)
            gathering.stay_ns = stretch->span.start_ns;
        if (path->links->trace->lanes.at[stretch->lane].stream) {
            charge_sync(&gathering, stretch->span.start_ns);
            gathering.synced = stretch->exit && stretch->exit->type == LINK_DEVICE ? stretch : NULL;
        }
        if (stretch->call)
            charge_pool(&gathering, stretch);
        else if (!path_visit(path, stretch, charge_segment, &gathering))
            gathering.failed = true;
    }
    charge_sync(&gathering, path->links->range.end_ns);
    dict_free(&gathering.ids);
    return !gathering.failed;
}

void suspects_free(suspect_vec *suspects) {
    vec_each (suspect, suspects) {
        vec_free(&suspect->spans);
        vec_free(&suspect->lanes);
        vec_free(&suspect->locks);
        vec_free(&suspect->annotations);
    }
    vec_free(suspects);
}
