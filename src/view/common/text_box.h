/* text_box.h - a line of text that is being typed. */
#ifndef LANEVIEW_VIEW_COMMON_TEXT_BOX_H
#define LANEVIEW_VIEW_COMMON_TEXT_BOX_H

#include "view/common/canvas.h"

enum { TEXT_BOX_BYTES = 4096 };

struct text_box {
    char text[TEXT_BOX_BYTES];
    size_t caret;  /* in bytes */
    bool selected; /* all of it, which what is typed next replaces */
};

void text_box_set(struct text_box *box, const char *text);
/* Types, deletes or moves the caret, and keeps the text within `size` bytes. False for a key that means nothing
 * here. */
bool text_box_edit(struct text_box *box, uint32_t key, size_t size);

/* Without a frame. It is scrolled so that the caret is in view. The hint stands in for an empty text. */
void text_box_draw(const struct text_box *box, const struct canvas *canvas, struct box area, bool has_caret,
                   const char *hint);
/* Returns the room inside. */
struct box text_box_draw_frame(const struct canvas *canvas, struct box area, bool has_caret);

#endif
