/* session.h - what the commands share: loading, choosing a part, and writing the result.  */
#ifndef LANEVIEW_CLI_SESSION_H
#define LANEVIEW_CLI_SESSION_H

#include "analysis/totals.h"
#include "base/output.h"
#include "cli/options.h"
#include "paint/paint.h"
#include "view/view.h"

struct session {
    const struct options *options;
    struct trace *trace; /* without the lanes and kinds that the options leave out */
    struct span range;
    struct totals totals; /* after session_count */
    struct output output;
    struct report report;
    struct fonts *fonts;
    struct draw_list list;
    bool misused; /* the error is one of usage */
};

enum needs { ANY_INPUT, NEEDS_TIMES, NEEDS_TIMELINE };

/* Loads the input, calls `run`, frees all, and gives the status. `run` fills the error if it fails. */
enum status session_run(const struct options *options, enum needs needs,
                        bool (*run)(struct session *session, struct error *error));

/* The two ends of that, for a zeroed session with its options set. Close it either way. */
bool session_open(struct session *session, enum needs needs, struct error *error);
void session_close(struct session *session);

/* The load alone, with progress on a terminal, aligned clocks, and its warnings told. */
struct trace *session_load(const struct load_options *load, enum alignment alignment, struct error *error);
void session_tell(const struct trace *trace);
/* False if the output would replace that input; or one of the trace's files. */
bool session_spares(const char *input, const char *output, struct error *error);
bool session_spares_input(const struct trace *trace, const char *output, struct error *error);

bool session_count(struct session *session, struct error *error);

/* Between these, write to session->report. */
bool session_begin_report(struct session *session, const char *csv_table, struct error *error);
bool session_end_report(struct session *session, struct error *error);

/* Between these, draw into session->list. */
bool session_begin_picture(struct session *session, struct error *error);
bool session_end_picture(struct session *session, struct error *error);
const struct theme *session_theme(const struct session *session);
/* A figure of the session's range, as large as its picture. */
void session_view(const struct session *session, struct view *view);

/* The first view that --from, --to and --limit ask for; an end of 0 is the end of the data. */
struct span options_home(const struct options *options);

enum status command_view(const struct options *options);
enum status command_render(const struct options *options);
enum status command_stats(const struct options *options);
enum status command_list(const struct options *options);
enum status command_buckets(const struct options *options);
enum status command_messages(const struct options *options);
enum status command_balance(const struct options *options);
enum status command_explain(const struct options *options);
enum status command_export(const struct options *options);

#endif
