/* sheet.c - the help and the list of warnings, which lie over the rest. */
#include "view/parts.h"

enum { LINE_PX = 22, COLUMN_PX = 470, KEYS_PX = 195 };

static struct box open_sheet(const struct view *view, struct draw_list *list, int width, int height,
                             const char *title) {
    struct box window = {0, 0, view->width, view->height};
    struct box box = box_inset(window, max_int((view->width - width) / 2, PX(10)),
                               max_int((view->height - height) / 2, PX(10)));
    draw_rect(list, window, colour_fade(view->theme->chart, 0xA0));
    draw_rect(list, box, view->theme->panel);
    draw_frame(list, box, 1, view->theme->rule);
    box = box_inset(box, PX(24), PX(14));
    struct box head = box_cut_top(&box, PX(30));
    draw_text(list, head, FONT_BOLD, ALIGN_LEFT, view->theme->text, title);
    draw_text(list, head, FONT_SMALL, ALIGN_RIGHT, view->theme->dim, "Up and Down scroll  ·  Esc closes");
    return box;
}

static void draw_help(struct view *view, struct draw_list *list) {
    size_t split = BINDING_COUNT / 2;
    while (split < BINDING_COUNT && BINDINGS[split].keys)
        split++;
    int columns = view->width >= PX(2 * COLUMN_PX) ? 2 : 1, lines = (int)(columns == 2 ? split : BINDING_COUNT);
    struct box box =
        open_sheet(view, list, PX(columns * COLUMN_PX + 48), PX(lines * LINE_PX + 62), "Keys and mouse");
    view->sheet_first = clamp_int(view->sheet_first, 0, max_int(lines - box.height / PX(LINE_PX), 0));
    for (size_t i = 0; i < BINDING_COUNT; i++) {
        int column = (int)i >= lines, line = (int)i - column * lines - view->sheet_first;
        struct box row = {box.x + column * box.width / 2, box.y + line * PX(LINE_PX),
                          box.width / columns - PX(10), PX(LINE_PX)};
        if (line < 0 || box_bottom(row) > box_bottom(box)) continue;
        if (BINDINGS[i].keys)
            draw_text(list, box_cut_left(&row, PX(KEYS_PX)), FONT_BODY, ALIGN_LEFT, view->theme->text,
                      BINDINGS[i].keys);
        draw_text(list, row, BINDINGS[i].keys ? FONT_BODY : FONT_BOLD, ALIGN_LEFT,
                  BINDINGS[i].keys ? view->theme->dim : view->theme->accent, BINDINGS[i].meaning);
    }
}

static void draw_warnings(struct view *view, struct draw_list *list) {
    const struct trace *trace = view->trace;
    int warnings = trace ? (int)trace->warnings.count : 0,
        count = warnings + (trace ? (int)trace->notes.count : 0);
    struct box box = open_sheet(view, list, PX(900), PX(110 + 46 * min_int(count, 20)), "Warnings and notes");
    view->sheet_first = clamp_int(view->sheet_first, 0, max_int(count - 1, 0));
    if (!count)
        draw_paragraph(list, box, FONT_BODY, view->theme->dim,
                       *view->failure.text ? view->failure.text : "There are none.");
    for (int i = view->sheet_first; trace && i < count && box.height; i++) {
        const char *text = i < warnings ? trace->warnings.at[i] : trace->notes.at[i - warnings];
        box_cut_top(&box, draw_paragraph(list, box, FONT_BODY,
                                         i < warnings ? view->theme->warning : view->theme->dim, text) +
                              PX(8));
    }
}

void sheet_draw(struct view *view, struct draw_list *list) {
    if (view->sheet == SHEET_HELP) draw_help(view, list);
    if (view->sheet == SHEET_WARNINGS) draw_warnings(view, list);
}
