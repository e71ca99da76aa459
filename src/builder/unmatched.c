#include "builder/unmatched.h"

#include "base/text.h"
#include "base/units.h"
#include "builder/sharing.h"

static void add_entry(struct unmatched_set *set, struct unmatched more) {
    int64_t key[] = {more.type, more.from, more.to, (intptr_t)more.cause};
    struct unmatched *entry = vec_reserve(&set->whens, set->whens.count + 1)
                                  ? dict_value(&set->keys, &set->builder->trace->unmatched, key, sizeof key)
                                  : NULL;
    if (!builder_check(set->builder, entry)) return;
    if (!entry->count) set->whens.at[set->whens.count++] = set->when;
    int64_t *when = &set->whens.at[entry - set->builder->trace->unmatched.at];
    *when = min64(*when, set->when);
    more.count += entry->count;
    more.bytes = sum64(entry->bytes, more.bytes);
    *entry = more;
}

void unmatched_add(struct unmatched_set *set, enum unmatched_type type, int64_t from, int64_t to, int64_t bytes,
                   const char *cause) {
    add_entry(set, (struct unmatched){type, from, to, 1, max64(bytes, 0), cause});
}

struct dated {
    int64_t when;
    struct unmatched entry;
    char cause[104];
};

static int compare_dated(const void *a, const void *b) {
    const struct dated *first = a, *second = b;
    int order = compare64(first->when, second->when);
    if (!order) order = compare64(first->entry.from, second->entry.from);
    if (!order) order = compare64(first->entry.to, second->entry.to);
    if (!order) order = compare64(first->entry.type, second->entry.type);
    return order ? order : strcmp(first->cause, second->cause);
}

static void put_in_order(struct unmatched_set *set) {
    struct builder *builder = set->builder;
    VEC(struct dated) all = {0};
    if (!builder_check(builder, vec_extend(&all, set->whens.count))) return;
    for (size_t i = 0; i < all.count; i++) {
        all.at[i].when = set->whens.at[i];
        all.at[i].entry = builder->trace->unmatched.at[i];
        snprintf(all.at[i].cause, sizeof all.at[i].cause, "%s", all.at[i].entry.cause);
    }
    SHARE_WITH_FIRST(builder, &all);
    vec_sort(&all, compare_dated);
    dict_free(&set->keys);
    builder->trace->unmatched.count = set->whens.count = 0;
    vec_each (dated, &all) {
        dated->entry.cause = builder_text(builder, "%s", dated->cause);
        add_entry(set, dated->entry);
    }
    vec_free(&all);
}

void unmatched_end(struct unmatched_set *set) {
    static const char *const WHAT[] = {"unmatched send", "unmatched receive", "request"};
    enum { LISTED = 12 };
    struct unmatched sums[LISTED + 1] = {[LISTED].cause = "various causes; see `laneview messages`"};
    put_in_order(set);
    vec_each (entry, &set->builder->trace->unmatched) {
        struct unmatched *sum = sums;
        while (sum < sums + LISTED && sum->count && (sum->type != entry->type || sum->cause != entry->cause))
            sum++;
        if (sum < sums + LISTED)
            *sum = (struct unmatched){.type = entry->type, .count = sum->count, .cause = entry->cause};
        sum->count += entry->count;
    }
    if (set->builder->growing && sums->count)
        builder_note(set->builder, "some requests have no partner so far; `laneview messages` lists them");
    for (const struct unmatched *sum = sums; sum <= sums + LISTED && sum->count && !set->builder->growing;
         sum++)
        (set->routine && !strcmp(sum->cause, set->routine) ? builder_note : builder_warn)(
            set->builder, "%s %s%s%s: %s", format_count(sum->count).text,
            sum == sums + LISTED ? "more unmatched request" : WHAT[sum->type], plural(sum->count),
            sum->type == UNMATCHED_PENDING ? " never completed" : "", sum->cause);
    dict_free(&set->keys);
    vec_free(&set->whens);
}
