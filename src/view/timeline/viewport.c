#include "view/timeline/viewport.h"

#include <math.h>

static int64_t without_folds(const struct idle_stretches *folds, int64_t time_ns) {
    int64_t folded_ns = 0;
    for (size_t i = 0; i < folds->count; i++)
        folded_ns += clamp64(time_ns - folds->at[i].start_ns, 0, span_ns(folds->at[i]));
    return time_ns - folded_ns;
}

/* The span on an axis that lacks the folds. One that lies within a fold is shown unfolded, and has none. */
struct squeezed {
    struct span span;
    const struct idle_stretches *folds;
};

static struct squeezed squeeze(const struct viewport *viewport, struct span span) {
    static const struct idle_stretches NONE = {0};
    struct span rest = {without_folds(&viewport->folds, span.start_ns),
                        without_folds(&viewport->folds, span.end_ns)};
    return span_ns(rest) ? (struct squeezed){rest, &viewport->folds} : (struct squeezed){span, &NONE};
}

static struct span with_folds(const struct idle_stretches *folds, struct span span) {
    for (const struct span *fold = folds->at; fold < folds->at + folds->count; fold++) {
        if (span.start_ns >= fold->start_ns) span.start_ns += span_ns(*fold);
        if (span.end_ns > fold->start_ns) span.end_ns += span_ns(*fold);
    }
    return span;
}

int64_t viewport_unfolded_ns(const struct viewport *viewport, struct span span) {
    return span_ns(squeeze(viewport, span).span);
}

static struct span with_margin(const struct viewport *viewport, struct span span, double margin) {
    int64_t missing_ns = max64(SHORTEST_VIEW_NS - span_ns(span), 0),
            margin_ns = (int64_t)fmin((double)viewport_unfolded_ns(viewport, span) * margin, 0x1p58);
    struct span wider = {span.start_ns - margin_ns - missing_ns / 2,
                         span.end_ns + margin_ns + (missing_ns + 1) / 2};
    /* Else the span would be folded away, and only its margin be seen. */
    for (size_t i = 0; i < viewport->folds.count; i++)
        if (span_contains(viewport->folds.at[i], span)) wider = span_clip(wider, viewport->folds.at[i]);
    return wider;
}

static struct span home_view(const struct viewport *viewport) {
    struct span home = viewport->home;
    if (viewport->slides && home.end_ns) home = span_shift(home, max64(viewport->extent_ns - home.end_ns, 0));
    if (!home.start_ns && !home.end_ns && !viewport->fitted) home.start_ns = viewport->opening_ns;
    return with_margin(
        viewport,
        (struct span){home.start_ns, home.end_ns ? home.end_ns : max64(viewport->extent_ns, home.start_ns)},
        0.01);
}

void viewport_set_extent(struct viewport *viewport, int64_t extent_ns) {
    viewport->extent_ns = extent_ns;
    if (!viewport->count) {
        viewport->count = 1;
        viewport->following = true;
    }
    if (viewport->following) viewport->history[viewport->place] = viewport->span = home_view(viewport);
}

void viewport_set_folds(struct viewport *viewport, const struct idle_stretches *folds) {
    bool changes = viewport->folds.count != (folds ? folds->count : 0);
    viewport->folds.count = 0;
    if (folds) viewport->folds = *folds;
    if (changes) viewport_set_extent(viewport, viewport->extent_ns);
}

int64_t viewport_set_zero(struct viewport *viewport, int64_t zero_ns) {
    int64_t by_ns = viewport->has_zero ? viewport->zero_ns - zero_ns : 0;
    viewport->has_zero = true;
    viewport->zero_ns = zero_ns;
    viewport->span = span_shift(viewport->span, by_ns);
    for (int i = 0; i < viewport->count; i++)
        viewport->history[i] = span_shift(viewport->history[i], by_ns);
    return by_ns;
}

static void record(struct viewport *viewport, struct span span, bool new_step) {
    if (new_step && !span_equal(span, viewport->span)) {
        if (viewport->place == VIEWS_KEPT - 1)
            memmove(viewport->history, viewport->history + 1, (size_t)viewport->place-- * sizeof span);
        viewport->count = ++viewport->place + 1;
    }
    viewport->history[viewport->place] = viewport->span = span;
}

static int64_t longest_view_ns(const struct viewport *viewport) {
    return clamp64(max64(viewport->extent_ns, span_ns(home_view(viewport))) / 2 * 3,
                   2 * (int64_t)SHORTEST_VIEW_NS, INT64_C(1) << 61);
}

void viewport_show(struct viewport *viewport, struct span span, bool new_step) {
    int64_t length_ns = clamp64(span_ns(span), SHORTEST_VIEW_NS, longest_view_ns(viewport));
    int64_t start_ns = clamp64(span.start_ns, -(length_ns - length_ns / 10),
                               max64(viewport->extent_ns, viewport->home.end_ns) - length_ns / 10);
    viewport->following = false;
    record(viewport, (struct span){start_ns, start_ns + length_ns}, new_step);
}

void viewport_frame(struct viewport *viewport, struct span span, double margin) {
    struct span framed = with_margin(viewport, span, margin),
                all = with_margin(viewport, (struct span){0, viewport->extent_ns}, 0.01);
    viewport_show(viewport, span_clip(framed, span_union(all, span)), true);
}

void viewport_fit(struct viewport *viewport) {
    viewport->home = (struct span){0, 0};
    viewport->fitted = true;
    viewport->following = true;
    record(viewport, home_view(viewport), true);
}

void viewport_pan(struct viewport *viewport, struct span from, double share, bool new_step) {
    struct squeezed view = squeeze(viewport, from);
    int64_t by_ns = llround((double)span_ns(view.span) * fmax(-2, fmin(share, 2)));
    viewport_show(viewport, with_folds(view.folds, span_shift(view.span, by_ns)), new_step);
}

void viewport_zoom(struct viewport *viewport, double factor, double anchor, bool new_step) {
    struct squeezed view = squeeze(viewport, viewport->span);
    int64_t before_ns = span_ns(view.span),
            folded_ns = viewport->extent_ns - without_folds(view.folds, viewport->extent_ns),
            longest_ns = longest_view_ns(viewport) - folded_ns / 2 * 3;
    int64_t length_ns = max64(llround(fmin((double)before_ns * factor, (double)longest_ns)), SHORTEST_VIEW_NS);
    int64_t start_ns = view.span.start_ns + llround((double)(before_ns - length_ns) * anchor);
    viewport_show(viewport, with_folds(view.folds, (struct span){start_ns, start_ns + length_ns}), new_step);
}

void viewport_travel(struct viewport *viewport, int direction) {
    if (viewport->place + direction < 0 || viewport->place + direction >= viewport->count) return;
    viewport->span = viewport->history[viewport->place += direction];
    viewport->following = false;
}

void viewport_mirror(struct viewport *viewport, const struct viewport *other, int64_t by_ns) {
    struct viewport own = *viewport;
    *viewport = *other;
    viewport->has_zero = own.has_zero;
    viewport->zero_ns = own.zero_ns;
    viewport->following &= !by_ns;
    viewport->span = span_shift(viewport->span, by_ns);
    for (int i = 0; i < viewport->count; i++)
        viewport->history[i] = span_shift(viewport->history[i], by_ns);
}
