#include "view/view.h"

#include "view/input/perform.h"
#include "view/panels/frame.h"
#include "view/panels/legend.h"
#include "view/panels/pane_draw.h"
#include "view/panels/panel_draw.h"
#include "view/panels/status.h"
#include "view/panels/toolbar.h"
#include "view/timeline/arrows.h"
#include "view/timeline/bars.h"
#include "view/timeline/hatching.h"
#include "view/timeline/labels.h"
#include "view/timeline/layout.h"
#include "view/timeline/overlays.h"
#include "view/timeline/pair.h"
#include "view/timeline/pick.h"
#include "view/timeline/route.h"
#include "view/timeline/ruler.h"
#include "view/timeline/scheduling.h"
#include "view/timeline/tracks.h"

void view_init(struct view *view, const struct theme *theme, enum purpose purpose, int width, int height) {
    *view = (struct view){.theme = theme, .purpose = purpose, .width = width, .height = height, .scale = 1};
    document_init(&view->document);
    timeline_init(&view->timeline, &view->document);
    document_init(&view->against);
    timeline_init(&view->against_timeline, &view->against);
    panel_init(&view->panel, &view->document);
    view->pane = (struct pane){&view->document, .height = DEFAULT_PANE_PX};
    view->calls.document = &view->document;
    view->controls = (struct controls){.document = &view->document,
                                       .timeline = &view->timeline,
                                       .panel = &view->panel,
                                       .pane = &view->pane,
                                       .sheet = &view->sheet,
                                       .calls = &view->calls,
                                       .theme = &view->theme,
                                       .pointer = {-1, -1}};
}

static void pair_up(struct view *view, bool paired) {
    view->document.other = paired ? &view->against : NULL;
    view->against.other = &view->document;
    view->against.is_old = true;
    view->against.questions.waker = view->document.questions.waker;
    view->timeline.other = paired ? &view->against_timeline : NULL;
    view->against_timeline.other = &view->timeline;
}

static void close_simulated(struct view *view) {
    if (!view->simulated_from) return;
    if (view->controls.document == &view->against) {
        pair_follow(&view->against_timeline);
        panel_reset(&view->panel);
        view->panel.listed = false;
    }
    view->pane.document = view->panel.document = view->controls.document = &view->document;
    view->controls.timeline = &view->timeline;
    pair_reset(&view->timeline);
    document_close(&view->against);
    view->against.range = NO_TIME;
    view->against.query.sql.count = 0;
    timeline_reset(&view->against_timeline, false);
    pair_up(view, view->against.is_simulated = false);
    viewport_set_extent(&view->timeline.viewport, view->simulated_from->extent_ns);
    trace_release(view->simulated_from);
    view->simulated_from = NULL;
}

void view_free(struct view *view) {
    close_simulated(view);
    pane_free(&view->pane);
    chooser_free(&view->sheet.chooser);
    document_free(&view->document);
    timeline_free(&view->timeline);
    document_free(&view->against);
    timeline_free(&view->against_timeline);
    panel_free(&view->panel);
    calls_free(&view->calls);
    vec_free(&view->controls.hotspots);
}

void view_reset(struct view *view, bool keep_place) {
    if (view->controls.typing == TYPING_NOTE) view->controls.typing = TYPING_NOTHING;
    close_simulated(view);
    document_close(&view->document);
    timeline_reset(&view->timeline, keep_place);
    document_close(&view->against);
    timeline_reset(&view->against_timeline, keep_place);
    view->pane.document = view->panel.document = view->controls.document = &view->document;
    view->controls.timeline = &view->timeline;
    if (!keep_place) pair_reset(&view->timeline);
    panel_reset(&view->panel);
    view->controls.hotspots.count = 0;
    if (!keep_place) view->document.range = NO_TIME;
}

static void open_run(struct view *view, struct document *document, struct timeline *timeline,
                     struct recording recording) {
    int64_t by_ns = viewport_set_zero(&timeline->viewport, recording.trace->zero_ns);
    if (timeline == view->controls.timeline)
        view->controls.drag.span = span_shift(view->controls.drag.span, by_ns);
    if (span_exists(document->range)) document->range = span_shift(document->range, by_ns);
    timeline->viewport.opening_ns =
        view->purpose == FOR_FIGURE || timeline->other ? 0 : trace_opening_ns(recording.trace);
    viewport_set_extent(&timeline->viewport, recording.trace->extent_ns);
    document_open(document, recording);
    if (document->profile) timeline->heat = timeline->folds_idle = document->shows_path = false;
}

void view_open(struct view *view, struct recording recording) {
    open_run(view, &view->document, &view->timeline, recording);
}

static bool has_same_clocks(const struct trace *trace, const struct trace *later) {
    bool same = trace->zero_ns == later->zero_ns;
    for (size_t i = 0; same && i < trace->groups.count; i++)
        same = trace->groups.at[i].offset_ns == later->groups.at[i].offset_ns;
    return same;
}

/* Messages get other numbers, so all that lists them must go. */
void view_carry_over(struct view *view, const struct trace *later) {
    struct document *document = &view->document;
    questions_forget(&document->questions, TOPIC_ENDS);
    if (!has_same_clocks(document->source, later)) {
        questions_forget(&document->questions, TOPIC_FINDINGS);
        questions_forget(&document->questions, TOPIC_HISTOGRAM);
    }
    const struct topic_state *seen = &document->questions.topics[TOPIC_VIEW];
    if (seen->ready.question.messages || seen->pending.question.messages) {
        questions_forget(&document->questions, TOPIC_VIEW);
        panel_reset(&view->panel);
    }
    view->timeline.layout.arrows.count = view->controls.hotspots.count = 0;

    struct item *item = &document->selection.item;
    bool kept = document->selection.type == SELECTED_ITEM;
    if (kept) item_carry_over(item, document->source, later);
    if (kept && item_near(later, item->lane, item->row, item->span.start_ns, 0, item))
        item_carry_over(item, later, document->source); /* view_open moves it once more */
    else
        document->selection.type = SELECTED_NOTHING;
}

void view_open_against(struct view *view, struct recording recording) {
    open_run(view, &view->against, &view->against_timeline, recording);
}

void view_compare(struct view *view) {
    pair_up(view, true);
    panel_choose_tab(&view->panel, TAB_DIFFERENCES);
}

/* The latest simulated run stands under the recorded one, and begins where its range does. */
static void show_simulated(struct view *view) {
    document_ask_simulation(&view->document);
    const struct answer *answer = document_answer(&view->document, TOPIC_SIMULATION);
    if (answer && view->simulated_from && answer->serial == view->simulation_serial) return;
    close_simulated(view);
    if (!answer) return;
    view->simulation_serial = answer->serial;
    view->simulated_from = trace_retain(answer->question.trace);
    pair_up(view, view->against.is_simulated = true);
    view_open_against(view, (struct recording){trace_retain(answer->forecast.trace)});
    view->against.name = view->document.name;
    const struct highlight *highlight = &view->document.highlight;
    document_highlight(&view->against, highlight->search.text,
                       highlight->search.kind); /* kinds keep their ids */
    view->shared_revisions[0] = highlight->revision;
    view->shared_revisions[1] = view->against.highlight.revision;
    struct span range = answer->question.range;
    view->timeline.lead_ns = -range.start_ns;
    view->against_timeline.lead_ns = range.start_ns;
    view->timeline.wanted_row_px = view->timeline.scroll_px = 0;
    view->document.finding.span = NO_TIME;
    pair_follow(&view->timeline);
    struct viewport *viewport = &view->timeline.viewport;
    if (viewport->following && (viewport->home.start_ns || viewport->home.end_ns))
        return; /* the command line chose the view */
    viewport_frame(
        &view->timeline.viewport,
        (struct span){range.start_ns, max64(range.end_ns, range.start_ns + answer->forecast.trace->extent_ns)},
        0.01);
}

/* What was last highlighted in one run is highlighted in the other too. */
static void share_highlights(struct view *view) {
    struct document *both[] = {&view->document, &view->against};
    for (size_t i = 0; i < 2; i++) {
        struct document *from = both[i], *to = both[!i];
        if (from->highlight.revision == view->shared_revisions[i] || !from->source) continue;
        uint32_t kind = from->highlight.search.kind;
        document_highlight(to, from->highlight.search.text,
                           kind == NO_ID ? NO_ID : document_kind_named(to, from->source->kinds.at[kind].name));
        break;
    }
    for (size_t i = 0; i < 2; i++)
        view->shared_revisions[i] = both[i]->highlight.revision;
}

static void update_run(struct view *view, struct document *document, struct timeline *timeline, struct box area,
                       bool has_panel, struct draw_list *list) {
    const struct tab *tab = &TABS[view->panel.tab];
    if (document->profile)
        document_ask_whole(document, false); /* whether it has iterations decides the layout */
    if (document->source)
        viewport_set_folds(&timeline->viewport, document_ask_idle(document, timeline->folds_idle));
    layout_divide(timeline, area, list, view->purpose);
    if (!document->source) return;
    about_check_unchanged(&document->source->about);
    struct interest interest = timeline_interest(timeline);
    enum pane_tab pane_tab = view->pane.open ? view->pane.subject.tab : PANE_TABS;
    interest.overview = view->purpose != FOR_FIGURE;
    interest.messages = tab->needs_messages && has_panel && document == view->panel.document;
    interest.findings =
        document == view->panel.document &&
        (tab->topic == TOPIC_FINDINGS || interest.messages || pane_tab == PANE_CAUSE || pane_tab == PANE_PATH ||
         (pane_tab == PANE_SELECTION && document->selection.type == SELECTED_ITEM));
    interest.order = (enum kind_order)view->panel.order[TAB_KINDS];
    if (!view->keeps_answers) document_ask_figures(document, interest);
    layout_stack(timeline, list);
    list->failed |= !arrows_lay_out(timeline);
}

static void find_hovered(struct view *view) {
    const struct controls *controls = &view->controls;
    view->hovered_in = NULL;
    if (!controls->resting || view->calls.open || view->sheet.type != SHEET_NONE) return;
    for (const struct timeline *timeline = &view->timeline; timeline && !view->hovered_in;
         timeline = timeline == &view->timeline ? timeline->other : NULL) {
        if (!timeline_trace(timeline)) continue;
        const struct selection *chosen = &timeline->document->selection;
        view->hovered = timeline_pick(timeline, controls->pointer.x, controls->pointer.y);
        bool same = chosen->type == view->hovered.type &&
                    span_equal(selection_span(chosen, timeline_trace(timeline)),
                               selection_span(&view->hovered, timeline_trace(timeline)));
        if (view->hovered.type > SELECTED_MISS && !same) view->hovered_in = timeline;
    }
}

/* The filters decide the lanes, their names the chart's width, that the questions, and the answers the order of
 * lanes and rows. */
static void update_documents(struct view *view) {
    struct controls *controls = &view->controls;
    if (view->document.source) show_simulated(view);
    if (view->document.other) share_highlights(view);
    if (view->document.source) document_ask_filters(&view->document);
    if (view->against.source) document_ask_filters(&view->against);
    if (controls->document->source) controls_resume(controls);
    if (view->document.other) {
        if (view->timeline.folds_idle) error_set(&controls->notice, "Idle time is unfolded beside another run");
        view->timeline.folds_idle = false;
        view->against_timeline.moving = view->timeline.moving;
        pair_follow(controls->timeline);
        controls->document->other->shows_path = controls->document->shows_path;
        controls->document->other->colouring = controls->document->colouring;
    }
    if (controls->document->shown && !tab_applies(view->panel.tab, controls->document))
        panel_choose_tab(&view->panel, TAB_KINDS);
}

static void update_runs(struct view *view, struct box area, bool has_panel, struct draw_list *list) {
    struct box rest = area;
    if (view->document.other)
        update_run(view, &view->against, &view->against_timeline,
                   (view->simulated_from ? box_cut_bottom : box_cut_top)(&rest, rest.height / 2), has_panel,
                   list);
    update_run(view, &view->document, &view->timeline, rest, has_panel, list);
    if (document_has_old_run(&view->document) && view->document.source)
        document_ask_differences(&view->document, has_panel && view->panel.tab == TAB_DIFFERENCES);
    if (view->against.source) document_ask_tints(&view->against);
    if (view->document.source) {
        document_ask_tints(&view->document);
        document_ask_tree(&view->document, view->calls.open, view->calls.inverted, view->timeline.lead_ns);
    }
    if (view->calls.open) calls_lay_out(&view->calls, area, list);
}

/* The legend's height is known only once the kinds in view are. */
static void update_figure(struct view *view, struct frame *frame, struct draw_list *list) {
    struct box rest = {0, 0, view->width, view->height};
    bool framed = rest.height >= PX(160);
    frame->title = box_cut_top(&rest, framed ? PX(32) : 0);
    frame->status = box_cut_bottom(&rest, framed ? PX(20) : 0);
    update_runs(view, rest, false, list);
    view->legend = box_cut_bottom(&rest, framed && view->document.shown && !view->calls.open
                                             ? legend_height(&view->timeline, list, rest.width)
                                             : 0);
    box_cut_bottom(&rest, view->legend.height ? PX(6) : 0);
    if (view->legend.height) update_runs(view, rest, false, list);
}

static struct box place_pane(struct view *view, struct box *rest, const struct draw_list *list) {
    struct pane *pane = &view->pane;
    const struct document *document = view->controls.document;
    if (!pane->open || !document->shown || document->profile || rest->height < PX(3 * LEAST_PANE_PX))
        return box_cut_bottom(rest, 0);
    pane->height = clamp_int(pane->height, LEAST_PANE_PX, (int)((float)rest->height / list->scale) * 2 / 3);
    if (!pane_tab_applies(pane->subject.tab, document)) pane_choose_tab(pane, PANE_CAUSE);
    return box_cut_bottom(rest, PX(pane->height));
}

static int panel_width(const struct panel *panel, int room, const struct draw_list *list) {
    if (panel->hidden || room < PX(560)) return 0;
    return panel->width ? min_int(PX(panel->width), room / 2)
                        : min_int(PX(room >= PX(1800) ? 420 : 330), room * 3 / 10);
}

static void update_window(struct view *view, struct frame *frame, struct draw_list *list) {
    struct controls *controls = &view->controls;
    struct pane *pane = &view->pane;
    struct box rest = {0, 0, view->width, view->height};
    bool framed = rest.height >= PX(160);
    frame->title = box_cut_top(&rest, framed ? PX(36) : 0);
    frame->status = box_cut_bottom(&rest, framed ? PX(30) : 0);
    frame->toolbar = box_cut_top(&rest, rest.height >= PX(300) ? PX(28) : 0);
    struct box below = place_pane(view, &rest, list),
               side = box_cut_right(&rest, panel_width(&view->panel, rest.width, list));
    view->panel.brief = below.height && pane->subject.tab == PANE_CAUSE;
    update_runs(view, rest, side.width, list);
    view->asks_for_frame = controls_follow_pointer(controls);
    find_hovered(view);
    panel_lay_out(&view->panel, side, list);
    if (controls->document->shown) document_ask_pane(controls->document, below.height, pane->subject);
    if (controls->typing == TYPING_QUERY && (!below.height || pane->subject.tab != PANE_QUERY))
        controls->typing = TYPING_NOTHING;
    pane->types_query = controls->typing == TYPING_QUERY;
    pane->resolution_ns = timeline_resolution_ns(controls->timeline);
    pane_lay_out(pane, below, list);
    sheet_lay_out(&view->sheet, controls->document, list);
}

static struct frame update(struct view *view, struct draw_list *list) {
    const struct controls *controls = &view->controls;
    update_documents(view);
    struct frame frame = {.document = view->purpose == FOR_FIGURE ? &view->document : controls->document,
                          .timeline = view->purpose == FOR_FIGURE ? &view->timeline : controls->timeline,
                          .calls = &view->calls,
                          .selecting = controls->selecting,
                          .notice = controls->notice.text,
                          .note = controls->typing == TYPING_NOTE ? &controls->line : NULL,
                          .search = controls->typing == TYPING_SEARCH ? &controls->line : NULL,
                          .motion = controls->motion,
                          .pane_open = view->pane.open};
    (view->purpose == FOR_FIGURE ? update_figure : update_window)(view, &frame, list);
    return frame;
}

static void draw_timeline(const struct timeline *timeline, const struct drag *drag,
                          const struct canvas *canvas) {
    struct pointer pointer = canvas->pointer;
    struct box dragged = {min_int(drag->x, pointer.x), min_int(drag->y, pointer.y), abs(pointer.x - drag->x),
                          abs(pointer.y - drag->y)};
    ruler_draw(timeline, canvas);
    tracks_draw(timeline, canvas);
    draw_clip(canvas->list, timeline->layout.chart);
    hatching_draw(timeline, canvas);
    struct route route = route_find(timeline, canvas);
    bars_draw(timeline, canvas, &route);
    scheduling_draw(timeline, canvas);
    ruler_draw_ends(timeline, canvas);
    arrows_draw(timeline, canvas);
    route_draw(&route, timeline, canvas);
    route_free(&route);
    overlays_draw(timeline, canvas, drag->type == DRAG_BOX ? &dragged : NULL);
    labels_draw(timeline, canvas);
    draw_unclip(canvas->list);
    ruler_draw_folds(timeline, canvas);
}

static void draw(const struct view *view, const struct frame *frame, const struct canvas *canvas) {
    const struct drag *drag = &view->controls.drag;
    bool dragging = drag->type != DRAG_NONE && drag->type != DRAG_PENDING;
    const struct timeline *leader = view->controls.timeline;
    bool tree = view->calls.open && view->document.shown;
    if (tree) calls_draw(&view->calls, canvas);
    const struct timeline *timelines[] = {leader, leader->other};
    for (size_t i = 0; !tree && i < COUNT_OF(timelines) && timelines[i]; i++) {
        const struct timeline *timeline = timelines[i];
        if (timeline_trace(timeline))
            draw_timeline(timeline, timeline == leader ? drag : &(struct drag){DRAG_NONE}, canvas);
        pair_draw_caption(timeline, canvas, timeline == leader);
    }
    frame_draw(frame, canvas);
    status_draw(frame, canvas);
    if (canvas->purpose == FOR_FIGURE) {
        legend_draw(&view->timeline, canvas, view->legend);
        return;
    }
    toolbar_draw(frame, canvas);
    panel_draw(&view->panel, canvas, leader->viewport.span);
    pane_draw(&view->pane, canvas);
    int bottom_y = view->pane.area.height ? view->pane.area.y : frame->status.y;
    if (view->hovered_in && !dragging)
        tooltip_draw(view->hovered_in, canvas, &view->hovered, bottom_y);
    else if (timeline_trace(leader) && !dragging && !tree)
        tooltip_draw(leader, canvas, &leader->document->selection, bottom_y);
    sheet_draw(&view->sheet, leader->document, canvas);
}

void view_compose(struct view *view, struct draw_list *list) {
    draw_begin(list, view->width, view->height, view->scale, view->theme->chart);
    struct frame frame = update(view, list);
    view->controls.hotspots.count = 0;
    draw(view, &frame,
         &(struct canvas){.list = list,
                          .hotspots = &view->controls.hotspots,
                          .theme = view->theme,
                          .purpose = view->purpose,
                          .pointer = view->controls.pointer});
}

void view_compose_as_figure(struct view *view, struct draw_list *list) {
    const struct theme *theme = view->theme;
    struct pointer pointer = view->controls.pointer;
    double scrolls_px[] = {view->timeline.scroll_px, view->against_timeline.scroll_px};
    view->theme = &LIGHT_THEME;
    view->controls.pointer = (struct pointer){-1, -1};
    view->purpose = FOR_FIGURE;
    view->keeps_answers = true;
    view->timeline.moving = false;
    view_compose(view, list);
    view->theme = theme;
    view->controls.pointer = pointer;
    view->purpose = FOR_WINDOW;
    view->keeps_answers = false;
    view->timeline.scroll_px = scrolls_px[0];
    view->against_timeline.scroll_px = scrolls_px[1];
}
