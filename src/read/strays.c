#include "read/strays.h"

#include "base/text.h"
#include "base/units.h"

void strays_add(struct strays *strays, enum stray_type type, int64_t from, int64_t to, int64_t bytes,
                const char *cause) {
    int64_t key[] = {type, from, to, (intptr_t)cause};
    struct stray *stray = dict_value(&strays->keys, &strays->builder->annex->strays, key, sizeof key);
    if (!stray)
        builder_check(strays->builder, false);
    else
        *stray = (struct stray){type, from, to, stray->count + 1, sum64(stray->bytes, max64(bytes, 0)), cause};
}

void strays_end(struct strays *strays) {
    static const char *const WHAT[] = {"unmatched send", "unmatched receive", "request"};
    enum { LISTED = 12 };
    struct stray sums[LISTED + 1] = {[LISTED].cause = "various causes; see `laneview messages`"};
    vec_each (stray, &strays->builder->annex->strays) {
        struct stray *sum = sums;
        while (sum < sums + LISTED && sum->count && (sum->type != stray->type || sum->cause != stray->cause))
            sum++;
        if (sum < sums + LISTED)
            *sum = (struct stray){.type = stray->type, .count = sum->count, .cause = stray->cause};
        sum->count += stray->count;
    }
    for (const struct stray *sum = sums; sum <= sums + LISTED && sum->count; sum++)
        builder_warn(strays->builder, "%s %s%s%s: %s", format_count(sum->count).text,
                     sum == sums + LISTED ? "more unmatched request" : WHAT[sum->type], plural(sum->count),
                     sum->type == STRAY_PENDING ? " never completed" : "", sum->cause);
    dict_free(&strays->keys);
}
