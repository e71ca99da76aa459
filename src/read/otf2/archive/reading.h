/* reading.h - an OTF2 archive while its events are being read. Each location is an input of the scheduler, and
 * what it has found besides intervals joins the trace when it is closed. Each family of records has a file,
 * which registers its callbacks. */
#ifndef LANEVIEW_READ_OTF2_ARCHIVE_READING_H
#define LANEVIEW_READ_OTF2_ARCHIVE_READING_H

#include <pthread.h>
#include <stdio.h>

#include "builder/pairer.h"
#include "read/otf2/archive/matching.h"
#include "read/scheduler.h"

enum { SKIPPED_TYPES = 40, KNOWN_PEERS = 64 };

/* What one reader of all locations does, in order: see share_position. */
enum { STAGE_LANES = 1, STAGE_EVENTS, STAGE_END };

struct counts {
    int64_t samples, records, known_records, skipped[SKIPPED_TYPES];
    int64_t stray_leaves, unclosed, left_open, out_of_range, undefined_peers, undefined_values;
};

/* One of libotf2's readers, which serves one location at a time. */
struct library_reader {
    OTF2_Reader *reader;
    bool busy;
    FILE *scratch; /* writes to the next two */
    char *scratch_text;
    size_t scratch_size;
};

struct archive_load {
    struct load *load;
    const char *path;
    struct archive archive;
    id_vec loaders;         /* under MPI: who has each group */
    id_vec own;             /* the locations to read, as indices; "location" below means one of these */
    id_vec lanes;           /* of each location */
    atomic_uint flush_kind; /* 1 + it, once it has been used */

    /* The load's lock guards the rest. */
    VEC(struct library_reader) readers;
    pthread_cond_t changed;
    size_t oldest;                  /* the first location that has not been closed */
    VEC(struct reading *) readings; /* for each, from its first part until it is closed */
    mpi_log_vec mpi;                /* for each group */
    struct counts counts;
    struct dict counter_names;
    id_vec counter_uses; /* how many counters of a process bear one name */
    bool_vec damaged;    /* for each group */
    bool has_offsets;
};

struct series {
    const struct otf2_quantity *quantity;
    VEC(struct measurement {
        int64_t time_ns;
        double value;
    })
    samples;
};

/* One location. */
struct reading {
    struct archive_load *loading;
    struct archive *archive;
    struct library_reader *library;
    OTF2_EvtReader *events;
    size_t index;
    const struct otf2_location *location;
    uint32_t group;
    struct pairer pairer;
    int64_t last_ns, collective_ns, off_ns;
    bool ended;          /* its thread's end was recorded */
    id_vec frames, path; /* the kinds of the unwound stack that is open, and of the next */
    int64_t period_ns;   /* for how long that stack holds if nothing follows */
    struct known_peer {
        OTF2_CommRef comm;
        uint32_t rank, group;
        bool valid;
    } peers[KNOWN_PEERS];

    /* What waits to join the trace: */
    struct mpi_log mpi;
    struct counts counts;
    struct span life;
    VEC(struct object_use {
        int64_t time_ns;
        uint64_t object;
        enum edge_type type;
    })
    object_uses;
    VEC(struct stack_sample {
        int64_t time_ns;
        int64_t period_ns;
        OTF2_CallingContextRef context;
    })
    samples;
    VEC(struct span) unrecorded;
    struct dict series_ids;
    VEC(struct series) series;
    bool has_offsets, has_definitions, has_events, complete;
};

/* Notes that memory has run out unless `succeeded`, which it returns. */
static inline bool reading_check(struct reading *reading, bool succeeded) {
    reading->pairer.batch->failed |= !succeeded;
    return succeeded;
}

static inline void reading_sync(struct reading *reading, int64_t time_ns, uint64_t object,
                                enum edge_type type) {
    reading_check(reading, vec_push(&reading->object_uses, (struct object_use){time_ns, object, type}));
}

static inline bool time_of(struct reading *reading, OTF2_TimeStamp tick, int64_t *time_ns) {
    const struct archive *archive = reading->archive;
    int128 time = (int64_t)(tick - archive->first_tick);
    if (archive->ticks_per_second != 1000000000) time = time * 1000000000 / archive->ticks_per_second;
    reading->counts.known_records++;
    bool good = time >= -MAX_TIME_NS && time <= MAX_TIME_NS;
    reading->counts.out_of_range += !good;
    if (good) reading->last_ns = *time_ns = (int64_t)time;
    return good;
}

#define EVENT_PARAMETERS                                                                                       \
    OTF2_LocationRef location, OTF2_TimeStamp tick, uint64_t position, void *context,                          \
        OTF2_AttributeList *attributes
#define EVENT_ARGUMENTS location, tick, position, context, attributes
/* Declares `reading` and `time_ns`, and passes over an event whose time is of no use. */
#define BEGIN_EVENT                                                                                            \
    (void)location, (void)position, (void)attributes;                                                          \
    struct reading *reading = context;                                                                         \
    int64_t time_ns;                                                                                           \
    if (!time_of(reading, tick, &time_ns)) return OTF2_CALLBACK_SUCCESS

/* Whether the library has run out of memory on this thread. Call the first before using it. */
void library_listen(void);
bool library_lacks_memory(void);

/* Reads the archive's own locations, and closes the reader. */
void locations_read(struct archive_load *loading, OTF2_Reader *reader);

void regions_register(OTF2_EvtReaderCallbacks *callbacks);
/* Closes what is open at the end of a location. */
void regions_finish(struct reading *reading);

/* Adds its samples, when it joins the trace. */
void samples_join(struct reading *reading);

void mpi_register(OTF2_EvtReaderCallbacks *callbacks);
void threads_register(OTF2_EvtReaderCallbacks *callbacks);

void metrics_register(OTF2_EvtReaderCallbacks *callbacks);
/* Makes the location's counters, when it joins the trace. */
void metrics_join(struct reading *reading);

void skipped_register(OTF2_EvtReaderCallbacks *callbacks);
void skipped_note(struct builder *builder, const struct counts *counts);

#endif
