/* driver.h - a view without a window, and the means to use it as a user would. */
#ifndef LANEVIEW_TESTS_UNIT_DRIVER_H
#define LANEVIEW_TESTS_UNIT_DRIVER_H

#include "unit.h"
#include "view/view.h"

extern struct view view;
extern struct draw_list list;

void open_view(const char *path);
int close_view(void **state);
enum action act(struct event event);
void press(uint32_t key);
void type(const char *keys);
enum action drag(struct event event, int x, int y);
enum action click(int x, int y);
enum action click_on(enum action action, uint32_t target);
int x_of(int64_t time_ns);
int y_of(uint32_t lane);
void assert_readout(const char *expected);
bool shows(const char *text);

#define VIEW_CASE(name) cmocka_unit_test_teardown(name, close_view)

#endif
