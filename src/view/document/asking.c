#include "view/document/asking.h"

enum { OVERVIEW_BUCKETS = 4096 };

/* While a large trace loads, a question is worth its cost again only when the trace has grown by much; and a
 * job that is under way finishes, since there would otherwise never be an answer. */
static enum urgency urgency_of(const struct document *document, enum topic topic, struct span range,
                               bool may_wait) {
    const struct trace *trace = document->shown;
    const struct answer *last = document_answer(document, topic);
    bool quick =
        (double)trace->count * (double)(span_ns(range) + 1) / (double)(trace->extent_ns + 1) <= SMALL_TRACE;
    if (document->loading) {
        bool grown = !last || trace->count / 4 >= last->question.trace->count;
        return quick || grown || questions_working(&document->questions, topic) ? ASK_GENTLY : ASK_LATER;
    }
    if (quick) return ASK_AND_WAIT;
    return may_wait ? ASK_LATER : ASK_NOW;
}

static void ask(struct document *document, enum topic topic, bool wanted, struct question question) {
    question.trace = !wanted ? NULL : topic >= TOPIC_FINDINGS ? document->source : document->shown;
    questions_ask(&document->questions, topic, question, urgency_of(document, topic, question.range, false));
}

void document_ask_filters(struct document *document) {
    const struct hiding *hiding = &document->hiding;
    struct question question = {.trace = flag_any(&hiding->lanes) || flag_any(&hiding->kinds) ? document->source
                                                                                              : NULL,
                                .revision = hiding->revision,
                                .hidden_lanes = &hiding->lanes,
                                .hidden_kinds = &hiding->kinds};
    questions_ask(&document->questions, TOPIC_SHOWN, question,
                  document->loading && questions_working(&document->questions, TOPIC_SHOWN) ? ASK_GENTLY
                                                                                            : ASK_AND_WAIT);
    const struct answer *answer = document_answer(document, TOPIC_SHOWN);
    document->shown =
        answer && answer->question.trace == document->source ? answer->filtered : document->source;
    ask(document, TOPIC_MATCHES, document_highlights(document),
        (struct question){.range = trace_span(document->shown),
                          .revision = document->highlight.revision,
                          .hidden_kinds = &document->highlight.dimmed});
}

void document_ask_figures(struct document *document, struct interest interest) {
    bool ranged = span_exists(document->range);
    struct span all = trace_span(document->shown), focus = document_focus(document, interest.seen),
                chosen = ranged ? focus : all;
    struct question near = {.trace = document->shown,
                            .range = focus,
                            .series = interest.series,
                            .heat = interest.heat,
                            .messages = interest.messages};
    questions_ask(&document->questions, TOPIC_VIEW, near,
                  urgency_of(document, TOPIC_VIEW, focus, interest.moving));

    struct question whole = {.range = all, .profile = document->profile};
    if (!document->profile && all.end_ns) whole.series = grid_of(all, OVERVIEW_BUCKETS);
    ask(document, TOPIC_WHOLE, interest.overview || document->profile, whole);
    ask(document, TOPIC_HISTOGRAM, document->highlight.kind != NO_ID,
        (struct question){.range = chosen, .kind = document->highlight.kind});
    /* The whole run's findings are kept once they are known. */
    bool timeline = !document->profile && !document->loading;
    ask(document, TOPIC_GAIN, timeline && interest.overview && document->highlight.kind != NO_ID,
        (struct question){.range = chosen, .kind = document->highlight.kind});
    bool findings = interest.findings || document->shows_path ||
                    (interest.overview && document_selects_wait(document)) ||
                    (document_answer(document, TOPIC_FINDINGS) && !ranged);
    ask(document, TOPIC_FINDINGS, findings && timeline, (struct question){.range = chosen});
}

void document_ask_differences(struct document *document, bool wanted) {
    const struct document *old = document->other;
    bool ready = old->source && !old->loading && !document->loading && !old->profile == !document->profile &&
                 !document_counts(document) && !document_counts(old);
    struct question question = {.trace = NULL};
    if (ready && (wanted || document_answer(document, TOPIC_DIFFERENCES)))
        question = (struct question){
            .trace = document->source, .profile = document->profile, .against = {old->source, old->profile}};
    questions_ask(&document->questions, TOPIC_DIFFERENCES, question,
                  document_is_large(document) ? ASK_NOW : ASK_AND_WAIT);
}
