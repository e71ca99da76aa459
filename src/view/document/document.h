/* document.h - what a view is of: a trace, what is hidden, highlighted and selected in it, and the questions
 * about it that are answered in the background. It knows nothing of pixels. One thread only. */
#ifndef LANEVIEW_VIEW_DOCUMENT_DOCUMENT_H
#define LANEVIEW_VIEW_DOCUMENT_DOCUMENT_H

#include "draw/colours.h"
#include "draw/list.h"
#include "model/recording.h"
#include "view/document/questions.h"
#include "view/document/selection.h"

/* What stands out while the rest is dimmed: the kinds that a search matches, or else one kind. */
struct highlight {
    char search[256];
    uint32_t kind;         /* or NO_ID */
    uint32_t next_longest; /* which of that kind's longest intervals to go to next */
    bool_vec dimmed;       /* for each kind; empty if nothing is highlighted */
    uint32_t revision;     /* rises when that changes */
    bool too_costly;       /* the search was given up as a pattern */
};

struct hiding {
    bool_vec lanes, kinds;
    uint32_t revision; /* raise it when they change */
};

struct tint {
    const char *name;
    uint32_t colour;
    bool waits;
};

struct document {
    struct trace *source;      /* as loaded; NULL before anything has come */
    const struct trace *shown; /* without what is hidden */
    struct profile *profile;   /* set if `source` is the chart of one */

    const char *name; /* until the trace has a title */
    bool loading;
    int64_t done_bytes, total_bytes;
    struct error failure; /* empty if there is none */

    struct hiding hiding;
    struct highlight highlight;
    struct selection selection;
    struct span range; /* NO_TIME if none is selected */
    struct {
        struct span span; /* NO_TIME if none is pointed out */
        id_vec lanes;
    } finding;

    bool shows_path;

    struct document *other; /* that it is compared with, or NULL */
    bool is_old;            /* of the two */
    bool picked_for_it;     /* its selection is the counterpart of the other's, and not the user's choice */

    struct questions questions;
    VEC(struct tint) tints; /* for each kind */
};

void document_init(struct document *document);
void document_free(struct document *document);

/* Takes over a recording that has a trace: the first, or a later snapshot of the same load. */
void document_open(struct document *document, struct recording recording);
/* Forgets the trace, and all that refers to it by id. */
void document_close(struct document *document);

/* Hides the lanes and kinds that do not match. */
void document_keep_matching(struct document *document, const struct pattern *lanes,
                            const struct pattern *kinds);
/* NO_ID if there is none. Linear in the kinds, but quick. */
uint32_t document_kind_named(const struct document *document, const char *name);
/* Call after changing the highlight's search or kind. */
void document_rehighlight(struct document *document);

static inline bool document_highlights(const struct document *document) {
    return *document->highlight.search || document->highlight.kind != NO_ID;
}

/* Who answers on the topic: the new run for what concerns both. */
static inline const struct questions *document_questions(const struct document *document, enum topic topic) {
    return topic == TOPIC_DIFFERENCES && document->is_old ? &document->other->questions : &document->questions;
}

/* The latest answer on the topic, or NULL. */
static inline const struct answer *document_answer(const struct document *document, enum topic topic) {
    return questions_answer(document_questions(document, topic), topic);
}

/* The same, but only if it answers the question last asked. */
static inline const struct answer *document_current_answer(const struct document *document, enum topic topic) {
    return questions_current(document_questions(document, topic), topic) ? document_answer(document, topic)
                                                                         : NULL;
}

/* The diagnosis of the selected range or the whole run, or NULL until it is known. */
static inline const struct diagnosis *document_diagnosis(const struct document *document) {
    const struct answer *answer = document_current_answer(document, TOPIC_FINDINGS);
    return answer ? &answer->diagnosis : NULL;
}

/* Whether an interval that may wait for another lane is selected. */
bool document_selects_wait(const struct document *document);
/* The link that ended that wait; or, for any other interval, the last wait before it. NULL if there is none, or
 * it is not yet known. */
const struct link *document_releaser(const struct document *document);

/* The trace with only what is highlighted, or NULL. */
const struct trace *document_matches(const struct document *document);

/* The selected range, or else the part of the run that is seen. */
static inline struct span document_focus(const struct document *document, struct span seen) {
    return span_clip(span_exists(document->range) ? document->range : seen, trace_span(document->shown));
}

enum { SMALL_TRACE = 300000 }; /* intervals, of which any question is answered within a frame */

static inline bool document_is_large(const struct document *document) {
    return document->shown && document->shown->count > SMALL_TRACE;
}

/* Whether its axis counts something other than time. */
static inline bool document_counts(const struct document *document) {
    return document->profile && !profile_is_timed(document->profile);
}

/* A length on that axis, in its unit. */
struct label document_amount(const struct document *document, int64_t amount);
/* The size of what is shown, in one line. */
void document_headline(const struct document *document, const char *separator, char *text, size_t size);

/* Waits are greyish and close to the background, so that work stands out. */
static inline uint32_t document_tint(const struct document *document, const struct theme *theme,
                                     uint32_t kind) {
    struct tint tint =
        kind < document->tints.count ? document->tints.at[kind] : (struct tint){NULL, theme->neutral, false};
    return tint.waits ? colour_mix(theme->chart, colour_mix(theme->neutral, tint.colour, 0.3F), 0.4F)
                      : tint.colour;
}

/* The kind's colour, dimmed if something else is highlighted. */
static inline uint32_t document_colour(const struct document *document, const struct theme *theme,
                                       uint32_t kind) {
    uint32_t colour = document_tint(document, theme, kind);
    return flag_at(&document->highlight.dimmed, kind) ? colour_mix(theme->chart, colour, 0.22F) : colour;
}

#endif
