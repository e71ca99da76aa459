/* threads.c - the wrappers of threads, locks, conditions, semaphores, barriers and futexes. */
#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdarg.h>
#include <threads.h>
#include <unistd.h>

#include "preload/calls.h"
#include "preload/sampling.h"

#define CONDITION_VERSION "GLIBC_2.3.2"

enum { BIRTHS = 4096, SHARED_MUTEX = 128, STACK_MARGIN_BYTES = 16 << 10 };

/* NOLINTNEXTLINE(bugprone-reserved-identifier): from glibc 2.32 on */
extern char __libc_single_threaded __attribute__((weak));

/* Threads that have been created and have not begun. */
static struct birth {
    atomic_bool taken;
    void *(*run)(void *);
    thrd_start_t run_c11; /* in its place */
    void *argument;
    size_t stack_bytes;
    struct thread_event event;
    bool masks_samples;
} births[BIRTHS];

/* A thread's descriptor lies at the top of its stack. */
static void *start_thread(void *context) {
    struct birth *birth = context;
    void *(*run)(void *) = birth->run, *argument = birth->argument;
    thrd_start_t run_c11 = birth->run_c11;
    writer.stack_top = (uintptr_t)__builtin_frame_address(0);
    writer.stack_low = (uintptr_t)pthread_self() - birth->stack_bytes + STACK_MARGIN_BYTES;
    thread_begin(birth->event, birth->masks_samples);
    birth->taken = false;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): as glibc keeps such a result */
    void *result = run ? run(argument) : (void *)(intptr_t)run_c11(argument);
    __asm__ volatile("" : : : "memory"); /* so that this frame stays, as the top */
    return result;
}

static size_t stack_bytes_of(const pthread_attr_t *attributes) {
    pthread_attr_t usual;
    size_t size = 0;
    if (!attributes) pthread_attr_init(&usual);
    pthread_attr_getstacksize(attributes ? attributes : &usual, &size);
    return size;
}

/* NULL if the thread cannot be recorded from its start. */
static struct birth *prepare_birth(const pthread_attr_t *attributes, void *(*run)(void *), thrd_start_t run_c11,
                                   void *argument) {
    process_join();
    struct birth *birth = births;
    while (birth < births + BIRTHS && (!thread_is_recorded() || atomic_exchange(&birth->taken, true)))
        birth++;
    if (birth == births + BIRTHS) return NULL;
    birth->run = run;
    birth->run_c11 = run_c11;
    birth->argument = argument;
    birth->stack_bytes = stack_bytes_of(attributes);
    birth->event = (struct thread_event){.other_tid = writer.tid, .other_ns = now_ns()};
    birth->masks_samples = sampling_is_masked();
    return birth;
}

EXPORTED int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                            void *argument) {
    struct birth *birth = prepare_birth(attributes, run, NULL, argument);
    if (!birth) return REAL(pthread_create)(thread, attributes, run, argument);
    int result = REAL(pthread_create)(thread, attributes, start_thread, birth);
    if (result) birth->taken = false;
    return result;
}

EXPORTED int thrd_create(thrd_t *thread, thrd_start_t run, void *argument) {
    struct birth *birth = prepare_birth(NULL, NULL, run, argument);
    if (!birth) return REAL(thrd_create)(thread, run, argument);
    int result = REAL(pthread_create)(thread, NULL, start_thread, birth);
    if (result) birth->taken = false;
    return !result ? thrd_success : result == ENOMEM ? thrd_nomem : thrd_error;
}

/* NOLINTBEGIN(performance-no-int-to-ptr): a pthread_t is an address */
EXPORTED int pthread_join(pthread_t thread, void **value) {
    WAIT(int, CALL_JOIN, object_at((void *)thread, false), REAL(pthread_join)(thread, value), result);
}

EXPORTED int pthread_timedjoin_np(pthread_t thread, void **value, const struct timespec *until) {
    WAIT(int, CALL_JOIN, object_at((void *)thread, false), REAL(pthread_timedjoin_np)(thread, value, until),
         result);
}
/* NOLINTEND(performance-no-int-to-ptr) */

static bool is_shared(const pthread_mutex_t *mutex) {
    return mutex->__data.__kind & SHARED_MUTEX;
}

/* Nobody can contend for it then, and glibc takes it without an atomic instruction. */
static bool is_alone(const pthread_mutex_t *mutex) {
    return &__libc_single_threaded && __libc_single_threaded && !is_shared(mutex);
}

/* The body of a wrapper that takes a lock. Only if trying fails is there a call to record. */
#define TAKE(sort, object, try, real_call)                                                                     \
    if (!thread_is_recorded()) return real_call;                                                               \
    int result = try;                                                                                          \
    if (!result && (sort) == CALL_LOCK && lock_is_watched(object)) lock_note_taken(object, 0);                 \
    if (result != EBUSY) return result;                                                                        \
    bool recorded = call_begin(__func__, sort, object);                                                        \
    result = real_call;                                                                                        \
    int64_t end_ns = recorded ? call_end((struct call_outcome){result}) : 0;                                   \
    if (!result && (sort) == CALL_LOCK) lock_note_taken(object, end_ns);                                       \
    return result

static inline void release(const volatile void *lock, bool process_shared) {
    if (thread_is_recorded() && lock_is_watched(object_at(lock, process_shared)))
        lock_note_release(object_at(lock, process_shared));
}

EXPORTED int pthread_mutex_lock(pthread_mutex_t *mutex) {
    if (is_alone(mutex)) return REAL(pthread_mutex_lock)(mutex);
    TAKE(CALL_LOCK, object_at(mutex, is_shared(mutex)), REAL(pthread_mutex_trylock)(mutex),
         REAL(pthread_mutex_lock)(mutex));
}

EXPORTED int pthread_mutex_timedlock(pthread_mutex_t *mutex, const struct timespec *until) {
    TAKE(CALL_LOCK, object_at(mutex, is_shared(mutex)), REAL(pthread_mutex_trylock)(mutex),
         REAL(pthread_mutex_timedlock)(mutex, until));
}

EXPORTED int pthread_mutex_clocklock(pthread_mutex_t *mutex, clockid_t clock, const struct timespec *until) {
    TAKE(CALL_LOCK, object_at(mutex, is_shared(mutex)), REAL(pthread_mutex_trylock)(mutex),
         REAL(pthread_mutex_clocklock)(mutex, clock, until));
}

EXPORTED int pthread_mutex_unlock(pthread_mutex_t *mutex) {
    if (!is_alone(mutex)) release(mutex, is_shared(mutex));
    return REAL(pthread_mutex_unlock)(mutex);
}

EXPORTED int pthread_spin_lock(pthread_spinlock_t *lock) {
    TAKE(CALL_LOCK, object_at(lock, false), REAL(pthread_spin_trylock)(lock), REAL(pthread_spin_lock)(lock));
}

EXPORTED int pthread_spin_unlock(pthread_spinlock_t *lock) {
    release(lock, false);
    return REAL(pthread_spin_unlock)(lock);
}

EXPORTED int pthread_rwlock_rdlock(pthread_rwlock_t *lock) {
    TAKE(CALL_SIGNAL, object_at(lock, false), REAL(pthread_rwlock_tryrdlock)(lock),
         REAL(pthread_rwlock_rdlock)(lock));
}

EXPORTED int pthread_rwlock_timedrdlock(pthread_rwlock_t *lock, const struct timespec *until) {
    TAKE(CALL_SIGNAL, object_at(lock, false), REAL(pthread_rwlock_tryrdlock)(lock),
         REAL(pthread_rwlock_timedrdlock)(lock, until));
}

EXPORTED int pthread_rwlock_wrlock(pthread_rwlock_t *lock) {
    TAKE(CALL_LOCK, object_at(lock, false), REAL(pthread_rwlock_trywrlock)(lock),
         REAL(pthread_rwlock_wrlock)(lock));
}

EXPORTED int pthread_rwlock_timedwrlock(pthread_rwlock_t *lock, const struct timespec *until) {
    TAKE(CALL_LOCK, object_at(lock, false), REAL(pthread_rwlock_trywrlock)(lock),
         REAL(pthread_rwlock_timedwrlock)(lock, until));
}

EXPORTED int pthread_rwlock_unlock(pthread_rwlock_t *lock) {
    release(lock, false);
    return REAL(pthread_rwlock_unlock)(lock);
}

EXPORTED int pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex) {
    release(mutex, is_shared(mutex));
    WAIT(int, CALL_SIGNAL, object_at(condition, false),
         REAL_OF_VERSION(pthread_cond_wait, CONDITION_VERSION)(condition, mutex), result);
}

EXPORTED int pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                    const struct timespec *until) {
    release(mutex, is_shared(mutex));
    WAIT(int, CALL_SIGNAL, object_at(condition, false),
         REAL_OF_VERSION(pthread_cond_timedwait, CONDITION_VERSION)(condition, mutex, until), result);
}

EXPORTED int pthread_cond_clockwait(pthread_cond_t *condition, pthread_mutex_t *mutex, clockid_t clock,
                                    const struct timespec *until) {
    release(mutex, is_shared(mutex));
    WAIT(int, CALL_SIGNAL, object_at(condition, false),
         REAL(pthread_cond_clockwait)(condition, mutex, clock, until), result);
}

EXPORTED int pthread_cond_signal(pthread_cond_t *condition) {
    call_wake(condition, false);
    return REAL_OF_VERSION(pthread_cond_signal, CONDITION_VERSION)(condition);
}

EXPORTED int pthread_cond_broadcast(pthread_cond_t *condition) {
    call_wake(condition, false);
    return REAL_OF_VERSION(pthread_cond_broadcast, CONDITION_VERSION)(condition);
}

/* In glibc, the word after a semaphore's value says whether processes share it. */
static bool is_shared_semaphore(const sem_t *semaphore) {
    return semaphore->__size[sizeof(uint64_t)];
}

static bool must_wait_for(sem_t *semaphore) {
    int value = 0;
    return !sem_getvalue(semaphore, &value) && value <= 0;
}

EXPORTED int sem_wait(sem_t *semaphore) {
    if (!must_wait_for(semaphore)) return REAL(sem_wait)(semaphore);
    WAIT(int, CALL_SIGNAL, object_at(semaphore, is_shared_semaphore(semaphore)), REAL(sem_wait)(semaphore),
         result);
}

EXPORTED int sem_timedwait(sem_t *semaphore, const struct timespec *until) {
    if (!must_wait_for(semaphore)) return REAL(sem_timedwait)(semaphore, until);
    WAIT(int, CALL_SIGNAL, object_at(semaphore, is_shared_semaphore(semaphore)),
         REAL(sem_timedwait)(semaphore, until), result);
}

EXPORTED int sem_clockwait(sem_t *semaphore, clockid_t clock, const struct timespec *until) {
    if (!must_wait_for(semaphore)) return REAL(sem_clockwait)(semaphore, clock, until);
    WAIT(int, CALL_SIGNAL, object_at(semaphore, is_shared_semaphore(semaphore)),
         REAL(sem_clockwait)(semaphore, clock, until), result);
}

EXPORTED int sem_post(sem_t *semaphore) {
    call_wake(semaphore, is_shared_semaphore(semaphore));
    return REAL(sem_post)(semaphore);
}

EXPORTED int pthread_barrier_wait(pthread_barrier_t *barrier) {
    call_wake(barrier, false);
    WAIT(int, CALL_BARRIER, object_at(barrier, false), REAL(pthread_barrier_wait)(barrier), result > 0);
}

/* C++ futures, Rust and TBB wait in this way. */
static long futex(const long *words) {
    const void *address = (const void *)words[0]; /* NOLINT(performance-no-int-to-ptr) */
    long operation = words[1] & FUTEX_CMD_MASK;
    bool process_shared = !(words[1] & FUTEX_PRIVATE_FLAG),
         waits = operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET;
    if (!waits) call_wake(address, process_shared);
    bool recorded =
        waits && thread_is_recorded() && call_begin("futex", CALL_SIGNAL, object_at(address, process_shared));
    long result = REAL(syscall)(SYS_futex, words[0], words[1], words[2], words[3], words[4], words[5]);
    if (recorded) call_end((struct call_outcome){result < 0});
    return result;
}

EXPORTED long syscall(long number, ...) {
    long words[6];
    va_list arguments;
    va_start(arguments, number);
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        words[i] = va_arg(arguments, long); /* NOLINT(clang-analyzer-valist.Uninitialized) */
    va_end(arguments);
    return number == SYS_futex
               ? futex(words)
               : REAL(syscall)(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}
