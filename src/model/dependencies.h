/* dependencies.h - what the recorder logged of who set work going on another lane, and who waited for it:
 * between hosts and their devices, and between a thread and one that works for it. A trace has these once its
 * load has ended. */
#ifndef LANEVIEW_MODEL_DEPENDENCIES_H
#define LANEVIEW_MODEL_DEPENDENCIES_H

#include "model/trace.h"

enum dependency_type {
    DEPENDENCY_LAUNCH,   /* from the start of a host's call to the start of its work on a stream */
    DEPENDENCY_EVENT,    /* from the end of a stream's work to the start of another's that waited for it */
    DEPENDENCY_SYNC,     /* from a stream's work to a moment in the host's call that waited for it */
    DEPENDENCY_BACKWARD, /* from the start of an operator to the start of one that works out its gradient */
    DEPENDENCY_HANDOVER, /* from a thread to one that works for it meanwhile, */
    DEPENDENCY_RETURN,   /* and back */
    DEPENDENCY_TYPES,
};

extern const char *const DEPENDENCY_NAMES[DEPENDENCY_TYPES];

struct dependency {
    int64_t from_ns, to_ns;
    int64_t stall_ns;  /* for this long before to_ns the lane could only wait, though no call of its says so */
    uint32_t from, to; /* lanes */
    enum dependency_type type;
};

/* They are in order of the lane that they lead to, and then of to_ns. */
size_t dependency_count(const struct trace *trace);
struct dependency dependency_at(const struct trace *trace, size_t index);

/* The index of the first that leads to the lane at or after the time, or to a later lane. O(log n). */
size_t dependency_seek(const struct trace *trace, uint32_t lane, int64_t time_ns);

/* The one of that type that leads to the lane at just that time. */
bool dependency_to(const struct trace *trace, uint32_t lane, int64_t time_ns, enum dependency_type type,
                   struct dependency *found);

/* The first that lead from the lane during the span to work on a stream, or to a gradient: at most `room`.
 * Returns how many. */
size_t dependencies_from(const struct trace *trace, uint32_t lane, struct span span, struct dependency *found,
                         size_t room);

/* The lane's first stall that ends after the time, joined with those that it overlaps; or NO_TIME. O(log n). */
struct span stall_after(const struct trace *trace, uint32_t lane, int64_t time_ns);

#endif
