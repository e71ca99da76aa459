/* What the chart shows, and how things are found in it. */
#include "driver.h"

#include <glob.h>
#include <math.h>
#include <unistd.h>

#include "draw/paint.h"
#include "exercise.h"
#include "remote/client.h"
#include "view/timeline/arrange.h"

#define RANKS "tests/data/swift/blast-2ranks"
#define TORCH "tests/data/pytorch/simulated/rank0.json"

/* Opens a trace of processes × threads, each with spans nested that deep. Every `idle`-th thread has one tiny
 * span instead. */
static void open_grid(int processes, int threads, int depth, int idle) {
    char path[] = "/tmp/laneview-grid-XXXXXX";
    FILE *file = fdopen(mkstemp(path), "w");
    fputs("[", file);
    for (int i = 0; i < processes * threads; i++)
        for (int level = 0, tiny = idle && i % idle == 1; level < (tiny ? 1 : depth); level++)
            fprintf(file, "{\"ph\":\"X\",\"name\":\"f_%d\",\"pid\":%d,\"tid\":%d,\"ts\":%d,\"dur\":%d},\n",
                    level, i / threads, i, level, tiny ? 1 : 10000 - 2 * level);
    fputs("]", file);
    fclose(file);
    open_view(path);
    unlink(path);
}

static void assert_filled(void) {
    const struct layout *layout = &view.timeline.layout;
    assert_in_range(layout->content_px, layout->chart.height - 8, layout->chart.height);
}

static void click_first(enum action action) {
    vec_each (hotspot, &view.controls.hotspots) {
        if (hotspot->action != action) continue;
        click(hotspot->box.x + 3, box_middle(hotspot->box));
        return;
    }
    fail();
}

TEST(lanes_fill_the_chart_at_any_depth) {
    for (int depth = 1; depth < 700; depth *= 3) {
        open_grid(1, 16, depth, 0);
        assert_filled();
        assert_true(shows("thread 15") && shows("f_0") && view.timeline.layout.heights.row_px >= 14);
        if (depth == 27) {
            assert_true(shows("rows in one") && shows("f_26"));
            click_first(ACTION_FOLD_ALL);
            assert_true(view.timeline.layout.places.at[3].rows == 27 && !shows("rows in one"));
        }
        close_view(NULL);
    }
}

TEST(nearly_empty_lanes_are_one_band_until_it_is_opened) {
    open_grid(1, 60, 2, 2);
    assert_filled();
    assert_true(shows("30 nearly empty") && view.timeline.layout.places.at[1].rows == 0);
    click_first(ACTION_CLICK_ASIDE);
    assert_int_equal(view.timeline.layout.places.at[1].rows, 1);
}

TEST(many_ranks_are_bands_and_a_few_headers_take_little) {
    for (int ranks = 2; ranks <= 512; ranks *= 2) {
        open_grid(ranks, 8, 1, 0);
        int header_px = 0;
        vec_each (strip, &view.timeline.layout.strips)
            header_px += strip->type == STRIP_HEADER && !strip->count ? strip->box.height : 0;
        assert_filled();
        assert_true(header_px <= view.timeline.layout.chart.height / 6);
        assert_int_equal(timeline_collapsed(&view.timeline, 0), ranks >= 16);
        if (ranks == 64) {
            click(30, y_of(8 * 9));
            assert_true(!timeline_collapsed(&view.timeline, 9) && timeline_collapsed(&view.timeline, 10) &&
                        view.timeline.layout.places.at[8 * 9 + 1].row_px >= 16);
        }
        close_view(NULL);
    }
}

TEST(a_pinned_lane_stays_at_the_top) {
    open_grid(1, 16, 30, 0);
    click(x_of(5000000), y_of(9));
    press(KEY_SHIFT | 'p');
    assert_true(y_of(9) < y_of(0));
    press(KEY_ESCAPE);
    press(KEY_SHIFT | 'c');
    int top = y_of(9);
    press(KEY_PAGE_DOWN);
    assert_true(y_of(9) == top && y_of(0) < view.timeline.layout.chart.y + view.timeline.layout.pinned_px);
}

static double least_distance(const struct theme *theme, bool by_self, bool of_waits) {
    const struct answer *whole = document_answer(&view.document, TOPIC_VIEW);
    uint32_t kinds[12];
    size_t count = min_size(whole->totals.ranking.count, COUNT_OF(kinds));
    double least = 100;
    for (size_t i = 0; i < count; i++) {
        kinds[i] = by_self ? whole->kinds.at[i] : (uint32_t)whole->totals.ranking.at[i].kind;
        for (size_t j = 0; j < i; j++)
            if (document_shade(&view.document, kinds[i]) != SHADE_CALLER &&
                document_shade(&view.document, kinds[j]) != SHADE_CALLER &&
                of_waits == (document_shade(&view.document, kinds[i]) == SHADE_WAIT &&
                             document_shade(&view.document, kinds[j]) == SHADE_WAIT))
                least = fmin(least, colour_distance(document_tint(&view.document, theme, kinds[i]),
                                                    document_tint(&view.document, theme, kinds[j])));
    }
    return least;
}

/* In CIELAB, about 2 can just be seen. The shared samples count where they are present. */
TEST(the_twelve_largest_kinds_are_easy_to_tell_apart) {
    glob_t found;
    glob(
        "{tests/data/{swift/{blast,cosmo}*,chrome/{clang,node,uftrace}*,ghc/{pargc,markers,spans}.eventlog,tau/rotate8.ppk,pytorch/h200/*.gz,causes/*/before.json},"
        "../shared/samples/{large/swift-8ranks,recorded/swift/cosmo-4ranks,public/{pytorch/two-ranks,bazel/*.gz,tau/{gromacs-4,ring-4}.ppk}}}",
        GLOB_BRACE, NULL, &found);
    assert_true(found.gl_pathc > 10);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        open_view(found.gl_pathv[i]);
        press(KEY_HOME);
        for (int way = 0; way < 4; way++) {
            const struct theme *theme = way % 2 ? &DARK_THEME : &LIGHT_THEME;
            double work = least_distance(theme, way / 2, false), waits = least_distance(theme, way / 2, true);
            if (work < 18 || waits < 10)
                fail_msg("%s: %.1f, and %.1f between waits", found.gl_pathv[i], work, waits);
        }
        close_view(NULL);
    }
    globfree(&found);
}

static bool has_texel(uint32_t colour) {
    vec_each (texel, &list.texels)
        if (*texel >> 24 && (*texel | 0xFF000000) == colour) return true;
    return false;
}

TEST(bars_are_coloured_by_class_or_by_duration) {
    open_view("tests/data/causes/01-barrier-imbalance/before.json");
    press(KEY_SHIFT | 'b');
    assert_true(has_texel(colour_of_name("wait")) && has_texel(colour_of_name("work")) && shows("overhead"));
    press(KEY_SHIFT | 'b');
    assert_true(has_texel(colour_of_change(view.theme, 0.55)) && has_texel(colour_of_change(view.theme, 0)) &&
                shows("over 4 ×"));
}

static int64_t hits_of(const char *text) {
    document_highlight(&view.document, text, NO_ID);
    view_compose(&view, &list);
    return document_matches(&view.document) ? document_matches(&view.document)->count : -1;
}

TEST(the_search_takes_the_filters_of_list_and_messages) {
    open_view(RANKS);
    int64_t all = hits_of("pair"), longer = hits_of("pair >5us");
    assert_true(longer > 0 && longer < all && hits_of("--longer 5us pair") == longer);
    size_t arrows = view.timeline.layout.arrows.count;
    assert_int_equal(hits_of("subtype:^xv$"), -1);
    assert_in_range(view.timeline.layout.arrows.count, 1, arrows - 1);
    vec_each (arrow, &view.timeline.layout.arrows)
        assert_string_equal(
            trace_name(view.document.shown, message_at(view.document.shown, arrow->message).name), "xv");
    close_view(NULL);
    open_view(TORCH);
    assert_true(hits_of("input_dims=64") > 0 && hits_of("--where input_dims=64") == hits_of("input_dims=64") &&
                !hits_of("input_dims=65"));
}

/* The slow twin of the index of ends. */
TEST(arrows_are_those_with_an_end_in_view) {
    open_view(RANKS);
    const struct trace *trace = view.document.shown;
    seed(1);
    for (int round = 0; round < 40; round++) {
        int64_t start_ns = below(trace->extent_ns);
        viewport_show(&view.timeline.viewport, (struct span){start_ns, start_ns + below(trace->extent_ns / 8)},
                      true);
        view_compose(&view, &list);
        size_t count = 0;
        for (size_t i = 0; i < message_count(trace); i++)
            count += span_holds(view.timeline.viewport.span, message_at(trace, i).from.time_ns) ||
                     span_holds(view.timeline.viewport.span, message_at(trace, i).to.time_ns);
        assert_in_range(view.timeline.layout.arrows.count, view.timeline.layout.arrow_stride > 1 ? 0 : count,
                        count);
    }
}

TEST(a_resting_pointer_gets_a_tooltip_and_selects_nothing) {
    open_grid(1, 2, 1, 0);
    act((struct event){EVENT_MOVE, 0, x_of(5000000), y_of(1)});
    assert_false(shows("× the mean"));
    act((struct event){EVENT_HOVER});
    assert_true(shows("× the mean") && view.document.selection.type == SELECTED_NOTHING);
    act((struct event){EVENT_MOVE, 0, 0, 0});
    assert_false(shows("× the mean"));
}

TEST(the_range_button_makes_the_next_drag_select) {
    open_grid(1, 2, 1, 0);
    assert_true(shows("Heat map") && shows("Select range"));
    click_first(ACTION_RANGE_TOOL);
    drag((struct event){.x = x_of(2000000), .y = y_of(1)}, x_of(4000000), y_of(1));
    assert_in_range(span_ns(view.document.range), 1980000, 2020000);
    click_first(ACTION_RANGE_TOOL);
    assert_false(span_exists(view.document.range));
}

TEST(slow_scrolling_adds_up_and_drift_does_not_pan) {
    open_view(RANKS);
    for (uint32_t i = 0; i < 9; i++)
        act((struct event){EVENT_WHEEL, 0, 1500, 400, .wheel_y = -0.125, .time_ms = 20 * i});
    assert_int_equal(view.panel.first, 3);
    int x = x_of(50000000);
    int64_t time_ns = axis_time(&view.timeline.layout.axis, x + 0.5),
            before_ns = span_ns(view.timeline.viewport.span);
    for (uint32_t i = 0; i < 30; i++)
        act((struct event){EVENT_WHEEL, 0, x, 400, .wheel_x = i % 3 ? 0.1 : 0, .wheel_y = i % 3 == 1 ? 0 : 0.3,
                           .time_ms = 1000 + 20 * i});
    assert_true(span_ns(view.timeline.viewport.span) < before_ns / 4 && abs(x_of(time_ns) - x) <= 1);
    act((struct event){EVENT_WHEEL, 0, x, 400, .wheel_x = 1, .time_ms = 3000});
    assert_true(x_of(time_ns) < x - 50);
}

TEST(a_call_of_the_tree_leads_to_just_its_intervals) {
    open_view("tests/data/causes/06-omp-critical/before.json");
    for (const char *key = "23"; *key; key++) {
        press((uint32_t)*key);
        assert_true(shows("spread over threads"));
        for (int row = 1; row < (int)view.calls.rows.count; row++) {
            calls_move_cursor(&view.calls, row - view.calls.cursor);
            int64_t count = calls_tree(&view.calls)->nodes.at[calls_chosen(&view.calls)].count;
            press('g');
            assert_true(!view.calls.open && view.document.selection.type == SELECTED_ITEM);
            assert_int_equal(document_matches(&view.document)->count, count);
            press((uint32_t)*key);
        }
    }
}

static void compose_sample(struct view *view, struct draw_list *list, int width, int height) {
    struct error error;
    view_init(view, &DARK_THEME, FOR_WINDOW, width, height);
    view_open(view, (struct recording){.trace = load_path("tests/data/swift/blast-2ranks", &error)});
    view_compose(view, list);
}

static char *as_svg(const struct draw_list *list) {
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    assert_true(out && paint_svg(list, out, 0) && !fclose(out));
    return text;
}

TEST(frames_arrive_as_they_were_and_one_that_is_unchanged_costs_little) {
    struct view view;
    struct draw_list list = {.measurer = PLAIN_FONT}, arrived = {0};
    struct frames host = {0}, client = {0};
    compose_sample(&view, &list, 900, 600);
    size_t size = 0;
    for (const char *key = "+d++aaz?"; *key; key++) {
        controls_take(&view.controls, (struct event){EVENT_KEY, (uint32_t)*key});
        view_compose(&view, &list);
        for (int again = 0; again < 2; again++) {
            struct slice packed = frames_pack(&host, &list);
            assert_true(frames_unpack(&client, packed, &arrived));
            size = packed.size;
        }
        char *sent = as_svg(&list), *got = as_svg(&arrived);
        assert_true(!strcmp(sent, got));
        assert_in_range(size, 1, 200);
        free(sent);
        free(got);
    }
    frames_free(&host);
    frames_free(&client);
    draw_free(&list);
    draw_free(&arrived);
    view_free(&view);
}

TEST(a_host_cannot_make_its_client_save_copy_or_crash) {
    struct view view;
    struct draw_list list = {.measurer = PLAIN_FONT};
    struct frames frames = {0};
    struct writer letters = {0}, plain = {0};
    compose_sample(&view, &list, 300, 200);
    put_packet(&letters, PACKET_COPY, slice_of("text"));
    put_packet(&letters, PACKET_PICTURE, frames_pack(&frames, &list));
    assert_true(fuzz_client(letters.bytes.at, letters.bytes.count));
    seed(4);
    for (int round = 0; round < 200; round++) {
        plain.bytes.count = 0;
        put_list(&plain, &list);
        size_t texel_bytes = 4 * list.texels.count,
               at = (size_t)below((int64_t)(plain.bytes.count - texel_bytes));
        plain.bytes.at[round % 4 ? at + texel_bytes : at % 24] = (char)below(256);
        assert_true(fuzz_client(plain.bytes.at, plain.bytes.count));
    }
    vec_free(&letters.bytes);
    vec_free(&plain.bytes);
    frames_free(&frames);
    draw_free(&list);
    view_free(&view);
}

SUITE(picture_tests, CASE(frames_arrive_as_they_were_and_one_that_is_unchanged_costs_little),
      CASE(a_host_cannot_make_its_client_save_copy_or_crash), CASE(lanes_fill_the_chart_at_any_depth),
      VIEW_CASE(nearly_empty_lanes_are_one_band_until_it_is_opened),
      CASE(many_ranks_are_bands_and_a_few_headers_take_little), VIEW_CASE(a_pinned_lane_stays_at_the_top),
      CASE(the_twelve_largest_kinds_are_easy_to_tell_apart),
      VIEW_CASE(bars_are_coloured_by_class_or_by_duration),
      VIEW_CASE(the_search_takes_the_filters_of_list_and_messages),
      VIEW_CASE(arrows_are_those_with_an_end_in_view),
      VIEW_CASE(a_resting_pointer_gets_a_tooltip_and_selects_nothing),
      VIEW_CASE(the_range_button_makes_the_next_drag_select),
      VIEW_CASE(slow_scrolling_adds_up_and_drift_does_not_pan),
      VIEW_CASE(a_call_of_the_tree_leads_to_just_its_intervals))
