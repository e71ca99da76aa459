#include "view/panels/frame.h"

#include "base/text.h"
#include "view/document/readout.h"
#include "view/panels/toolbar.h"
#include "view/timeline/bars.h"
#include <math.h>

static void draw_search(const struct frame *frame, const struct canvas *canvas, struct box box) {
    struct draw_list *list = canvas->list;
    const struct theme *theme = canvas->theme;
    const struct trace *matches = document_matches(frame->document);
    canvas_hotspot(canvas, box, ACTION_SEARCH, 0);
    draw_rect(list, box, theme->chart);
    draw_frame(list, box, 1, frame->typing ? theme->accent : theme->rule);
    box = box_inset(box, PX(9), 0);
    if (*frame->document->highlight.search.text && document_highlights(frame->document)) {
        bool costly = matches && document_answer(frame->document, TOPIC_MATCHES)->hits.too_costly;
        struct label hits =
            costly    ? label_printf("too costly")
            : matches ? label_printf("%s hit%s", format_count(matches->count).text, plural(matches->count))
                      : label_printf("…");
        box.width -=
            draw_text(list, box, FONT_SMALL, ALIGN_RIGHT,
                      costly || (matches && !matches->count) ? theme->warning : theme->dim, hits.text) +
            PX(8);
    }
    const char *text = frame->document->highlight.search.text;
    if (!*text)
        draw_text(list, box, FONT_BODY, ALIGN_LEFT, frame->typing ? theme->faint : theme->dim,
                  frame->typing ? " name  >5ms  key=value  subtype:x" : "/  search");
    int width = draw_text(list, box, FONT_BODY, ALIGN_LEFT, theme->text, text);
    if (frame->typing)
        draw_rect(list, (struct box){box.x + width + 1, box.y + PX(5), PX(1), box.height - PX(10)},
                  theme->text);
}

static void draw_title(const struct frame *frame, const struct canvas *canvas) {
    struct draw_list *list = canvas->list;
    const struct trace *trace = frame->document->shown;
    struct box bar = frame->title;
    draw_rect(list, bar, canvas->theme->panel);
    if (frame->document->loading && frame->document->total_bytes) {
        struct box done = {0, box_bottom(bar) - PX(3),
                           (int)(bar.width * min64(frame->document->done_bytes, frame->document->total_bytes) /
                                 frame->document->total_bytes),
                           PX(3)};
        draw_rect(list, done, canvas->theme->accent);
    } else if (frame->document
                   ->loading) { /* a pipe has no known end, so a piece of the bar moves as data comes */
        int64_t sweep = (frame->document->done_bytes / 4096 + (trace ? trace->count / 16 : 0)) % 80;
        draw_rect(list,
                  (struct box){(int)(bar.width * sweep / 100), box_bottom(bar) - PX(3), bar.width / 5, PX(3)},
                  canvas->theme->accent);
    }
    bar = box_inset(bar, PX(14), 0);
    if (canvas->purpose == FOR_WINDOW) {
        button_draw(canvas, &bar, ALIGN_RIGHT, "?  Help", ACTION_HELP, frame->help_open);
        if (bar.width > PX(700)) button_draw(canvas, &bar, ALIGN_RIGHT, "Save", ACTION_SAVE, false);
        if (bar.width > PX(1200)) {
            button_draw(canvas, &bar, ALIGN_RIGHT, "Keep view", ACTION_KEEP, false);
            button_draw(canvas, &bar, ALIGN_RIGHT, "Note", ACTION_NOTE, frame->note);
        }
        box_cut_right(&bar, PX(10));
        draw_search(frame, canvas, box_inset(box_cut_right(&bar, min_int(PX(330), bar.width / 3)), 0, PX(6)));
        box_cut_right(&bar, PX(16));
    }
    struct box name = {bar.x, bar.y, bar.width * 3 / 5, bar.height};
    box_cut_left(&bar, draw_text(list, name, FONT_BOLD, ALIGN_LEFT, canvas->theme->text,
                                 document_has_old_run(frame->document) ? "Two runs"
                                 : trace                               ? trace->about.title
                                                                       : frame->document->name) +
                           PX(22));
    char headline[256] = "";
    if (trace && !document_has_old_run(frame->document))
        document_headline(frame->document, DOT, headline, sizeof headline);
    draw_text(list, bar, FONT_BODY, ALIGN_LEFT, canvas->theme->dim, headline);
}

static void describe_view(const struct frame *frame, char *text, size_t size) {
    const struct trace *trace = frame->document->shown;
    struct span span = span_clip(frame->timeline->viewport.span, (struct span){0, INT64_MAX});
    const struct profile *profile = frame->document->profile;
    const struct heat *heat = timeline_heat(frame->timeline);
    if (frame->document->followed) text_append(text, size, "following" DOT);
    if (frame->document->loading)
        text_append(text, size, "loading, %s%s%s" DOT, format_bytes(frame->document->done_bytes).text,
                    frame->document->total_bytes ? " of " : "",
                    frame->document->total_bytes ? format_bytes(frame->document->total_bytes).text : "");
    if (!trace || frame->calls->open) return;
    if (questions_working(&frame->document->questions, TOPIC_SIMULATION))
        text_append(text, size, "simulating…" DOT);
    if (frame->document->shows_path && !document_diagnosis(frame->document))
        text_append(text, size, "finding the critical path…" DOT);
    if (heat)
        text_append(text, size, "buckets of %s, stronger where fuller" DOT,
                    format_exact(heat->grid.bucket_ns).text);
    if (frame->timeline->layout.arrow_stride > 1)
        text_append(text, size, "1 message in %s drawn" DOT,
                    format_count(frame->timeline->layout.arrow_stride).text);
    int64_t step_ns = 1;
    while (step_ns <= span_ns(span) / 10000)
        step_ns *= 10;
    if (span.end_ns > trace->extent_ns && span.start_ns < trace->extent_ns) span.end_ns = trace->extent_ns;
    if (profile)
        text_append(text, size, "accumulated %s, not a timeline" DOT,
                    profile->metrics.at[profile->metric].wall_clock
                        ? "time"
                        : profile->metrics.at[profile->metric].name);
    else
        text_append(text, size, "view %s to %s" DOT, format_time(span.start_ns, span.end_ns, step_ns).text,
                    format_time(span.end_ns, span.end_ns, step_ns).text);
}

static bool has_error(const struct frame *frame) {
    return *frame->document->failure.text && !frame->document->waiting;
}

/* The readout, or else the most pressing thing there is to say. Returns its colour. */
static uint32_t compose_status(const struct frame *frame, const struct canvas *canvas,
                               char text[READOUT_BYTES]) {
    const struct trace *trace = frame->document->shown;
    const struct answer *answer = document_current_answer(frame->document, TOPIC_VIEW);
    *text = '\0';
    if (frame->note)
        return snprintf(text, READOUT_BYTES, "Note: %s|" DOT "Enter keeps it, or removes it if it is empty",
                        frame->note),
               canvas->theme->text;
    if (*frame->notice) return snprintf(text, READOUT_BYTES, "%s", frame->notice), canvas->theme->text;
    if (!trace) return 0;
    readout_of_selection(frame->document, text);
    if (span_exists(frame->document->range) && canvas->purpose != FOR_FIGURE) {
        text_append(text, READOUT_BYTES, "%srange %s", *text ? DOT : "",
                    document_amount(frame->document,
                                    span_ns(document_focus(frame->document, frame->timeline->viewport.span)))
                        .text);
        if (answer && isfinite(answer->utilisation + answer->load_balance))
            text_append(text, READOUT_BYTES, DOT "utilisation %s" DOT "load balance%s %s",
                        format_percent(answer->utilisation).text, balance_scope(trace_unfiltered(trace)),
                        format_percent(answer->load_balance).text);
    }
    if (*text) return canvas->theme->text;
    if (document_remark_count(frame->document))
        snprintf(text, READOUT_BYTES, "%s", document_remark(frame->document, 0).text);
    else if (canvas->purpose == FOR_WINDOW && frame->calls->open)
        snprintf(
            text, READOUT_BYTES,
            "Click a call to widen it; Backspace goes up. Select a range or hide lanes to narrow the tree.");
    else if (canvas->purpose == FOR_WINDOW)
        snprintf(text, READOUT_BYTES, "%s a bar to read it out. The Findings tab says what to fix.",
                 frame->motion ? "Point at" : "Click");
    return document_warning_count(frame->document) ? canvas->theme->warning : canvas->theme->dim;
}

/* What the colours mean, unless they are those of the kinds. */
static void draw_legend(const struct frame *frame, const struct canvas *canvas, struct box *bar) {
    static const char *const LENGTH_NAMES[LENGTHS] = {"under ¼", "½",        "its kind's mean",
                                                      "2 ×",     "over 4 ×", "mixed"};
    struct draw_list *list = canvas->list;
    bool by_class = frame->document->colouring == COLOUR_BY_CLASS;
    if (frame->document->colouring == COLOUR_BY_KIND || frame->calls->open) return;
    box_cut_right(bar, PX(16));
    for (int i = by_class ? CLASS_COUNT : LENGTHS; i-- > 0;) {
        bar->width -= draw_text(list, *bar, FONT_SMALL, ALIGN_RIGHT, canvas->theme->dim,
                                by_class ? CLASS_NAMES[i] : LENGTH_NAMES[i]);
        struct box swatch = box_cut_right(bar, PX(26));
        draw_rect(list, (struct box){swatch.x + PX(12), box_middle(swatch) - PX(5), PX(10), PX(10)},
                  by_class ? colour_of_name(CLASS_NAMES[i]) : length_colour(canvas->theme, (enum length)i));
    }
}

static void draw_status(const struct frame *frame, const struct canvas *canvas) {
    struct draw_list *list = canvas->list;
    struct box bar = frame->status;
    if (!bar.height) return;
    draw_rect(list, bar, canvas->theme->panel);
    draw_rect(list, (struct box){bar.x, bar.y, bar.width, 1}, canvas->theme->rule);
    bar = box_inset(bar, PX(14), 0);
    int64_t warnings = (int64_t)document_warning_count(frame->document);
    struct label count = warnings ? label_printf("%s warning%s", format_count(warnings).text, plural(warnings))
                                  : label_printf(has_error(frame) ? "error" : "no warnings");
    struct box button = box_cut_right(&bar, draw_measure(list, FONT_BODY, count.text));
    bool hovered = canvas_hotspot(canvas, button, ACTION_WARNINGS, 0);
    draw_text(list, button, FONT_BODY, ALIGN_RIGHT,
              warnings || has_error(frame) ? canvas->theme->warning
              : hovered                    ? canvas->theme->text
                                           : canvas->theme->dim,
              count.text);
    draw_legend(frame, canvas, &bar);
    char place[300] = "", text[READOUT_BYTES];
    describe_view(frame, place, sizeof place);
    uint32_t colour = compose_status(frame, canvas, text);
    int needed = colour == canvas->theme->text ? draw_measure(list, FONT_BODY, text) : 0;
    if (needed + draw_measure(list, FONT_BODY, place) < bar.width)
        bar.width -= draw_text(list, bar, FONT_BODY, ALIGN_RIGHT, canvas->theme->dim, place);
    bar.width -= PX(20);
    draw_text(list, bar, FONT_BODY, ALIGN_LEFT, colour, text);
}

/* NULL if there is a chart. */
static const char *why_no_chart(const struct document *document) {
    const struct trace *trace = document->shown;
    if (*document->failure.text) return document->failure.text;
    if (!trace)
        return document->loading ? "Waiting for the first rows…"
                                 : "Drop a trace, or the folder of a run, on this window.";
    if (trace->timeless) return trace->timeless;
    return trace->count || message_count(trace) || trace->extent_ns ? NULL : "There are no intervals to show.";
}

static void draw_placeholder(const struct frame *frame, const struct canvas *canvas) {
    struct draw_list *list = canvas->list;
    const char *text = why_no_chart(frame->document);
    if (!text) return;
    struct box box = frame->timeline->layout.chart;
    box = box_inset(box, max_int(box.width - PX(640), 0) / 2, box.height / 3);
    if (*frame->document->failure.text)
        draw_text(list, box_cut_top(&box, PX(30)), FONT_BOLD, ALIGN_LEFT,
                  has_error(frame) ? canvas->theme->warning : canvas->theme->text,
                  has_error(frame) ? "This cannot be shown" : "Waiting for the run to write");
    box.height += frame->timeline->layout.chart.height / 3;
    box_cut_top(&box, draw_paragraph(list, box, FONT_BODY, canvas->theme->text, text) + PX(10));
    if (has_error(frame))
        draw_paragraph(list, box, FONT_BODY, canvas->theme->dim,
                       "Drop another file on the window, press R to try again, or Q to quit.");
}

void frame_draw(const struct frame *frame, const struct canvas *canvas) {
    draw_placeholder(frame, canvas);
    if (frame->title.height) draw_title(frame, canvas);
    if (frame->toolbar.height) toolbar_draw(frame, canvas);
    draw_status(frame, canvas);
}
