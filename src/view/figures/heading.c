#include "view/figures/heading.h"

struct box draw_heading(struct draw_list *list, const struct theme *theme, const char *title,
                        const char *words) {
    struct box box = {0, 0, list->width, list->height}, bar = box_cut_top(&box, PX(36));
    draw_rect(list, bar, theme->panel);
    bar = box_inset(bar, PX(14), 0);
    box_cut_left(&bar, draw_text(list, bar, FONT_BOLD, ALIGN_LEFT, theme->text, title) + PX(22));
    draw_text(list, bar, FONT_BODY, ALIGN_LEFT, theme->dim, words);
    return box;
}
