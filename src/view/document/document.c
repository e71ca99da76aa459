#include "view/document/document.h"

#include "analysis/headline.h"
#include "model/filter.h"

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

    document->hiding.kinds.count = document->hiding.lanes.count = 0;
    *document->failure.text = '\0';
    document->waiting = false;
}

void document_free(struct document *document) {
    document_close(document);
    vec_free(&document->hiding.lanes);
    vec_free(&document->hiding.kinds);
    vec_free(&document->highlight.search.callers);
    vec_free(&document->finding.lanes);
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

const struct trace *document_matches(const struct document *document) {
    const struct answer *answer = document_current_answer(document, TOPIC_MATCHES);
    return answer ? answer->hits.trace : NULL;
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

const struct path *document_path(const struct document *document) {
    const struct answer *answer = document_answer(document, TOPIC_FINDINGS);
    bool holds = answer && (document_diagnosis(document) || answer->question.trace != document->source);
    return holds && document->shows_path ? &answer->diagnosis.path : NULL;
}

bool document_selects_wait(const struct document *document) {
    return document->selection.type == SELECTED_ITEM && !document->profile &&
           !class_busy(kind_meaning(document->source, document->selection.item.kind).class);
}

const struct link *document_releaser(const struct document *document) {
    const struct diagnosis *diagnosis = document_diagnosis(document);
    const struct item *item = &document->selection.item;
    if (!diagnosis || document->selection.type != SELECTED_ITEM) return NULL;
    const struct links *links = diagnosis->links;
    uint32_t wait = document_selects_wait(document)
                        ? links_wait_at(links, item->lane, max64(item->span.end_ns - 1, item->span.start_ns))
                        : NO_ID;
    const struct link *link = wait == NO_ID ? NULL : links_releaser(links, wait);
    return link ? link : links_releaser_before(links, item->lane, item->span.start_ns);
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

uint32_t document_tint(const struct document *document, const struct theme *theme, uint32_t kind) {
    const struct answer *answer = document_answer(document, TOPIC_TINTS);
    if (!answer || kind >= answer->tints.colours.count || document->colouring == COLOUR_BY_DURATION)
        return theme->neutral;
    struct meaning meaning = kind_meaning(document->source, kind);
    if (document->colouring == COLOUR_BY_CLASS) return answer->tints.classes[meaning.class];
    return !document->profile && meaning_blocks(meaning) ? colour_of_wait(theme, answer->tints.colours.at[kind])
                                                         : answer->tints.colours.at[kind];
}

uint32_t document_colour(const struct document *document, const struct theme *theme, uint32_t kind) {
    const struct answer *answer = document_answer(document, TOPIC_MATCHES);
    uint32_t colour = document_tint(document, theme, kind), chosen = document->highlight.search.kind;
    bool missed = chosen != NO_ID ? kind != chosen : answer && flag_at(&answer->hits.missed, kind);
    return missed ? colour_dimmed(theme, colour) : colour;
}

size_t document_ends_of(const struct document *document, const struct item *item, struct keyed *found,
                        size_t room) {
    enum { MOST_TRIED = 256 }; /* a function around many messages handles none of them */
    const struct answer *answer = document_answer(document, TOPIC_ENDS);
    size_t count = 0, stored = 0;
    const struct keyed *ends = answer && answer->question.trace == document->shown
                                   ? ends_within(&answer->handled, item->lane, item->span, &count)
                                   : NULL;
    for (size_t i = 0; i < min_size(count, MOST_TRIED) && stored < room; i++) {
        struct item inner;
        if (item_at(document->shown, item->lane, ends[i].key, &inner) && inner.row == item->row &&
            span_equal(inner.span, item->span))
            found[stored++] = ends[i];
    }
    return stored;
}
