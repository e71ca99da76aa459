/* meaning.h - what a kind means. Readers say it; analyses go by it, and never by a name. */
#ifndef LANEVIEW_MODEL_MEANING_H
#define LANEVIEW_MODEL_MEANING_H

#include "base/core.h"

enum class { CLASS_WORK, CLASS_OVERHEAD, CLASS_WAIT, CLASS_COMMUNICATION, CLASS_COUNT };

/* What a kind does for the cooperation of lanes. */
enum part {
    PART_NONE,
    PART_WRAPPER, /* a runtime's frame around the user's code, or a library call inside it */
    PART_LOCK,
    PART_UNLOCK,
    PART_CRITICAL, /* takes a lock before what is nested in it, and releases it after */
    PART_BARRIER,  /* nobody can leave it before everybody has entered */
    PART_COLLECTIVE,
    PART_FORK,
    PART_PARALLEL, /* forks a team at its start, and joins it before its end */
    PART_JOIN,
    PART_CONDITION_WAIT,
    PART_SIGNAL,
    PART_SEND,
    PART_SYNCHRONOUS_SEND, /* ends only once the receive has been entered */
    PART_RECEIVE,
    PART_POST,       /* of a receive, which a completion waits for later */
    PART_COMPLETION, /* waits for requests that were posted earlier */
    PART_LAUNCH,
    PART_COPY, /* or fill, on a device */
    PART_DEVICE_WAIT,
    PART_START_UP,
    PART_TRACER,
    PART_OPERATOR,   /* of a framework, which launches the kernels */
    PART_ANNOTATION, /* a stretch that the user has named */
    PART_STEP, /* marks an iteration; it is no function, so its own time is time in which nothing was recorded
                */
    PART_BROADCAST,       /* a collective in which all need the root, */
    PART_GATHER,          /* or the root needs all */
    PART_COLLECTIVE_POST, /* begins one, which a completion waits for later */
    PART_TEST,            /* asks whether requests are complete */
    PART_READ_LOCK,
    PART_SEMAPHORE_WAIT,
    PART_SEMAPHORE_POST,
    PART_SLEEP,
    PART_IO,           /* waits for a file or a peer */
    PART_BUFFER_WRITE, /* waits for room in a pipe */
    PART_POLL,         /* waits for any of several, or until its time is up */
    PART_TAKE,         /* gets the next item of work that goes to whoever asks first */
    PART_MAY_SYNC,     /* does something else, and may wait for a device first */
    PART_BODY, /* of a parallel region: the program's own code, in a function that the compiler has made */
    PART_CONTENTION, /* what a lock costs on a core because others want it */
    PART_COUNT,
};

enum class_source {
    SOURCE_DEFAULT,
    SOURCE_FORMAT,
    SOURCE_ROLE,
    SOURCE_PARADIGM,
    SOURCE_CATEGORY,
    SOURCE_NAME,
    SOURCE_OPTION,
    SOURCE_COUNT
};

extern const char *const CLASS_NAMES[CLASS_COUNT], *const PART_NAMES[PART_COUNT],
                                                       *const CLASS_SOURCE_NAMES[SOURCE_COUNT];

struct meaning {
    enum class class;
    enum part part;
    enum class_source source;
};

static inline bool class_busy(enum class class) {
    return class == CLASS_WORK || class == CLASS_OVERHEAD;
}

static inline bool part_is_collective(enum part part) {
    return part == PART_COLLECTIVE || part == PART_BROADCAST || part == PART_GATHER;
}

/* Whether a thread in it can do nothing but wait, for another thread or for a message. */
bool meaning_blocks(struct meaning meaning);

/* Whether it is the program's own work: no wrapper, library call, wait or overhead. */
static inline bool is_own_function(struct meaning meaning) {
    return meaning.class == CLASS_WORK && meaning.part != PART_WRAPPER && meaning.part != PART_SLEEP;
}

#endif
