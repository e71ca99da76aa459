#include "model/facts/facts.h"

#include "model/facts/edge_records.h"
#include "model/facts/samples.h"
#include "model/storage.h"

const size_t LANE_TABLE_FIELDS[LANE_TABLES] = {MARK_FIELDS, SAMPLE_FIELDS, STATE_FIELDS, STALL_FIELDS};

static const size_t BY_FIRST_FIELD[] = {0};

void facts_free(struct facts *facts) {
    if (!facts) return;
    for (size_t i = 0; i < EDGE_PARTITIONS; i++) {
        table_free(&facts->edges[i]);
        edge_index_free(facts->indices[i]);
    }
    for (size_t i = 0; i < LANE_TABLES; i++)
        tables_free(&facts->by_lane[i]);
    table_free(&facts->stacks);
    vec_each (counter, &facts->counters) {
        table_free(&counter->values);
        table_free(&counter->peaks);
    }
    vec_free(&facts->counters);
    vec_each (stretches, &facts->unrecorded)
        vec_free(stretches);
    vec_free(&facts->unrecorded);
    free(facts);
}

bool fact_lists_add_edge(struct fact_lists *lists, const struct edge *edge) {
    struct record_list *list = &lists->edges[edge_partition(edge->type)];
    int64_t record[EDGE_FIELDS];
    edge_to_record(edge, record);
    list->fields = EDGE_FIELDS;
    if (edge->type == EDGE_COLLECTIVE && edge->operation >= lists->collective_count)
        lists->collective_count = (uint32_t)edge->operation + 1;
    return list->count < NO_ID && record_list_add(list, record);
}

bool fact_lists_add(struct fact_lists *lists, enum lane_table table, uint32_t lane, const int64_t *record) {
    if (!vec_extend(&lists->by_lane[table], (size_t)lane + 1)) return false;
    lists->by_lane[table].at[lane].fields = LANE_TABLE_FIELDS[table];
    return record_list_add(&lists->by_lane[table].at[lane], record);
}

bool fact_lists_add_counter(struct fact_lists *lists, struct counter counter) {
    return vec_reserve(&lists->counters, lists->counters.count + 1) &&
           vec_push(&lists->values, (struct record_list){.fields = COUNTER_FIELDS}) &&
           vec_push(&lists->counters, counter);
}

static bool copy_lists(struct record_list *copies, const struct record_list *lists, size_t count) {
    bool copied = true;
    for (size_t i = 0; i < count; i++)
        copied &= record_list_copy(&copies[i], &lists[i]);
    return copied;
}

bool fact_lists_copy(struct fact_lists *copy, const struct fact_lists *lists) {
    *copy = (struct fact_lists){.collective_count = lists->collective_count};
    bool copied = copy_lists(copy->edges, lists->edges, EDGE_PARTITIONS) &&
                  dict_copy(&copy->stack_ids, &lists->stack_ids) &&
                  vec_copy(&copy->counters, &lists->counters) &&
                  vec_extend(&copy->values, lists->values.count) &&
                  copy_lists(copy->values.at, lists->values.at, lists->values.count) &&
                  vec_extend(&copy->unrecorded, lists->unrecorded.count);
    for (size_t i = 0; copied && i < COUNT_OF(lists->by_lane); i++)
        copied = vec_extend(&copy->by_lane[i], lists->by_lane[i].count) &&
                 copy_lists(copy->by_lane[i].at, lists->by_lane[i].at, lists->by_lane[i].count);
    for (size_t i = 0; copied && i < lists->unrecorded.count; i++)
        copied = vec_copy(&copy->unrecorded.at[i], &lists->unrecorded.at[i]);
    return copied && !lists->filled_messages.count;
}

void fact_lists_free(struct fact_lists *lists) {
    for (size_t i = 0; i < EDGE_PARTITIONS; i++)
        record_list_free(&lists->edges[i]);
    table_free(&lists->filled_messages);
    for (size_t i = 0; i < COUNT_OF(lists->by_lane); i++) {
        vec_each (list, &lists->by_lane[i])
            record_list_free(list);
        vec_free(&lists->by_lane[i]);
    }
    dict_free(&lists->stack_ids);
    vec_free(&lists->counters);
    vec_each (list, &lists->values)
        record_list_free(list);
    vec_free(&lists->values);
    vec_each (stretches, &lists->unrecorded)
        vec_free(stretches);
    vec_free(&lists->unrecorded);
}

static bool take_counter(struct stored_counter *stored, struct record_list *values) {
    struct counter *counter = &stored->counter;
    struct record_list peaks = {.fields = 1};
    bool enough = table_take(&stored->values, values, BY_FIRST_FIELD, 1);
    double peak = 0;
    counter->value_count = stored->values.count;
    for (size_t i = 0; i < counter->value_count; i++) {
        double value = real_of_field(block_field(stored->values.blocks.at[i / BLOCK_INTERVALS].block,
                                                 COUNTER_REAL, i % BLOCK_INTERVALS));
        peak = i % PEAK_STRIDE && peak > value ? peak : value;
        counter->low = i && counter->low < value ? counter->low : value;
        counter->high = i && counter->high > value ? counter->high : value;
        if (i % PEAK_STRIDE == PEAK_STRIDE - 1)
            enough = enough && record_list_add(&peaks, &(int64_t){field_of_real(peak)});
    }
    return table_take(&stored->peaks, &peaks, NULL, 0) && enough;
}

static void fill_stacks(const void *context, size_t first, size_t count, int64_t *records) {
    for (uint32_t id = (uint32_t)first; id < first + count; id++, records += FRAME_FIELDS) {
        struct stack_frame frame;
        memcpy(&frame, dict_key(context, id), sizeof frame);
        records[FRAME_CALLER] = frame.caller == NO_ID ? 0 : id - frame.caller;
        records[FRAME_KIND] = frame.kind;
        records[FRAME_LINE] = frame.line;
    }
}

static void fill_stalls(const void *context, size_t first, size_t count, int64_t *records) {
    for (const struct span *stall = (const struct span *)context + first; count--;
         stall++, records += STALL_FIELDS) {
        records[STALL_END] = stall->end_ns;
        records[STALL_LENGTH] = span_ns(*stall);
    }
}

/* The edges of work come by the lane and time that they lead to. */
static bool find_stalls(const struct trace *trace, table_vec *tables) {
    span_vec stalls = {0};
    struct edge edge;
    bool enough = true;
    uint32_t lane = NO_ID;
    for (size_t id = 0, count = edge_count(trace, WORK_EDGES); enough && id <= count; id++) {
        size_t place = id;
        const struct block *block =
            id < count ? table_locate(&facts_of(trace)->edges[WORK_EDGES], &place) : NULL;
        if (block && block_field(block, EDGE_AMOUNT, place) <= 0) continue;
        bool more = block && stored_edge(trace, WORK_EDGES, id, &edge);
        if (stalls.count && (!more || edge.to.lane != lane)) {
            enough = vec_extend(tables, (size_t)lane + 1) &&
                     table_fill(&tables->at[lane], STALL_FIELDS, stalls.count, 1, fill_stalls, stalls.at);
            stalls.count = 0;
        }
        if (!more || edge.stall_ns <= 0) continue;
        struct span stall = {edge.to.time_ns - edge.stall_ns, edge.to.time_ns};
        for (lane = edge.to.lane; stalls.count && vec_last(&stalls).end_ns > stall.start_ns; stalls.count--)
            stall.start_ns = min64(stall.start_ns, vec_last(&stalls).start_ns);
        enough = enough && vec_push(&stalls, stall);
    }
    vec_free(&stalls);
    return enough;
}

static bool take_edges(struct trace *trace, struct fact_lists *lists) {
    static const size_t WORK_ORDER[] = {EDGE_TO_LANE, EDGE_TO_TIME, EDGE_TYPE, EDGE_FROM_TIME};
    struct facts *facts = trace->storage->facts;
    bool enough = true;
    for (size_t i = 0; i < EDGE_PARTITIONS; i++)
        enough &= table_take(&facts->edges[i], &lists->edges[i], WORK_ORDER,
                             i == WORK_EDGES ? COUNT_OF(WORK_ORDER) : 0);
    if (!facts->edges[MESSAGE_EDGES].count) {
        facts->edges[MESSAGE_EDGES] = lists->filled_messages;
        lists->filled_messages = (struct table){0};
    }
    facts->collective_count = lists->collective_count;
    return (!facts->edges[WORK_EDGES].count ||
            (trace_edge_index(trace, WORK_EDGES, NULL) && find_stalls(trace, &facts->by_lane[LANE_STALLS]))) &&
           enough;
}

bool trace_take_facts(struct trace *trace, struct fact_lists *lists) {
    struct facts *facts = trace->storage->facts = allocate(1, sizeof *facts);
    if (!facts) return false;
    bool enough = take_edges(trace, lists);
    for (size_t table = 0; table < COUNT_OF(lists->by_lane); table++) {
        enough &= vec_extend(&facts->by_lane[table], lists->by_lane[table].count);
        for (size_t lane = 0; lane < facts->by_lane[table].count; lane++)
            enough &=
                table_take(&facts->by_lane[table].at[lane], &lists->by_lane[table].at[lane], BY_FIRST_FIELD, 1);
    }
    enough &=
        table_fill(&facts->stacks, FRAME_FIELDS, lists->stack_ids.count, 1, fill_stacks, &lists->stack_ids);
    enough &= vec_extend(&facts->counters, lists->counters.count);
    for (size_t id = 0; id < facts->counters.count; id++) {
        facts->counters.at[id].counter = lists->counters.at[id];
        enough &= take_counter(&facts->counters.at[id], &lists->values.at[id]);
    }
    facts->unrecorded = lists->unrecorded;
    lists->unrecorded = (group_stretches){0};
    fact_lists_free(lists);
    return enough;
}
