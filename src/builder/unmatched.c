#include "builder/unmatched.h"

#include "base/text.h"
#include "base/units.h"

void unmatched_add(struct unmatched_set *set, enum unmatched_type type, int64_t from, int64_t to, int64_t bytes,
                   const char *cause) {
    int64_t key[] = {type, from, to, (intptr_t)cause};
    struct unmatched *entry = dict_value(&set->keys, &set->builder->trace->unmatched, key, sizeof key);
    if (!entry)
        builder_check(set->builder, false);
    else
        *entry =
            (struct unmatched){type, from, to, entry->count + 1, sum64(entry->bytes, max64(bytes, 0)), cause};
}

void unmatched_end(struct unmatched_set *set) {
    static const char *const WHAT[] = {"unmatched send", "unmatched receive", "request"};
    enum { LISTED = 12 };
    struct unmatched sums[LISTED + 1] = {[LISTED].cause = "various causes; see `laneview messages`"};
    vec_each (entry, &set->builder->trace->unmatched) {
        struct unmatched *sum = sums;
        while (sum < sums + LISTED && sum->count && (sum->type != entry->type || sum->cause != entry->cause))
            sum++;
        if (sum < sums + LISTED)
            *sum = (struct unmatched){.type = entry->type, .count = sum->count, .cause = entry->cause};
        sum->count += entry->count;
    }
    for (const struct unmatched *sum = sums; sum <= sums + LISTED && sum->count; sum++)
        (sum->cause == set->routine ? builder_note : builder_warn)(
            set->builder, "%s %s%s%s: %s", format_count(sum->count).text,
            sum == sums + LISTED ? "more unmatched request" : WHAT[sum->type], plural(sum->count),
            sum->type == UNMATCHED_PENDING ? " never completed" : "", sum->cause);
    dict_free(&set->keys);
}
