#include "view/input/sheet_input.h"

#include "view/input/perform.h"

static enum action choose_file(struct sheet *sheet, size_t row) {
    sheet->cursor = sheet->first = 0;
    if (!chooser_take(&sheet->chooser, row, &sheet->typed)) return ACTION_NONE;
    sheet->type = SHEET_NONE;
    return ACTION_OPEN_CHOSEN;
}

static enum action close_and_perform(struct controls *controls, enum action action) {
    controls->sheet->type = SHEET_NONE;
    return controls_perform(controls, action, 0);
}

enum action sheet_take_key(struct controls *controls, uint32_t key, enum action action) {
    enum { PAGE_LINES = 15 };
    struct sheet *sheet = controls->sheet;
    bool types = sheet->searching || sheet->type == SHEET_OPEN;
    if (key == (KEY_PASTED | '\n')) return ACTION_NONE;
    if (types && text_box_edit(&sheet->typed, key, sizeof sheet->typed.text)) {
        sheet->first = sheet->cursor = 0;
    } else if (key >= KEY_UP && key <= KEY_PAGE_DOWN) {
        sheet_move(sheet,
                   (key == KEY_UP || key == KEY_PAGE_UP ? -1 : 1) * (key >= KEY_PAGE_UP ? PAGE_LINES : 1),
                   controls->timeline->layout.scale);
    } else if (action == ACTION_SEARCH && sheet->type == SHEET_HELP) {
        sheet->searching = true;
        sheet->first = 0;
    } else if ((key == KEY_ENTER || key == KEY_TAB) && sheet->type == SHEET_OPEN) {
        return choose_file(sheet, (size_t)sheet->cursor);
    } else if (key == KEY_ENTER && sheet_has_cursor(sheet)) {
        return close_and_perform(controls, sheet->cursor < sheet->count ? sheet->bindings[sheet->cursor]->action
                                                                        : ACTION_NONE);
    } else if (!(key & KEY_PASTED)) {
        return close_and_perform(controls, action == ACTION_QUIT || key & KEY_CTRL ? action : ACTION_NONE);
    }
    return ACTION_NONE;
}

enum action sheet_take_press(struct controls *controls) {
    int hovered = controls_hovered(controls);
    if (hovered < 0 && !box_holds(controls->sheet->box, controls->pointer.x, controls->pointer.y))
        controls->sheet->type = SHEET_NONE;
    if (hovered < 0) return ACTION_NONE;
    struct hotspot hotspot = controls->hotspots.at[hovered];
    return hotspot.action == ACTION_CLICK_FILE ? choose_file(controls->sheet, hotspot.target)
                                               : close_and_perform(controls, hotspot.action);
}
