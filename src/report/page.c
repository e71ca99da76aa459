#include "report/page.h"

#include "analysis/headline.h"
#include "base/assets.h"
#include "base/text.h"
#include "base/units.h"
#include "draw/paint.h"
#include "view/timeline/navigate.h"
#include "view/view.h"

enum { PICTURE_WIDTH = 1180 };

struct page {
    struct report report;
    struct view view;
    struct draw_list list;
    int pictures;
};

static void write_picture(struct page *page) {
    view_compose(&page->view, &page->list);
    page->report.failed |= page->list.failed || !paint_svg(&page->list, page->report.out, page->pictures++);
}

static void write_cause(struct page *page, const struct diagnosis *diagnosis, uint32_t index) {
    FILE *out = page->report.out;
    const struct cause *cause = &diagnosis->causes.at[index];
    int64_t elapsed_ns = span_ns(diagnosis->links->range);
    char heading[400];
    cause_heading(cause, elapsed_ns, heading, sizeof heading);
    fprintf(out, "<section>\n<h2>%u. ", index + 1);
    text_print_xml(out, heading);
    fprintf(out, "</h2>\n<div class=\"gauge\"><div style=\"width:%s\"></div></div>\n",
            format_percent((double)cause->gain_ns / (double)elapsed_ns).text);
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
    char text[1500];
    trace_headline(trace, ", ", text, sizeof text);
    report_say(report, "%s", text);
    diagnosis_summary(diagnosis, text, sizeof text);
    report_say(report, "%s", text);
    diagnosis_tell_path(diagnosis, text, sizeof text);
    report_say(report, "%s", text);
    fputs("<div class=\"warnings\">", report->out);
    vec_each (warning, &trace->about.warnings)
        report_say(report, "Warning: %s", *warning);
    fputs("</div>\n", report->out);
    write_picture(page);
    for (uint32_t i = 0; i < diagnosis->causes.count; i++)
        write_cause(page, diagnosis, i);
    vec_each (finding, &diagnosis->findings.list)
        if (finding->cause == NO_ID)
            report_say(report, "Off the critical path, or too small to be a cause: %s", finding->text);
    report_kinds(report, trace, totals);
    vec_each (note, &trace->about.notes)
        report_say(report, "Note: %s", *note);
}

bool page_write(FILE *out, const struct totals *totals, const struct diagnosis *diagnosis) {
    const struct trace *trace = diagnosis->links->trace;
    struct fonts *fonts = fonts_create();
    if (!fonts) return false;
    struct page page = {.report = {.out = out, .form = FORM_HTML}, .list.measurer = fonts_measurer(fonts)};
    int64_t rows = 0;
    vec_each (id, &trace->lane_order)
        if (!trace->groups.at[trace->lanes.at[*id].group].collapsed)
            rows += max64((int64_t)trace->lanes.at[*id].row_count, 1);
    view_init(&page.view, &LIGHT_THEME, FOR_FIGURE, PICTURE_WIDTH,
              (int)clamp64(100 + 20 * rows + 24 * (int64_t)trace->group_order.count, 240, 560));

    page.view.timeline.viewport.home = totals->range;
    view_open(&page.view, (struct recording){.trace = trace_retain(trace)});

    fputs(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width\">\n<title>",
        out);
    text_print_xml(out, trace->about.title);
    fprintf(out,
            ": where the time went</title>\n<style>\n%s</style>\n</head>\n<body>\n<h1>Where the time went in ",
            asset_report_css);
    text_print_xml(out, trace->about.title);
    fputs("</h1>\n", out);
    write_body(&page, trace, totals, diagnosis);
    fputs("<footer>Written by laneview</footer>\n</body>\n</html>\n", out);
    view_free(&page.view);
    draw_free(&page.list);
    fonts_free(fonts);
    return !page.report.failed;
}
