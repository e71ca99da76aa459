/* facts.c - the part of builder.h that takes all facts but intervals. */
#include "model/facts/facts.h"
#include "builder/builder.h"
#include "model/facts/edge_records.h"

static bool begins_in(const void *span, const int64_t *record) {
    return span_holds(*(const struct span *)span, record[FIELD_START]);
}

static void confine_counter(struct builder *builder, uint32_t id, struct span span) {
    struct record_list all = builder->facts->values.at[id];
    builder->facts->values.at[id] = (struct record_list){.fields = COUNTER_FIELDS};
    for (size_t i = 0; i < all.count; i++) {
        int64_t record[MAX_FIELDS];
        record_list_get(&all, i, record);
        if (span_holds(span, record[COUNTER_TIME]))
            builder_counter_value(builder, id, record[COUNTER_TIME], real_of_field(record[COUNTER_REAL]));
    }
    record_list_free(&all);
}

void builder_confine(struct builder *builder, uint32_t first, struct span span) {
    struct trace *trace = builder->trace;
    for (uint32_t id = 0; id < trace->lanes.count; id++)
        if (trace->lanes.at[id].group >= first)
            builder_filter(builder, id, (struct record_filter){begins_in, &span});
    for (uint32_t id = first; id < trace->groups.count; id++)
        trace->groups.at[id].stated = NO_TIME;
    for (uint32_t id = 0; id < builder->facts->counters.count; id++)
        if (builder->facts->counters.at[id].group >= first) confine_counter(builder, id, span);
}

void builder_mark(struct builder *builder, uint32_t lane, int64_t time_ns, uint32_t name) {
    if (lane == NO_ID || name == NO_ID) return;
    builder_cover(builder, builder->trace->lanes.at[lane].group, time_ns);
    builder_check(builder,
                  fact_lists_add(builder->facts, LANE_MARKS, lane, (int64_t[MARK_FIELDS]){time_ns, name}));
}

uint32_t builder_counter(struct builder *builder, uint32_t group, const char *name, bool bytes) {
    if (group == NO_ID) return NO_ID;
    struct counter counter = {.name = builder_text(builder, "%s", name), .group = group, .bytes = bytes};
    return builder_check(builder, fact_lists_add_counter(builder->facts, counter))
               ? (uint32_t)builder->facts->counters.count - 1
               : NO_ID;
}

void builder_counter_value(struct builder *builder, uint32_t counter, int64_t time_ns, double value) {
    if (counter == NO_ID) return;
    builder_cover(builder, builder->facts->counters.at[counter].group, time_ns);
    builder_check(builder, record_list_add(&builder->facts->values.at[counter],
                                           (int64_t[MAX_FIELDS]){time_ns, field_of_real(value)}));
}

void builder_edge(struct builder *builder, struct edge edge) {
    if (edge.from.lane != NO_ID && edge.to.lane != NO_ID && edge.name != NO_ID)
        builder_check(builder, (edge.type != EDGE_COLLECTIVE || edge.operation < NO_ID) &&
                                   fact_lists_add_edge(builder->facts, &edge));
}

struct message_maker {
    struct edge (*make)(const void *context, size_t index);
    const void *context;
};

static void fill_messages(const void *context, size_t first, size_t count, int64_t *records) {
    const struct message_maker *maker = context;
    for (size_t i = 0; i < count; i++) {
        struct edge message = maker->make(maker->context, first + i);
        edge_to_record(&message, records + i * EDGE_FIELDS);
    }
}

void builder_messages(struct builder *builder, size_t count, unsigned workers,
                      struct edge (*make)(const void *, size_t), const void *context) {
    if (!builder->stopped)
        builder_check(builder, table_fill(&builder->facts->filled_messages, EDGE_FIELDS, count, workers,
                                          fill_messages, &(struct message_maker){make, context}));
}

uint32_t builder_stack(struct builder *builder, struct stack_frame frame) {
    uint32_t id = frame.kind == NO_ID ? NO_ID : dict_add(&builder->facts->stack_ids, &frame, sizeof frame);
    builder_check(builder, id != NO_ID);
    return id;
}

void builder_sample(struct builder *builder, uint32_t lane, struct sample sample) {
    if (lane == NO_ID || sample.stack == NO_ID) return;
    builder_alive(builder, lane, sample.time_ns);
    builder_check(builder,
                  fact_lists_add(builder->facts, LANE_SAMPLES, lane,
                                 (int64_t[SAMPLE_FIELDS]){sample.time_ns, sample.weight_ns, sample.stack}));
}

void builder_state(struct builder *builder, uint32_t lane, struct thread_state state) {
    if (lane == NO_ID) return;
    builder_alive(builder, lane, state.span.start_ns);
    builder_alive(builder, lane, state.span.end_ns);
    int64_t record[STATE_FIELDS] = {state.span.end_ns, span_ns(state.span), state.type, state.core + 1,
                                    state.type == STATE_UNKNOWN ? clamp64(state.cpu_ns, 0, span_ns(state.span))
                                                                : 0};
    builder_check(builder, fact_lists_add(builder->facts, LANE_STATES, lane, record));
}

void builder_unrecorded(struct builder *builder, uint32_t group, struct span span) {
    if (group == NO_ID || !builder_check(builder, vec_extend(&builder->facts->unrecorded, (size_t)group + 1)))
        return;
    span_vec *stretches = &builder->facts->unrecorded.at[group];
    if (stretches->count) span.start_ns = max64(span.start_ns, vec_last(stretches).end_ns);
    if (span_ns(span) > 0) builder_check(builder, vec_push(stretches, span));
}
