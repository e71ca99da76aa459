#include "preload/tasks.h"

#include "preload/calls.h"

enum { TASK_BODIES = 4096, STUB_BYTES = 16 };

static THREAD_LOCAL struct team_wait awaited;
static _Atomic body_function bodies[TASK_BODIES];

static uint64_t all_tasks(void) {
    return object_at(bodies, false);
}

bool team_is_awaited(void) {
    return awaited.name;
}

void team_wait_begin(struct team_wait wait) {
    if (!thread_is_recorded() || awaited.name || !wait.name) return;
    uint64_t object = wait.team ? object_at(wait.team, false) : all_tasks();
    if (wait.team) mark_waker(object, now_ns());
    if (call_begin_detached(wait.name, CALL_OPENMP, object)) awaited = wait;
}

void team_wait_end(uint64_t object) {
    if (awaited.name) call_end((struct call_outcome){.object = object});
    awaited.name = NULL;
}

void task_note_progress(void) {
    if (thread_is_recorded()) mark_waker(all_tasks(), now_ns());
}

struct team_wait task_begin(void) {
    struct team_wait wait = awaited;
    if (wait.name) call_end((struct call_outcome){.object = all_tasks(), .for_task = true});
    awaited.name = NULL;
    return wait;
}

__attribute__((used)) static void run_task(void *data, unsigned number) {
    struct team_wait wait = task_begin();
    PEEK(bodies[number])(data);
    task_note_progress();
    team_wait_begin(wait);
}

/* libgomp copies a task's data and writes into it, so there is no room for the body in that. In its place, stub
 * n calls run_task with n. */
_Static_assert(TASK_BODIES == 4096 && STUB_BYTES == 16, "as the stubs are laid out");
__asm__(".pushsection .text\n.balign 16\ntask_stubs:\n.set stub, 0\n.rept 4096\n"
        "endbr64\nmovl $stub, %esi\njmp run_task\n.balign 16\n.set stub, stub + 1\n.endr\n.popsection");
extern const char task_stubs[] __attribute__((visibility("hidden")));

body_function task_body_for(body_function body) {
    for (size_t tried = 0; tried < TASK_BODIES; tried++) {
        size_t number = ((uintptr_t)body / STUB_BYTES + tried) % TASK_BODIES;
        body_function known = PEEK(bodies[number]);
        if ((!known && atomic_compare_exchange_strong(&bodies[number], &known, body)) || known == body)
            return __extension__(body_function)(task_stubs + number * STUB_BYTES);
    }
    return body;
}
