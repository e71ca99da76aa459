#include "view/panels/frame.h"

#include "base/text.h"

void button_draw(const struct canvas *canvas, struct box *bar, enum align end, const char *label,
                 enum action action, bool lit) {
    struct draw_list *list = canvas->list;
    int width = draw_measure(list, FONT_BODY, label) + PX(18);
    if (width > bar->width) return;
    struct box box = box_inset((end == ALIGN_LEFT ? box_cut_left : box_cut_right)(bar, width), PX(1), PX(3));
    bool hovered = canvas_hotspot(canvas, box, action, 0);
    if (hovered || lit)
        draw_rect(list, box,
                  lit ? colour_mix(canvas->theme->raised, canvas->theme->accent, 0.25F)
                      : canvas->theme->raised);
    draw_text(list, box, FONT_BODY, ALIGN_CENTRE, hovered || lit ? canvas->theme->text : canvas->theme->dim,
              label);
}

static void draw_search(const struct frame *frame, const struct canvas *canvas, struct box box) {
    struct draw_list *list = canvas->list;
    const struct theme *theme = canvas->theme;
    const struct trace *matches = document_matches(frame->document);
    canvas_hotspot(canvas, box, ACTION_SEARCH, 0);
    box = text_box_draw_frame(canvas, box, frame->search);
    if (*frame->document->highlight.search.text && document_highlights(frame->document)) {
        bool costly = matches && document_answer(frame->document, TOPIC_MATCHES)->hits.too_costly;
        const struct hits *first = document_hits_so_far(frame->document);
        struct label hits =
            costly    ? label_printf("too costly")
            : matches ? label_printf("%s hit%s", format_count(matches->count).text, plural(matches->count))
            : first && first->trace->count
                ? label_printf("%s hits so far…", format_count(first->trace->count).text)
                : label_printf("…");
        box.width -=
            draw_text(list, box, FONT_SMALL, ALIGN_RIGHT,
                      costly || (matches && !matches->count) ? theme->warning : theme->dim, hits.text) +
            PX(8);
    }
    const char *text = frame->document->highlight.search.text;
    if (frame->search)
        text_box_draw(frame->search, canvas, box, true, "name  >5ms  key=value  subtype:x");
    else
        draw_text(list, box, FONT_BODY, ALIGN_LEFT, *text ? theme->text : theme->dim,
                  *text ? text : "/  search, or SELECT …");
}

static void draw_title(const struct frame *frame, const struct canvas *canvas) {
    struct draw_list *list = canvas->list;
    const struct trace *trace = frame->document->shown;
    struct box bar = frame->title;
    if (canvas->purpose == FOR_WINDOW) draw_rect(list, bar, canvas->theme->panel);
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
        button_draw(canvas, &bar, ALIGN_RIGHT, "?  Help", ACTION_HELP, false);
        if (bar.width > PX(480)) {
            button_draw(canvas, &bar, ALIGN_RIGHT, "Share", ACTION_SHARE, false);
            button_draw(canvas, &bar, ALIGN_RIGHT, "Open", ACTION_OPEN, false);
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

/* NULL if there is a chart. */
static const char *why_no_chart(const struct document *document) {
    const struct trace *trace = document->shown;
    if (*document->failure.text) return document->failure.text;
    if (!trace)
        return document->loading
                   ? "Waiting for the first rows…"
                   : "Press Ctrl+O to open a trace, or drop one on this window. `laneview record -- COMMAND` makes one.";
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
                  frame_has_error(frame) ? canvas->theme->warning : canvas->theme->text,
                  frame_has_error(frame) ? "This cannot be shown" : "Waiting for the run to write");
    box.height += frame->timeline->layout.chart.height / 3;
    box_cut_top(&box, draw_paragraph(list, box, FONT_BODY, canvas->theme->text, text) + PX(10));
    if (frame_has_error(frame))
        draw_paragraph(list, box, FONT_BODY, canvas->theme->dim,
                       "Press Ctrl+O to open another file, R to try again, or Q to quit.");
}

void frame_draw(const struct frame *frame, const struct canvas *canvas) {
    draw_placeholder(frame, canvas);
    if (frame->title.height) draw_title(frame, canvas);
}
