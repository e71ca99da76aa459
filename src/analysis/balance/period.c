#include "analysis/balance/period.h"

#include "model/slots.h"

enum { LEAST_REPEATS = 3, DEEPEST_STEP = 4, SAMPLED = 64 };

bool period_is_synchronisation(struct meaning meaning) {
    return meaning.part == PART_BARRIER || part_is_collective(meaning.part) || meaning.part == PART_COMPLETION;
}

/* Ranks that meet count for more than the threads inside them. */
static uint32_t find_meeting(const struct trace *trace, const struct totals *totals) {
    uint32_t best = NO_ID;
    int best_grade = 0;
    int64_t owners = 0;
    vec_each (group, &trace->groups)
        owners += group->capacity > 0;
    vec_each (entry, &totals->ranking) {
        struct meaning meaning = kind_meaning(trace, (uint32_t)entry->kind);
        bool of_ranks = meaning.class == CLASS_COMMUNICATION;
        int grade = meaning.part == PART_PARALLEL         ? 1
                    : !period_is_synchronisation(meaning) ? 0
                    : !of_ranks                           ? 2
                    : meaning.part == PART_COMPLETION     ? 3
                                                          : 4;
        if (grade <= best_grade ||
            totals->kinds.at[entry->kind].by_role[ROLE_THREAD].count <
                LEAST_REPEATS * (of_ranks || grade == 1 ? owners : trace_capacity(trace)))
            continue;
        best = (uint32_t)entry->kind;
        best_grade = grade;
    }
    return best;
}

/* The kind that most of the row's first intervals have, if it is a step. */
static uint32_t step_in_row(const struct trace *trace, const struct totals *totals, uint32_t lane,
                            uint32_t row) {
    struct cursor cursor = cursor_seek(trace, lane, row, totals->range.start_ns);
    struct interval interval;
    uint32_t kind = NO_ID;
    int64_t lead_ns = 0;
    for (int i = 0; i < SAMPLED && cursor_take(&cursor, totals->range.end_ns, &interval); i++) {
        lead_ns += interval.kind == kind ? span_ns(interval.span) : -span_ns(interval.span);
        if (lead_ns < 0) kind = interval.kind;
        lead_ns = llabs(lead_ns);
    }
    if (kind == NO_ID || kind_meaning(trace, kind).class != CLASS_WORK) return NO_ID;
    int64_t count = 0, covered_ns = 0;
    for (cursor = cursor_seek(trace, lane, row, totals->range.start_ns);
         cursor_take(&cursor, totals->range.end_ns, &interval);) {
        count += interval.kind == kind;
        covered_ns += interval.kind == kind ? span_ns(interval.span) : 0;
    }
    return count >= LEAST_REPEATS && covered_ns > span_ns(totals->range) / 2 &&
                   totals->kinds.at[kind].self_ns < totals->kinds.at[kind].by_role[ROLE_THREAD].total_ns
               ? kind
               : NO_ID;
}

uint32_t period_find(const struct trace *trace, const struct totals *totals) {
    uint32_t kind = find_meeting(trace, totals);
    if (!trace->slots.count) return NO_ID;
    uint32_t lane = slot_first_lane(trace, 0);
    for (uint32_t row = 0; kind == NO_ID && !trace->lanes.at[lane].hidden && row < DEEPEST_STEP &&
                           row + 1 < trace->lanes.at[lane].row_count;
         row++)
        kind = step_in_row(trace, totals, lane, row);
    return kind;
}

bool period_span_synchronisations(struct occurrences *occurrences) {
    struct occurrence *last = allocate(occurrences->trace->kinds.count, sizeof *last);
    size_t kept = 0;
    if (!last) return false;
    vec_each (occurrence, &occurrences->list) {
        struct occurrence next = *occurrence, before = last[next.kind];
        last[next.kind] = next;
        if (period_is_synchronisation(kind_meaning(occurrences->trace, next.kind))) {
            if (!before.number || before.number != --next.number || before.span.end_ns > next.span.end_ns)
                continue;
            next.span.start_ns = before.span.end_ns;
        }
        occurrences->list.at[kept++] = next;
    }
    occurrences->list.count = kept;
    free(last);
    return true;
}
