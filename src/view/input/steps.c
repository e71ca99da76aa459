#include "view/input/steps.h"

#include "base/sort.h"

bool steps_are_in_trace(const struct controls *controls) {
    const struct document *document = controls->document;
    return document->shown && !document->profile &&
           (!document->shown->steps.count || document->highlight.search.kind != NO_ID);
}

/* From a step that is framed, to its neighbour; else to the first that begins in view, or the last before it.
 */
void steps_go(struct controls *controls, struct request request) {
    int direction = request.direction;
    struct viewport *viewport = &controls->timeline->viewport;
    const span_vec *steps = document_ask_steps(controls->document);
    controls->awaits_steps = steps ? 0 : direction;
    if (!steps) return;
    size_t next = FIRST_WHERE(i, 0, steps->count, steps->at[i].start_ns >= viewport->span.start_ns);
    if (direction < 0 || (next < steps->count && span_equal(steps->at[next], viewport->span)))
        next += (size_t)direction;
    if (next < steps->count)
        viewport_show(viewport, steps->at[next], true);
    else
        error_set(&controls->notice,
                  steps->count
                      ? "There is no step in that direction"
                      : "No iterations were found; click a kind in the side panel to step through that");
}
