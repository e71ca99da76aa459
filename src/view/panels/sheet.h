/* sheet.h - the help and the list of warnings, which lie over the rest. */
#ifndef LANEVIEW_VIEW_PANELS_SHEET_H
#define LANEVIEW_VIEW_PANELS_SHEET_H

#include "view/common/canvas.h"
#include "view/document/document.h"

struct sheet {
    enum sheet_type { SHEET_NONE, SHEET_HELP, SHEET_WARNINGS } type;
    int first; /* the first line or warning in view */
    bool searching;
    char search[48]; /* only the lines of the help that hold it are shown */

    /* As of the last frame: */
    struct box box, heading, body;
    int columns, lines; /* of the help */
};

void sheet_lay_out(struct sheet *sheet, const struct document *document, const struct draw_list *list);
void sheet_draw(const struct sheet *sheet, const struct document *document, const struct canvas *canvas);

#endif
