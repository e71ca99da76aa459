#include "preload/wrap.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the linker's names for the ends of a section */
extern struct real_function __start_real_functions[], __stop_real_functions[];

any_function real_find(struct real_function *function) {
    int saved = errno;
    any_function address =
        __extension__(any_function)(function->version ? dlvsym(RTLD_NEXT, function->name, function->version)
                                                      : dlsym(RTLD_NEXT, function->name));
    if (!address) dlerror();
    atomic_store_explicit(&function->address, address, memory_order_relaxed);
    errno = saved;
    return address;
}

void real_find_all(void) {
    for (size_t i = 0; (uintptr_t)(__start_real_functions + i) < (uintptr_t)__stop_real_functions; i++)
        real_find(&__start_real_functions[i]);
}

static void *find_for(const char *name, const void *user) {
    Dl_info place, own, found;
    void *library = dladdr(user, &place) ? dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL,
         *address = library ? dlsym(library, name) : NULL;
    bool is_own = address && dladdr(address, &found) && dladdr(__start_real_functions, &own) &&
                  own.dli_fbase == found.dli_fbase;
    return is_own ? NULL : address;
}

void *runtime_find(struct runtime_symbol *symbol, const char *name, const void *user) {
    if (symbol->address && (!symbol->user || symbol->user == user)) return symbol->address;
    int saved = errno;
    void *shared = dlsym(RTLD_NEXT, name), *own = shared ? NULL : find_for(name, user);
    if (shared || own) *symbol = (struct runtime_symbol){shared ? NULL : user, shared ? shared : own};
    if (!shared) dlerror();
    errno = saved;
    return symbol->address;
}
