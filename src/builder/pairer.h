/* pairer.h - makes one lane's intervals from its begin and end events, which come in order of time. */
#ifndef LANEVIEW_BUILDER_PAIRER_H
#define LANEVIEW_BUILDER_PAIRER_H

#include "builder/builder.h"

/* The lane's schema must start with this column. The next, if there is one, takes the detail. */
enum { PAIRER_FIELD_ORIGIN = FIELD_EXTRA };

/* Its values. It is a COLUMN_FLAG, which shows only if it is above 0. */
enum { ORIGIN_PAIRED = -1, ORIGIN_WHOLE = 0, ORIGIN_UNFINISHED = 1 };

struct pairer_span {
    int64_t start_ns, end_ns, detail;
    uint32_t kind;
    int32_t origin;
    uint32_t line; /* for a third column */
};

/* Zero it and set `builder` and `lane`. */
struct pairer {
    struct builder *builder;
    struct batch *batch; /* if set, the builder is left alone, and the lane must have both columns */
    uint32_t lane;
    VEC(struct pairer_span) open;
    VEC(struct pairer_span) twins; /* just closed, all of one extent: they must be added outermost first */
    int64_t stray_ends, unclosed;
};

void pairer_begin(struct pairer *pairer, int64_t time_ns, uint32_t kind, int64_t detail);
/* Adds a span that is whole. */
void pairer_add(const struct pairer *pairer, struct pairer_span span);

/* The innermost open span of that kind, or of any kind for NO_ID; NULL if there is none. */
struct pairer_span *pairer_find(const struct pairer *pairer, uint32_t kind);
/* Closes that span. */
void pairer_end(struct pairer *pairer, int64_t time_ns, uint32_t kind);
/* From that time on these kinds are open, the outermost first. Those that were stay so. */
void pairer_show(struct pairer *pairer, int64_t time_ns, const uint32_t *kinds, size_t count);
/* Closes what is still open as unfinished, and frees the pairer's memory. */
void pairer_finish(struct pairer *pairer, int64_t time_ns);

#endif
