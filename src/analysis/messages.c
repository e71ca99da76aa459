#include "analysis/messages.h"

#include "base/sort.h"
#include "model/facts/edges.h"

struct message_delay {
    int64_t ns;
    size_t message;
};

typedef VEC(struct message_delay) message_delay_vec;

/* The messages are gone through twice, by rising delay: to count them, and then to pick the quantiles. */
static void add(struct traffic *traffic, const struct edge *message, int64_t delay_ns, bool counting) {
    if (counting) {
        if (!traffic->count++) traffic->min_ns = delay_ns;
        traffic->max_ns = delay_ns;
        traffic->bytes = sum64(traffic->bytes, max64(message->bytes, 0));
        traffic->from = message->from.group;
        traffic->to = message->to.group;
        traffic->name = message->name;
        return;
    }
    traffic->mean_ns += (double)delay_ns / (double)traffic->count;
    if (traffic->seen * 2 < traffic->count) traffic->median_ns = delay_ns;
    if (traffic->seen++ * 100 < traffic->count * 95) traffic->p95_ns = delay_ns;
}

static int compare_pairs(const void *a, const void *b, void *context) {
    const struct group *groups = context;
    const struct traffic *first = a, *second = b;
    int order = compare64(groups[first->from].order, groups[second->from].order);
    return order ? order : compare64(groups[first->to].order, groups[second->to].order);
}

static int compare_subtypes(const void *a, const void *b, void *trace) {
    const struct traffic *first = a, *second = b;
    return first->count != second->count
               ? compare64(second->count, first->count)
               : strcmp(trace_name(trace, first->name), trace_name(trace, second->name));
}

bool subtype_chosen(struct subtype_choice *choice, uint32_t name) {
    if (!choice->pattern) return true;
    if (name < choice->known.count && choice->known.at[name]) return choice->known.at[name] > 1;
    bool chosen = pattern_matches(choice->pattern, trace_name(choice->trace, name));
    if (vec_extend(&choice->known, (size_t)name + 1)) choice->known.at[name] = (char)(1 + chosen);
    return chosen;
}

bool messages_compute(struct messages *messages, const struct trace *trace, struct span range,
                      const struct pattern *subtypes, const atomic_bool *cancel) {
    *messages = (struct messages){.whole = span_equal(range, trace_span(trace))};
    vec_each (unmatched, &trace->unmatched)
        messages->unmatched[unmatched->type] += unmatched->count;
    each_edge (work, id, trace, WORK_EDGES)
        messages->launches += !subtypes && work.type == EDGE_LAUNCH && span_holds(range, work.to.time_ns) &&
                              edge_is_shown(trace, &work);
    message_delay_vec delays = {0};
    struct subtype_choice choice = {trace, subtypes};
    size_t count = message_count(trace);
    bool ok = vec_reserve(&delays, count);
    each_edge (message, id, trace, MESSAGE_EDGES) {
        if (!(ok = ok && !cancelled(cancel))) break;
        if (edge_in_range(trace, &message, range) && subtype_chosen(&choice, message.name))
            ok = vec_push(&delays, (struct message_delay){span_ns(edge_span(message)), id});
    }
    ok = ok && sort_pairs(delays.at, delays.count);

    struct dict pair_ids = {0}, subtype_ids = {0};
    for (int counting = 1; counting >= 0; counting--) {
        for (size_t i = 0; ok && i < delays.count; i++) {
            struct edge message = message_at(trace, delays.at[i].message);
            uint32_t ends[] = {message.from.group, message.to.group};
            struct traffic *pair = dict_value(&pair_ids, &messages->pairs, ends, sizeof ends);
            struct traffic *subtype =
                dict_value(&subtype_ids, &messages->subtypes, &message.name, sizeof message.name);
            if (!(ok = pair && subtype && !cancelled(cancel))) break;
            add(&messages->all, &message, delays.at[i].ns, counting);
            add(pair, &message, delays.at[i].ns, counting);
            add(subtype, &message, delays.at[i].ns, counting);
            messages->negative += counting && delays.at[i].ns < 0;
        }
    }
    for (size_t i = delays.count; ok && i-- > 0 && messages->slowest.count < SLOWEST_KEPT;)
        ok = vec_push(&messages->slowest, (uint32_t)delays.at[i].message);
    vec_sort_with(&messages->pairs, compare_pairs, trace->groups.at);
    vec_sort_with(&messages->subtypes, compare_subtypes, trace);

    dict_free(&pair_ids);
    dict_free(&subtype_ids);
    vec_free(&delays);
    vec_free(&choice.known);
    return ok;
}

void messages_free(struct messages *messages) {
    vec_free(&messages->pairs);
    vec_free(&messages->subtypes);
    vec_free(&messages->slowest);
}
