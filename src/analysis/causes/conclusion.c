/* conclusion.c - the last pass of a diagnosis: makes causes of the candidates that gain enough, and finds out
 * what their words need. */
#include "analysis/causes/examination.h"

enum { MOST_LANES = 8 }; /* that are listed */

/* Of one cause. */
struct evidence {
    struct gain gain;
    int64_t widest_ns;              /* see gain_add */
    int64_t beside_ns;              /* see cause_tell */
    int64_t held_ns[MOST_FINDINGS]; /* of the path, during each finding's worst case */
};

struct conclusion {
    const struct examination *examination;
    const struct candidate *candidates[MOST_CAUSES + 1]; /* for each cause, as is the next */
    struct evidence evidence[MOST_CAUSES + 1];
    struct source_lines spot_lines[MOST_HOT_SPOTS];
};

struct slice_conclusion {
    const struct conclusion *conclusion;
    struct time_slice *slice;
    struct evidence evidence[MOST_CAUSES + 1];
    struct source_lines lines[MOST_CAUSES + 1 + MOST_HOT_SPOTS]; /* of the causes, and then the hot spots */
    atomic_bool failed;
};

static int compare_lane_times(const void *a, const void *b) {
    const struct lane_time *first = a, *second = b;
    return first->ns != second->ns ? compare64(second->ns, first->ns) : compare64(first->lane, second->lane);
}

/* Those that hold more than a small share of what the first does. Of uneven work, the one with the most comes
 * first. */
static bool list_lanes(struct cause *cause, const struct candidate *candidate,
                       const struct examination *examination) {
    const struct trace *trace = examination->diagnosis->trace;
    VEC(struct lane_time) places = {0};
    uint32_t fullest = candidate->type == CAUSE_IMBALANCE && candidate_is_uneven(candidate)
                           ? candidate->distribution.most_lane
                           : NO_ID;
    bool ok = fullest == NO_ID || vec_push(&cause->lanes, fullest);
    vec_each (each, &examination->lanes)
        if (ok && each->candidate == candidate->number)
            ok = vec_push(&places, (struct lane_time){trace->lanes.at[each->lane].place, each->path_ns});
    vec_sort(&places, compare_lane_times);
    for (size_t i = 0; ok && i < min_size(places.count, MOST_LANES) &&
                       places.at[i].ns >= part_of_ns(places.at->ns, 1 - MOST_SHARE);
         i++) {
        uint32_t lane = trace->lane_order.at[places.at[i].lane];
        ok = lane == fullest || vec_push(&cause->lanes, lane);
    }
    vec_free(&places);
    return ok;
}

/* Launching goes by the annotation around most of it, or else by the call. */
static uint32_t kind_to_blame(const struct candidate *candidate) {
    if (candidate->fix.type == FIX_DELIVER) return NO_ID;
    if (candidate->fix.type == FIX_GAPS && candidate->annotation != NO_ID &&
        candidate->annotation_ns > part_of_ns(candidate->path_ns, 1 - MOST_SHARE))
        return candidate->annotation;
    return candidate->fix.type == FIX_GAPS || candidate->fix.kind == NO_ID ? candidate->example
                                                                           : candidate->fix.kind;
}

static bool add_cause(struct conclusion *conclusion, const struct candidate *candidate) {
    struct diagnosis *diagnosis = conclusion->examination->diagnosis;
    bool of_work = candidate->fix.type <= FIX_HOST,
         dense = !of_work &&
                 (candidate->fix.type == FIX_TINY_GAPS || candidate->path_ns > span_ns(candidate->all) / 2);
    conclusion->candidates[diagnosis->causes.count] = candidate;
    if (!vec_extend(&diagnosis->causes, diagnosis->causes.count + 1)) return false;
    struct cause *cause = &vec_last(&diagnosis->causes);
    *cause = (struct cause){
        candidate->type,
        .kind = kind_to_blame(candidate),
        .fix = candidate->fix,
        .gain = candidate->gain,
        .path_ns = candidate->path_ns,
        .lost_ns = product64(candidate->type == CAUSE_START_UP ? candidate->path_ns : candidate->gain.ns,
                             trace_capacity(diagnosis->trace)),
        .inferred = candidate->inferred_ns > part_of_ns(candidate->path_ns, SMALL_SHARE),
        .span = dense ? candidate->all : candidate->longest_span,
        .span_lane = dense ? NO_ID : candidate->longest_lane};
    struct span one = of_work && candidate->fix.kind != NO_ID
                          ? longest_of_kind(diagnosis->trace, cause->span_lane, cause->span,
                                            candidate->fix.kind, &(int64_t){0})
                          : (struct span){0};
    if (2 * span_ns(one) >= candidate->longest_ns) cause->span = span_clip(one, cause->span);
    return list_lanes(cause, candidate, conclusion->examination);
}

static bool find_range(struct time_slice *slice, const struct cause *cause, struct gain *gain) {
    if (cause->type == CAUSE_START_UP ||
        (!slice->graph.open && cause->type != CAUSE_GAP && cause->type != CAUSE_TRANSFER))
        return true;
    struct edit edit;
    bool ok = edit_start(&edit, &slice->graph) && fix_apply(&cause->fix, &slice->naming, &edit) &&
              predict_range(&slice->predictor, &edit, gain);
    edit_free(&edit);
    return ok;
}

static int64_t work_beside(const struct graph *graph, const struct path *path, const span_vec *spans) {
    int64_t beside_ns = 0;
    vec_each (lane, &graph->trace->lane_order)
        each_node(node, graph, *lane) {
            int64_t middle_ns = node->start_ns + span_ns(node_span(node)) / 2;
            size_t next = node->waits ? 0 : FIRST_WHERE(i, 0, spans->count, spans->at[i].start_ns > middle_ns);
            if (!next || spans->at[next - 1].end_ns <= middle_ns ||
                path_stretch_at(path, middle_ns)->lane == *lane)
                continue;
            each_portion(portion, graph, node) {
                if (portion->context &&
                    kind_meaning(graph->trace, graph_owner(graph, portion->context)).class == CLASS_WORK)
                    beside_ns = sum64(beside_ns, portion->ns);
            }
        }
    return beside_ns;
}

static int64_t time_within(const span_vec *spans, struct span span) {
    int64_t held_ns = 0;
    for (size_t at = FIRST_WHERE(i, 0, spans->count, spans->at[i].end_ns > span.start_ns);
         at < spans->count && spans->at[at].start_ns < span.end_ns; at++)
        held_ns += span_ns(span_clip(spans->at[at], span));
    return held_ns;
}

static bool find_evidence(struct slice_conclusion *own, size_t index) {
    const struct examination *examination = own->conclusion->examination;
    const struct diagnosis *diagnosis = examination->diagnosis;
    const struct cause *cause = &diagnosis->causes.at[index];
    const struct trial_gains *gains = &examination->gains.at[own->slice->index];
    const struct cases *cases = path_candidates_find(&own->slice->candidates, cause->fix);
    struct evidence *evidence = &own->evidence[index];
    int64_t gain_ns =
        (cause->fix.type == FIX_SHARE ? gains->shared_ns
                                      : gains->fixes_ns)[own->conclusion->candidates[index]->trial];
    evidence->gain = (struct gain){gain_ns, gain_ns, gain_ns};
    if (cases && cause_is_limited(cause))
        evidence->beside_ns = work_beside(&own->slice->graph, &own->slice->path, &cases->spans);
    for (size_t i = 0; cases && i < diagnosis->findings.list.count; i++)
        evidence->held_ns[i] = time_within(&cases->spans, diagnosis->findings.list.at[i].span);
    return communicator_reduce(own->slice->graph.communicator, &evidence->beside_ns, 1, sum64) &&
           find_range(own->slice, cause, &evidence->gain) &&
           (cause->kind == NO_ID || source_lines_find(&own->lines[index], &own->slice->graph,
                                                      &own->slice->naming, cause->fix.type, cause->kind));
}

static void run_job(void *context, size_t job, unsigned worker) {
    (void)worker;
    struct slice_conclusion *own = context;
    const struct diagnosis *diagnosis = own->conclusion->examination->diagnosis;
    if (!own->failed &&
        !(job < diagnosis->causes.count
              ? find_evidence(own, job)
              : source_lines_find(&own->lines[job], &own->slice->graph, &own->slice->naming, FIX_NONE,
                                  diagnosis->hot_spots.at[job - diagnosis->causes.count].kind)))
        own->failed = true;
}

static bool summarise(void *context, struct time_slice *slice, struct summary *summary) {
    struct slice_conclusion own = {context, slice};
    const struct diagnosis *diagnosis = own.conclusion->examination->diagnosis;
    size_t jobs = diagnosis->causes.count + diagnosis->hot_spots.count;
    if (!path_candidates_gather(&slice->candidates, &slice->path, &slice->naming, diagnosis->poller))
        return false;
    parallel_for(jobs, graph_job_count(&slice->graph), run_job, &own);
    bool ok = !own.failed && summary_put(summary, own.evidence, diagnosis->causes.count);
    for (size_t job = 0; job < jobs; job++) {
        ok = ok && source_lines_put(&own.lines[job], summary);
        vec_free(&own.lines[job].times);
    }
    return ok;
}

static bool merge(void *context, struct summary *summary) {
    struct conclusion *conclusion = context;
    struct diagnosis *diagnosis = conclusion->examination->diagnosis;
    struct evidence *sum = conclusion->evidence;
    summary_each (struct evidence, more, summary) {
        gain_add(&sum->gain, &sum->widest_ns, more->gain);
        sum->beside_ns = sum64(sum->beside_ns, more->beside_ns);
        for (size_t i = 0; i < MOST_FINDINGS; i++)
            sum->held_ns[i] += more->held_ns[i];
        sum++;
    }
    bool ok = true;
    vec_each (cause, &diagnosis->causes)
        ok = ok && source_lines_merge(&cause->lines, summary);
    for (size_t i = 0; i < diagnosis->hot_spots.count; i++)
        ok = ok && source_lines_merge(&conclusion->spot_lines[i], summary);
    return ok;
}

static struct subject subject_of(const struct trace *trace, uint32_t id, const struct source_lines *lines) {
    const struct kind *kind = &trace->kinds.at[id];
    return (struct subject){kind->name, kind_is_unnamed(kind) ? kind->module : kind_label(trace, id),
                            kind->file, source_lines_heaviest(lines, kind)};
}

static bool finish_cause(struct diagnosis *diagnosis, struct cause *cause, const struct candidate *candidate,
                         const struct evidence *evidence) {
    const struct trace *trace = diagnosis->trace;
    cause->gain = evidence->gain;
    if (cause->fix.type == FIX_CALLS && cause->type == CAUSE_TRANSFER && trace->absent_ranks)
        cause->gain.low_ns = 0, cause->gain.doubt = DOUBT_ABSENT_RANKS;
    if (candidate_is_unexplained(candidate, trace)) cause->gain.low_ns = 0, cause->gain.doubt = DOUBT_GAP;
    if (cause->fix.type == FIX_DELIVER)
        cause->subject =
            (struct subject){trace_name(trace, cause->fix.kind), trace_name(trace, cause->fix.kind)};
    if (cause->kind != NO_ID) cause->subject = subject_of(trace, cause->kind, &cause->lines);
    struct time_slice *slice = slices_open(&diagnosis->slices, candidate->longest_span.start_ns);
    bool ok = slice &&
              path_candidates_gather(&slice->candidates, &slice->path, &slice->naming, diagnosis->poller) &&
              cause_tell(cause, candidate, diagnosis, slice, evidence->beside_ns);
    slices_close(&diagnosis->slices, slice);
    return ok;
}

/* A symptom belongs to the cause that holds most of the path during its worst case; or else to one of its kind.
 */
static void claim_finding(const struct conclusion *conclusion, size_t index) {
    const struct diagnosis *diagnosis = conclusion->examination->diagnosis;
    struct finding *finding = &diagnosis->findings.list.at[index];
    int64_t best_ns = 0;
    for (uint32_t cause = 0; cause < diagnosis->causes.count; cause++) {
        int64_t held_ns = conclusion->evidence[cause].held_ns[index];
        if (held_ns < part_of_ns(span_ns(finding->span), 1 - MOST_SHARE))
            held_ns = finding->subject && finding->subject == diagnosis->causes.at[cause].subject.name;
        if (held_ns > best_ns) best_ns = held_ns, finding->cause = cause;
    }
}

bool examination_conclude(struct examination *examination) {
    struct diagnosis *diagnosis = examination->diagnosis;
    const candidate_vec *candidates = &examination->candidates;
    struct conclusion conclusion = {examination};
    size_t count = FIRST_WHERE(i, 0, min_size(candidates->count, MOST_CAUSES),
                               candidates->at[i].gain.ns < diagnosis_least_gain_ns(diagnosis));
    bool ok = true;
    vec_each (each, candidates)
        if (each < candidates->at + count || each->type == CAUSE_START_UP)
            ok = ok && add_cause(&conclusion, each);
        else if (each->fix.type == FIX_CALLS || each->fix.type == FIX_GAPS)
            diagnosis->unexplained_ns += each->path_ns;
    ok = ok && slices_run(&diagnosis->slices, (struct slice_pass){summarise, merge, &conclusion});
    for (size_t i = 0; ok && slices_give_words(&diagnosis->slices) && i < diagnosis->causes.count; i++)
        ok = finish_cause(diagnosis, &diagnosis->causes.at[i], conclusion.candidates[i],
                          &conclusion.evidence[i]);
    for (size_t i = 0; ok && i < diagnosis->findings.list.count; i++)
        claim_finding(&conclusion, i);
    for (size_t i = 0; i < diagnosis->hot_spots.count; i++) {
        diagnosis->hot_spots.at[i].subject =
            subject_of(diagnosis->trace, diagnosis->hot_spots.at[i].kind, &conclusion.spot_lines[i]);
        vec_free(&conclusion.spot_lines[i].times);
    }
    return ok;
}
