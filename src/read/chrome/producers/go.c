/* go.c - fgtrace makes each goroutine a process, "G1", and its sampled stacks spans with its state outermost. A
 * function that waits is the same as one that runs, so the state is put innermost instead, where it gives the
 * class. */
#include "base/text.h"
#include "read/chrome/producers/producers.h"
#include "read/chrome/spans.h"
#include "read/meanings.h"

#define STATES "goroutine"

struct goroutine {
    struct builder *builder;
    struct pairer pairer;
    id_vec stack; /* as recorded */
    id_vec shown;
    int64_t since_ns;
};

/* False if the kind is no state. */
static bool give_meaning(struct kind *kind) {
    struct meaning meaning = meaning_within(slice_of(STATES), slice_of(kind->name));
    if (meaning.source == SOURCE_DEFAULT) return false;
    kind->meaning = meaning;
    kind->category = STATES;
    return true;
}

static void show_stack(struct goroutine *goroutine) {
    const id_vec *stack = &goroutine->stack;
    struct kind *state = stack->count ? &goroutine->builder->trace->kinds.at[stack->at[0]] : NULL;
    size_t first = state && ((state->category && !strcmp(state->category, STATES)) || give_meaning(state));
    bool runs =
        !first || (state->meaning.part == PART_NONE && state->meaning.class == CLASS_WORK && stack->count > 1);
    goroutine->shown.count = 0;
    builder_check(goroutine->builder,
                  !state || (vec_append(&goroutine->shown, stack->at + first, stack->count - first) &&
                             (runs || vec_push(&goroutine->shown, stack->at[0]))));
    pairer_show(&goroutine->pairer, goroutine->since_ns, goroutine->shown.at, goroutine->shown.count);
}

static void take_event(void *context, const int64_t *event) {
    struct goroutine *goroutine = context;
    if (event[EVENT_TIME] > goroutine->since_ns) show_stack(goroutine);
    goroutine->since_ns = event[EVENT_TIME];
    if (!event[EVENT_BEGINS])
        goroutine->stack.count -= goroutine->stack.count > 0;
    else if (goroutine->stack.count > MAX_ROWS)
        builder_stop(goroutine->builder, "a goroutine's stack is deeper than the limit of 1,024");
    else
        builder_check(goroutine->builder, vec_push(&goroutine->stack, (uint32_t)event[EVENT_KIND]));
}

void go_end_file(struct chrome *chrome) {
    bool running = builder_known_kind(chrome->builder, "running/runnable", strlen("running/runnable")) != NO_ID;
    each_thread_of_file(thread, chrome) {
        const char *name = chrome->processes.at[thread->process].name;
        if (thread->lane == NO_ID || !thread->events.count || thread->exported || chrome->builder->stopped ||
            !(running || (name && *name == 'G' && is_digit(name[1]))))
            continue;
        struct goroutine goroutine = {
            chrome->builder, {.builder = chrome->builder, .lane = thread->lane}, .since_ns = INT64_MIN};
        chrome_pair_anew(chrome, thread, take_event, &goroutine);
        show_stack(&goroutine);
        pairer_finish(&goroutine.pairer, vec_last(&chrome->files).span.end_ns);
        vec_free(&goroutine.stack);
        vec_free(&goroutine.shown);
    }
}
