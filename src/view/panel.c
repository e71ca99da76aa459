/* panel.c - the side panel: tabs of tables in a window, and the legend in a figure. */
#include "base/text.h"
#include "view/parts.h"

enum { ROW_PX = 27, LEGEND_ROW_PX = 25, TOTAL_PX = 70, COUNT_PX = 70, FINDING_TEXT_PX = 136 };

static const char *const TABS[TAB_COUNT] = {"Kinds", "Lanes", "Findings", "Messages"};
static const char *const HEADINGS[TAB_COUNT][PANEL_COLUMNS - 1] = {
    {"total", "count"}, {"busy", "count"}, {"lost", "cases"}, {"delay", "bytes"}};

static void draw_tabs(struct view *view, struct draw_list *list, struct box bar) {
    int spare = bar.width;
    for (enum tab tab = TAB_KINDS; tab < TAB_COUNT; tab++)
        spare -= draw_measure(list, FONT_BODY, TABS[tab]);
    draw_rect(list, (struct box){bar.x, box_bottom(bar) - 1, bar.width, 1}, view->theme->rule);
    for (enum tab tab = TAB_KINDS; tab < TAB_COUNT; tab++) {
        struct box box = box_cut_left(&bar, draw_measure(list, FONT_BODY, TABS[tab]) + spare / TAB_COUNT);
        bool chosen = tab == view->panel.tab, hovered = view_hotspot(view, box, ACTION_TAB, tab);
        draw_text(list, box, chosen ? FONT_BOLD : FONT_BODY, ALIGN_CENTRE,
                  chosen || hovered ? view->theme->text : view->theme->dim, TABS[tab]);
        if (chosen) draw_rect(list, box_cut_bottom(&box, PX(2)), view->theme->accent);
    }
}

static struct box cut_column(const struct draw_list *list, struct box *row, int column) {
    bool narrow = row->width < PX(230) && column == 2;
    return column ? box_cut_right(row, narrow ? 0 : PX(column == 1 ? TOTAL_PX : COUNT_PX)) : *row;
}

static void draw_headings(struct view *view, struct draw_list *list, struct box row) {
    enum tab tab = view->panel.tab;
    const char *scope = span_exists(view->range) && !view->figure ? "in the range"
                        : tab == TAB_FINDINGS                     ? "whole run"
                        : tab == TAB_MESSAGES                     ? "slowest in view"
                                                                  : "in view";
    for (int column = PANEL_COLUMNS - 1; column >= 0; column--) {
        struct box box = cut_column(list, &row, column);
        bool lit = view_hotspot(view, box, ACTION_ORDER, (uint32_t)column) ||
                   (!view->figure && column == view->panel.column[tab]);
        draw_text(list, box, FONT_SMALL, column ? ALIGN_RIGHT : ALIGN_LEFT,
                  lit ? view->theme->text : view->theme->dim,
                  !column                                                          ? scope
                  : column == 2 && tab == TAB_KINDS && view->trace->annex->profile ? "threads"
                                                                                   : HEADINGS[tab][column - 1]);
    }
}

static void draw_row(struct view *view, struct draw_list *list, struct box box, const struct panel_row *row,
                     uint32_t index, double share, bool stale) {
    const struct theme *theme = view->theme;
    struct box swatch_area = box_cut_left(&box, PX(18)),
               swatch = {swatch_area.x, box_middle(box) - PX(5), PX(10), PX(10)};
    if (view->panel.tab <= TAB_LANES) view_hotspot(view, swatch_area, ACTION_CLICK_SWATCH, index);
    if (row->hidden || row->summary)
        draw_frame(list, swatch, row->hidden ? 1 : PX(2), row->hidden ? theme->faint : row->colour);
    else
        draw_rect(list, swatch, row->colour);
    if (!row->summary && !row->hidden)
        draw_rect(list, (struct box){box.x, box_bottom(box) - PX(3), (int)(share * box.width), PX(2)},
                  row->colour);
    struct label count =
        row->values[1] < 1000000 ? format_count(row->values[1]) : format_amount((double)row->values[1]);
    if (box.width < PX(212)) count.text[0] = '\0';
    struct box second = box_cut_right(&box, *count.text ? PX(COUNT_PX) : 0),
               first = box_cut_right(&box, PX(TOTAL_PX));
    if (!row->hidden) {
        draw_text(list, second, FONT_SMALL, ALIGN_RIGHT, stale ? theme->faint : theme->dim, count.text);
        draw_text(list, first, FONT_SMALL, ALIGN_RIGHT, stale ? theme->faint : theme->text,
                  view_amount(view, row->values[0]).text);
    }
    box.width += PX(8);
    draw_text(list, box, FONT_SMALL, ALIGN_LEFT, row->hidden ? theme->faint : theme->text, row->name);
}

static void draw_rows(struct view *view, struct draw_list *list, struct box area, const struct answer *answer,
                      bool stale) {
    struct panel *panel = &view->panel;
    int count = (int)panel->rows.count, row_px = PX(view->figure ? LEGEND_ROW_PX : ROW_PX), index;
    int64_t largest = 1;
    struct panel_row row;
    panel->first = clamp_int(panel->first, 0,
                             max_int(count - (panel->tab == TAB_FINDINGS ? 1 : area.height / row_px - 1), 0));
    for (int i = 0; i < min_int(count, 4096); i++) {
        panel_describe(view, panel->rows.at[i], &row);
        if (!row.summary) largest = max64(largest, row.values[0]);
    }
    for (index = panel->first; index < count; index++) {
        const struct finding *finding =
            panel->tab == TAB_FINDINGS ? &answer->findings.list.at[panel->rows.at[index]] : NULL;
        struct box words = {area.x + PX(18), area.y + row_px + PX(3), area.width - PX(18), PX(FINDING_TEXT_PX)};
        int height =
            row_px + (finding ? draw_paragraph(list, words, FONT_SMALL, 0, finding->text) + PX(12) : 0);
        if (height + (index + 1 < count ? PX(18) : 0) > area.height) break;
        struct box box = box_cut_top(&area, height), whole = box_inset(box, -PX(8), 0);
        if (view_hotspot(view, whole, ACTION_CLICK_ROW, (uint32_t)index) || index == panel->cursor)
            draw_rect(list, whole, view->theme->raised);
        panel_describe(view, panel->rows.at[index], &row);
        draw_row(view, list, box_cut_top(&box, row_px), &row, (uint32_t)index,
                 (double)clamp64(row.values[0], 0, largest) / (double)largest, stale);
        if (!finding) continue;
        bool in_view = finding->span.end_ns > view->viewport.span.start_ns &&
                       finding->span.start_ns < view->viewport.span.end_ns;
        draw_paragraph(list, words, FONT_SMALL,
                       in_view ? colour_mix(view->theme->dim, view->theme->text, 0.5F) : view->theme->dim,
                       finding->text);
    }
    panel->visible = max_int(index - panel->first, 1);
    if (index < count)
        draw_text(list, box_cut_top(&area, PX(20)), FONT_SMALL, ALIGN_LEFT, view->theme->faint,
                  label_printf("and %s more", format_count(count - index).text).text);
}

static void draw_bins(const struct view *view, struct draw_list *list, struct box box,
                      const struct histogram *histogram, uint32_t colour) {
    int first = 0, last = HISTOGRAM_BINS - 2;
    int64_t most = 1;
    while (first < last && !histogram->bins[first])
        first++;
    while (last > first && !histogram->bins[last])
        last--;
    for (int bin = first; bin <= last; bin++)
        most = max64(most, histogram->bins[bin]);
    struct box axis = box_cut_bottom(&box, PX(18));
    draw_text(list, axis, FONT_SMALL, ALIGN_LEFT, view->theme->dim,
              view_amount(view, first ? INT64_C(1) << (first - 1) : 0).text);
    draw_text(list, axis, FONT_SMALL, ALIGN_CENTRE, view->theme->faint, "durations, log scale");
    draw_text(list, axis, FONT_SMALL, ALIGN_RIGHT, view->theme->dim,
              view_amount(view, INT64_C(1) << last).text);
    for (int bin = first; bin <= last; bin++) {
        struct box bar = box_cut_left(&box, box.width / (last - bin + 1));
        bar.width -= PX(2);
        draw_rect(list,
                  box_cut_bottom(&bar, histogram->bins[bin]
                                           ? max_int((int)(bar.height * histogram->bins[bin] / most), PX(2))
                                           : 0),
                  colour);
    }
}

static void draw_histogram(struct view *view, struct draw_list *list, struct box box) {
    const struct answer *answer = survey_answer(&view->survey, TOPIC_HISTOGRAM);
    draw_rect(list, box_cut_top(&box, 1), view->theme->rule);
    draw_text(list, box_cut_top(&box, PX(30)), FONT_BOLD, ALIGN_LEFT, view->theme->text,
              view->trace->kinds.at[view->spotlight].name);
    if (!answer || answer->question.kind != view->spotlight) return;
    draw_bins(view, list, box_cut_top(&box, PX(76)), &answer->histogram, view_colour(view, view->spotlight));
    draw_text(list, box_cut_top(&box, PX(24)), FONT_SMALL, ALIGN_LEFT, view->theme->dim,
              span_exists(view->range) ? "longest in the range" : "longest in the run");
    for (uint32_t i = 0; i < answer->histogram.longest_count && box.height >= PX(20); i++) {
        const struct item *item = &answer->histogram.longest[i];
        struct box row = box_cut_top(&box, PX(20));
        if (view_hotspot(view, row, ACTION_CLICK_LONGEST, i))
            draw_rect(list, box_inset(row, -PX(8), 0), view->theme->raised);
        draw_text(list, box_cut_right(&row, PX(TOTAL_PX)), FONT_SMALL, ALIGN_RIGHT, view->theme->text,
                  view_amount(view, span_ns(item->span)).text);
        draw_text(list, row, FONT_SMALL, ALIGN_LEFT, view->theme->text,
                  view->trace->lanes.at[item->lane].title);
    }
}

static void summarise(const struct view *view, const struct answer *answer, char *text, size_t size) {
    const struct trace *trace = view->trace;
    if (view->panel.tab == TAB_FINDINGS && trace->annex->profile) {
        const struct answer *whole = survey_answer(&view->survey, TOPIC_WHOLE);
        if (whole) balance_verdict(&whole->balance, text, size);
    } else if (!answer) {
        snprintf(text, size, "%s",
                 view->loading && view->panel.tab == TAB_FINDINGS ? "Findings follow when the load has ended."
                                                                  : "Working it out…");
    } else if (view->panel.tab == TAB_FINDINGS) {
        const struct findings *findings = &answer->findings;
        snprintf(text, size, "%s of the thread time is not useful. %s",
                 format_percent((double)findings->lost_ns / (double)findings->capacity_ns).text,
                 findings->list.count ? "Click a finding to see its worst case." : "No cause stands out.");
    } else if (view->panel.tab == TAB_MESSAGES) {
        const struct traffic *all = &answer->messages.all;
        if (!all->count)
            snprintf(text, size, "No messages here.");
        else
            snprintf(text, size, "%s message%s, %s, median delay %s", format_count(all->count).text,
                     plural(all->count), format_bytes(all->bytes).text, format_duration(all->median_ns).text);
    } else if (view->panel.tab == TAB_LANES) {
        snprintf(text, size, "utilisation %s, load balance%s %s",
                 format_percent(totals_utilisation(&answer->totals, trace)).text,
                 balance_is_by_rank(trace) ? " of ranks" : "",
                 format_percent(efficiency_of(answer->figures).load_balance).text);
    }
}

static void draw_class_legend(struct view *view, struct draw_list *list, struct box area,
                              const struct answer *answer) {
    for (enum class each = CLASS_WORK; each < CLASS_COUNT; each++) {
        struct panel_row row = {CLASS_NAMES[each], .colour = colour_of_name(CLASS_NAMES[each])};
        for (uint32_t kind = 0; kind < answer->totals.kinds.count; kind++) {
            if (view->trace->kinds.at[kind].class != each) continue;
            row.values[0] = sum64(row.values[0], answer->totals.kinds.at[kind].self_ns);
            row.values[1] += answer->totals.kinds.at[kind].by_role[ROLE_THREAD].count;
        }
        draw_row(view, list, box_cut_top(&area, PX(LEGEND_ROW_PX)), &row, 0, 0, false);
    }
}

void panel_draw(struct view *view, struct draw_list *list) {
    struct box area = view->layout.panel;
    if (!area.width) return;
    draw_rect(list, area, view->theme->panel);
    area = box_inset(area, PX(14), PX(4));
    if (!view->figure) draw_tabs(view, list, box_cut_top(&area, PX(34)));
    panel_refresh(view);
    if (!view->trace) return;
    enum topic topic = view->panel.tab == TAB_FINDINGS ? TOPIC_FINDINGS : TOPIC_VIEW;
    const struct answer *answer = survey_answer(&view->survey, topic);
    char summary[400] = "";
    summarise(view, answer, summary, sizeof summary);
    if (*summary) {
        box_cut_top(&area, PX(8));
        box_cut_top(&area, draw_paragraph(list, area, FONT_SMALL, view->theme->text, summary));
    }
    if (!answer) return;
    if (view->panel.rows.count) draw_headings(view, list, box_cut_top(&area, PX(30)));
    if (view->spotlight != NO_ID && view->panel.tab == TAB_KINDS)
        draw_histogram(view, list, box_cut_bottom(&area, min_int(PX(256), area.height * 3 / 5)));
    if (view->heat_of_classes)
        draw_class_legend(view, list, area, answer);
    else
        draw_rows(view, list, area, answer, !survey_current(&view->survey, topic) && !view->loading);
}
