#include "analysis/ends.h"

#include "analysis/messages.h"

/* Counts the ends of each lane in firsts[lane + 2]; or, once those are summed, deals them out. */
static void go_through(struct ends *ends, struct subtype_choice *choice, enum end_time time, bool deals,
                       const atomic_bool *cancel) {
    const struct trace *trace = choice->trace;
    for (size_t i = 0; i < message_count(trace) && !cancelled(cancel); i++) {
        struct message message = message_at(trace, i);
        if (trace->lanes.at[message.send.lane].hidden || trace->lanes.at[message.receive.lane].hidden ||
            !subtype_chosen(choice, message.name))
            continue;
        for (size_t side = 0; side < 2; side++) {
            struct message_end end = side ? message.receive : message.send;
            size_t place = ends->firsts.at[end.lane + 2 - deals]++;
            if (deals && place < ends->sorted.count)
                ends->sorted.at[place] =
                    (struct keyed){time == END_POSTED ? end.time_ns : end.anchor_ns, 2 * i + side};
        }
    }
}

bool ends_compute(struct ends *ends, const struct trace *trace, enum end_time time,
                  const struct pattern *subtypes, const atomic_bool *cancel) {
    *ends = (struct ends){{0}};
    if (!vec_extend(&ends->firsts, trace->lanes.count + 2)) return false;
    struct subtype_choice choice = {trace, subtypes};
    go_through(ends, &choice, time, false, cancel);
    for (size_t i = 1; i < ends->firsts.count; i++)
        ends->firsts.at[i] += ends->firsts.at[i - 1];
    bool whole = vec_extend(&ends->sorted, vec_last(&ends->firsts));
    if (whole) go_through(ends, &choice, time, true, cancel);
    ends->firsts.count--;
    for (size_t lane = 0; whole && ends->sorted.count && lane < trace->lanes.count; lane++)
        whole = !cancelled(cancel) && sort_keyed(ends->sorted.at + ends->firsts.at[lane],
                                                 ends->firsts.at[lane + 1] - ends->firsts.at[lane]);
    vec_free(&choice.known);
    return whole;
}

void ends_free(struct ends *ends) {
    vec_free(&ends->sorted);
    vec_free(&ends->firsts);
}

const struct keyed *ends_within(const struct ends *ends, uint32_t lane, struct span span, size_t *count) {
    *count = 0;
    if (!ends->sorted.count || (size_t)lane + 1 >= ends->firsts.count) return NULL;
    const struct keyed *own = ends->sorted.at + ends->firsts.at[lane];
    size_t all = ends->firsts.at[lane + 1] - ends->firsts.at[lane],
           first = search_keyed(own, all, span.start_ns);
    *count = search_keyed(own + first, all - first, sum64(span.end_ns, 1));
    return own + first;
}
