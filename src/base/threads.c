#include "base/threads.h"

#include <sched.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "base/recovery.h"

enum { STACK_BYTES = 1 << 20, JOB_NICENESS = 10 };

/* A cpu_set_t holds 1,024 cores, and a kernel that could have more refuses one. Linux allows up to 8,192. */
struct core_set {
    cpu_set_t parts[8];
};

struct loop {
    atomic_size_t next;
    atomic_uint workers;
    atomic_bool abandoned;
    struct core_set cores; /* the caller's */
    size_t count;
    void (*body)(void *context, size_t index, unsigned worker);
    void *context;
};

static int most_cores = MAX_WORKERS;

void cores_limit(unsigned most) {
    most_cores = (int)clamp64(most, 1, MAX_WORKERS);
}

/* Empty if the kernel does not say. */
static struct core_set own_cores(void) {
    struct core_set cores = {0};
    sched_getaffinity(0, sizeof cores, cores.parts);
    return cores;
}

static int count_of(const struct core_set *cores) {
    return CPU_COUNT_S(sizeof *cores, cores->parts);
}

unsigned core_count(void) {
    struct core_set cores = own_cores();
    return (unsigned)clamp_int(count_of(&cores), 1, most_cores);
}

static bool spawn(pthread_t *thread, void *(*run)(void *), void *context, const struct core_set *cores) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    if (cores) pthread_attr_setaffinity_np(&attributes, sizeof *cores, cores->parts);
    bool started = !pthread_create(thread, &attributes, run, context);
    pthread_attr_destroy(&attributes);
    return started;
}

static void take_indices(void *context) {
    struct loop *loop = context;
    unsigned worker = loop->workers++;
    for (size_t index; (index = loop->next++) < loop->count;)
        loop->body(loop->context, index, worker);
}

static void *run_loop(struct loop *loop) {
    if (recovery_try(take_indices, loop)) return NULL;
    loop->abandoned = true;
    loop->next = loop->count;
    return NULL;
}

static void *run_worker(void *context) {
    struct loop *loop = context;
    sched_setaffinity(0, sizeof loop->cores, loop->cores.parts);
    return run_loop(loop);
}

void parallel_for(size_t count, unsigned workers, void (*body)(void *, size_t, unsigned), void *context) {
    struct loop loop = {.count = count, .body = body, .context = context};
    /* Linux often queues a new thread behind its parent until the next balancing, by when a short loop is
     * over. So workers are born on the other cores, and then set free. */
    struct core_set others = loop.cores = own_cores();
    CPU_CLR_S((size_t)sched_getcpu(), sizeof others, others.parts);
    pthread_t threads[MAX_WORKERS];
    size_t started = 0;
    while (started + 1 < min_size(min_size(workers, MAX_WORKERS), count) &&
           spawn(&threads[started], run_worker, &loop, count_of(&others) ? &others : NULL))
        started++;
    run_loop(&loop);
    while (started)
        pthread_join(threads[--started], NULL);
    if (loop.abandoned) recovery_abandon();
}

static void *run_job(void *context) {
    struct job *job = context;
    /* On Linux the niceness belongs to the thread, and threads that it starts inherit it. */
    id_t self = (id_t)gettid();
    setpriority(PRIO_PROCESS, self, getpriority(PRIO_PROCESS, self) + job->niceness);
    job->abandoned = !recovery_try(job->run, job->context);
    job->done = true;
    if (job->waker.wake) job->waker.wake(job->waker.context);
    return NULL;
}

bool job_start(struct job *job, void (*run)(void *), void *context, struct waker waker) {
    *job = (struct job){.run = run, .context = context, .waker = waker, .niceness = JOB_NICENESS};
    return job->started = spawn(&job->thread, run_job, job, NULL);
}

bool job_start_prompt(struct job *job, void (*run)(void *), void *context) {
    *job = (struct job){.run = run, .context = context};
    return job->started = spawn(&job->thread, run_job, job, NULL);
}

bool job_collect(struct job *job, int wait_ms) {
    if (!job->started) return false;
    for (int64_t until_ns = monotonic_ns() + wait_ms * INT64_C(1000000); !job->done;) {
        if (monotonic_ns() >= until_ns) return false;
        usleep(100);
    }
    pthread_join(job->thread, NULL);
    job->started = false;
    return true;
}

void job_stop(struct job *job) {
    if (!job->started) return;
    job->cancel = true;
    pthread_join(job->thread, NULL);
    job->started = false;
}

int64_t monotonic_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}
