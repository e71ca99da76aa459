/* answers.h - the work behind each topic of questions.h. */
#ifndef LANEVIEW_VIEW_DOCUMENT_ANSWERS_H
#define LANEVIEW_VIEW_DOCUMENT_ANSWERS_H

#include "view/document/questions.h"

/* Fills in the pending answer, whose question is set. Any thread. False when out of memory or cancelled. */
bool answer_compute(struct topic_state *state);
/* Releases the explanation and the result that it was given. */
void question_drop_aids(struct question *question);
void answer_free(struct answer *answer);

#endif
