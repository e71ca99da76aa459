#include "view/panels/sheet.h"

enum { LINE_PX = 22, COLUMN_PX = 470, KEYS_PX = 195 };

static void centre(struct sheet *sheet, const struct draw_list *list, int width, int height) {
    sheet->box =
        box_inset((struct box){0, 0, list->width, list->height}, max_int((list->width - width) / 2, PX(10)),
                  max_int((list->height - height) / 2, PX(10)));
    sheet->body = box_inset(sheet->box, PX(24), PX(14));
    sheet->heading = box_cut_top(&sheet->body, PX(30));
}

/* Two columns break at a heading. */
static void lay_out_help(struct sheet *sheet, const struct draw_list *list) {
    size_t split = BINDING_COUNT / 2;
    while (split < BINDING_COUNT && BINDINGS[split].keys)
        split++;
    sheet->columns = list->width >= PX(2 * COLUMN_PX) ? 2 : 1;
    sheet->lines = (int)(sheet->columns == 2 ? split : BINDING_COUNT);
    centre(sheet, list, PX(sheet->columns * COLUMN_PX + 48), PX(sheet->lines * LINE_PX + 62));
    sheet->first = clamp_int(sheet->first, 0, max_int(sheet->lines - sheet->body.height / PX(LINE_PX), 0));
}

static int remark_count(const struct document *document) {
    return (int)document_remark_count(document);
}

void sheet_lay_out(struct sheet *sheet, const struct document *document, const struct draw_list *list) {
    if (sheet->type == SHEET_HELP) lay_out_help(sheet, list);
    if (sheet->type != SHEET_WARNINGS) return;
    centre(sheet, list, PX(900), PX(110 + 46 * min_int(remark_count(document), 20)));
    sheet->first = clamp_int(sheet->first, 0, max_int(remark_count(document) - 1, 0));
}

static void draw_help(const struct sheet *sheet, const struct canvas *canvas) {
    struct draw_list *list = canvas->list;
    struct box box = sheet->body;
    int place = 0;
    for (size_t i = 0; i < BINDING_COUNT; i++) {
        if (*sheet->search && !(BINDINGS[i].keys && (strcasestr(BINDINGS[i].meaning, sheet->search) ||
                                                     strcasestr(BINDINGS[i].keys, sheet->search))))
            continue;
        int column = place >= sheet->lines, line = place++ - column * sheet->lines - sheet->first;
        struct box row = {box.x + column * box.width / 2, box.y + line * PX(LINE_PX),
                          box.width / sheet->columns - PX(10), PX(LINE_PX)};
        if (line < 0 || box_bottom(row) > box_bottom(box)) continue;
        if (BINDINGS[i].keys)
            draw_text(list, box_cut_left(&row, PX(KEYS_PX)), FONT_BODY, ALIGN_LEFT, canvas->theme->text,
                      BINDINGS[i].keys);
        draw_text(list, row, BINDINGS[i].keys ? FONT_BODY : FONT_BOLD, ALIGN_LEFT,
                  BINDINGS[i].keys ? canvas->theme->dim : canvas->theme->accent, BINDINGS[i].meaning);
    }
}

static void draw_warnings(const struct sheet *sheet, const struct document *document,
                          const struct canvas *canvas) {
    struct draw_list *list = canvas->list;
    struct box box = sheet->body;
    int count = remark_count(document);
    if (!count)
        draw_paragraph(list, box, FONT_BODY, canvas->theme->dim,
                       *document->failure.text ? document->failure.text : "There are none.");
    for (int i = sheet->first; i < count && box.height; i++) {
        bool warning = (size_t)i < document_warning_count(document);
        box_cut_top(&box,
                    draw_paragraph(list, box, FONT_BODY, warning ? canvas->theme->warning : canvas->theme->dim,
                                   document_remark(document, (size_t)i).text) +
                        PX(8));
    }
}

void sheet_draw(const struct sheet *sheet, const struct document *document, const struct canvas *canvas) {
    struct draw_list *list = canvas->list;
    const struct theme *theme = canvas->theme;
    if (sheet->type == SHEET_NONE) return;
    draw_rect(list, (struct box){0, 0, list->width, list->height}, colour_fade(theme->chart, 0xA0));
    draw_rect(list, sheet->box, theme->panel);
    draw_frame(list, sheet->box, 1, theme->rule);
    draw_text(list, sheet->heading, FONT_BOLD, ALIGN_LEFT, theme->text,
              sheet->searching            ? label_printf("Keys for: %s|", sheet->search).text
              : sheet->type == SHEET_HELP ? "Keys and mouse"
                                          : "Warnings and notes");
    draw_text(list, sheet->heading, FONT_SMALL, ALIGN_RIGHT, theme->dim,
              sheet->type == SHEET_HELP ? "/ searches" DOT "Up and Down scroll" DOT "Esc closes"
                                        : "Up and Down scroll" DOT "Esc closes");
    if (sheet->type == SHEET_HELP)
        draw_help(sheet, canvas);
    else
        draw_warnings(sheet, document, canvas);
}
