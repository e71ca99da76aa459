#include "read/chrome/events.h"

#include "base/text.h"
#include "base/units.h"
#include "read/chrome/kinds.h"
#include "read/chrome/metadata.h"
#include "read/chrome/producers/autograd.h"
#include "read/chrome/producers/cycles.h"
#include "read/chrome/producers/devices.h"
#include "read/chrome/producers/gloo.h"
#include "read/chrome/producers/kineto.h"
#include "read/chrome/producers/memory.h"
#include "read/chrome/producers/producers.h"
#include "read/chrome/spans.h"

static uint32_t recent_thread(struct chrome *chrome, const struct chrome_event *event) {
    uint64_t pid = short_id(event->pid), tid = short_id(event->tid);
    struct chrome_recent *recent = &chrome->recent[(pid >> 7 ^ tid) * UINT64_C(0x9E3779B97F4A7C15) >> 56];
    if (!pid || !tid || recent->pid != pid || recent->tid != tid)
        *recent = (struct chrome_recent){pid, tid, chrome_thread(chrome, event->pid, event->tid)};
    return recent->thread;
}

static void add_counters(struct chrome *chrome, uint32_t thread, const struct chrome_event *event,
                         int64_t time_ns) {
    uint32_t process = chrome->threads.at[thread].process;
    struct slice key, value, name = json_unquote(event->name);
    for (const char *at = event->args.at;
         at && *at && *event->args.at == '{' && json_next_member(&at, &key, &value);) {
        double number;
        if (!json_real(value, &number)) continue;
        uint32_t series = event->id.at ? chrome_id(chrome, &chrome->series_ids, process, name, event->id) : 0;
        uint32_t id = chrome_id(chrome, &chrome->counter_ids, event->id.at ? ~series : process, name, key);
        if (id == chrome->counters.count) {
            bool plain = slice_is(key, "value") || slice_is(key, "bytes") || slice_equal(key, name);
            const char *title = builder_text(chrome->builder, "%s%s%s%s%s", chrome_text(chrome, name),
                                             event->id.at ? " " : "", chrome_text(chrome, event->id),
                                             plain ? "" : " ", plain ? "" : chrome_text(chrome, key));
            chrome_add_counter(chrome, process, title, slice_is(key, "bytes"));
        }
        if (id < chrome->counters.count)
            builder_counter_value(chrome->builder, chrome->counters.at[id], time_ns, number);
    }
}

/* What joins the event to others. An `id` is its process's own, or else the whole file's; an `id2` says which.
 */
static uint32_t key_of(struct chrome *chrome, const struct chrome_deferred *deferred,
                       const struct chrome_event *event, bool local, uint32_t name) {
    struct slice id = event->id, id2 = id.at ? (struct slice){0} : json_member(event->text, "id2");
    if (id2.at) {
        id = json_member(id2, "local");
        local = id.at;
        if (!local) id = json_member(id2, "global");
    }
    struct slice word = json_member(event->text, "scope");
    uint32_t scope[] = {chrome->file, local ? chrome->threads.at[deferred->thread].process : NO_ID,
                        deferred->category, word.at ? chrome_name(chrome, word) : NO_ID,
                        deferred->phase == 'b' || deferred->phase == 'e'};
    return chrome_id(chrome, &chrome->deferred_keys, name, json_unquote(id),
                     (struct slice){(const char *)scope, sizeof scope});
}

static struct chrome_deferred deferred_of(struct chrome *chrome, uint32_t thread,
                                          const struct chrome_event *event, char phase, int64_t time_ns) {
    struct chrome_deferred deferred = {
        .time_ns = time_ns, .anchor_ns = time_ns, .bytes = -1, .tag = -1, .thread = thread, .phase = phase};
    deferred.name = chrome_name(chrome, event->name);
    deferred.category = chrome_name(chrome, event->cat);
    return deferred;
}

static void defer(struct chrome *chrome, struct chrome_deferred deferred) {
    if (!chrome->builder->stopped) builder_check(chrome->builder, vec_push(&chrome->deferred, deferred));
}

/* The older S and F are b and e with ids that hold across processes. */
static void add_async(struct chrome *chrome, uint32_t thread, const struct chrome_event *event, char phase,
                      int64_t time_ns) {
    struct chrome_deferred deferred =
        deferred_of(chrome, thread, event, phase == 'b' || phase == 'S' ? 'b' : 'e', time_ns);
    bool local = phase == deferred.phase;
    deferred.args = chrome_args(chrome, event);
    deferred.family = key_of(chrome, &deferred, event, local, NO_ID);
    deferred.key = deferred.phase == 'e' && !json_unquote(event->name).size
                       ? deferred.family
                       : key_of(chrome, &deferred, event, local, deferred.name);
    defer(chrome, deferred);
}

/* An export's flow event lies where other viewers can use it, and says how far off that is. */
static int64_t moved_back(struct slice args, const char *name, int64_t time_ns) {
    int64_t lead_ns;
    return json_number(json_member(args, name), 0, &lead_ns) && time_in_range(lead_ns) &&
                   time_in_range(time_ns - lead_ns)
               ? time_ns - lead_ns
               : time_ns;
}

void chrome_describe_flow(struct chrome_deferred *flow, const struct chrome_event *event) {
    flow->to_next = flow->phase == 'f' && !slice_is(event->bp, "\"e\"");
    if (!json_number(json_member(event->args, "bytes"), 0, &flow->bytes)) flow->bytes = -1;
    if (!json_number(json_member(event->args, "tag"), 0, &flow->tag)) flow->tag = -1;
    flow->anchor_ns = moved_back(event->args, "handled_earlier_ns", flow->time_ns);
    flow->time_ns = moved_back(event->args, "earlier_ns", flow->time_ns);
}

void chrome_add_flow(struct chrome *chrome, struct chrome_deferred flow, struct slice id) {
    flow.key = key_of(chrome, &flow, &(struct chrome_event){.id = id}, false, flow.name);
    defer(chrome, flow);
}

static void add_flow(struct chrome *chrome, uint32_t thread, const struct chrome_event *event, char phase,
                     int64_t time_ns) {
    struct chrome_deferred flow = deferred_of(chrome, thread, event, phase, time_ns);
    flow.key = key_of(chrome, &flow, event, false, flow.name);
    chrome_describe_flow(&flow, event);
    if (chrome->exported && !json_number(json_member(event->args, "stall_ns"), 0, &flow.stall_ns))
        flow.stall_ns = 0;
    defer(chrome, flow);
}

/* A span with a bind_id takes up a flow, passes one on, or both, at its start. */
static void add_binding(struct chrome *chrome, uint32_t thread, const struct chrome_event *event,
                        int64_t time_ns) {
    bool in = slice_is(json_member(event->text, "flow_in"), "true"),
         out = slice_is(json_member(event->text, "flow_out"), "true");
    struct chrome_deferred deferred = deferred_of(chrome, thread, event,
                                                  (char)(!out ? 'u'
                                                         : in ? 't'
                                                              : 's'),
                                                  time_ns);
    deferred.key = chrome_id(chrome, &chrome->deferred_keys, chrome->file,
                             json_unquote(json_member(event->text, "bind_id")), slice_of("bound"));
    if (in || out) defer(chrome, deferred);
}

static void add_span(struct chrome *chrome, uint32_t thread, const struct chrome_event *event, char phase,
                     struct span span) {
    if (phase != 'X' && slice_is(event->cat, "\"laneview.anchor\"")) return;
    uint32_t kind =
        phase != 'E' || json_unquote(event->name).size ? chrome_kind(chrome, event, phase != 'E') : NO_ID;
    bool of_devices = phase == 'X' && kineto_may_concern(&chrome->threads.at[thread], event->cat);
    uint32_t args = chrome_args(chrome, event), lane = phase == 'E' ? NO_ID
                                                       : of_devices ? kineto_lane(chrome, thread, event->cat)
                                                                    : chrome_lane(chrome, thread);
    int64_t record[MAX_FIELDS] = {span.start_ns, span_ns(span), kind, ORIGIN_WHOLE, args};
    if (phase != 'X')
        chrome_begin_or_end(chrome, thread, phase == 'B', span.start_ns, kind, args);
    else if (event->dur.at)
        builder_add(chrome->builder, lane, record);
    else
        builder_check(chrome->builder,
                      vec_push(&chrome->open_spans, (struct chrome_open){span.start_ns, lane, kind, args}));
    /* Bazel repeats the actions of its critical path on a thread of their own. */
    if (lane != NO_ID && slice_is(event->cat, "\"critical path component\""))
        chrome->builder->trace->lanes.at[lane].role = ROLE_SUMMARY;
    if (phase == 'X' && (args || of_devices) && lane != NO_ID && kind != NO_ID && !chrome->exported) {
        if (of_devices) devices_note(chrome, thread, lane, event, (struct interval){span, kind});
        if (args && slice_is(event->cat, "\"cpu_op\""))
            builder_check(chrome->builder,
                          autograd_note(&chrome->forward, &chrome->backward, lane, event, span));
        gloo_note(chrome, lane, event, (struct interval){span, kind});
    }
    if (event->bound) add_binding(chrome, thread, event, span.start_ns);
}

const char *chrome_visit(void *context, const struct chrome_event *event) {
    struct chrome *chrome = context;
    struct slice ph = json_unquote(event->ph);
    if (!ph.at)
        return event->ts.at || event->name.at ? "the event has no ph"
                                              : NULL; /* {} pads the end of many arrays */
    if (ph.size != 1 || !*ph.at || !strchr("XBEiIMbenstfCSTpFRP", *ph.at)) {
        chrome->skipped++;
        return NULL;
    }
    char phase = *ph.at;
    if ((phase != 'X' || slice_starts(event->pid, "\"")) && kineto_is_window(event)) {
        cycles_note_window(chrome, event);
        return NULL;
    }
    uint32_t thread = recent_thread(chrome, event);
    if (thread == NO_ID) return NULL;
    if (phase == 'M') return chrome_metadata(chrome, thread, event);
    struct span span;
    const char *problem =
        chrome_span_of(chrome, event->ts, phase == 'X' ? event->dur : (struct slice){0}, &span);
    if (problem) return problem;
    epochs_note(&chrome->epochs, &chrome->threads.at[thread].epochs, span.start_ns,
                phase != 'E' && phase != 'e' && phase != 'F' && phase != 'f',
                phase == 'X' || phase == 'B' || phase == 'E');
    switch (phase) {
    case 'X':
    case 'B':
    case 'E': add_span(chrome, thread, event, phase, span); break;
    case 'C': add_counters(chrome, thread, event, span.start_ns); break;
    case 'b':
    case 'e':
    case 'S':
    case 'F': add_async(chrome, thread, event, phase, span.start_ns); break;
    case 's':
    case 't':
    case 'f':
        if (!kineto_repeats(json_unquote(event->cat), chrome->correlated,
                            chrome->forward.count + chrome->backward.count))
            add_flow(chrome, thread, event, phase, span.start_ns);
        break;
    case 'P': chrome->skipped += !devtools_note(chrome, thread, event, span.start_ns); break;
    case 'n':
    case 'T':
    case 'p': defer(chrome, deferred_of(chrome, thread, event, 'n', span.start_ns)); break;
    default:
        chrome->instants++;
        memory_note(chrome, thread, event, span.start_ns);
        defer(chrome, deferred_of(chrome, thread, event, 'i', span.start_ns));
    }
    return NULL;
}
