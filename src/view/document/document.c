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
    document->highlight.kind = NO_ID;
    document->finding.span = NO_TIME;
    document->tints.count = document->highlight.dimmed.count = 0;
    document->hiding.kinds.count = document->hiding.lanes.count = 0;
    *document->failure.text = '\0';
}

void document_free(struct document *document) {
    document_close(document);
    vec_free(&document->hiding.lanes);
    vec_free(&document->hiding.kinds);
    vec_free(&document->highlight.dimmed);
    vec_free(&document->finding.lanes);
    vec_free(&document->tints);
}

static void tint_kinds(struct document *document) {
    const struct trace *trace = document->source;
    if (!vec_extend(&document->tints, trace->kinds.count)) document->tints.count = 0;
    for (size_t kind = 0; kind < document->tints.count; kind++) {
        const char *name = trace->kinds.at[kind].name;
        if (document->tints.at[kind].name != name)
            document->tints.at[kind] =
                (struct tint){name, colour_of_name(name),
                              !document->profile && meaning_blocks(kind_meaning(trace, (uint32_t)kind))};
    }
}

void document_open(struct document *document, struct recording recording) {
    if (document->selection.type == SELECTED_ITEM)
        item_carry_over(&document->selection.item, document->source, recording.trace);
    trace_release(document->source);
    document->shown = document->source = recording.trace;
    document->profile = recording.profile; /* a profile has no earlier snapshots */
    tint_kinds(document);
    document_rehighlight(document);
}

void document_keep_matching(struct document *document, const struct pattern *lanes,
                            const struct pattern *kinds) {
    struct hiding *hiding = &document->hiding;
    hiding->revision += trace_mark_unmatched(document->source, lanes, kinds, &hiding->lanes, &hiding->kinds);
}

/* What is typed matches as plain text too, since names are full of brackets and dots. */
static void dim_unmatched(struct highlight *highlight, const struct trace *trace) {
    struct error ignored;
    struct pattern *literal = pattern_create(highlight->search, PATTERN_ANY_CASE | PATTERN_LITERAL, &ignored);
    struct pattern *expression = pattern_create(highlight->search, PATTERN_ANY_CASE, &ignored);
    for (size_t kind = 0; kind < trace->kinds.count; kind++) {
        const char *name = trace->kinds.at[kind].name;
        highlight->dimmed.at[kind] =
            !(literal && pattern_matches(literal, name)) && !(expression && pattern_matches(expression, name));
    }
    highlight->too_costly = !pattern_check(expression, &ignored);
    pattern_free(literal);
    pattern_free(expression);
}

void document_rehighlight(struct document *document) {
    const struct trace *trace = document->source;
    struct highlight *highlight = &document->highlight;
    highlight->dimmed.count = 0;
    highlight->revision++;
    highlight->too_costly = false;
    if (!trace || !document_highlights(document) || !vec_extend(&highlight->dimmed, trace->kinds.count)) return;
    if (*highlight->search)
        dim_unmatched(highlight, trace);
    else
        for (size_t kind = 0; kind < trace->kinds.count; kind++)
            highlight->dimmed.at[kind] = kind != highlight->kind;
}

const struct trace *document_matches(const struct document *document) {
    const struct answer *answer = document_current_answer(document, TOPIC_MATCHES);
    return answer ? answer->filtered : NULL;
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
    for (uint32_t kind = 0; document->source && kind < document->source->kinds.count; kind++)
        if (!strcmp(document->source->kinds.at[kind].name, name)) return kind;
    return NO_ID;
}
