/* intervals.c - the two long tables: every interval, and every bucket. */
#include "base/units.h"
#include "model/intervals/arguments.h"
#include "model/intervals/listing.h"
#include "report/reports.h"

/* An interval's args, as v_members wants them or else as one text. */
struct gathering {
    struct report *report;
    char_vec texts;
};

static void gather_argument(void *context, struct argument argument) {
    struct gathering *gathering = context;
    char_vec *texts = &gathering->texts;
    bool members = gathering->report->form == FORM_JSON;
    gathering->report->failed |= !((members || !texts->count || vec_append(texts, "; ", 2)) &&
                                   vec_append(texts, argument.name, strlen(argument.name) + members) &&
                                   vec_push(texts, (char)(!members           ? '='
                                                          : argument.literal ? ' '
                                                                             : '"')) &&
                                   vec_append(texts, argument.value, strlen(argument.value) + members));
}

static struct value arguments_of(struct gathering *gathering, const struct trace *trace,
                                 const struct item *item) {
    gathering->texts.count = 0;
    arguments_visit(trace, item, gather_argument, gathering);
    if (gathering->report->failed) return v_none();
    if (gathering->report->form == FORM_JSON) return v_members(&gathering->texts);
    gathering->report->failed |= !vec_push(&gathering->texts, '\0');
    return gathering->report->failed ? v_none() : v_text(gathering->texts.at);
}

void report_list(struct report *report, const struct trace *trace, struct span range,
                 const bool_vec *hidden_kinds, const struct conditions *conditions, bool with_args) {
    static const struct field FIELDS[] = {{NULL, "start (ms)"}, {NULL, "end (ms)"}, {NULL, "duration"},
                                          {"lane", "lane"},     {"kind", "kind"},   {"start_ns", NULL},
                                          {"end_ns", NULL},     {"args", "args"}};
    struct listing listing;
    struct gathering gathering = {.report = report};
    struct criteria criteria = criteria_of_shown(hidden_kinds, conditions_least_ns(conditions));
    report->failed |= !listing_search(&listing, trace, range, hidden_kinds->count ? &criteria : NULL);
    report_table_begin(report, "intervals", "", FIELDS, COUNT_OF(FIELDS) - !with_args);
    for (struct item item; !ferror(report->out) && listing_next(&listing, &item);) {
        if (!conditions_met(conditions, trace, &item)) continue;
        struct value start = v_moment(item.span.start_ns), end = v_moment(item.span.end_ns);
        report_row(report, (struct value[]){start, end, v_duration(span_ns(item.span)),
                                            v_text(trace->lanes.at[item.lane].title),
                                            v_text(trace->kinds.at[item.kind].name), start, end,
                                            with_args ? arguments_of(&gathering, trace, &item) : v_none()});
    }
    report_table_end(report);
    listing_end(&listing);
    vec_free(&gathering.texts);
}

struct bucket_rows {
    struct report *report;
    const struct buckets *buckets;
    const char *lane;
};

static void write_bucket(void *context, int64_t bucket, const struct bucket_part *parts, size_t count) {
    const struct bucket_rows *rows = context;
    const struct buckets *buckets = rows->buckets;
    struct span span = grid_bucket(buckets->grid, bucket);
    for (size_t i = 0; i < count && !ferror(rows->report->out); i++)
        report_row(rows->report,
                   (struct value[]){v_text(rows->lane), v_number(bucket), v_moment(span.start_ns),
                                    v_text(buckets->keys ? CLASS_NAMES[parts[i].key]
                                                         : buckets->trace->kinds.at[parts[i].key].name),
                                    v_duration(parts[i].ns),
                                    v_percent((double)parts[i].ns / (double)span_ns(span), 1)});
}

void report_buckets(struct report *report, const struct trace *trace, struct grid grid, bool by_class) {
    static const struct field FIELDS[] = {{"lane", "lane"}, {"bucket", "bucket"}, {NULL, "start (ms)"},
                                          {"kind", "kind"}, {"ns", "time"},       {NULL, "share"}};
    uint32_t *keys = by_class ? keys_by_class(trace) : NULL;
    struct bucket_rows rows = {.report = report};
    struct buckets buckets = {
        .trace = trace, .grid = grid, .visit = write_bucket, .context = &rows, .keys = keys};
    rows.buckets = &buckets;
    report->failed |= by_class && !keys;
    report_say(report, "%s: %s buckets of %s", trace->about.title, format_count(grid_count(grid)).text,
               format_exact(grid.bucket_ns).text);
    report_value(report, "bucket_ns", NULL, v_duration(grid.bucket_ns));
    report_value(report, "bucket_count", NULL, v_count(grid_count(grid)));
    report_value(report, "from_ns", NULL, v_moment(grid.range.start_ns));
    report_value(report, "to_ns", NULL, v_moment(grid.range.end_ns));
    REPORT_TABLE(report, "cells", "", FIELDS);
    vec_each (id, &trace->lane_order) {
        rows.lane = trace->lanes.at[*id].title;
        report->failed = report->failed || !buckets_visit_lane(&buckets, *id);
    }
    report_table_end(report);
    buckets_free(&buckets);
    free(keys);
}
