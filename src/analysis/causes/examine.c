/* examine.c - decides what kind of fault a candidate is, and simulates its fix. */
#include "analysis/causes/candidates.h"

static struct gain try_fix(struct candidate *candidate, enum fix_type type, const struct functions *functions,
                           struct predictor *predictor) {
    struct fix fix = {type, candidate->fix.kind};
    struct gain gain = {0};
    struct edit edit;
    candidate->failed |= !edit_start(&edit, predictor->graph) || !fix_apply(&fix, functions, &edit) ||
                         !predict_gain(predictor, &edit, &gain);
    edit_free(&edit);
    return gain;
}

static void measure(struct candidate *candidate, const struct functions *functions, const struct graph *graph) {
    struct edit edit;
    bool *named = contexts_named(functions, graph, candidate->fix.kind);
    candidate->failed |=
        !edit_start(&edit, graph) || !named ||
        !edit_measure(&edit, named, candidate->fix.type == FIX_EVEN_KERNELS, &candidate->distribution);
    edit_free(&edit);
    free(named);
}

/* Work that most threads run is evened out among them; it is serial if they only take turns with it, as in a
 * chain. So is work that few run: then all take an equal part, or the idle ones help with it, whichever gains
 * more. The choice goes by counts, so that no small change of the times makes a gain jump. */
static void examine_work(struct candidate *candidate, const struct functions *functions,
                         struct predictor *predictor) {
    bool of_devices = candidate->fix.type == FIX_EVEN_KERNELS;
    measure(candidate, functions, predictor->graph);
    int64_t runners = candidate->distribution.runners;
    bool few = runners < 2 || (!of_devices && 2 * runners <= functions->threads);
    if (of_devices && few) return;
    if (few || (!of_devices && candidate->fix.kind == NO_ID)) candidate->fix.type = FIX_EVEN_AMONG_ALL;
    candidate->gain = try_fix(candidate, candidate->fix.type, functions, predictor);
    bool uneven =
        of_devices || 2 * candidate->meeting_ns > candidate->path_ns || candidate_is_uneven(candidate);
    candidate->type = uneven && !few ? CAUSE_IMBALANCE : CAUSE_SERIAL;
    if (!few || candidate->gain.ns >= part_of_ns(candidate->potential_ns, 1 - NOTABLE_SHARE)) return;
    struct gain shared = try_fix(candidate, FIX_SHARE, functions, predictor);
    if (shared.ns > candidate->gain.ns) candidate->fix.type = FIX_SHARE, candidate->gain = shared;
}

static enum cause_type type_of(const struct candidate *candidate, const struct graph *graph) {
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
    struct meaning meaning = kind_meaning(graph->trace, candidate->fix.kind);
    if (meaning.class == CLASS_COMMUNICATION || meaning.part == PART_COPY) return CAUSE_TRANSFER;
    return meaning.part == PART_LAUNCH ? CAUSE_HOST
           : meaning.part == PART_LOCK || meaning.part == PART_UNLOCK || meaning.part == PART_CONTENTION
               ? CAUSE_LOCK
               : CAUSE_RUNTIME;
}

void candidate_examine(struct candidate *candidate, const struct functions *functions,
                       struct predictor *predictor) {
    if (candidate_moves_work(candidate)) {
        examine_work(candidate, functions, predictor);
        return;
    }
    candidate->type = type_of(candidate, predictor->graph);
    if (candidate->fix.type == FIX_HOST) measure(candidate, functions, predictor->graph);
    if (candidate->fix.type != FIX_NONE)
        candidate->gain = try_fix(candidate, candidate->fix.type, functions, predictor);
}
