#include "view/document/answers.h"

#include "analysis/simulation/prediction.h"
#include "model/filter/filter.h"
#include "view/document/iterations.h"

void question_drop_aids(struct question *question) {
    explanation_release(question->explanation);
    query_result_release(question->result);
    question->explanation = NULL;
    question->result = NULL;
}

void answer_free(struct answer *answer) {
    trace_release(answer->forecast.trace);
    tabulation_free(&answer->table);
    vec_free(&answer->steps);
    trace_release((struct trace *)answer->question.trace);
    trace_release(answer->filtered);
    hits_free(&answer->hits);
    vec_free(&answer->kinds);
    vec_free(&answer->means_ns);
    tints_free(&answer->tints);
    edge_index_free(answer->own_index);
    tree_free(&answer->tree);
    totals_free(&answer->totals);
    vec_free(&answer->series.before_ns);
    heat_free(&answer->heat);
    messages_free(&answer->messages);
    explanation_release(answer->explanation);
    question_drop_aids(&answer->question);
    vec_free(&answer->shades);
    query_result_release(answer->result);
    balance_free(&answer->balance);
    recording_release(&answer->question.against);
    if (answer->differences) {
        comparison_free(&answer->differences->comparison);
        digest_free(&answer->differences->old);
        digest_free(&answer->differences->new);
    }
    free(answer->differences);
    *answer = (struct answer){.valid = false};
}

static void turn_round(bool_vec *hidden, const bool_vec *flags) {
    for (size_t i = 0; i < hidden->count; i++)
        hidden->at[i] ^= flag_at(flags, i);
}

static bool filter(struct topic_state *state, struct answer *answer, const atomic_bool *cancel) {
    const struct hiding *hiding = &state->hiding;
    struct pattern *lane_pattern =
                       hiding->lane_pattern ? pattern_create_watched(hiding->lane_pattern, 0, cancel) : NULL,
                   *kind_pattern =
                       hiding->kind_pattern ? pattern_create_watched(hiding->kind_pattern, 0, cancel) : NULL;
    bool_vec lanes = {0}, kinds = {0};
    if (trace_mark_unmatched(answer->question.trace, lane_pattern, kind_pattern, &lanes, &kinds)) {
        turn_round(&lanes, &hiding->lanes);
        turn_round(&kinds, &hiding->kinds);
        answer->filtered = trace_filter(answer->question.trace, (struct filter){&lanes, &kinds}, cancel);
    }
    pattern_free(lane_pattern);
    pattern_free(kind_pattern);
    vec_free(&lanes);
    vec_free(&kinds);
    return answer->filtered;
}

static bool find(struct topic_state *state, struct answer *answer, const atomic_bool *cancel) {
    return search_run(&answer->hits, answer->question.trace, &state->search,
                      state->topic == TOPIC_FIRST_MATCHES ? answer->question.range.end_ns : 0, cancel);
}

static bool judge(struct answer *answer, const atomic_bool *cancel) {
    const struct trace *whole = trace_unfiltered(answer->question.trace);
    struct totals own = {.range = NO_TIME};
    const struct totals *totals = whole == answer->question.trace ? &answer->totals : &own;
    bool known = totals != &own || totals_compute(&own, whole, answer->question.range, cancel);
    if (known) {
        answer->utilisation = totals_utilisation(totals, whole);
        answer->load_balance = efficiency_of(useful_times_of(whole, totals)).load_balance;
    }
    totals_free(&own);
    return known;
}

static bool sum_up(struct topic_state *state, struct answer *answer, const atomic_bool *cancel) {
    (void)state;
    const struct question *question = &answer->question;
    const struct trace *trace = question->trace;
    if (!totals_compute(&answer->totals, trace, question->range, cancel)) return false;
    return judge(answer, cancel) &&
           (!question->series.bucket_ns ||
            series_compute(&answer->series, trace, question->series, &answer->totals, cancel)) &&
           (!question->heat.bucket_ns || heat_compute(&answer->heat, trace, question->heat, false, cancel)) &&

           (!question->profile || balance_of_profile(&answer->balance, question->profile, NULL));
}

/* NULL takes all. */
static struct pattern *subtypes_of(const struct question *question, const atomic_bool *cancel) {
    return *question->subtype ? pattern_create_watched(question->subtype, PATTERN_ANY_CASE, cancel) : NULL;
}

static bool choose_looks(struct answer *answer, const atomic_bool *cancel) {
    const struct question *question = &answer->question;
    return shades_find(&answer->shades, question->trace, &answer->totals, !question->is_chart, cancel) &&
           leaders_find(&answer->leaders, question->trace, &answer->totals, &answer->shades);
}

static bool sum_up_view(struct topic_state *state, struct answer *answer, const atomic_bool *cancel) {
    const struct question *question = &answer->question;
    struct pattern *subtypes = subtypes_of(question, cancel);
    bool ok = sum_up(state, answer, cancel) &&
              kinds_sort(&answer->kinds, question->trace, &answer->totals, question->order) &&
              (!question->messages ||
               messages_compute(&answer->messages, question->trace, question->range, subtypes, cancel)) &&
              (!span_equal(question->range, trace_span(question->trace)) || choose_looks(answer, cancel));
    pattern_free(subtypes);
    return ok;
}

static bool sum_up_whole(struct topic_state *state, struct answer *answer, const atomic_bool *cancel) {
    const struct trace *trace = answer->question.trace;
    if (answer->question.series.bucket_ns) totals_prepare(trace, cancel);
    if (!sum_up(state, answer, cancel) || !vec_extend(&answer->means_ns, trace->kinds.count)) return false;
    for (uint32_t kind = 0; kind < answer->means_ns.count; kind++) {
        struct sum sum = totals_of_kind(&answer->totals, kind);
        answer->means_ns.at[kind] = (float)sum.total_ns / (float)max64(sum.count, 1);
    }
    return kinds_sort(&answer->kinds, trace, &answer->totals, KINDS_BY_SELF) && choose_looks(answer, cancel);
}

static bool tint(struct topic_state *state, struct answer *answer, const atomic_bool *cancel) {
    (void)state;
    return tints_compute(&answer->tints, answer->question.trace, &answer->question.leaders, cancel);
}

static bool is_chosen(void *context, const struct edge *message) {
    struct subtype_choice *choice = context;
    return edge_is_shown(choice->trace, message) && subtype_chosen(choice, message->name);
}

static bool index_ends(struct topic_state *state, struct answer *answer, const atomic_bool *cancel) {
    (void)state;
    const struct question *question = &answer->question;
    const struct trace *trace = question->trace;
    answer->chosen_messages = answer->all_messages = trace_edge_index(trace, MESSAGE_EDGES, cancel);
    struct pattern *subtypes = subtypes_of(question, cancel);
    struct subtype_choice choice = {trace, subtypes};
    if (subtypes || trace->lane_order.count < trace->lanes.count)
        answer->chosen_messages = answer->own_index =
            edge_index_create(trace, MESSAGE_EDGES, is_chosen, &choice, cancel);
    vec_free(&choice.known);
    pattern_free(subtypes);
    return answer->all_messages && answer->chosen_messages;
}

static bool grow_tree(struct tree *tree, const struct trace *trace, const struct profile *profile,
                      struct span range, bool inverted, const atomic_bool *cancel) {
    return profile ? tree_of_profile(tree, profile, trace, NULL, NULL, inverted)
                   : tree_of_trace(tree, trace, range, inverted, cancel);
}

static bool grow(struct topic_state *state, struct answer *answer, const atomic_bool *cancel) {
    (void)state;
    const struct question *question = &answer->question;
    const struct trace *against = question->against.trace;
    bool all = span_equal(question->range, trace_span(question->trace));
    struct tree old = {.inverted = false};
    bool ok = grow_tree(&answer->tree, question->trace, question->profile, question->range, question->inverted,
                        cancel) &&
              (!against ||
               (grow_tree(&old, against, question->against.profile,
                          all ? trace_span(against) : span_shift(question->range, question->against_lead_ns),
                          question->inverted, cancel) &&
                tree_set_against(&answer->tree, &old)));
    tree_free(&old);
    return ok;
}

static bool count_durations(struct topic_state *state, struct answer *answer, const atomic_bool *cancel) {
    const struct question *question = &answer->question;
    if (!sum_up(state, answer, cancel)) return false;
    bool on_threads = question->kind < question->trace->kinds.count &&
                      answer->totals.kinds.at[question->kind].by_role[ROLE_THREAD].count;
    histogram_compute(&answer->histogram, question->trace, question->range, question->kind,
                      on_threads ? ROLE_THREAD : ROLE_SUMMARY, cancel);
    return true;
}

static bool find_idle(struct topic_state *state, struct answer *answer, const atomic_bool *cancel) {
    (void)state;
    return idle_stretches_find(&answer->idle, answer->question.trace, cancel);
}

static bool explain(struct topic_state *state, struct answer *answer, const atomic_bool *cancel) {
    (void)state;
    return (answer->explanation = explanation_create(answer->question.trace, answer->question.range, cancel));
}

static bool predict(struct topic_state *state, struct answer *answer, const atomic_bool *cancel) {
    (void)state;
    const struct question *question = &answer->question;
    struct graph own = {NULL};
    const struct graph *graph =
        question->explanation ? &question->explanation->diagnosis.slices.whole->graph : &own;
    struct edit edit = {NULL};
    struct gain gain = {0};
    bool known = (graph != &own || graph_build(&own, question->trace, question->range, cancel)) &&
                 edit_start(&edit, graph) && edit_speed_up_kind(&edit, question->kind, 0.5) &&
                 predict_gain(&(struct predictor){graph, cancel}, &edit, &gain);
    answer->gain_ns = gain.ns;
    edit_free(&edit);
    graph_free(&own);
    return known;
}

static bool find_steps(struct topic_state *state, struct answer *answer, const atomic_bool *cancel) {
    (void)state;
    return iterations_find(&answer->steps, answer->question.trace, answer->question.kind, cancel);
}

static bool simulate_change(struct topic_state *state, struct answer *answer, const atomic_bool *cancel) {
    (void)state;
    const struct question *question = &answer->question;
    struct explanation *explanation = question->explanation
                                          ? explanation_retain(question->explanation)
                                          : explanation_create(question->trace, question->range, cancel);
    bool known =
        explanation && change_simulate(&answer->forecast, question->change, &explanation->diagnosis, cancel);
    explanation_release(explanation);
    return known;
}

static bool tabulate(struct topic_state *state, struct answer *answer, const atomic_bool *cancel) {
    (void)state;
    const struct question *question = &answer->question;
    return pane_subject_tabulate(&answer->table, &question->subject, question->trace, question->range,
                                 question->explanation ? &question->explanation->diagnosis : NULL, cancel);
}

static bool run_query(struct topic_state *state, struct answer *answer, const atomic_bool *cancel) {
    const struct question *question = &answer->question;
    struct query_input input = {question->trace, NULL, question->range, cancel,
                                question->explanation ? &question->explanation->diagnosis.slices.whole->path
                                                      : NULL};
    answer->result = question->result ? query_result_retain(question->result)
                                      : query_result_create(input, state->sql.at, &answer->table);
    return answer->result && tabulation_borrow(&answer->table, &answer->result->table) &&
           pane_subject_sort(&answer->table, &question->subject, cancel);
}

static bool take_digest(struct digest *digest, const struct trace *trace, const struct profile *profile,
                        const char *name, const atomic_bool *cancel) {
    bool ok = profile ? digest_of_profile(digest, profile)
                      : digest_of_trace(digest, trace_unfiltered(trace), trace_span(trace), cancel);
    digest->name = name;
    return ok;
}

static bool compare(struct topic_state *state, struct answer *answer, const atomic_bool *cancel) {
    (void)state;
    const struct question *question = &answer->question;
    struct differences *both = answer->differences = allocate(1, sizeof *both);
    return both &&
           take_digest(&both->old, question->against.trace, question->against.profile, "the old", cancel) &&
           take_digest(&both->new, question->trace, question->profile, "The new run", cancel) &&
           comparison_compute(&both->comparison, &both->old, &both->new, NULL, LEAST_CHANGE);
}

static bool (*const WORK[TOPIC_COUNT])(struct topic_state *state, struct answer *answer,
                                       const atomic_bool *cancel) = {[TOPIC_SHOWN] = filter,
                                                                     [TOPIC_MATCHES] = find,
                                                                     [TOPIC_FIRST_MATCHES] = find,
                                                                     [TOPIC_WHOLE] = sum_up_whole,
                                                                     [TOPIC_VIEW] = sum_up_view,
                                                                     [TOPIC_ENDS] = index_ends,
                                                                     [TOPIC_TREE] = grow,
                                                                     [TOPIC_TINTS] = tint,
                                                                     [TOPIC_HISTOGRAM] = count_durations,
                                                                     [TOPIC_OWN_HISTOGRAM] = count_durations,
                                                                     [TOPIC_IDLE] = find_idle,
                                                                     [TOPIC_QUERY] = run_query,
                                                                     [TOPIC_FINDINGS] = explain,
                                                                     [TOPIC_GAIN] = predict,
                                                                     [TOPIC_DIFFERENCES] = compare,
                                                                     [TOPIC_STEPS] = find_steps,
                                                                     [TOPIC_SIMULATION] = simulate_change,
                                                                     [TOPIC_PANE] = tabulate};

bool answer_compute(struct topic_state *state) {
    return WORK[state->topic](state, &state->pending, &state->job.cancel);
}
