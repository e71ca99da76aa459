/* tree.c - laneview tree: the call tree, as a table, a flame graph or folded stacks. */
#include <strings.h>

#include "base/text.h"
#include "cli/session.h"
#include "report/reports.h"
#include "view/figures/flame.h"

static bool check(const struct tree *tree, bool made, struct error *error) {
    if (tree->too_large)
        return FAIL(
            error,
            "the tree has more than 8,388,608 paths, the limit; narrow it with --from, --to, --lanes or --kinds");
    return made || OUT_OF_MEMORY(error);
}

static bool grow(const struct session *session, struct tree *tree, struct error *error) {
    const struct options *options = session->options;
    return check(tree,
                 session->profile
                     ? tree_of_profile(tree, session->profile, NULL, options->lanes, options->kinds,
                                       options->inverted)
                     : tree_of_trace(tree, session->trace, session->range, options->inverted, NULL),
                 error) &&
           pattern_check(options->kinds, error);
}

static bool set_against(struct session *session, struct tree *tree, struct error *error) {
    struct options options;
    struct session old;
    struct tree theirs = {.inverted = false};
    bool done = session_open_against(session, &old, &options, NEEDS_TIMES, error) &&
                grow(&old, &theirs, error) && check(tree, tree_set_against(tree, &theirs), error);
    tree_free(&theirs);
    session_close(&old);
    return done;
}

static bool tell(struct session *session, const struct tree *tree, struct error *error) {
    const struct options *options = session->options;
    bool counts = session->profile && !profile_is_timed(session->profile);
    if (options->picture) {
        if (!session_begin_picture(session, error)) return false;
        chart_flame(&session->list, session_theme(session), session_about(session)->title, tree, counts);
        return session_end_picture(session, error);
    }
    if (options->output && !strcasecmp(path_extension(options->output), "folded"))
        return session_open_output(session, error) &&
               session_close_output(session, write_folded(session->output.file, tree) || OUT_OF_MEMORY(error),
                                    error);
    if (!session_begin_report(session, "nodes", error)) return false;
    report_tree(&session->report, session_about(session), session->trace, tree, counts);
    return session_end_report(session, error);
}

static bool analyse(struct session *session, struct error *error) {
    struct tree tree;
    bool done = grow(session, &tree, error) &&
                (!session->options->against || set_against(session, &tree, error)) &&
                tell(session, &tree, error);
    tree_free(&tree);
    return done;
}

enum status command_tree(const struct options *options) {
    return session_run(options, NEEDS_TIMES, analyse);
}
