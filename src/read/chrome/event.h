/* event.h - one event of a Chrome trace, taken apart. */
#ifndef LANEVIEW_READ_CHROME_EVENT_H
#define LANEVIEW_READ_CHROME_EVENT_H

#include "base/bytes.h"
#include "base/slice.h"

/* Each field is as written, quotes included; `at` is NULL if the event lacks it. */
struct chrome_event {
    struct slice ph, name, cat, ts, dur, pid, tid, id, bp, args;
    bool bound;         /* it has a bind_id */
    uint32_t kept_args; /* their number among the trace's, if they are there already */
    struct slice text;  /* all of it, if it has further members; for json_member */
};

/* An id of up to eight bytes as one word; 0 for any other. It lies in the source's padded text. */
static inline uint64_t short_id(struct slice id) {
    return id.size - 1 < 8 ? load_le64(id.at) << (64 - 8 * id.size) : 0;
}

/* Moves past the object; on failure, to where it failed. Sets `commas` if it has decimal commas. */
bool chrome_parse_event(const char **text, struct chrome_event *event, bool *commas);

#endif
