/* events.c - the order and the indices of all that has a time but is no interval. */
#include <math.h>

#include "model/storage.h"

static bool index_counter(struct stored_counter *stored) {
    struct counter *counter = &stored->counter;
    if (!sort_keyed(stored->samples.at, stored->samples.count) ||
        !vec_extend(&stored->peaks, stored->samples.count / PEAK_STRIDE + 1)) {
        stored->samples.count = 0;
        return false;
    }
    counter->sample_count = stored->samples.count;
    for (size_t i = 0; i < stored->samples.count; i++) {
        double value = sample_value(stored->samples.at[i]), *peak = &stored->peaks.at[i / PEAK_STRIDE];
        *peak = i % PEAK_STRIDE ? fmax(*peak, value) : value;
        counter->low = i ? fmin(counter->low, value) : value;
        counter->high = i ? fmax(counter->high, value) : value;
    }
    return true;
}

static int compare_dependencies(const void *a, const void *b) {
    const struct dependency *first = a, *second = b;
    int order = compare64(first->to, second->to);
    if (!order) order = compare64(first->to_ns, second->to_ns);
    if (!order) order = compare64(first->type, second->type);
    return order ? order : compare64(first->from_ns, second->from_ns);
}

static int compare_sources(const void *a, const void *b, void *context) {
    const struct dependency *all = context, *first = &all[*(const uint32_t *)a],
                            *second = &all[*(const uint32_t *)b];
    int order = compare64(first->from, second->from);
    if (!order) order = compare64(first->from_ns, second->from_ns);
    return order ? order : compare64(first->to_ns, second->to_ns);
}

static bool index_dependencies(struct events *events) {
    vec_sort(&events->dependencies, compare_dependencies);
    if (!vec_reserve(&events->sources, events->dependencies.count)) return false;
    for (uint32_t id = 0; id < events->dependencies.count; id++)
        events->sources.at[events->sources.count++] = id;
    if (events->sources.count)
        qsort_r(events->sources.at, events->sources.count, sizeof(uint32_t), compare_sources,
                events->dependencies.at);
    vec_each (dependency, &events->dependencies) {
        if (dependency->stall_ns <= 0) continue;
        if (!vec_extend(&events->stalls, (size_t)dependency->to + 1)) return false;
        keyed_vec *stalls = &events->stalls.at[dependency->to];
        int64_t start_ns = dependency->to_ns - dependency->stall_ns;
        for (; stalls->count && vec_last(stalls).key > start_ns; stalls->count--)
            start_ns = min64(start_ns, (int64_t)vec_last(stalls).value);
        if (!vec_push(stalls, (struct keyed){dependency->to_ns, (uint64_t)start_ns})) return false;
    }
    return true;
}

bool events_index(struct events *events) {
    bool whole = index_dependencies(events);
    vec_each (marks, &events->marks) {
        if (sort_keyed(marks->at, marks->count)) continue;
        marks->count = 0;
        whole = false;
    }
    vec_each (counter, &events->counters)
        whole &= index_counter(counter);
    return whole;
}

bool events_copy(struct events *copy, const struct events *events) {
    copy->collective_count = events->collective_count;
    bool whole =
        vec_copy(&copy->messages, &events->messages) && vec_copy(&copy->unanswered, &events->unanswered) &&
        vec_copy(&copy->participations, &events->participations) && vec_copy(&copy->syncs, &events->syncs) &&
        vec_copy(&copy->dependencies, &events->dependencies) && vec_copy(&copy->marks, &events->marks) &&
        vec_copy(&copy->counters, &events->counters) && vec_copy(&copy->unrecorded, &events->unrecorded);
    for (size_t i = 0; i < copy->marks.count; i++)
        whole &= vec_copy(&copy->marks.at[i], &events->marks.at[i]);
    for (size_t i = 0; i < copy->counters.count; i++)
        whole &= vec_copy(&copy->counters.at[i].samples, &events->counters.at[i].samples);
    for (size_t i = 0; i < copy->unrecorded.count; i++)
        whole &= vec_copy(&copy->unrecorded.at[i], &events->unrecorded.at[i]);
    return whole;
}
