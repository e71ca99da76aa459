#include "read/chrome/spans.h"

static void pair(void *context, const int64_t *event) {
    struct chrome_thread *thread = context;
    uint32_t kind = (uint32_t)event[EVENT_KIND], args = (uint32_t)event[EVENT_ARGS];
    if (event[EVENT_BEGINS]) {
        pairer_begin(&thread->pairer, event[EVENT_TIME], kind, args);
        return;
    }
    struct pairer_span *span = args ? pairer_find(&thread->pairer, kind) : NULL;
    if (span) span->detail = builder_join_members(thread->chrome->builder, (uint32_t)span->detail, args);
    pairer_end(&thread->pairer, event[EVENT_TIME], kind);
}

void chrome_begin_or_end(struct chrome *chrome, uint32_t id, bool begin, int64_t time_ns, uint32_t kind,
                         uint32_t args) {
    struct chrome_thread *thread = &chrome->threads.at[id];
    int64_t event[EVENT_FIELDS] = {time_ns, begin, !begin && flag_at(&chrome->divided, kind) ? NO_ID : kind,
                                   args};
    if (begin) thread->pairer.lane = chrome_lane(chrome, id);
    thread->chrome = chrome;
    thread->pairer.builder = chrome->builder;
    thread->events.fields = EVENT_FIELDS;
    thread->disordered |= time_ns < thread->last_ns;
    thread->last_ns = time_ns;
    builder_check(chrome->builder, record_list_add(&thread->events, event));
    if (!thread->disordered) pair(thread, event);
}

struct trial {
    struct chrome *chrome;
    struct pairer pairer; /* of no lane, so it adds nothing */
};

static void try_pairing(void *context, const int64_t *event) {
    struct trial *trial = context;
    uint32_t kind = (uint32_t)event[EVENT_KIND];
    const struct pairer_span *begin = event[EVENT_BEGINS] ? NULL : pairer_find(&trial->pairer, kind);
    if (begin) epochs_join(&trial->chrome->epochs, begin->start_ns, event[EVENT_TIME]);
    if (event[EVENT_BEGINS])
        pairer_begin(&trial->pairer, event[EVENT_TIME], kind, 0);
    else
        pairer_end(&trial->pairer, event[EVENT_TIME], kind);
}

void chrome_join_epochs(struct chrome *chrome, const struct chrome_thread *thread) {
    if (!thread->events.count) return;
    struct trial trial = {chrome, {.builder = chrome->builder, .lane = NO_ID}};
    builder_check(chrome->builder, record_list_visit_sorted(&thread->events, try_pairing, &trial));
    pairer_finish(&trial.pairer, 0);
}

static bool was_whole(const void *context, const int64_t *record) {
    (void)context;
    return record[PAIRER_FIELD_ORIGIN] == ORIGIN_WHOLE;
}

struct visiting {
    struct span good;
    void (*visit)(void *context, const int64_t *event);
    void *context;
};

static void visit_if_good(void *context, const int64_t *event) {
    const struct visiting *visiting = context;
    if (span_holds(visiting->good, event[EVENT_TIME])) visiting->visit(visiting->context, event);
}

void chrome_pair_anew(struct chrome *chrome, const struct chrome_thread *thread,
                      void (*visit)(void *context, const int64_t *event), void *context) {
    builder_filter(chrome->builder, thread->lane, (struct record_filter){was_whole, NULL});
    builder_check(chrome->builder,
                  record_list_visit_sorted(&thread->events, visit_if_good,
                                           &(struct visiting){vec_last(&chrome->files).span, visit, context}));
}

void chrome_finish_thread(struct chrome *chrome, struct chrome_thread *thread, bool has_outliers) {
    int64_t end_ns = vec_last(&chrome->files).span.end_ns;
    if ((thread->disordered || has_outliers) && thread->events.count && thread->lane != NO_ID) {
        pairer_finish(&thread->pairer, end_ns);
        thread->pairer = (struct pairer){.builder = chrome->builder, .lane = thread->lane};
        chrome_pair_anew(chrome, thread, pair, thread);
    }
    pairer_finish(&thread->pairer, end_ns);
    chrome->stray_ends += thread->lane == NO_ID ? (int64_t)thread->events.count : thread->pairer.stray_ends;
    chrome->unclosed += thread->pairer.unclosed;
}
