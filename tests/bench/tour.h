/* tour.h - drives the real window with SDL events, and times its frames. These end the program at any failure.
 */
#ifndef LANEVIEW_TESTS_BENCH_TOUR_H
#define LANEVIEW_TESTS_BENCH_TOUR_H

#include "app/app.h"

enum { WIDTH = 1920, HEIGHT = 1080 };

void keep(timed_index_vec *times, int64_t ns);
void record(timed_index_vec *times, int64_t start_ns);

void step(struct app *app, int wait_ms);
/* A frame for each key. */
void type(struct app *app, const char *keys, timed_index_vec *times);
/* Until nothing has been drawn for a while and no background job is left. */
void settle(struct app *app, timed_index_vec *times);
/* Zooms in on an interval as far as it goes and out again, panning to and fro at every level. */
void tour(struct app *app, timed_index_vec *times);
/* The least that any viewer must do: one textured quad over the whole window, and the swap. The window is of no
 * more use afterwards. */
void time_bare_quad(struct app *app, timed_index_vec *times);

#endif
