/* reading.h - an OTF2 archive while its events are being read, one location at a time. Each family of records
 * has a file, which registers its callbacks. */
#ifndef LANEVIEW_READ_OTF2_ARCHIVE_READING_H
#define LANEVIEW_READ_OTF2_ARCHIVE_READING_H

#include <stdio.h>

#include "builder/pairer.h"
#include "read/otf2/archive/definitions.h"

struct transfer;
struct request;
struct collective;

enum { SKIPPED_TYPES = 40 };

struct reading {
    struct load *load;
    struct builder *builder;
    struct archive archive;
    VEC(struct transfer) transfers;
    VEC(struct request) requests;
    VEC(struct collective) collectives;
    struct dict counter_ids, counter_names;
    id_vec counters, counter_uses; /* 1 + each quantity's counter; how many of a process bear one name */
    bool_vec damaged;              /* for each group */
    bool has_offsets;
    FILE *scratch; /* writes to the next two */
    char *scratch_text;
    size_t scratch_size;
    int64_t samples, records, known_records, skipped[SKIPPED_TYPES];
    int64_t stray_leaves, unclosed, left_open, out_of_range, undefined_peers, undefined_values;

    /* Of the present location: */
    const struct otf2_location *location;
    uint32_t group;
    struct pairer pairer;
    int64_t last_ns, collective_ns, off_ns;
    bool ended;          /* its thread's end was recorded */
    id_vec frames, path; /* the kinds of the unwound stack that is open, and of the next */
    int64_t period_ns;   /* for how long that stack holds if nothing follows */
};

static inline bool time_of(struct reading *reading, OTF2_TimeStamp tick, int64_t *time_ns) {
    const struct archive *archive = &reading->archive;
    int128 time = (int64_t)(tick - archive->first_tick);
    if (archive->ticks_per_second != 1000000000) time = time * 1000000000 / archive->ticks_per_second;
    reading->known_records++;
    bool good = time >= -MAX_TIME_NS && time <= MAX_TIME_NS;
    reading->out_of_range += !good;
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

void regions_register(OTF2_EvtReaderCallbacks *callbacks);
/* Closes what is open at the end of a location. */
void regions_finish(struct reading *reading);

void mpi_register(OTF2_EvtReaderCallbacks *callbacks);
/* Makes messages and collective operations, and frees what was kept for that. */
void mpi_conclude(struct reading *reading);

void threads_register(OTF2_EvtReaderCallbacks *callbacks);
void metrics_register(OTF2_EvtReaderCallbacks *callbacks);

void skipped_register(OTF2_EvtReaderCallbacks *callbacks);
void skipped_note(const struct reading *reading);

#endif
