#include "view/view.h"

#include "view/input/perform.h"
#include "view/panels/frame.h"
#include "view/panels/panel_draw.h"
#include "view/timeline/arrows.h"
#include "view/timeline/bars.h"
#include "view/timeline/hatching.h"
#include "view/timeline/labels.h"
#include "view/timeline/layout.h"
#include "view/timeline/overlays.h"
#include "view/timeline/route.h"
#include "view/timeline/ruler.h"
#include "view/timeline/tracks.h"

void view_init(struct view *view, const struct theme *theme, enum purpose purpose, int width, int height) {
    *view = (struct view){.theme = theme, .purpose = purpose, .width = width, .height = height, .scale = 1};
    document_init(&view->document);
    timeline_init(&view->timeline, &view->document);
    panel_init(&view->panel, &view->document);
    view->controls = (struct controls){.document = &view->document,
                                       .timeline = &view->timeline,
                                       .panel = &view->panel,
                                       .sheet = &view->sheet,
                                       .theme = &view->theme,
                                       .pointer = {-1, -1}};
}

void view_free(struct view *view) {
    document_free(&view->document);
    timeline_free(&view->timeline);
    panel_free(&view->panel);
    vec_free(&view->controls.hotspots);
}

void view_reset(struct view *view, bool keep_place) {
    document_close(&view->document);
    timeline_reset(&view->timeline, keep_place);
    panel_reset(&view->panel);
    view->controls.hotspots.count = 0;
    if (!keep_place) view->document.range = NO_TIME;
}

void view_open(struct view *view, struct recording recording) {
    int64_t by_ns = viewport_set_zero(&view->timeline.viewport, recording.trace->zero_ns);
    view->controls.drag.span = span_shift(view->controls.drag.span, by_ns);
    if (span_exists(view->document.range)) view->document.range = span_shift(view->document.range, by_ns);
    view->timeline.viewport.opening_ns = view->purpose == FOR_FIGURE ? 0 : trace_opening_ns(recording.trace);
    viewport_set_extent(&view->timeline.viewport, recording.trace->extent_ns);
    document_open(&view->document, recording);
}

static void ask_figures(struct view *view, bool panel_shown) {
    const struct tab *tab = &TABS[view->panel.tab];
    struct interest interest = timeline_interest(&view->timeline);
    interest.overview = view->purpose != FOR_FIGURE;
    interest.messages = tab->needs_messages && panel_shown;
    interest.findings = tab->topic == TOPIC_FINDINGS;
    document_ask_figures(&view->document, interest);
}

/* Each step needs the one before: the filters decide the lanes, their names the chart's width, that the
 * questions, and the answers the order of lanes and rows. */
static struct frame update(struct view *view, struct draw_list *list) {
    if (view->document.source) {
        document_ask_filters(&view->document);
        controls_resume(&view->controls);
    }
    struct frame frame = {.document = &view->document,
                          .timeline = &view->timeline,
                          .notice = view->controls.notice.text,
                          .typing = view->controls.typing,
                          .motion = view->controls.motion,
                          .help_open = view->sheet.type == SHEET_HELP};
    struct box rest = {0, 0, view->width, view->height};
    bool framed = rest.height >= PX(160);
    frame.title = box_cut_top(&rest, framed ? PX(36) : 0);
    frame.status = box_cut_bottom(&rest, framed ? PX(30) : 0);
    struct box panel = box_cut_right(
        &rest, view->panel.hidden || rest.width < PX(560) ? 0 : min_int(PX(330), rest.width * 3 / 10));
    layout_divide(&view->timeline, rest, list, view->purpose);
    if (view->document.source) {
        ask_figures(view, panel.width);
        layout_stack(&view->timeline, list, view->purpose);
        list->failed |= !arrows_lay_out(&view->timeline);
    }
    panel_lay_out(&view->panel, panel, list, view->purpose);
    sheet_lay_out(&view->sheet, &view->document, list);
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
    bars_draw(timeline, canvas);
    ruler_draw_ends(timeline, canvas);
    arrows_draw(timeline, canvas);
    route_draw(timeline, canvas);
    overlays_draw(timeline, canvas, drag->type == DRAG_BOX ? &dragged : NULL);
    labels_draw(timeline, canvas);
    draw_unclip(canvas->list);
}

static void draw(const struct view *view, const struct frame *frame, const struct canvas *canvas) {
    const struct drag *drag = &view->controls.drag;
    bool dragging = drag->type != DRAG_NONE && drag->type != DRAG_PENDING;
    if (view->document.shown) draw_timeline(&view->timeline, drag, canvas);
    panel_draw(&view->panel, canvas, view->timeline.viewport.span);
    frame_draw(frame, canvas);
    if (view->document.shown && !dragging) tooltip_draw(&view->timeline, canvas, frame->status.y);
    sheet_draw(&view->sheet, &view->document, canvas);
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
