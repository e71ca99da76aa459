/* explain.c - laneview explain and path: what holds up the run. */
#include "base/communicator.h"
#include "base/text.h"
#include "cli/page.h"
#include "cli/session.h"

/* It has all of this command's words but those that choose its output. What goes to a file names no folders. */
static void write_whatif_command(const struct options *options, char *command, size_t size) {
    snprintf(command, size, "laneview whatif");
    for (const char *const *word = options->words; word < options->words + options->word_count; word++) {
        bool is_input = false;
        for (size_t i = 0; i < options->load.path_count; i++)
            is_input |= *word == options->load.paths[i];
        bool names_output = options->output && (*word == options->output || word[1] == options->output ||
                                                strstr(*word, options->output));
        if (is_input || !names_output)
            text_append_word(command, size,
                             is_input && options->output && *path_name(*word) ? path_name(*word) : *word);
    }
    if (strlen(command) + 1 == size) snprintf(command, size, "laneview whatif INPUT...");
}

static bool tell(struct session *session, const struct diagnosis *diagnosis, struct error *error) {
    char command[400];
    if (session->options->form == FORM_HTML) {
        if (!session_open_output(session, error)) return false;
        bool written = page_write(session->output.file, &session->totals, diagnosis) || OUT_OF_MEMORY(error);
        return session_close_output(session, written, error);
    }
    if (!session_begin_report(session, "findings", error)) return false;
    write_whatif_command(session->options, command, sizeof command);
    report_diagnosis(&session->report, diagnosis, command);
    return session_end_report(session, error);
}

static bool explain(struct session *session, struct error *error) {
    struct diagnosis diagnosis;
    if (!session_take_all(session, error) || !session_count(session, error)) return false;
    struct communicator *communicator = session->options->communicator;
    bool done = diagnosis_compute(&diagnosis, session->trace, &session->totals,
                                  (struct slice_options){.communicator = communicator});
    if (!done && communicator && communicator->broken)
        error_set(error, "process %u has failed, perhaps for want of memory", communicator->first_failed);
    else if (!done)
        done = OUT_OF_MEMORY(error);
    else if (!communicator_loader(communicator))
        done = session_check_graph(session, &diagnosis.census, error) && tell(session, &diagnosis, error);
    diagnosis_free(&diagnosis);
    return done;
}

enum status command_explain(const struct options *options) {
    return session_run(options, NEEDS_TIMELINE, explain);
}

static bool find_path(struct session *session, struct error *error) {
    struct graph graph;
    struct path path = {NULL};
    bool done = (graph_build(&graph, session->trace, session->range, NULL) && path_compute(&path, &graph)) ||
                OUT_OF_MEMORY(error);
    struct graph_census census = graph_census_of(&graph, path.circular);
    done = done && session_check_graph(session, &census, error) &&
           session_begin_report(session, "segments", error);
    if (done) report_path(&session->report, &path);
    path_free(&path);
    graph_free(&graph);
    return done && session_end_report(session, error);
}

enum status command_path(const struct options *options) {
    return session_run(options, NEEDS_TIMELINE, find_path);
}
