#include "reference_machine.h"

#include <math.h>

enum { LOCKS = 2, STEPS = 60, ITEMS = 12, LOOP = KINDS, MOST_OPERATIONS = 8 * STEPS };

struct operation {
    uint32_t kind;
    int object; /* a lock; or the number of the step */
    double work_ns;
};

struct moment {
    double time_ns, chain_ns[FUNCTIONS];
};

struct thread {
    struct operation operations[MOST_OPERATIONS], current;
    int count, next;
    bool busy;
    struct moment since;
    double left_ns;
};

struct machine {
    struct machine_run *run;
    struct builder *builder; /* or NULL */
    struct thread threads[THREADS];
    struct step {
        struct operation items[ITEMS];
        int taken, arrived, sender, collective;
        struct moment ready;
    } steps[STEPS];
    bool locked[LOCKS];
    double now_ns;
};

/* Some functions are longer on some threads. */
static struct operation some_work(int thread) {
    uint32_t function = (uint32_t)below(FUNCTIONS);
    return (struct operation){function, 0,
                              (double)(1000000 + below(1000000000)) * (thread == (int)function ? 3 : 1)};
}

static void add(struct machine *machine, int thread, uint32_t kind, int object) {
    struct thread *own = &machine->threads[thread];
    if (kind < KINDS + 1) own->operations[own->count++] = (struct operation){kind, object};
    if (kind != LOOP) own->operations[own->count++] = some_work(thread);
}

static void write_program(struct machine *machine) {
    int collectives = 0;
    seed(machine->run->program);
    for (int thread = 0; thread < THREADS; thread++)
        add(machine, thread, NO_ID, 0);
    for (int step = 0; step < STEPS; step++) {
        int thread = (int)below(THREADS), other = (thread + 1 + (int)below(THREADS - 1)) % THREADS,
            lock = (int)below(LOCKS);
        int64_t choice = below(machine->run->competes ? 20 : 12);
        for (int i = 0; i < ITEMS; i++)
            machine->steps[step].items[i] = some_work(-1);
        if (choice == 0) machine->steps[step].collective = collectives++;
        for (int each = 0; (choice < 3 || choice == 19) && each < THREADS; each++) {
            if (choice == 19) add(machine, each, LOOP, step);
            add(machine, each, choice ? BARRIER : ALLREDUCE, step);
        }
        if (choice >= 3 && choice < 9)
            add(machine, thread, choice < 6 ? SSEND : SEND, step), add(machine, other, RECEIVE, step);
        if (choice >= 9 && choice < 12) add(machine, thread, NO_ID, 0);
        if (choice >= 12 && choice < 19) add(machine, thread, LOCK, lock), add(machine, thread, UNLOCK, lock);
    }
}

static void note_edge(const struct machine *machine, struct edge edge) {
    if (machine->builder) builder_edge(machine->builder, edge);
}

static void begin(struct machine *machine, int id) {
    struct thread *thread = &machine->threads[id];
    struct operation *operation = &thread->current;
    *operation = thread->operations[thread->next++];
    struct step *step = &machine->steps[operation->object];
    thread->since.time_ns = machine->now_ns;
    thread->busy = true;
    if (operation->kind == LOOP) {
        note_edge(machine, edge_on_object(EDGE_TAKE, (uint32_t)id, llround(machine->now_ns), 0));
        thread->busy = step->taken < ITEMS;
        if (thread->busy) *operation = step->items[step->taken++], thread->next--;
    }
    if (operation->kind < FUNCTIONS) {
        double scale = machine->run->scales[id][operation->kind], noise = sin(operation->work_ns);
        thread->left_ns = operation->work_ns *= (scale > 0 ? scale : 1) * (1 + machine->run->jitter * noise);
    } else if (operation->kind == LOCK || operation->kind == UNLOCK) {
        note_edge(machine,
                  edge_on_object(EDGE_OBJECT, (uint32_t)id, llround(machine->now_ns), operation->object + 1));
    } else if (operation->kind != LOOP) {
        step->arrived++;
        if (operation->kind != RECEIVE) step->sender = id + 1, step->taken += ITEMS;
        if (operation->kind != RECEIVE) step->items->work_ns = machine->now_ns;
        step->ready = thread->since;
    }
}

static bool is_first_in_line(const struct machine *machine, const struct thread *thread) {
    for (const struct thread *other = machine->threads; other < machine->threads + THREADS; other++)
        if (other->busy && other->current.kind == LOCK && other->current.object == thread->current.object &&
            other->since.time_ns < thread->since.time_ns)
            return false;
    return true;
}

static bool may_end(const struct machine *machine, const struct thread *thread) {
    const struct step *step = &machine->steps[thread->current.object];
    switch (thread->current.kind) {
    case BARRIER:
    case ALLREDUCE: return step->arrived == THREADS;
    case LOCK: return !machine->locked[thread->current.object] && is_first_in_line(machine, thread);
    case SSEND: return step->arrived == 2;
    case RECEIVE: return step->sender;
    case SEND:
    case UNLOCK: return true;
    default: return thread->left_ns < 1e-3;
    }
}

static void end(struct machine *machine, int id) {
    struct thread *thread = &machine->threads[id];
    struct operation operation = thread->current;
    const struct step *step = &machine->steps[operation.object];
    struct span span = {llround(thread->since.time_ns), llround(machine->now_ns)};
    struct edge part = edge_between(EDGE_COLLECTIVE, (uint32_t)id, span.start_ns, (uint32_t)id, span.end_ns);
    part.operation = step->collective;
    part.blocking = true;
    if (machine->builder)
        builder_add(machine->builder, (uint32_t)id,
                    (int64_t[MAX_FIELDS]){span.start_ns, span_ns(span), operation.kind});
    if (machine->builder && machine->run->cores && span_ns(span))
        builder_state(machine->builder, (uint32_t)id,
                      (struct thread_state){span, operation.kind < FUNCTIONS ? STATE_UNKNOWN : STATE_BLOCKED,
                                            NO_ID, min64(llround(operation.work_ns), span_ns(span))});
    if (operation.kind == ALLREDUCE) note_edge(machine, part);
    if (operation.kind == RECEIVE)
        note_edge(machine, edge_between(EDGE_MESSAGE, (uint32_t)step->sender - 1, llround(step->items->work_ns),
                                        (uint32_t)id, span.end_ns));
    if (operation.kind == LOCK || operation.kind == UNLOCK)
        machine->locked[operation.object] = operation.kind == LOCK;
    if (operation.kind < FUNCTIONS)
        thread->since.chain_ns[operation.kind] += (double)span_ns(span),
            machine->run->work_ns += llround(operation.work_ns);
    else if (span_ns(span))
        thread->since = step->ready;
    thread->since.time_ns = machine->now_ns;
    thread->busy = false;
}

/* Lets the first thread that can do something at once do it. Otherwise all that work go on until one is done.
 */
static bool go_on(struct machine *machine) {
    double working = 0, least_ns = INFINITY;
    for (int id = 0; id < THREADS; id++) {
        struct thread *thread = &machine->threads[id];
        if (thread->busy ? may_end(machine, thread) : thread->next < thread->count)
            return (thread->busy ? end : begin)(machine, id), true;
        if (thread->busy && thread->current.kind < FUNCTIONS)
            working++, least_ns = fmin(least_ns, thread->left_ns);
    }
    for (int id = 0; working > 0 && id < THREADS; id++)
        machine->threads[id].left_ns -= least_ns;
    if (working > 0)
        machine->now_ns += least_ns * (machine->run->cores ? fmax(working / machine->run->cores, 1) : 1);
    return working > 0;
}

static void execute(struct machine_run *run, struct builder *builder) {
    struct machine *machine = calloc(1, sizeof *machine);
    assert_non_null(machine);
    machine->run = run;
    machine->builder = builder;
    run->work_ns = 0;
    write_program(machine);
    while (go_on(machine))
        continue;
    run->length_ns = llround(machine->now_ns);
    for (const struct thread *thread = machine->threads; thread < machine->threads + THREADS; thread++)
        for (int i = 0; i < FUNCTIONS && thread->since.time_ns == machine->now_ns; i++)
            run->chain_ns[i] = llround(thread->since.chain_ns[i]);
    free(machine);
}

void machine_run(struct machine_run *run) {
    execute(run, NULL);
}

struct trace *machine_record(struct machine_run *run) {
    static const struct meaning MEANINGS[KINDS] = {[BARRIER] = {CLASS_WAIT, PART_BARRIER},
                                                   [LOCK] = {CLASS_WAIT, PART_LOCK},
                                                   [UNLOCK] = {CLASS_OVERHEAD, PART_UNLOCK},
                                                   [SEND] = {CLASS_COMMUNICATION, PART_SEND},
                                                   [SSEND] = {CLASS_COMMUNICATION, PART_SYNCHRONOUS_SEND},
                                                   [RECEIVE] = {CLASS_COMMUNICATION, PART_RECEIVE},
                                                   [ALLREDUCE] = {CLASS_COMMUNICATION, PART_BARRIER},
                                                   [POLL] = {CLASS_WAIT, PART_POLL}};
    struct builder builder;
    assert_true(builder_init(&builder));
    for (int kind = 0; kind < KINDS; kind++)
        builder_kind(&builder, (char[]){(char)('a' + kind)}, 1, MEANINGS[kind]);
    builder_group(&builder, "", 0, true);
    builder.trace->groups.at->cores = run->cores;
    for (int thread = 0; thread < THREADS; thread++)
        builder_lane(&builder, 0, "", thread, ROLE_THREAD, NULL);
    execute(run, &builder);
    if (run->bystander)
        builder_add(&builder, builder_lane(&builder, 0, "", THREADS, ROLE_THREAD, NULL),
                    (int64_t[MAX_FIELDS]){0, run->length_ns, POLL});
    if (run->stray_kernel) {
        uint32_t stream =
            builder_lane(&builder, builder_group(&builder, "device", 1, true), "", 0, ROLE_THREAD, NULL);
        builder.trace->lanes.at[stream].stream = true;
        builder_add(&builder, stream, (int64_t[MAX_FIELDS]){run->length_ns / 10 * 9, 1000, KERNEL});
    }
    struct trace *trace = builder_finish(&builder);
    builder_free(&builder);
    return trace;
}
