#include "view/survey.h"

#include "model/filter.h"

enum { WAIT_MS = 5 };

static void answer_free(struct answer *answer) {
    trace_release((struct trace *)answer->question.trace);
    trace_release(answer->filtered);
    totals_free(&answer->totals);
    vec_free(&answer->series.threads);
    heat_free(&answer->heat);
    messages_free(&answer->messages);
    findings_free(&answer->findings);
    balance_free(&answer->balance);
    *answer = (struct answer){.valid = false};
}

static bool work_out(struct inquiry *inquiry, struct answer *answer, const atomic_bool *cancel) {
    const struct question *question = &answer->question;
    const struct trace *trace = question->trace;
    if (inquiry->topic <= TOPIC_MATCHES)
        return (answer->filtered = trace_filter(trace, &inquiry->hidden_lanes, &inquiry->hidden_kinds, cancel));
    if (!totals_compute(&answer->totals, trace, question->range, cancel)) return false;
    switch (inquiry->topic) {
    case TOPIC_FINDINGS: return findings_compute(&answer->findings, trace, &answer->totals, cancel);
    case TOPIC_HISTOGRAM: {
        bool on_threads = question->kind < trace->kinds.count &&
                          answer->totals.kinds.at[question->kind].by_role[ROLE_THREAD].count;
        histogram_compute(&answer->histogram, trace, question->range, question->kind,
                          on_threads ? ROLE_THREAD : ROLE_SUMMARY, cancel);
        return true;
    }
    default:
        answer->figures = balance_figures(trace, &answer->totals);
        return (!question->series.bucket_ns ||
                series_compute(&answer->series, trace, question->series, &answer->totals, cancel)) &&
               (!question->heat.bucket_ns ||
                heat_compute(&answer->heat, trace, question->heat, false, cancel)) &&
               (!question->messages || messages_compute(&answer->messages, trace, question->range)) &&
               (inquiry->topic != TOPIC_WHOLE || !trace->annex->profile ||
                balance_of_profile(&answer->balance, trace->annex->profile, NULL));
    }
}

static void run(void *context) {
    struct inquiry *inquiry = context;
    inquiry->pending.valid = work_out(inquiry, &inquiry->pending, &inquiry->job.cancel);
}

static bool same_grid(struct grid a, struct grid b) {
    return a.bucket_ns == b.bucket_ns && span_equal(a.range, b.range);
}

static bool same(const struct question *a, const struct question *b) {
    if (!a->trace || !b->trace) return a->trace == b->trace;
    return a->trace == b->trace && span_equal(a->range, b->range) && same_grid(a->series, b->series) &&
           same_grid(a->heat, b->heat) && a->messages == b->messages && a->kind == b->kind &&
           a->revision == b->revision;
}

/* A job that ran out of memory leaves an answer that is not valid, so that it is not asked for again. */
static void accept(struct survey *survey, struct inquiry *inquiry) {
    bool dropped = cancelled(&inquiry->job.cancel);
    answer_free(dropped ? &inquiry->pending : &inquiry->ready);
    if (dropped) return;
    inquiry->ready = inquiry->pending;
    inquiry->pending = (struct answer){.valid = false};
    survey->revision++;
}

static void start(struct survey *survey, struct inquiry *inquiry, struct question question) {
    inquiry->hidden_lanes.count = inquiry->hidden_kinds.count = 0;
    if ((question.hidden_lanes &&
         !vec_append(&inquiry->hidden_lanes, question.hidden_lanes->at, question.hidden_lanes->count)) ||
        (question.hidden_kinds &&
         !vec_append(&inquiry->hidden_kinds, question.hidden_kinds->at, question.hidden_kinds->count)))
        return;
    inquiry->pending.question = question;
    trace_retain(question.trace);
    if (survey->waker.wake && job_start(&inquiry->job, run, inquiry, survey->waker)) return;
    inquiry->job.cancel = false;
    run(inquiry);
    accept(survey, inquiry);
}

void survey_ask(struct survey *survey, enum topic topic, struct question question, enum urgency urgency) {
    struct inquiry *inquiry = &survey->inquiries[topic];
    if (!inquiry->job.started) inquiry->topic = topic;
    if (job_collect(&inquiry->job, 0)) accept(survey, inquiry);
    if (inquiry->job.started && urgency != ASK_GENTLY && !same(&question, &inquiry->pending.question))
        inquiry->job.cancel = true;
    if (!question.trace && inquiry->ready.question.trace) {
        answer_free(&inquiry->ready);
        survey->revision++;
    }
    if (!same(&question, &inquiry->ready.question) && !inquiry->job.started && urgency != ASK_LATER) {
        start(survey, inquiry, question);
        if (urgency == ASK_AND_WAIT && job_collect(&inquiry->job, WAIT_MS)) accept(survey, inquiry);
    }
    inquiry->current = same(&question, &inquiry->ready.question);
}

void survey_free(struct survey *survey) {
    for (struct inquiry *inquiry = survey->inquiries; inquiry < survey->inquiries + TOPIC_COUNT; inquiry++) {
        job_stop(&inquiry->job);
        answer_free(&inquiry->ready);
        answer_free(&inquiry->pending);
        vec_free(&inquiry->hidden_lanes);
        vec_free(&inquiry->hidden_kinds);
        inquiry->current = false;
    }
    survey->revision++;
}
