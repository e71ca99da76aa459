#include "model/facts/unrecorded.h"

#include "model/storage.h"

/* The group's stretches, from the first that ends after that stored time. */
static const struct span *stretches_after(const struct trace *trace, uint32_t group, int64_t time_ns,
                                          size_t *count) {
    const struct facts *facts = facts_of(trace);
    const span_vec *all = group < facts->unrecorded.count ? &facts->unrecorded.at[group] : &(span_vec){0};
    size_t first = FIRST_WHERE(i, 0, all->count, all->at[i].end_ns > time_ns);
    return (*count = all->count - first) ? all->at + first : NULL;
}

bool unrecorded_after(const struct trace *trace, uint32_t group, int64_t time_ns, struct span *stretch) {
    int64_t shift_ns = group_shift_ns(trace, group);
    size_t count;
    const struct span *next = stretches_after(trace, group, max64(time_ns, 0) - shift_ns, &count);
    if (!next) return false;
    *stretch = span_clip(span_shift(*next, shift_ns), trace_span(trace));
    return stretch->end_ns > time_ns && span_ns(*stretch);
}

int64_t unrecorded_ns(const struct trace *trace, uint32_t group, struct span window) {
    window = span_shift(span_clip(window, trace_span(trace)), -group_shift_ns(trace, group));
    size_t count;
    const struct span *stretches = stretches_after(trace, group, window.start_ns, &count);
    int64_t sum_ns = 0;
    for (size_t i = 0; i < count && stretches[i].start_ns < window.end_ns; i++)
        sum_ns += span_ns(span_clip(stretches[i], window));
    return sum_ns;
}
