/* fixes.h - what can be done about a cause, as an edit of the graph. */
#ifndef LANEVIEW_ANALYSIS_CAUSES_FIXES_H
#define LANEVIEW_ANALYSIS_CAUSES_FIXES_H

#include "analysis/causes/naming.h"
#include "analysis/simulation/edit.h"

/* After each stands what its `kind` is. */
enum fix_type {
    FIX_EVEN_OUT,       /* a function, or NO_ID for all work: each thread that runs it gets the mean */
    FIX_EVEN_KERNELS,   /* the same among devices */
    FIX_EVEN_AMONG_ALL, /* the same, with the threads that do not run it */
    FIX_SHARE,          /* the same: idle threads help with it */
    FIX_UNLOCK,         /* a function, whose locks no longer exclude anyone */
    FIX_HOST,           /* a function that a device waits for, and that takes no time */
    FIX_DROP,           /* overhead or a copy, likewise */
    FIX_CALLS,          /* a call, which takes no time of its own */
    FIX_WAKE,           /* a function that sleeps: it wakes at the event, or at once */
    FIX_IO,             /* a function that is blocked, and then is not */
    FIX_UNSYNC,         /* an operator or a call that no longer waits for a device */
    FIX_YIELD,          /* the call that polls most: all that poll give way to those who work */
    FIX_TINY_GAPS,      /* the kind after which they are gone */
    FIX_GAPS,           /* an enum gap_type */
    FIX_DELIVER,        /* a message's name: it arrives at once */
    FIX_NONE,           /* for start-up */
};

struct fix {
    enum fix_type type;
    uint32_t kind;
};

/* The fix for the time that a context owns, where that is no work of the program's. */
struct fix fix_of_context(const struct graph *graph, uint32_t context, bool timed_out);
/* The kind that a wait for a device is put down to. */
uint32_t sync_culprit(const struct graph *graph, uint32_t context);

/* False when out of memory. */
bool fix_apply(const struct fix *fix, const struct naming *naming, struct edit *edit);

#endif
