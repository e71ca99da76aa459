/* timeline.c - a GHC eventlog as a trace. What each capability does is drawn as its blocks arrive; the
 * summary lanes need all events in order of time, so they follow at the end. */
#include "read/ghc/timeline.h"

#include "base/bytes.h"
#include "base/text.h"
#include "base/units.h"

/* An interval that has begun; its kind is NO_ID when none has. */
struct open {
    int64_t since_ns;
    uint32_t kind;
};

struct cap {
    bool seen;
    uint32_t lane;
    struct open run, gc;
};

enum { CONCURRENT_PHASES = 3 };

struct timeline {
    struct load *load;
    struct builder *builder;
    struct ghc_decoder decoder;
    struct ghc_log *log;

    uint32_t group, gc_kind, idle_kind;
    VEC(struct cap) caps;
    uint32_t concurrent_lane, mark_lane, heap_size, heap_live; /* NO_ID until needed */
    struct open concurrent[CONCURRENT_PHASES];
    int64_t invalid_texts;
};

static uint32_t kind_named(struct timeline *timeline, const char *name, enum class class) {
    return builder_kind(timeline->builder, name, strlen(name),
                        (struct meaning){.source = SOURCE_FORMAT, .class = class});
}

static struct cap *cap_numbered(struct timeline *timeline, unsigned number) {
    if (number == GHC_NO_CAP ||
        !builder_check(timeline->builder, vec_extend(&timeline->caps, (size_t)number + 1)))
        return NULL;
    struct cap *cap = &timeline->caps.at[number];
    if (!cap->seen)
        *cap = (struct cap){true,
                            builder_lane(timeline->builder, timeline->group,
                                         label_printf("cap %u", number).text, number, ROLE_THREAD, &GHC_SCHEMA),
                            {0, NO_ID},
                            {0, NO_ID}};
    return cap;
}

/* Ends what is open, and begins an interval of the given kind unless that is NO_ID. */
static void turn(struct timeline *timeline, uint32_t lane, struct open *open, int64_t time_ns, uint32_t kind,
                 int64_t reason, bool unfinished) {
    if (open->kind != NO_ID) {
        time_ns = max64(time_ns, open->since_ns);
        builder_add(
            timeline->builder, lane,
            (int64_t[MAX_FIELDS]){open->since_ns, time_ns - open->since_ns, open->kind, reason, unfinished});
    }
    *open = (struct open){time_ns, kind};
}

/* A capability that has idled and then runs a thread was waiting for whoever made that one runnable. */
static void note_wake_up(struct timeline *timeline, const struct cap *cap, const struct ghc_event *event) {
    enum { IDLED_NS = 20000 };
    bool begins = event->type == GHC_RUN_THREAD &&
                  event->time_ns - max64(cap->run.since_ns, cap->gc.since_ns) >= IDLED_NS;
    bool wakes = event->type == GHC_WAKE_THREAD && load_be16(event->payload.at + 4) != event->cap;
    if (begins || wakes || event->type == GHC_CREATE_THREAD)
        builder_edge(timeline->builder,
                     edge_on_object(begins  ? EDGE_BEGIN
                                    : wakes ? EDGE_WAKE
                                            : EDGE_CREATE,
                                    cap->lane, event->time_ns, load_be32(event->payload.at)));
}

static void visit_cap(struct timeline *timeline, struct cap *cap, const struct ghc_event *event, uint32_t key) {
    struct open *open = event->type <= GHC_STOP_THREAD ? &cap->run : &cap->gc;
    uint32_t kind = NO_ID;
    int64_t reason = 0;
    switch (event->type) {
    case GHC_RUN_THREAD:
        kind = key == NO_ID ? NO_ID : ghc_key_kind(timeline->log, timeline->builder, key);
        break;
    case GHC_STOP_THREAD:
        reason = ghc_reason_text(timeline->log, timeline->builder, ghc_stop_status(&timeline->decoder, event));
        break;
    case GHC_START_GC: kind = timeline->gc_kind; break;
    case GHC_END_GC: break;
    case GHC_GC_IDLE:
    case GHC_GC_WORK:
    case GHC_GC_DONE:
        kind = event->type == GHC_GC_IDLE ? timeline->idle_kind : timeline->gc_kind;
        if (open->kind == NO_ID || open->kind == kind) return;
        break;
    default: return;
    }
    turn(timeline, cap->lane, open, event->time_ns, kind, reason, false);
}

static void visit_concurrent(struct timeline *timeline, const struct ghc_event *event) {
    static const char *const PHASES[CONCURRENT_PHASES] = {"concurrent mark", "concurrent sync",
                                                          "concurrent sweep"};
    unsigned step = event->type - GHC_CONCURRENT_FIRST;
    if (timeline->concurrent_lane == NO_ID)
        timeline->concurrent_lane =
            builder_lane(timeline->builder, timeline->group, "concurrent GC", -1, ROLE_SUMMARY, &GHC_SCHEMA);
    turn(timeline, timeline->concurrent_lane, &timeline->concurrent[step / 2], event->time_ns,
         step % 2 ? NO_ID : kind_named(timeline, PHASES[step / 2], CLASS_OVERHEAD), 0, false);
}

static void add_mark(struct timeline *timeline, const struct cap *cap, const struct ghc_event *event) {
    if (!cap && timeline->mark_lane == NO_ID)
        timeline->mark_lane =
            builder_lane(timeline->builder, timeline->group, "marks", GHC_NO_CAP, ROLE_SUMMARY, NULL);
    builder_mark(timeline->builder, cap ? cap->lane : timeline->mark_lane, event->time_ns,
                 builder_name(timeline->builder, event->payload.at, event->payload.size));
}

static void add_sample(struct timeline *timeline, uint32_t *counter, const char *name,
                       const struct ghc_event *event) {
    if (*counter == NO_ID) *counter = builder_counter(timeline->builder, timeline->group, name, true);
    builder_counter_value(timeline->builder, *counter, event->time_ns,
                          (double)load_be64(event->payload.at + 4));
}

static bool is_utf8(struct slice text) {
    for (const char *at = text.at, *end = at + text.size; at < end;) {
        const char *before = at++;
        if ((unsigned char)*before < 0x80) continue;
        at = before;
        if ((text_next(&at), at == before + 1) || at > end) return false;
    }
    return true;
}

static void visit(void *context, const struct ghc_event *event) {
    struct timeline *timeline = context;
    uint32_t key = ghc_log_add(timeline->log, timeline->load, &timeline->decoder, event);
    bool message = event->type == GHC_USER_MESSAGE || event->type == GHC_USER_MARKER;
    if (message || event->type == GHC_THREAD_LABEL)
        timeline->invalid_texts += !is_utf8(slice_from(event->payload, message ? 0 : 4));
    if (timeline->log->keys_only) return;
    if (event->type == GHC_CAP_CREATE) cap_numbered(timeline, load_be16(event->payload.at));
    struct cap *cap = cap_numbered(timeline, event->cap);
    if (cap) note_wake_up(timeline, cap, event);
    if (cap) visit_cap(timeline, cap, event, key);
    if (message && key == NO_ID) add_mark(timeline, cap, event);
    if (event->type == GHC_HEAP_SIZE) add_sample(timeline, &timeline->heap_size, "heap size", event);
    if (event->type == GHC_HEAP_LIVE) add_sample(timeline, &timeline->heap_live, "live data", event);
    if (event->type == GHC_RUNTIME)
        builder_fact(timeline->builder, "runtime", "%.*s", (int)event->payload.size - 4, event->payload.at + 4);
    if (event->type >= GHC_CONCURRENT_FIRST && event->type <= GHC_CONCURRENT_LAST)
        visit_concurrent(timeline, event);
}

static void keep_timeline(struct checkpoint *checkpoint, void *state) {
    struct timeline *timeline = state;
    ghc_log_keep(checkpoint, timeline->log);
    KEEP_VEC(checkpoint, &timeline->caps);
    KEEP(checkpoint, timeline->concurrent_lane);
    KEEP(checkpoint, timeline->mark_lane);
    KEEP(checkpoint, timeline->heap_size);
    KEEP(checkpoint, timeline->heap_live);
    KEEP(checkpoint, timeline->concurrent);
    KEEP(checkpoint, timeline->invalid_texts);
}

static void conclude(struct timeline *timeline, const char *file) {
    struct span span = timeline->decoder.span;
    vec_each (cap, &timeline->caps) {
        if (!cap->seen) continue;
        turn(timeline, cap->lane, &cap->run, span.end_ns, NO_ID, 0, true);
        turn(timeline, cap->lane, &cap->gc, span.end_ns, NO_ID, 0, true);
    }
    for (size_t i = 0; i < CONCURRENT_PHASES; i++)
        turn(timeline, timeline->concurrent_lane, &timeline->concurrent[i], span.end_ns, NO_ID, 0, true);
    if (span_exists(span)) {
        builder_cover(timeline->builder, timeline->group, span.start_ns);
        builder_cover(timeline->builder, timeline->group, span.end_ns);
    }
    if (timeline->invalid_texts)
        builder_warn(timeline->builder,
                     "%s: texts with invalid UTF-8 are shown with a replacement character: %s", file,
                     format_count(timeline->invalid_texts).text);
    ghc_log_summarise(timeline->log, timeline->load, file, span);
}

bool ghc_read_into(struct load *load, void *log) {
    struct timeline timeline = {.load = load,
                                .builder = &load->builder,
                                .log = log,
                                .concurrent_lane = NO_ID,
                                .mark_lane = NO_ID,
                                .heap_size = NO_ID,
                                .heap_live = NO_ID,
                                .concurrent = {{0, NO_ID}, {0, NO_ID}, {0, NO_ID}}};
    timeline.decoder = (struct ghc_decoder){.visit = visit, .keep = keep_timeline, .context = &timeline};
    timeline.group = builder_group(timeline.builder, "capabilities", 0, true);
    timeline.gc_kind = kind_named(&timeline, "GC", CLASS_OVERHEAD);
    timeline.idle_kind = kind_named(&timeline, "GC idle", CLASS_WAIT);
    bool read = ghc_log_init(log, load) && ghc_decode(&timeline.decoder, load);
    if (read) conclude(&timeline, timeline.decoder.source->name);
    vec_free(&timeline.caps);
    load_close(load, timeline.decoder.source);
    return read;
}

static bool read_log(struct load *load) {
    struct ghc_log log = {.keys_only = false};
    bool read = ghc_read_into(load, &log);
    ghc_log_free(&log);
    return read;
}

static bool sniff(const char *bytes, size_t size) {
    (void)size;
    return text_starts(bytes, "hdrb");
}

const struct format GHC = {.name = "ghc", .takes = TAKES_PREFIXES, .sniff = sniff, .read = read_log};
