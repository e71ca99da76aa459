/* summary.h - what is kept of a time slice when its graph is gone: arrays without pointers, which are taken out
 * in the order in which they were put in, perhaps by another process. Zero it to begin. */
#ifndef LANEVIEW_ANALYSIS_CAUSES_SUMMARY_H
#define LANEVIEW_ANALYSIS_CAUSES_SUMMARY_H

#include "base/vec.h"

struct summary {
    int64_vec words; /* each array is led by its size in bytes */
    size_t taken;
};

/* False when out of memory. */
#define summary_put(summary, items, count)                                                                     \
    summary_put_bytes(summary, items, (count) * sizeof(__typeof__(*(items))))

static inline bool summary_put_bytes(struct summary *summary, const void *bytes, size_t size) {
    size_t first = summary->words.count;
    if (!vec_extend(&summary->words, first + 1 + (size + 7) / 8)) return false;
    summary->words.at[first] = (int64_t)size;
    if (size) memcpy(summary->words.at + first + 1, bytes, size);
    return true;
}

/* The next array, and in `end` where that ends. */
static inline const void *summary_take_all(struct summary *summary, const void **end) {
    const int64_t *size = &summary->words.at[summary->taken];
    summary->taken += 1 + ((size_t)*size + 7) / 8;
    *end = (const char *)(size + 1) + *size;
    return size + 1;
}

/* One whose length is known. */
static inline const void *summary_take(struct summary *summary) {
    return summary_take_all(summary, &(const void *){NULL});
}

/* NOLINTBEGIN(bugprone-macro-parentheses): they are a type and a declarator */
#define summary_each(type, item, summary)                                                                      \
    for (const void *end_, *first_ = summary_take_all(summary, &end_); first_; first_ = NULL)                  \
        for (const type *item = first_; item != end_; item++)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
