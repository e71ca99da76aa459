/* viztracer.c - its calls have the category "fee". Those of C have no file in their name, and are library
 * calls. It cannot see a thread wait for Python's global lock. */
#include <strings.h>

#include "read/chrome/producers/producers.h"

static bool is_its_own(const char *category) {
    return category && !strcasecmp(category, "fee");
}

void viztracer_end_file(struct chrome *chrome) {
    size_t threads = 0;
    each_thread_of_file(thread, chrome) threads += is_its_own(chrome_last_category(chrome, thread));
    if (!threads) return;
    vec_each (kind, &chrome->builder->trace->kinds)
        if (is_its_own(kind->category) && kind->meaning.source == SOURCE_DEFAULT && !strstr(kind->name, " ("))
            kind->meaning = (struct meaning){CLASS_WORK, PART_WRAPPER, SOURCE_FORMAT};
    if (threads > chrome->processes.count - chrome->first.process)
        builder_note(
            chrome->builder,
            "viztracer counts waiting for the GIL as work, and threads can share only code that releases it");
}
