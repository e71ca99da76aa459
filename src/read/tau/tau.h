/* tau.h - what the readers of TAU's packed and text profiles share. */
#ifndef LANEVIEW_READ_TAU_TAU_H
#define LANEVIEW_READ_TAU_TAU_H

#include "model/profile.h"
#include "read/io/lines.h"
#include "read/reader.h"

enum { MAX_METRICS = 1024 };

struct tau {
    struct load *load;
    struct builder *builder;
    struct profile *profile;
    struct dict timer_ids, event_ids, thread_ids;
    struct profile_thread *thread; /* the one being read */
    id_vec entry_of_timer;         /* its entry for each timer, where the entry agrees */
    int64_t bad_values;
};

bool tau_begin(struct tau *tau, struct load *load);

/* The timer of that name, with runs of blanks reduced; NO_ID when out of memory. */
uint32_t tau_timer(struct tau *tau, struct slice name);
/* Whether the timers of a group repeat or estimate what others hold. */
bool tau_group_duplicates(struct slice group);
void tau_user_event(struct tau *tau, struct slice name);

/* Makes this the thread that tau_add adds to. All metrics must be known by now. */
bool tau_select_thread(struct tau *tau, int32_t node, int32_t context, int32_t thread);
/* Adds calls, and `count` metrics' amounts from `first_metric` on. */
void tau_add(struct tau *tau, uint32_t timer, double calls, size_t first_metric, const struct amounts *amounts,
             size_t count);

/* Sets the profile's `metric`. False if the options ask for one that it lacks. */
bool tau_choose_metric(struct tau *tau);

/* Checks the profile, if it was `read`; frees the rest either way. */
bool tau_end(struct tau *tau, bool read);

#endif
