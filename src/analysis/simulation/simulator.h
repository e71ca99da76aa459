/* simulator.h - runs a graph with an edit, event by event. Threads compete for cores, for locks and signals,
 * and for the items of queues. It takes O(log lanes) for each node. */
#ifndef LANEVIEW_ANALYSIS_SIMULATION_SIMULATOR_H
#define LANEVIEW_ANALYSIS_SIMULATION_SIMULATOR_H

#include "analysis/simulation/edit.h"

/* When a node ran, and on whose thread. */
struct node_run {
    struct span span;
    int64_t worked_ns; /* when its work was done */
    uint32_t lane;
    uint32_t next; /* the node that the thread went on to */
};

struct simulation {
    enum scenario scenario;
    struct node_run *runs; /* room for each node, if they are wanted; or NULL */
    int64_t length_ns;     /* of the range */
    int64_t circular;      /* recorded dependencies that led in a circle, whose waits have kept their length */
};

/* False when out of memory or cancelled. */
bool simulate(struct simulation *simulation, const struct edit *edit, const atomic_bool *cancel);

#endif
