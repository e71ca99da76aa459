/* facts.c - all tables but that of intervals. Each `next` moves on until it has a row, and sets its values. */
#include "base/bounds.h"
#include "model/facts/counters.h"
#include "model/facts/marks.h"
#include "model/facts/samples.h"
#include "model/facts/states.h"
#include "query/tables.h"

/* Gives the row that lies just before the pass's index. */
#define GIVE_ROW(pass, ...)                                                                                    \
    give_row(pass, (const struct value[]){__VA_ARGS__}, sizeof(const struct value[]){__VA_ARGS__})

static bool give_row(struct table_pass *pass, const struct value *values, size_t size) {
    memcpy(pass->values, values, size);
    pass->row_id = row_id_of(pass->part, pass->index);
    return true;
}

static struct value v_optional(int64_t number) {
    return v_if(number >= 0, v_number(number));
}

static bool next_lane(struct table_pass *pass) {
    const struct trace *trace = pass->input->trace;
    if (pass->lane == NO_ID ? pass->index >= trace->lane_order.count : pass->started) return false;
    const struct lane *lane =
        &trace->lanes.at[pass->lane == NO_ID ? trace->lane_order.at[pass->index++] : pass->lane];
    const struct group *group = &trace->groups.at[lane->group];
    GIVE_ROW(pass, v_text(lane->title), v_text(group->name), v_text(ROLE_NAMES[lane->role]),
             v_optional(group->rank), v_number(lane->stream));
    pass->row_id = lane - trace->lanes.at;
    return !lane->hidden;
}

static bool next_kind(struct table_pass *pass) {
    const struct trace *trace = pass->input->trace;
    if (!pass->started)
        pass->index = pass->kind == NO_ID ? 0 : pass->kind,
        pass->end = pass->kind == NO_ID ? trace->kinds.count : pass->index + 1;
    while (pass->index < pass->end) {
        const struct kind *kind = &trace->kinds.at[pass->index++];
        if (!kind->hidden)
            return GIVE_ROW(pass, v_text(kind->name), v_text(CLASS_NAMES[kind->meaning.class]),
                            v_text(kind->category), v_text(kind->module), v_text(kind->file),
                            v_if(kind->line, v_number(kind->line)));
    }
    return false;
}

/* For a table that has a part for each lane. Moves the index on by one, into the next lane if need be; the row
 * is the one before it. */
static bool step_through_lanes(struct table_pass *pass,
                               size_t (*seek)(const struct trace *trace, uint32_t lane, int64_t time_ns),
                               size_t beyond) {
    const struct trace *trace = pass->input->trace;
    size_t last = pass->lane == NO_ID ? trace->lanes.count : (size_t)pass->lane + 1;
    for (; pass->index >= pass->end; pass->started = true) {
        pass->part = pass->started ? pass->part + 1 : pass->lane == NO_ID ? 0 : pass->lane;
        if (pass->part >= last) return false;
        if (trace->lanes.at[pass->part].hidden) continue;
        pass->index = seek(trace, (uint32_t)pass->part, pass->window.start_ns);
        pass->end = seek(trace, (uint32_t)pass->part, pass->window.end_ns + 1) + beyond;
    }
    pass->index++;
    return true;
}

static struct value v_lane(const struct table_pass *pass, size_t lane) {
    return v_text(pass->input->trace->lanes.at[lane].title);
}

static bool next_mark(struct table_pass *pass) {
    for (struct mark mark; step_through_lanes(pass, mark_seek, 0);)
        if (mark_at(pass->input->trace, (uint32_t)pass->part, pass->index - 1, &mark))
            return GIVE_ROW(pass, v_lane(pass, pass->part), v_text(trace_name(pass->input->trace, mark.name)),
                            v_number(mark.time_ns));
    return false;
}

static bool next_state(struct table_pass *pass) {
    static const char *const NAMES[STATE_TYPES] = {"running", "runnable", "blocked", "unknown"};
    const struct trace *trace = pass->input->trace;
    for (struct thread_state state; step_through_lanes(pass, state_seek, 1);)
        if (pass->index <= state_count(trace, (uint32_t)pass->part) &&
            state_at(trace, (uint32_t)pass->part, pass->index - 1, &state) &&
            state.span.start_ns < pass->window.end_ns)
            return GIVE_ROW(pass, v_lane(pass, pass->part), v_text(NAMES[state.type]),
                            v_number(state.span.start_ns), v_number(state.span.end_ns),
                            v_if(state.core != NO_ID, v_number(state.core)), v_number(state.cpu_ns));
    return false;
}

enum { STACK_COLUMN = 6 };

static bool next_sample(struct table_pass *pass) {
    const struct trace *trace = pass->input->trace;
    for (struct sample sample; step_through_lanes(pass, sample_seek, 0);) {
        struct stack_frame frame;
        if (!sample_at(trace, (uint32_t)pass->part, pass->index - 1, &sample)) continue;
        const struct kind *kind =
            stack_frame_at(trace, sample.stack, &frame) ? &trace->kinds.at[frame.kind] : NULL;
        if (kind && kind->hidden) continue;
        return GIVE_ROW(pass, v_lane(pass, pass->part), v_number(sample.time_ns),
                        v_if(sample.weight_ns, v_number(sample.weight_ns)), v_text(kind ? kind->name : NULL),
                        v_text(kind ? kind->file : NULL), kind && frame.line ? v_number(frame.line) : v_none(),
                        v_number(sample.stack));
    }
    return false;
}

static struct value value_of_sample(struct table_pass *pass, int column) {
    if (column != STACK_COLUMN) return pass->values[column];
    const struct trace *trace = pass->input->trace;
    FILE *out = pass_begin_text(pass);
    struct stack_frame frame = {.caller = (uint32_t)pass->values[column].integer};
    for (size_t depth = 0; out && depth < MAX_ROWS && stack_frame_at(trace, frame.caller, &frame); depth++)
        fprintf(out, "%s%s", depth ? " < " : "", trace->kinds.at[frame.kind].name);
    return pass_end_text(pass);
}

static bool next_counter_value(struct table_pass *pass) {
    const struct trace *trace = pass->input->trace;
    for (; pass->part < counter_count(trace); pass->part++, pass->started = false) {
        uint32_t id = (uint32_t)pass->part;
        const struct counter *counter = counter_at(trace, id);
        if (!pass->started)
            pass->index = counter_seek(trace, id, pass->window.start_ns),
            pass->end = counter_seek(trace, id, pass->window.end_ns + 1);
        for (struct counter_value value; pass->index < pass->end;)
            if (counter_value_at(trace, id, pass->index++, &value))
                return GIVE_ROW(pass, v_text(counter->name), v_number(value.time_ns), v_real(value.value, -1),
                                v_text(trace->groups.at[counter->group].name));
    }
    return false;
}

/* A message may be received before it is sent, so the window bounds only its sending. */
static bool next_message(struct table_pass *pass) {
    const struct trace *trace = pass->input->trace;
    if (!pass->started) pass->end = message_count(trace);
    if (!pass->started && pass->lane != NO_ID && pass->end) {
        const struct edge_index *index = trace_edge_index(trace, MESSAGE_EDGES, pass->input->cancel);
        struct span sent = {
            pass->window.start_ns > pass->input->range.start_ns ? pass->window.start_ns : -MAX_TIME_NS,
            pass->window.end_ns < pass->input->range.end_ns ? pass->window.end_ns : 2 * MAX_TIME_NS};
        pass->failed = !index;
        pass->ends = ends_within(index, trace, BY_FROM_TIME, pass->lane, sent);
        pass->index = pass->ends.first, pass->end = pass->ends.end;
    }
    while (pass->index < pass->end) {
        size_t id = pass->lane == NO_ID ? pass->index++ : lane_ends_edge(pass->ends, pass->index++);
        struct edge message = message_at(trace, id);
        if (!edge_in_range(trace, &message, pass->input->range)) continue;
        GIVE_ROW(pass, v_lane(pass, message.from.lane), v_lane(pass, message.to.lane),
                 v_number(message.from.time_ns), v_number(message.to.time_ns), v_optional(message.bytes),
                 v_optional(message.tag), v_text(trace_name(trace, message.name)));
        pass->row_id = (int64_t)id;
        return true;
    }
    return false;
}

static void keep_segment(void *context, struct lane_segment segment) {
    struct table_pass *pass = context;
    pass->failed |= !vec_push(&pass->input->segments, segment);
}

static void find_path(struct table_pass *pass) {
    struct query_input *input = pass->input;
    struct graph graph = {NULL};
    struct path path = {NULL};
    bool found =
        (input->path || (graph_build(&graph, trace_unfiltered(input->trace), input->range, input->cancel) &&
                         path_compute(&path, &graph))) &&
        path_list(input->path ? input->path : &path, keep_segment, pass);
    input->has_segments = !(pass->failed |= !found);
    path_free(&path);
    graph_free(&graph);
}

static bool next_segment(struct table_pass *pass) {
    const struct query_input *input = pass->input;
    if (!input->has_segments) find_path(pass);
    if (!pass->started)
        pass->index = FIRST_WHERE(i, 0, input->segments.count,
                                  input->segments.at[i].segment.span.end_ns >= pass->window.start_ns);
    if (pass->failed || pass->index >= input->segments.count) return false;
    struct lane_segment part = input->segments.at[pass->index++];
    struct segment segment = part.segment;
    return segment.span.start_ns <= pass->window.end_ns &&
           GIVE_ROW(pass, v_lane(pass, part.lane),
                    v_text(segment.kind == NO_ID ? NULL : input->trace->kinds.at[segment.kind].name),
                    v_number(segment.span.start_ns), v_number(segment.span.end_ns),
                    v_text(DOING_NAMES[segment.doing]), v_text(part.message));
}

/* The chart's lanes are the profile's threads. */
static bool next_timer(struct table_pass *pass) {
    const struct profile *profile = pass->input->profile;
    const struct trace *chart = pass->input->trace;
    for (; pass->part < min_size(profile->threads.count, chart->lanes.count); pass->part++, pass->index = 0) {
        const struct profile_thread *thread = &profile->threads.at[pass->part];
        while (pass->index < thread->amounts.count && !chart->lanes.at[pass->part].hidden) {
            const struct entry *entry = &thread->entries.at[pass->index / profile->metrics.count];
            const struct metric *metric = &profile->metrics.at[pass->index % profile->metrics.count];
            const char *name = profile->timers.at[entry->timer].name;
            struct amounts amounts = thread->amounts.at[pass->index++];
            double scale = metric->type == METRIC_TIME ? PROFILE_NS_PER_UNIT : 1;
            uint32_t kind;
            if (!profile_counts(profile, entry) || (name_index_find(&pass->input->kinds, name, &kind) &&
                                                    kind != NO_ID && chart->kinds.at[kind].hidden))
                continue;
            return GIVE_ROW(pass, v_lane(pass, pass->part), v_text(name), v_text(metric->name),
                            v_real(entry->calls, -1), v_real(amounts.exclusive * scale, -1),
                            v_real(amounts.inclusive * scale, -1));
        }
    }
    return false;
}

const struct sql_table
    LANES_TABLE = {"lanes", "name TEXT, group_name TEXT, role TEXT, rank INTEGER, stream INTEGER",
                   .lane_column = 1, .of = OF_BOTH, .next = next_lane},
    KINDS_TABLE = {"kinds", "name TEXT, class TEXT, category TEXT, module TEXT, file TEXT, line INTEGER",
                   .kind_column = 1, .of = OF_BOTH, .next = next_kind},
    MESSAGES_TABLE =
        {"messages",
         "from_lane TEXT, to_lane TEXT, send_ns INTEGER, receive_ns INTEGER, bytes INTEGER, tag INTEGER, name TEXT",
         .lane_column = 1,
         .start_column = 3,
         .end_column = 3,
         .next = next_message},
    MARKS_TABLE = {"marks",          "lane TEXT, name TEXT, time_ns INTEGER",
                   .lane_column = 1, .start_column = 3,
                   .end_column = 3,  .next = next_mark},
    COUNTERS_TABLE = {"counters", "name TEXT, time_ns INTEGER, value REAL, group_name TEXT", .start_column = 2,
                      .end_column = 2, .next = next_counter_value},
    SAMPLES_TABLE =
        {"samples",
         "lane TEXT, time_ns INTEGER, weight_ns INTEGER, kind TEXT, file TEXT, line INTEGER, stack TEXT",
         .lane_column = 1,
         .start_column = 2,
         .end_column = 2,
         .next = next_sample,
         .value = value_of_sample},
    STATES_TABLE = {"states",
                    "lane TEXT, state TEXT, start_ns INTEGER, end_ns INTEGER, core INTEGER, cpu_ns INTEGER",
                    .lane_column = 1,
                    .start_column = 3,
                    .end_column = 4,
                    .next = next_state},
    PATH_TABLE = {"path", "lane TEXT, kind TEXT, start_ns INTEGER, end_ns INTEGER, doing TEXT, message TEXT",
                  .start_column = 3, .end_column = 4, .next = next_segment},
    TIMERS_TABLE = {"timers", "lane TEXT, kind TEXT, metric TEXT, calls REAL, self REAL, total REAL",
                    .of = OF_PROFILES, .next = next_timer};
