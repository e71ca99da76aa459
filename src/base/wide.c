#include "base/wide.h"

bool wide_vectors_usable;

__attribute__((constructor)) static void look_at_processor(void) {
#ifdef __x86_64__
    __builtin_cpu_init();
    wide_vectors_usable =
        __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") && !getenv("LANEVIEW_PORTABLE");
#endif
}
