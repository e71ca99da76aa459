#include "analysis/totals/occurrences.h"

#include "model/intervals/intervals.h"
#include "model/intervals/sums.h"
#include "model/intervals/walk.h"

static int compare_starts(const void *a, const void *b) {
    const struct occurrence *first = a, *second = b;
    return first->span.start_ns != second->span.start_ns
               ? compare64(first->span.start_ns, second->span.start_ns)
               : compare64(first->number, second->number);
}

static bool add_lanes(struct occurrences *occurrences, const uint32_t *lanes, size_t count, struct span range) {
    size_t first = occurrences->list.count, kept = first;
    bool ok = vec_extend(&occurrences->numbers, occurrences->trace->kinds.count);
    for (const uint32_t *id = lanes; id < lanes + count; id++) {
        const struct lane *lane = &occurrences->trace->lanes.at[*id];
        for (uint32_t row = 0; row < lane->row_count && (!lane->hidden || lane->phases); row++) {
            struct cursor cursor = {.trace = occurrences->trace, .lane = *id, .row = row};
            for (struct interval interval; ok && cursor_take(&cursor, range.end_ns, &interval);)
                ok = !flag_at(&occurrences->wanted, interval.kind) ||
                     vec_push(&occurrences->list, (struct occurrence){interval.span, *id, interval.kind,
                                                                      (int64_t)occurrences->list.count});
        }
    }
    if (!ok || occurrences->list.count == first) return ok;
    struct occurrence *found = occurrences->list.at;
    qsort(found + first, occurrences->list.count - first, sizeof *found, compare_starts);
    for (size_t i = first; i < occurrences->list.count; i++)
        found[i].number = ++occurrences->numbers.at[found[i].kind];
    for (size_t i = first; i < occurrences->list.count; i++) {
        occurrences->numbers.at[found[i].kind] = 0;
        if (found[i].span.end_ns <= range.start_ns && found[i].span.start_ns < range.start_ns) continue;
        found[i].span = span_clip(found[i].span, range);
        found[kept++] = found[i];
    }
    occurrences->list.count = kept;
    return true;
}

bool occurrences_add_lane(struct occurrences *occurrences, uint32_t lane, struct span range) {
    return add_lanes(occurrences, &lane, 1, range);
}

bool occurrences_add_slot(struct occurrences *occurrences, uint32_t id, struct span range) {
    const struct slot *slot = &occurrences->trace->slots.at[id];
    size_t together = slot->in_turn ? slot->count : 1;
    for (size_t i = 0; i < slot->count; i += together)
        if (!add_lanes(occurrences, occurrences->trace->slot_lanes.at + slot->first + i, together, range))
            return false;
    return true;
}

bool occurrences_add_steps(struct occurrences *occurrences, struct span range) {
    const struct trace *shown = occurrences->trace, *trace = occurrences->trace = trace_unfiltered(shown);
    bool ok = true;
    occurrences->wanted.count = 0;
    for (uint32_t kind = 0; kind < trace->kinds.count; kind++)
        ok = ok && (kind_meaning(trace, kind).part != PART_STEP || flag_set(&occurrences->wanted, kind));
    for (uint32_t id = 0; occurrences->wanted.count && id < trace->lanes.count; id++)
        ok = ok && (trace->lanes.at[id].role != ROLE_THREAD || trace->lanes.at[id].stream ||
                    occurrences_add_lane(occurrences, id, range));
    occurrences->trace = shown;
    return ok;
}

void occurrences_free(struct occurrences *occurrences) {
    vec_free(&occurrences->wanted);
    vec_free(&occurrences->list);
    vec_free(&occurrences->numbers);
}

int64_t lane_useful_ns(const struct trace *trace, uint32_t lane, struct span window) {
    struct walk walk;
    int64_t stalled_ns[CLASS_COUNT] = {0};
    if (!lane_stalled_ns(trace, lane, window, stalled_ns) || !walk_start(&walk, trace, lane, window)) return -1;
    int64_t sum_ns = 0;
    for (struct interval piece; walk_next(&walk, &piece);)
        if (trace->kinds.at[piece.kind].meaning.class == CLASS_WORK) sum_ns += span_ns(piece.span);
    walk_end(&walk);
    return sum_ns - stalled_ns[CLASS_WORK];
}
