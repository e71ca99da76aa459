#include "analysis/causes/assumptions.h"

#include "base/text.h"

#define ASSUME(...) snprintf(assumptions->texts[assumptions->count++], ASSUMPTION_BYTES, __VA_ARGS__)

static const char *const GUESSES[LINK_TYPES] = {
    [LINK_MESSAGE] =
        "The recorder did not log which send each receive completed, so they are paired by their order and times",
    [LINK_RECEIVER] = "A send during which its receive was entered is taken to have waited for that",
    [LINK_COLLECTIVE] =
        "Collectives without records are told apart by their order and times, and wait for all who entered them earlier",
    [LINK_FORK] = "A thread is taken to be started by the last call before it that creates one",
    [LINK_JOIN] = "A join is taken to wait for all threads that had ended by then",
    [LINK_LOCK] = "Locks have no recorded addresses, so a wait for one is taken to be ended by the last unlock",
    [LINK_SIGNAL] =
        "Conditions have no recorded addresses, so a wait for one is taken to be ended by the last signal",
    [LINK_LAUNCH] = "An idle stream is taken to wait for the last launch before it goes on",
    [LINK_DEVICE] =
        "A host that synchronises without a record of what for is taken to wait for all that its streams had finished by then",
    [LINK_EVENT] =
        "A stream that goes on long after its launch is taken to have waited for the stream that had just finished",
    [LINK_HANDOVER] =
        "A thread that is silent while another runs its backward pass or its collective is taken to wait for that",
    [LINK_SEQUENCE] =
        "Where nothing says what a thread waited for, it is taken to be what ended just before it went on"};

void assumptions_list(struct assumptions *assumptions, const struct links *links, bool replayed) {
    int64_t inferred[LINK_TYPES] = {0}, locks = 0;
    bool pooled = false;
    vec_each (link, &links->list) {
        inferred[link->type] += link->inferred && link->lane != NO_ID;
        locks += link->type == LINK_LOCK;
    }
    vec_each (lane, &links->lanes)
        pooled |= lane->calls.count > 0;
    assumptions->count = 0;
    if (replayed)
        ASSUME("All else takes as long as recorded: nothing gains or loses by caches, memory or shared cores.");
    if (replayed)
        ASSUME("Each thread does the same things in the same order%s%s.",
               locks ? ", and takes locks in the recorded order" : "",
               pooled ? "; only a pool's chunks go to whoever is now free" : "");
    for (size_t type = 0; type < LINK_TYPES; type++)
        if (inferred[type] && GUESSES[type])
            ASSUME("%s (%s inferred link%s).", GUESSES[type], format_count(inferred[type]).text,
                   plural(inferred[type]));
    ASSUME("%s", links->list.count ? "A wait whose end the trace does not explain keeps its length."
                                   : "The trace shows no thread waiting for another, so each is on its own.");
}

void links_warning(const struct links *links, char *text, size_t size) {
    *text = '\0';
    if (links->backwards + links->circular)
        snprintf(
            text, size,
            "links that lead back in time or in a circle, as bad clocks make them, were left out of the path and its replay: %s",
            format_count(links->backwards + links->circular).text);
    else if (links->trace->about.incomplete)
        snprintf(text, size, "a part of the input is missing, so the critical path may miss the true cause");
}
