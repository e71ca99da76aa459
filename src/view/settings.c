#include "view/settings.h"

void view_apply_settings(struct view *view, const struct view_settings *settings) {
    view->document.colouring = settings->colouring;
    view->document.shows_path = settings->path;
    view->timeline.arrows_off = settings->arrows_off;
    view->timeline.heat = settings->heat;
    view->timeline.folds_idle = settings->folds_idle;
    if (settings->search) document_highlight(&view->document, settings->search, NO_ID);
}

bool view_apply_change(struct view *view, const struct view_settings *settings, struct error *error) {
    struct document *document = &view->document;
    struct change change = settings->change;
    size_t matches = 0;
    if (!change_exists(change)) return true;
    if (document->profile) return FAIL(error, "a profile has no timeline to simulate");
    for (uint32_t kind = 0; settings->faster && kind < document->source->kinds.count; kind++)
        if (pattern_matches(settings->faster, document->source->kinds.at[kind].name))
            change.kind = kind, matches++;
    if (settings->faster && matches != 1)
        return FAIL(
            error,
            "in a picture --faster must match one kind, and it matches %zu; `whatif -o OUT.lanes` takes any number",
            matches);
    document->change = change;
    document->change_range = trace_span(document->source);
    return true;
}
