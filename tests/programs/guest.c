/* guest.c - does the awkward thing that its argument names, and prints what it sees. A recorder must change
 * none of that. */
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <threads.h>
#include <unistd.h>

#include "work.h"

static char *program;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static volatile sig_atomic_t ticks;
static long counter;

__attribute__((noinline)) static void in_child(void) {
    WORK(40);
}

__attribute__((noinline)) static void before_the_end(void) {
    WORK(45);
}

static void report(pid_t child) {
    int status = -1;
    waitpid(child, &status, 0);
    printf("status %d\n", status);
}

static void forks(void) {
    pid_t child = fork();
    if (!child) in_child(), _exit(3);
    report(child);
}

static void vforks(void) {
    pid_t child = vfork();
    if (!child) {
        execl(program, program, "child", NULL);
        _exit(9);
    }
    report(child);
}

static void clears(void) {
    pid_t child = fork();
    if (!child) execve(program, (char *[]){program, "child", NULL}, (char *[]){"ONLY=1", NULL}), _exit(9);
    report(child);
}

static void child(void) {
    in_child();
    printf("%s %s\n", getenv("ONLY") ? *environ : "", getenv("LD_PRELOAD") ? getenv("LD_PRELOAD") : "unset");
}

static void closes(void) {
    DIR *descriptors = opendir("/proc/self/fd");
    for (struct dirent *entry; descriptors && (entry = readdir(descriptors));)
        puts(entry->d_name);
    for (int descriptor = 3; descriptor < 1024; descriptor++)
        close(descriptor);
    forks();
    printf("next %d\n", open("/dev/null", O_RDONLY));
}

static void loads(void) {
    void *library = dlopen("libm.so.6", RTLD_NOW);
    double (*function)(double) = (double (*)(double))dlsym(library, "tgamma");
    for (long until_us = cpu_us() + 60000; cpu_us() < until_us;)
        for (int i = 0; i < 400000; i++)
            function(i / 4000.0);
    printf("%g %d\n", function(5), dlclose(library));
}

static void tick(int signal) {
    ticks += signal == SIGPROF ? 1 : 1000000;
}

static void profiles(void) {
    signal(SIGPROF, tick);
    signal(SIGURG, tick);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 10000}, {0, 10000}}, NULL);
    before_the_end();
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
    sigset_t urgent;
    sigemptyset(&urgent);
    sigaddset(&urgent, SIGURG);
    sigprocmask(SIG_BLOCK, &urgent, NULL);
    raise(SIGURG);
    printf("%d ", ticks / 1000000);
    sigprocmask(SIG_UNBLOCK, &urgent, NULL);
    printf("%d %d\n", ticks % 1000000 > 0, ticks / 1000000);
}

static void keeps_errno(void) {
    errno = EDOM;
    pthread_mutex_lock(&lock);
    usleep(2000);
    before_the_end();
    pthread_mutex_unlock(&lock);
    printf("%d ", errno);
    char byte;
    printf("%zd ", read(999, &byte, 1));
    printf("%d\n", errno);
}

static void clean_up(void *held) {
    puts("cleaned up");
    pthread_mutex_unlock(held);
}

static void *wait_for_ever(void *held) {
    pthread_mutex_lock(held);
    pthread_cleanup_push(clean_up, held);
    while (!counter)
        pthread_cond_wait(&changed, held);
    pthread_cleanup_pop(1);
    return NULL;
}

static void cancels(void) {
    pthread_t thread;
    void *result;
    pthread_create(&thread, NULL, wait_for_ever, &lock);
    usleep(20000);
    pthread_cancel(thread);
    pthread_join(thread, &result);
    printf("%d\n", result == PTHREAD_CANCELED);
}

static int work_in_c11(void *unused) {
    in_child();
    return unused ? 0 : -5;
}

static void uses_c11(void) {
    thrd_t thread;
    int result = 0;
    printf("%d ", thrd_create(&thread, work_in_c11, NULL));
    printf("%d ", thrd_join(thread, &result));
    printf("%d\n", result);
}

static void reaps(void) {
    pid_t child = fork();
    if (!child) in_child(), raise(SIGKILL);
    while (!waitpid(child, NULL, WNOHANG))
        usleep(1000);
    before_the_end();
}

static void *count(void *times) {
    for (long i = 0; i < *(long *)times; i++) {
        pthread_mutex_lock(&lock);
        counter++;
        pthread_mutex_unlock(&lock);
    }
    return NULL;
}

static void count_on_threads(int rounds, int at_once, long times) {
    pthread_t threads[8];
    while (rounds--) {
        for (int i = 0; i < at_once; i++)
            pthread_create(&threads[i], NULL, count, &times);
        for (int i = 0; i < at_once; i++)
            pthread_join(threads[i], NULL);
    }
    printf("%ld\n", counter);
}

static void many_threads(void) {
    count_on_threads(2500, 4, 1);
}

static void contends(void) {
    count_on_threads(20, 8, 2000);
}

static void locks_alone(void) {
    count_on_threads(1, 1, 40000000);
}

static void *work_in_rounds(void *barrier) {
    for (long round = 0; round < counter; round++) {
        WORK(1);
        pthread_barrier_wait(barrier);
    }
    return NULL;
}

static void rounds(void) {
    pthread_barrier_t barrier;
    pthread_t thread;
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_create(&thread, NULL, work_in_rounds, &barrier);
    work_in_rounds(&barrier);
    pthread_join(thread, NULL);
}

static void crashes(void) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    before_the_end();
    raise(SIGSEGV);
}

static void is_killed(void) {
    before_the_end();
    raise(SIGKILL);
}

static void is_interrupted(void) {
    before_the_end();
    kill(0, SIGINT);
    pause();
}

int main(int count, char **arguments) {
    static const struct {
        const char *name;
        void (*run)(void);
    } MODES[] = {{"fork", forks},           {"vfork", vforks},      {"clear", clears},
                 {"child", child},          {"close", closes},      {"dlopen", loads},
                 {"sigprof", profiles},     {"errno", keeps_errno}, {"cancel", cancels},
                 {"threads", many_threads}, {"contend", contends},  {"locks", locks_alone},
                 {"rounds", rounds},        {"c11", uses_c11},      {"reap", reaps},
                 {"crash", crashes},        {"kill", is_killed},    {"interrupt", is_interrupted}};
    program = arguments[0];
    counter = count > 2 ? atol(arguments[2]) : 0;
    for (size_t i = 0; count > 1 && i < sizeof MODES / sizeof *MODES; i++)
        if (!strcmp(arguments[1], MODES[i].name)) return MODES[i].run(), 0;
    return 2;
}
