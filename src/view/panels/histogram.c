#include "view/panels/histogram.h"

#include <stdio.h>

enum { DURATION_PX = 70 };

void histogram_draw_bins(const struct document *document, const struct canvas *canvas, struct box box,
                         const struct answer *answer, int64_t marked_ns) {
    struct draw_list *list = canvas->list;
    const struct histogram *histogram = &answer->histogram;
    uint32_t colour = document_tint(document, canvas->theme, answer->question.kind);
    int marked = marked_ns > 0 ? 64 - __builtin_clzll((uint64_t)marked_ns) : (int)marked_ns;
    int first = 0, last = HISTOGRAM_BINS - 2;
    int64_t most = 1;
    while (first < last && !histogram->bins[first])
        first++;
    while (last > first && !histogram->bins[last])
        last--;
    for (int bin = first; bin <= last; bin++)
        most = max64(most, histogram->bins[bin]);
    struct box axis = box_cut_bottom(&box, PX(18));
    draw_text(list, axis, FONT_SMALL, ALIGN_LEFT, canvas->theme->dim,
              document_amount(document, first ? INT64_C(1) << (first - 1) : 0).text);
    draw_text(list, axis, FONT_SMALL, ALIGN_CENTRE, canvas->theme->faint, "log scale");
    draw_text(list, axis, FONT_SMALL, ALIGN_RIGHT, canvas->theme->dim,
              document_amount(document, INT64_C(1) << last).text);
    for (int bin = first; bin <= last; bin++) {
        struct box bar = box_cut_left(&box, box.width / (last - bin + 1));
        bar.width -= PX(2);
        bar = box_cut_bottom(
            &bar, histogram->bins[bin] ? max_int((int)(bar.height * histogram->bins[bin] / most), PX(2)) : 0);
        draw_rect(list, bar, colour);
        if (bin == marked) draw_frame(list, bar, PX(2), canvas->theme->text);
    }
}

static void draw_gain(const struct document *document, const struct canvas *canvas, struct box box) {
    const struct answer *answer = document_current_answer(document, TOPIC_GAIN);
    char text[200] = "Twice as fast: working it out…";
    if (kind_meaning(document->source, document->highlight.search.kind).class == CLASS_WAIT)
        snprintf(text, sizeof text, "A wait ends sooner only if its cause does");
    else if (answer)
        snprintf(text, sizeof text, "Twice as fast, it gains %s (%s)", format_duration(answer->gain_ns).text,
                 format_percent((double)answer->gain_ns / (double)span_ns(answer->question.range)).text);
    draw_text(canvas->list, box, FONT_SMALL, ALIGN_LEFT, answer ? canvas->theme->text : canvas->theme->dim,
              text);
}

void histogram_draw(const struct document *document, const struct canvas *canvas, struct box box) {
    struct draw_list *list = canvas->list;
    const struct answer *answer = document_answer(document, TOPIC_HISTOGRAM);
    draw_rect(list, box_cut_top(&box, 1), canvas->theme->rule);
    draw_text(list, box_cut_top(&box, PX(30)), FONT_BOLD, ALIGN_LEFT, canvas->theme->text,
              document->shown->kinds.at[document->highlight.search.kind].name);
    if (!answer || answer->question.kind != document->highlight.search.kind) return;
    if (!document->profile) draw_gain(document, canvas, box_cut_top(&box, PX(20)));
    histogram_draw_bins(document, canvas, box_cut_top(&box, PX(76)), answer, -1);
    draw_text(list, box_cut_top(&box, PX(24)), FONT_SMALL, ALIGN_LEFT, canvas->theme->dim,
              span_exists(document->range) ? "longest in the range" : "longest in the run");
    for (uint32_t i = 0; i < answer->histogram.longest_count && box.height >= PX(20); i++) {
        const struct item *item = &answer->histogram.longest[i];
        struct box row = box_cut_top(&box, PX(20));
        if (canvas_hotspot(canvas, row, ACTION_CLICK_LONGEST, i))
            draw_rect(list, box_inset(row, -PX(8), 0), canvas->theme->raised);
        draw_text(list, box_cut_right(&row, PX(DURATION_PX)), FONT_SMALL, ALIGN_RIGHT, canvas->theme->text,
                  document_amount(document, span_ns(item->span)).text);
        draw_text(list, row, FONT_SMALL, ALIGN_LEFT, canvas->theme->text,
                  document->shown->lanes.at[item->lane].title);
    }
}
