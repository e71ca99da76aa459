#include "report/export.h"

#include <inttypes.h>

#include "base/bounds.h"
#include "base/text.h"
#include "model/facts/counters.h"
#include "model/facts/edges.h"
#include "model/facts/marks.h"
#include "model/facts/unrecorded.h"
#include "model/intervals/arguments.h"
#include "model/intervals/listing.h"

struct export {
    FILE *out;
    const struct trace *trace;
    struct span range;
    int64_t *pids, *tids; /* for each group; and for each lane, that of its first row */
    bool begun;
};

static void write_time(FILE *out, const char *key, int64_t ns) {
    fprintf(out, ",\"%s\":%" PRId64 ".%03d", key, ns / 1000, (int)(ns % 1000));
}

/* Leaves the event open. */
static void begin_event(struct export *export, char phase, const char *name, uint32_t group, int64_t tid) {
    fprintf(export->out,
            "%s\n{\"ph\":\"%c\",\"pid\":%" PRId64 ",\"tid\":%" PRId64 ",\"name\":", export->begun ? "," : "",
            phase, export->pids[group], tid);
    text_print_json(export->out, name);
    export->begun = true;
}

static void write_labels(struct export *export, const char *what, const char *name, uint32_t group, int64_t tid,
                         int64_t place) {
    char key[32];
    snprintf(key, sizeof key, "%s_name", what);
    begin_event(export, 'M', key, group, tid);
    fputs(",\"args\":{\"name\":", export->out);
    text_print_json(export->out, name);
    fputs("}}", export->out);
    snprintf(key, sizeof key, "%s_sort_index", what);
    begin_event(export, 'M', key, group, tid);
    fprintf(export->out, ",\"args\":{\"sort_index\":%" PRId64 "}}", place);
}

static const char *truth(bool value) {
    return value ? "true" : "false";
}

/* Perfetto wants a thread's spans to nest, so where they cross, each row is a thread of its own. */
static size_t threads_of(const struct lane *lane) {
    return lane->crossed && lane->row_count ? lane->row_count : 1;
}

static void write_lane(struct export *export, uint32_t id) {
    const struct lane *lane = &export->trace->lanes.at[id];
    const struct group *group = &export->trace->groups.at[lane->group];
    int64_t first = export->tids[id];
    for (int64_t tid = first; tid < first + (int64_t)threads_of(lane); tid++) {
        begin_event(export, 'M', "laneview_lane", lane->group, tid);
        if (tid > first)
            fprintf(export->out, ",\"args\":{\"row_of\":%" PRId64 "}}", first);
        else
            fprintf(
                export->out,
                ",\"args\":{\"summary\":%s,\"helper\":%s,\"phases\":%s,\"named\":%s,\"heading\":%s,\"collapsed\":%s,\"slot\":%u,\"party\":%u,\"stream\":%s,\"rank\":%" PRId64
                "}}",
                truth(lane->role == ROLE_SUMMARY), truth(lane->helper), truth(lane->phases), truth(lane->named),
                truth(!group->process), truth(group->collapsed), lane->slot_number, group->owner,
                truth(lane->stream), group->rank);
        write_labels(export, "thread", lane->name, lane->group, tid, tid);
    }
}

static void write_stretch(struct export *export, const char *name, uint32_t group, struct span span) {
    begin_event(export, 'M', name, group, export->pids[group]);
    write_time(export->out, "ts", span.start_ns);
    write_time(export->out, "dur", span_ns(span));
    fputs(",\"args\":{}}", export->out);
}

static void write_meanings(struct export *export, uint32_t group) {
    vec_each (kind, &export->trace->kinds) {
        if (kind->hidden || kind->meaning.source == SOURCE_DEFAULT) continue;
        begin_event(export, 'M', "laneview_kind", group, export->pids[group]);
        fputs(",\"args\":{\"name\":", export->out);
        text_print_json(export->out, kind->name);
        fprintf(export->out, ",\"class\":\"%s\",\"part\":\"%s\",\"source\":\"%s\"}}",
                CLASS_NAMES[kind->meaning.class], PART_NAMES[kind->meaning.part],
                CLASS_SOURCE_NAMES[kind->meaning.source]);
    }
}

/* A group keeps its number as its pid unless that would not be unique. */
static void write_structure(struct export *export) {
    const struct trace *trace = export->trace;
    int64_t last = -1;
    vec_each (id, &trace->group_order) {
        const struct group *group = &trace->groups.at[*id];
        last = export->pids[*id] = group->number > last && group->number < 1 << 30 ? group->number : last + 1;
        char name[MAX_NAME_BYTES + 16];
        snprintf(name, sizeof name, "%s%s", trace_fact(trace, FACT_SIMULATED) ? "SIMULATED " : "", group->name);
        write_labels(export, "process", name, *id, last, last);
    }
    vec_each (id, &trace->lane_order) {
        export->tids[*id] = last + 1;
        last += (int64_t)threads_of(&trace->lanes.at[*id]);
        write_lane(export, *id);
    }
    if (!trace->group_order.count) return;
    write_stretch(export, "laneview_range", trace->group_order.at[0], export->range);
    write_meanings(export, trace->group_order.at[0]);
    vec_each (id, &trace->group_order)
        for (struct span hole = {0, export->range.start_ns};
             unrecorded_after(trace, *id, hole.end_ns, &hole) && hole.start_ns < export->range.end_ns;)
            write_stretch(export, "laneview_unrecorded", *id, span_clip(hole, export->range));
}

struct arguments {
    FILE *out;
    bool any;
};

static void write_argument(void *context, struct argument argument) {
    struct arguments *arguments = context;
    fputs(arguments->any ? "," : ",\"args\":{", arguments->out);
    arguments->any = true;
    text_print_json(arguments->out, argument.name);
    fputc(':', arguments->out);
    if (argument.literal)
        fputs(argument.value, arguments->out);
    else
        text_print_json(arguments->out, argument.value);
}

static void write_item(struct export *export, const struct item *item) {
    const struct trace *trace = export->trace;
    const struct lane *lane = &trace->lanes.at[item->lane];
    struct span span = span_clip(item->span, export->range);
    FILE *out = export->out;
    begin_event(export, 'X', trace->kinds.at[item->kind].name, lane->group,
                export->tids[item->lane] + (lane->crossed ? item->row : 0));
    fprintf(out, ",\"cat\":\"laneview.%s\"", CLASS_NAMES[trace->kinds.at[item->kind].meaning.class]);
    write_time(out, "ts", span.start_ns);
    write_time(out, "dur", span_ns(span));
    struct arguments arguments = {out, false};
    arguments_visit(trace, item, write_argument, &arguments);
    fputs(arguments.any ? "}}" : "}", out);
}

static void write_anchor(struct export *export, char phase, const struct edge_end *end, int64_t time_ns) {
    begin_event(export, phase, "message", end->group, export->tids[end->lane]);
    write_time(export->out, "ts", time_ns);
    fputs(",\"cat\":\"laneview.anchor\"}", export->out);
}

struct flow_end {
    char phase;
    size_t id;
    const char *name, *category;
    struct edge_end end;
    int64_t time_ns; /* where it is put */
};

/* Perfetto drops a flow that ends before it starts, or has an end outside all spans. So an end lies on the span
 * that handled it where the order allows that, gets a span of no length where it has none, and gives its true
 * times as differences. */
static void write_flow_end(struct export *export, struct flow_end flow, const char *args) {
    const struct trace *trace = export->trace;
    const struct edge_end *end = &flow.end;
    struct item item;
    bool inside = item_at(trace, end->lane, flow.time_ns, &item) &&
                  flow.time_ns < min64(item.span.end_ns, export->range.end_ns);
    if (!inside) write_anchor(export, 'B', end, flow.time_ns);
    begin_event(export, flow.phase, flow.name, end->group,
                export->tids[end->lane] + (inside && trace->lanes.at[end->lane].crossed ? item.row : 0));
    write_time(export->out, "ts", flow.time_ns);
    fprintf(export->out, ",\"cat\":\"%s\",\"id\":%zu%s,\"args\":{%s,\"earlier_ns\":%" PRId64, flow.category,
            flow.id, flow.phase == 's' ? "" : ",\"bp\":\"e\"", args, flow.time_ns - end->time_ns);
    int64_t handled_ns = clamp64(end->anchor_ns, export->range.start_ns, export->range.end_ns);
    if (handled_ns != flow.time_ns)
        fprintf(export->out, ",\"handled_earlier_ns\":%" PRId64, flow.time_ns - handled_ns);
    fputs("}}", export->out);
    if (!inside) write_anchor(export, 'E', end, flow.time_ns);
}

static bool in_range(const struct export *export, int64_t time_ns) {
    return time_ns >= export->range.start_ns && time_ns <= export->range.end_ns;
}

static void write_messages(struct export *export) {
    each_edge (message, i, export->trace, MESSAGE_EDGES) {
        if (!edge_is_shown(export->trace, &message) || !in_range(export, message.from.time_ns) ||
            !in_range(export, message.to.time_ns))
            continue;
        int64_t to_ns = max64(clamp64(message.to.anchor_ns, export->range.start_ns, export->range.end_ns),
                              message.from.time_ns);
        int64_t from_ns = clamp64(message.from.anchor_ns, export->range.start_ns, export->range.end_ns);
        struct label args = label_printf("\"bytes\":%" PRId64 ",\"tag\":%" PRId64, message.bytes, message.tag);
        const char *name = trace_name(export->trace, message.name);
        write_flow_end(export,
                       (struct flow_end){'s', i + 1, name, "message", message.from,
                                         from_ns <= to_ns ? from_ns : message.from.time_ns},
                       args.text);
        write_flow_end(export, (struct flow_end){'f', i + 1, name, "message", message.to, to_ns}, args.text);
    }
}

static void write_work(struct export *export) {
    each_edge (edge, i, export->trace, WORK_EDGES) {
        if (!edge_is_shown(export->trace, &edge) || !in_range(export, edge.from.time_ns) ||
            !in_range(export, edge.to.time_ns))
            continue;
        struct label args = label_printf("\"stall_ns\":%" PRId64, edge.stall_ns);
        struct flow_end flow = {'s',
                                message_count(export->trace) + i + 1,
                                WORK_EDGE_NAMES[edge.type - EDGE_LAUNCH],
                                "laneview.dependency",
                                edge.from,
                                edge.from.time_ns};
        write_flow_end(export, flow, args.text);
        flow.phase = 'f';
        flow.end = edge.to;
        flow.time_ns = max64(edge.from.time_ns, edge.to.time_ns);
        write_flow_end(export, flow, args.text);
    }
}

static void write_marks(struct export *export) {
    const struct trace *trace = export->trace;
    for (uint32_t id = 0; id < trace->lanes.count; id++) {
        const struct lane *lane = &trace->lanes.at[id];
        for (size_t i = 0; !lane->hidden && i < mark_count(trace, id); i++) {
            struct mark mark;
            if (!mark_at(trace, id, i, &mark) || !in_range(export, mark.time_ns)) continue;
            begin_event(export, 'i', trace_name(trace, mark.name), lane->group, export->tids[id]);
            write_time(export->out, "ts", mark.time_ns);
            fputs(",\"s\":\"t\"}", export->out);
        }
    }
}

static void write_counters(struct export *export) {
    const struct trace *trace = export->trace;
    for (uint32_t id = 0; id < counter_count(trace); id++) {
        const struct counter *counter = counter_at(trace, id);
        for (size_t i = 0; trace->groups.at[counter->group].count && i < counter->value_count; i++) {
            struct counter_value point;
            if (!counter_value_at(trace, id, i, &point) || !in_range(export, point.time_ns)) continue;
            begin_event(export, 'C', counter->name, counter->group, export->pids[counter->group]);
            write_time(export->out, "ts", point.time_ns);
            fprintf(export->out, ",\"args\":{\"%s\":%.17g}}", counter->bytes ? "bytes" : "value", point.value);
        }
    }
}

bool export_chrome(FILE *out, const struct trace *trace, struct span range) {
    struct export export = {.out = out,
                            .trace = trace,
                            .range = range,
                            .pids = allocate(trace->groups.count, sizeof(int64_t)),
                            .tids = allocate(trace->lanes.count, sizeof(int64_t))};
    struct listing listing;
    bool ready = export.pids && export.tids && listing_start(&listing, trace, range);
    if (ready) {
        fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[", out);
        write_structure(&export);
        for (struct item item; !ferror(out) && listing_next(&listing, &item);)
            write_item(&export, &item);
        listing_end(&listing);
        write_messages(&export);
        write_work(&export);
        write_marks(&export);
        write_counters(&export);
        fputs("\n],\n\"warnings\":[", out);
        vec_each (warning, &trace->about.warnings) {
            if (warning != trace->about.warnings.at) fputc(',', out);
            text_print_json(out, *warning);
        }
        struct error damage;
        if (about_damage(&trace->about, &damage)) {
            fputs(trace->about.warnings.count ? "," : "", out);
            text_print_json(out, damage.text);
        }
        fputs("]}\n", out);
    }
    free(export.pids);
    free(export.tids);
    return ready;
}
