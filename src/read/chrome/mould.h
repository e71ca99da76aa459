/* mould.h - a quick way through events that are laid out like an earlier one, as most in a file are: the same
 * keys in the same order, with the same white space. */
#ifndef LANEVIEW_READ_CHROME_MOULD_H
#define LANEVIEW_READ_CHROME_MOULD_H

#include "read/chrome/event.h"

enum { MOULD_STEPS = 9 };

/* Zero it to begin. */
struct mould {
    size_t count;
    struct mould_step {
        uint64_t text[2], mask[2]; /* what stands before the value */
        uint32_t size, field;      /* of that; the value's offset in an event */
    } steps[MOULD_STEPS];
};

/* Takes the layout of an event that chrome_parse_event has read from `start`, without decimal commas, if it is
 * a simple one. */
void mould_learn(struct mould *mould, const char *start, const struct chrome_event *event);

/* As chrome_parse_event, for an event that has the mould's members or the first of them. False, and no move,
 * for any other. */
bool mould_parse(const struct mould *mould, const char **text, struct chrome_event *event);

#endif
