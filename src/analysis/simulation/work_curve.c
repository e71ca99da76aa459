#include "analysis/simulation/work_curve.h"

#include <math.h>

enum {
    RATE_BITS = 30, /* after the binary point, of a rate and of what is done */
    HOME_PART_BITS = 12,
};

bool work_curve_add(struct work_curve *curve, struct span span, int64_t work_ns) {
    if (work_ns <= 0 || span_ns(span) <= 0) return true;
    int64_t rate = (int64_t)fmin((double)work_ns * (1 << RATE_BITS) / (double)span_ns(span) + 0.5,
                                 0x1p62 / (double)curve->graph->lanes.count);
    return vec_push(&curve->points, (struct rate_change){span.start_ns, rate}) &&
           vec_push(&curve->points, (struct rate_change){span.end_ns, -rate});
}

static size_t part_at(const struct work_curve *curve, int64_t time_ns) {
    struct span range = curve->graph->range;
    return (size_t)(clamp64(time_ns, range.start_ns, range.end_ns) - range.start_ns) >> curve->part_bits;
}

static void choose_parts(struct work_curve *curve, size_t most) {
    for (curve->part_bits = 0; part_at(curve, INT64_MAX) > most;)
        curve->part_bits++;
}

/* It spares a search most of its cache misses. */
static bool index_points(struct work_curve *curve) {
    enum { POINTS_A_PART = 8 };
    choose_parts(curve, curve->points.count / POINTS_A_PART);
    curve->firsts.count = 0;
    if (!vec_extend(&curve->firsts, part_at(curve, INT64_MAX) + 2)) return false;
    vec_each (point, &curve->points)
        curve->firsts.at[part_at(curve, point->time_ns) + 1]++;
    for (size_t i = 1; i < curve->firsts.count; i++)
        curve->firsts.at[i] += curve->firsts.at[i - 1];
    return true;
}

/* What changes come to, as a straight line that holds after the last of them. */
struct line {
    int128 done; /* at the start of the range */
    int128 rate;
};

/* `line` is that of all earlier changes. */
static bool accumulate(struct work_curve *curve, struct line line) {
    rate_change_vec *points = &curve->points;
    int64_t now_ns = curve->graph->range.start_ns;
    size_t kept = 0;
    if (!vec_push(points, (struct rate_change){now_ns, 0}) || !sort_pairs(points->at, points->count) ||
        !(curve->done = allocate(points->count, sizeof *curve->done)))
        return false;
    vec_each (change, points) {
        line.done += line.rate * (change->time_ns - now_ns);
        line.rate += change->rate;
        now_ns = change->time_ns;
        kept -= kept && points->at[kept - 1].time_ns == now_ns;
        curve->done[kept] = line.done;
        points->at[kept++] = (struct rate_change){now_ns, (int64_t)line.rate};
    }
    points->count = kept;
    return index_points(curve);
}

static int128 done_at(const struct work_curve *curve, int64_t time_ns) {
    const size_t *first = &curve->firsts.at[part_at(curve, time_ns)];
    size_t count = FIRST_WHERE(i, first[0], first[1], curve->points.at[i].time_ns > time_ns);
    if (!count) return 0;
    const struct rate_change *last = &curve->points.at[count - 1];
    return curve->done[count - 1] + (int128)last->rate * (time_ns - last->time_ns);
}

int64_t work_curve_at(const struct work_curve *curve, int64_t time_ns) {
    int128 done_ns = (done_at(curve, time_ns) + (1 << (RATE_BITS - 1))) >> RATE_BITS;
    return done_ns < INT64_MAX ? (int64_t)done_ns : INT64_MAX;
}

/* For each part of the range, the loader that sums its changes. Each gets about as many. */
static bool choose_homes(struct work_curve *curve, int64_t *homes, size_t count) {
    struct communicator *communicator = curve->graph->communicator;
    int64_t all = 1, before = 0;
    choose_parts(curve, count - 1);
    vec_each (change, &curve->points)
        homes[part_at(curve, change->time_ns)]++;
    if (!communicator_reduce(communicator, homes, count, sum64)) return false;
    for (size_t part = 0; part < count; part++)
        all += homes[part];
    for (size_t part = 0; part < count; part++) {
        int64_t home = before * communicator->size / all;
        before += homes[part];
        homes[part] = home;
    }
    return true;
}

/* Replaces the items by those that others have sent here. */
static bool send_home(const struct work_curve *curve, const int64_t *homes, rate_change_vec *items) {
    struct exchange exchange = {0};
    vec_each (item, items)
        exchange_add(&exchange, (unsigned)homes[part_at(curve, item->time_ns)], item, sizeof *item);
    vec_free(items);
    items->at = exchange_run(&exchange, curve->graph->communicator, sizeof *items->at, &items->count);
    items->capacity = items->count;
    return items->at;
}

static bool accumulate_after_others(struct work_curve *curve) {
    const struct graph *graph = curve->graph;
    struct line own = {0}, before = {0};
    vec_each (change, &curve->points) {
        own.done -= (int128)change->rate * (change->time_ns - graph->range.start_ns);
        own.rate += change->rate;
    }
    VEC(struct line) lines = {0};
    bool ok = vec_push(&lines, own) && communicator_gather(graph->communicator, &lines);
    for (size_t i = 0; ok && i < graph->communicator->loader; i++)
        before = (struct line){before.done + lines.at[i].done, before.rate + lines.at[i].rate};
    vec_free(&lines);
    return ok && accumulate(curve, before);
}

/* A question's `rate` is the loader that asks. The answers come back in the order of the times. */
static bool sum_together(struct work_curve *curve, rate_change_vec *times) {
    struct communicator *communicator = curve->graph->communicator;
    int64_t homes[1 << HOME_PART_BITS] = {0};
    rate_change_vec questions = {0};
    vec_each (time, times)
        time->rate = communicator->loader;
    bool ok = sort_pairs(times->at, times->count) && vec_copy(&questions, times) &&
              choose_homes(curve, homes, COUNT_OF(homes)) && send_home(curve, homes, &curve->points) &&
              send_home(curve, homes, &questions) && accumulate_after_others(curve);
    struct exchange answers = {0};
    for (size_t i = 0; ok && i < questions.count; i++)
        exchange_add(&answers, (unsigned)questions.at[i].rate,
                     &(int128){done_at(curve, questions.at[i].time_ns)}, sizeof(int128));
    vec_free(&questions);
    vec_free(&curve->points);
    free(curve->done);
    curve->done = ok ? exchange_run(&answers, communicator, sizeof *curve->done, &(size_t){0}) : NULL;
    vec_each (time, times)
        time->rate = 0;
    curve->points = *times;
    *times = (rate_change_vec){0};
    return curve->done && index_points(curve);
}

bool work_curve_sum(struct work_curve *curve, rate_change_vec *times) {
    return curve->graph->communicator ? sum_together(curve, times) : accumulate(curve, (struct line){0});
}

void work_curve_free(struct work_curve *curve) {
    vec_free(&curve->points);
    vec_free(&curve->firsts);
    free(curve->done);
}
