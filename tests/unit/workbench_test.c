/* workbench_test.c - folded time, the path, queries, figures and the lists of actions and files, through keys
 * and clicks. */
#include "unit.h"

#include "driver.h"

#include "base/text.h"

#define UNEVEN "tests/data/causes/01-barrier-imbalance/before.json"
#define CHAIN "tests/data/causes/07-mpi-chain/before"
#define PAUSES "tests/data/window/pauses.json"

#define MS INT64_C(1000000)

TEST(idle_time_is_folded_and_the_rest_keeps_its_proportions) {
    open_view(PAUSES);
    press(KEY_SHIFT | 'z');
    const struct idle_stretches *folds = &view.timeline.viewport.folds;
    assert_int_equal(folds->count, 2);
    assert_true(span_equal(folds->at[0], (struct span){20 * MS, 1000 * MS}) &&
                span_equal(folds->at[1], (struct span){1010 * MS, 5000 * MS}));
    assert_true(shows("980 ms folded") && shows("3.99 s folded"));
    int first_px = x_of(20 * MS) - x_of(0), second_px = x_of(1010 * MS) - x_of(1000 * MS);
    assert_true(abs(first_px - 2 * second_px) <= 3 && first_px > view.timeline.layout.chart.width / 3);
    click(x_of(1005 * MS), y_of(0));
    assert_readout("middle,  tic/toc =  1000.000 / 1010.000");
    type("+++");
    int64_t unfolded_ns = viewport_unfolded_ns(&view.timeline.viewport, view.timeline.viewport.span);
    for (int i = 0; i < 8; i++) {
        press(KEY_RIGHT);
        assert_int_equal(viewport_unfolded_ns(&view.timeline.viewport, view.timeline.viewport.span),
                         unfolded_ns);
    }
    viewport_frame(&view.timeline.viewport, (struct span){500 * MS, 999 * MS}, 1);
    assert_true(span_equal(view.timeline.viewport.span, folds->at[0]));
    press(KEY_HOME);
    click(x_of(500 * MS), y_of(0));
    assert_int_equal(view.timeline.layout.axis.count, 1);
}

TEST(a_folded_axis_is_monotone_and_fills_its_box) {
    seed(8);
    for (int round = 0; round < 300; round++) {
        struct idle_stretches folds = {(size_t)below(MOST_IDLE_STRETCHES + 1)};
        int64_t end_ns = 0;
        for (size_t i = 0; i < folds.count; end_ns = folds.at[i++].end_ns)
            folds.at[i].end_ns = (folds.at[i].start_ns = end_ns + 1 + below(5000)) + 1 + below(900000);
        struct span seen = {below(end_ns + 9) - 5};
        seen.end_ns = seen.start_ns + 1 + below(end_ns + 9);
        struct box box = {(int)below(99), 0, 1 + (int)below(1500), 1};
        struct axis axis = axis_folded(seen, box, &folds, 16);
        assert_true(axis_time(&axis, box.x) == seen.start_ns &&
                    axis_time(&axis, box_right(box)) == seen.end_ns);
        for (int x = box.x; x < box_right(box); x++)
            assert_true(axis_time(&axis, x) <= axis_time(&axis, x + 1) &&
                        axis_x(&axis, axis_time(&axis, x)) < x + 0.001 &&
                        axis_x(&axis, axis_time(&axis, x) + 1) > x - 0.001);
    }
}

TEST(a_click_on_the_path_chooses_its_stretch_and_the_walk_goes_on_from_there) {
    open_view(UNEVEN);
    type("z");
    const struct stretch *stretches = document_path(&view.document)->stretches.at,
                         *stretch = path_stretch_at(document_path(&view.document),
                                                    view.document.source->extent_ns / 2);
    struct lane_place_px place = timeline_place(&view.timeline, stretch->lane);
    int x = x_of(stretch->span.start_ns + span_ns(stretch->span) / 2),
        y = (int)(place.y - place.row_px / 2 + 2);
    act((struct event){EVENT_MOVE, .x = x, .y = y});
    click(x, y);
    assert_true(view.pane.subject.tab == PANE_PATH && view.pane.cursor == stretch - stretches &&
                span_equal(view.document.finding.span, stretch->span));
    press(KEY_SHIFT | 'j');
    assert_true(span_equal(view.document.finding.span, stretch[1].span));
}

TEST(the_messages_on_the_path_come_first_and_lead_from_its_lane) {
    open_view(CHAIN);
    click_on(ACTION_TAB, TAB_MESSAGES);
    assert_true(shows("on the critical path"));
    const struct explanation *explanation = document_explanation(&view.document);
    for (size_t i = 0; i < view.panel.ids.count; i++)
        assert_int_equal(explanation_has_on_path(explanation, view.panel.ids.at[i]),
                         i < explanation->path_messages.count);
    vec_each (id, &explanation->path_messages) {
        struct edge message = message_at(view.document.source, *id);
        const struct stretch *sending =
            path_stretch_at(&explanation->diagnosis.slices.whole->path, message.from.time_ns);
        assert_true(sending->lane == message.from.lane || sending->lane == message.to.lane);
    }
}

static size_t row_that_is(const char *relation) {
    const struct tabulation *table = pane_table(&view.pane);
    for (size_t row = 0; row < table->order.count; row++)
        if (text_starts(tabulation_value(table, row, 0).text, relation)) return row;
    fail_msg("no row is %s", relation);
    return 0;
}

TEST(a_wait_has_a_histogram_and_links_to_who_ended_it_and_back) {
    open_view(UNEVEN);
    press(KEY_SHIFT | 'd');
    type(":SELECT * FROM intervals WHERE kind LIKE '%barrier%' ORDER BY duration_ns DESC\n");
    click_on(ACTION_CLICK_PANE_ROW, 0);
    click_on(ACTION_CLICK_PANE_TAB, PANE_SELECTION);
    struct item wait = view.document.selection.item;
    assert_true(shows("lengths of its") && view.pane.histogram.width);
    click_on(ACTION_CLICK_PANE_ROW, (uint32_t)row_that_is("woke it"));
    assert_int_not_equal(view.document.selection.item.lane, wait.lane);
    const struct tabulation *table = pane_table(&view.pane);
    size_t found = 0;
    for (size_t row = row_that_is("woken by it"); row < table->order.count; row++)
        found += tabulation_target(table, row).id == wait.lane &&
                 span_equal(tabulation_target(table, row).span, wait.span);
    assert_int_equal(found, 1);
}

TEST(a_query_is_edited_run_marked_framed_and_recalled) {
    open_view(PAUSES);
    type("/SELECT lane, start_ns FROM intervals WHERE kind = 'middl'\n");
    assert_true(shows("There are no rows") && !*view.document.highlight.search.text);
    type(":");
    press(KEY_LEFT);
    type("e\n");
    struct span marked;
    assert_true(query_result_span_after(document_query_result(&view.document), 0, 0, &marked) &&
                marked.start_ns == 1000 * MS);
    size_t marks = 0;
    vec_each (command, &list.commands)
        marks += command->op == DRAW_RECT && command->colour == view.theme->text &&
                 abs(command->box.x - x_of(1000 * MS)) <= 1;
    assert_int_equal(marks, 1);
    click_on(ACTION_CLICK_PANE_ROW, 0);
    assert_true(span_holds(view.timeline.viewport.span, 1000 * MS) &&
                span_ns(view.timeline.viewport.span) < 200 * MS);
    type(":");
    press(KEY_UP);
    assert_non_null(strstr(view.pane.query.text, "'middl'"));
    press(KEY_CTRL | 'a');
    type("SELECT nothing_such FROM marks\n");
    assert_true(shows("no such column") && shows("marks has lane"));
    press(KEY_ESCAPE);
    press(KEY_ESCAPE);
    assert_null(document_answer(&view.document, TOPIC_QUERY));
}

TEST(mixed_values_sort_as_numbers_then_texts_then_none) {
    open_view(PAUSES);
    type(":VALUES (NULL), ('b10'), (-1.5), (2), ('b9'), (-7), (2.5)\n");
    const struct query_result *result = query_result_retain(document_query_result(&view.document));
    click_on(ACTION_CLICK_PANE_HEADING, 0);
    assert_ptr_equal(result, document_query_result(&view.document));
    query_result_release(document_query_result(&view.document));
    char_vec text = {0};
    assert_true(pane_write(&view.pane, 99, &text));
    assert_string_equal(text.at, "column1\n2.5\n2\n-1.5\n-7\nb9\nb10\nn/a\n");
    vec_free(&text);
}

TEST(what_is_pasted_is_text_and_never_a_command) {
    open_view(PAUSES);
    assert_int_equal(act((struct event){EVENT_KEY, KEY_PASTED | 'q'}), ACTION_NONE);
    type("/");
    press(KEY_PASTED | KEY_SHIFT | 'q');
    assert_string_equal(view.document.highlight.search.text, "Q");
}

TEST(every_action_is_listed_in_view_and_can_be_clicked_or_searched) {
    open_view(UNEVEN);
    assert_true(BINDING_COUNT <= MOST_BINDINGS);
    view.width = 1366, view.height = 768;
    for (int scale = 1; scale <= 2; scale++, view.width *= 2, view.height *= 2) {
        view.scale = (float)scale;
        type("0");
        assert_true(shows("Fold rows") && !shows("More…"));
        type("?");
        for (size_t i = 0; i < BINDING_COUNT; i++)
            assert_true(shows(BINDINGS[i].meaning) &&
                        (!BINDINGS[i].keys[0] || action_of_key(BINDINGS[i].keys[0]) == BINDINGS[i].action));
        press(KEY_ESCAPE);
    }
    view.width = 1366, view.height = 768;
    type("0");
    assert_true(shows("More…"));
    type("?/light\n");
    assert_true(view.theme == &LIGHT_THEME && view.sheet.type == SHEET_NONE);
    click_on(ACTION_SHARE, 0);
    assert_int_equal(click_on(ACTION_SAVE_SVG, 1), ACTION_SAVE_SVG);
}

TEST(a_figure_is_light_and_has_a_legend_in_place_of_the_panels) {
    open_view(UNEVEN);
    press(KEY_SHIFT | 'd');
    press(KEY_SHIFT | 'f');
    view_compose_as_figure(&view, &list);
    assert_int_equal(list.background, LIGHT_THEME.chart);
    assert_true(shows("Simulated") && view.legend.height && !shows("Findings") && !shows("Help") &&
                !shows("Close"));
    size_t entries = 0;
    vec_each (command, &list.commands)
        entries += command->op == DRAW_TEXT && box_holds(view.legend, command->box.x, command->box.y) &&
                   !strcmp(list.strings.at + command->offset, "apply_stencil");
    assert_int_equal(entries, 1);
    type("0");
    assert_true(list.background == DARK_THEME.chart && shows("Findings"));
}

static enum shade shade_of(const char *start) {
    for (uint32_t kind = 0; kind < view.document.source->kinds.count; kind++)
        if (text_starts(view.document.source->kinds.at[kind].name, start))
            return document_shade(&view.document, kind);
    fail_msg("there is no %s", start);
    return SHADE_FULL;
}

TEST(callers_and_waits_recede_but_not_what_a_device_runs) {
    open_view("tests/data/pytorch/simulated");
    assert_true(shade_of("ProfilerStep") == SHADE_CALLER && shade_of("ncclDev") == SHADE_FULL &&
                shade_of("cudaStreamSync") == SHADE_WAIT);
    close_view(NULL);
    open_view("tests/data/tau/rotate8.ppk");
    assert_int_equal(shade_of("MPI_"), SHADE_WAIT);
}

TEST(a_capabilitys_collection_tells_of_the_whole_one) {
    open_view("tests/data/ghc/overlap.eventlog");
    type(":SELECT * FROM intervals WHERE kind = 'GC' AND role = 'thread'\n");
    click_on(ACTION_CLICK_PANE_ROW, 0);
    assert_true(shows("over all threads") && shows("generation: ") && shows("bytes copied: "));
}

static void list_entries(const char *names, size_t size) {
    struct chooser *chooser = &view.sheet.chooser;
    chooser->entries.count = 0;
    chooser->listed = vec_append(&chooser->entries, names, size);
    view_compose(&view, &list);
}

TEST(a_file_is_chosen_by_typing_and_by_clicks) {
    static const char TOP[] = "../\0.git/\0runs/\0a-run.json\0run.json", INNER[] = "../\0b.lanes";
    open_view(PAUSES);
    press(KEY_CTRL | 'o');
    list_entries(TOP, sizeof TOP);
    assert_true(shows("laneview record") && shows("runs/") && !shows(".git"));
    type("run\n");
    assert_true(!strcmp(view.sheet.typed.text, "runs/") && !view.sheet.chooser.listed);
    list_entries(INNER, sizeof INNER);
    click_on(ACTION_CLICK_FILE, 1);
    list_entries(TOP, sizeof TOP);
    type("run.");
    assert_int_equal(act((struct event){EVENT_KEY, KEY_ENTER}), ACTION_OPEN_CHOSEN);
    assert_string_equal(view.sheet.chooser.chosen, "run.json");
}

SUITE(workbench_tests, VIEW_CASE(idle_time_is_folded_and_the_rest_keeps_its_proportions),
      cmocka_unit_test(a_folded_axis_is_monotone_and_fills_its_box),
      VIEW_CASE(a_click_on_the_path_chooses_its_stretch_and_the_walk_goes_on_from_there),
      VIEW_CASE(the_messages_on_the_path_come_first_and_lead_from_its_lane),
      VIEW_CASE(a_wait_has_a_histogram_and_links_to_who_ended_it_and_back),
      VIEW_CASE(a_query_is_edited_run_marked_framed_and_recalled),
      VIEW_CASE(mixed_values_sort_as_numbers_then_texts_then_none),
      VIEW_CASE(what_is_pasted_is_text_and_never_a_command),
      VIEW_CASE(every_action_is_listed_in_view_and_can_be_clicked_or_searched),
      VIEW_CASE(a_figure_is_light_and_has_a_legend_in_place_of_the_panels),
      VIEW_CASE(callers_and_waits_recede_but_not_what_a_device_runs),
      VIEW_CASE(a_capabilitys_collection_tells_of_the_whole_one),
      VIEW_CASE(a_file_is_chosen_by_typing_and_by_clicks))
