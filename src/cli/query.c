/* query.c - laneview query: SQL over the trace. */
#include "query/query.h"

#include "base/text.h"
#include "cli/session.h"
#include "read/io/source.h"

enum { MOST_SQL_BYTES = 1000000 };

static bool read_sql(const char *path, char_vec *sql, struct error *error) {
    struct source *source = source_open(path, error);
    if (!source) return false;
    size_t size;
    source_skip_mark(source);
    const char *text = source_peek(source, MOST_SQL_BYTES + 1, &size);
    bool read =
        (!*source->damage || FAIL(error, "%s: %s", source->name, source->damage)) &&
        (size <= MOST_SQL_BYTES || FAIL(error, "%s is past the limit of 1 MB of SQL", source->name)) &&
        (!memchr(text, '\0', size) || FAIL(error, "%s is binary or UTF-16; save it as UTF-8", source->name)) &&
        ((vec_append(sql, text, size) && vec_push(sql, '\0')) || OUT_OF_MEMORY(error));
    source_close(source);
    return read;
}

static bool answer(struct session *session, struct error *error) {
    struct query query = {{session->trace, session->profile, session->range}};
    session->misused = !query_prepare(&query, session->options->sql, error);
    bool begun = !session->misused && session_begin_report(session, "rows", error),
         answered = begun && query_report(&query, &session->report, error);
    query_close(&query);
    if (!begun || answered) return answered && session_end_report(session, error);
    vec_free(&session->report.held);
    return output_close(&session->output, false, error);
}

/* A mistake is found before the load, which may be long. */
enum status command_query(const struct options *options) {
    struct options own = *options;
    struct query trial = {.database = NULL};
    struct error error;
    char_vec text = {0};
    enum status status = STATUS_FAILED;
    if (options->sql_file && !(session_spares(options->sql_file, options->output, &error) &&
                               read_sql(options->sql_file, &text, &error))) {
        say("error: %s", error.text);
    } else if (!query_prepare(&trial, own.sql = options->sql_file ? text.at : options->sql, &error)) {
        say("error: %s", error.text);
        status = STATUS_USAGE;
    } else {
        status = session_run(&own, NEEDS_BARS, answer);
    }
    query_close(&trial);
    vec_free(&text);
    return status;
}
