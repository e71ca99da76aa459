#include "driver.h"

#include "analysis/clocks.h"
#include "exercise.h"
#include "view/document/readout.h"
#include "view/figures/profile_chart.h"

struct view view;
struct draw_list list;

void open_view(const char *path) {
    struct error error;
    struct recording recording;
    assert_true(load_recording(&(struct load_options){&path, 1}, NULL, &recording, &error) &&
                recording_add_chart(&recording) && clocks_align(recording.trace, ALIGN_AUTO));
    view_init(&view, &DARK_THEME, FOR_WINDOW, 1600, 900);
    list = (struct draw_list){.measurer = PLAIN_FONT};
    view_open(&view, recording);
    view_compose(&view, &list);
}

int close_view(void **state) {
    view_free(&view);
    draw_free(&list);
    return 0;
}

enum action act(struct event event) {
    enum action action = controls_take(&view.controls, event);
    view_compose(&view, &list);
    return action;
}

void press(uint32_t key) {
    act((struct event){EVENT_KEY, key});
}

void type(const char *keys) {
    for (; *keys; keys++)
        press(*keys == '\n' ? KEY_ENTER : *keys == '\t' ? KEY_TAB : (uint32_t)*keys);
}

enum action drag(struct event event, int x, int y) {
    event.type = EVENT_PRESS;
    act(event);
    act((struct event){EVENT_MOVE, 0, x, y, event.modifiers});
    return act((struct event){EVENT_RELEASE, 0, x, y, event.modifiers, event.right_button});
}

enum action click(int x, int y) {
    return drag((struct event){.x = x, .y = y}, x, y);
}

enum action click_on(enum action action, uint32_t target) {
    vec_each (hotspot, &view.controls.hotspots) {
        if (hotspot->action != action || hotspot->target != target) continue;
        struct event event = {EVENT_PRESS, .x = hotspot->box.x + hotspot->box.width / 2,
                              .y = box_middle(hotspot->box)};
        enum action left = act(event);
        event.type = EVENT_RELEASE;
        act(event);
        return left;
    }
    fail_msg("there is no such control");
    return ACTION_NONE;
}

int x_of(int64_t time_ns) {
    return (int)axis_x(&view.timeline.layout.axis, time_ns);
}

int y_of(uint32_t lane) {
    return (int)timeline_place(&view.timeline, lane).y;
}

void assert_readout(const char *expected) {
    char text[READOUT_BYTES];
    readout_of_selection(&view.document, text);
    assert_string_equal(text, expected);
}

bool shows(const char *text) {
    return memmem(list.strings.at, list.strings.count, text, strlen(text));
}
