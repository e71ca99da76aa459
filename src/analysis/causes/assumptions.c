#include "analysis/causes/assumptions.h"

#include "base/text.h"

#define ASSUME(...) snprintf(assumptions->texts[assumptions->count++], ASSUMPTION_BYTES, __VA_ARGS__)

static const char *const GUESSES[DEPENDENCY_TYPES] = {
    [DEPENDS_ON_MESSAGE] =
        "The recorder did not log which send each receive completed, so they are paired by their order and times",
    [DEPENDS_ON_RECEIVER] = "A send during which its receive was entered is taken to have waited for that",
    [DEPENDS_ON_COLLECTIVE] =
        "Collectives without records are told apart by their order and times, and wait for all who entered them earlier",
    [DEPENDS_ON_FORK] = "A thread is taken to be started by the last call before it that creates one",
    [DEPENDS_ON_JOIN] = "A join is taken to wait for all threads that had ended by then",
    [DEPENDS_ON_LOCK] = "Locks have no recorded addresses, so there are taken to be as few as the times allow",
    [DEPENDS_ON_SIGNAL] =
        "A wait whose object is not recorded is taken to be ended by the last signal, and a sleep by the last work to end in it",
    [DEPENDS_ON_LAUNCH] = "An idle stream is taken to wait for the last launch before it goes on",
    [DEPENDS_ON_DEVICE] =
        "A host that synchronises without a record of what for is taken to wait for all that its streams had finished by then",
    [DEPENDS_ON_STREAM] =
        "A stream that goes on long after its launch is taken to have waited for the stream that had just finished",
    [DEPENDS_ON_HANDOVER] =
        "A thread that is silent while another runs its backward pass or its collective is taken to wait for that",
    [DEPENDS_ON_GUESS] =
        "Where nothing says what a thread waited for, it is taken to be what ended just before it went on"};

/* One between loaders counts at its wait; but each loader has an arrival at a collective, so that counts where
 * it comes from. */
static bool is_counted_here(const struct graph *graph, const struct dependency *dependency) {
    return dependency->crossing != TO_OTHER_LOADER &&
           (dependency->crossing != FROM_OTHER_LOADER || graph->nodes.at[dependency->to].lane != NO_ID);
}

struct graph_census graph_census_of(const struct graph *graph, int64_t circular) {
    struct graph_census census = {graph->cores,
                                  graph->backwards,
                                  (int64_t)graph->dependencies.count,
                                  (int64_t)graph->semaphores.count,
                                  (int64_t)graph->queues.count,
                                  .circular = circular};
    vec_each (each, &graph->dependencies)
        census.inferred[each->type] += each->inferred && each->lane != NO_ID && is_counted_here(graph, each);
    return census;
}

bool graph_census_share(struct graph_census *census, const struct graph *graph) {
    VEC(struct graph_census) all = {0};
    bool ok = vec_push(&all, *census) && communicator_gather(graph->communicator, &all);
    *census = (struct graph_census){0};
    vec_each (each, &all)
        graph_census_add(census, each);
    vec_free(&all);
    return ok;
}

void graph_census_add(struct graph_census *census, const struct graph_census *more) {
    census->cores = more->cores;
    census->backwards += more->backwards;
    census->dependencies += more->dependencies;
    census->semaphores += more->semaphores;
    census->queues += more->queues;
    census->circular += more->circular;
    for (size_t type = 0; type < DEPENDENCY_TYPES; type++)
        census->inferred[type] += more->inferred[type];
}

void assumptions_list(struct assumptions *assumptions, const struct graph_census *census, bool simulated) {
    const int64_t *inferred = census->inferred;
    assumptions->count = 0;
    if (simulated) {
        ASSUME("All else takes as long as recorded: nothing gains or loses by caches or memory.");
        ASSUME(
            "%s",
            census->cores
                ? "All threads that can run share the cores equally, and no other program runs."
                : "The trace does not say how many cores there were, so each thread is taken to have had one for all its work.");
        ASSUME("Each thread does the same things in the same order%s%s.",
               census->semaphores ? "; locks and signals go to whoever asks first" : "",
               census->queues ? "; the next item of a queue goes to whoever is free" : "");
    }
    for (size_t type = 0; type < DEPENDENCY_TYPES; type++)
        if (inferred[type] && GUESSES[type])
            ASSUME("%s (%s inferred link%s).", GUESSES[type], format_count(inferred[type]).text,
                   plural(inferred[type]));
    ASSUME("%s", census->dependencies
                     ? "A wait whose end the trace does not explain keeps its length."
                     : "The trace shows no thread waiting for another, so each is on its own.");
}

void graph_warning(const struct trace *trace, const struct graph_census *census, char *text, size_t size) {
    *text = '\0';
    if (census->backwards + census->circular)
        snprintf(
            text, size,
            "links that lead back in time or in a circle, as bad clocks make them, were left out of the path and its simulation: %s",
            format_count(census->backwards + census->circular).text);
    else if (trace->about.incomplete)
        snprintf(text, size, "a part of the input is missing, so the critical path may miss the true cause");
}
