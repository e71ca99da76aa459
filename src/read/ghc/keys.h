/* keys.h - the summary of a GHC eventlog. Each interval belongs to a key: GC, a user's START/STOP label, or
 * a thread. Overlapping uses of a key merge, GC is cut out of user keys, and each key gets a summary lane. */
#ifndef LANEVIEW_READ_GHC_KEYS_H
#define LANEVIEW_READ_GHC_KEYS_H

#include "base/sort.h"
#include "read/ghc/events.h"

struct key_change {
    int64_t time_ns;
    uint32_t id;
    uint16_t status, type;
};

typedef VEC(struct key_change) key_change_vec;

struct ghc_key {
    enum ghc_key_type { KEY_GC, KEY_USER, KEY_THREAD } type;
    int64_t number;    /* a subscript or a thread id */
    const char *label; /* a user key's */
    uint32_t lane;     /* NO_ID if it has no interval */
    uint32_t kind;     /* NO_ID until asked for */

    int64_t created_ns, finished_ns; /* a thread's; -1 if not seen */
    uint32_t newest_label;           /* NO_ID if it has none */

    int64_t depth, since_ns; /* while the events are gone through */
};

struct ghc_label {
    const char *text;
    int64_t time_ns;
    uint32_t key, older;
};

/* What the runtime says of a collection, mostly just after its end. Each is -1 until then. */
struct ghc_collection {
    int64_t generation, copied_bytes, live_bytes;
};

/* Zero it; `window_name` may be set. Its strings belong to the trace. Times are the log's own. */
struct ghc_log {
    const char *window_name; /* a user event whose uses are `windows`, and which then has no lane */
    bool keys_only;          /* the trace is to have the keys' lanes alone, however many */

    VEC(struct ghc_key) keys; /* the first is GC */
    VEC(struct ghc_label) labels;
    VEC(struct ghc_collection) collections;
    struct span range; /* from the first capability's creation to the last event; NO_TIME if empty */
    VEC(struct span) windows;

    struct dict key_ids;
    key_change_vec changes; /* the events that open, close or name a key */
    uint32_t window_key;
    uint32_t recent_threads[256]; /* keys, by the low bits of a thread's id */
    id_vec reasons;               /* COLUMN_TEXT for each stop status */
    int64_t startup_ns;
};

/* The fields of a thread's run, and of any other interval of a GHC trace. */
extern const struct schema GHC_SCHEMA;

bool ghc_log_init(struct ghc_log *log, struct load *load);
void ghc_log_free(struct ghc_log *log);
void ghc_log_keep(struct checkpoint *checkpoint, struct ghc_log *log);

/* Notes an event, in file order. Returns the key that it concerns, or NO_ID. */
uint32_t ghc_log_add(struct ghc_log *log, struct load *load, const struct ghc_decoder *decoder,
                     const struct ghc_event *event);

/* Goes through the events by time, and makes the lanes. */
void ghc_log_summarise(struct ghc_log *log, struct load *load, const char *file, struct span span);

uint32_t ghc_key_kind(struct ghc_log *log, struct builder *builder, uint32_t id);
int64_t ghc_reason_text(struct ghc_log *log, struct builder *builder, unsigned status);

/* A thread's labels up to that time, newest first, and its id, joined by colons: "writer:worker:7". */
void ghc_thread_name(const struct ghc_log *log, const struct ghc_key *key, int64_t until_ns, char *name,
                     size_t size);

#endif
