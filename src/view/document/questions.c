#include "view/document/questions.h"

#include "analysis/causes/replay.h"
#include "model/filter.h"

enum { WAIT_MS = 5 };

static void answer_free(struct answer *answer) {
    trace_release((struct trace *)answer->question.trace);
    trace_release(answer->filtered);
    totals_free(&answer->totals);
    vec_free(&answer->series.threads);
    heat_free(&answer->heat);
    messages_free(&answer->messages);
    diagnosis_free(&answer->diagnosis);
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

static bool filter(struct topic_state *state, struct answer *answer, const atomic_bool *cancel) {
    return (answer->filtered =
                trace_filter(answer->question.trace, &state->hidden_lanes, &state->hidden_kinds, cancel));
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
           (!question->messages || messages_compute(&answer->messages, trace, question->range)) &&
           (!question->profile || balance_of_profile(&answer->balance, question->profile, NULL));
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

static bool explain(struct topic_state *state, struct answer *answer, const atomic_bool *cancel) {
    return sum_up(state, answer, cancel) &&
           diagnosis_compute(&answer->diagnosis, answer->question.trace, &answer->totals, cancel);
}

static bool predict(struct topic_state *state, struct answer *answer, const atomic_bool *cancel) {
    (void)state;
    const struct question *question = &answer->question;
    struct links links = {.trace = NULL};
    double *rests = allocate(question->trace->kinds.count, sizeof *rests);
    for (size_t kind = 0; rests && kind < question->trace->kinds.count; kind++)
        rests[kind] = kind == question->kind ? 0.5 : -1;
    bool known =
        rests && links_compute(&links, question->trace, question->range, cancel) &&
        replay_gain(&links, &(struct change){.fix = FIX_FASTER, .rests = rests}, cancel, &answer->gain_ns);
    links_free(&links);
    free(rests);
    return known;
}

static bool take_digest(struct digest *digest, const struct trace *trace, const struct profile *profile,
                        const char *name, const atomic_bool *cancel) {
    bool whole = profile ? digest_of_profile(digest, profile)
                         : digest_of_trace(digest, trace_unfiltered(trace), trace_span(trace), cancel);
    digest->name = name;
    return whole;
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
                                                                     [TOPIC_MATCHES] = filter,
                                                                     [TOPIC_WHOLE] = sum_up,
                                                                     [TOPIC_VIEW] = sum_up,
                                                                     [TOPIC_HISTOGRAM] = count_durations,
                                                                     [TOPIC_FINDINGS] = explain,
                                                                     [TOPIC_GAIN] = predict,
                                                                     [TOPIC_DIFFERENCES] = compare};

static void run(void *context) {
    struct topic_state *state = context;
    state->pending.valid = WORK[state->topic](state, &state->pending, &state->job.cancel);
}

static bool same_grid(struct grid a, struct grid b) {
    return a.bucket_ns == b.bucket_ns && span_equal(a.range, b.range);
}

static bool same(const struct question *a, const struct question *b) {
    if (!a->trace || !b->trace) return a->trace == b->trace;
    return a->trace == b->trace && a->against.trace == b->against.trace && span_equal(a->range, b->range) &&
           same_grid(a->series, b->series) && same_grid(a->heat, b->heat) && a->messages == b->messages &&
           a->kind == b->kind && a->revision == b->revision;
}

/* A job that ran out of memory leaves an answer that is not valid, so that it is not asked for again. */
static void accept(struct questions *questions, struct topic_state *state) {
    bool dropped = cancelled(&state->job.cancel);
    answer_free(dropped ? &state->pending : &state->ready);
    if (dropped) return;
    state->ready = state->pending;
    state->pending = (struct answer){.valid = false};
    questions->revision++;
}

static void start(struct questions *questions, struct topic_state *state, struct question question) {
    state->hidden_lanes.count = state->hidden_kinds.count = 0;
    if ((question.hidden_lanes &&
         !vec_append(&state->hidden_lanes, question.hidden_lanes->at, question.hidden_lanes->count)) ||
        (question.hidden_kinds &&
         !vec_append(&state->hidden_kinds, question.hidden_kinds->at, question.hidden_kinds->count)))
        return;
    state->pending.question = question;
    trace_retain(question.trace);
    trace_retain(question.against.trace);
    profile_retain(question.against.profile);
    if (questions->waker.wake && job_start(&state->job, run, state, questions->waker)) return;
    state->job.cancel = false;
    run(state);
    accept(questions, state);
}

void questions_ask(struct questions *questions, enum topic topic, struct question question,
                   enum urgency urgency) {
    struct topic_state *state = &questions->topics[topic];
    if (!state->job.started) state->topic = topic;
    if (job_collect(&state->job, 0)) accept(questions, state);
    if (state->job.started && urgency != ASK_GENTLY && !same(&question, &state->pending.question))
        state->job.cancel = true;
    if (!question.trace && state->ready.question.trace) {
        answer_free(&state->ready);
        questions->revision++;
    }
    if (!same(&question, &state->ready.question) && !state->job.started && urgency != ASK_LATER) {
        start(questions, state, question);
        if (urgency == ASK_AND_WAIT && job_collect(&state->job, WAIT_MS)) accept(questions, state);
    }
    state->current = same(&question, &state->ready.question);
}

void questions_free(struct questions *questions) {
    for (struct topic_state *state = questions->topics; state < questions->topics + TOPIC_COUNT; state++) {
        job_stop(&state->job);
        answer_free(&state->ready);
        answer_free(&state->pending);
        vec_free(&state->hidden_lanes);
        vec_free(&state->hidden_kinds);
        state->current = false;
    }
    questions->revision++;
}
