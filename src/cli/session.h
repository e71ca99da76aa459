/* session.h - what the commands share: loading, choosing a part, and writing the result.  */
#ifndef LANEVIEW_CLI_SESSION_H
#define LANEVIEW_CLI_SESSION_H

#include "analysis/graph/graph.h"
#include "analysis/totals/totals.h"
#include "base/output.h"
#include "cli/options.h"
#include "draw/paint.h"
#include "view/view.h"

struct session {
    const struct options *options;
    /* Without the lanes and kinds that the options leave out. Of a profile it is the chart, or NULL if none is
     * needed. */
    struct trace *trace;
    bool_vec hidden_kinds; /* the trace of `list` still has them, as it passes over them while it prints */
    struct profile *profile;
    struct span range;
    struct totals totals; /* after session_count */
    struct output output;
    struct report report;
    struct fonts *fonts;
    struct draw_list list;
    struct about *report_about; /* whose warnings and notes a report ends with; NULL for those of the input */
    bool told_of_damage;
    bool misused; /* the error is one of usage */
};

enum needs {
    ANY_INPUT,
    NEEDS_TIMES,    /* a profile, or a trace that has times */
    NEEDS_BARS,     /* the same, and a profile's chart */
    NEEDS_TIMELINE, /* a trace */
};

static inline struct about *session_about(const struct session *session) {
    if (session->report_about) return session->report_about;
    return recording_about((struct recording){session->trace, session->profile});
}

/* Loads the input, calls `run`, frees all, and gives the status. `run` fills the error if it fails. */
enum status session_run(const struct options *options, enum needs needs,
                        bool (*run)(struct session *session, struct error *error));

/* Tells the error unless it is done. */
enum status session_status(const struct session *session, bool done, const struct error *error);

/* The two ends of that, for a zeroed session with its options set. Close it either way. */
bool session_open(struct session *session, enum needs needs, struct error *error);
void session_close(struct session *session);

/* Opens the run that --against names, with options of its own that must outlive it. Its warnings count as the
 * session's. Close it either way. */
bool session_open_against(struct session *session, struct session *old, struct options *options,
                          enum needs needs, struct error *error);

/* The load alone, with progress on a terminal. */
bool session_load(const struct load_options *load, struct recording *recording, struct error *error);
/* Says nothing unless the load was long. */
void session_hint_at_packing(const struct about *about, int64_t load_ns);
/* The load of a format that is no profile: with aligned clocks, and its warnings
 * told. */
struct trace *session_load_trace(const struct load_options *load, struct error *error);
void session_tell(const struct about *about);
/* Says it at once, and keeps it for the report. False when out of memory. */
bool session_warn(struct session *session, const char *warning, struct error *error);
/* The same for what is wrong with the graph's dependencies, if anything. */
bool session_check_graph(struct session *session, const struct graph_census *census, struct error *error);
/* Once the work is done: does that for the damage that it has met in a packed file. */
bool session_note_damage(struct session *session);
/* False if the output would replace that input; or one of the trace's files. */
bool session_spares(const char *input, const char *output, struct error *error);
bool session_spares_input(const struct about *about, const char *output, struct error *error);

/* Takes back --lanes, with a note: what is left out would be missing from a diagnosis. */
bool session_take_all(struct session *session, struct error *error);
bool session_count(struct session *session, struct error *error);

/* Between these, write to session->output. */
bool session_open_output(struct session *session, struct error *error);
bool session_close_output(struct session *session, bool complete, struct error *error);

/* Between these, write to session->report. */
bool session_begin_report(struct session *session, const char *csv_table, struct error *error);
bool session_end_report(struct session *session, struct error *error);

/* Between these, draw into session->list. */
bool session_begin_picture(struct session *session, struct error *error);
bool session_end_picture(struct session *session, struct error *error);
const struct theme *session_theme(const struct session *session);
/* A figure of the session's range, as large as its picture. */
void session_view(const struct session *session, struct view *view);

/* Whether a window is worth trying. */
bool has_display(void);
enum status command_view(const struct options *options);
enum status command_render(const struct options *options);
enum status command_stats(const struct options *options);
enum status command_tree(const struct options *options);
enum status command_list(const struct options *options);
enum status command_buckets(const struct options *options);
enum status command_messages(const struct options *options);
enum status command_balance(const struct options *options);
enum status command_explain(const struct options *options);
enum status command_path(const struct options *options);
enum status command_whatif(const struct options *options);
enum status command_compare(const struct options *options);
enum status command_record(const struct options *options);
enum status command_query(const struct options *options);
enum status command_pack(const struct options *options);
/* Under another command than `pack` it prints no warnings, since that command reads them from the file. */
enum status pack_into(const struct options *options, const char *path);
/* Under MPI: all loaders pack the input, and the first runs the report on that. */
enum status command_together(const struct options *options, enum status (*report)(const struct options *));
/* What HOST:PATH starts on the host. The options of that command come through standard input. */
enum status command_serve(const struct command *view);
enum status command_export(const struct options *options);

#endif
