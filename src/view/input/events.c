#include "view/input/events.h"

#include <math.h>

#include "view/input/perform.h"
#include "view/input/sheet_input.h"
#include "view/input/typing.h"
#include "view/timeline/pick.h"

enum { CLICK_PX = 4 };

static enum action press_key(struct controls *controls, uint32_t key, uint32_t latin_key) {
    enum action action = action_of_key(latin_key ? latin_key : key);
    if (controls->sheet->type != SHEET_NONE) return sheet_take_key(controls, key, action);
    bool passes =
        key & KEY_CTRL && (controls->typing == TYPING_NOTE ? action == ACTION_QUIT : action != ACTION_NONE);
    return controls->typing && !passes ? typing_take(controls, key) : controls_perform(controls, action, 0);
}

/* The chart with the ruler and the busy track above it. */
static bool over_time(const struct layout *layout, int x, int y) {
    return box_holds(layout->chart, x, y) || box_holds(layout->ruler, x, y) || box_holds(layout->busy, x, y);
}

static void drag_to(struct controls *controls, int x, int y) {
    struct drag *drag = &controls->drag;
    const struct layout *layout = &controls->timeline->layout;
    bool starting = drag->type == DRAG_PENDING;
    if (starting && abs(x - drag->x) + abs(y - drag->y) <= CLICK_PX) return;
    if (starting) drag->type = DRAG_PAN;
    struct axis axis = timeline_axis(controls->timeline,
                                     span_ns(drag->span) > 0 ? drag->span : controls->timeline->viewport.span);
    int64_t from_ns = axis_time(&axis, drag->x), to_ns = axis_time(&axis, x);
    switch (drag->type) {
    case DRAG_PAN:
        viewport_pan(&controls->timeline->viewport, drag->span,
                     (double)(drag->x - x) / max_int(layout->chart.width, 1), starting);
        controls->timeline->scroll_px = drag->scroll_px - (y - drag->y);
        break;
    case DRAG_RANGE:
        controls->document->range = abs(x - drag->x) > CLICK_PX
                                        ? span_clip((struct span){min64(from_ns, to_ns), max64(from_ns, to_ns)},
                                                    trace_span(controls->document->shown))
                                        : NO_TIME;
        break;
    case DRAG_OVERVIEW: {
        struct axis all = axis_linear(trace_span(controls->document->shown), layout->overview);
        viewport_show(&controls->timeline->viewport,
                      span_shift(drag->span, axis_time(&all, x) - axis_time(&all, drag->x)), false);
        break;
    }
    case DRAG_SCROLLBAR:
        controls->timeline->scroll_px =
            (y - layout->chart.y) * layout->content_px / max_int(layout->chart.height, 1) -
            layout->chart.height / 2.0;
        break;
    case DRAG_PANE_EDGE:
        controls->pane->height = (int)((float)(box_bottom(controls->pane->area) - y) / layout->scale);
        break;
    case DRAG_PANEL_EDGE:
        controls->panel->width = max_int(
            (int)((float)(box_right(controls->panel->layout.area) - x) / layout->scale), LEAST_PANEL_PX);
        break;
    case DRAG_NAMES_EDGE:
        controls->timeline->names_width = max_int((int)((float)x / layout->scale), LEAST_NAMES_PX);
        break;
    case DRAG_PANE_ROWS: {
        const struct tabulation *table = pane_table(controls->pane);
        struct box rows = controls->pane->rows;
        if (table)
            controls->pane->first = (int)((int64_t)table->order.count * clamp_int(y - rows.y, 0, rows.height) /
                                          max_int(rows.height, 1));
        break;
    }
    default: break;
    }
}

/* A press beside the overview's frame brings the frame there; where all is in view, it zooms in first. */
static void grab_overview(struct controls *controls, int x) {
    struct span seen = controls->timeline->viewport.span;
    struct axis all = axis_linear(trace_span(controls->document->shown), controls->timeline->layout.overview);
    int64_t time_ns = axis_time(&all, x);
    bool all_in_view = span_ns(seen) >= controls->document->shown->extent_ns;
    int64_t length_ns = all_in_view ? controls->document->shown->extent_ns / 5 : span_ns(seen);
    if (all_in_view || time_ns < seen.start_ns || time_ns > seen.end_ns)
        seen = (struct span){time_ns - length_ns / 2, time_ns + (length_ns + 1) / 2};
    viewport_show(&controls->timeline->viewport, seen, true);
    controls->drag.type = DRAG_OVERVIEW;
    controls->drag.span = controls->timeline->viewport.span;
}

static enum action press(struct controls *controls, struct event event) {
    const struct layout *layout = &controls->timeline->layout;
    if (controls->typing == TYPING_NOTE) return typing_take(controls, KEY_ENTER);
    controls->typing = TYPING_NOTHING;
    if (controls->sheet->type != SHEET_NONE) return sheet_take_press(controls);
    struct box panel = controls->panel->layout.area, names = layout->labels;
    controls->drag.type =
        box_holds(box_cut_left(&panel, CLICK_PX + 1), event.x, event.y) ? DRAG_PANEL_EDGE
        : !controls->calls->open && box_holds(box_cut_right(&names, CLICK_PX), event.x, event.y)
            ? DRAG_NAMES_EDGE
            : DRAG_NONE;
    if (controls->drag.type != DRAG_NONE) return ACTION_NONE;
    int hovered = event.right_button || event.modifiers & KEY_SHIFT ? -1 : controls_hovered(controls);
    if (hovered >= 0)
        return controls_perform(controls, controls->hotspots.at[hovered].action,
                                controls->hotspots.at[hovered].target);
    const struct pane *pane = controls->pane;
    if (box_holds(pane->area, event.x, event.y)) {
        controls->drag.type = event.y < pane->tabs.y + CLICK_PX ? DRAG_PANE_EDGE
                              : event.x > box_right(pane->rows) ? DRAG_PANE_ROWS
                                                                : DRAG_NONE;
        if (controls->drag.type == DRAG_PANE_ROWS) drag_to(controls, event.x, event.y);
        return ACTION_NONE;
    }
    if (!controls->document->shown || controls->calls->open) return ACTION_NONE;
    controls->drag = (struct drag){.x = event.x,
                                   .y = event.y,
                                   .span = controls->timeline->viewport.span,
                                   .scroll_px = controls->timeline->scroll_px};
    controls->last_action = ACTION_NONE;
    struct box scroll_bar = {box_right(layout->chart), layout->chart.y,
                             (int)(12 * controls->timeline->layout.scale), layout->chart.height};
    if (over_time(layout, event.x, event.y))
        controls->drag.type = event.right_button                                   ? DRAG_BOX
                              : event.modifiers & KEY_SHIFT || controls->selecting ? DRAG_RANGE
                                                                                   : DRAG_PENDING;
    else if (box_holds(layout->overview, event.x, event.y))
        grab_overview(controls, event.x);
    else if (box_holds(scroll_bar, event.x, event.y))
        controls->drag.type = DRAG_SCROLLBAR;
    else
        controls->document->selection.type = SELECTED_NOTHING;
    if (controls->drag.type == DRAG_SCROLLBAR) drag_to(controls, event.x, event.y);
    return ACTION_NONE;
}

static void zoom_to_box(struct controls *controls, int x, int y) {
    const struct drag *drag = &controls->drag;
    struct box chart = controls->timeline->layout.chart;
    if (abs(x - drag->x) <= CLICK_PX) return;
    struct axis axis = timeline_axis(controls->timeline, drag->span);
    viewport_show(&controls->timeline->viewport,
                  (struct span){axis_time(&axis, min_int(x, drag->x)), axis_time(&axis, max_int(x, drag->x))},
                  true);
    /* Lanes that are tall enough already stay as they are, and so do all for a flat box. */
    int top = max_int(min_int(y, drag->y), chart.y), height = abs(y - drag->y);
    double readable_px = 28 * (double)controls->timeline->layout.scale;
    if (height < 4 * CLICK_PX || controls->timeline->layout.heights.row_px >= readable_px / 2) return;
    timeline_scale_rows(
        controls->timeline,
        fmin((double)chart.height / height, readable_px / controls->timeline->layout.heights.row_px), top);
    controls->timeline->scroll_px += top - chart.y;
}

static enum action release(struct controls *controls, struct event event) {
    bool click = controls->drag.type == DRAG_PENDING;
    if (controls->drag.type == DRAG_BOX) zoom_to_box(controls, event.x, event.y);
    if ((click || controls->drag.type == DRAG_RANGE) && controls->pane->subject.tab != PANE_QUERY)
        pane_choose_tab(controls->pane, PANE_SELECTION);
    controls->selecting &= controls->drag.type != DRAG_RANGE;
    controls->drag.type = DRAG_NONE;
    if (!click) return ACTION_NONE;
    controls->document->selection = timeline_pick(controls->timeline, controls->drag.x, controls->drag.y);
    return controls->document->selection.type == SELECTED_NOTHING ? ACTION_NONE : ACTION_PRINT_READOUT;
}

/* Returns the whole notches that have added up. */
static int follow_gesture(struct wheel *wheel, struct event event) {
    enum { PAUSE_MS = 250 };
    double kept = event.time_ms - wheel->time_ms < PAUSE_MS ? 0.8 : 0, notches;
    wheel->across = wheel->across * kept + fabs(event.wheel_x);
    wheel->along = wheel->along * kept + fabs(event.wheel_y);
    wheel->time_ms = event.time_ms;
    wheel->rest = modf(wheel->rest + event.wheel_y, &notches);
    return (int)notches;
}

static void turn_wheel(struct controls *controls, struct event event) {
    const struct layout *layout = &controls->timeline->layout;
    int notches = follow_gesture(&controls->wheel, event);
    double sideways = event.modifiers & KEY_SHIFT                      ? event.wheel_x - event.wheel_y
                      : controls->wheel.across > controls->wheel.along ? event.wheel_x
                                                                       : 0;
    if (controls->sheet->type != SHEET_NONE) {
        controls->sheet->first -= notches * (controls->sheet->type == SHEET_WARNINGS ? 1 : 3);
    } else if (box_holds(controls->pane->area, event.x, event.y)) {
        if (event.x < box_right(controls->pane->prose))
            controls->pane->first_paragraph = max_int(controls->pane->first_paragraph - notches, 0);
        else
            controls->pane->first -= 3 * notches;
    } else if (box_holds(controls->panel->layout.area, event.x, event.y)) {
        controls->panel->first -= notches * (TABS[controls->panel->tab].has_paragraphs ? 1 : 3);
    } else if (controls->calls->open) {
        controls->calls->first -= 3 * notches;
    } else if (event.modifiers & KEY_CTRL) {
        timeline_scale_rows(controls->timeline, pow(1.25, event.wheel_y), event.y);
    } else if (box_holds(layout->labels, event.x, event.y)) {
        controls->timeline->scroll_px -= event.wheel_y * 60 * controls->timeline->layout.scale;
    } else if (sideways != 0) {
        viewport_pan(&controls->timeline->viewport, controls->timeline->viewport.span, sideways / 12,
                     controls->last_action != ACTION_PAN_RIGHT);
        controls->last_action = ACTION_PAN_RIGHT;
    } else if (event.wheel_y != 0 && controls->wheel.along >= controls->wheel.across) {
        double anchor =
            over_time(layout, event.x, event.y) ? (event.x + 0.5 - layout->chart.x) / layout->chart.width : 0.5;
        viewport_zoom(&controls->timeline->viewport, pow(1.3, -event.wheel_y), anchor,
                      controls->last_action != ACTION_ZOOM_IN);
        controls->last_action = ACTION_ZOOM_IN;
    }
}

static bool over_other_run(const struct controls *controls) {
    const struct layout *other = controls->timeline->other ? &controls->timeline->other->layout : NULL;
    return other && controls->sheet->type == SHEET_NONE && !controls->calls->open &&
           box_holds((struct box){0, other->caption.y, other->caption.width,
                                  box_bottom(other->chart) - other->caption.y},
                     controls->pointer.x, controls->pointer.y);
}

bool controls_follow_pointer(struct controls *controls) {
    struct document *document = controls->document;
    if (!controls->motion || controls->chosen_by_key || !document->shown ||
        controls->sheet->type != SHEET_NONE || controls->calls->open ||
        (controls->drag.type != DRAG_NONE && controls->drag.type != DRAG_PAN))
        return false;
    bool was_wait = document_selects_wait(document);
    document->selection = timeline_pick(controls->timeline, controls->pointer.x, controls->pointer.y);
    return !was_wait && document_selects_wait(document);
}

static enum action take(struct controls *controls, struct event event) {
    if (event.type != EVENT_MOVE && event.type != EVENT_LEAVE && event.type != EVENT_RELEASE)
        *controls->notice.text = '\0';
    if (event.type == EVENT_KEY) return press_key(controls, event.key, event.latin_key);
    controls->chosen_by_key &= event.type == EVENT_RELEASE;
    controls->pointer.x = event.type == EVENT_LEAVE ? -1 : event.x;
    controls->pointer.y = event.type == EVENT_LEAVE ? -1 : event.y;
    if (controls->drag.type == DRAG_NONE && controls->typing != TYPING_NOTE &&
        (event.type == EVENT_PRESS || event.type == EVENT_WHEEL || controls->motion) &&
        over_other_run(controls))
        controls_switch_run(controls);
    if (event.type == EVENT_PRESS) return press(controls, event);
    if (!controls->document->shown && controls->sheet->type == SHEET_NONE) return ACTION_NONE;
    if (event.type == EVENT_RELEASE) return release(controls, event);
    if (event.type == EVENT_WHEEL) {
        turn_wheel(controls, event);
    } else if (controls->drag.type != DRAG_NONE) {
        if (event.type == EVENT_MOVE && controls->document->shown) drag_to(controls, event.x, event.y);
    } else if (controls->motion && controls->sheet->type == SHEET_NONE && !controls->calls->open) {
        *controls->notice.text = '\0';
    }
    return ACTION_NONE;
}

enum action controls_take(struct controls *controls, struct event event) {
    if ((controls->resting = event.type == EVENT_HOVER)) return ACTION_NONE;
    enum action action = take(controls, event);
    if (event.type != EVENT_KEY) controls_follow_pointer(controls);
    return action;
}
