#include "analysis/totals/by_argument.h"

#include "model/intervals/arguments.h"
#include "model/intervals/listing.h"

struct counting {
    struct value_totals *totals;
    const char *key;
    struct item item;
    struct span range;
    bool failed;
};

static void count(void *context, struct argument argument) {
    struct counting *counting = context;
    struct value_totals *totals = counting->totals;
    if (!argument_is_named(argument, counting->key)) return;
    struct value_total *total =
        dict_value(&totals->values, &totals->list, argument.value, strlen(argument.value));
    if ((counting->failed |= !total)) return;
    if (!total->count++) total->kind = counting->item.kind;
    total->mixed |= total->kind != counting->item.kind;
    total->total_ns = sum64(total->total_ns, span_ns(span_clip(counting->item.span, counting->range)));
}

static int compare_totals(const void *a, const void *b) {
    const struct value_total *first = a, *second = b;
    return first->total_ns != second->total_ns ? compare64(second->total_ns, first->total_ns)
                                               : strcmp(first->value, second->value);
}

bool value_totals_compute(struct value_totals *totals, const struct trace *trace, struct span range,
                          const char *key) {
    *totals = (struct value_totals){{0}};
    struct counting counting = {totals, key, .range = range};
    struct listing listing;
    enum role role = trace_main_role(trace);
    counting.failed = !listing_start(&listing, trace, range);
    while (!counting.failed && listing_next(&listing, &counting.item))
        if (trace->lanes.at[counting.item.lane].role == role)
            arguments_visit(trace, &counting.item, count, &counting);
    listing_end(&listing);
    for (uint32_t id = 0; id < totals->list.count; id++)
        totals->list.at[id].value = id < totals->values.count ? dict_key(&totals->values, id) : "";
    vec_sort(&totals->list, compare_totals);
    return !counting.failed;
}

void value_totals_free(struct value_totals *totals) {
    vec_free(&totals->list);
    dict_free(&totals->values);
}
