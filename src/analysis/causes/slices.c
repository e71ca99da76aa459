#include "analysis/causes/slices.h"

#include "base/communicator.h"

enum {
    MOST_UNCUT_WAITS = 1 << 20, /* a graph of 300 MB is quicker to keep than to build again */
    SLICE_WAITS = 1 << 16,      /* such a graph stays in the cache, and in pages that the heap already has */
    ROUND_WAITS = 1 << 22,      /* a loader summarises about so many before all merge them */
};

/* A last barrier is a shutdown only in a run that has a start-up, which only the first slice can tell. */
static bool pass_on_start_up(struct slices *slices) {
    struct graph first;
    bool ok = graph_build_in(&first, slices->trace, slices->scopes.at, slices->options.cancel);
    vec_last(&slices->scopes).started_up = first.steady.start_ns > first.range.start_ns;
    graph_free(&first);
    return ok;
}

static void free_slice(struct time_slice *slice) {
    if (!slice) return;
    path_candidates_free(&slice->candidates);
    naming_free(&slice->naming);
    path_free(&slice->path);
    graph_free(&slice->graph);
    free(slice);
}

void slices_free(struct slices *slices) {
    free_slice(slices->whole);
    slices->whole = NULL;
    scopes_free(&slices->scopes);
}

static bool give_names(const struct slices *slices, struct time_slice *slice) {
    return !slices->functions || slice->naming.functions ||
           naming_make(&slice->naming, slices->functions, &slice->graph);
}

static struct time_slice *new_slice(const struct slices *slices, size_t index) {
    struct time_slice *slice = allocate(1, sizeof *slice);
    if (!slice) return NULL;
    slice->index = index;
    slice->predictor.graph = &slice->graph;
    slice->predictor.cancel = slices->options.cancel;
    return slice;
}

static struct time_slice *build(const struct slices *slices, struct scope scope, size_t index) {
    struct time_slice *slice = new_slice(slices, index);
    if (slice && graph_build_in(&slice->graph, slices->trace, &scope, slices->options.cancel) &&
        (slices->options.without_paths || path_compute(&slice->path, &slice->graph)) &&
        give_names(slices, slice))
        return slice;
    free_slice(slice);
    return NULL;
}

/* A graph that cannot be divided is left to the first loader. */
static bool divide(struct slices *slices) {
    struct time_slice *slice = slices->whole = new_slice(slices, 0);
    if (!slice || !graph_build_divided(&slice->graph, slices->trace, slices->scopes.at->whole,
                                       slices->options.communicator))
        return false;
    if (slice->graph.communicator) return path_compute(&slice->path, &slice->graph);
    free_slice(slice);
    slices->whole = NULL;
    return true;
}

static bool is_divided(const struct slices *slices) {
    return slices->whole && slices->whole->graph.communicator;
}

bool slices_plan(struct slices *slices, const struct trace *trace, const struct totals *totals,
                 struct slice_options options) {
    *slices = (struct slices){trace, options, .waits = count_waits(trace, totals)};
    int64_t each = options.waits ? options.waits
                                 : max64(SLICE_WAITS, (int64_t)(trace->kinds.count + trace->lanes.count)),
            wanted = options.waits || slices->waits > MOST_UNCUT_WAITS ? slices->waits / each : 1;
    if (!scopes_cut(&slices->scopes, trace, totals, wanted)) return false;
    if (slices->scopes.count > 1) return pass_on_start_up(slices);
    return !options.communicator || options.communicator->size == 1 || divide(slices);
}

bool slices_build_whole(struct slices *slices) {
    if (!slices->whole)
        slices->whole = build(slices, scope_of_range(slices->trace, slices->scopes.at->whole), 0);
    return slices->whole && give_names(slices, slices->whole);
}

static struct time_slice *open_slice(struct slices *slices, size_t index, unsigned workers) {
    if (slices->scopes.count == 1) return slices_build_whole(slices) ? slices->whole : NULL;
    struct scope scope = slices->scopes.at[index];
    scope.workers = workers;
    return build(slices, scope, index);
}

bool slices_give_words(const struct slices *slices) {
    return is_divided(slices) || !communicator_loader(slices->options.communicator);
}

struct time_slice *slices_open(struct slices *slices, int64_t time_ns) {
    return open_slice(slices,
                      FIRST_WHERE(i, 0, slices->scopes.count - 1, slices->scopes.at[i].range.end_ns > time_ns),
                      trace_workers(slices->trace));
}

void slices_close(const struct slices *slices, struct time_slice *slice) {
    if (slice != slices->whole) free_slice(slice);
}

struct round {
    struct slices *slices;
    struct slice_pass pass;
    size_t first;
    unsigned workers; /* for each slice */
    struct summary *summaries;
    atomic_bool failed;
};

static void summarise(void *context, size_t index, unsigned worker) {
    (void)worker;
    struct round *round = context;
    struct time_slice *slice =
        round->failed ? NULL : open_slice(round->slices, round->first + index, round->workers);
    if (!slice || !round->pass.summarise(round->pass.context, slice, &round->summaries[index]))
        round->failed = true;
    slices_close(round->slices, slice);
}

/* The summaries of so many slices from the round's first on, one after the other. */
static bool summarise_all(struct round *round, size_t count, struct summary *all) {
    unsigned cores = trace_workers(round->slices->trace);
    if (!(round->summaries = allocate(count, sizeof *round->summaries))) return false;
    round->workers = (unsigned)max_size(cores / max_size(count, 1), 1);
    parallel_for(count, cores, summarise, round);
    bool ok = !round->failed && !cancelled(round->slices->options.cancel);
    if (count) *all = round->summaries[0];
    for (struct summary *each = round->summaries + 1; each < round->summaries + count; each++) {
        ok = ok && vec_append(&all->words, each->words.at, each->words.count);
        vec_free(&each->words);
    }
    free(round->summaries);
    return ok;
}

/* A loader that has failed says so after the pass, in place of the call that the others then wait in. */
static bool share_summaries(struct communicator *communicator, struct summary *all) {
    size_t size;
    int64_t *words = communicator_send_to_all(
        communicator, (struct slice){(const char *)all->words.at, all->words.count * sizeof *words}, &size);
    free(all->words.at);
    all->words = (int64_vec){words, words ? size / sizeof *words : 0};
    return words;
}

bool slices_run(struct slices *slices, struct slice_pass pass) {
    struct communicator *communicator = is_divided(slices) ? NULL : slices->options.communicator;
    size_t count = slices->scopes.count, loaders = communicator ? communicator->size : 1,
           most = max_size(ROUND_WAITS * count / (size_t)(slices->waits + 1), 1);
    bool ok = true;
    for (size_t done = 0, end; ok && done < count; done = end) {
        size_t each = min_size(most, (count - done + loaders - 1) / loaders);
        end = min_size(done + each * loaders, count);
        struct round round = {slices, pass, min_size(done + each * communicator_loader(communicator), end)};
        struct summary all = {.taken = 0};
        ok = summarise_all(&round, min_size(each, end - round.first), &all) &&
             (!communicator || share_summaries(communicator, &all));
        for (size_t index = done; ok && index < end; index++)
            ok = pass.merge(pass.context, &all);
        vec_free(&all.words);
    }
    return ok;
}
