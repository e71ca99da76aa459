/* Keys and the pointer, with no window. */
#include "unit.h"

#include "driver.h"
#include "model/filter/filter.h"
#include "view/timeline/pick.h"

#define POOL "tests/data/swift/blast-2threads/threadpool_info-step5.dat"
#define RANKS "tests/data/swift/blast-2ranks"

/* The old viewer's answers, for clicks at its coordinates. Its lane is the thread id + 1, and N + 1 for calls.
 */
TEST(clicks_read_out_what_the_old_viewer_does) {
    open_view(POOL);
    FILE *file = fopen("tests/data/swift/expected/blast-2threads/threadpool_info-step5.readouts.tsv", "r");
    int checked = 0;
    for (char line[300], *end; fgets(line, sizeof line, file);) {
        int64_t time_ns = (int64_t)(strtod(line, &end) * 1e6);
        long lane = strtol(end, &end, 10);
        if (lane < 1 || lane > 3) continue;
        end[strcspn(end, "\n")] = '\0';
        viewport_show(&view.timeline.viewport, (struct span){time_ns - 500, time_ns + 500}, true);
        view_compose(&view, &list);
        assert_int_equal(click(x_of(time_ns), y_of((uint32_t)lane % 3)), ACTION_PRINT_READOUT);
        assert_readout(end + 1);
        checked++;
    }
    fclose(file);
    assert_int_equal(checked, 22);
}

TEST(a_bar_narrower_than_a_pixel_can_be_picked_and_is_described) {
    open_view("tests/data/swift/blast-1thread/threadpool_info-step5.dat");
    view.width = 700;
    view_compose(&view, &list);
    click(x_of(3129000) - 1, y_of(0));
    assert_readout("engine_collect_end_of_step,  tic/toc =  3.129 / 3.134");
    assert_true(shows("thread 0") && shows(" µs") && shows("chunk size: "));
}

static void assert_selected(const char *name) {
    assert_int_equal(view.document.selection.type, SELECTED_ITEM);
    assert_string_equal(view.document.shown->kinds.at[view.document.selection.item.kind].name, name);
}

TEST(a_picked_kernel_tells_its_launch_and_g_goes_there_and_back) {
    open_view("tests/data/pytorch/simulated/rank0.json");
    uint32_t stream = 0;
    while (strcmp(view.document.shown->lanes.at[stream].name, "thread 7"))
        stream++;
    assert_int_equal(view.timeline.layout.arrows.count, 0);
    click(x_of(4000000), y_of(stream));
    assert_selected("gemm");
    assert_true(shows("launched by cudaLaunchKernel") && shows("queued for 2.9") &&
                shows("operator aten::mm") && shows("Input Dims: [[64, 32]]") && shows("in backward") &&
                shows("grid: [8, 1, 1]"));
    press('g');
    assert_selected("cudaLaunchKernel");
    press('g');
    assert_selected("gemm");
}

TEST(zoom_keeps_the_time_under_the_pointer_down_to_nanoseconds) {
    open_view(POOL);
    struct span home = view.timeline.viewport.span;
    int x = x_of(8000000);
    int64_t time_ns = axis_time(&view.timeline.layout.axis, x + 0.5);
    for (int i = 0; i < 70; i++)
        act((struct event){EVENT_WHEEL, 0, x, y_of(1), .wheel_y = 1});
    assert_true(span_ns(view.timeline.viewport.span) == SHORTEST_VIEW_NS &&
                llabs(axis_time(&view.timeline.layout.axis, x) - time_ns) < 8);
    struct span close = view.timeline.viewport.span;
    press(KEY_BACKSPACE);
    assert_true(span_equal(view.timeline.viewport.span, home));
    press(KEY_SHIFT | KEY_BACKSPACE);
    assert_true(span_equal(view.timeline.viewport.span, close));
    press(KEY_HOME);
    assert_true(span_equal(view.timeline.viewport.span, home) && view.timeline.viewport.following);
}

TEST(drags_pan_select_a_range_and_zoom_to_a_box) {
    open_view(POOL);
    int64_t pixel_ns = span_ns(view.timeline.viewport.span) / view.timeline.layout.chart.width + 1;
    drag((struct event){.modifiers = KEY_SHIFT, .x = x_of(7200000), .y = y_of(1)}, x_of(9000000), y_of(1));
    assert_true(llabs(view.document.range.start_ns - 7200000) <= pixel_ns &&
                llabs(view.document.range.end_ns - 9000000) <= pixel_ns);
    assert_true(shows("utilisation 50.0%") && shows("load balance 50.0%"));
    drag((struct event){.x = x_of(2000000), .y = y_of(1), .right_button = true}, x_of(4000000), y_of(2));
    assert_true(llabs(view.timeline.viewport.span.start_ns - 2000000) <= pixel_ns &&
                llabs(view.timeline.viewport.span.end_ns - 4000000) <= pixel_ns);
    int64_t start_ns = view.timeline.viewport.span.start_ns;
    assert_int_equal(drag((struct event){.x = x_of(3500000), .y = y_of(1)}, x_of(2500000), y_of(1)),
                     ACTION_NONE);
    assert_true(llabs(view.timeline.viewport.span.start_ns - start_ns - 1000000) <= pixel_ns);
    click(view.timeline.layout.overview.x + view.timeline.layout.overview.width * 9 / 10,
          box_middle(view.timeline.layout.overview));
    assert_true(view.timeline.viewport.span.start_ns > 8000000);
}

TEST(the_view_follows_the_data_until_it_is_moved) {
    open_view(POOL);
    viewport_set_extent(&view.timeline.viewport, 20000000);
    assert_int_equal(view.timeline.viewport.span.end_ns, 20200000);
    type("+");
    struct span moved = view.timeline.viewport.span;
    viewport_set_extent(&view.timeline.viewport, 40000000);
    assert_true(span_equal(view.timeline.viewport.span, moved));
}

TEST(a_reload_keeps_the_view_although_time_zero_moves_while_it_loads) {
    open_view(POOL);
    type("++");
    struct span before = view.timeline.viewport.span;
    struct trace *whole = trace_retain(view.document.source),
                 *early = trace_filter(whole, (struct filter){NULL}, NULL);
    early->zero_ns += 5000000;
    view_reset(&view, true);
    view_open(&view, (struct recording){.trace = early});
    view_open(&view, (struct recording){.trace = whole});
    assert_true(span_equal(view.timeline.viewport.span, before));
}

TEST(search_visits_every_hit_once_and_wraps) {
    open_view(POOL);
    type("/UNSK.p\n");
    assert_true(shows("9 hits") &&
                document_colour(&view.document, view.theme, 1) != document_tint(&view.document, view.theme, 1));
    struct item first = view.document.selection.item, previous = first;
    for (int i = 1; i < 9; i++, previous = view.document.selection.item) {
        type("n");
        assert_true(view.document.selection.item.span.start_ns > previous.span.start_ns &&
                    view.document.selection.item.kind == first.kind);
    }
    type("n");
    assert_true(span_equal(view.document.selection.item.span, first.span));
    press(KEY_SHIFT | 'n');
    assert_true(span_equal(view.document.selection.item.span, previous.span));
    type(".,");
    assert_true(span_equal(view.document.selection.item.span, previous.span));
}

TEST(kinds_and_lanes_are_highlighted_hidden_and_sorted) {
    open_view(POOL);
    type("\ni");
    assert_readout("engine_do_drift_all_part,  tic/toc =  8.470 / 8.607");
    assert_true(shows("longest in the run"));
    type("0h");
    assert_int_equal(view.document.shown->count, 168 - 27);
    press(KEY_SHIFT | 'h');
    type("\tjjh");
    assert_true(view.document.shown->lanes.at[1].hidden && view.document.shown->count == 168 - 40);
    press(KEY_SHIFT | 'h');
    type("ll");
    assert_true(y_of(2) < y_of(1));
}

TEST(hiding_a_kind_changes_no_finding) {
    open_view("tests/data/faults/chrome/fully-busy.json");
    type("h");
    assert_true(view.document.shown->count < view.document.source->count);
    press(KEY_TAB);
    assert_true(document_answer(&view.document, TOPIC_VIEW)->utilisation == 1);
    press(KEY_TAB);
    assert_int_equal(document_answer(&view.document, TOPIC_FINDINGS)->explanation->diagnosis.findings.lost_ns,
                     0);
}

TEST(a_run_opens_on_its_step_and_home_shows_all) {
    open_view("tests/data/swift/blast-2threads");
    struct interval rows[] = {{{-9000, -8000}, 0}, {{0, 1000}, 0}};
    struct trace *trace = trace_of(&(interval_vec){rows, 2, 2}, 1, 1, 1);
    trace->opens_at_zero = true;
    view_reset(&view, false);
    view_open(&view, (struct recording){trace});
    assert_in_range(view.timeline.viewport.span.start_ns, 8900, 9000);
    press(KEY_HOME);
    assert_true(view.timeline.viewport.span.start_ns <= 0);
}

#define LOCKED "tests/data/causes/06-omp-critical/before.json"

static const char *selected_kind(void) {
    return view.document.source->kinds.at[view.document.selection.item.kind].name;
}

TEST(a_wait_says_who_ended_it_and_g_goes_along_the_chain) {
    open_view(LOCKED);
    type("/critical_start\n");
    for (int i = 0; i < 20; i++)
        type("n");
    assert_true(shows("released the lock"));
    for (int hop = 0; hop < 3; hop++) {
        struct item before = view.document.selection.item;
        type("g");
        assert_string_equal(selected_kind(), "accumulate_forces");
        assert_true(view.document.selection.item.lane != before.lane &&
                    view.document.selection.item.span.end_ns < before.span.end_ns);
    }
}

static size_t amber_commands(void) {
    size_t count = 0;
    vec_each (command, &list.commands)
        count += command->colour == view.theme->critical;
    return count;
}

TEST(the_path_causes_and_a_kinds_gain_are_shown) {
    open_view(LOCKED);
    size_t plain = amber_commands();
    type("z");
    /* The lock is taken 40 times, and each is a leg with a line to it. */
    assert_in_range(amber_commands() - plain, 78, 84);

    document_highlight(&view.document, "", document_kind_named(&view.document, "accumulate_forces"));
    view_compose(&view, &list);
    assert_true(shows("Twice as fast, it gains 242"));
    type("\t\t\n");
    assert_true(shows("holds a lock") && view.document.finding.lanes.count == 1);
}

static void grow_into(const char *path) {
    struct error error;
    struct trace *later = load_path(path, &error);
    view.document.followed = true;
    view_carry_over(&view, later);
    view_open(&view, (struct recording){later});
}

TEST(the_path_and_the_wide_call_stay_while_a_run_grows) {
    open_view(LOCKED);
    type("z");
    grow_into(LOCKED);
    assert_non_null(document_path(&view.document));
    type("2jj\n");
    uint32_t focus = view.calls.focus, serial = view.calls.serial;
    grow_into(LOCKED);
    view_compose(&view, &list);
    assert_true(focus != TREE_ROOT && view.calls.focus == focus && view.calls.serial != serial);
    type("3");
    assert_int_equal(view.calls.focus, TREE_ROOT);
}

TEST(a_message_is_picked_and_followed_to_its_other_end) {
    open_view(RANKS);
    struct arrow arrow = view.timeline.layout.arrows.at[0];
    click((int)(arrow.from.x + arrow.to.x) / 2, (int)(arrow.from.y + arrow.to.y) / 2);
    assert_true(view.document.selection.type == SELECTED_MESSAGE && shows("rank 0 → rank 1") && shows("tag ") &&
                shows("10,240 bytes") && shows("delay 1"));
    type("g");
    assert_string_equal(view.document.shown->kinds.at[view.document.selection.item.kind].name, "recv/xv");
    assert_true(shows("receives from rank 0") && shows("10,240 bytes") && shows("waited "));
    type("g");
    assert_string_equal(view.document.shown->kinds.at[view.document.selection.item.kind].name, "send/xv");
    type("x");
    assert_int_equal(view.timeline.layout.arrows.count, 0);
    size_t strips = view.timeline.layout.strips.count;
    type("c");
    assert_true(timeline_collapsed(&view.timeline, 0) && view.timeline.layout.strips.count < strips);
}

TEST(random_input_at_any_size_breaks_nothing) {
    static const char *const PATHS[] = {RANKS, "tests/data/ghc/markers.eventlog",
                                        "tests/data/chrome/node-workers.json", "tests/data/tau/traps4.ppk"};
    for (size_t i = 0; i < COUNT_OF(PATHS); i++) {
        seed(i);
        open_view(PATHS[i]);
        for (int round = 0; round < 700; round++) {
            if (!below(60))
                view.width = (int)below(900) + 1, view.height = (int)below(700) + 1,
                view.scale = below(3) ? 1 : 2;
            struct event event = {below(2) ? EVENT_KEY : (enum event_type)below(7)};
            event.modifiers = below(5) ? 0 : KEY_SHIFT << below(2);
            event.x = (int)below(view.width);
            event.y = (int)below(view.height);
            event.right_button = !below(4);
            event.wheel_y = (double)below(7) - 3;
            if (event.type == EVENT_KEY) event.key = BINDINGS[below((int64_t)BINDING_COUNT)].keys[below(2)];
            if (event.type == EVENT_KEY && (!event.key || view.controls.typing))
                event.key = below(2) ? KEY_ENTER : 'e';
            act(event);
            assert_true(span_ns(view.timeline.viewport.span) >= SHORTEST_VIEW_NS && !list.failed);
        }
        close_view(NULL);
    }
}

TEST(with_motion_the_selection_is_what_the_pointer_is_on_unless_a_key_has_chosen) {
    open_view("tests/data/swift/blast-2threads/threadpool_info-step5.dat");
    type("m0");
    int changes = 0, chosen = 0;
    seed(1);
    for (int i = 0; i < 100; i++) {
        for (int x = 200 + (int)below(900); x < 1200 && view.document.selection.type != SELECTED_ITEM; x += 3)
            act((struct event){EVENT_MOVE, .x = x, .y = y_of(1)});
        struct span before = selection_span(&view.document.selection, view.document.shown);
        type((const char[]){"+-aad0"[below(6)], '\0'});
        struct selection under =
            timeline_pick(&view.timeline, view.controls.pointer.x, view.controls.pointer.y);
        struct span span = selection_span(&view.document.selection, view.document.shown);
        assert_true(under.type == view.document.selection.type &&
                    span_equal(span, selection_span(&under, view.document.shown)));
        changes += !span_equal(span, before);
        if (under.type != SELECTED_ITEM) continue;
        type(",");
        chosen += !span_equal(span, selection_span(&view.document.selection, view.document.shown));
        type("0+");
    }
    assert_in_range(changes, 10, 100);
    assert_in_range(chosen, 3, 100);
}

SUITE(input_tests, VIEW_CASE(with_motion_the_selection_is_what_the_pointer_is_on_unless_a_key_has_chosen),
      VIEW_CASE(clicks_read_out_what_the_old_viewer_does),
      VIEW_CASE(a_bar_narrower_than_a_pixel_can_be_picked_and_is_described),
      VIEW_CASE(a_picked_kernel_tells_its_launch_and_g_goes_there_and_back),
      VIEW_CASE(zoom_keeps_the_time_under_the_pointer_down_to_nanoseconds),
      VIEW_CASE(drags_pan_select_a_range_and_zoom_to_a_box),
      VIEW_CASE(the_view_follows_the_data_until_it_is_moved),
      VIEW_CASE(a_reload_keeps_the_view_although_time_zero_moves_while_it_loads),
      VIEW_CASE(search_visits_every_hit_once_and_wraps),
      VIEW_CASE(kinds_and_lanes_are_highlighted_hidden_and_sorted), VIEW_CASE(hiding_a_kind_changes_no_finding),
      VIEW_CASE(a_run_opens_on_its_step_and_home_shows_all),
      VIEW_CASE(a_wait_says_who_ended_it_and_g_goes_along_the_chain),
      VIEW_CASE(the_path_causes_and_a_kinds_gain_are_shown),
      VIEW_CASE(the_path_and_the_wide_call_stay_while_a_run_grows),
      VIEW_CASE(a_message_is_picked_and_followed_to_its_other_end),
      CASE(random_input_at_any_size_breaks_nothing))
