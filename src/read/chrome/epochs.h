/* epochs.h - the clocks that one file's stamps seem to be on. Recorders write 0 for a time that they lost, and
 * now and then a time of another clock; which stamps are the good ones is known only at the end. Zero it to
 * begin. */
#ifndef LANEVIEW_READ_CHROME_EPOCHS_H
#define LANEVIEW_READ_CHROME_EPOCHS_H

#include "builder/builder.h"

enum { MOST_EPOCHS = 64 };

/* Stamps that follow each other within an hour. */
struct epoch {
    struct span span; /* in the reader's time */
    int128 origin_ns; /* a stamp less this is the reader's time */
    int64_t count;
    bool blank; /* stamps of 0, without a duration */
};

struct epochs {
    struct epoch at[MOST_EPOCHS];
    size_t count, last;
};

/* Turns a stamp into the reader's time. Epochs too far apart for that are put side by side. False if no room is
 * left. */
bool epochs_place(struct epochs *epochs, int64_t stamp_ns, int64_t duration_ns, int64_t *time_ns);

/* The only epoch apart from blank stamps; NULL if there is none, or several. */
const struct epoch *epochs_sole(const struct epochs *epochs);
/* The times that belong to it for certain. */
struct span epoch_reach(const struct epoch *epoch);
/* Does what epochs_place would for that many stamps, all within the sole epoch's reach. */
void epochs_add(struct epochs *epochs, struct span span, int64_t count);

/* The majority's stamps and those near them, as one epoch. `strays` becomes the count of those outside its
 * span. Stamps that the reader's time can hold are strays only if they are few, and never if `trusted`. */
struct epoch epochs_majority(const struct epochs *epochs, bool trusted, int64_t *strays);

#endif
