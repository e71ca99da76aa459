/* reader.h - what a format's reader is, and what it is given. */
#ifndef LANEVIEW_READ_READER_H
#define LANEVIEW_READ_READER_H

#include "builder/builder.h"
#include "builder/sharing.h"
#include "read/io/source.h"
#include "read/load.h"

struct format {
    const char *name;
    /* Whether a file that begins with these bytes is of this format. A NUL follows them. */
    bool (*sniff)(const char *bytes, size_t size);
    /* Reads all of load->inputs. Formats with the same function open together. False, with load->error
     * set, if nothing could be used. */
    bool (*read)(struct load *load);
    /* For a format that is opened whole, in place of `read`. */
    bool (*open)(struct load *load, struct recording *recording);
    /* Whether a file of that name is meant to be of this format, so that its being unreadable is worth a
     * warning. May be NULL. */
    bool (*claims_name)(const char *name);
    /* If it has this, its files are looked for in subfolders too, where only those count of which this is true.
     */
    bool (*is_surely_one)(const char *bytes);
    /* A file of that name is a copy of any beside it whose name holds the result. Both may be NULL. */
    const char *(*original_of)(const char *name);

    bool several; /* more than one such file can be open at once */
    bool shares;  /* its reader can share the input among loaders: see builder/sharing.h */
    bool yields;  /* such files lie about in many folders, and must not hide the run that they lie in */
    enum {
        TAKES_TICKS = 1,
        TAKES_PREFIXES = 2,
        TAKES_METRIC = 4
    } takes;     /* of the options for some formats only */
    int variant; /* tells a reader's formats apart */
};

enum { INPUT_READ = -1 };

struct input {
    const char *path;
    const struct format *format;
    struct source *source; /* a pipe stays open from being sniffed to being read */
    int64_t size;          /* 0 for a pipe */
    bool found;            /* in a folder, not named by the user */
    /* Where load_open goes on: 0 at first, and INPUT_READ once it has been opened. A reader that can take it up
     * again sets the offset. */
    int64_t resume_offset;
    struct checksums *checksums; /* if it is followed */
};

struct load {
    const struct load_options *options;
    const struct load_observer *observer;
    struct builder builder;
    VEC(struct input) inputs;
    struct profile *profile; /* set by a reader whose input is one; the load owns it */
    struct error error;
    /* Guards the builder while several threads read: see scheduler.h. */
    pthread_mutex_t lock;

    const char *damage;     /* why a source last ended early */
    size_t overruled_kinds; /* those that the options' classes have been applied to */
    int64_t closed_bytes, memory_bytes;
    int64_t done_bytes; /* as last reported */
    int64_t first_resident_bytes;
    bool forewarned;
    _Atomic int64_t next_check_ns, next_snapshot_ns;
    int64_t shown;
    struct trace *recent[3]; /* held so that the loader, not the window, is the one to free them */

    /* See checkpoint.h. */
    uint64_t circumstances;  /* a signature of all else that steers the reading; a reader may add to it first */
    bool lacks_inputs;       /* this load is incomplete for that reason, but the next may not be */
    int64_t checkpoint_from; /* the offset in the last input from which one is due; or 0 */
};

static inline unsigned load_workers(const struct load *load) {
    return load->options->workers ? load->options->workers : core_count();
}

/* NULL, with load->error set, if it cannot be opened. */
struct source *load_open(struct load *load, struct input *input);
/* Warns if the source ended early. */
void load_close(struct load *load, struct source *source);

/* Sources call this by themselves; a reader calls it in long work that reads nothing. It may take a
 * snapshot. False if the reader should stop. */
bool load_progress(struct load *load);

/* Applies the options' classes to the kinds that are new. */
void load_overrule_kinds(struct load *load);

/* Turns load->error into a warning: one file of a set is lost, and the rest goes on. */
void load_demote_error(struct load *load);

enum { LISTED_ERRORS = 10 };

/* Reports a file's faults: the first few one by one, the rest as a count. */
struct input_errors {
    struct builder *builder;
    const char *file;
    const char *unit; /* "line" or "byte" */
    int64_t count, last;
};

static inline struct input_errors input_errors_in(struct builder *builder, const char *file, const char *unit) {
    return (struct input_errors){.builder = builder, .file = file, .unit = unit};
}

/* Something at that line or byte was left out. */
void input_error_add(struct input_errors *errors, int64_t place, const char *cause);
void input_errors_end(struct input_errors *errors);

#endif
