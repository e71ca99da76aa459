/* search.h - what is typed into the search field, and the intervals that it finds. */
#ifndef LANEVIEW_VIEW_DOCUMENT_SEARCH_H
#define LANEVIEW_VIEW_DOCUMENT_SEARCH_H

#include "base/threads.h"
#include "model/trace.h"

enum { SEARCH_BYTES = 256 };

/* One of these is wanted, in this order. */
struct search {
    char text[SEARCH_BYTES];
    uint32_t kind; /* or NO_ID */
    /* Of that kind, only those that were called from these, the innermost first; and with `rooted`, from no
     * more. */
    id_vec callers;
    bool rooted;
};

/* The pattern that the text gives for messages, which is empty if it has none. Returns whether it asks for
 * intervals too. */
bool search_subtype(const char *text, char subtype[SEARCH_BYTES]);

struct hits {
    struct trace *trace; /* with nothing else */
    bool_vec missed;     /* the kinds of which none is a hit because of their name */
    int64_t until_ns;    /* up to which they are complete */
    bool too_costly;     /* a pattern was given up */
};

/* Linear in the kinds, and costs what trace_filter does. The hits are complete up to `until_ns`, and all for 0.
 * False when out of memory or cancelled; free the hits either way. */
bool search_run(struct hits *hits, const struct trace *trace, const struct search *search, int64_t until_ns,
                const atomic_bool *cancel);
void hits_free(struct hits *hits);

#endif
