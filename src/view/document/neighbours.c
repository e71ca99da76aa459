#include "view/document/neighbours.h"

struct item item_edge(int64_t time_ns, int direction) {
    return (struct item){.lane = NO_ID, .span = {time_ns - (direction > 0), time_ns}};
}

static int compare_places(const struct item *a, const struct item *b) {
    if (a->span.start_ns != b->span.start_ns) return compare64(a->span.start_ns, b->span.start_ns);
    return a->lane != b->lane ? compare64(a->lane, b->lane) : compare64(a->row, b->row);
}

static bool same_contents(const struct item *a, const struct item *b) {
    return a->span.end_ns == b->span.end_ns && a->kind == b->kind &&
           !memcmp(a->values, b->values, sizeof a->values);
}

/* At the row's first interval that does not come before `from`. Intervals of no length may share a place with
 * it, and come before it until it has itself been met. */
static struct cursor catch_up(const struct trace *trace, uint32_t lane, uint32_t row, const struct item *from) {
    struct cursor cursor = cursor_seek(trace, lane, row, from->span.start_ns);
    for (struct item item; cursor_item(&cursor, &item); cursor_next(&cursor)) {
        int order = compare_places(&item, from);
        if (order > 0 || (!order && same_contents(&item, from))) break;
    }
    return cursor;
}

static bool step(const struct trace *trace, uint32_t lane, uint32_t row, const struct item *from, int direction,
                 struct item *item) {
    struct cursor cursor = catch_up(trace, lane, row, from);
    if (direction < 0) return cursor_previous(&cursor) && cursor_item(&cursor, item);
    for (; cursor_item(&cursor, item); cursor_next(&cursor))
        if (compare_places(item, from) || !same_contents(item, from)) return true;
    return false;
}

bool neighbour_in_row(const struct trace *trace, const struct item *from, int direction, struct item *item) {
    return from->row < trace->lanes.at[from->lane].row_count &&
           step(trace, from->lane, from->row, from, direction, item);
}

bool neighbour_in_trace(const struct trace *trace, const struct item *from, int direction, struct item *item) {
    bool found = false;
    vec_each (lane, &trace->lane_order) {
        for (uint32_t row = 0; row < trace->lanes.at[*lane].row_count; row++) {
            struct item next;
            if (!step(trace, *lane, row, from, direction, &next) ||
                (found && compare_places(&next, item) * direction > 0))
                continue;
            *item = next;
            found = true;
        }
    }
    return found;
}
