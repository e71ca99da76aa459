#include "view/document/selection.h"

struct span selection_span(const struct selection *selection, const struct trace *trace) {
    switch (selection->type) {
    case SELECTED_ITEM: return selection->item.span;
    case SELECTED_MARK: return (struct span){selection->mark.time_ns, selection->mark.time_ns};
    case SELECTED_SAMPLE: return (struct span){selection->sample.time_ns, selection->sample.time_ns};
    case SELECTED_MESSAGE: {
        struct span span = edge_span(message_at(trace, selection->message));
        return (struct span){min64(span.start_ns, span.end_ns), max64(span.start_ns, span.end_ns)};
    }
    default: return NO_TIME;
    }
}
