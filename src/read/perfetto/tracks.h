/* tracks.h - what happens on tracks, as lanes, counters and messages. Each function accepts NO_ID for a track.
 */
#ifndef LANEVIEW_READ_PERFETTO_TRACKS_H
#define LANEVIEW_READ_PERFETTO_TRACKS_H

#include "read/perfetto/state.h"

/* For a time that will be shown. The first such becomes the reader's 0. */
static inline void perfetto_use_time(struct perfetto *perfetto, int64_t *time_ns) {
    if (!perfetto->has_origin) perfetto->origin_ns = *time_ns, *time_ns = 0, perfetto->has_origin = true;
    perfetto->span = span_union(perfetto->span, (struct span){*time_ns, *time_ns});
}

uint32_t track_lane(struct perfetto *perfetto, uint32_t id);
uint32_t perfetto_kind(struct perfetto *perfetto, struct slice name, const char *category);

/* An end closes the innermost slice that came the same way, and all inside that. */
enum slice_source { FROM_TRACK_EVENT, FROM_ATRACE };

struct slice_event {
    int64_t time_ns;
    uint32_t kind; /* NO_ID for an end */
    uint32_t args;
    enum slice_source source;
};

void track_begin_or_end(struct perfetto *perfetto, uint32_t id, struct slice_event event);
void track_add_slice(struct perfetto *perfetto, uint32_t id, struct interval slice, uint32_t args);
void track_mark(struct perfetto *perfetto, uint32_t id, int64_t time_ns, struct slice name);
void track_count(struct perfetto *perfetto, uint32_t id, uint32_t generation, int64_t time_ns, double value);
void track_add_flow(struct perfetto *perfetto, uint32_t id, struct flow_end end);

/* Closes what is open, joins the flows, and gives lanes and groups what was learnt of them later. */
void tracks_finish(struct perfetto *perfetto);

#endif
