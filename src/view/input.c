#include "view/input.h"

#include <math.h>

#include "base/text.h"
#include "view/parts.h"

enum { CLICK_PX = 4 };

static void type_in_search(struct view *view, uint32_t key) {
    size_t length = strlen(view->search);
    uint32_t plain = key & ~(uint32_t)KEY_SHIFT;
    if (plain == KEY_ENTER) {
        view->typing = false;
        view->selection.type = SELECTED_NOTHING;
        view->seek_hit = length;
        return;
    }
    if (plain == KEY_ESCAPE || key == (KEY_CTRL | 'u')) {
        view->typing = plain != KEY_ESCAPE;
        length = 0;
    } else if (plain == KEY_BACKSPACE) {
        while (length && (view->search[--length] & 0xC0) == 0x80)
            continue;
    } else if (plain < KEY_LEFT && length + 5 < sizeof view->search) {
        length += text_encode(key & KEY_SHIFT && plain >= 'a' && plain <= 'z' ? plain - 'a' + 'A' : plain,
                              view->search + length);
    }
    view->search[length] = '\0';
    view->spotlight = NO_ID;
    view_rematch(view);
}

static enum action press_key(struct view *view, uint32_t key) {
    enum action action = action_of_key(key);
    if (view->typing && !(key & KEY_CTRL && action != ACTION_NONE)) {
        type_in_search(view, key);
        return ACTION_NONE;
    }
    if (view->sheet == SHEET_NONE) return view_perform(view, action, 0);
    if (action >= ACTION_SCROLL_UP && action <= ACTION_PAGE_DOWN)
        view->sheet_first += action == ACTION_SCROLL_UP || action == ACTION_PAGE_UP ? -1 : 1;
    else
        view->sheet = SHEET_NONE;
    return action == ACTION_QUIT ? action : ACTION_NONE;
}

/* The chart with the ruler and the busy track above it. */
static bool over_time(const struct layout *layout, int x, int y) {
    return box_holds(layout->chart, x, y) || box_holds(layout->ruler, x, y) || box_holds(layout->busy, x, y);
}

static void drag_to(struct view *view, int x, int y) {
    struct drag *drag = &view->drag;
    const struct layout *layout = &view->layout;
    bool starting = drag->type == DRAG_PENDING;
    if (starting && abs(x - drag->x) + abs(y - drag->y) <= CLICK_PX) return;
    if (starting) drag->type = DRAG_PAN;
    int64_t from_ns = x_to_time(drag->span, layout->chart, drag->x),
            to_ns = x_to_time(drag->span, layout->chart, x);
    switch (drag->type) {
    case DRAG_PAN:
        viewport_show(&view->viewport, span_shift(drag->span, from_ns - to_ns), starting);
        view->scroll_px = drag->scroll_px - (y - drag->y);
        break;
    case DRAG_RANGE:
        view->range = abs(x - drag->x) > CLICK_PX
                          ? span_clip((struct span){min64(from_ns, to_ns), max64(from_ns, to_ns)},
                                      trace_span(view->trace))
                          : NO_TIME;
        break;
    case DRAG_OVERVIEW: {
        struct span all = trace_span(view->trace);
        viewport_show(&view->viewport,
                      span_shift(drag->span, x_to_time(all, layout->overview, x) -
                                                 x_to_time(all, layout->overview, drag->x)),
                      false);
        break;
    }
    case DRAG_SCROLLBAR:
        view->scroll_px = (y - layout->chart.y) * layout->content_px / max_int(layout->chart.height, 1) -
                          layout->chart.height / 2.0;
        break;
    default: break;
    }
}

/* A press beside the overview's frame brings the frame there; where all is in view, it zooms in first. */
static void grab_overview(struct view *view, int x) {
    struct span seen = view->viewport.span;
    int64_t time_ns = x_to_time(trace_span(view->trace), view->layout.overview, x);
    bool all_in_view = span_ns(seen) >= view->trace->extent_ns;
    int64_t length_ns = all_in_view ? view->trace->extent_ns / 5 : span_ns(seen);
    if (all_in_view || time_ns < seen.start_ns || time_ns > seen.end_ns)
        seen = (struct span){time_ns - length_ns / 2, time_ns + (length_ns + 1) / 2};
    viewport_show(&view->viewport, seen, true);
    view->drag.type = DRAG_OVERVIEW;
    view->drag.span = view->viewport.span;
}

static enum action press(struct view *view, struct event event) {
    const struct layout *layout = &view->layout;
    view->typing = false;
    if (view->sheet != SHEET_NONE) {
        view->sheet = SHEET_NONE;
        return ACTION_NONE;
    }
    int hovered = event.right_button || event.key & KEY_SHIFT ? -1 : view_hovered(view);
    if (hovered >= 0)
        return view_perform(view, layout->hotspots.at[hovered].action, layout->hotspots.at[hovered].argument);
    if (!view->trace) return ACTION_NONE;
    view->drag = (struct drag){DRAG_NONE, event.x, event.y, view->viewport.span, view->scroll_px};
    view->last_action = ACTION_NONE;
    struct box scroll_bar = {box_right(layout->chart), layout->chart.y, (int)(12 * view->scale),
                             layout->chart.height};
    if (over_time(layout, event.x, event.y))
        view->drag.type = event.right_button ? DRAG_BOX : event.key & KEY_SHIFT ? DRAG_RANGE : DRAG_PENDING;
    else if (box_holds(layout->overview, event.x, event.y))
        grab_overview(view, event.x);
    else if (box_holds(scroll_bar, event.x, event.y))
        view->drag.type = DRAG_SCROLLBAR;
    else
        view->selection.type = SELECTED_NOTHING;
    if (view->drag.type == DRAG_SCROLLBAR) drag_to(view, event.x, event.y);
    return ACTION_NONE;
}

static void zoom_to_box(struct view *view, int x, int y) {
    const struct drag *drag = &view->drag;
    struct box chart = view->layout.chart;
    if (abs(x - drag->x) <= CLICK_PX) return;
    viewport_show(&view->viewport,
                  (struct span){x_to_time(drag->span, chart, min_int(x, drag->x)),
                                x_to_time(drag->span, chart, max_int(x, drag->x))},
                  true);
    /* Lanes that are tall enough already stay as they are, and so do all for a flat box. */
    int top = max_int(min_int(y, drag->y), chart.y), height = abs(y - drag->y);
    double readable_px = 28 * (double)view->scale;
    if (height < 4 * CLICK_PX || view->layout.row_px >= readable_px / 2) return;
    view_scale_rows(view, fmin((double)chart.height / height, readable_px / view->layout.row_px), top);
    view->scroll_px += top - chart.y;
}

static enum action release(struct view *view, struct event event) {
    bool click = view->drag.type == DRAG_PENDING;
    if (view->drag.type == DRAG_BOX) zoom_to_box(view, event.x, event.y);
    view->drag.type = DRAG_NONE;
    if (!click) return ACTION_NONE;
    select_at(view, view->drag.x, view->drag.y);
    return view->selection.type == SELECTED_NOTHING ? ACTION_NONE : ACTION_PRINT_READOUT;
}

static void turn_wheel(struct view *view, struct event event) {
    const struct layout *layout = &view->layout;
    int notches = (int)lround(event.wheel_y);
    double sideways = event.wheel_x - (event.key & KEY_SHIFT ? event.wheel_y : 0);
    if (view->sheet != SHEET_NONE) {
        view->sheet_first -= notches;
    } else if (box_holds(layout->panel, event.x, event.y)) {
        view->panel.first -= notches * (view->panel.tab == TAB_FINDINGS ? 1 : 3);
    } else if (event.key & KEY_CTRL) {
        view_scale_rows(view, pow(1.25, event.wheel_y), event.y);
    } else if (box_holds(layout->labels, event.x, event.y)) {
        view->scroll_px -= event.wheel_y * 60 * view->scale;
    } else if (sideways != 0) {
        viewport_pan(&view->viewport, sideways / 12, view->last_action != ACTION_PAN_RIGHT);
        view->last_action = ACTION_PAN_RIGHT;
    } else {
        double anchor =
            over_time(layout, event.x, event.y) ? (event.x + 0.5 - layout->chart.x) / layout->chart.width : 0.5;
        viewport_zoom(&view->viewport, pow(1.3, -event.wheel_y), anchor, view->last_action != ACTION_ZOOM_IN);
        view->last_action = ACTION_ZOOM_IN;
    }
}

enum action view_input(struct view *view, struct event event) {
    if (event.type != EVENT_MOVE && event.type != EVENT_LEAVE && event.type != EVENT_RELEASE)
        *view->notice.text = '\0';
    if (event.type == EVENT_KEY) return press_key(view, event.key);
    view->pointer_x = event.type == EVENT_LEAVE ? -1 : event.x;
    view->pointer_y = event.type == EVENT_LEAVE ? -1 : event.y;
    if (event.type == EVENT_PRESS) return press(view, event);
    if (!view->trace) return ACTION_NONE;
    if (event.type == EVENT_RELEASE) return release(view, event);
    if (event.type == EVENT_WHEEL) {
        turn_wheel(view, event);
    } else if (view->drag.type != DRAG_NONE) {
        if (event.type == EVENT_MOVE) drag_to(view, event.x, event.y);
    } else if (view->motion && view->sheet == SHEET_NONE) {
        *view->notice.text = '\0';
        select_at(view, view->pointer_x, view->pointer_y);
    }
    return ACTION_NONE;
}
