#include "analysis/causes/path.h"

#include "base/sort.h"
#include "model/facts/unrecorded.h"
#include "model/links/stints.h"

const char *const DOING_NAMES[DOINGS] = {"work", "call", "message", "idle", "unrecorded"};

static bool add(struct path *path, struct stretch stretch) {
    if (span_ns(stretch.span) <= 0) return true;
    return vec_push(&path->stretches, stretch);
}

/* From the last to the first. In a call of a pool, the path is on the thread that finishes last. */
static bool add_stay(struct path *path, uint32_t lane, struct span span, const struct link *exit) {
    const struct linked_lane *pool = &path->links->lanes.at[lane];
    for (size_t i = min_size(links_call_after(pool, span.end_ns) + 1, pool->calls.count);
         i-- > 0 && pool->calls.at[i].span.end_ns > span.start_ns;) {
        const struct pool_call *call = &pool->calls.at[i];
        bool shared = call->last_lane != NO_ID;
        int64_t cuts[] = {call->span.end_ns, shared ? call->busy.end_ns : call->span.end_ns,
                          shared ? call->last_start_ns : call->span.end_ns, call->span.start_ns};
        for (size_t part = 0; part < COUNT_OF(cuts); part++) {
            int64_t cut_ns = clamp64(cuts[part], span.start_ns, span.end_ns);
            if (!add(path, (struct stretch){{cut_ns, span.end_ns},
                                            part == 2 ? call->last_lane : lane,
                                            exit,
                                            part ? call : NULL,
                                            false}))
                return false;
            span.end_ns = cut_ns;
        }
    }
    return add(path, (struct stretch){span, lane, exit, NULL, false});
}

static uint32_t last_lane(const struct links *links) {
    uint32_t last = NO_ID;
    vec_each (id, &links->trace->lane_order)
        if (links->lanes.at[*id].wait_count &&
            (last == NO_ID || links->lanes.at[*id].last_ns > links->lanes.at[last].last_ns))
            last = *id;
    return last;
}

bool path_compute(struct path *path, const struct links *links) {
    *path = (struct path){.links = links};
    uint32_t lane = last_lane(links);
    if (lane == NO_ID) return true;
    uint32_t wait = links->lanes.at[lane].first_wait + links->lanes.at[lane].wait_count - 1;
    while (wait > links->lanes.at[lane].first_wait &&
           links->waits.at[wait].span.end_ns > links->lanes.at[lane].last_ns)
        wait--;
    const struct link *exit = NULL;
    for (int64_t until_ns = links->range.end_ns; lane != NO_ID;) {
        const struct link *link;
        while (!(link = links_releaser(links, wait)) && wait > links->lanes.at[lane].first_wait)
            wait--;
        int64_t ready_ns = link ? min64(link->ready_ns, until_ns) : links->range.start_ns;
        if (!add_stay(path, lane, (struct span){ready_ns, until_ns}, exit)) return false;
        if (!link) break;
        until_ns = min64(link->time_ns, until_ns);
        if (!add(path, (struct stretch){{until_ns, ready_ns}, lane, link, NULL, true})) return false;
        exit = link;
        lane = link->lane;
        wait = link->after;
    }
    for (size_t i = 0, j = path->stretches.count; i + 1 < j; i++) {
        struct stretch first = path->stretches.at[i];
        path->stretches.at[i] = path->stretches.at[--j];
        path->stretches.at[j] = first;
    }
    return true;
}

void path_free(struct path *path) {
    vec_free(&path->stretches);
}

const struct stretch *path_stretch_at(const struct path *path, int64_t time_ns) {
    return path->stretches.at +
           FIRST_WHERE(i, 1, path->stretches.count, path->stretches.at[i].span.start_ns > time_ns) - 1;
}

struct visiting {
    const struct stretch *stretch;
    void (*visit)(void *, const struct stretch *, struct segment);
    void *context;
    struct segment open;
};

static void extend(struct visiting *visiting, struct segment next) {
    struct segment *open = &visiting->open;
    if (span_ns(next.span) <= 0) return;
    if (span_ns(open->span) && open->kind == next.kind && open->doing == next.doing &&
        open->dispatching == next.dispatching) {
        open->span.end_ns = next.span.end_ns;
        return;
    }
    if (span_ns(open->span)) visiting->visit(visiting->context, visiting->stretch, *open);
    *open = next;
}

bool path_visit(const struct path *path, const struct stretch *stretch,
                void (*visit)(void *, const struct stretch *, struct segment), void *context) {
    const struct trace *trace = path->links->trace;
    struct visiting visiting = {stretch, visit, context, {{0, 0}, NO_ID, DOING_NOTHING}};
    if (stretch->flight)
        return visit(context, stretch, (struct segment){stretch->span, NO_ID, DOING_FLIGHT}), true;
    struct stints stints;
    struct span hole = {INT64_MIN, INT64_MIN};
    bool whole = stints_start(&stints, trace, stretch->lane, stretch->span);
    for (struct stint stint; whole && stints_next(&stints, &stint);) {
        if (stint.type == STINT_ENTER) continue;
        struct segment segment = {.kind = NO_ID, .doing = DOING_NOTHING};
        if (stint.type == STINT_STAY)
            segment = (struct segment){.kind = stint_owner(path->links, &stint),
                                       .doing = stint.call.kind == NO_ID ? DOING_WORK : DOING_CALL};
        segment.dispatching = stint.call.kind == NO_ID &&
                              links_dispatches(path->links, stretch->lane, stint.interval.span.start_ns);
        for (struct span left = stint.interval.span; span_ns(left) > 0;) {
            if (hole.end_ns <= left.start_ns &&
                !unrecorded_after(trace, trace->lanes.at[stretch->lane].group, left.start_ns, &hole))
                hole = (struct span){INT64_MAX, INT64_MAX};
            segment.span = (struct span){left.start_ns, clamp64(hole.start_ns, left.start_ns, left.end_ns)};
            extend(&visiting, segment);
            left.start_ns = min64(hole.end_ns, left.end_ns);
            extend(&visiting, (struct segment){{segment.span.end_ns, left.start_ns}, NO_ID, DOING_UNRECORDED});
        }
    }
    stints_end(&stints);
    if (span_ns(visiting.open.span)) visit(context, stretch, visiting.open);
    return whole;
}

static void add_share(void *context, const struct stretch *stretch, struct segment segment) {
    (void)stretch;
    struct path_share *shares = context;
    shares[segment.kind == NO_ID ? segment.doing : DOINGS + segment.kind].path_ns += span_ns(segment.span);
}

static int compare_shares(const void *a, const void *b) {
    const struct path_share *first = a, *second = b;
    return first->path_ns != second->path_ns ? compare64(second->path_ns, first->path_ns)
                                             : strcmp(first->name, second->name);
}

bool path_shares(const struct path *path, path_share_vec *shares) {
    static const char *const NAMES[DOINGS] = {[DOING_FLIGHT] = "(messages in flight)",
                                              [DOING_NOTHING] = "(idle)",
                                              [DOING_UNRECORDED] = "(unrecorded)"};
    const struct trace *trace = path->links->trace;
    bool whole = vec_extend(shares, DOINGS + trace->kinds.count);
    vec_each (stretch, &path->stretches)
        whole = whole && path_visit(path, stretch, add_share, shares->at);
    size_t kept = 0;
    for (size_t i = 0; i < shares->count; i++)
        if (shares->at[i].path_ns)
            shares->at[kept++] =
                (struct path_share){i < DOINGS ? NAMES[i] : trace->kinds.at[i - DOINGS].name,
                                    i < DOINGS ? NAMES[i] : kind_label(trace, (uint32_t)(i - DOINGS)),
                                    shares->at[i].path_ns, i < DOINGS ? (enum doing)i : DOING_WORK};
    shares->count = kept;
    vec_sort(shares, compare_shares);
    return whole;
}
