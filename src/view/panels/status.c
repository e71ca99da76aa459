#include "view/panels/status.h"

#include <math.h>

#include "base/text.h"
#include "view/document/readout.h"
#include "view/panels/legend.h"

static void describe_stretch(const struct timeline *timeline, const char *words, char *text, size_t size) {
    struct span span = span_clip(timeline->viewport.span, (struct span){0, INT64_MAX});
    int64_t step_ns = timeline_resolution_ns(timeline), extent_ns = timeline_trace(timeline)->extent_ns;
    while (step_ns <= span_ns(span) / 10000)
        step_ns *= 10;
    if (span.end_ns > extent_ns && span.start_ns < extent_ns) span.end_ns = extent_ns;
    text_append(text, size, "%s %s to %s" DOT, words, format_time(span.start_ns, span.end_ns, step_ns).text,
                format_time(span.end_ns, span.end_ns, step_ns).text);
}

/* Of two runs, the upper comes first. */
static void describe_stretches(const struct timeline *timeline, char *text, size_t size) {
    if (!timeline->other || !timeline_trace(timeline->other)) {
        describe_stretch(timeline, "view", text, size);
        return;
    }
    const struct timeline *own = timeline->document->is_old ? timeline->other : timeline;
    bool simulated = own->other->document->is_simulated;
    describe_stretch(simulated ? own : own->other, simulated ? "recorded" : "old", text, size);
    describe_stretch(simulated ? own->other : own, simulated ? "simulated" : "new", text, size);
}

static void describe_view(const struct frame *frame, enum purpose purpose, char *text, size_t size) {
    const struct trace *trace = frame->document->shown;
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
    if (frame->timeline->folds_idle && !frame->timeline->viewport.folds.count)
        text_append(text, size,
                    document_answer(frame->document, TOPIC_IDLE) ? "no long idle time to fold" DOT
                                                                 : "finding idle time…" DOT);
    if (profile)
        text_append(text, size, "accumulated %s, not a timeline" DOT,
                    profile->metrics.at[profile->metric].wall_clock
                        ? "time"
                        : profile->metrics.at[profile->metric].name);
    else if (purpose == FOR_WINDOW)
        describe_stretches(frame->timeline, text, size);
}

/* The readout, or else the most pressing thing there is to say. Returns its colour. */
static uint32_t compose_status(const struct frame *frame, const struct canvas *canvas,
                               char text[READOUT_BYTES]) {
    const struct trace *trace = frame->document->shown;
    const struct answer *answer = document_current_answer(frame->document, TOPIC_VIEW);
    *text = '\0';
    if (*frame->notice) return snprintf(text, READOUT_BYTES, "%s", frame->notice), canvas->theme->text;
    if (!trace) return 0;
    readout_of_selection(frame->document, text);
    if (span_exists(frame->document->range)) {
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
    else if (frame->calls->open)
        snprintf(
            text, READOUT_BYTES,
            "Click a call to widen it; Backspace goes up. Select a range or hide lanes to narrow the tree.");
    else
        snprintf(text, READOUT_BYTES, "%s a bar to read it out. The Findings tab says what to fix.",
                 frame->motion ? "Point at" : "Click");
    return document_warning_count(frame->document) ? canvas->theme->warning : canvas->theme->dim;
}

static void draw_footnote(const struct frame *frame, const struct canvas *canvas) {
    struct draw_list *list = canvas->list;
    char text[1400] = "";
    describe_view(frame, FOR_FIGURE, text, sizeof text);
    size_t warnings = document_warning_count(frame->document);
    if (warnings)
        text_append(text, sizeof text, "%zu warning%s: %s" DOT, warnings, plural((int64_t)warnings),
                    document_remark(frame->document, 0).text);
    if (*text) text[strlen(text) - min_size(strlen(text), strlen(DOT))] = '\0';
    draw_text(list, box_inset(frame->status, PX(14), 0), FONT_SMALL, ALIGN_LEFT,
              warnings ? canvas->theme->warning : canvas->theme->dim, text);
}

static void draw_note_box(const struct frame *frame, const struct canvas *canvas, struct box bar) {
    struct draw_list *list = canvas->list;
    bar.width -= draw_text(list, bar, FONT_BODY, ALIGN_RIGHT, canvas->theme->dim,
                           "Enter keeps it; an empty one is removed") +
                 PX(12);
    text_box_draw(frame->note, canvas, text_box_draw_frame(canvas, box_inset(bar, 0, PX(3)), true), true,
                  "a name or a note for this stretch");
}

void status_draw(const struct frame *frame, const struct canvas *canvas) {
    struct draw_list *list = canvas->list;
    struct box bar = frame->status;
    if (!bar.height) return;
    if (canvas->purpose == FOR_FIGURE) {
        draw_footnote(frame, canvas);
        return;
    }
    draw_rect(list, bar, canvas->theme->panel);
    draw_rect(list, (struct box){bar.x, bar.y, bar.width, 1}, canvas->theme->rule);
    bar = box_inset(bar, PX(14), 0);
    if (frame->note) {
        draw_note_box(frame, canvas, bar);
        return;
    }
    int64_t warnings = (int64_t)document_warning_count(frame->document);
    struct label count = warnings ? label_printf("%s warning%s", format_count(warnings).text, plural(warnings))
                                  : label_printf(frame_has_error(frame) ? "error" : "no warnings");
    struct box button = box_cut_right(&bar, draw_measure(list, FONT_BODY, count.text));
    bool hovered = canvas_hotspot(canvas, button, ACTION_WARNINGS, 0);
    draw_text(list, button, FONT_BODY, ALIGN_RIGHT,
              warnings || frame_has_error(frame) ? canvas->theme->warning
              : hovered                          ? canvas->theme->text
                                                 : canvas->theme->dim,
              count.text);
    if (!frame->calls->open) legend_draw_in_bar(frame->document->colouring, canvas, &bar);
    char place[400] = "", text[READOUT_BYTES];
    describe_view(frame, FOR_WINDOW, place, sizeof place);
    uint32_t colour = compose_status(frame, canvas, text);
    int needed = colour == canvas->theme->text ? draw_measure(list, FONT_BODY, text) : 0;
    if (needed + draw_measure(list, FONT_BODY, place) < bar.width)
        bar.width -= draw_text(list, bar, FONT_BODY, ALIGN_RIGHT, canvas->theme->dim, place);
    bar.width -= PX(20);
    draw_text(list, bar, FONT_BODY, ALIGN_LEFT, colour, text);
}
