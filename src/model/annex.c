#include "model/annex.h"

#include <math.h>

#include "model/profile.h"

struct annex *annex_create(void) {
    struct annex *annex = calloc(1, sizeof *annex);
    if (annex) atomic_init(&annex->references, 1);
    return annex;
}

void annex_release(struct annex *annex) {
    if (!annex || atomic_fetch_sub(&annex->references, 1) != 1) return;
    vec_each (marks, &annex->marks)
        vec_free(marks);
    vec_each (counter, &annex->counters) {
        vec_free(&counter->samples);
        vec_free(&counter->peaks);
    }
    vec_free(&annex->messages);
    vec_free(&annex->strays);
    vec_free(&annex->unanswered);
    vec_free(&annex->attendances);
    vec_free(&annex->marks);
    vec_free(&annex->counters);
    vec_free(&annex->tallies);
    vec_free(&annex->files);
    profile_free(annex->profile);
    free(annex);
}

static bool settle_counter(struct counter *counter) {
    size_t count = counter->samples.count;
    _Static_assert(sizeof(struct sample) == sizeof(struct keyed), "a sample is a key and eight bytes");
    struct keyed *order = allocate(count, sizeof *order);
    if (order && count) memcpy(order, counter->samples.at, count * sizeof *order);
    bool sorted = order && sort_keyed(order, count) && vec_extend(&counter->peaks, count / COUNTER_STRIDE + 1);
    if (sorted && count) memcpy(counter->samples.at, order, count * sizeof *order);
    free(order);
    if (!sorted) counter->samples.count = 0;
    for (size_t i = 0; i < counter->samples.count; i++) {
        double value = counter->samples.at[i].value, *peak = &counter->peaks.at[i / COUNTER_STRIDE];
        *peak = i % COUNTER_STRIDE ? fmax(*peak, value) : value;
        counter->low = i ? fmin(counter->low, value) : value;
        counter->high = i ? fmax(counter->high, value) : value;
    }
    return sorted;
}

bool annex_settle(struct annex *annex) {
    bool settled = true;
    vec_each (marks, &annex->marks) {
        if (sort_keyed(marks->at, marks->count)) continue;
        marks->count = 0;
        settled = false;
    }
    vec_each (counter, &annex->counters)
        settled &= settle_counter(counter);
    return settled;
}

size_t counter_seek(const struct counter *counter, int64_t time_ns) {
    size_t low = 0;
    for (size_t end = counter->samples.count; low < end;) {
        size_t middle = low + (end - low) / 2;
        if (counter->samples.at[middle].time_ns < time_ns)
            low = middle + 1;
        else
            end = middle;
    }
    return low;
}

double counter_peak(const struct counter *counter, size_t first, size_t end) {
    double peak = -INFINITY;
    while (first < end) {
        bool whole = first % COUNTER_STRIDE == 0 && first + COUNTER_STRIDE <= end;
        double value = whole ? counter->peaks.at[first / COUNTER_STRIDE] : counter->samples.at[first].value;
        peak = value > peak ? value : peak;
        first += whole ? COUNTER_STRIDE : 1;
    }
    return peak;
}
