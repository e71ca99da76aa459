#include "read/chrome/producers/producers.h"

#include "read/chrome/producers/kineto.h"

/* The table of rows goes by the names and labels that those before it have settled. */
void producers_end_file(struct chrome *chrome) {
    static void (*const PRODUCERS[])(struct chrome *) = {
        kineto_end_file,   tensorflow_end_file, rows_end_file,    go_end_file,
        devtools_end_file, viztracer_end_file,  uftrace_end_file, clang_end_file};
    for (size_t i = 0; i < COUNT_OF(PRODUCERS) && !chrome->builder->stopped; i++)
        PRODUCERS[i](chrome);
}
