#include "view/common/text_box.h"

#include "base/text.h"

void text_box_set(struct text_box *box, const char *text) {
    box->caret = min_size(strlen(text), sizeof box->text - 1);
    memmove(box->text, text, box->caret);
    box->text[box->caret] = '\0';
    box->selected = false;
}

static size_t character_before(const char *text, size_t place) {
    while (place && (text[--place] & 0xC0) == 0x80)
        continue;
    return place;
}

static size_t character_after(const char *text, size_t place) {
    while (text[place] && (text[++place] & 0xC0) == 0x80)
        continue;
    return place;
}

static void replace_part(struct text_box *box, size_t from, size_t to, const char *bytes, size_t count) {
    memmove(box->text + from + count, box->text + to, strlen(box->text + to) + 1);
    memcpy(box->text + from, bytes, count);
    box->caret = from + count;
}

bool text_box_edit(struct text_box *box, uint32_t key, size_t size) {
    uint32_t plain = key & ~(uint32_t)(KEY_SHIFT | KEY_PASTED);
    char bytes[4];
    if (box->selected && plain && (plain < KEY_LEFT || plain == KEY_BACKSPACE || plain == KEY_DELETE))
        text_box_set(box, "");
    box->selected = plain == (KEY_CTRL | 'a');
    switch (plain) {
    case KEY_CTRL | 'a': box->caret = strlen(box->text); return true;
    case KEY_CTRL | 'u': text_box_set(box, ""); return true;
    case KEY_LEFT: box->caret = character_before(box->text, box->caret); return true;
    case KEY_RIGHT: box->caret = character_after(box->text, box->caret); return true;
    case KEY_HOME: box->caret = 0; return true;
    case KEY_END: box->caret = strlen(box->text); return true;
    case KEY_BACKSPACE:
        replace_part(box, character_before(box->text, box->caret), box->caret, "", 0);
        return true;
    case KEY_DELETE: replace_part(box, box->caret, character_after(box->text, box->caret), "", 0); return true;
    default: break;
    }
    if (!plain || plain >= KEY_LEFT) return false;
    size_t count =
        text_encode(key & KEY_SHIFT && plain >= 'a' && plain <= 'z' ? plain - 'a' + 'A' : plain, bytes);
    if (strlen(box->text) + count < size) replace_part(box, box->caret, box->caret, bytes, count);
    return true;
}

void text_box_draw(const struct text_box *box, const struct canvas *canvas, struct box area, bool has_caret,
                   const char *hint) {
    struct draw_list *list = canvas->list;
    char before[TEXT_BOX_BYTES];
    size_t first = 0;
    snprintf(before, sizeof before, "%.*s", has_caret ? (int)box->caret : 0, box->text);
    while (before[first] && draw_measure(list, FONT_BODY, before + first) > area.width - PX(24))
        first = character_after(before, first);
    if (has_caret && box->selected)
        draw_rect(list,
                  (struct box){area.x, box_middle(area) - PX(8), draw_measure(list, FONT_BODY, before + first),
                               PX(16)},
                  colour_fade(canvas->theme->accent, 0x60));
    if (*box->text)
        draw_text(list, area, FONT_BODY, ALIGN_LEFT, canvas->theme->text, box->text + first);
    else
        draw_text(list, box_inset(area, has_caret ? PX(4) : 0, 0), FONT_BODY, ALIGN_LEFT,
                  has_caret ? canvas->theme->faint : canvas->theme->dim, hint);
    if (has_caret)
        draw_rect(list,
                  (struct box){area.x + draw_measure(list, FONT_BODY, before + first), box_middle(area) - PX(7),
                               PX(1), PX(14)},
                  canvas->theme->text);
}

struct box text_box_draw_frame(const struct canvas *canvas, struct box area, bool has_caret) {
    struct draw_list *list = canvas->list;
    draw_rect(list, area, canvas->theme->chart);
    draw_frame(list, area, 1, has_caret ? canvas->theme->accent : canvas->theme->rule);
    return box_inset(area, PX(9), 0);
}
