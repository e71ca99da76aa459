#include "view/document/document.h"

#include "analysis/headline.h"
#include "model/filter/filter.h"

void document_init(struct document *document) {
    *document = (struct document){.name = "", .range = NO_TIME};
    document_close(document);
}

void document_close(struct document *document) {
    questions_free(&document->questions);
    trace_release(document->source);
    profile_release(document->profile);
    document->shown = document->source = NULL;
    document->profile = NULL;
    document->selection.type = SELECTED_NOTHING;
    document_highlight(document, document->highlight.search.text, NO_ID);
    document->leaders = (struct leaders){{NULL}};
    document->finding.span = NO_TIME;
    document->change = (struct change){0};

    document->hiding.kinds.count = document->hiding.lanes.count = 0;
    *document->failure.text = '\0';
    document->waiting = document->told_of_damage = false;
}

void document_free(struct document *document) {
    document_close(document);
    vec_free(&document->hiding.lanes);
    vec_free(&document->hiding.kinds);
    vec_free(&document->highlight.search.callers);
    vec_free(&document->finding.lanes);
    vec_free(&document->notes);
    vec_free(&document->query.sql);
}

void document_open(struct document *document, struct recording recording) {
    if (document->selection.type == SELECTED_ITEM)
        item_carry_over(&document->selection.item, document->source, recording.trace);
    trace_release(document->source);
    document->shown = document->source = recording.trace;
    document->profile = recording.profile; /* a profile has no earlier snapshots */
}

void document_highlight(struct document *document, const char *text, uint32_t kind) {
    struct highlight *highlight = &document->highlight;
    memmove(highlight->search.text, text, strlen(text) + 1);
    highlight->search.kind = *text ? NO_ID : kind;
    highlight->search.callers.count = highlight->next_longest = 0;
    highlight->search.rooted = false;
    highlight->active =
        search_subtype(highlight->search.text, highlight->subtype) || highlight->search.kind != NO_ID;
    highlight->revision++;
}

/* Damage that has come to light is the last warning. */
static size_t count_own(const struct document *document, bool warnings) {
    const struct about *about = document && document->shown ? &document->shown->about : NULL;
    if (!about) return 0;
    return warnings ? about->warnings.count + about_damage(about, &(struct error){{0}}) : about->notes.count;
}

static const struct document *compared_with(const struct document *document) {
    return document_has_old_run(document) ? document->other : NULL;
}

size_t document_warning_count(const struct document *document) {
    return count_own(document, true) + count_own(compared_with(document), true);
}

size_t document_remark_count(const struct document *document) {
    return document_warning_count(document) + count_own(document, false) +
           count_own(compared_with(document), false);
}

struct error document_remark(const struct document *document, size_t index) {
    struct error text = {""};
    for (size_t part = 0; part < 4; part++) {
        const struct document *run = part % 2 ? compared_with(document) : document;
        bool warnings = part < 2;
        size_t count = count_own(run, warnings);
        if (!run || index >= count) {
            index -= count;
            continue;
        }
        const text_vec *texts = warnings ? &run->shown->about.warnings : &run->shown->about.notes;
        about_damage(&run->shown->about, &text);
        error_set(&text, "%s%s",
                  !compared_with(run) ? ""
                  : run->is_old       ? "Old run: "
                                      : "New run: ",
                  index < texts->count ? texts->at[index] : text.text);
        break;
    }
    return text;
}

const struct trace *document_matches(const struct document *document) {
    const struct answer *answer = document_current_answer(document, TOPIC_MATCHES);
    return answer ? answer->hits.trace : NULL;
}

const struct hits *document_hits_so_far(const struct document *document) {
    const struct answer *answer = document_current_answer(document, TOPIC_MATCHES);
    if (!answer) answer = document_current_answer(document, TOPIC_FIRST_MATCHES);
    return answer ? &answer->hits : NULL;
}

struct label document_amount(const struct document *document, int64_t amount) {
    return document_counts(document) ? format_amount((double)amount) : format_duration(amount);
}

void document_headline(const struct document *document, const char *separator, char *text, size_t size) {
    const struct trace *trace = document->shown;
    if (document->profile)
        profile_headline((int64_t)trace->lane_order.count, (int64_t)trace->kinds.count,
                         document_counts(document) ? -1 : trace->extent_ns, separator, text, size);
    else
        trace_headline(trace, separator, text, size);
}

const struct cause *document_cause(const struct document *document) {
    const struct diagnosis *diagnosis = document_diagnosis(document);
    if (!diagnosis || !diagnosis->causes.count) return NULL;
    return &diagnosis->causes.at[document_answer(document, TOPIC_FINDINGS)->serial == document->finding.serial
                                     ? document->finding.cause
                                     : 0];
}

const struct path *document_path(const struct document *document) {
    const struct answer *answer = document_answer(document, TOPIC_FINDINGS);
    bool holds = answer && (document_diagnosis(document) || answer->question.trace != document->source);
    return holds && document->shows_path ? &answer->explanation->diagnosis.slices.whole->path : NULL;
}

bool document_selects_wait(const struct document *document) {
    return document->selection.type == SELECTED_ITEM && !document->profile &&
           !class_busy(kind_meaning(document->source, document->selection.item.kind).class);
}

/* Of the selected wait; or else of the last wait before the selection that had to wait. */
const struct dependency *document_releaser(const struct document *document) {
    const struct diagnosis *diagnosis = document_diagnosis(document);
    const struct item *item = &document->selection.item;
    if (!diagnosis || document->selection.type != SELECTED_ITEM ||
        !diagnosis->slices.whole->graph.lanes.at[item->lane].node_count)
        return NULL;
    const struct graph *graph = &diagnosis->slices.whole->graph;
    const struct graph_node *first = &graph->nodes.at[graph->lanes.at[item->lane].first_node],
                            *node = graph_node_at(graph, item->lane,
                                                  document_selects_wait(document)
                                                      ? max64(item->span.end_ns - 1, item->span.start_ns)
                                                      : item->span.start_ns);
    while (node > first && !graph_releaser(graph, node))
        node--;
    return graph_releaser(graph, node);
}

uint32_t document_kind_named(const struct document *document, const char *name) {
    const struct answer *answer = document_answer(document, TOPIC_TINTS);
    return answer ? tints_kind_named(&answer->tints, name) : NO_ID;
}

const struct palette *document_palette(const struct document *document) {
    static const struct palette NONE = {0};
    const struct answer *answer = document_answer(document, TOPIC_TINTS);
    return answer ? &answer->tints.palette : &NONE;
}

enum shade document_shade(const struct document *document, uint32_t kind) {
    const struct document *recorded = document->is_simulated ? document->other : document;
    const struct answer *answer = document_answer(recorded, TOPIC_WHOLE);
    if (!answer) answer = document_answer(recorded, TOPIC_VIEW);
    return answer && kind < answer->shades.count
               ? (enum shade)answer->shades.at[kind]
               : shade_by_meaning(kind_meaning(document->source, kind), !document->profile);
}

uint32_t document_tint(const struct document *document, const struct theme *theme, uint32_t kind) {
    const struct answer *answer = document_answer(document, TOPIC_TINTS);
    if (!answer || kind >= answer->tints.colours.count || document->colouring == COLOUR_BY_DURATION)
        return theme->neutral;
    if (document->colouring == COLOUR_BY_CLASS)
        return answer->tints.classes[kind_meaning(document->source, kind).class];
    enum shade shade = document_shade(document, kind);
    uint32_t colour = answer->tints.colours.at[kind];
    return shade == SHADE_FULL ? colour
                               : (shade == SHADE_WAIT ? colour_of_wait : colour_of_caller)(theme, colour);
}

uint32_t document_colour(const struct document *document, const struct theme *theme, uint32_t kind) {
    const struct answer *answer = document_current_answer(document, TOPIC_FIRST_MATCHES);
    if (!answer) answer = document_answer(document, TOPIC_MATCHES);
    uint32_t colour = document_tint(document, theme, kind), chosen = document->highlight.search.kind;
    bool missed = chosen != NO_ID ? kind != chosen : answer && flag_at(&answer->hits.missed, kind);
    return missed ? colour_dimmed(theme, colour) : colour;
}

size_t document_messages_of(const struct document *document, const struct item *item,
                            struct handled_message *found, size_t room) {
    enum { MOST_TRIED = 256 }; /* a function around many messages handles none of them */
    const struct trace *trace = document->shown;
    const struct answer *answer = document_answer(document, TOPIC_ENDS);
    const struct edge_index *index = answer && answer->question.trace == trace ? answer->all_messages : NULL;
    struct lane_ends sends = ends_within(index, trace, BY_FROM_ANCHOR, item->lane, item->span),
                     receives = ends_within(index, trace, BY_TO_ANCHOR, item->lane, item->span);
    size_t stored = 0;
    for (size_t tried = 0;
         tried < MOST_TRIED && stored < room && (sends.first < sends.end || receives.first < receives.end);
         tried++) {
        struct edge sent =
                        message_at(trace, sends.first < sends.end ? lane_ends_edge(sends, sends.first) : NO_ID),
                    received = message_at(trace, receives.first < receives.end
                                                     ? lane_ends_edge(receives, receives.first)
                                                     : NO_ID);
        bool takes_receive = sends.first == sends.end ||
                             (receives.first < receives.end && received.to.anchor_ns < sent.from.anchor_ns);
        struct handled_message next = {takes_receive ? received : sent, takes_receive};
        (takes_receive ? &receives : &sends)->first++;
        struct item inner;
        if (edge_is_shown(trace, &next.message) &&
            item_at(trace, item->lane, takes_receive ? received.to.anchor_ns : sent.from.anchor_ns, &inner) &&
            inner.row == item->row && span_equal(inner.span, item->span))
            found[stored++] = next;
    }
    return stored;
}
