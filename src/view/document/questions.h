/* questions.h - the figures that the window shows but that cost time in proportion to the intervals. Each is
 * worked out by a background job, which is cancelled as soon as the question changes. Until a new answer is
 * ready the old one stays, with the question that it answers. */
#ifndef LANEVIEW_VIEW_DOCUMENT_QUESTIONS_H
#define LANEVIEW_VIEW_DOCUMENT_QUESTIONS_H

#include "analysis/balance/balance.h"
#include "analysis/compare/comparison.h"
#include "analysis/messages.h"
#include "analysis/totals/idle.h"
#include "analysis/totals/series.h"
#include "analysis/tree/tree.h"
#include "model/facts/edge_index.h"
#include "model/recording.h"
#include "view/document/change.h"
#include "view/document/explanation.h"
#include "view/document/kinds.h"
#include "view/document/query_result.h"
#include "view/document/search.h"
#include "view/document/subject.h"

enum topic {
    TOPIC_SHOWN,         /* the trace without hidden lanes and kinds */
    TOPIC_MATCHES,       /* the trace with only what is searched for or highlighted */
    TOPIC_FIRST_MATCHES, /* the same for the beginning of a large one, which is known sooner */
    TOPIC_WHOLE,         /* totals and busy threads of the whole run; a profile's balance */
    TOPIC_VIEW,          /* totals, busy threads, heat and messages of the view or selection */
    TOPIC_HISTOGRAM,
    TOPIC_OWN_HISTOGRAM, /* of the selected interval's kind */
    TOPIC_IDLE,
    TOPIC_ENDS, /* of messages */
    TOPIC_TREE,
    TOPIC_FINDINGS, /* links, the critical path and causes */
    TOPIC_GAIN,
    TOPIC_TINTS,
    TOPIC_DIFFERENCES, /* between two whole runs */
    TOPIC_STEPS,
    TOPIC_SIMULATION,
    TOPIC_PANE,
    TOPIC_QUERY,
    TOPIC_COUNT,
};

/* What matches neither pattern is hidden, unless a flag turns that round; and so is what matches and has a
 * flag. */
struct hiding {
    const char *lane_pattern, *kind_pattern; /* NULL for all; they must outlive the questions */
    bool_vec lanes, kinds;
    uint32_t revision; /* raise it when they change */
};

struct question {
    const struct trace *trace;     /* NULL asks nothing */
    const struct profile *profile; /* that the trace is a chart of; it must outlive the question */
    struct recording against;      /* the old run; the answer holds references to both */
    struct span range;
    struct grid series, heat; /* a bucket_ns of 0 leaves that out */
    bool is_chart;
    bool messages, inverted;
    uint32_t kind;
    enum kind_order order;
    char subtype[SEARCH_BYTES]; /* a pattern for the messages that count */
    int64_t against_lead_ns;    /* what is added to the range for the old run */
    struct leaders leaders;
    struct change change;
    struct pane_subject subject;
    struct explanation
        *explanation;            /* of that trace and range, if it is at hand; a job holds it until it ends */
    struct query_result *result; /* likewise, of this query in another order */
    uint32_t revision;           /* stands for these three, which are copied when a job starts */
    const char *sql;
    const struct hiding *hiding;
    const struct search *search;
};

struct differences {
    struct digest old, new;
    struct comparison comparison;
};

struct answer {
    struct question question; /* holds a reference to its trace */
    struct trace *filtered;
    struct hits hits;
    id_vec kinds; /* in the question's order */
    struct leaders leaders;
    VEC(float) means_ns; /* for each kind */
    struct tints tints;
    const struct edge_index *all_messages, *chosen_messages;
    struct edge_index *own_index; /* the latter, where not all are chosen */
    struct tree tree;
    struct totals totals;
    double utilisation, load_balance; /* with what is hidden, since hiding changes no diagnosis */
    struct series series;
    struct heat heat;
    struct messages messages;
    struct histogram histogram;
    struct explanation *explanation;
    struct idle_stretches idle;
    char_vec shades; /* see shades_find */
    struct query_result *result;
    int64_t gain_ns; /* if the kind were twice as fast */
    struct balance balance;
    struct differences *differences;
    span_vec steps; /* by start */
    struct forecast forecast;
    struct tabulation table;
    uint32_t serial; /* differs from that of every earlier answer */
    bool valid;
};

/* The job on one topic, and its answers. */
struct topic_state {
    enum topic topic;
    struct job job;
    struct answer ready, pending;
    struct hiding hiding;
    struct search search;
    char_vec sql;
    bool current; /* `ready` answers the last question asked */
    bool put_off; /* that question was for later */
};

/* Zero it, and set `waker` unless every answer is to be waited for. */
struct questions {
    struct waker waker;
    struct topic_state topics[TOPIC_COUNT];
    uint32_t revision; /* rises with each new answer */
};

enum urgency {
    ASK_LATER,  /* start nothing now */
    ASK_GENTLY, /* let a job on an earlier snapshot finish first */
    ASK_NOW,
    ASK_AND_WAIT, /* for a few milliseconds: the job should be quick */
};

void questions_ask(struct questions *questions, enum topic topic, struct question question,
                   enum urgency urgency);
void questions_forget(struct questions *questions, enum topic topic);
void questions_free(struct questions *questions);

/* The latest answer, or NULL. */
static inline const struct answer *questions_answer(const struct questions *questions, enum topic topic) {
    return questions->topics[topic].ready.valid ? &questions->topics[topic].ready : NULL;
}

static inline bool questions_current(const struct questions *questions, enum topic topic) {
    return questions->topics[topic].current;
}

static inline bool questions_working(const struct questions *questions, enum topic topic) {
    return questions->topics[topic].job.started;
}

/* How many rows the job has tabulated so far. */
static inline size_t questions_progress(const struct questions *questions, enum topic topic) {
    return questions_working(questions, topic)
               ? atomic_load_explicit(&questions->topics[topic].pending.table.progress, memory_order_relaxed)
               : 0;
}

/* That a job is at work on, or NULL. */
static inline const struct trace *questions_pending_trace(const struct questions *questions, enum topic topic) {
    return questions_working(questions, topic) ? questions->topics[topic].pending.question.trace : NULL;
}

#endif
