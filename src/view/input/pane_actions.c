#include "view/input/pane_actions.h"

#include <math.h>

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
    bool *shows_path = &controls->document->shows_path, wanted = request.target == PANE_PATH;
    if (wanted ? !*shows_path : controls->pane->shows_path) *shows_path = controls->pane->shows_path = wanted;
}

static void point_out(struct controls *controls, uint32_t lane, struct span span, bool critical) {
    struct document *document = controls->document;
    document->finding.span = span;
    document->finding.critical = critical;
    document->finding.lanes.count = 0;
    if (vec_push(&document->finding.lanes, lane)) arrange_reveal(controls->timeline, lane);
}

void pane_click_path(struct controls *controls, struct request request) {
    const struct path *path = document_path(controls->document);
    if (!path || request.target >= path->stretches.count) return;
    controls->pane->open = true;
    controls->pane->subject = (struct pane_subject){PANE_PATH};
    controls->pane->wanted_row = (size_t)request.target + 1;
    point_out(controls, path->stretches.at[request.target].lane, path->stretches.at[request.target].span, true);
}

/* In the target's row, or in any if it names none. */
static bool find_interval(const struct trace *trace, struct row_target place, struct item *item) {
    for (uint32_t row = 0; row < trace->lanes.at[place.id].row_count; row++) {
        struct cursor cursor = cursor_seek(trace, place.id, row, place.span.start_ns);
        for (; (place.row == NO_ID || place.row == row) && cursor_item(&cursor, item) &&
               item->span.start_ns <= place.span.start_ns;
             cursor_next(&cursor))
            if (span_equal(item->span, place.span)) return true;
    }
    return false;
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
    if (place.type != TARGET_INTERVAL && place.type != TARGET_SPAN) return;
    bool of_path = controls->pane->subject.tab == PANE_PATH;
    if (!of_path && find_interval(document->shown, place, &item)) {
        document->selection = (struct selection){SELECTED_ITEM, .item = item};
        document->finding.span = NO_TIME;
        arrange_reveal(controls->timeline, place.id);
    } else {
        point_out(controls, place.id, place.span, of_path);
    }
    /* A moment is framed with its surroundings. */
    int64_t reach_ns =
        span_ns(place.span)
            ? 0
            : min64(span_ns(controls->timeline->viewport.span), document->shown->extent_ns / 50) / 6;
    viewport_frame(&controls->timeline->viewport,
                   (struct span){place.span.start_ns - reach_ns, place.span.end_ns + reach_ns}, 1);
    controls->calls->open = false;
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
    change->factor = change->factor > 0 && change->kind == kind ? fmin(2 * change->factor, MOST_FACTOR) : 2;
    change->kind = kind;
}

void simulate_cores(struct controls *controls, struct request request) {
    struct document *document = to_simulate(controls);
    if (!document) return;
    const struct diagnosis *diagnosis = document_diagnosis(document);
    int64_t cores = document->change.cores                 ? document->change.cores
                    : diagnosis && diagnosis->census.cores ? diagnosis->census.cores
                                                           : trace_capacity(document->source);
    begin_change(controls, document)->cores =
        clamp64(request.direction > 0 ? 2 * cores : cores / 2, 1, MOST_CORES);
}

void simulate_nothing(struct controls *controls, struct request request) {
    (void)request;
    (controls->document->is_simulated ? controls->document->other : controls->document)->change =
        (struct change){0};
}
