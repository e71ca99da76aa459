#include "loaders.h"

#include "report/reports.h"

enum { MOST_LOADERS = 8 };

struct loaders {
    const struct trace *trace;
    const struct totals *totals;
    pthread_barrier_t barrier;
    struct loader {
        struct loaders *all;
        struct communicator communicator;
        const void *out;
        struct explained result;
        pthread_t thread;
    } each[MOST_LOADERS];
};

static void swap_numbers(struct communicator *communicator, const int64_t *out, int64_t *in) {
    struct loaders *all = communicator->context;
    all->each[communicator->loader].out = out;
    pthread_barrier_wait(&all->barrier);
    for (unsigned i = 0; i < communicator->size; i++)
        in[i] = ((const int64_t *)all->each[i].out)[communicator->loader];
    pthread_barrier_wait(&all->barrier);
}

static void swap_bytes(struct communicator *communicator, const struct slice *out, char *in,
                       const int64_t *sizes) {
    struct loaders *all = communicator->context;
    all->each[communicator->loader].out = out;
    pthread_barrier_wait(&all->barrier);
    for (unsigned i = 0; i < communicator->size; in += sizes[i++])
        if (sizes[i])
            memcpy(in, ((const struct slice *)all->each[i].out)[communicator->loader].at, (size_t)sizes[i]);
    pthread_barrier_wait(&all->barrier);
}

static char *json_of(const struct diagnosis *diagnosis) {
    char *json = NULL;
    size_t size;
    struct report report = {open_memstream(&json, &size), FORM_JSON};
    report_begin(&report);
    report_diagnosis(&report, diagnosis, "laneview whatif");
    report_value(&report, "left_out", NULL, v_count(diagnosis->census.backwards + diagnosis->census.circular));
    report_end(&report, &(text_vec){0}, &(text_vec){0});
    fclose(report.out);
    if (report.failed) free(json);
    return report.failed ? NULL : json;
}

static void *explain(void *context) {
    struct loader *own = context;
    struct communicator *communicator = own->communicator.size > 1 ? &own->communicator : NULL;
    struct diagnosis diagnosis;
    bool done = diagnosis_compute(&diagnosis, own->all->trace, own->all->totals,
                                  (struct slice_options){.communicator = communicator});
    if (communicator) done = communicator_agree(communicator, done);
    const struct time_slice *whole = diagnosis.slices.whole;
    if (done && whole)
        own->result = (struct explained){own->communicator.loader ? NULL : json_of(&diagnosis),
                                         whole->graph.nodes.count, whole->graph.communicator};
    diagnosis_free(&diagnosis);
    return NULL;
}

struct explained explain_on_loaders(const struct trace *trace, const struct totals *totals, unsigned count) {
    struct loaders all = {trace, totals};
    bool ready = true;
    pthread_barrier_init(&all.barrier, NULL, count);
    for (unsigned i = 0; i < count; i++) {
        all.each[i] = (struct loader){&all, {i, count, swap_numbers, swap_bytes, &all}};
        ready &= communicator_init(&all.each[i].communicator);
    }
    for (unsigned i = 0; ready && i < count; i++)
        if (pthread_create(&all.each[i].thread, NULL, explain, &all.each[i])) abort();
    for (unsigned i = 0; i < count; i++) {
        if (ready) pthread_join(all.each[i].thread, NULL);
        all.each->result.most_nodes = max_size(all.each->result.most_nodes, all.each[i].result.most_nodes);
        if (all.each[i].result.divided != all.each->result.divided) abort();
    }
    for (unsigned i = 0; i < count; i++)
        communicator_free(&all.each[i].communicator);
    pthread_barrier_destroy(&all.barrier);
    return all.each->result;
}
