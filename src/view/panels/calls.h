/* calls.h - the call tree in place of the timeline: a flame graph, and a table of the larger calls under it. */
#ifndef LANEVIEW_VIEW_PANELS_CALLS_H
#define LANEVIEW_VIEW_PANELS_CALLS_H

#include "view/common/canvas.h"
#include "view/document/document.h"

struct calls {
    const struct document *document;
    bool open, inverted;
    uint32_t focus;    /* the node that has the whole width */
    int cursor, first; /* the table's chosen row, and its first in view */
    uint32_t serial;   /* of the answer that those refer to */
    id_vec rows;
    char_vec path; /* the names from the focus up, each with its NUL, to find it in the next answer */
    bool path_inverted;
    struct box area, heading, flame, table;
    int flame_row_px, visible_rows;
};

/* NULL until it is known. */
const struct tree *calls_tree(const struct calls *calls);

void calls_lay_out(struct calls *calls, struct box area, const struct draw_list *list);
void calls_draw(const struct calls *calls, const struct canvas *canvas);
void calls_free(struct calls *calls);

void calls_focus(struct calls *calls, uint32_t node);
void calls_move_cursor(struct calls *calls, int by);
/* The node at the cursor; NO_ID if there is none. */
uint32_t calls_chosen(const struct calls *calls);

/* Highlights the intervals that the node stands for. False if there are none. */
bool calls_highlight(const struct calls *calls, uint32_t node, struct document *document);

#endif
