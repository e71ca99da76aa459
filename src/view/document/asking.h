/* asking.h - which questions a frame asks of its document, and how urgently. */
#ifndef LANEVIEW_VIEW_DOCUMENT_ASKING_H
#define LANEVIEW_VIEW_DOCUMENT_ASKING_H

#include "view/document/document.h"

/* What the parts of a view would like to know. */
struct interest {
    struct span seen;
    struct grid series, heat; /* of what is seen; a bucket_ns of 0 leaves that out */
    bool overview, messages, findings, arrows;
    enum kind_order order;
    bool moving; /* the view is, so slow figures of it may wait */
};

/* Brings `shown` and the matches up to date, as far as they are known. It comes first, since the layout depends
 * on them. */
void document_ask_filters(struct document *document);
void document_ask_whole(struct document *document, bool with_series);
void document_ask_figures(struct document *document, struct interest interest);

/* After the figures of both runs. */
void document_ask_tints(struct document *document);
/* Of the selected range or the whole run; set against the old run, in which the range is lead_ns later. */
void document_ask_tree(struct document *document, bool wanted, bool inverted, int64_t lead_ns);
/* For the new one of two runs. */
void document_ask_differences(struct document *document, bool wanted);

/* NULL until they are known. */
const span_vec *document_ask_steps(struct document *document);
const struct idle_stretches *document_ask_idle(struct document *document, bool wanted);
void document_ask_simulation(struct document *document);
/* The subject needs only its tab and order. */
void document_ask_pane(struct document *document, bool wanted, struct pane_subject subject);

#endif
