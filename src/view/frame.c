/* frame.c - the title bar and the status bar, and what stands in for a chart that is not there. */
#include "base/text.h"
#include "view/parts.h"
#include "view/readout.h"

static void draw_button(struct view *view, struct draw_list *list, struct box *bar, const char *label,
                        enum action action, bool lit) {
    struct box box = box_inset(box_cut_right(bar, draw_measure(list, FONT_BODY, label) + PX(22)), 0, PX(5));
    bool hovered = view_hotspot(view, box, action, 0);
    if (hovered) draw_rect(list, box, view->theme->raised);
    draw_text(list, box, FONT_BODY, ALIGN_CENTRE, hovered || lit ? view->theme->text : view->theme->dim, label);
}

static void draw_search(struct view *view, struct draw_list *list, struct box box) {
    const struct theme *theme = view->theme;
    const struct trace *matches = view_matches(view);
    view_hotspot(view, box, ACTION_SEARCH, 0);
    draw_rect(list, box, theme->chart);
    draw_frame(list, box, 1, view->typing ? theme->accent : theme->rule);
    box = box_inset(box, PX(9), 0);
    if (*view->search) {
        struct label hits =
            matches ? label_printf("%s hit%s", format_count(matches->count).text, plural(matches->count))
                    : label_printf("…");
        box.width -= draw_text(list, box, FONT_SMALL, ALIGN_RIGHT,
                               matches && !matches->count ? theme->warning : theme->dim, hits.text) +
                     PX(8);
    }
    bool filled = *view->search || view->typing;
    int width = draw_text(list, box, FONT_BODY, ALIGN_LEFT, filled ? theme->text : theme->dim,
                          filled ? view->search : "/  search");
    if (view->typing)
        draw_rect(list, (struct box){box.x + width + 1, box.y + PX(5), PX(1), box.height - PX(10)},
                  theme->text);
}

static void draw_title(struct view *view, struct draw_list *list) {
    const struct trace *trace = view->trace;
    struct box bar = view->layout.title;
    draw_rect(list, bar, view->theme->panel);
    if (view->loading && view->total_bytes) {
        struct box done = {0, box_bottom(bar) - PX(3),
                           (int)(bar.width * min64(view->done_bytes, view->total_bytes) / view->total_bytes),
                           PX(3)};
        draw_rect(list, done, view->theme->accent);
    } else if (view->loading) { /* a pipe has no known end, so a piece of the bar moves as data comes */
        int64_t sweep = (view->done_bytes / 4096 + (trace ? trace->count / 16 : 0)) % 80;
        draw_rect(list,
                  (struct box){(int)(bar.width * sweep / 100), box_bottom(bar) - PX(3), bar.width / 5, PX(3)},
                  view->theme->accent);
    }
    bar = box_inset(bar, PX(14), 0);
    if (!view->figure && !view->unadorned) {
        draw_button(view, list, &bar, "?  Help", ACTION_HELP, view->sheet == SHEET_HELP);
        if (bar.width > PX(700)) {
            draw_button(view, list, &bar, "Save", ACTION_SAVE, false);
            if (trace && trace->annex->messages.count)
                draw_button(view, list, &bar, "Messages", ACTION_ARROWS, !view->arrows_off);
            draw_button(view, list, &bar, "Back", ACTION_BACK, false);
            draw_button(view, list, &bar, "Fit", ACTION_FIT, false);
        }
        box_cut_right(&bar, PX(10));
        draw_search(view, list, box_inset(box_cut_right(&bar, min_int(PX(270), bar.width / 3)), 0, PX(6)));
        box_cut_right(&bar, PX(16));
    }
    struct box name = {bar.x, bar.y, bar.width * 3 / 5, bar.height};
    box_cut_left(&bar, draw_text(list, name, FONT_BOLD, ALIGN_LEFT, view->theme->text,
                                 trace ? trace->title : view->title) +
                           PX(22));
    char headline[256] = "";
    if (trace) trace_headline(trace, DOT, headline, sizeof headline);
    draw_text(list, bar, FONT_BODY, ALIGN_LEFT, view->theme->dim, headline);
}

static void describe_view(const struct view *view, char *text, size_t size) {
    const struct trace *trace = view->trace;
    struct span span = span_clip(view->viewport.span, (struct span){0, INT64_MAX});
    const struct answer *answer = survey_answer(&view->survey, TOPIC_VIEW);
    const struct heat *heat = view->fixed_heat                                      ? view->fixed_heat
                              : view->heat && answer && answer->heat.grid.bucket_ns ? &answer->heat
                                                                                    : NULL;
    if (view->loading)
        text_append(text, size, "loading, %s%s%s" DOT, format_bytes(view->done_bytes).text,
                    view->total_bytes ? " of " : "",
                    view->total_bytes ? format_bytes(view->total_bytes).text : "");
    if (!trace) return;
    if (heat)
        text_append(text, size, "buckets of %s, stronger where fuller" DOT,
                    format_exact(heat->grid.bucket_ns).text);
    if (view->layout.arrow_stride > 1)
        text_append(text, size, "1 message in %s drawn" DOT, format_count(view->layout.arrow_stride).text);
    int64_t step_ns = 1;
    while (step_ns <= span_ns(span) / 10000)
        step_ns *= 10;
    if (span.end_ns > trace->extent_ns && span.start_ns < trace->extent_ns) span.end_ns = trace->extent_ns;
    if (trace->axis)
        text_append(text, size, "%s" DOT, trace->axis);
    else
        text_append(text, size, "view %s to %s" DOT, format_time(span.start_ns, span.end_ns, step_ns).text,
                    format_time(span.end_ns, span.end_ns, step_ns).text);
}

/* The readout, or else the most pressing thing there is to say. Returns its colour. */
static uint32_t compose_status(const struct view *view, char text[READOUT_BYTES]) {
    const struct trace *trace = view->trace;
    const struct answer *answer = survey_answer(&view->survey, TOPIC_VIEW);
    *text = '\0';
    if (*view->notice.text) return snprintf(text, READOUT_BYTES, "%s", view->notice.text), view->theme->text;
    if (!trace) return 0;
    readout_of_selection(view, text);
    if (span_exists(view->range) && !view->figure) {
        text_append(text, READOUT_BYTES, "%srange %s", *text ? DOT : "",
                    view_amount(view, span_ns(view_focus(view))).text);
        if (answer && survey_current(&view->survey, TOPIC_VIEW))
            text_append(text, READOUT_BYTES, DOT "utilisation %s" DOT "load balance%s %s",
                        format_percent(totals_utilisation(&answer->totals, trace)).text,
                        balance_is_by_rank(trace) ? " of ranks" : "",
                        format_percent(efficiency_of(answer->figures).load_balance).text);
    }
    if (*text) return view->theme->text;
    const text_vec *said = trace->warnings.count ? &trace->warnings : &trace->notes;
    if (said->count)
        snprintf(text, READOUT_BYTES, "%s", said->at[0]);
    else if (!view->figure && !view->unadorned)
        snprintf(text, READOUT_BYTES, "%s a bar to read it out. The Findings tab says where the time went.",
                 view->motion ? "Point at" : "Click");
    return trace->warnings.count ? view->theme->warning : view->theme->dim;
}

static void draw_status(struct view *view, struct draw_list *list) {
    struct box bar = view->layout.status;
    if (!bar.height) return;
    draw_rect(list, bar, view->theme->panel);
    draw_rect(list, (struct box){bar.x, bar.y, bar.width, 1}, view->theme->rule);
    bar = box_inset(bar, PX(14), 0);
    int64_t warnings = view->trace ? (int64_t)view->trace->warnings.count : 0;
    struct label count = warnings ? label_printf("%s warning%s", format_count(warnings).text, plural(warnings))
                                  : label_printf(*view->failure.text ? "error" : "no warnings");
    struct box button = box_cut_right(&bar, draw_measure(list, FONT_BODY, count.text));
    bool hovered = view_hotspot(view, button, ACTION_WARNINGS, 0);
    draw_text(list, button, FONT_BODY, ALIGN_RIGHT,
              warnings || *view->failure.text ? view->theme->warning
              : hovered                       ? view->theme->text
                                              : view->theme->dim,
              count.text);
    char place[300] = "", text[READOUT_BYTES];
    describe_view(view, place, sizeof place);
    uint32_t colour = compose_status(view, text);
    int needed = colour == view->theme->text ? draw_measure(list, FONT_BODY, text) : 0;
    if (needed + draw_measure(list, FONT_BODY, place) < bar.width)
        bar.width -= draw_text(list, bar, FONT_BODY, ALIGN_RIGHT, view->theme->dim, place);
    bar.width -= PX(20);
    draw_text(list, bar, FONT_BODY, ALIGN_LEFT, colour, text);
}

static void draw_placeholder(const struct view *view, struct draw_list *list) {
    const struct trace *trace = view->trace;
    const char *text =
        *view->failure.text ? view->failure.text
        : !trace            ? view->loading ? "Waiting for the first rows…"
                                            : "Drop a trace, or the folder of a run, on this window."
        : trace->timeless
            ? "MPI-use reports have no tick rate: give --cpufreq HZ, or add a task or threadpool dump of the run."
        : !trace->count && !trace->annex->messages.count && !trace->extent_ns
            ? "There are no intervals to show."
            : NULL;
    if (!text) return;
    struct box box = view->layout.chart;
    box = box_inset(box, max_int(box.width - PX(640), 0) / 2, box.height / 3);
    if (*view->failure.text)
        draw_text(list, box_cut_top(&box, PX(30)), FONT_BOLD, ALIGN_LEFT, view->theme->warning,
                  "This cannot be shown");
    box.height += view->layout.chart.height / 3;
    box_cut_top(&box, draw_paragraph(list, box, FONT_BODY, view->theme->text, text) + PX(10));
    if (*view->failure.text)
        draw_paragraph(list, box, FONT_BODY, view->theme->dim,
                       "Drop another file on the window, press R to try again, or Q to quit.");
}

void frame_draw(struct view *view, struct draw_list *list) {
    draw_placeholder(view, list);
    if (view->layout.title.height) draw_title(view, list);
    draw_status(view, list);
}
