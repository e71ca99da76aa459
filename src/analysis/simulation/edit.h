/* edit.h - changes to a graph, and what each node costs with them. The graph itself stays as it is, and any
 * number of changes can be made to one edit. */
#ifndef LANEVIEW_ANALYSIS_SIMULATION_EDIT_H
#define LANEVIEW_ANALYSIS_SIMULATION_EDIT_H

#include "analysis/graph/graph.h"

struct context_edit {
    double faster;     /* what is left of its time on the chosen lanes */
    double work, wait; /* and on all: of its work, and of a wait's own time */
    bool named;        /* `faster` is for it or a caller */
    bool moves[2];     /* on threads and on streams: its work is taken away, and comes back as `added` */
    bool shared;       /* idle threads help with it */
    bool gapless;
    bool unsynchronised; /* it does not wait for a device */
    bool prompt;         /* it neither polls nor times out, but wakes at the event */
};

struct added_work {
    int64_t ns;
    uint32_t kind; /* NO_ID for work of any kind */
};

struct edit {
    const struct graph *graph;
    struct context_edit *contexts;
    const bool_vec *lanes;    /* that are faster; NULL for all */
    struct added_work *added; /* for each node; or NULL */
    bool_vec unlocked;        /* semaphores */
    bool_vec instant;         /* names of messages that arrive at once */
    span_vec *flights;        /* for each group, when such a message is on its way there; or NULL */
    bool drops[GAP_TYPES];
    int64_t cores;          /* 0 for as many as there were */
    int64_t clock_error_ns; /* so much of a transfer may be no more than that */
    bool defers; /* whoever puts off a wait for a device also puts off the calls that did not have to wait after
                    it */
    bool yields; /* threads that poll give way */
    bool shares; /* some context is shared */
};

/* It changes nothing yet. All that give a bool are false when out of memory. Free it either way. */
bool edit_start(struct edit *edit, const struct graph *graph);
void edit_free(struct edit *edit);

/* `scales` has, for each kind, what is left of the time inside it; or a negative number. Of nested kinds the
 * innermost counts. Waits get shorter only through what they wait for, but for a sleep, a file, and a
 * communication call that is named itself. */
void edit_speed_up(struct edit *edit, const double *scales, const bool_vec *lanes);
/* The same for one kind on all lanes. */
bool edit_speed_up_kind(struct edit *edit, uint32_t kind, double scale);
/* Such messages arrive at once, and nobody idles while they are on their way to its process. */
bool edit_deliver(struct edit *edit, uint32_t name);

/* How unequally threads, ranks or devices have some work. */
struct distribution {
    int64_t runners, mean_ns, most_ns;
    uint32_t most_lane;
};

/* `lanes_ns` has each lane's work in the whole range, or is NULL for none; that of streams or of threads
 * counts. */
bool distribution_of(struct distribution *distribution, const struct trace *trace, const int64_t *lanes_ns,
                     bool of_streams);
/* `chosen` says for each context whether its work is that work. Whenever one does some of it, each does an
 * equal part instead: each that runs it, or else all. */
bool edit_even_out(struct edit *edit, const bool *chosen, const int64_t *lanes_ns, bool of_streams,
                   bool among_all, uint32_t kind);

enum { WORK_BEFORE, WORK_SHARED, WORK_AFTER, WORK_STAGES };

/* A node does its work. It then ends after its delay, but no sooner than `tail_ns` after its release. */
struct cost {
    int64_t work_ns[WORK_STAGES];
    int64_t delay_ns, tail_ns;
};

/* When the thread of that lane does it. */
struct cost edit_cost(const struct edit *edit, const struct graph_node *node, uint32_t lane,
                      enum scenario scenario);

static inline double edit_faster(const struct edit *edit, uint32_t context, uint32_t lane) {
    return !edit->lanes || flag_at(edit->lanes, lane) ? edit->contexts[context].faster : 1;
}

/* What is left of a context's time in a node of work, before any of it is moved. */
static inline double edit_scale(const struct edit *edit, const struct graph_node *node, uint32_t context,
                                uint32_t lane) {
    if (node->dispatches && edit->drops[GAP_OF_DISPATCH]) return 0;
    return edit_faster(edit, context, lane) * (node->starts_up ? 1 : edit->contexts[context].work);
}

/* Work under a lock that others wait for stays where it is, and so does that of a device's host. */
static inline bool node_may_move(const struct graph *graph, const struct graph_node *node) {
    return !node->waits && node->held_lock == NO_ID && !node->starts_up && !graph->lanes.at[node->lane].feeds;
}

static inline bool edit_moves(const struct edit *edit, const struct graph_node *node, uint32_t context) {
    return edit->added && edit->contexts[context].moves[edit->graph->trace->lanes.at[node->lane].stream] &&
           node_may_move(edit->graph, node);
}

#endif
