#include "view/document/questions.h"

#include "view/document/answers.h"

/* An answer that was put off during a motion is worth a longer wait: the exact frame then need not be drawn
 * twice. */
enum { WAIT_MS = 5, SETTLING_WAIT_MS = 20 };

static void run(void *context) {
    struct topic_state *state = context;
    state->pending.valid = answer_compute(state);
}

static bool same_grid(struct grid a, struct grid b) {
    return a.bucket_ns == b.bucket_ns && span_equal(a.range, b.range);
}

static bool same(const struct question *a, const struct question *b) {
    if (!a->trace || !b->trace) return a->trace == b->trace;
    return a->trace == b->trace && a->against.trace == b->against.trace && span_equal(a->range, b->range) &&
           same_grid(a->series, b->series) && same_grid(a->heat, b->heat) && a->messages == b->messages &&
           a->inverted == b->inverted && a->order == b->order && !strcmp(a->subtype, b->subtype) &&
           a->against_lead_ns == b->against_lead_ns &&
           !memcmp(a->leaders.names, b->leaders.names, sizeof a->leaders.names) && a->kind == b->kind &&
           a->revision == b->revision && changes_equal(a->change, b->change) &&
           pane_subjects_equal(&a->subject, &b->subject);
}

/* Half an answer may be in no state to be freed. */
static void forget_if_abandoned(struct topic_state *state) {
    if (state->job.abandoned) state->pending = (struct answer){.question = state->pending.question};
    state->job.abandoned = false;
}

/* A job that ran out of memory leaves an answer that is not valid, so that it is not asked for again. */
static void accept(struct questions *questions, struct topic_state *state) {
    bool dropped = cancelled(&state->job.cancel);
    forget_if_abandoned(state);
    question_drop_aids(&state->pending.question);
    answer_free(dropped ? &state->pending : &state->ready);
    if (dropped) return;
    state->ready = state->pending;
    state->pending = (struct answer){.valid = false};
    state->ready.serial = ++questions->revision;
}

static void forget_wishes(struct topic_state *state) {
    vec_free(&state->hiding.lanes);
    vec_free(&state->hiding.kinds);
    vec_free(&state->search.callers);
    vec_free(&state->sql);
}

static void start(struct questions *questions, struct topic_state *state, struct question question) {
    forget_wishes(state);
    if (question.hiding) state->hiding = *question.hiding;
    if (question.search) state->search = *question.search;
    bool copied = !question.hiding || vec_copy(&state->hiding.lanes, &question.hiding->lanes);
    copied &= !question.hiding || vec_copy(&state->hiding.kinds, &question.hiding->kinds);
    copied &= !question.search || vec_copy(&state->search.callers, &question.search->callers);
    copied &= !question.sql || vec_append(&state->sql, question.sql, strlen(question.sql) + 1);
    if (!copied) return;
    explanation_retain(question.explanation);
    query_result_retain(question.result);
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
    if (state->job.started && !same(&question, &state->pending.question) &&
        (urgency != ASK_GENTLY || !question.trace || question.revision != state->pending.question.revision))
        state->job.cancel = true;
    if (!question.trace && state->ready.question.trace) {
        answer_free(&state->ready);
        questions->revision++;
    }
    if (!same(&question, &state->ready.question) && !state->job.started && urgency != ASK_LATER) {
        start(questions, state, question);
        int wait_ms = urgency == ASK_GENTLY     ? 0
                      : state->put_off          ? SETTLING_WAIT_MS
                      : urgency == ASK_AND_WAIT ? WAIT_MS
                                                : 0;
        if (wait_ms && job_collect(&state->job, wait_ms)) accept(questions, state);
    }
    state->current = same(&question, &state->ready.question);
    state->put_off = urgency == ASK_LATER;
}

void questions_forget(struct questions *questions, enum topic topic) {
    struct topic_state *state = &questions->topics[topic];
    job_stop(&state->job);
    forget_if_abandoned(state);
    answer_free(&state->ready);
    answer_free(&state->pending);
    forget_wishes(state);
    state->current = false;
    questions->revision++;
}

void questions_free(struct questions *questions) {
    for (enum topic topic = 0; topic < TOPIC_COUNT; topic++)
        questions_forget(questions, topic);
}
