#include "base/recovery.h"

#include <setjmp.h>
#include <signal.h>

static _Thread_local sigjmp_buf *innermost;

bool recovery_try(void (*run)(void *), void *context) {
    sigjmp_buf own, *outer = innermost;
    if (sigsetjmp(own, 0)) {
        innermost = outer;
        return false;
    }
    innermost = &own;
    run(context);
    innermost = outer;
    return true;
}

void recovery_abandon(void) {
    if (innermost) siglongjmp(*innermost, 1);
    signal(SIGABRT, SIG_DFL);
    abort();
}
