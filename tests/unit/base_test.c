#include "unit.h"

#include <sys/stat.h>

#include "base/control_group.h"
#include "base/short_name.h"
#include "base/short_paths.h"
#include "base/sort.h"
#include "base/text.h"
#include "base/units.h"
#include "store/block.h"
#include "store/texts.h"

static int compare_pairs(const void *a, const void *b) {
    const struct timed_index *first = a, *second = b;
    return first->time_ns != second->time_ns ? compare64(first->time_ns, second->time_ns)
                                             : compare64((int64_t)first->index, (int64_t)second->index);
}

TEST(radix_sort_and_heap_equal_a_stable_comparison_sort) {
    seed(1);
    for (int round = 0; round < 60; round++) {
        timed_index_vec items = {0}, expected, heap;
        for (uint64_t i = 0, count = (uint64_t)below(round % 2 ? 100 : 9000); i < count; i++)
            assert_true(vec_push(
                &items, (struct timed_index){below(INT64_C(1) << below(1 + round)) * (below(2) ? 8 : -8), i}));
        assert_true(vec_copy(&expected, &items));
        assert_true(vec_copy(&heap, &items));
        vec_sort(&expected, compare_pairs);
        assert_true(sort_pairs(items.at, items.count));
        heap_build(&heap);
        for (size_t i = 0; i < items.count; i++, heap_pop(&heap)) {
            assert_memory_equal(&items.at[i], &expected.at[i], sizeof(struct timed_index));
            assert_memory_equal(&heap.at[0], &expected.at[i], sizeof(struct timed_index));
        }
        vec_free(&items);
        vec_free(&expected);
        vec_free(&heap);
    }
}

TEST(dict_numbers_keys_in_order_and_finds_them_again) {
    struct dict dict = {0};
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t i = 0; i < 5000; i++) {
            struct label key = label_printf("%0*u", (int)(i % 23), i);
            assert_int_equal((pass ? dict_find(&dict, key.text, strlen(key.text))
                                   : dict_add(&dict, key.text, strlen(key.text))),
                             i);
            assert_string_equal(dict_key(&dict, i), key.text);
        }
    }
    assert_int_equal(dict_find(&dict, "absent", 6), NO_ID);
    dict_free(&dict);
}

TEST(times_are_read_and_written_exactly) {
    static const struct {
        const char *text;
        int64_t ns;
    } TIMES[] = {{"1.5s", 1500000000}, {"20ms", 20000000}, {"300us", 300000}, {"7ns", 7},
                 {"2.5", 2500000},     {"3 µs", 3000},     {"1e3ns", 1000}};
    int64_t value;
    for (size_t i = 0; i < COUNT_OF(TIMES); i++) {
        assert_true(parse_time(TIMES[i].text, &value));
        assert_int_equal(value, TIMES[i].ns);
    }
    assert_false(parse_time("1,5s", &value) || parse_time("ms", &value) || parse_time("1e30s", &value));
    assert_non_null(parse_decimal("1798194477596117.1235", 3, &value));
    assert_int_equal(value, INT64_C(1798194477596117124));
    assert_string_equal(format_exact(61031245).text, "61.031245 ms");
    assert_string_equal(format_duration(61031245).text, "61.03 ms");
    assert_string_equal(format_time(INT64_C(100000000120), INT64_C(100000000200), 20).text, "100.00000012 s");
    assert_string_equal(format_count(-1234567).text, "-1,234,567");
}

static void assert_prints(void (*print)(FILE *, const char *), const char *text, const char *expected) {
    char buffer[100] = "";
    FILE *out = fmemopen(buffer, sizeof buffer, "w");
    print(out, text);
    fclose(out);
    assert_string_equal(buffer, expected);
}

TEST(names_stay_text) {
    assert_prints(text_print, "a\033[2J\xc2\x9b\xff", "a␛[2J��");
    assert_prints(text_print_xml, "<a b=\"&\">\1", "&lt;a b=&quot;&amp;&quot;&gt;␁");
    assert_prints(text_print_json, "\"\\\n\xed\xa0\x80é", "\"\\\"\\\\\\u000a���é\"");
    assert_prints(text_print_csv, "=SUM(A1,\"x\")", "\"'=SUM(A1,\"\"x\"\")\"");
    assert_int_equal(text_columns("日本e\xcc\x81"), 5);
}

static const char *random_text(void) {
    static const char *const PIECES[] = {
        "0", "007", "12", "999999999999999999", "1000000000000000000", "0x7f3a", "1e-9", "\1", "\"a\":", "é",
        ",", " ",   "z"};
    static char text[400];
    *text = '\0';
    for (int64_t left = below(20); left > 0; left--)
        text_append(text, sizeof text, "%s", PIECES[below(COUNT_OF(PIECES))]);
    return text;
}

TEST(packed_texts_come_back_as_they_were) {
    enum { COUNT = 40000, LONGEST = 400 };
    struct texts texts = {0};
    static char plain[COUNT][LONGEST], read[LONGEST_TEXT_BYTES + 1];
    static uint32_t numbers[COUNT];
    seed(17);
    for (size_t i = 0; i < COUNT; i++) {
        snprintf(plain[i], LONGEST, "%s", random_text());
        assert_true(numbers[i] = texts_add(&texts, slice_of(plain[i])));
    }
    assert_true(texts.page_count > 1);
    for (size_t i = 0; i < COUNT; i++) {
        assert_int_equal(texts_read(&texts, numbers[i], read), strlen(plain[i]));
        assert_string_equal(read, plain[i]);
    }
    texts_free(&texts);
}

/* The twin is a store that knew all shapes beforehand, in the opposite order. */
TEST(renumbered_texts_lie_where_they_would_have_been_added) {
    enum { COUNT = 40000 };
    static uint32_t numbers[COUNT], ids[COUNT];
    struct texts texts = {0}, twin = {0};
    args_move_vec moves = {0};
    seed(18);
    for (size_t i = 0; i < COUNT; i++)
        assert_true(numbers[i] = texts_add(&texts, slice_of(random_text())));
    for (uint32_t id = texts.shapes.count; id--;)
        ids[id] = dict_add(&twin.shapes, dict_key(&texts.shapes, id), strlen(dict_key(&texts.shapes, id)));
    assert_true(texts_renumber_shapes(&texts, ids, &moves) && texts.page_count > 1 && moves.count > 1);
    seed(18);
    for (size_t i = 0, move = 0; i < COUNT; i++) {
        move += move + 1 < moves.count && moves.at[move + 1].from == numbers[i];
        assert_int_equal(texts_add(&twin, slice_of(random_text())), numbers[i] + moves.at[move].distance);
    }
    for (uint32_t page = 0; page < twin.page_count; page++)
        assert_memory_equal(texts.pages[page].bytes, twin.pages[page].bytes, texts_page_size(&twin, page));
    texts_free(&texts);
    texts_free(&twin);
    vec_free(&moves);
}

static void map_values(const void *table, size_t column, int64_t *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        values[i] = ((const int64_t *)table)[values[i]];
}

TEST(a_translated_block_equals_one_written_from_translated_records) {
    enum { KINDS = 5, FIELDS = 4 };
    struct block *blocks[] = {malloc(MOST_BLOCK_BYTES), malloc(MOST_BLOCK_BYTES), malloc(MOST_BLOCK_BYTES)};
    seed(19);
    for (int round = 0; round < 100; round++) {
        int64_t records[2][BLOCK_INTERVALS][FIELDS], table[KINDS];
        interval_vec row = random_row(1 + (size_t)below(BLOCK_INTERVALS), KINDS);
        for (int kind = 0; kind < KINDS; kind++)
            table[kind] = below(1 << below(16)) * KINDS + kind;
        for (size_t i = 0; i < 2 * row.count; i++) {
            struct interval interval = row.at[i / 2];
            memcpy(records[i % 2][i / 2],
                   (int64_t[]){interval.span.start_ns, span_ns(interval.span),
                               i % 2 ? table[interval.kind] : interval.kind, (int64_t)(i / 2) * round},
                   sizeof **records);
        }
        for (int i = 0; i < 2; i++)
            block_write(blocks[i], *records[i], row.count, FIELDS, &(struct node){{0}});
        block_translate(blocks[0],
                        (struct translation){1 << FIELD_KIND | 1 << (FIELDS + NODE_KIND), map_values, table},
                        blocks[2]);
        assert_int_equal(blocks[2]->size, blocks[1]->size);
        assert_int_equal(block_checksum(blocks[2]), block_checksum(blocks[1]));
        vec_free(&row);
    }
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        free(blocks[i]);
}

TEST(only_long_names_of_c_plus_plus_are_shortened) {
    static const char *const CASES[][2] = {
        {"void at::native::(anonymous namespace)::cunn_SoftMaxForward<4, float, float>(float*, float const*, int)",
         "cunn_SoftMaxForward<…>"},
        {"ncclKernel_AllReduce_RING_LL_Sum_float(ncclDevComm*, unsigned long, ncclWork*)",
         "ncclKernel_AllReduce_RING_LL_Sum_float"},
        {"void cutlass::Kernel2<cutlass_80_tensorop_s1688gemm>(cutlass_80_tensorop_s1688gemm::Params)",
         "Kernel2<cutlass_80_tensorop_s1688gemm, …>"},
        {"std::vector<int>::push_back(int)", NULL},
        {"<built-in method run_backward of torch._C._EngineBase object at 0x7f3a>", NULL},
        {"torch/utils/data/_utils/some/deeper/folder/fetch.py(52): <listcomp>", NULL},
        {"autograd::engine::evaluate_function: torch::autograd::CppNode<Lookup>", NULL},
        {"bool operator<(some::rather::long_type_name const&, some::rather::long_type_name const&)", NULL}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        char short_name[SHORT_NAME_BYTES];
        assert_int_equal(shorten_name(CASES[i][0], short_name), CASES[i][1] != NULL);
        if (CASES[i][1]) assert_string_equal(short_name, CASES[i][1]);
    }
}

static void write_in(const char *folder, const char *name, const char *text) {
    char path[300];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = text ? fopen(path, "w") : NULL;
    assert_false(text ? fputs(text, file) < 0 || fclose(file) : mkdir(path, 0700));
}

TEST(the_least_memory_limit_of_either_version_of_control_groups_counts) {
    char root[] = "/tmp/laneview-XXXXXX";
    struct label membership = label_printf("%s/own", mkdtemp(root));
    struct control_groups groups = {membership.text, root};
    static const char *const FILES[][2] = {{"own", "5:cpu:/a\n4:memory:/job/step\n0::/unified\n"},
                                           {"memory", NULL},
                                           {"memory/job", NULL},
                                           {"memory/job/memory.limit_in_bytes", "5000\n"},
                                           {"memory/memory.limit_in_bytes", "9223372036854771712\n"},
                                           {"unified", NULL},
                                           {"unified/memory.max", "max\n"},
                                           {"memory.max", "3000\n"}};
    const int64_t limits[] = {INT64_MAX, INT64_MAX, INT64_MAX, 5000, 5000, 5000, 5000, 3000};
    for (size_t i = 0; i < COUNT_OF(FILES); i++) {
        write_in(root, FILES[i][0], FILES[i][1]);
        assert_int_equal(control_group_memory_bytes(groups), limits[i]);
    }
    for (size_t i = COUNT_OF(FILES); i-- > 0;)
        assert_false(remove(label_printf("%s/%s", root, FILES[i][0]).text));
    assert_false(remove(root));
}

TEST(a_quota_of_either_version_of_control_groups_limits_the_cores) {
    char root[] = "/tmp/laneview-XXXXXX";
    struct label membership = label_printf("%s/own", mkdtemp(root));
    static const char *const FILES[][2] = {{"own", "5:cpu,cpuacct:/\n0::/job\n"},
                                           {"job", NULL},
                                           {"job/cpu.max", "max 100000\n"},
                                           {"cpu,cpuacct", NULL},
                                           {"cpu,cpuacct/cpu.cfs_period_us", "50000\n"},
                                           {"cpu,cpuacct/cpu.cfs_quota_us", "400000\n"},
                                           {"cpu.max", "250000 100000\n"}};
    const int64_t cores[] = {0, 0, 0, 0, 0, 8, 3};
    for (size_t i = 0; i < COUNT_OF(FILES); i++) {
        write_in(root, FILES[i][0], FILES[i][1]);
        assert_int_equal(control_group_cores((struct control_groups){membership.text, root}), cores[i]);
    }
    for (size_t i = COUNT_OF(FILES); i-- > 0;)
        assert_false(remove(label_printf("%s/%s", root, FILES[i][0]).text));
    assert_false(remove(root));
}

TEST(paths_keep_what_tells_them_apart) {
    const char *paths[] = {"/home/ada/old/t.json", "/home/ada/new/t.json", "/my work/run/", "x.dat", "/y.dat"};
    char text[] =
        "/home/ada/old/t.json (/home/ada/new/t.json) '/my work/run/a.dat' x.dat /y.dat a / b/home/ada/old/";
    struct short_paths shorts;
    assert_true(short_paths_init(&shorts, paths, COUNT_OF(paths)));
    short_paths_apply(&shorts, text);
    assert_string_equal(text, "old/t.json (new/t.json) 'run/a.dat' x.dat /y.dat a / b/home/ada/old/");
    short_paths_free(&shorts);
}

SUITE(base_tests, CASE(a_quota_of_either_version_of_control_groups_limits_the_cores),
      CASE(the_least_memory_limit_of_either_version_of_control_groups_counts),
      CASE(paths_keep_what_tells_them_apart), CASE(renumbered_texts_lie_where_they_would_have_been_added),
      CASE(a_translated_block_equals_one_written_from_translated_records),
      CASE(packed_texts_come_back_as_they_were), CASE(only_long_names_of_c_plus_plus_are_shortened),
      CASE(radix_sort_and_heap_equal_a_stable_comparison_sort),
      CASE(dict_numbers_keys_in_order_and_finds_them_again), CASE(times_are_read_and_written_exactly),
      CASE(names_stay_text))
