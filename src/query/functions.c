#include "query/functions.h"

#include <math.h>

#include "base/pattern.h"
#include "base/sort.h"

/* False for NULL, which aggregates pass over; and, with an error, for anything else that is no number. */
static bool are_numbers(sqlite3_context *call, int count, sqlite3_value **values) {
    for (int i = 0; i < count; i++) {
        int type = sqlite3_value_numeric_type(values[i]);
        if (type == SQLITE_TEXT || type == SQLITE_BLOB)
            sqlite3_result_error(call, "median, percentile, overlap_ns and union_ns take numbers, and no text",
                                 -1);
        if (type != SQLITE_INTEGER && type != SQLITE_FLOAT) return false;
    }
    return true;
}

struct distribution {
    VEC(double) values;
    double percent;
};

static void add_to_distribution(sqlite3_context *call, int count, sqlite3_value **values) {
    if (!are_numbers(call, count, values)) return;
    struct distribution *all = sqlite3_aggregate_context(call, sizeof *all);
    double percent = count > 1 ? sqlite3_value_double(values[1]) : 50;
    if (!all || !vec_push(&all->values, sqlite3_value_double(*values)))
        sqlite3_result_error_nomem(call);
    else if (percent < 0 || percent > 100 || (all->values.count > 1 && percent != all->percent))
        sqlite3_result_error(call, "percentile's second argument must be one number from 0 to 100", -1);
    else
        all->percent = percent;
}

/* Hoare's selection: moves the value of that rank to its place, with none greater before it. False if
 * cancelled. */
static bool select_rank(double *values, int64_t count, int64_t rank, const atomic_bool *cancel) {
    uint64_t dice = 1;
    for (int64_t low = 0, high = count - 1; low < high && !cancelled(cancel);) {
        dice = dice * UINT64_C(6364136223846793005) + 1;
        double pivot = values[low + (int64_t)((dice >> 16) % (uint64_t)(high - low + 1))];
        int64_t left = low, right = high;
        while (left <= right) {
            while (values[left] < pivot)
                left++;
            while (values[right] > pivot)
                right--;
            if (left > right) break;
            double held = values[left];
            values[left++] = values[right];
            values[right--] = held;
        }
        if (right < rank) low = left;
        if (left > rank) high = right;
    }
    return !cancelled(cancel);
}

/* Between two values it is linear, as in NumPy and R. */
static void give_percentile(sqlite3_context *call) {
    struct distribution *all = sqlite3_aggregate_context(call, 0);
    if (!all || !all->values.count) return;
    double rank = all->percent / 100 * (double)(all->values.count - 1), *values = all->values.at,
           above = INFINITY;
    size_t below = (size_t)rank;
    bool found = select_rank(values, (int64_t)all->values.count, (int64_t)below, sqlite3_user_data(call));
    for (size_t i = below + 1; found && i < all->values.count; i++)
        above = fmin(above, values[i]);
    sqlite3_result_double(call, rank > (double)below
                                    ? values[below] + (above - values[below]) * (rank - (double)below)
                                    : values[below]);
    vec_free(&all->values);
}

/* Within limits at which no length overflows. */
static struct span span_of(sqlite3_value **ends) {
    return span_clip((struct span){sqlite3_value_int64(ends[0]), sqlite3_value_int64(ends[1])},
                     (struct span){INT64_MIN / 2, INT64_MAX / 2});
}

static void give_overlap(sqlite3_context *call, int count, sqlite3_value **values) {
    if (!are_numbers(call, count, values)) return;
    struct span one = span_of(values), other = span_of(values + 2);
    sqlite3_result_int64(call, max64(min64(one.end_ns, other.end_ns) - max64(one.start_ns, other.start_ns), 0));
}

static bool join_spans(span_vec *spans) {
    size_t kept = 0;
    if (!sort_pairs(spans->at, spans->count)) return false;
    vec_each (span, spans)
        if (kept && span->start_ns <= spans->at[kept - 1].end_ns)
            spans->at[kept - 1] = span_union(spans->at[kept - 1], *span);
        else
            spans->at[kept++] = *span;
    spans->count = kept;
    return true;
}

/* Spans are joined whenever their room is full, so that memory follows the union's parts. */
static void add_to_union(sqlite3_context *call, int count, sqlite3_value **values) {
    if (!are_numbers(call, count, values) || span_ns(span_of(values)) <= 0) return;
    span_vec *spans = sqlite3_aggregate_context(call, sizeof *spans);
    if (!spans ||
        (spans->count == spans->capacity && !(join_spans(spans) && vec_reserve(spans, 2 * spans->count))) ||
        !vec_push(spans, span_of(values)))
        sqlite3_result_error_nomem(call);
}

static void give_union(sqlite3_context *call) {
    span_vec none = {0}, *spans = sqlite3_aggregate_context(call, 0);
    if (!spans) spans = &none;
    int64_t sum_ns = 0;
    bool joined = join_spans(spans);
    vec_each (span, spans)
        sum_ns = sum64(sum_ns, span_ns(*span));
    if (joined)
        sqlite3_result_int64(call, sum_ns);
    else
        sqlite3_result_error_nomem(call);
    vec_free(spans);
}

static void drop_pattern(void *pattern) {
    pattern_free(pattern);
}

static void give_match(sqlite3_context *call, int count, sqlite3_value **values) {
    (void)count;
    const char *expression = (const char *)sqlite3_value_text(values[0]),
               *text = (const char *)sqlite3_value_text(values[1]);
    if (!expression || !text) return;
    struct error error;
    struct pattern *known = sqlite3_get_auxdata(call, 0),
                   *pattern = known ? known : pattern_create_watched(expression, 0, sqlite3_user_data(call));
    if (!pattern) error_set(&error, "%s is no regular expression", expression);
    if (pattern) sqlite3_result_int(call, pattern_matches(pattern, text));
    if (!pattern || !pattern_check(pattern, &error)) sqlite3_result_error(call, error.text, -1);
    if (pattern && !known) sqlite3_set_auxdata(call, 0, pattern, drop_pattern);
}

int sql_functions_add(sqlite3 *database, const atomic_bool *cancel) {
    static const struct {
        const char *name;
        int arguments;
        void (*give)(sqlite3_context *, int, sqlite3_value **),
            (*add)(sqlite3_context *, int, sqlite3_value **), (*finish)(sqlite3_context *);
    } FUNCTIONS[] = {{"median", 1, NULL, add_to_distribution, give_percentile},
                     {"percentile", 2, NULL, add_to_distribution, give_percentile},
                     {"overlap_ns", 4, give_overlap},
                     {"union_ns", 2, NULL, add_to_union, give_union},
                     {"regexp", 2, give_match}};
    int code = SQLITE_OK;
    for (size_t i = 0; !code && i < COUNT_OF(FUNCTIONS); i++)
        code = sqlite3_create_function(database, FUNCTIONS[i].name, FUNCTIONS[i].arguments,
                                       SQLITE_UTF8 | SQLITE_DETERMINISTIC, (void *)cancel, FUNCTIONS[i].give,
                                       FUNCTIONS[i].add, FUNCTIONS[i].finish);
    return code;
}
