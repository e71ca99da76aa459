/* A series is one device's kernels of one name and process group. Each is matched with the first series of that
 * name and group: by order, if some offset of the clocks makes every such pair overlap; or else by the moments
 * at which they end, at the offset under which most of those coincide. */
#include "read/chrome/producers/collectives.h"
#include <stdio.h>

enum { TOGETHER_NS = 1000000, DRIFT_NS = 100000, FURTHEST_SHIFT = 16 };

static int limited(struct slice text) {
    return (int)min_size(text.size, CHROME_ID_BYTES);
}

/* A send and its receive are a family of their own, named by their two ranks. */
static struct label pair_of(const struct chrome *chrome, struct slice args) {
    struct slice operation = json_member(args, "Collective name");
    bool sends = slice_is(operation, "\"send\"");
    int64_t own = chrome->progress.rank, peer;
    if ((!sends && !slice_is(operation, "\"recv\"")) || own < 0 ||
        !json_number(json_member(args, sends ? "Dst Rank" : "Src Rank"), 0, &peer))
        return (struct label){""};
    return label_printf("%lld %lld", (long long)(sends ? own : peer), (long long)(sends ? peer : own));
}

void collectives_note(struct chrome *chrome, uint32_t lane, struct slice args, struct interval interval) {
    struct meaning meaning = kind_meaning(chrome->builder->trace, interval.kind);
    if (meaning.class != CLASS_COMMUNICATION || !meaning_blocks(meaning)) return;
    /* Its key is a string that means the same to every loader. */
    struct slice name = json_member(args, "Process Group Name"),
                 ranks = json_member(args, "Process Group Ranks");
    struct label pair = pair_of(chrome, args);
    char key[3 * CHROME_ID_BYTES + 8];
    snprintf(key, sizeof key, "%.*s\n%.*s\n%.*s", CHROME_ID_BYTES,
             *pair.text ? pair.text : chrome->builder->trace->kinds.at[interval.kind].name, limited(name),
             name.at ? name.at : "", limited(ranks), ranks.at ? ranks.at : "");
    struct collective_kernel kernel = {interval.span, dict_add(&chrome->family_ids, key, strlen(key)),
                                       chrome->file, lane, NO_ID};
    kernel.flow = *pair.text ? FLOW_UNKNOWN : flow_of_part(meaning.part);
    builder_check(chrome->builder, kernel.family != NO_ID && vec_push(&chrome->kernels, kernel));
}

struct series {
    struct collective_kernel *at;
    size_t count;
};

static int compare_kernels(const void *a, const void *b) {
    const struct collective_kernel *first = a, *second = b;
    int order = compare64(first->family, second->family);
    if (!order) order = compare64(first->participant, second->participant);
    return order ? order : compare64(first->span.end_ns, second->span.end_ns);
}

static bool match_by_order(struct series first, struct series other) {
    struct span offsets = {INT64_MIN, INT64_MAX};
    if (first.count != other.count) return false;
    for (size_t i = 0; first.at->flow == FLOW_ALL_TO_ALL && i < first.count; i++) {
        offsets.start_ns =
            max64(offsets.start_ns, first.at[i].span.start_ns - other.at[i].span.end_ns - DRIFT_NS);
        offsets.end_ns = min64(offsets.end_ns, first.at[i].span.end_ns - other.at[i].span.start_ns + DRIFT_NS);
    }
    if (!span_exists(offsets) || (first.count == 1 && !span_holds(offsets, 0))) return false;
    for (size_t i = 0; i < first.count; i++)
        other.at[i].operation = first.at[i].operation;
    return true;
}

/* Returns how many pairs overlap and end together. */
static size_t match_by_ends(struct series first, struct series other, int64_t offset_ns, bool keep) {
    size_t pairs = 0;
    for (size_t i = 0, j = 0; i < first.count && j < other.count;) {
        struct span a = first.at[i].span, b = span_shift(other.at[j].span, offset_ns);
        if (llabs(a.end_ns - b.end_ns) > TOGETHER_NS ||
            max64(a.start_ns, b.start_ns) > min64(a.end_ns, b.end_ns)) {
            ++*(a.end_ns < b.end_ns ? &i : &j);
            continue;
        }
        if (keep) other.at[j].operation = first.at[i].operation;
        pairs++, i++, j++;
    }
    return pairs;
}

/* Steps repeat, so an offset of a whole step may fit too: the clocks are believed unless another offset does
 * far better. */
static int64_t best_offset_ns(struct series first, struct series other) {
    size_t middle = other.count / 2, least = min_size(first.count, other.count) / 2,
           best = 2 * match_by_ends(first, other, 0, false);
    int64_t best_ns = 0;
    for (size_t i = middle - min_size(middle, FURTHEST_SHIFT);
         i < min_size(first.count, middle + FURTHEST_SHIFT); i++) {
        int64_t offset_ns = first.at[i].span.end_ns - other.at[middle].span.end_ns;
        size_t pairs = match_by_ends(first, other, offset_ns, false);
        if (pairs <= best || pairs <= least || pairs < 3) continue;
        best = pairs;
        best_ns = offset_ns;
    }
    return best_ns;
}

/* The first loader matches all. */
static void gather(struct chrome *chrome) {
    struct builder *builder = chrome->builder;
    uint32_t families_before = (uint32_t)share_sum_before(builder, chrome->family_ids.count);
    char_vec keys = {0};
    id_vec families = {0};
    for (uint32_t id = 0; id < chrome->family_ids.count; id++) {
        const char *key = dict_key(&chrome->family_ids, id);
        builder_check(builder, vec_append(&keys, key, strlen(key) + 1));
    }
    vec_each (kernel, &chrome->kernels)
        kernel->family += families_before;
    SHARE_WITH_FIRST(builder, &keys);
    SHARE_WITH_FIRST(builder, &chrome->kernels);
    for (size_t at = 0; at < keys.count; at += strlen(keys.at + at) + 1) {
        uint32_t family = dict_add(&chrome->family_ids, keys.at + at, strlen(keys.at + at));
        builder_check(builder, family != NO_ID && vec_push(&families, family));
    }
    if (builder->stopped || !families.count) chrome->kernels.count = 0;
    vec_each (kernel, &chrome->kernels)
        kernel->family = families.at[kernel->family];
    vec_free(&keys);
    vec_free(&families);
}

/* Keeps those that the trace has, in common time. A rank with several devices has a participant for each. */
static void prepare(struct chrome *chrome) {
    const struct trace *trace = chrome->builder->trace;
    size_t kept = 0;
    vec_each (kernel, &chrome->kernels) {
        if (kernel->participant >= chrome->files.count ||
            !span_holds(chrome->files.at[kernel->participant].span, kernel->span.start_ns))
            continue;
        uint32_t group = trace->lanes.at[kernel->lane].group;
        kernel->participant = shared_group(chrome->builder, group);
        kernel->lane = shared_lane(chrome->builder, kernel->lane);
        kernel->offset_ns = trace->groups.at[group].offset_ns;
        kernel->span = span_shift(kernel->span, kernel->offset_ns);
        chrome->kernels.at[kept++] = *kernel;
    }
    chrome->kernels.count = kept;
    if (chrome->builder->share) gather(chrome);
    vec_sort(&chrome->kernels, compare_kernels);
}

void collectives_match(struct chrome *chrome) {
    struct series first = {NULL, 0};
    uint32_t operations = 0;
    prepare(chrome);
    for (size_t start = 0, end = 0; start < chrome->kernels.count; start = end) {
        struct collective_kernel *all = chrome->kernels.at;
        while (end < chrome->kernels.count && all[end].family == all[start].family &&
               all[end].participant == all[start].participant)
            end++;
        struct series series = {all + start, end - start};
        if (!first.count || first.at->family != series.at->family)
            first = series;
        else if (!match_by_order(first, series))
            match_by_ends(first, series, best_offset_ns(first, series), true);
        for (struct collective_kernel *kernel = series.at; kernel < all + end; kernel++) {
            if (kernel->operation == NO_ID) kernel->operation = operations++;
            builder_edge(chrome->builder,
                         (struct edge){EDGE_COLLECTIVE,
                                       edge_end(kernel->lane, kernel->span.start_ns - kernel->offset_ns),
                                       edge_end(kernel->lane, kernel->span.end_ns - kernel->offset_ns),
                                       .operation = kernel->operation, .flow = kernel->flow, .blocking = true,
                                       .inferred = true});
        }
    }
}
