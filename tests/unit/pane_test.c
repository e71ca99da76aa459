/* pane_test.c - the details pane and the simulated run, through keys and clicks. */
#include "unit.h"

#include "driver.h"

#include "base/text.h"

#define UNEVEN "tests/data/causes/01-barrier-imbalance/before.json"

static void open_first_cause(void) {
    open_view(UNEVEN);
    click_on(ACTION_TAB, TAB_FINDINGS);
    click_on(ACTION_CLICK_ROW, 0);
}

static size_t row_count(void) {
    assert_non_null(pane_table(&view.pane));
    return pane_table(&view.pane)->order.count;
}

TEST(a_cause_leads_to_its_text_and_to_a_run_that_is_shorter_by_its_gain) {
    open_first_cause();
    const struct cause *cause = document_cause(&view.document);
    assert_string_equal(view.pane.paragraphs.at[1], cause->text);
    click_on(ACTION_SHOW_FIX, 0);
    assert_int_equal(view.against.source->extent_ns, view.document.source->extent_ns - cause->gain.ns);
    assert_true(shows("Simulated") && view.against_timeline.layout.chart.y > view.timeline.layout.chart.y);
    assert_true(span_equal(view.timeline.viewport.span, view.against_timeline.viewport.span));
    click_on(ACTION_FEWER_CORES, 0);
    assert_true(view.against.source->extent_ns > view.document.source->extent_ns - cause->gain.ns);
    click_on(ACTION_END_SIMULATION, 0);
    assert_true(!view.against.source && !view.document.other && view.controls.document == &view.document);
}

TEST(a_kind_gets_faster_with_each_press) {
    open_first_cause();
    type("/apply_stencil");
    press(KEY_ENTER);
    press(KEY_SHIFT | 's');
    int64_t twice_ns = view.against.source->extent_ns;
    press(KEY_SHIFT | 's');
    assert_true(view.against.source->extent_ns < twice_ns && twice_ns < view.document.source->extent_ns);
    assert_true(shows("apply_stencil 4 times"));
}

TEST(hits_are_sorted_gone_to_and_copied) {
    enum { DURATION = 3 };
    open_first_cause();
    type("/apply_stencil");
    press(KEY_ENTER);
    size_t count = row_count();
    assert_int_equal(count, document_matches(&view.document)->count);
    click_on(ACTION_CLICK_PANE_HEADING, DURATION);
    const struct tabulation *table = pane_table(&view.pane);
    for (size_t row = 1; row < count; row++)
        assert_true(tabulation_value(table, row - 1, DURATION).integer >=
                    tabulation_value(table, row, DURATION).integer);
    int64_t longest_ns = tabulation_value(table, 0, DURATION).integer;
    click_on(ACTION_CLICK_PANE_ROW, 0);
    assert_int_equal(span_ns(view.document.selection.item.span), longest_ns);
    char_vec text = {0};
    assert_true(pane_write(&view.pane, count, &text) &&
                text_starts(text.at, "kind\tlane\tstart (ms)\tduration\napply_stencil\t"));
    vec_free(&text);
    click_on(ACTION_CLICK_PANE_HEADING, DURATION);
    assert_int_equal(tabulation_value(pane_table(&view.pane), count - 1, DURATION).integer, longest_ns);
}

TEST(an_interval_lists_a_caller_that_lists_it_in_turn) {
    open_first_cause();
    type("/apply_stencil");
    press(KEY_ENTER);
    click_on(ACTION_CLICK_PANE_TAB, PANE_SELECTION);
    struct item callee = view.document.selection.item;
    assert_string_equal(tabulation_value(pane_table(&view.pane), 0, 0).text, "caller");
    click_on(ACTION_CLICK_PANE_ROW, 0);
    assert_int_equal(view.document.selection.item.row, callee.row - 1);
    size_t found = 0;
    for (size_t row = 0; row < row_count(); row++)
        found += span_equal(tabulation_target(pane_table(&view.pane), row).span, callee.span);
    assert_int_equal(found, 1);
}

TEST(the_path_is_walked_without_a_gap) {
    open_first_cause();
    click_on(ACTION_CLICK_PANE_TAB, PANE_PATH);
    int64_t reached_ns = 0;
    for (size_t row = 0; row < row_count(); row++) {
        press(KEY_SHIFT | 'j');
        assert_int_equal(view.document.finding.span.start_ns, reached_ns);
        reached_ns = view.document.finding.span.end_ns;
    }
    assert_int_equal(reached_ns, view.document.source->extent_ns);
}

TEST(a_note_is_listed_edited_and_removed) {
    open_first_cause();
    press(KEY_SHIFT | 'm');
    type("slow\n");
    click_on(ACTION_TAB, TAB_NOTES);
    click_on(ACTION_CLICK_ROW, 0);
    press(KEY_SHIFT | 'm');
    type("er\n");
    assert_true(view.document.notes.count == 1 && shows("slower"));
    press(KEY_SHIFT | 'm');
    press(KEY_CTRL | 'u');
    press(KEY_ENTER);
    assert_true(!view.document.notes.count && view.panel.tab == TAB_KINDS);
}

TEST(the_pane_the_panel_and_the_names_are_resized_by_their_edges) {
    open_first_cause();
    struct box before = view.pane.area;
    drag((struct event){EVENT_PRESS, .x = before.width / 2, .y = before.y + 1}, before.width / 2,
         before.y - 50);
    assert_int_equal(view.pane.area.height, before.height + 50);
    before = view.panel.layout.area;
    drag((struct event){EVENT_PRESS, .x = before.x, .y = box_middle(before)}, before.x - 40,
         box_middle(before));
    assert_int_equal(view.panel.layout.area.width, before.width + 40);
    before = view.timeline.layout.labels;
    drag((struct event){EVENT_PRESS, .x = box_right(before) - 1, .y = box_middle(before)}, 250,
         box_middle(before));
    assert_int_equal(view.timeline.layout.labels.width, 250);
}

TEST(brackets_go_through_the_profilers_steps) {
    open_view("tests/data/pytorch/simulated");
    type("]");
    const span_vec *steps = &document_answer(&view.document, TOPIC_STEPS)->steps;
    assert_true(steps->count > 1 && span_equal(view.timeline.viewport.span, steps->at[0]));
    type("]");
    assert_true(span_equal(view.timeline.viewport.span, steps->at[1]));
    type("[[");
    assert_true(span_equal(view.timeline.viewport.span, steps->at[0]) && shows("no step in that direction"));
}

TEST(brackets_go_through_rounds_that_are_not_marked_and_through_a_highlighted_kind) {
    open_view(UNEVEN);
    type("]]");
    struct span round = view.timeline.viewport.span;
    assert_true(round.start_ns > 0 && span_ns(round) < view.document.source->extent_ns / 5);
    document_highlight(&view.document, "", document_kind_named(&view.document, "apply_stencil"));
    type("]");
    struct span call = view.timeline.viewport.span;
    assert_true(call.start_ns >= round.start_ns && call.start_ns < round.end_ns &&
                span_ns(call) < span_ns(round));
}

TEST(a_simulated_run_takes_neither_a_note_nor_the_highlight_and_outlasts_a_refusal) {
    open_first_cause();
    press(KEY_SHIFT | 'f');
    type("+v");
    press(KEY_SHIFT | 's');
    assert_true(shows("Select an interval") && view.document.change.cause == 1);
    press(KEY_SHIFT | 'm');
    type("mine");
    click(view.width / 2, box_middle(view.against_timeline.layout.chart));
    assert_int_equal(view.document.notes.count, 1);
    click_on(ACTION_TAB, TAB_KINDS);
    click_on(ACTION_CLICK_ROW, 0);
    for (int i = 0; i < 3; i++)
        press(KEY_SHIFT | 's');
    assert_int_equal(view.document.change.factor, 8);
}

TEST(the_help_is_searched) {
    open_view(UNEVEN);
    type("?/simul");
    assert_true(shows("Shift+F") && !shows("zoom to a box"));
    press(KEY_ESCAPE);
    type("?");
    assert_true(shows("zoom to a box"));
}

TEST(random_input_on_a_simulated_run_breaks_nothing) {
    static const uint32_t KEYS[] = {KEY_SHIFT | 'f',
                                    KEY_SHIFT | 's',
                                    KEY_SHIFT | 'x',
                                    '<',
                                    '>',
                                    'y',
                                    'v',
                                    '+',
                                    'u',
                                    '2',
                                    '1',
                                    'h',
                                    'j',
                                    '.',
                                    KEY_ESCAPE,
                                    KEY_ENTER,
                                    KEY_TAB,
                                    KEY_SHIFT | KEY_TAB,
                                    KEY_SHIFT | 'j',
                                    KEY_SHIFT | 'o'};
    open_first_cause();
    seed(3);
    int simulated = 0;
    for (int round = 0; round < 400; round++) {
        if (below(4))
            press(KEYS[below(COUNT_OF(KEYS))]);
        else
            click((int)below(view.width), view.height / 10 + (int)below(view.height * 8 / 10));
        assert_true(!list.failed && !view.against.source == !change_exists(view.document.change));
        simulated += view.against.is_simulated;
    }
    assert_true(simulated > 50);
}

SUITE(pane_tests, VIEW_CASE(a_cause_leads_to_its_text_and_to_a_run_that_is_shorter_by_its_gain),
      VIEW_CASE(a_kind_gets_faster_with_each_press), VIEW_CASE(hits_are_sorted_gone_to_and_copied),
      VIEW_CASE(an_interval_lists_a_caller_that_lists_it_in_turn), VIEW_CASE(the_path_is_walked_without_a_gap),
      VIEW_CASE(the_pane_the_panel_and_the_names_are_resized_by_their_edges),
      VIEW_CASE(a_note_is_listed_edited_and_removed), VIEW_CASE(brackets_go_through_the_profilers_steps),
      VIEW_CASE(the_help_is_searched),
      VIEW_CASE(brackets_go_through_rounds_that_are_not_marked_and_through_a_highlighted_kind),
      VIEW_CASE(a_simulated_run_takes_neither_a_note_nor_the_highlight_and_outlasts_a_refusal),
      VIEW_CASE(random_input_on_a_simulated_run_breaks_nothing))
