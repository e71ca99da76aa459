/* unit.h - what the unit tests share. They run from the project's root. */
#ifndef LANEVIEW_TESTS_UNIT_UNIT_H
#define LANEVIEW_TESTS_UNIT_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include <cmocka.h>

#include "builder/snapshot.h"
#include "read/load.h"

#define TEST(name) static void name(void **state __attribute__((unused)))
#define SUITE(name, ...)                                                                                       \
    int name(void) {                                                                                           \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                                                       \
        return run_suite(#name, tests, COUNT_OF(tests));                                                       \
    }
#define CASE(name) cmocka_unit_test(name)

/* Runs those that the command line picks, and returns how many failed. */
int run_suite(const char *name, const struct CMUnitTest *tests, size_t count);

int base_tests(void);
int model_tests(void);
int facts_tests(void);
int parser_tests(void);
int analysis_tests(void);
int causes_tests(void);
int slices_tests(void);
int domains_tests(void);
int input_tests(void);
int pane_tests(void);
int workbench_tests(void);
int picture_tests(void);
int threads_tests(void);
int damage_tests(void);
int follow_tests(void);

/* Seeded: every run sees the same numbers. */
void seed(uint64_t value);
int64_t below(int64_t limit);

typedef VEC(struct interval) interval_vec;

/* Intervals in order that do not overlap: dense stretches, empty ones, and gaps and lengths past 2^32 ns. */
interval_vec random_row(size_t count, uint32_t kinds);
/* Intervals that nest, each parent before its children. */
void random_tree(interval_vec *intervals, struct span span, int depth, uint32_t kinds);
void shuffle(interval_vec *intervals);

/* One thread lane for each list. Kind k is named "kind k" and has the class k modulo `classes`. */
struct trace *trace_of(const interval_vec *lanes, size_t count, uint32_t kinds, uint32_t classes);

/* These two are for timelines, and NULL if the input is refused. */
struct trace *load_path(const char *path, struct error *error);
struct trace *load_text(const char *text, struct load_options options, struct error *error);
char_vec read_whole(const char *path);

/* It releases the first. */
void assert_same_trace(struct trace *trace, const struct trace *expected);

/* Makes the Nth allocation from now fail; 0 stops that. Returns whether the last one planned did fail. */
bool fail_allocation(long n);

#endif
