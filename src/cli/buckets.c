/* buckets.c - laneview buckets: time per lane, bucket and kind, as a table or a heat map. */
#include "base/bounds.h"
#include "base/units.h"
#include "cli/session.h"
#include "report/reports.h"

enum { DEFAULT_BUCKETS = 100, MOST_HEAT_CELLS = 100000000 };

static bool draw_heat(struct session *session, struct grid grid, struct error *error) {
    if (grid_count(grid) * (int64_t)session->trace->lane_order.count > MOST_HEAT_CELLS)
        return FAIL(error, "the heat map is past the limit of 100 million cells; use fewer buckets or lanes");
    struct heat heat;
    bool drawn =
        (heat_compute(&heat, session->trace, grid, session->options->by_class, NULL) || OUT_OF_MEMORY(error)) &&
        session_begin_picture(session, error);
    if (drawn) {
        struct view view;
        session_view(session, &view);
        view.timeline.heat = true;
        view.timeline.fixed_heat = &heat;
        view_compose(&view, &session->list);
        view_free(&view);
    }
    heat_free(&heat);
    return drawn && session_end_picture(session, error);
}

static bool divide(struct session *session, struct error *error) {
    const struct options *options = session->options;
    struct grid grid =
        options->bucket_ns
            ? (struct grid){session->range, options->bucket_ns}
            : grid_of(session->range, options->bucket_count ? options->bucket_count : DEFAULT_BUCKETS);
    if ((session->misused = grid_count(grid) > MAX_BUCKETS))
        return FAIL(error, "--every %s gives %s buckets, past the limit of 1,000,000",
                    format_exact(grid.bucket_ns).text, format_count(grid_count(grid)).text);
    if (options->picture) return draw_heat(session, grid, error);
    if (!session_begin_report(session, "cells", error)) return false;
    report_buckets(&session->report, session->trace, grid, options->by_class);
    return session_end_report(session, error);
}

enum status command_buckets(const struct options *options) {
    return session_run(options, NEEDS_TIMELINE, divide);
}
