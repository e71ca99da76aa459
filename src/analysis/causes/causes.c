#include "analysis/causes/causes.h"

#include "analysis/causes/candidates.h"
#include "analysis/graph/activity.h"
#include "model/intervals/intervals.h"

const char *const CAUSE_NAMES[CAUSE_TYPES] = {"imbalance", "serial",   "lock",   "sleep",
                                              "io",        "transfer", "host",   "granularity",
                                              "runtime",   "gap",      "startup"};

enum { MOST_CAUSES = 10, MOST_LANES = 8, MOST_HOT_SPOTS = 4 }; /* that are listed */

struct examining {
    struct diagnosis *diagnosis;
    const struct totals *totals;
    candidate_vec candidates;
    const struct candidate *listed[MOST_CAUSES + 1]; /* for each cause */
    struct predictor predictor;
    atomic_bool failed;
};

static struct subject subject_of(const struct graph *graph, uint32_t id, const struct source_lines *lines) {
    const struct kind *kind = &graph->trace->kinds.at[id];
    return (struct subject){kind->name, kind_is_unnamed(kind) ? kind->module : kind_label(graph->trace, id),
                            kind->file, source_lines_heaviest(lines, kind)};
}

static int64_t least_gain_ns(const struct diagnosis *diagnosis) {
    return max64(part_of_ns(diagnosis->steady_ns, NOTABLE_SHARE), 1);
}

static int compare_potentials(const void *a, const void *b) {
    const struct candidate *first = a, *second = b;
    int order = compare64(second->potential_ns, first->potential_ns);
    if (!order) order = compare64(first->fix.type, second->fix.type);
    return order ? order : compare64(first->longest_span.start_ns, second->longest_span.start_ns);
}

static int compare_gains(const void *a, const void *b) {
    const struct candidate *first = a, *second = b;
    return first->gain.ns != second->gain.ns ? compare64(second->gain.ns, first->gain.ns)
                                             : compare_potentials(a, b);
}

static void examine(void *context, size_t index, unsigned worker) {
    (void)worker;
    struct examining *examining = context;
    struct candidate *candidate = &examining->candidates.at[index];
    candidate_examine(candidate, &examining->diagnosis->functions, &examining->predictor);
    if (candidate->failed) examining->failed = true;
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

static void find_range(void *context, size_t index, unsigned worker) {
    (void)worker;
    struct examining *examining = context;
    struct candidate *candidate = &examining->candidates.at[index];
    const struct graph *graph = examining->diagnosis->graph;
    struct edit edit = {NULL};
    bool certain = !graph->open && candidate->type != CAUSE_GAP && candidate->type != CAUSE_TRANSFER;
    if (!certain &&
        !(edit_start(&edit, graph) && fix_apply(&candidate->fix, &examining->diagnosis->functions, &edit) &&
          predict_range(&examining->predictor, &edit, &candidate->gain)))
        examining->failed = true;
    if (candidate->fix.type == FIX_CALLS && candidate->type == CAUSE_TRANSFER && graph->trace->absent_ranks)
        candidate->gain.low_ns = 0, candidate->gain.doubt = DOUBT_ABSENT_RANKS;
    if (candidate_is_unexplained(candidate, graph->trace))
        candidate->gain.low_ns = 0, candidate->gain.doubt = DOUBT_GAP;
    edit_free(&edit);
}

static int compare_lane_times(const void *a, const void *b) {
    const struct lane_time *first = a, *second = b;
    return first->ns != second->ns ? compare64(second->ns, first->ns) : compare64(first->lane, second->lane);
}

/* Those that hold more than a small share of what the first does. Of uneven work, the one with the most comes
 * first. */
static bool list_lanes(struct cause *cause, struct candidate *candidate) {
    struct lane_time *lanes = candidate->lanes.at;
    bool ok = sort_pairs(lanes, candidate->lanes.count);
    size_t count = 1;
    for (size_t i = 1; i < candidate->lanes.count; i++)
        if (lanes[i].lane == lanes[count - 1].lane)
            lanes[count - 1].ns += lanes[i].ns;
        else
            lanes[count++] = lanes[i];
    qsort(lanes, count, sizeof *lanes, compare_lane_times);
    uint32_t fullest = candidate->type == CAUSE_IMBALANCE && candidate_is_uneven(candidate)
                           ? candidate->distribution.most_lane
                           : NO_ID;
    ok = ok && (fullest == NO_ID || vec_push(&cause->lanes, fullest));
    for (size_t i = 0;
         ok && i < min_size(count, MOST_LANES) && lanes[i].ns >= part_of_ns(lanes->ns, 1 - MOST_SHARE); i++)
        ok = lanes[i].lane == fullest || vec_push(&cause->lanes, (uint32_t)lanes[i].lane);
    return ok;
}

/* Launching goes by the annotation around most of it, or else by the call. */
static bool find_subject(struct cause *cause, const struct diagnosis *diagnosis,
                         const struct candidate *candidate) {
    const struct graph *graph = diagnosis->graph;
    uint32_t kind = candidate->fix.type == FIX_GAPS || candidate->fix.kind == NO_ID ? candidate->example
                                                                                    : candidate->fix.kind;
    if (candidate->fix.type == FIX_DELIVER) {
        cause->subject = (struct subject){trace_name(graph->trace, kind), trace_name(graph->trace, kind)};
        return true;
    }
    if (candidate->fix.type == FIX_GAPS && candidate->annotation != NO_ID &&
        candidate->annotation_ns > part_of_ns(candidate->path_ns, 1 - MOST_SHARE))
        kind = candidate->annotation;
    if ((cause->kind = kind) == NO_ID) return true;
    bool ok = source_lines_find(&cause->lines, graph, &diagnosis->functions, candidate->fix.type, kind);
    cause->subject = subject_of(graph, kind, &cause->lines);
    return ok;
}

static bool add_cause(struct diagnosis *diagnosis, struct candidate *candidate) {
    struct span all = {candidate->spans.at[0].start_ns, vec_last(&candidate->spans).end_ns};
    bool of_work = candidate->fix.type <= FIX_HOST,
         dense = !of_work && (candidate->fix.type == FIX_TINY_GAPS || candidate->path_ns > span_ns(all) / 2);
    if (!vec_extend(&diagnosis->causes, diagnosis->causes.count + 1)) return false;
    struct cause *cause = &vec_last(&diagnosis->causes);
    *cause = (struct cause){
        candidate->type,
        .kind = NO_ID,
        .fix = candidate->fix,
        .gain = candidate->gain,
        .path_ns = candidate->path_ns,
        .lost_ns = product64(candidate->type == CAUSE_START_UP ? candidate->path_ns : candidate->gain.ns,
                             trace_capacity(diagnosis->graph->trace)),
        .inferred = candidate->inferred_ns > part_of_ns(candidate->path_ns, SMALL_SHARE),
        .span = dense ? all : candidate->longest_span,
        .span_lane = dense ? NO_ID : candidate->longest_lane};
    struct span one = of_work && !dense && candidate->fix.kind != NO_ID
                          ? longest_of_kind(diagnosis->graph->trace, cause->span_lane, cause->span,
                                            candidate->fix.kind, &(int64_t){0})
                          : (struct span){0};
    if (2 * span_ns(one) >= candidate->longest_ns) cause->span = span_clip(one, cause->span);
    if (!find_subject(cause, diagnosis, candidate) || !list_lanes(cause, candidate)) return false;
    cause_tell(cause, candidate, diagnosis);
    return true;
}

/* A symptom belongs to the cause that holds most of the path during its worst case; or else to one of its kind.
 */
static void claim_findings(struct diagnosis *diagnosis, uint32_t cause, const span_vec *spans,
                           int64_t *best_ns) {
    for (size_t i = 0; i < diagnosis->findings.list.count; i++) {
        struct finding *finding = &diagnosis->findings.list.at[i];
        int64_t held_ns = 0;
        for (size_t at = FIRST_WHERE(j, 0, spans->count, spans->at[j].end_ns > finding->span.start_ns);
             at < spans->count && spans->at[at].start_ns < finding->span.end_ns; at++)
            held_ns += span_ns(span_clip(spans->at[at], finding->span));
        if (held_ns < part_of_ns(span_ns(finding->span), 1 - MOST_SHARE))
            held_ns = finding->subject && finding->subject == diagnosis->causes.at[cause].subject.name;
        if (held_ns <= best_ns[i]) continue;
        best_ns[i] = held_ns;
        finding->cause = cause;
    }
}

static bool list_causes(struct examining *examining) {
    struct diagnosis *diagnosis = examining->diagnosis;
    candidate_vec *candidates = &examining->candidates;
    int64_t least_ns = least_gain_ns(diagnosis);
    unsigned workers = trace_workers(diagnosis->graph->trace);
    vec_sort(candidates, compare_potentials);
    parallel_for(FIRST_WHERE(i, 0, min_size(candidates->count, MOST_CANDIDATES),
                             candidates->at[i].potential_ns < least_ns),
                 workers, examine, examining);
    weigh_all_work(candidates, least_ns);
    vec_sort(candidates, compare_gains);
    size_t count =
        FIRST_WHERE(i, 0, min_size(candidates->count, MOST_CAUSES), candidates->at[i].gain.ns < least_ns);
    parallel_for(count, workers, find_range, examining);
    vec_each (each, candidates) {
        if (each < candidates->at + count || each->type == CAUSE_START_UP) {
            if (examining->failed || !add_cause(diagnosis, each)) return false;
            examining->listed[diagnosis->causes.count - 1] = each;
        } else if (each->fix.type == FIX_CALLS || each->fix.type == FIX_GAPS) {
            diagnosis->unexplained_ns += each->path_ns;
        }
    }
    return !examining->failed;
}

static void simulate_hot_spot(void *context, size_t index, unsigned worker) {
    (void)worker;
    struct examining *examining = context;
    const struct graph *graph = examining->diagnosis->graph;
    struct hot_spot *spot = &examining->diagnosis->hot_spots.at[index];
    struct gain gain = {0};
    struct edit edit;
    bool ok = edit_start(&edit, graph);
    for (uint32_t id = 0; ok && id < graph->contexts.count; id++)
        if (graph_owner(graph, id) == spot->kind) edit.contexts[id].faster = 0.5;
    struct source_lines lines;
    if (!source_lines_find(&lines, graph, &examining->diagnosis->functions, FIX_NONE, spot->kind) || !ok ||
        !predict_gain(&examining->predictor, &edit, &gain))
        examining->failed = true;
    *spot = (struct hot_spot){subject_of(graph, spot->kind, &lines), spot->kind, gain.ns};
    vec_free(&lines.times);
    edit_free(&edit);
}

static int compare_hot_spots(const void *a, const void *b) {
    const struct hot_spot *first = a, *second = b;
    return first->gain_ns != second->gain_ns ? compare64(second->gain_ns, first->gain_ns)
                                             : strcmp(first->subject.name, second->subject.name);
}

/* A function matters by its time on the path; or, where the cores are full, by its time on any. */
static bool list_hot_spots(struct examining *examining) {
    struct diagnosis *diagnosis = examining->diagnosis;
    const struct trace *trace = diagnosis->graph->trace;
    for (uint32_t kind = 0; kind < trace->kinds.count; kind++) {
        const struct function_times *times = &diagnosis->functions.times[kind];
        int64_t half_ns =
            max64(times->path_ns, diagnosis->graph->cores ? times->total_ns / diagnosis->graph->cores : 0) / 2;
        if (half_ns >= least_gain_ns(diagnosis) / 2 && half_ns &&
            kind_meaning(trace, kind).class == CLASS_WORK &&
            !vec_push(&diagnosis->hot_spots, (struct hot_spot){{trace->kinds.at[kind].name}, kind, half_ns}))
            return false;
    }
    vec_sort(&diagnosis->hot_spots, compare_hot_spots);
    diagnosis->hot_spots.count = min_size(diagnosis->hot_spots.count, MOST_HOT_SPOTS);
    parallel_for(diagnosis->hot_spots.count, trace_workers(trace), simulate_hot_spot, examining);
    vec_sort(&diagnosis->hot_spots, compare_hot_spots);
    while (diagnosis->hot_spots.count && vec_last(&diagnosis->hot_spots).gain_ns <= 0)
        diagnosis->hot_spots.count--;
    return !examining->failed;
}

static void measure_run(struct diagnosis *diagnosis, const struct totals *totals) {
    const struct graph *graph = diagnosis->graph;
    diagnosis->steady_ns = span_ns(graph->range);
    vec_each (share, &diagnosis->shares)
        if (share->doing == DOING_UNRECORDED) diagnosis->steady_ns -= share->path_ns;
    vec_each (stretch, &diagnosis->path.stretches)
        each_path_node(node, stretch) if (node->starts_up) diagnosis->steady_ns -=
            span_ns(span_clip(node_span(node), stretch->span));
    diagnosis->steady_ns = max64(diagnosis->steady_ns, 1);
    for (uint32_t lane = 0; lane < graph->lanes.count; lane++)
        each_node(node, graph, lane)
            each_portion(portion, graph,
                         node) if (portion->context && !node->starts_up && graph->lanes.at[lane].set != NO_ID &&
                                   kind_meaning(graph->trace, graph_owner(graph, portion->context)).class ==
                                       CLASS_WORK) diagnosis->work_ns = sum64(diagnosis->work_ns, portion->ns);
    diagnosis->devices = graph->has_devices ? (int64_t)totals->devices.count : 0;
    for (int64_t i = 0; i < diagnosis->devices; i++) {
        diagnosis->computing += (double)totals->devices.at[i].compute_ns /
                                (double)max64(span_ns(graph->range), 1) / (double)diagnosis->devices;
        diagnosis->exposed_ns += totals->devices.at[i].exposed_ns / diagnosis->devices;
    }
}

static bool find_causes(struct examining *examining) {
    struct diagnosis *diagnosis = examining->diagnosis;
    int64_t unedited_ns;
    if (!path_compute(&diagnosis->path, diagnosis->graph) ||
        !path_shares(&diagnosis->path, &diagnosis->shares) ||
        !functions_find(&diagnosis->functions, &diagnosis->path) ||
        !predict_unedited(&examining->predictor, LIKELY, &unedited_ns))
        return false;
    measure_run(diagnosis, examining->totals);
    diagnosis->disturbed_ns = span_ns(diagnosis->graph->range) - unedited_ns;
    bool ok = candidates_gather(&examining->candidates, diagnosis, examining->predictor.cancel) &&
              list_causes(examining) && list_hot_spots(examining);
    diagnosis->circular = max64(diagnosis->path.circular, examining->predictor.circular);
    return ok;
}

/* The symptoms need nothing of the causes, so they are worked out beside them. */
static void find_either(void *context, size_t job, unsigned worker) {
    (void)worker;
    struct examining *examining = context;
    struct diagnosis *diagnosis = examining->diagnosis;
    if (!(job ? findings_compute(&diagnosis->findings, diagnosis->graph, examining->totals,
                                 examining->predictor.cancel)
              : find_causes(examining)))
        examining->failed = true;
}

bool diagnosis_compute(struct diagnosis *diagnosis, const struct trace *trace, const struct totals *totals,
                       const atomic_bool *cancel) {
    *diagnosis = (struct diagnosis){.graph = calloc(1, sizeof(struct graph))};
    struct examining examining = {diagnosis, totals, .predictor = {diagnosis->graph, cancel}};
    int64_t best_ns[MOST_FINDINGS] = {0};
    bool ok = diagnosis->graph && graph_build(diagnosis->graph, trace, totals->range, cancel);
    if (ok) parallel_for(2, trace_workers(trace), find_either, &examining);
    ok = ok && !examining.failed && !cancelled(cancel);
    for (uint32_t i = 0; ok && i < diagnosis->causes.count; i++)
        claim_findings(diagnosis, i, &examining.listed[i]->spans, best_ns);
    candidates_free(&examining.candidates);
    return ok;
}

void diagnosis_free(struct diagnosis *diagnosis) {
    vec_each (cause, &diagnosis->causes) {
        vec_free(&cause->lanes);
        vec_free(&cause->lines.times);
    }
    vec_free(&diagnosis->causes);
    vec_free(&diagnosis->hot_spots);
    vec_free(&diagnosis->shares);
    functions_free(&diagnosis->functions);
    findings_free(&diagnosis->findings);
    path_free(&diagnosis->path);
    if (diagnosis->graph) graph_free(diagnosis->graph);
    free(diagnosis->graph);
    diagnosis->graph = NULL;
}
