/* document.h - what a view is of: a trace, what is hidden, highlighted and selected in it, and the questions
 * about it that are answered in the background. It knows nothing of pixels. One thread only. */
#ifndef LANEVIEW_VIEW_DOCUMENT_DOCUMENT_H
#define LANEVIEW_VIEW_DOCUMENT_DOCUMENT_H

#include "draw/colours.h"
#include "draw/list.h"
#include "model/recording.h"
#include "view/document/questions.h"
#include "view/document/selection.h"

/* What stands out while the rest is dimmed. */
struct highlight {
    struct search search;
    uint32_t next_longest; /* which of its kind's longest intervals to go to next */
    uint32_t revision;     /* rises when it changes */
    bool active;           /* it asks for intervals */
    char subtype[SEARCH_BYTES];
};

enum { NOTE_BYTES = 256 };

/* The user's own words on a stretch of time. */
struct note {
    struct span span;
    char text[NOTE_BYTES];
};
typedef VEC(struct note) note_vec;

struct document {
    struct trace *source;      /* as loaded; NULL before anything has come */
    const struct trace *shown; /* without what is hidden */
    struct profile *profile;   /* set if `source` is the chart of one */

    const char *name; /* until the trace has a title */
    bool loading, followed;
    int64_t done_bytes, total_bytes;
    int64_t load_began_ns;
    struct error failure; /* empty if there is none */
    bool told_of_damage;
    bool waiting; /* a followed input cannot be read as it is now, so that is no error */

    struct hiding hiding;
    struct highlight highlight;
    struct selection selection;
    struct span range; /* NO_TIME if none is selected */
    struct {
        struct span span; /* NO_TIME if none is pointed out */
        id_vec lanes;
        bool critical;   /* it is a cause, or a part of the path */
        size_t cause;    /* its index, */
        uint32_t serial; /* in this answer */
    } finding;

    note_vec notes; /* they outlast a reload, since they may not have been saved */

    struct {
        char_vec sql; /* with its NUL; empty if there is none */
        struct pane_subject order;
        uint32_t revision;
    } query;

    struct change change;     /* that is simulated, */
    struct span change_range; /* on this range */

    bool shows_path;
    enum colouring colouring;

    struct document *other; /* that it is compared with, or NULL */
    bool is_old;            /* of the two */
    bool is_simulated;      /* from the other; it then has the old one's part */
    bool picked_for_it;     /* its selection is the counterpart of the other's, and not the user's choice */

    struct questions questions;
    struct leaders leaders; /* as last known */
};

void document_init(struct document *document);
void document_free(struct document *document);

/* Takes over a recording that has a trace: the first, or a later snapshot of the same load. */
void document_open(struct document *document, struct recording recording);
/* Forgets the trace, and all that refers to it by id. */
void document_close(struct document *document);

/* NO_ID if there is none, or it is not yet known. */
uint32_t document_kind_named(const struct document *document, const char *name);
/* Highlights what the text finds; or if it is empty, that kind, which may be NO_ID. */
void document_highlight(struct document *document, const char *text, uint32_t kind);

static inline bool document_highlights(const struct document *document) {
    return document->highlight.active;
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

/* Of the selected range or the whole run, or NULL until it is known. */
static inline struct explanation *document_explanation(const struct document *document) {
    const struct answer *answer = document_current_answer(document, TOPIC_FINDINGS);
    return answer ? answer->explanation : NULL;
}

static inline const struct diagnosis *document_diagnosis(const struct document *document) {
    return document_explanation(document) ? &document_explanation(document)->diagnosis : NULL;
}

/* The cause that was last gone to, or else the first; NULL if there is none, or it is not yet known. */
const struct cause *document_cause(const struct document *document);

/* Of the query that was last run, or NULL until it is known. */
static inline struct query_result *document_query_result(const struct document *document) {
    const struct answer *answer = document_answer(document, TOPIC_QUERY);
    return answer && answer->question.trace == document->shown &&
                   answer->question.revision == document->query.revision
               ? answer->result
               : NULL;
}

static inline bool document_has_old_run(const struct document *document) {
    return document->other && !document->is_simulated && !document->other->is_simulated;
}

/* The critical path to draw, or NULL. While a followed run grows, the last stays until the next is known. */
const struct path *document_path(const struct document *document);

/* Whether an interval that may wait for another lane is selected. */
bool document_selects_wait(const struct document *document);
/* The releaser that ended that wait; or, for any other interval, the last wait before it. NULL if there is
 * none, or it is not yet known. */
const struct dependency *document_releaser(const struct document *document);

/* What has been said of the trace, and of an old run that it is compared with: warnings, and then notes. */
size_t document_warning_count(const struct document *document);
size_t document_remark_count(const struct document *document);
struct error document_remark(const struct document *document, size_t index);

/* The trace with only what is highlighted, or NULL. */
const struct trace *document_matches(const struct document *document);
/* Those; or until then the first of them, or NULL. */
const struct hits *document_hits_so_far(const struct document *document);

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

/* The colours of its kinds, and of those of the other run. */
const struct palette *document_palette(const struct document *document);

enum shade document_shade(const struct document *document, uint32_t kind);
/* The kind's colour in that shade, or its class's. */
uint32_t document_tint(const struct document *document, const struct theme *theme, uint32_t kind);

static inline uint32_t colour_dimmed(const struct theme *theme, uint32_t colour) {
    return colour_mix(theme->chart, colour, 0.22F);
}

/* The same, dimmed if the kind has no hits. */
uint32_t document_colour(const struct document *document, const struct theme *theme, uint32_t kind);

struct handled_message {
    struct edge message;
    bool receives;
};

/* The messages that the item sends or receives itself, in order; there are none until their index is known.
 * Returns how many were stored. */
size_t document_messages_of(const struct document *document, const struct item *item,
                            struct handled_message *found, size_t room);

#endif
