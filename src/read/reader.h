/* reader.h - what a format's reader is given, and the table of formats. */
#ifndef LANEVIEW_READ_READER_H
#define LANEVIEW_READ_READER_H

#include "model/builder.h"
#include "read/load.h"
#include "read/source.h"

struct load;

struct format {
    const char *name;
    /* Whether a file that begins with these bytes is of this format. A NUL follows them. */
    bool (*sniff)(const char *bytes, size_t size);
    /* Reads all of load->inputs. Formats with the same function open together. False, with load->error
     * set, if nothing could be used. */
    bool (*read)(struct load *load);
    bool several; /* more than one such file can be open at once */
};

extern const struct format SWIFT_THREADPOOL, SWIFT_TASKS, SWIFT_MPIUSE, DIDEROT, GHC, TAU_PACKED, TAU_TEXT,
    CHROME, OTF2;

struct input {
    const char *path;
    const struct format *format;
    struct source *source; /* a pipe stays open from being sniffed to being read */
    int64_t size;          /* 0 for a pipe */
    bool found;            /* in a folder, not named by the user */
};

struct load {
    const struct load_options *options;
    const struct load_observer *observer;
    struct builder builder;
    VEC(struct input) inputs;
    text_vec unread_json; /* why files in a folder that are named like Chrome traces could not be read */
    struct error error;
    /* A reader that uses the builder while another thread reads its source must hold this. */
    pthread_mutex_t lock;

    const char *damage; /* why a source last ended early */
    int64_t closed_bytes, memory_bytes;
    int64_t next_check_ns, next_snapshot_ns, shown;
    struct trace *recent[3]; /* held so that the loader, not the window, is the one to free them */
};

/* Fills load->inputs from the paths of the options. */
bool inputs_find(struct load *load);

/* NULL, with load->error set, if it cannot be opened. */
struct source *load_open(struct load *load, struct input *input);
/* Warns if the source ended early. */
void load_close(struct load *load, struct source *source);

/* Sources call this by themselves; a reader calls it in long work that reads nothing. It may take a
 * snapshot. False if the reader should stop. */
bool load_pulse(struct load *load);
bool load_pulse_source(void *load, struct source *source, bool stalled);

/* Turns load->error into a warning: one file of a set is lost, and the rest goes on. */
void load_demote_error(struct load *load);

/* Reports a file's faults: the first few one by one, the rest as a count. */
struct complaints {
    struct builder *builder;
    const char *file;
    const char *unit; /* "line" or "byte" */
    int64_t count, last;
};

/* Something at that line or byte was left out. */
void complain(struct complaints *complaints, int64_t place, const char *cause);
void complaints_end(struct complaints *complaints);

#endif
