/* options.h - the command line. An option has one meaning in every command that takes it. */
#ifndef LANEVIEW_CLI_OPTIONS_H
#define LANEVIEW_CLI_OPTIONS_H

#include "analysis/clocks.h"
#include "base/pattern.h"
#include "draw/colours.h"
#include "model/filter/conditions.h"
#include "read/load.h"
#include "report/report.h"
#include "viewer/command.h"

enum status {
    STATUS_OK,
    STATUS_FAILED,
    STATUS_USAGE,
    STATUS_SLOWER,
    /* Of record, which otherwise has its command's: */
    STATUS_NOT_RECORDED = 125,
    STATUS_CANNOT_RUN,
    STATUS_NOT_FOUND
};

enum command_id {
    VIEW = 1,
    RENDER = 2,
    STATS = 4,
    LIST = 8,
    BUCKETS = 16,
    MESSAGES = 32,
    BALANCE = 64,
    EXPLAIN = 128,
    EXPORT = 256,
    PATH = 512,
    WHATIF = 1024,
    COMPARE = 2048,
    TREE = 4096,
    PACK = 8192,
    RECORD = 16384,
    QUERY = 32768
};

struct speed_up {
    struct pattern *pattern;
    double factor;
};

struct communicator;

struct options {
    enum command_id command;
    struct load_options load;
    struct communicator *communicator; /* that runs the command together; or NULL */
    const char *packed;                /* what it has made of the input, and is read in its place; or NULL */
    enum alignment alignment;
    bool has_from, has_to;
    struct span range;
    struct pattern *lanes, *kinds, *iteration, *on, *subtypes;
    struct conditions conditions;
    VEC(struct speed_up) faster;
    int64_vec fixes;
    int64_t cores;         /* or 0 */
    const char *simulated; /* where whatif writes its trace, in place of `output`; or NULL */
    int64_vec steps;       /* where several are given */
    double fail_above;     /* a share; negative for no limit */
    bool repeats, weak, inverted, with_args;
    const char *output, *table, *renderer, *against, *rsh, *remote_program;
    const char *by_argument;    /* or NULL */
    const char *sql, *sql_file; /* `query` has one of them */
    const char *const *words;   /* the command line, without the program and the command */
    size_t word_count;
    enum form form;
    bool picture; /* -o names a picture */
    bool strict, verbose, motion, by_class, help;
    int width, height; /* in pixels; 0 for the default */
    bool all_arguments;
    int64_t rate; /* of samples, a second */
    int64_t limit_ns, bucket_count, bucket_ns;
    const struct theme *theme; /* NULL for the default */
    struct view_settings view;
    char load_words[COMMAND_BYTES]; /* the options that say how the input is read, as a shell takes them */
};

struct command {
    const char *name;
    enum command_id id;
    const char *operands, *summary, *example;
    const char *outputs; /* the extensions that -o may have */
    enum status (*run)(const struct options *options);
};

/* argv[0] is the command. Free the options either way. */
bool options_parse(struct options *options, const struct command *command, int argc, char **argv,
                   struct error *error);
void options_free(struct options *options);

/* How to load one of several runs that are compared: that path, with its step. The path must outlive the
 * result. */
struct load_options options_side(const struct options *options, const char *const *path, size_t side);

/* The first view that --from, --to and --limit ask for; an end of 0 is the end of the data. */
struct span options_home(const struct options *options);

/* A line for each option that the command takes. */
void options_print_help(FILE *out, enum command_id command);

#endif
