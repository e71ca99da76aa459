#include "view/panels/sheet.h"

enum { LINE_PX = 21, COLUMN_PX = 430, KEYS_PX = 150, MOST_COLUMNS = 3, HINT_PX = 50 };

void sheet_open(struct sheet *sheet, enum sheet_type type) {
    sheet->type = type;
    sheet->first = sheet->cursor = sheet->count = 0;
    sheet->searching = sheet->chooser.listed = false;
    sheet->chooser.rows.count = 0;
    text_box_set(&sheet->typed, "");
}

void sheet_move(struct sheet *sheet, int by, float scale) {
    if (!sheet_has_cursor(sheet)) {
        sheet->first += by;
        return;
    }
    int visible = max_int(sheet->body.height / (int)(LINE_PX * scale + 0.5F), 1);
    sheet->cursor = clamp_int(sheet->cursor + by, 0, sheet->count - 1);
    sheet->first = clamp_int(sheet->first, sheet->cursor - visible + 1, sheet->cursor);
}

static void centre(struct sheet *sheet, const struct draw_list *list, int width, int height) {
    sheet->box =
        box_inset((struct box){0, 0, list->width, list->height}, max_int((list->width - width) / 2, PX(10)),
                  max_int((list->height - height) / 2, PX(10)));
    sheet->body = box_inset(sheet->box, PX(20), PX(10));
    sheet->heading = box_cut_top(&sheet->body, PX(30));
}

static void list_bindings(struct sheet *sheet) {
    const char *heading = "", *wanted = sheet->typed.text;
    sheet->count = 0;
    for (const struct binding *binding = BINDINGS; binding < BINDINGS + min_size(BINDING_COUNT, MOST_BINDINGS);
         binding++) {
        if (!binding->label) heading = binding->meaning;
        bool listed = sheet->type == SHEET_SHARE
                          ? binding->label && !strcmp(heading, SHARING_HEADING)
                          : !sheet->searching || (binding->label && (strcasestr(binding->meaning, wanted) ||
                                                                     strcasestr(binding->label, wanted) ||
                                                                     strcasestr(heading, wanted)));
        if (listed) sheet->bindings[sheet->count++] = binding;
    }
}

static void lay_out_actions(struct sheet *sheet, const struct draw_list *list) {
    list_bindings(sheet);
    sheet->columns =
        sheet_has_cursor(sheet) ? 1 : clamp_int((list->width - PX(60)) / PX(COLUMN_PX), 1, MOST_COLUMNS);
    sheet->lines = (sheet->count + sheet->columns - 1) / sheet->columns;
    centre(sheet, list, PX(sheet->columns * COLUMN_PX + 40),
           PX(LINE_PX) * (sheet->searching ? 20 : sheet->lines) + PX(52));
}

static void lay_out_files(struct sheet *sheet, const struct draw_list *list) {
    chooser_list(&sheet->chooser, sheet->typed.text);
    sheet->lines = sheet->count = (int)sheet->chooser.rows.count;
    centre(sheet, list, PX(760), PX(600));
    box_cut_top(&sheet->body, PX(36));
    box_cut_bottom(&sheet->body, PX(HINT_PX));
}

static int remark_count(const struct document *document) {
    return (int)document_remark_count(document);
}

void sheet_lay_out(struct sheet *sheet, const struct document *document, const struct draw_list *list) {
    if (sheet->type == SHEET_NONE) return;
    if (sheet->type == SHEET_WARNINGS) {
        centre(sheet, list, PX(900), PX(110 + 46 * min_int(remark_count(document), 20)));
        sheet->first = clamp_int(sheet->first, 0, remark_count(document) - 1);
        return;
    }
    (sheet->type == SHEET_OPEN ? lay_out_files : lay_out_actions)(sheet, list);
    sheet->first = clamp_int(sheet->first, 0, sheet->lines - sheet->body.height / PX(LINE_PX));
    sheet->cursor = clamp_int(sheet->cursor, 0, sheet->count - 1);
}

/* Gives the entry its box, and makes that clickable. Of no height if it is out of view. */
static struct box place_entry(const struct sheet *sheet, const struct canvas *canvas, int index,
                              enum action action) {
    struct draw_list *list = canvas->list;
    int columns = sheet->type == SHEET_OPEN ? 1 : sheet->columns, line = index % sheet->lines - sheet->first;
    struct box body = sheet->body,
               row = {body.x + index / sheet->lines * body.width / columns, body.y + line * PX(LINE_PX),
                      body.width / columns - PX(10), PX(LINE_PX)};
    if (line < 0 || box_bottom(row) > box_bottom(body)) return (struct box){0};
    bool hovered = action != ACTION_NONE && canvas_hotspot(canvas, row, action, (uint32_t)index);
    if (hovered || (sheet_has_cursor(sheet) && index == sheet->cursor))
        draw_rect(list, box_inset(row, -PX(5), 0), canvas->theme->raised);
    return row;
}

static void draw_actions(const struct sheet *sheet, const struct canvas *canvas) {
    struct draw_list *list = canvas->list;
    for (int i = 0; i < sheet->count; i++) {
        const struct binding *binding = sheet->bindings[i];
        struct box row = place_entry(sheet, canvas, i, binding->action);
        if (!row.height) continue;
        if (binding->label)
            draw_text(list, box_cut_left(&row, PX(KEYS_PX)), FONT_BODY, ALIGN_LEFT, canvas->theme->dim,
                      binding->label);
        draw_text(list, row, binding->label ? FONT_BODY : FONT_BOLD, ALIGN_LEFT,
                  binding->label ? canvas->theme->text : canvas->theme->accent, binding->meaning);
    }
}

static void draw_files(const struct sheet *sheet, const struct canvas *canvas) {
    struct draw_list *list = canvas->list;
    const struct chooser *chooser = &sheet->chooser;
    struct box body = sheet->body, hint = {body.x, box_bottom(body) + PX(8), body.width, PX(LINE_PX)};
    text_box_draw(&sheet->typed, canvas,
                  text_box_draw_frame(canvas, (struct box){body.x, body.y - PX(34), body.width, PX(26)}, true),
                  true, "type a path, or choose below");
    for (int i = sheet->first; i < sheet->count; i++) {
        struct box row = place_entry(sheet, canvas, i, ACTION_CLICK_FILE);
        struct choice choice = chooser->rows.at[i];
        if (!row.height) break;
        struct box remark = row;
        box_cut_left(&remark,
                     choice.type == CHOICE_RUN ? draw_measure(list, FONT_BODY, choice.name) + PX(24) : 0);
        if (choice.type == CHOICE_RUN) draw_name(list, remark, FONT_BODY, canvas->theme->dim, chooser->place);
        if (choice.type == CHOICE_RECENT)
            row.width -= draw_text(list, row, FONT_SMALL, ALIGN_RIGHT, canvas->theme->dim, "recent") + PX(12);
        draw_name(list, row, FONT_BODY, choice.type == CHOICE_RUN ? canvas->theme->accent : canvas->theme->text,
                  choice.name);
    }
    if (!sheet->count && chooser->listed)
        draw_paragraph(list, body, FONT_BODY, canvas->theme->dim,
                       chooser->fault ? strerror(chooser->fault) : "Nothing here has that name.");
    draw_rect(list, (struct box){hint.x, hint.y - PX(4), hint.width, 1}, canvas->theme->rule);
    draw_text(list, hint, FONT_BODY, ALIGN_LEFT, canvas->theme->dim,
              "Or drop a file or a run's folder on the window. To record any program, with no rebuild:");
    hint.y += hint.height;
    draw_text(list, hint, FONT_BOLD, ALIGN_LEFT, canvas->theme->text, "laneview record -- ./program ARGUMENTS");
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
    static const struct {
        const char *title, *hint;
    } WORDS[] = {[SHEET_HELP] = {"All actions", "click one to do it" DOT "/ searches" DOT
                                                "Up and Down scroll" DOT "Esc closes"},
                 [SHEET_SHARE] = {SHARING_HEADING, "Esc closes"},
                 [SHEET_WARNINGS] = {"Warnings and notes", "Up and Down scroll" DOT "Esc closes"},
                 [SHEET_OPEN] = {"Open a trace", "Up and Down choose" DOT "Enter opens" DOT "Esc closes"}};
    struct draw_list *list = canvas->list;
    const struct theme *theme = canvas->theme;
    struct box heading = sheet->heading;
    if (sheet->type == SHEET_NONE) return;
    canvas->hotspots->count = 0;
    draw_rect(list, (struct box){0, 0, list->width, list->height}, colour_fade(theme->chart, 0xA0));
    draw_rect(list, sheet->box, theme->panel);
    draw_frame(list, sheet->box, 1, theme->rule);
    if (sheet->searching) {
        text_box_draw(&sheet->typed, canvas, text_box_draw_frame(canvas, box_inset(heading, 0, PX(3)), true),
                      true, "search the actions; Enter does the chosen one");
    } else {
        box_cut_left(&heading,
                     draw_text(list, heading, FONT_BOLD, ALIGN_LEFT, theme->text, WORDS[sheet->type].title) +
                         PX(12));
        draw_text(list, heading, FONT_SMALL, ALIGN_RIGHT, theme->dim, WORDS[sheet->type].hint);
    }
    if (sheet->type == SHEET_WARNINGS)
        draw_warnings(sheet, document, canvas);
    else
        (sheet->type == SHEET_OPEN ? draw_files : draw_actions)(sheet, canvas);
    int visible = sheet->body.height / PX(LINE_PX);
    if (sheet->type != SHEET_WARNINGS && sheet->lines > visible)
        draw_rect(list,
                  (struct box){box_right(sheet->body) + PX(6),
                               sheet->body.y + (int)((int64_t)sheet->body.height * sheet->first / sheet->lines),
                               PX(4), max_int(sheet->body.height * visible / sheet->lines, PX(8))},
                  theme->faint);
}
