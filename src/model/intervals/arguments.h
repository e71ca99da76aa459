/* arguments.h - an interval's further values by name: its columns, and the members of the JSON object that a
 * COLUMN_MEMBERS holds. */
#ifndef LANEVIEW_MODEL_INTERVALS_ARGUMENTS_H
#define LANEVIEW_MODEL_INTERVALS_ARGUMENTS_H

#include "model/intervals/intervals.h"

struct argument {
    const char *name, *value; /* valid during the visit */
    bool literal;             /* the value is a number, true, false or null as JSON spells them, and no text */
};

/* A nested value is given as text. Of two members with one name, the later counts. Where the object was cut,
 * the last argument says so. */
void arguments_visit(const struct trace *trace, const struct item *item,
                     void (*visit)(void *context, struct argument argument), void *context);

/* The key is in any case, and has _ or a blank for either. */
bool argument_is_named(struct argument argument, const char *key);

/* Whether the call's result was recorded, and says that its wait has run out. */
bool item_timed_out(const struct trace *trace, const struct item *item);

#endif
