/* The parsers' fast paths against their slow twins. */
#include "unit.h"

#include "base/json.h"
#include "base/scan_wide.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/compat/ghc_script.h"
#include "model/intervals/listing.h"
#include "read/chrome/layout.h"
#include "read/swift/run.h"
#include "store/packed.h"

#define HEADER "# map_function thread_id chunk_size tic toc\n# {'num_threads': 2, 'cpufreq': 2000000000}\n"

TEST(vector_and_portable_scans_agree_with_a_loop) {
    seed(1);
    for (int round = 0; round < 3000; round++) {
        char text[128], other[128];
        for (size_t i = 0; i < sizeof text; i++)
            other[i] = text[i] = (char)(i < 16 && round % 2 ? '0' + below(10)
                                        : below(3)          ? '/' + below(12)
                                                            : below(256));
        uint64_t expected = 0;
        for (size_t i = 0; i < 64; i++)
            expected |= (uint64_t)!is_digit(text[i]) << i;
        assert_true(scan_nondigits(text) == expected && scan_nondigits_portable(text) == expected);
        size_t graphic = 0;
        for (text[100] = other[100] = 0; text[graphic] > ' ' && text[graphic] < 0x7F;)
            graphic++;
        assert_int_equal(scan_count_graphic(text), graphic);
        size_t place = (size_t)below(60), count = 9 + (size_t)below(8);
        other[place] ^= 1;
        assert_true(scan_common_prefix(text, other) == min_size(place, SCAN_PREFIX_BYTES) &&
                    scan_common_prefix_portable(text, other) == min_size(place, SCAN_PREFIX_BYTES));
        if (slice_unsigned((struct slice){text, count}, &expected))
            assert_true(scan_digits16(text, count) == expected &&
                        scan_digits16_portable(text, count) == expected);
    }
}

TEST(a_scanned_line_equals_a_split_one) {
    seed(2);
    int accepted = 0;
    for (int round = 0; round < 20000; round++) {
        char line[512] = "";
        size_t count = 1 + (size_t)below(13);
        for (size_t i = 0; i < count; i++)
            text_append(line, sizeof line, "%s%s%0*lld", i ? " " : "", below(6) ? "" : "-", below(50) ? 1 : 70,
                        (long long)below(INT64_C(1) << below(round % 4 ? 59 : 63)));
        text_append(line, 380, below(4) ? "\n" : "\r\n");
        if (!below(3)) line[below((int64_t)strlen(line))] = " -x\t\n5"[below(6)];
        int64_t fast[13], slow;
        struct slice fields[13] = {{0}}, rest = slice_of(line), first = {0};
        const char *next = scan_line(line, count, fast);
        if (!next) continue;
        accepted++;
        assert_true(slice_next_line(&rest, &first) && next == rest.at &&
                    slice_split(first, fields, 13) == count);
        for (size_t i = 0; i < count; i++)
            assert_true(slice_integer(fields[i], &slow) && slow == fast[i]);
    }
    assert_true(accepted > 8000);
}

TEST(the_wide_scan_equals_the_portable_one) {
    if (!wide_vectors()) skip();
    seed(5);
    int accepted = 0;
    for (int round = 0; round < 20000; round++) {
        char line[256] = "abc ", other[256];
        for (int i = 0; i < 4; i++)
            text_append(line, sizeof line, "%s%lld%s", below(20) ? "" : "-",
                        (long long)below(INT64_C(1) << (i < 2 ? below(30) : 26 + below(32))),
                        i < 3      ? " "
                        : below(9) ? "\n"
                                   : "\r\n");
        memcpy(other, line, sizeof line);
        if (!below(3)) line[4 + below((int64_t)strlen(line) - 4)] = " -x\t\n5/:"[below(8)];
        int64_t wide[4], portable[4];
        const char *next = scan_four(line + 4, wide, true);
        assert_ptr_equal(next, scan_line(line + 4, 4, portable));
        if (next) assert_memory_equal(wide, portable, sizeof wide);
        assert_int_equal(scan_common_prefix_wide(line, other), scan_common_prefix_portable(line, other));
        accepted += next != NULL;
    }
    assert_true(accepted > 8000);
}

TEST(columns_of_every_width_come_back_as_they_were) {
    enum { MOST = 256, FIELDS = 6 };
    static int64_t records[MOST * FIELDS];
    static uint8_t data[sizeof records + PACKED_SLACK];
    bool wide = wide_vectors_usable;
    seed(6);
    for (int round = 0; round < 600; round++) {
        size_t count = 1 + (size_t)below(MOST), fields = 1 + (size_t)below(FIELDS);
        for (size_t i = 0; i < count * fields; i++) {
            size_t bits = ((size_t)round + i % fields * 11) % 65;
            records[i] =
                (int64_t)((bits ? ((uint64_t)below(INT64_MAX) * 2 + (uint64_t)below(2)) >> (64 - bits) : 0) -
                          (uint64_t)round * 1000);
        }
        struct packed columns[FIELDS];
        wide_vectors_usable = wide && round % 2;
        size_t size = packed_write(columns, fields, records, count, data, 0) + PACKED_SLACK;
        uint8_t *exact = memcpy(malloc(size), data, size); /* so that reading past the slack shows */
        wide_vectors_usable = wide && round % 5;
        for (size_t field = 0; field < fields; field++) {
            int64_t values[MOST];
            packed_read(columns[field], exact, count, values);
            for (size_t i = 0; i < count; i++) {
                assert_int_equal(packed_get(&columns[field], exact, i), records[i * fields + field]);
                assert_int_equal(values[i], records[i * fields + field]);
            }
        }
        free(exact);
    }
    wide_vectors_usable = wide;
}

TEST(a_layout_takes_an_event_apart_as_the_parser_does) {
    static const char *const EVENTS[] = {
        "{\"ph\":\"X\",\"name\":\"a b\",\"pid\":1,\"tid\":-22,\"ts\":1798194477000000.865,\"dur\":4e3,\"args\":{\"n\":\"}\"}},",
        "{\n \"name\": \"a name that is longer than two vectors\", \"cat\": \"\\\"\", \"ts\": 5, \"dur\": 7\n},"};
    seed(8);
    int accepted = 0;
    for (int round = 0; round < 20000; round++) {
        struct layout layout = {0};
        for (int turn = 0; turn < 2; turn++) {
            char text[300] = "";
            text_append(text, sizeof text, "%s", EVENTS[round % 2]);
            for (int64_t left = below(2 + turn); left; left--)
                text[1 + below((int64_t)strlen(EVENTS[round % 2]) - 1)] = "\"\\,}{ 5.-/:x"[below(13)];
            struct chrome_event slow, fast;
            const char *slow_end = text, *fast_end = text;
            bool commas = false, sound = chrome_parse_event(&slow_end, &slow, &commas);
            if (sound && !commas && !turn) layout_learn(&layout, text, &slow);
            if (!layout_parse(&layout, &fast_end, &fast)) continue;
            accepted++;
            assert_true(sound && !commas && fast_end == slow_end && !slow.text.at);
            assert_memory_equal(&fast, &slow, offsetof(struct chrome_event, bound));
        }
    }
    assert_true(accepted > 10000);
}

TEST(ticks_convert_as_exact_division_does) {
    seed(3);
    for (int round = 0; round < 20000; round++) {
        int64_t hz = round % 3 ? 1000000 + below(4000000000) : 500000000 * (1 + below(8));
        uint64_t tick = (uint64_t)below(INT64_C(1) << below(round % 2 ? 30 : 52));
        int sixteenths;
        struct tick_clock clock = tick_clock_at(hz);
        uint64_t exact = (uint64_t)((uint128)tick * 1000000000 / (uint64_t)hz),
                 fast = tick_to_ns(&clock, tick, &sixteenths);
        assert_true(fast == exact || (tick >> 30 && fast == exact + 1 && !sixteenths));
    }
}

TEST(json_times_equal_the_general_conversion) {
    seed(4);
    for (int round = 0; round < 20000; round++) {
        char text[200] = "";
        text_append(text, sizeof text, "%lld", (long long)below(INT64_C(1) << below(57)));
        if (below(2)) text_append(text, sizeof text, ".%0*lld", 2 + (int)below(3), (long long)below(100));
        int64_t fast = 0, slow = 0;
        assert_int_equal(json_number(slice_of(text), 3, &fast), parse_decimal(text, 3, &slow) != NULL);
        assert_int_equal(fast, slow);
    }
}

static void assert_same_items(const struct trace *a, const struct trace *b) {
    struct listing first, second;
    struct item one, other;
    assert_true(listing_start(&first, a, trace_span(a)) && listing_start(&second, b, trace_span(b)) &&
                a->count == b->count);
    while (listing_next(&first, &one)) {
        assert_true(listing_next(&second, &other) && span_equal(one.span, other.span) && one.row == other.row);
        assert_string_equal(a->lanes.at[one.lane].title, b->lanes.at[other.lane].title);
        assert_string_equal(a->kinds.at[one.kind].name, b->kinds.at[other.kind].name);
        assert_memory_equal(one.values + FIELD_EXTRA, other.values + FIELD_EXTRA, 2 * sizeof(int64_t));
    }
    listing_end(&first);
    listing_end(&second);
}

/* Blanks that the fast path declines send every line, and every JSON key, the slow way. */
TEST(tidy_and_untidy_text_give_the_same_model) {
    static const char *const FILES[][3] = {{"assets/threadpool_info-step5.dat", " ", " \t"},
                                           {"tests/data/swift/blast-1thread/thread_info-step5.dat", " ", "  "},
                                           {"tests/data/chrome/node-workers.json", ":", " : "}};
    for (size_t i = 0; i < COUNT_OF(FILES); i++) {
        char_vec tidy = read_whole(FILES[i][0]), untidy = {0};
        vec_each (c, &tidy) {
            bool changed = *c == *FILES[i][1] && (*c != ':' || (c[-1] == '"' && c[1] != '{'));
            assert_true(vec_append(&untidy, changed ? FILES[i][2] : c, changed ? strlen(FILES[i][2]) : 1));
        }
        struct error error;
        assert_true(vec_push(&tidy, 0) && vec_push(&untidy, 0));
        struct trace *a = load_text(tidy.at, (struct load_options){0}, &error),
                     *b = load_text(untidy.at, (struct load_options){0}, &error);
        assert_true(a && b && a->count > 100 && a->about.warnings.count == b->about.warnings.count);
        assert_same_items(a, b);
        trace_release(a);
        trace_release(b);
        vec_free(&tidy);
        vec_free(&untidy);
    }
}

TEST(a_dump_keeps_its_good_rows_and_names_the_bad_ones) {
    struct error error;
    struct trace *trace = load_text(
        HEADER
        "a_mapper_b 1 7 2000 4000\nshort 1 2\n\nback 0 1 900 800\na_mapper_b -1 7 1000 5000\nstray 5 1 3000 3002\ncut 0 1 4000 40",
        (struct load_options){0}, &error);
    assert_true(trace && trace->count == 3 && trace->extent_ns == 2000 && trace->lanes.count == 4);
    assert_string_equal(trace->kinds.at[0].name, "a_b");
    static const char *const EXPECTED[] = {"line 4: it has fewer", "line 6: it ends before it starts",
                                           "line 8: thread id 5", "line 9: it ends before",
                                           "line 9 has no line end"};
    assert_int_equal(trace->about.warnings.count, COUNT_OF(EXPECTED));
    for (size_t i = 0; i < COUNT_OF(EXPECTED); i++)
        assert_non_null(strstr(trace->about.warnings.at[i], EXPECTED[i]));
    trace_release(trace);
}

TEST(an_overlong_line_in_a_report_is_named) {
    char_vec text = read_whole("tests/data/swift/blast-2ranks/mpiuse_report-rank0-step5.dat");
    size_t size = text.count;
    assert_true(vec_extend(&text, size + MAX_LINE_BYTES + 2));
    memset(text.at + size, '1', MAX_LINE_BYTES + 1);
    struct error error;
    struct trace *trace = load_text(text.at, (struct load_options){0}, &error);
    assert_true(trace && strstr(trace->about.warnings.at[0], "line 144: it is longer than the limit"));
    trace_release(trace);
    vec_free(&text);
}

TEST(script_errors_give_line_and_column) {
    static const char *const CASES[][2] = {
        {"GC\n  all user by size", "line 2, column 15: expected name, total or start"},
        {"sum [GC, ", "line 1, column 10"},
        {"section \"é\\q\"", "line 1, column 11: unknown escape"},
        {"all thread \"(\"", "line 1, column 12: '(' is not a regular"},
        {"GC {- {- -}", "never closed"},
        {"", "the script ends"}};
    struct script script;
    struct error error;
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        assert_false(script_parse(&script, "s", CASES[i][0], &error));
        assert_non_null(strstr(error.text, CASES[i][1]));
        script_free(&script);
    }
    assert_true(script_parse(&script, "s",
                             "0o17 as \"\\955\\x3bb\\&1\\ \n\\\\t\" sum any [[user], thread\n\"-x\"]", &error));
    assert_true(script.selectors.count == 3 && script.selectors.at[0].thread == 15 &&
                script.selectors.at[2].type == SELECT_NOT_MATCHING);
    assert_string_equal(script.statements.at[0].title, "λλ1\t");
    script_free(&script);
}

/* A tab in front sends the row the slow way. */
TEST(a_scanned_mpi_row_equals_a_split_one) {
    static const int BITS[MPIUSE_FIELDS] = {63, 63, 40, 20, 16, 16, 0, 28, 0, 20, 1, 40, 63, 63};
    static const char *const NAMES[] = {"send", "recv", "xv", "part_prep1"};
    seed(5);
    int scanned = 0;
    for (int round = 0; round < 20000; round++) {
        char tabbed[500] = "\t", *line = tabbed + 1;
        for (int i = 0; i < MPIUSE_FIELDS; i++)
            if (!BITS[i])
                text_append(line, 360, " %s", NAMES[below(i == MPIUSE_TYPE_NAME ? 2 : 4)]);
            else
                text_append(line, 360, "%s%s%lld", i ? " " : "", below(BITS[i] < 40 ? 50 : 5) ? "" : "-",
                            (long long)below(INT64_C(1) << below(BITS[i] + (BITS[i] < 63))));
        if (!below(3)) line[below((int64_t)strlen(line))] = " -x\t5\33\177\303"[below(8)];
        struct mpiuse_line fast, slow;
        const char *problem = mpiuse_parse(slice_of(line), &fast);
        assert_ptr_equal(problem, mpiuse_parse(slice_of(tabbed), &slow));
        if (problem) continue;
        scanned += fast.scanned;
        assert_true(!slow.scanned && (!fast.scanned || !strpbrk(line, "\t\33\177\303")));
        assert_true(fast.rank == slow.rank && fast.other == slow.other && fast.send == slow.send &&
                    fast.posted == slow.posted);
        for (int i = 0; i < MPIUSE_FIELDS; i++) {
            assert_true(fast.fields[i].at == slow.fields[i].at && fast.fields[i].size == slow.fields[i].size);
            assert_true(!BITS[i] || mpiuse_number(&fast, i) == mpiuse_number(&slow, i));
        }
    }
    assert_true(scanned > 8000);
}

SUITE(parser_tests, CASE(vector_and_portable_scans_agree_with_a_loop), CASE(a_scanned_line_equals_a_split_one),
      CASE(a_scanned_mpi_row_equals_a_split_one), CASE(ticks_convert_as_exact_division_does),
      CASE(a_layout_takes_an_event_apart_as_the_parser_does), CASE(the_wide_scan_equals_the_portable_one),
      CASE(columns_of_every_width_come_back_as_they_were), CASE(json_times_equal_the_general_conversion),
      CASE(tidy_and_untidy_text_give_the_same_model), CASE(a_dump_keeps_its_good_rows_and_names_the_bad_ones),
      CASE(an_overlong_line_in_a_report_is_named), CASE(script_errors_give_line_and_column))
