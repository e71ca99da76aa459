/* examine.c - the third pass of a diagnosis: decides what kind of fault each of the largest candidates is, and
 * simulates its fix. The losses need nothing of that, so they are worked out beside it. */
#include "analysis/causes/examination.h"
#include "analysis/causes/losses.h"
#include "analysis/causes/workloads.h"

struct trials {
    struct examination *examination;
    size_t count; /* of the first candidates */
    struct losses losses;
};

struct slice_trials {
    const struct trials *trials;
    struct time_slice *slice;
    struct summary *summary;
    struct trial_gains gains;
    atomic_bool failed;
};

static bool has_few_runners(const struct candidate *candidate, const struct functions *functions) {
    int64_t runners = candidate->distribution.runners;
    return runners < 2 || (candidate->fix.type != FIX_EVEN_KERNELS && 2 * runners <= functions->threads);
}

static enum cause_type type_of(const struct candidate *candidate, const struct trace *trace) {
    static const enum cause_type OF_GAPS[GAP_TYPES] = {CAUSE_GAP, CAUSE_GAP, CAUSE_RUNTIME, CAUSE_GRANULARITY},
                                 OF_FIXES[] = {[FIX_UNLOCK] = CAUSE_LOCK,
                                               [FIX_HOST] = CAUSE_HOST,
                                               [FIX_WAKE] = CAUSE_SLEEP,
                                               [FIX_IO] = CAUSE_IO,
                                               [FIX_UNSYNC] = CAUSE_HOST,
                                               [FIX_YIELD] = CAUSE_RUNTIME,
                                               [FIX_TINY_GAPS] = CAUSE_GRANULARITY,
                                               [FIX_DELIVER] = CAUSE_TRANSFER,
                                               [FIX_NONE] = CAUSE_START_UP};
    if (candidate->fix.type == FIX_GAPS) return OF_GAPS[candidate->fix.kind];
    if (candidate->fix.type != FIX_DROP && candidate->fix.type != FIX_CALLS)
        return OF_FIXES[candidate->fix.type];
    struct meaning meaning = kind_meaning(trace, candidate->fix.kind);
    if (meaning.class == CLASS_COMMUNICATION || meaning.part == PART_COPY) return CAUSE_TRANSFER;
    return meaning.part == PART_LAUNCH ? CAUSE_HOST
           : meaning.part == PART_LOCK || meaning.part == PART_UNLOCK || meaning.part == PART_CONTENTION
               ? CAUSE_LOCK
               : CAUSE_RUNTIME;
}

/* Work that most threads run is evened out among them. Of work that few run, all take an equal part. The choice
 * goes by counts, so that no small change of the times makes a gain jump. */
static bool choose_fix(struct candidate *candidate, const struct functions *functions) {
    bool of_devices = candidate->fix.type == FIX_EVEN_KERNELS;
    if (!candidate_moves_work(candidate)) candidate->type = type_of(candidate, functions->trace);
    if (!candidate_moves_work(candidate) && candidate->fix.type != FIX_HOST) return true;
    if (!distribution_of(&candidate->distribution, functions->trace,
                         workload_of(functions, candidate->fix.kind), of_devices))
        return false;
    if (candidate->fix.type == FIX_EVEN_OUT &&
        (has_few_runners(candidate, functions) || candidate->fix.kind == NO_ID))
        candidate->fix.type = FIX_EVEN_AMONG_ALL;
    return true;
}

/* Whether it may gain more if the idle threads help with it. */
static bool is_worth_sharing(const struct candidate *candidate, const struct functions *functions,
                             int64_t gain_ns) {
    return candidate->fix.type == FIX_EVEN_AMONG_ALL && has_few_runners(candidate, functions) &&
           gain_ns < part_of_ns(candidate->potential_ns, 1 - NOTABLE_SHARE);
}

static int64_t try_fix(struct slice_trials *own, struct fix fix) {
    struct gain gain = {0};
    struct edit edit = {NULL};
    if (own->failed || !edit_start(&edit, &own->slice->graph) || !fix_apply(&fix, &own->slice->naming, &edit) ||
        !predict_gain(&own->slice->predictor, &edit, &gain))
        own->failed = true;
    edit_free(&edit);
    return gain.ns;
}

static void try_candidate(struct slice_trials *own, size_t index) {
    const struct candidate *candidate = &own->trials->examination->candidates.at[index];
    const struct functions *functions = own->slice->naming.functions;
    if (candidate->fix.type == FIX_NONE ||
        (candidate->fix.type == FIX_EVEN_KERNELS && has_few_runners(candidate, functions)))
        return;
    own->gains.fixes_ns[index] = try_fix(own, candidate->fix);
    if (is_worth_sharing(candidate, functions,
                         graph_is_slice(&own->slice->graph) ? 0 : own->gains.fixes_ns[index]))
        own->gains.shared_ns[index] = try_fix(own, (struct fix){FIX_SHARE, candidate->fix.kind});
}

static void try_hot_spot(struct slice_trials *own, size_t index) {
    const struct graph *graph = &own->slice->graph;
    struct gain gain = {0};
    struct edit edit;
    bool ok = edit_start(&edit, graph);
    for (uint32_t id = 0; ok && id < graph->contexts.count; id++)
        if (graph_owner(graph, id) == own->trials->examination->diagnosis->hot_spots.at[index].kind)
            edit.contexts[id].faster = 0.5;
    if (!ok || !predict_gain(&own->slice->predictor, &edit, &gain)) own->failed = true;
    own->gains.hot_spots_ns[index] = gain.ns;
    edit_free(&edit);
}

static void run_job(void *context, size_t job, unsigned worker) {
    (void)worker;
    struct slice_trials *own = context;
    if (own->failed) return;
    if (job > own->trials->count)
        try_hot_spot(own, job - own->trials->count - 1);
    else if (job)
        try_candidate(own, job - 1);
    else if (!findings_summarise(&own->slice->graph, own->slice->predictor.cancel, own->summary))
        own->failed = true;
}

static bool summarise(void *context, struct time_slice *slice, struct summary *summary) {
    const struct trials *trials = context;
    struct slice_trials own = {trials, slice, summary};
    parallel_for(1 + trials->count + trials->examination->diagnosis->hot_spots.count,
                 graph_job_count(&slice->graph), run_job, &own);
    own.gains.circular = slice->predictor.circular;
    return !own.failed && summary_put(summary, &own.gains, 1);
}

static bool merge(void *context, struct summary *summary) {
    struct trials *trials = context;
    return losses_merge(&trials->losses, summary) &&
           vec_push(&trials->examination->gains, *(const struct trial_gains *)summary_take(summary));
}

/* Work is serial if few run it, or if they only take turns with it, as in a chain. */
static void take_gain(struct candidate *candidate, const struct examination *examination) {
    const struct functions *functions = &examination->diagnosis->functions;
    int64_t gain_ns = 0, shared_ns = 0;
    vec_each (gains, &examination->gains) {
        gain_ns = sum64(gain_ns, gains->fixes_ns[candidate->trial]);
        shared_ns = sum64(shared_ns, gains->shared_ns[candidate->trial]);
    }
    candidate->gain = (struct gain){gain_ns, gain_ns, gain_ns};
    if (!candidate_moves_work(candidate)) return;
    bool uneven = candidate->fix.type == FIX_EVEN_KERNELS || 2 * candidate->meeting_ns > candidate->path_ns ||
                  candidate_is_uneven(candidate);
    candidate->type = uneven && !has_few_runners(candidate, functions) ? CAUSE_IMBALANCE : CAUSE_SERIAL;
    if (!is_worth_sharing(candidate, functions, gain_ns) || shared_ns <= gain_ns) return;
    candidate->fix.type = FIX_SHARE;
    candidate->gain = (struct gain){shared_ns, shared_ns, shared_ns};
}

/* Faults that hide each other, or a thread that is slow in everything, show only when all work is moved at
 * once. That is a cause if it gains twice what the single functions do. */
static void weigh_all_work(candidate_vec *candidates, int64_t least_ns) {
    int64_t singly_ns = 0;
    vec_each (each, candidates)
        if ((candidate_moves_work(each) || each->fix.type == FIX_UNLOCK) && each->fix.kind != NO_ID &&
            each->gain.ns >= least_ns)
            singly_ns += each->gain.ns;
    vec_each (all, candidates)
        if (candidate_moves_work(all) && all->fix.kind == NO_ID &&
            all->gain.ns < 2 * max64(singly_ns, least_ns))
            all->gain = (struct gain){0};
}

static int compare_gains(const void *a, const void *b) {
    const struct candidate *first = a, *second = b;
    return first->gain.ns != second->gain.ns ? compare64(second->gain.ns, first->gain.ns)
                                             : candidates_compare_potentials(a, b);
}

static int compare_hot_spots(const void *a, const void *b) {
    const struct hot_spot *first = a, *second = b;
    return first->gain_ns != second->gain_ns ? compare64(second->gain_ns, first->gain_ns)
                                             : strcmp(first->subject.name, second->subject.name);
}

/* A function matters by its time on the path; or, where the cores are full, by its time on any. */
static bool choose_hot_spots(struct diagnosis *diagnosis) {
    const struct trace *trace = diagnosis->trace;
    int64_t cores = diagnosis->census.cores;
    for (uint32_t kind = 0; kind < trace->kinds.count; kind++) {
        const struct function_times *times = &diagnosis->functions.times[kind];
        int64_t half_ns = max64(times->path_ns, cores ? times->total_ns / cores : 0) / 2;
        if (half_ns >= diagnosis_least_gain_ns(diagnosis) / 2 && half_ns &&
            kind_meaning(trace, kind).class == CLASS_WORK &&
            !vec_push(&diagnosis->hot_spots, (struct hot_spot){{trace->kinds.at[kind].name}, kind, half_ns}))
            return false;
    }
    vec_sort(&diagnosis->hot_spots, compare_hot_spots);
    diagnosis->hot_spots.count = min_size(diagnosis->hot_spots.count, MOST_HOT_SPOTS);
    return true;
}

static void rank_hot_spots(const struct examination *examination) {
    struct diagnosis *diagnosis = examination->diagnosis;
    vec_each (spot, &diagnosis->hot_spots) {
        spot->gain_ns = 0;
        vec_each (gains, &examination->gains)
            spot->gain_ns = sum64(spot->gain_ns, gains->hot_spots_ns[spot - diagnosis->hot_spots.at]);
    }
    vec_sort(&diagnosis->hot_spots, compare_hot_spots);
    while (diagnosis->hot_spots.count && vec_last(&diagnosis->hot_spots).gain_ns <= 0)
        diagnosis->hot_spots.count--;
}

bool examination_simulate(struct examination *examination) {
    struct diagnosis *diagnosis = examination->diagnosis;
    candidate_vec *candidates = &examination->candidates;
    int64_t least_ns = diagnosis_least_gain_ns(diagnosis), circular = 0;
    struct trials trials = {examination,
                            FIRST_WHERE(i, 0, min_size(candidates->count, MOST_CANDIDATES),
                                        candidates->at[i].potential_ns < least_ns),
                            {diagnosis->trace}};
    bool ok = choose_hot_spots(diagnosis);
    for (uint32_t i = 0; ok && i < trials.count; i++) {
        candidates->at[i].trial = i;
        ok = choose_fix(&candidates->at[i], &diagnosis->functions);
    }
    ok = ok && slices_run(&diagnosis->slices, (struct slice_pass){summarise, merge, &trials}) &&
         findings_rank(&diagnosis->findings, &trials.losses, examination->totals, &diagnosis->slices);
    losses_free(&trials.losses);
    if (!ok) return false;
    for (size_t i = 0; i < trials.count; i++)
        take_gain(&candidates->at[i], examination);
    weigh_all_work(candidates, least_ns);
    vec_sort(candidates, compare_gains);
    rank_hot_spots(examination);
    vec_each (gains, &examination->gains)
        circular += gains->circular;
    diagnosis->census.circular = max64(diagnosis->census.circular, circular);
    return true;
}
