#include "view/document/query_result.h"

#include "query/query.h"

struct sorted_target {
    int64_t key;
    const struct row_target *target;
};

static bool gather_spans(struct query_result *result) {
    VEC(struct sorted_target) rows = {0};
    bool ok = true;
    vec_each (target, &result->table.places)
        ok = ok && (target->type != TARGET_SPAN ||
                    vec_push(&rows, (struct sorted_target){target->span.start_ns, target}));
    ok = ok && sort_pairs(rows.at, rows.count);
    vec_each (row, &rows)
        row->key = row->target->id;
    ok = ok && sort_pairs(rows.at, rows.count);
    for (size_t i = 0; ok && i < rows.count; i++) {
        const struct row_target *target = rows.at[i].target;
        if (i && vec_last(&result->lanes) == target->id &&
            target->span.start_ns <= vec_last(&result->spans).end_ns)
            vec_last(&result->spans) = span_union(vec_last(&result->spans), target->span);
        else
            ok = vec_push(&result->spans, target->span) && vec_push(&result->lanes, target->id);
    }
    vec_free(&rows);
    return ok;
}

struct query_result *query_result_create(struct query_input input, const char *sql, struct tabulation *table) {
    struct query query = {input};
    struct report report = {.form = FORM_TABLE, .csv_table = "rows", .table = table};
    struct error error;
    if (!query_prepare(&query, sql, &error) || !query_report(&query, &report, &error)) {
        table->order.count = table->places.count = 0;
        report_say(&report, "%s", error.text);
    }
    query_close(&query);
    struct query_result *result = report.failed || cancelled(input.cancel) ? NULL : allocate(1, sizeof *result);
    if (!result) return NULL;
    result->references = 1;
    tabulation_move(&result->table, table);
    if (gather_spans(result)) return result;
    query_result_release(result);
    return NULL;
}

struct query_result *query_result_retain(struct query_result *result) {
    if (result) result->references++;
    return result;
}

void query_result_release(struct query_result *result) {
    if (!result || --result->references) return;
    tabulation_free(&result->table);
    vec_free(&result->spans);
    vec_free(&result->lanes);
    free(result);
}

bool query_result_span_after(const struct query_result *result, uint32_t lane, int64_t time_ns,
                             struct span *span) {
    size_t index = FIRST_WHERE(i, 0, result->spans.count,
                               result->lanes.at[i] != lane ? result->lanes.at[i] > lane
                                                           : result->spans.at[i].end_ns >= time_ns);
    if (index == result->spans.count || result->lanes.at[index] != lane) return false;
    *span = result->spans.at[index];
    return true;
}
