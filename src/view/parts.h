/* parts.h - the parts of the picture, each drawn by a file of its own. For view/ alone. */
#ifndef LANEVIEW_VIEW_PARTS_H
#define LANEVIEW_VIEW_PARTS_H

#include "base/units.h"
#include "model/cells.h"
#include "view/view.h"

/* layout.c */
void layout_arrange(struct view *view, const struct draw_list *list);
const struct strip *layout_strip_at(const struct view *view, int y);
/* Where the lane's row is drawn; NULL if it is out of view. */
const struct strip *layout_strip_of(const struct view *view, uint32_t lane, uint32_t row);

/* Makes the box clickable, and returns whether the pointer is over it. */
bool view_hotspot(struct view *view, struct box box, enum action action, uint32_t argument);
/* A length on the trace's axis, in its unit. */
struct label view_amount(const struct view *view, int64_t amount);

void bars_draw(struct view *view, struct draw_list *list);
void labels_draw(struct view *view, struct draw_list *list);
void ruler_draw(struct view *view, struct draw_list *list);
void ruler_draw_ends(const struct view *view, struct draw_list *list);
void tracks_draw(struct view *view, struct draw_list *list);
void tracks_draw_counter(const struct view *view, const struct strip *strip, uint32_t *texels);
void arrows_draw(struct view *view, struct draw_list *list);
void overlays_draw(struct view *view, struct draw_list *list);
void tooltip_draw(struct view *view, struct draw_list *list);
void frame_draw(struct view *view, struct draw_list *list);
void sheet_draw(struct view *view, struct draw_list *list);

/* panel_rows.c: what the tabs list. */
struct panel_row {
    const char *name;
    struct label own_name;
    int64_t values[PANEL_COLUMNS - 1];
    uint32_t colour;
    bool hidden, summary;
};

void panel_refresh(struct view *view);
/* The name may point into the row. */
void panel_describe(const struct view *view, uint32_t id, struct panel_row *row);
void panel_draw(struct view *view, struct draw_list *list);

/* navigate.c: ways to change the selection. */
void select_at(struct view *view, int x, int y);
void select_item(struct view *view, struct item item);
void select_message(struct view *view, uint32_t message);

void select_neighbour(struct view *view, int direction);
void select_row_beside(struct view *view, int direction);
void select_hit(struct view *view, int direction);
void select_other_end(struct view *view);
/* Scrolls and expands so that the lane is in view. */
void reveal_lane(struct view *view, uint32_t lane);
/* NO_TIME if nothing with a time is selected. */
struct span selection_span(const struct view *view);

/* commands.c: does the action, or returns it if it is the window's to do. */
enum action view_perform(struct view *view, enum action action, uint32_t argument);
void view_scale_rows(struct view *view, double factor, int anchor_y);

#endif
