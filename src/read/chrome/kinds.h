/* kinds.h - the kind of a span. One name is one kind, unless its categories give it several classes. Then the
 * first of those classes keeps the name, and each other has its own added: "fetch (wait)". */
#ifndef LANEVIEW_READ_CHROME_KINDS_H
#define LANEVIEW_READ_CHROME_KINDS_H

#include "read/chrome/state.h"
#include "read/meanings.h"

uint32_t chrome_kind(struct chrome *chrome, const struct chrome_event *event, bool begins);

/* Whether a span of that category, unquoted, is of a kind with this meaning and category, and changes nothing
 * of it. */
static inline bool chrome_kind_covers(struct meaning meaning, struct slice own, struct slice category) {
    if (slice_equal(own, category) || (meaning.source != SOURCE_DEFAULT && meaning.source != SOURCE_CATEGORY))
        return true;
    struct meaning other = meaning_of_categories(category);
    return other.class == meaning.class && other.part <= meaning.part;
}

static inline struct slice category_of(const struct kind *kind) {
    return slice_of(kind->category ? kind->category : "");
}

#endif
