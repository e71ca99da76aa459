/* epochs.h - the clocks that one file's stamps seem to be on. Recorders write 0 for a time that they lost, and
 * now and then a time of another clock; which stamps are the good ones is known only at the end. Zero it to
 * begin. */
#ifndef LANEVIEW_READ_CHROME_EPOCHS_H
#define LANEVIEW_READ_CHROME_EPOCHS_H

#include "builder/builder.h"

enum { MOST_EPOCHS = 64 };

typedef uint64_t epoch_set; /* a bit for each */

static inline epoch_set epoch_bit(size_t epoch) {
    return UINT64_C(1) << epoch;
}

/* What one thread has had stamps in. Zero it to begin. */
struct thread_epochs {
    epoch_set all;
    uint8_t last; /* 1 + the epoch of its last span, or 0 */
};

/* Stamps that follow each other within an hour. */
struct epoch {
    struct span span; /* in the reader's time */
    int128 origin_ns; /* a stamp less this is the reader's time */
    int64_t count;
    bool blank;              /* stamps of 0, without a duration */
    struct span begins;      /* from the first to the last stamp in it that begins something */
    epoch_set returned_from; /* the later epochs from which a thread's spans have come back to it */
    epoch_set joined;        /* those that have been shown to be on its clock */
};

struct epochs {
    struct epoch at[MOST_EPOCHS];
    size_t count, last;
};

/* Turns a stamp into the reader's time. Epochs too far apart for that are put side by side. False if no room is
 * left. */
bool epochs_place(struct epochs *epochs, int64_t stamp_ns, int64_t duration_ns, int64_t *time_ns);

/* Call after epochs_place for each event. Of a pair of events, only the first `begins`. */
void epochs_note(struct epochs *epochs, struct thread_epochs *thread, int64_t time_ns, bool begins,
                 bool of_span);
/* Two stamps belong together, such as a begin and its end, so neither is an outlier if the other is none. */
void epochs_join(struct epochs *epochs, int64_t first_ns, int64_t second_ns);
void epochs_join_numbered(struct epochs *epochs, size_t first, size_t second);

/* The only epoch apart from blank stamps; NULL if there is none, or several. */
const struct epoch *epochs_sole(const struct epochs *epochs);
/* The times that belong to it for certain. */
struct span epoch_reach(const struct epoch *epoch);
/* Does what epochs_place and epochs_note would for that many events, all within the sole epoch's reach and of
 * threads that are known to be in it. */
void epochs_add(struct epochs *epochs, struct span span, struct span begins, int64_t count);

/* The majority's stamps and those near or joined to them, as one epoch. `outliers` becomes the count of those
 * outside its span. Stamps that the reader's time can hold are outliers only if they are few, and never if
 * `trusted`. */
struct epoch epochs_majority(const struct epochs *epochs, bool trusted, int64_t *outliers);

#endif
