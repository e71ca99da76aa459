#include "unit.h"

#include <errno.h>
#include <unistd.h>

#include "base/units.h"
#include "exercise.h"
#include "model/intervals/listing.h"
#include "report/export.h"

static uint64_t generator;

void seed(uint64_t value) {
    generator = value;
}

int64_t below(int64_t limit) {
    uint64_t value = generator += UINT64_C(0x9e3779b97f4a7c15);
    value = (value ^ value >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    value = (value ^ value >> 27) * UINT64_C(0x94d049bb133111eb);
    return (int64_t)((value ^ value >> 31) % (uint64_t)limit);
}

static int64_t random_length(void) {
    return below(400) ? below(4) ? below(300) : 0 : below(8) ? below(100000) : below(INT64_C(1) << 35);
}

interval_vec random_row(size_t count, uint32_t kinds) {
    interval_vec row = {0};
    uint32_t kind = 0;
    for (int64_t now_ns = below(1000) - 500; row.count < count;) {
        struct span span = {now_ns += random_length(), 0};
        span.end_ns = now_ns += random_length();
        if (!below(20)) kind = (uint32_t)below(kinds);
        assert_true(vec_push(&row, (struct interval){span, below(5) ? kind : (uint32_t)below(kinds)}));
    }
    return row;
}

void random_tree(interval_vec *intervals, struct span span, int depth, uint32_t kinds) {
    for (int64_t now_ns = span.start_ns + 1;
         depth && (now_ns += below(span_ns(span) / 6 + 1)) < span.end_ns - 1;) {
        struct span child = {now_ns, min64(now_ns + 1 + below(span_ns(span) / 3 + 1), span.end_ns)};
        assert_true(vec_push(intervals, (struct interval){child, (uint32_t)below(kinds)}));
        random_tree(intervals, child, depth - 1, kinds);
        now_ns = child.end_ns;
    }
}

void shuffle(interval_vec *intervals) {
    for (size_t i = intervals->count; i > 1; i--) {
        struct interval *other = &intervals->at[below((int64_t)i)], kept = *other;
        *other = intervals->at[i - 1];
        intervals->at[i - 1] = kept;
    }
}

struct trace *trace_of(const interval_vec *lanes, size_t count, uint32_t kinds, uint32_t classes) {
    struct builder builder;
    assert_true(builder_init(&builder));
    for (uint32_t kind = 0; kind < kinds; kind++)
        builder_kind(&builder, label_printf("kind %u", kind).text, 20,
                     (struct meaning){.class = kind % classes});
    uint32_t group = builder_group(&builder, "all", 0, true);
    for (size_t i = 0; i < count; i++) {
        uint32_t lane = builder_lane(&builder, group, label_printf("lane %zu", i).text, 0, ROLE_THREAD, NULL);
        vec_each (interval, &lanes[i])
            builder_add(
                &builder, lane,
                (int64_t[MAX_FIELDS]){interval->span.start_ns, span_ns(interval->span), interval->kind});
    }
    struct trace *trace = builder_finish(&builder);
    builder_free(&builder);
    assert_non_null(trace);
    return trace;
}

struct trace *load_text(const char *text, struct load_options options, struct error *error) {
    return load_bytes(text, strlen(text), options, error).trace;
}

struct trace *load_path(const char *path, struct error *error) {
    struct recording recording;
    load_recording(&(struct load_options){.paths = &path, .path_count = 1}, NULL, &recording, error);
    return recording.trace;
}

char_vec read_whole(const char *path) {
    char_vec bytes = {0};
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    for (int c; (c = getc(file)) != EOF;)
        assert_true(vec_push(&bytes, (char)c));
    fclose(file);
    return bytes;
}

static void assert_same_intervals(const struct trace *a, const struct trace *b) {
    struct listing first, second;
    struct item one, other;
    assert_true(listing_start(&first, a, trace_span(a)) && listing_start(&second, b, trace_span(b)));
    while (listing_next(&first, &one)) {
        assert_true(listing_next(&second, &other) && one.lane == other.lane && one.row == other.row &&
                    one.kind == other.kind && span_equal(one.span, other.span));
        const struct schema *schema = a->lanes.at[one.lane].schema;
        for (size_t i = 0; i < schema->count; i++)
            if (column_is_text(schema->columns[i].type) && one.values[i] && other.values[i])
                assert_string_equal(trace_name(a, (uint32_t)one.values[i] - 1),
                                    trace_name(b, (uint32_t)other.values[i] - 1));
            else
                assert_true(one.values[i] == other.values[i] || schema->columns[i].type == COLUMN_MEMBERS);
    }
    assert_false(listing_next(&second, &other));
    listing_end(&first);
    listing_end(&second);
}

static char *exported(const struct trace *trace) {
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    assert_true(out && export_chrome(out, trace, trace_span(trace)) && !fclose(out));
    return text;
}

/* The export has the args, messages and counters. */
void assert_same_trace(struct trace *trace, const struct trace *expected) {
    assert_non_null(trace);
    for (size_t i = 0; i < max_size(trace->about.warnings.count, expected->about.warnings.count); i++)
        assert_string_equal(i < trace->about.warnings.count ? trace->about.warnings.at[i] : "",
                            i < expected->about.warnings.count ? expected->about.warnings.at[i] : "");
    assert_true(trace->lanes.count == expected->lanes.count && trace->kinds.count == expected->kinds.count);
    for (size_t i = 0; i < trace->kinds.count; i++)
        assert_string_equal(trace->kinds.at[i].name, expected->kinds.at[i].name);
    assert_same_intervals(trace, expected);
    char *got = exported(trace), *wanted = exported(expected);
    assert_true(!strcmp(got, wanted));
    free(got);
    free(wanted);
    trace_release(trace);
}

static atomic_long countdown;
static atomic_bool has_failed;

bool fail_allocation(long n) {
    countdown = n;
    return atomic_exchange(&has_failed, false);
}

static bool must_fail(void) {
    if (countdown <= 0 || --countdown) return false;
    has_failed = true;
    errno = ENOMEM;
    return true;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap prescribes these names */
void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *block, size_t size);
void *__wrap_malloc(size_t size) {
    return must_fail() ? NULL : __real_malloc(size);
}
void *__wrap_calloc(size_t count, size_t size) {
    return must_fail() ? NULL : __real_calloc(count, size);
}
void *__wrap_realloc(void *block, size_t size) {
    return must_fail() ? NULL : __real_realloc(block, size);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static const char *only_suite;
static char **words;

static bool is_picked(const char *suite, const char *test) {
    char name[256];
    snprintf(name, sizeof name, "unit.%s.%s", suite, test);
    for (char **word = words; *word; word++)
        if (strstr(name, *word)) return true;
    return !*words;
}

int run_suite(const char *name, const struct CMUnitTest *tests, size_t count) {
    VEC(struct CMUnitTest) picked = {0};
    for (size_t i = 0; i < count && (!only_suite || !strcmp(name, only_suite)); i++)
        if (is_picked(name, tests[i].name) && !vec_push(&picked, tests[i])) abort();
    int failed = picked.count ? _cmocka_run_group_tests(name, picked.at, picked.count, NULL, NULL) : 0;
    vec_free(&picked);
    return failed;
}

/* unit [--suite NAME] [WORD...]: with words, only the tests whose "unit.SUITE.NAME" holds one. */
int main(int argc, char **argv) {
    alarm(300); /* a hang is a failure */
    if (argc > 2 && !strcmp(argv[1], "--suite")) only_suite = argv[2];
    words = argv + (only_suite ? 3 : 1);
    return base_tests() + model_tests() + facts_tests() + parser_tests() + analysis_tests() + causes_tests() +
               slices_tests() + domains_tests() + input_tests() + pane_tests() + workbench_tests() +
               picture_tests() + threads_tests() + damage_tests() + follow_tests() !=
           0;
}
