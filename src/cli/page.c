#include "cli/page.h"

#include "analysis/causes/wording.h"
#include "analysis/headline.h"
#include "base/assets.h"
#include "base/text.h"
#include "base/units.h"
#include "draw/paint.h"
#include "view/figures/differences.h"
#include "view/timeline/navigate.h"
#include "view/view.h"

enum { PICTURE_WIDTH = 1180 };

struct page {
    struct report report;
    struct view view;
    struct fonts *fonts;
    struct draw_list list;
    int pictures;
};

static void write_list(struct page *page) {
    page->report.failed |= page->list.failed || !paint_svg(&page->list, page->report.out, page->pictures++);
}

static void write_picture(struct page *page) {
    view_compose(&page->view, &page->list);
    write_list(page);
}

static void write_warnings(struct report *report, const struct about *about) {
    fputs("<div class=\"warnings\">", report->out);
    vec_each (warning, &about->warnings)
        report_say(report, "Warning: %s", *warning);
    fputs("</div>\n", report->out);
}

static void write_cause(struct page *page, const struct diagnosis *diagnosis, uint32_t index) {
    FILE *out = page->report.out;
    const struct cause *cause = &diagnosis->causes.at[index];
    char heading[400];
    cause_heading(cause, diagnosis, heading, sizeof heading);
    fprintf(out, "<section>\n<h2>%u. ", index + 1);
    text_print_xml(out, heading);
    fprintf(out, "</h2>\n<div class=\"gauge\"><div style=\"width:%s\"></div></div>\n",
            format_percent(diagnosis_share(diagnosis, cause->gain.ns)).text);
    report_say(&page->report, "%s", cause->text);
    show_cause(&page->view.timeline, &page->view.document, cause);
    write_picture(page);
    vec_each (finding, &diagnosis->findings.list)
        if (finding->cause == index) report_say(&page->report, "Symptom: %s", finding->text);
    fputs("</section>\n", out);
}

static void write_body(struct page *page, const struct trace *trace, const struct totals *totals,
                       const struct diagnosis *diagnosis) {
    struct report *report = &page->report;
    char text[2000];
    trace_headline(trace, ", ", text, sizeof text);
    report_say(report, "%s", text);
    diagnosis_summary(diagnosis, text, sizeof text);
    report_say(report, "%s", text);
    *text = '\0';
    diagnosis_tell_path(diagnosis, text, sizeof text);
    for (size_t i = 0; i < diagnosis->hot_spots.count; i++) {
        text_append(text, sizeof text, i ? "; " : " Twice as fast, these would gain most: ");
        subject_tell(diagnosis->hot_spots.at[i].subject, text, sizeof text);
        text_append(text, sizeof text, ", %s%s", format_rounded(diagnosis->hot_spots.at[i].gain_ns).text,
                    i + 1 < diagnosis->hot_spots.count ? "" : ".");
    }
    report_say(report, "%s", text);
    write_warnings(report, &trace->about);
    write_picture(page);
    for (uint32_t i = 0; i < diagnosis->causes.count; i++)
        write_cause(page, diagnosis, i);
    vec_each (finding, &diagnosis->findings.list)
        if (finding->cause == NO_ID)
            report_say(report, "Off the critical path, or too small to be a cause: %s", finding->text);
    report_kinds(report, trace, totals);
}

static int height_of(const struct trace *trace) {
    int64_t rows = 0;
    vec_each (id, &trace->lane_order)
        if (!trace->groups.at[trace->lanes.at[*id].group].collapsed)
            rows += max64((int64_t)trace->lanes.at[*id].row_count, 1);
    return (int)clamp64(130 + 20 * rows + 24 * (int64_t)trace->group_order.count, 270, 590);
}

static bool begin_page(struct page *page, FILE *out, const char *words, const char *title, int height) {
    *page = (struct page){.report = {.out = out, .form = FORM_HTML}, .fonts = fonts_create()};
    if (!page->fonts) return false;
    page->list.measurer = fonts_measurer(page->fonts);
    view_init(&page->view, &LIGHT_THEME, FOR_FIGURE, PICTURE_WIDTH, height);
    fprintf(
        out,
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width\">\n<title>%s",
        words);
    text_print_xml(out, title);
    fprintf(out, "</title>\n<style>\n%s</style>\n</head>\n<body>\n<h1>%s", asset_report_css, words);
    text_print_xml(out, title);
    fputs("</h1>\n", out);
    return true;
}

static bool end_page(struct page *page, const struct about *about) {
    vec_each (note, &about->notes)
        report_say(&page->report, "Note: %s", *note);
    fputs("<footer>Written by laneview</footer>\n</body>\n</html>\n", page->report.out);
    view_free(&page->view);
    draw_free(&page->list);
    fonts_free(page->fonts);
    return !page->report.failed;
}

bool page_write(FILE *out, const struct totals *totals, const struct diagnosis *diagnosis) {
    const struct trace *trace = diagnosis->trace;
    struct page page;
    if (!begin_page(&page, out, "Where the time went in ", trace->about.title, height_of(trace))) return false;
    page.view.timeline.viewport.home = totals->range;
    view_open(&page.view, (struct recording){.trace = trace_retain(trace)});
    write_body(&page, trace, totals, diagnosis);
    return end_page(&page, &trace->about);
}

bool page_write_comparison(FILE *out, const struct study *study, struct recording old, struct recording new,
                           const struct about *about, struct span home) {
    enum { CHART_HEIGHT = 380 };
    struct page page;
    if (!begin_page(&page, out, "What changed in ", study->comparison.new->name,
                    height_of(old.trace) + height_of(new.trace)))
        return false;
    report_verdict(&page.report, study);
    write_warnings(&page.report, about);
    for (size_t chart = study->scaling.count > 2 ? 0 : 1; chart < 2; chart++) {
        draw_begin(&page.list, PICTURE_WIDTH, CHART_HEIGHT, 1, LIGHT_THEME.chart);
        if (chart)
            chart_changes(&page.list, &LIGHT_THEME, &study->comparison);
        else
            chart_scaling(&page.list, &LIGHT_THEME, study->scaling);
        write_list(&page);
    }
    page.view.timeline.viewport.home = home;
    view_compare(&page.view);
    view_open(&page.view, (struct recording){trace_retain(new.trace), profile_retain(new.profile)});
    view_open_against(&page.view, (struct recording){trace_retain(old.trace), profile_retain(old.profile)});
    write_picture(&page);
    report_differences(&page.report, study);
    return end_page(&page, about);
}
