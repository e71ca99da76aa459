/* schema.h - what the further values of a lane's intervals mean. */
#ifndef LANEVIEW_MODEL_SCHEMA_H
#define LANEVIEW_MODEL_SCHEMA_H

#include "store/record.h"

enum { MAX_COLUMNS = MAX_FIELDS - FIELD_EXTRA };

enum column_type {
    COLUMN_NUMBER,
    COLUMN_OPTIONAL, /* a number; negative where it does not apply */
    COLUMN_TEXT,     /* 1 + the id of one of the trace's names; 0 for none */
    COLUMN_CAUSE,    /* text that says what a wait was for */
    COLUMN_MEMBERS,  /* the members of a JSON object as a file gave them, for arguments.h; 0 for none */
    COLUMN_FLAG,     /* the label applies if it is above 0 */
    COLUMN_PRIVATE,  /* the reader's own business */
    COLUMN_LINE,     /* of a call, in the innermost of the program's own functions around it; 0 if unknown */
};

struct column {
    const char *label;
    enum column_type type;
};

static inline bool column_is_text(enum column_type type) {
    return type == COLUMN_TEXT || type == COLUMN_CAUSE;
}

/* Whether the value is one to show. */
static inline bool column_applies(enum column_type type, int64_t value) {
    return type == COLUMN_NUMBER || (type == COLUMN_OPTIONAL && value >= 0) ||
           ((column_is_text(type) || type == COLUMN_MEMBERS || type == COLUMN_FLAG || type == COLUMN_LINE) &&
            value > 0);
}

struct schema {
    size_t count;
    struct column columns[MAX_COLUMNS];
    const char *const *salient; /* the members that say most, ended by NULL; or NULL */
};

#endif
