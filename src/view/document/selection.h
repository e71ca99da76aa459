/* selection.h - what the user has picked. */
#ifndef LANEVIEW_VIEW_DOCUMENT_SELECTION_H
#define LANEVIEW_VIEW_DOCUMENT_SELECTION_H

#include "model/facts/counters.h"
#include "model/facts/edges.h"
#include "model/facts/marks.h"
#include "model/intervals/intervals.h"

struct selection {
    enum {
        SELECTED_NOTHING,
        SELECTED_MISS,
        SELECTED_ITEM,
        SELECTED_MESSAGE,
        SELECTED_MARK,
        SELECTED_SAMPLE
    } type;
    union {
        struct item item;
        uint32_t message;
        struct mark mark;
        struct {
            uint32_t counter;
            struct counter_value sample;
        };
    };
};

/* NO_TIME if nothing with a time is selected. */
struct span selection_span(const struct selection *selection, const struct trace *trace);

#endif
