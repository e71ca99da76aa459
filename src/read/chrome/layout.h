/* layout.h - a quick way through events that are laid out like an earlier one, as most in a file are: the same
 * keys in the same order, with the same white space. */
#ifndef LANEVIEW_READ_CHROME_LAYOUT_H
#define LANEVIEW_READ_CHROME_LAYOUT_H

#include "read/chrome/event.h"

enum { LAYOUT_STEPS = 10 };

/* Zero it to begin. */
struct layout {
    size_t count;
    struct layout_step {
        uint64_t text[2], mask[2]; /* what stands before the value */
        uint32_t size, field;      /* of that; the value's offset in an event */
    } steps[LAYOUT_STEPS];
};

/* Takes the layout of an event that chrome_parse_event has read from `start`, without decimal commas, if it is
 * a simple one. */
void layout_learn(struct layout *layout, const char *start, const struct chrome_event *event);

/* As chrome_parse_event, for an event that has the layout's members or the first of them. False, and no move,
 * for any other. */
bool layout_parse(const struct layout *layout, const char **text, struct chrome_event *event);

#endif
