/* diderot.h - how a Diderot log's trace is laid out, for those who report on it.
 * Lane 0 is the controller and lane i worker i. The kinds are the states, in this order. The tallies
 * begin with DIDEROT_COUNTERS for each lane in turn. */
#ifndef LANEVIEW_READ_DIDEROT_DIDEROT_H
#define LANEVIEW_READ_DIDEROT_DIDEROT_H

enum diderot_state { DIDEROT_WAITING, DIDEROT_RUNNING, DIDEROT_OTHER, DIDEROT_DEAD };

enum diderot_counter {
    DIDEROT_EVENTS,
    DIDEROT_BLOCKS,
    DIDEROT_STARTS,
    DIDEROT_UPDATES,
    DIDEROT_STABILIZES,
    DIDEROT_DIES,
    DIDEROT_COUNTERS
};

#endif
