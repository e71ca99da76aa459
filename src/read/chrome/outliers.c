/* After a second of set-up, a call of 90 minutes leaves two ends far from all other stamps, just as a wrong
 * clock would. They are kept because they close what is open. So are several events that agree with each other
 * on a later time, if their threads go on from one time to the other and never come back. */
#include "read/chrome/outliers.h"

#include "read/chrome/spans.h"

static bool is_end(char phase) {
    return phase == 'e' || phase == 'f';
}

static bool is_paired(const struct chrome_deferred *event) {
    return event->phase != 'i' && event->phase != 'n';
}

/* Async spans and flows. */
static bool join_by_ids(struct chrome *chrome, size_t first_thread) {
    struct open {
        int64_t start_ns, depth;
    } *open = allocate(chrome->deferred_keys.count, sizeof *open);
    timed_index_vec order = {0};
    bool enough = open;
    for (size_t i = chrome->deferred.count; i-- > 0 && chrome->deferred.at[i].thread >= first_thread;)
        if (is_paired(&chrome->deferred.at[i]))
            enough = enough && vec_push(&order, (struct timed_index){chrome->deferred.at[i].time_ns, i});
    enough = enough && sort_pairs(order.at, order.count);
    for (size_t i = 0; enough && i < order.count; i++) {
        const struct chrome_deferred *event = &chrome->deferred.at[order.at[i].index];
        struct open *own = &open[event->phase == 'b' || event->phase == 'e' ? event->family : event->key];
        bool begins = event->phase == 'b' || event->phase == 's';
        if (begins && (!own->depth++ || event->phase == 's')) own->start_ns = event->time_ns;
        if (begins || !own->depth) continue;
        epochs_join(&chrome->epochs, own->start_ns, event->time_ns);
        own->depth -= is_end(event->phase);
    }
    vec_free(&order);
    free(open);
    return enough;
}

static bool is_reversed(const struct epochs *epochs, size_t a, size_t b) {
    return epochs->at[a].returned_from & epoch_bit(b) || epochs->at[b].returned_from & epoch_bit(a);
}

static bool has_several_events(const struct epoch *epoch) {
    return epoch->begins.start_ns < epoch->begins.end_ns;
}

/* Joins the epoch to each of the others, which its threads have stamps in too. */
static void join_to_each(struct epochs *epochs, size_t epoch, epoch_set others) {
    for (size_t other = 0; has_several_events(&epochs->at[epoch]) && other < epochs->count; other++)
        if (others & epoch_bit(other) && has_several_events(&epochs->at[other]) &&
            !is_reversed(epochs, epoch, other))
            epochs_join_numbered(epochs, epoch, other);
}

/* One thread alone may be on a clock of its own, as a device's is. Several of one process are not. */
static bool join_by_threads(struct chrome *chrome, size_t first_thread) {
    struct process_epochs {
        epoch_set all, of_several;
    } *processes = allocate(chrome->processes.count, sizeof *processes);
    if (!processes) return false;
    epoch_set together[MOST_EPOCHS] = {0};
    for (size_t id = first_thread; id < chrome->threads.count; id++) {
        epoch_set own = chrome->threads.at[id].epochs.all;
        struct process_epochs *process = &processes[chrome->threads.at[id].process];
        process->of_several |= process->all & own;
        process->all |= own;
        for (size_t epoch = 0; epoch < chrome->epochs.count; epoch++) {
            if (own & epoch_bit(epoch)) together[epoch] |= own;
            if (process->of_several & epoch_bit(epoch)) together[epoch] |= process->all;
        }
    }
    for (size_t epoch = 0; epoch < chrome->epochs.count; epoch++)
        join_to_each(&chrome->epochs, epoch, together[epoch]);
    free(processes);
    return true;
}

struct epoch outliers_set_apart(struct chrome *chrome, size_t first_thread, int64_t *outliers) {
    struct epoch good = epochs_majority(&chrome->epochs, chrome->exported, outliers);
    if (!*outliers || chrome->builder->stopped) return good;
    for (size_t id = first_thread; id < chrome->threads.count; id++)
        chrome_join_epochs(chrome, &chrome->threads.at[id]);
    builder_check(chrome->builder, join_by_ids(chrome, first_thread) && join_by_threads(chrome, first_thread));
    return epochs_majority(&chrome->epochs, chrome->exported, outliers);
}
