#include "view/document/asking.h"

/* The whole run's series serves a view whose columns each hold FINE_BUCKETS of its buckets: no column's mean is
 * then off by more than 3% of the threads. A larger trace gets more buckets, so that a view that needs a series
 * of its own holds few intervals. */
enum { FEWEST_BUCKETS = 4096, MOST_BUCKETS = 1 << 19, INTERVALS_A_BUCKET = 128, FINE_BUCKETS = 16 };

static struct grid whole_grid(const struct trace *trace) {
    return grid_of(trace_span(trace), clamp64(trace->count / INTERVALS_A_BUCKET, FEWEST_BUCKETS, MOST_BUCKETS));
}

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
    /* Likewise while a followed one grows. */
    const struct trace *pending = questions_pending_trace(&document->questions, topic);
    if (document->followed && pending && trace_unfiltered(pending) != document->source) return ASK_GENTLY;
    if (quick) return ASK_AND_WAIT;
    return may_wait ? ASK_LATER : ASK_NOW;
}

static struct explanation *explanation_of(const struct document *document, struct span range) {
    struct explanation *known = document_explanation(document);
    return known && known->trace == document->source && span_equal(known->totals.range, range) ? known : NULL;
}

static void ask(struct document *document, enum topic topic, bool wanted, struct question question) {
    question.trace = !wanted ? NULL : topic >= TOPIC_FINDINGS ? document->source : document->shown;
    if (topic == TOPIC_GAIN || topic == TOPIC_SIMULATION)
        question.explanation = explanation_of(document, question.range);
    questions_ask(&document->questions, topic, question, urgency_of(document, topic, question.range, false));
}

void document_ask_filters(struct document *document) {
    enum { FIRST_SEARCHED = 1 << 20 }; /* intervals, which take about as long as a frame */
    const struct hiding *hiding = &document->hiding;
    bool hides = hiding->lane_pattern || hiding->kind_pattern || hiding->lanes.count || hiding->kinds.count;
    struct question question = {
        .trace = hides ? document->source : NULL, .revision = hiding->revision, .hiding = hiding};
    questions_ask(&document->questions, TOPIC_SHOWN, question,
                  document->loading && questions_working(&document->questions, TOPIC_SHOWN) ? ASK_GENTLY
                                                                                            : ASK_AND_WAIT);
    const struct answer *answer = document_answer(document, TOPIC_SHOWN);
    document->shown =
        answer && answer->question.trace == document->source ? answer->filtered : document->source;
    struct question search = {.range = trace_span(document->shown),
                              .revision = document->highlight.revision,
                              .search = &document->highlight.search},
                    first = search;
    int64_t parts = document->shown->count / FIRST_SEARCHED;
    first.range.end_ns = first.range.end_ns / max64(parts, 1) + 1;
    ask(document, TOPIC_FIRST_MATCHES, document_highlights(document) && parts > 1 && !document->loading, first);
    ask(document, TOPIC_MATCHES, document_highlights(document), search);
}

void document_ask_whole(struct document *document, bool with_series) {
    struct question whole = {
        .range = trace_span(document->shown), .profile = document->profile, .is_chart = document->profile};
    if (!document->profile && whole.range.end_ns && with_series) whole.series = whole_grid(document->shown);
    ask(document, TOPIC_WHOLE, true, whole);
}

void document_ask_figures(struct document *document, struct interest interest) {
    bool ranged = span_exists(document->range);
    struct span all = trace_span(document->shown), focus = document_focus(document, interest.seen),
                chosen = ranged ? focus : all;
    struct question near = {.trace = document->shown,
                            .range = focus,
                            .series = interest.series,
                            .heat = interest.heat,
                            .is_chart = document->profile,
                            .messages = interest.messages,
                            .order = interest.order};
    if (interest.overview && near.series.bucket_ns / FINE_BUCKETS >= whole_grid(document->shown).bucket_ns)
        near.series = (struct grid){.bucket_ns = 0};
    struct question ends = {.range = all};
    memcpy(ends.subtype, document->highlight.subtype, sizeof ends.subtype);
    if (near.messages) memcpy(near.subtype, ends.subtype, sizeof near.subtype);
    ask(document, TOPIC_ENDS, message_count(document->shown) && (interest.arrows || interest.overview), ends);
    questions_ask(&document->questions, TOPIC_VIEW, near,
                  urgency_of(document, TOPIC_VIEW, focus, interest.moving));

    if (interest.overview || document->profile || !span_equal(focus, all) ||
        document->colouring == COLOUR_BY_DURATION)
        document_ask_whole(document, interest.overview);
    ask(document, TOPIC_HISTOGRAM, document->highlight.search.kind != NO_ID,
        (struct question){.range = chosen, .kind = document->highlight.search.kind});
    /* The whole run's findings are kept once they are known. */
    bool timeline = !document->profile && !document->loading;
    ask(document, TOPIC_GAIN, timeline && interest.overview && document->highlight.search.kind != NO_ID,
        (struct question){.range = chosen, .kind = document->highlight.search.kind});
    const struct answer *known = document_answer(document, TOPIC_FINDINGS);
    bool findings = interest.findings || document->shows_path ||
                    (interest.overview && document_selects_wait(document)) ||
                    (known && known->question.trace == document->source && !ranged);
    ask(document, TOPIC_FINDINGS, findings && timeline, (struct question){.range = chosen});
}

/* Hiding a kind moves no colour. */
static void note_leaders(struct document *document) {
    const struct answer *answer = document_answer(document, TOPIC_WHOLE);
    if (!answer) answer = document_answer(document, TOPIC_VIEW);
    if (answer && answer->leaders.names[0] &&
        (answer->question.trace == document->source || !document->leaders.names[0]))
        document->leaders = answer->leaders;
}

void document_ask_tints(struct document *document) {
    struct document *other = document->other;
    note_leaders(document);
    struct question question = {.trace = document->source, .leaders = document->leaders};
    if (other && other->source) {
        note_leaders(other);
        question.against.trace = other->source;
        question.leaders = leaders_merge(&(document->is_old ? other : document)->leaders,
                                         &(document->is_old ? document : other)->leaders);
    }
    questions_ask(&document->questions, TOPIC_TINTS, question,
                  document->loading && questions_working(&document->questions, TOPIC_TINTS) ? ASK_GENTLY
                                                                                            : ASK_AND_WAIT);
}

void document_ask_tree(struct document *document, bool wanted, bool inverted, int64_t lead_ns) {
    const struct document *old = document->other;
    struct question question = {.profile = document->profile,
                                .range = document_focus(document, trace_span(document->shown)),
                                .inverted = inverted,
                                .against_lead_ns = lead_ns};
    if (document->profile) question.range = trace_span(document->shown);
    if (document_has_old_run(document) && old->shown && !old->loading && !old->profile == !document->profile)
        question.against = (struct recording){(struct trace *)old->shown, old->profile};
    ask(document, TOPIC_TREE, wanted, question);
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

void document_ask_simulation(struct document *document) {
    ask(document, TOPIC_SIMULATION, change_exists(document->change),
        (struct question){.range = document->change_range, .change = document->change});
}

void document_ask_pane(struct document *document, bool wanted, struct pane_subject subject) {
    const struct cause *cause = subject.tab == PANE_CAUSE ? document_cause(document) : NULL;
    struct question question = {.range = document_focus(document, trace_span(document->shown)),
                                .subject = subject};
    question.trace = subject.tab == PANE_HITS ? document_matches(document)
                     : cause                  ? document->source
                                              : document->shown;
    question.subject.input = document->name;
    if ((question.subject.cause = cause)) question.explanation = document_explanation(document);
    if ((question.subject.has_item =
             subject.tab == PANE_SELECTION && document->selection.type == SELECTED_ITEM))
        question.subject.item = document->selection.item;
    if (subject.tab == PANE_PATH || question.subject.has_item)
        question.explanation = explanation_of(document, question.range);
    question.subject.explained = question.explanation;
    wanted &= !document->loading;
    if (!wanted || subject.tab == PANE_QUERY || (subject.tab == PANE_PATH && !question.explanation))
        question.trace = NULL;
    questions_ask(&document->questions, TOPIC_PANE, question,
                  urgency_of(document, TOPIC_PANE,
                             question.subject.has_item ? question.subject.item.span : question.range, false));
    ask(document, TOPIC_OWN_HISTOGRAM, wanted && question.subject.has_item,
        (struct question){.range = trace_span(document->shown), .kind = question.subject.item.kind});
    if (subject.tab == PANE_QUERY) document->query.order = subject;
    questions_ask(
        &document->questions, TOPIC_QUERY,
        (struct question){.trace = document->query.sql.count && !document->loading ? document->shown : NULL,
                          .range = trace_span(document->shown),
                          .subject = document->query.order,
                          .revision = document->query.revision,
                          .sql = document->query.sql.at,
                          .result = document_query_result(document),
                          .explanation = explanation_of(document, trace_span(document->shown))},
        urgency_of(document, TOPIC_QUERY, trace_span(document->shown), false));
}

const struct idle_stretches *document_ask_idle(struct document *document, bool wanted) {
    ask(document, TOPIC_IDLE, wanted && !document->loading && !document->profile,
        (struct question){.range = trace_span(document->shown)});
    const struct answer *answer = document_answer(document, TOPIC_IDLE);
    return answer ? &answer->idle : NULL;
}

const span_vec *document_ask_steps(struct document *document) {
    ask(document, TOPIC_STEPS, true,
        (struct question){.range = trace_span(document->shown), .kind = document->highlight.search.kind});
    const struct answer *answer = document_current_answer(document, TOPIC_STEPS);
    return answer ? &answer->steps : NULL;
}
