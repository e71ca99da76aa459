#include "view/input/pane_actions.h"

#include "view/timeline/arrange.h"
#include "view/timeline/navigate.h"

enum { RESIZE_PX = 60, MOST_FACTOR = 1024, MOST_CORES = 1 << 20 };

void pane_toggle(struct controls *controls, struct request request) {
    (void)request;
    if (controls->document->profile)
        error_set(&controls->notice, "A profile has no timeline, and so no details");
    else if ((controls->pane->open = !controls->pane->open) &&
             controls->document->selection.type == SELECTED_ITEM)
        pane_choose_tab(controls->pane, PANE_SELECTION);
}

void pane_click_tab(struct controls *controls, struct request request) {
    pane_choose_tab(controls->pane, (enum pane_tab)request.target);
    controls->document->shows_path |= request.target == PANE_PATH;
}

void pane_next_tab(struct controls *controls, struct request request) {
    request.target = controls->pane->subject.tab;
    do
        request.target = (request.target + 1) % PANE_TABS;
    while (!pane_tab_applies((enum pane_tab)request.target, controls->document));
    if (controls->pane->open) pane_click_tab(controls, request);
    controls->pane->open = true;
}

void pane_open_row(struct controls *controls, struct request request) {
    (void)request;
    struct document *document = controls->document;
    const struct tabulation *table = pane_table(controls->pane);
    size_t row = (size_t)max_int(controls->pane->cursor, 0);
    struct row_target place =
        table && row < table->order.count ? tabulation_target(table, row) : (struct row_target){TARGET_NONE};
    struct item item;
    if (place.type == TARGET_KIND) document_highlight(document, "", place.id);
    if (place.type == TARGET_INTERVAL && item_near(document->shown, place.id, place.row,
                                                   place.span.start_ns + span_ns(place.span) / 2, 0, &item))
        select_item(controls->timeline, &document->selection, item);
    if (place.type != TARGET_SPAN) return;
    document->finding.span = place.span;
    document->finding.lanes.count = 0;
    viewport_frame(&controls->timeline->viewport, place.span, 1);
    if (vec_push(&document->finding.lanes, place.id)) arrange_reveal(controls->timeline, place.id);
}

/* To open a relative would replace the table. */
void pane_step(struct controls *controls, struct request request) {
    pane_move_cursor(controls->pane, request.direction, controls->timeline->layout.scale);
    if (controls->pane->subject.tab != PANE_SELECTION) pane_open_row(controls, request);
}

void pane_click_row(struct controls *controls, struct request request) {
    controls->pane->cursor = (int)request.target;
    pane_open_row(controls, request);
}

void pane_click_heading(struct controls *controls, struct request request) {
    struct pane_subject *subject = &controls->pane->subject;
    subject->reversed = subject->sorted_by == request.target + 1 && !subject->reversed;
    subject->sorted_by = request.target + 1;
}

void pane_next_order(struct controls *controls, struct request request) {
    (void)request;
    const struct tabulation *table = pane_table(controls->pane);
    struct pane_subject *subject = &controls->pane->subject;
    if (table)
        *subject = (struct pane_subject){subject->tab, (subject->sorted_by + 1) % (table->column_count + 1)};
}

void pane_resize(struct controls *controls, struct request request) {
    controls->pane->height += request.direction * RESIZE_PX;
}

/* The recorded run, whichever of the two has the keys. NULL, with a notice, if it cannot be simulated. */
static struct document *to_simulate(struct controls *controls) {
    struct document *document =
        controls->document->is_simulated ? controls->document->other : controls->document;
    const char *problem = document->profile ? "A profile has no timeline to simulate"
                          : document->loading || document->followed
                              ? "Only a run that has ended and is loaded can be simulated"
                          : document_has_old_run(document) ? "Open this run without --against to simulate it"
                                                           : NULL;
    if (problem) return error_set(&controls->notice, "%s", problem), NULL;
    return document;
}

/* Causes are numbered within a range, so one of another range is dropped. */
static struct change *begin_change(struct controls *controls, struct document *document) {
    struct span range = document_focus(document, trace_span(document->shown));
    if (!span_equal(range, document->change_range)) document->change.cause = 0;
    document->change_range = range;
    controls->calls->open = false;
    return &document->change;
}

void simulate_fix(struct controls *controls, struct request request) {
    (void)request;
    struct document *document = to_simulate(controls);
    const struct cause *cause = document ? document_cause(document) : NULL;
    if (!document) return;
    if (cause && cause->type != CAUSE_START_UP)
        *begin_change(controls, document) = (struct change){
            (size_t)(cause - document_diagnosis(document)->causes.at) + 1, .cores = document->change.cores};
    else
        error_set(&controls->notice, "Choose a cause that can be fixed in the Findings tab");
}

void simulate_speed_up(struct controls *controls, struct request request) {
    (void)request;
    const struct document *chosen = controls->document;
    uint32_t kind =
        chosen->selection.type == SELECTED_ITEM ? chosen->selection.item.kind : chosen->highlight.search.kind;
    struct document *document = to_simulate(controls);
    if (!document) return;
    if (kind == NO_ID) {
        error_set(&controls->notice, "Select an interval, or click a kind in the side panel");
        return;
    }
    struct change *change = begin_change(controls, document);
    change->factor = change->factor && change->kind == kind ? min64(2 * change->factor, MOST_FACTOR) : 2;
    change->kind = kind;
}

void simulate_cores(struct controls *controls, struct request request) {
    struct document *document = to_simulate(controls);
    if (!document) return;
    const struct diagnosis *diagnosis = document_diagnosis(document);
    int64_t cores = document->change.cores                 ? document->change.cores
                    : diagnosis && diagnosis->graph->cores ? diagnosis->graph->cores
                                                           : trace_capacity(document->source);
    begin_change(controls, document)->cores =
        clamp64(request.direction > 0 ? 2 * cores : cores / 2, 1, MOST_CORES);
}

void simulate_nothing(struct controls *controls, struct request request) {
    (void)request;
    (controls->document->is_simulated ? controls->document->other : controls->document)->change =
        (struct change){0};
}
