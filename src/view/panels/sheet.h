/* sheet.h - what lies over the rest: the list of actions, or a part of it as a menu; the warnings; or the
 * choice of a file. */
#ifndef LANEVIEW_VIEW_PANELS_SHEET_H
#define LANEVIEW_VIEW_PANELS_SHEET_H

#include "view/document/document.h"
#include "view/panels/chooser.h"

enum sheet_type { SHEET_NONE, SHEET_HELP, SHEET_SHARE, SHEET_WARNINGS, SHEET_OPEN };

enum { MOST_BINDINGS = 128 };

struct sheet {
    enum sheet_type type;
    int first;  /* the first line in view */
    int cursor; /* the chosen one, where lines are chosen */
    bool searching;
    struct text_box typed; /* what the actions are searched for; or the path to open */
    struct chooser chooser;

    /* As of the last frame: */
    struct box box, heading, body;
    const struct binding *bindings[MOST_BINDINGS];
    int count, columns, lines; /* of the entries; and how many lines a column has */
};

void sheet_open(struct sheet *sheet, enum sheet_type type);
/* Whether Up and Down choose a line, or else scroll. */
static inline bool sheet_has_cursor(const struct sheet *sheet) {
    return sheet->searching || sheet->type == SHEET_SHARE || sheet->type == SHEET_OPEN;
}
void sheet_move(struct sheet *sheet, int by, float scale);

void sheet_lay_out(struct sheet *sheet, const struct document *document, const struct draw_list *list);
void sheet_draw(const struct sheet *sheet, const struct document *document, const struct canvas *canvas);

#endif
