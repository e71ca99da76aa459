/* of_profile.c - the call tree of a profile, from the call paths that its timers are named by. */
#include <math.h>
#include <stdio.h>

#include "analysis/tree/growing.h"
#include "base/bounds.h"
#include "base/short_name.h"
#include "base/slice.h"

#define UNKNOWN_CALLERS "(other callers)"

#define AMBIGUOUS (NO_ID - 1)

struct grafting {
    struct growing growing;
    const struct profile *profile;
    const struct pattern *timers;
    struct dict ends;      /* what is left of each path without its first element, */
    id_vec paths_of_ends;  /* and 1 + the timer that ends so, or AMBIGUOUS */
    struct dict called;    /* the elements that end some path, */
    int64_vec unplaced_ns; /* and for each how much of the present thread's time in it no path has claimed, */
    int64_vec unplaced_calls;
    id_vec calls; /* for each timer: 0, or its node */
};

static bool note_path(struct grafting *grafting, uint32_t timer) {
    const char *name = grafting->profile->timers.at[timer].name, *last = timer_last_element(name);
    if (last == name) return true;
    const char *end = strstr(name, CALL_PATH_ARROW) + strlen(CALL_PATH_ARROW);
    uint32_t *known = dict_value(&grafting->ends, &grafting->paths_of_ends, end, strlen(end));
    if (known) *known = *known ? AMBIGUOUS : timer + 1;
    return known && dict_add(&grafting->called, last, strlen(last)) != NO_ID;
}

static uint32_t call_named(struct grafting *grafting, uint32_t parent, struct slice element) {
    char name[MAX_NAME_BYTES + 1], short_name[SHORT_NAME_BYTES];
    snprintf(name, sizeof name, "%.*s", (int)element.size, element.at);
    if (!pattern_matches(grafting->timers, name)) return parent;
    return growing_call(
        &grafting->growing, parent,
        growing_name(&grafting->growing, name, shorten_name(name, short_name) ? short_name : name, NO_ID));
}

/* The recorder keeps only the last few elements of a long path. Where just one path ends in all but the last of
 * those, it leads on to the callers. */
static uint32_t call_of(struct grafting *grafting, uint32_t timer, size_t depth) {
    if (grafting->calls.at[timer]) return grafting->calls.at[timer];
    const char *name = grafting->profile->timers.at[timer].name, *last = timer_last_element(name);
    uint32_t end = last == name
                       ? NO_ID
                       : dict_find(&grafting->ends, name, (size_t)(last - name) - strlen(CALL_PATH_ARROW)),
             call = TREE_ROOT;
    bool leads_on = end != NO_ID && grafting->paths_of_ends.at[end] != AMBIGUOUS && depth < MAX_ROWS;
    grafting->calls.at[timer] = NO_ID; /* which ends a circle */
    if (leads_on && (call = call_of(grafting, grafting->paths_of_ends.at[end] - 1, depth + 1)) != NO_ID) {
        name = last;
    } else {
        const char *arrow = strstr(name, CALL_PATH_ARROW);
        bool cut = dict_find(&grafting->called, name, arrow ? (size_t)(arrow - name) : strlen(name)) != NO_ID;
        call = cut ? call_named(grafting, TREE_ROOT, slice_of(UNKNOWN_CALLERS)) : TREE_ROOT;
    }
    for (const char *arrow; (arrow = strstr(name, CALL_PATH_ARROW)); name = arrow + strlen(CALL_PATH_ARROW))
        call = call_named(grafting, call, (struct slice){name, (size_t)(arrow - name)});
    return grafting->calls.at[timer] = call_named(grafting, call, slice_of(name));
}

enum pass { COUNT_FLAT, PLACE_PATHS, PLACE_REST, PASSES };

/* A timer's own time is what its flat entry says. The paths that end in it say where that belongs, as far as it
 * goes. */
static void add_entry(struct grafting *grafting, const struct profile_thread *thread, const struct entry *entry,
                      enum pass pass) {
    const struct profile *profile = grafting->profile;
    const struct timer *timer = &profile->timers.at[entry->timer];
    const char *last = timer_last_element(timer->name);
    if (pass == PLACE_PATHS ? !timer->path || !(entry->calls > 0) : !profile_counts(profile, entry)) return;
    if (!pattern_matches(grafting->timers, last)) return;
    uint32_t id = dict_find(&grafting->called, last, strlen(last));
    int64_t own_ns = profile_own_amount(profile, thread, entry), calls = (int64_t)fmin(entry->calls, 0x1p60);
    if (id != NO_ID) {
        int64_t *rest_ns = &grafting->unplaced_ns.at[id], *rest_calls = &grafting->unplaced_calls.at[id];
        *rest_ns += pass == COUNT_FLAT ? own_ns : -(own_ns = min64(own_ns, *rest_ns));
        *rest_calls += pass == COUNT_FLAT ? calls : -(calls = min64(calls, *rest_calls));
    }
    if (pass != COUNT_FLAT && (own_ns || calls))
        growing_add(&grafting->growing, call_of(grafting, entry->timer, 0), calls, own_ns);
}

bool tree_of_profile(struct tree *tree, const struct profile *profile, const struct trace *chart,
                     const struct pattern *threads, const struct pattern *timers, bool inverted) {
    struct grafting grafting = {.profile = profile, .timers = timers};
    growing_begin(&grafting.growing, tree, inverted);
    bool ready = vec_extend(&grafting.calls, profile->timers.count);
    for (uint32_t timer = 0; ready && timer < profile->timers.count; timer++)
        ready = note_path(&grafting, timer);
    grafting.growing.failed |= !ready || !vec_extend(&grafting.unplaced_ns, grafting.called.count) ||
                               !vec_extend(&grafting.unplaced_calls, grafting.called.count);
    for (size_t i = 0; i < profile->threads.count && !grafting.growing.failed; i++) {
        const struct profile_thread *thread = &profile->threads.at[i];
        struct label name = profile_thread_name(thread);
        if (!pattern_matches(threads, name.text) ||
            (chart && i < chart->lanes.count && chart->lanes.at[i].hidden))
            continue;
        for (enum pass pass = 0; pass < PASSES; pass++)
            vec_each (entry, &thread->entries)
                add_entry(&grafting, thread, entry, pass);
        growing_end_thread(&grafting.growing, name.text);
    }
    dict_free(&grafting.ends);
    dict_free(&grafting.called);
    vec_free(&grafting.paths_of_ends);
    vec_free(&grafting.unplaced_ns);
    vec_free(&grafting.unplaced_calls);
    vec_free(&grafting.calls);
    return growing_end(&grafting.growing);
}
