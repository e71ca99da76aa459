#include "model/intervals/intervals.h"

#include "model/storage.h"

static inline struct place place_of(const struct cursor *cursor) {
    const struct row *row = stored_row(cursor->trace, cursor->lane, cursor->row);
    return (cursor->place ? row_place : row_place_from)(row, cursor->place / BLOCK_INTERVALS,
                                                        cursor->place % BLOCK_INTERVALS);
}

static inline uint64_t number_of(struct place place) {
    return place.block * BLOCK_INTERVALS + place.index;
}

struct cursor cursor_seek(const struct trace *trace, uint32_t lane, uint32_t row, int64_t time_ns) {
    return (struct cursor){
        trace, lane, row,
        number_of(row_seek(stored_row(trace, lane, row), time_ns - lane_shift_ns(trace, lane)))};
}

bool cursor_peek(const struct cursor *cursor, struct interval *interval) {
    struct place place = place_of(cursor);
    if (!place_valid(&place)) return false;
    *interval = place_interval(&place);
    interval->span = span_shift(interval->span, lane_shift_ns(cursor->trace, cursor->lane));
    return true;
}

bool cursor_item(const struct cursor *cursor, struct item *item) {
    struct place place = place_of(cursor);
    if (!place_valid(&place)) return false;
    int64_t record[MAX_FIELDS] = {0};
    place_record(&place, record);
    int64_t start_ns = record[FIELD_START] + lane_shift_ns(cursor->trace, cursor->lane);
    *item = (struct item){.lane = cursor->lane,
                          .row = cursor->row,
                          .kind = (uint32_t)record[FIELD_KIND],
                          .span = {start_ns, start_ns + record[FIELD_DURATION]}};
    memcpy(item->values, record + FIELD_EXTRA, sizeof item->values);
    return true;
}

bool cursor_take(struct cursor *cursor, int64_t end_ns, struct interval *interval) {
    struct place place = place_of(cursor);
    int64_t shift_ns = lane_shift_ns(cursor->trace, cursor->lane);
    if (!place_before(&place, sum64(end_ns, -shift_ns), interval)) return false;
    interval->span = span_shift(interval->span, shift_ns);
    place_next(&place);
    cursor->place = number_of(place);
    return true;
}

bool cursor_find(struct cursor *cursor, const struct criteria *criteria, int64_t end_ns,
                 struct interval *interval) {
    struct place place = place_of(cursor);
    int64_t shift_ns = lane_shift_ns(cursor->trace, cursor->lane);
    if (criteria) place = row_find(place, criteria, sum64(end_ns, -shift_ns));
    if (!place_before(&place, sum64(end_ns, -shift_ns), interval)) return false;
    interval->span = span_shift(interval->span, shift_ns);
    cursor->place = number_of(place);
    return true;
}

void cursor_next(struct cursor *cursor) {
    struct place place = place_of(cursor);
    if (place_valid(&place)) place_next(&place);
    cursor->place = number_of(place);
}

bool cursor_previous(struct cursor *cursor) {
    struct place place = place_of(cursor);
    if (!place_previous(&place)) return false;
    cursor->place = number_of(place);
    return true;
}

bool item_near(const struct trace *trace, uint32_t lane, uint32_t row, int64_t time_ns, int64_t reach_ns,
               struct item *item) {
    struct place place;
    return row < trace->lanes.at[lane].row_count &&
           row_pick(stored_row(trace, lane, row), time_ns - lane_shift_ns(trace, lane), reach_ns, &place) &&
           cursor_item(&(struct cursor){trace, lane, row, number_of(place)}, item);
}

bool item_at(const struct trace *trace, uint32_t lane, int64_t time_ns, struct item *item) {
    for (uint32_t row = trace->lanes.at[lane].row_count; row-- > 0;)
        if (item_near(trace, lane, row, time_ns, 0, item)) return true;
    return false;
}

bool item_whole(const struct trace *trace, const struct item *part, struct item *whole) {
    enum { MOST_TRIED = 8 }; /* a group's summary lanes come first */
    const struct group *group = &trace->groups.at[trace->lanes.at[part->lane].group];
    for (size_t i = 0;
         trace->lanes.at[part->lane].role == ROLE_THREAD && i < min_size(group->count, MOST_TRIED); i++) {
        uint32_t lane = trace->lane_order.at[group->first + i];
        if (trace->lanes.at[lane].role == ROLE_SUMMARY &&
            item_at(trace, lane, part->span.start_ns + span_ns(part->span) / 2, whole) &&
            whole->kind == part->kind && span_contains(whole->span, part->span))
            return true;
    }
    return false;
}

int64_t item_column(const struct trace *trace, const struct item *item, enum column_type type) {
    const struct schema *schema = trace->lanes.at[item->lane].schema;
    for (size_t i = 0; i < schema->count; i++)
        if (schema->columns[i].type == type) return item->values[i];
    return 0;
}

void item_carry_over(struct item *item, const struct trace *from, const struct trace *to) {
    item->span = span_shift(item->span, lane_shift_ns(to, item->lane) - lane_shift_ns(from, item->lane));
}

int64_t row_covered_ns(const struct trace *trace, uint32_t lane, uint32_t row, struct span window) {
    return row_busy_ns(stored_row(trace, lane, row), span_shift(window, -lane_shift_ns(trace, lane)));
}

/* The lane's first interval that is not over by the time, and that began after the one in `row`. */
static struct span next_inner(const struct trace *trace, uint32_t lane, uint32_t row, struct span span,
                              int64_t time_ns) {
    struct span first = {span.end_ns, span.end_ns};
    for (uint32_t other = 0; other < trace->lanes.at[lane].row_count; other++) {
        struct cursor cursor = cursor_seek(trace, lane, other, time_ns);
        for (struct interval found; other != row && cursor_take(&cursor, first.start_ns, &found);) {
            int order = compare64(found.span.start_ns, span.start_ns);
            if (!order) order = compare64(span.end_ns, found.span.end_ns);
            if (span_ns(found.span) && (order ? order > 0 : other > row)) {
                first = found.span;
                break;
            }
        }
    }
    return first;
}

int64_t interval_self_ns(const struct trace *trace, uint32_t lane, uint32_t row, struct span span) {
    const struct lane *own = &trace->lanes.at[lane];
    if (!own->crossed)
        return span_ns(span) - (row + 1 < own->row_count ? row_covered_ns(trace, lane, row + 1, span) : 0);
    int64_t self_ns = 0;
    for (int64_t time_ns = span.start_ns; time_ns < span.end_ns;) {
        struct span inner = next_inner(trace, lane, row, span, time_ns);
        self_ns += max64(inner.start_ns - time_ns, 0);
        time_ns = inner.end_ns;
    }
    return self_ns;
}

struct span longest_of_kind(const struct trace *trace, uint32_t lane, struct span window, uint32_t kind,
                            int64_t *count) {
    struct span longest = {0, 0};
    for (uint32_t row = 0; row < trace->lanes.at[lane].row_count; row++) {
        struct cursor cursor = cursor_seek(trace, lane, row, window.start_ns);
        for (struct interval interval; cursor_take(&cursor, window.end_ns, &interval);) {
            *count += interval.kind == kind;
            if (interval.kind == kind && span_ns(interval.span) > span_ns(longest)) longest = interval.span;
        }
    }
    return longest;
}
