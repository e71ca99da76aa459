/* wrap.h - how the library stands in for a function, and reaches the real one.
 *
 * The library runs inside someone else's process. It needs only libc, takes no lock, allocates with mmap alone,
 * holds no descriptor, and leaves errno and the cancellation points as they are. */
#ifndef LANEVIEW_PRELOAD_WRAP_H
#define LANEVIEW_PRELOAD_WRAP_H

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>

#define EXPORTED __attribute__((visibility("default")))
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

typedef void (*any_function)(void);

struct real_function {
    _Alignas(32) const char *name;
    const char *version;
    _Atomic any_function address;
};

any_function real_find(struct real_function *function);
/* Finds those of libc at once, since a later search could come in a signal handler. */
void real_find_all(void);

/* The function of libc that a wrapper of that name hides. */
#define REAL(name) REAL_OF_VERSION(name, NULL)
#define REAL_OF_VERSION(name, version)                                                                         \
    __extension__({                                                                                            \
        static struct real_function real_ __attribute__((section("real_functions"), used)) = {#name, version}; \
        any_function address_ = atomic_load_explicit(&real_.address, memory_order_relaxed);                    \
        (__typeof__(&(name)))(address_ ? address_ : real_find(&real_));                                        \
    })

/* A runtime may have been loaded for one plugin alone, and another copy of it for the next. Then a symbol is
 * looked up as the code at `user` would find it. Zero it. */
struct runtime_symbol {
    const void *user; /* NULL if the address holds for all */
    void *address;
};

void *runtime_find(struct runtime_symbol *symbol, const char *name, const void *user);

#define RUNTIME(type, name, user)                                                                              \
    __extension__({                                                                                            \
        static THREAD_LOCAL struct runtime_symbol symbol_;                                                     \
        (type) runtime_find(&symbol_, name, user);                                                             \
    })

/* A system call that is no cancellation point, and returns the negated errno. */
static inline long system_call(long number, long a, long b, long c, long d) {
    register long fourth __asm__("r10") = d;
    __asm__ volatile("syscall" : "+a"(number) : "D"(a), "S"(b), "d"(c), "r"(fourth) : "rcx", "r11", "memory");
    return number;
}

#endif
