/* clang.c - -ftime-trace gives each of its sums a thread of its own, which is no thread that could have worked.
 */
#include "base/text.h"
#include "read/chrome/producers/producers.h"

void clang_end_file(struct chrome *chrome) {
    struct trace *trace = chrome->builder->trace;
    each_thread_of_file(thread, chrome) {
        struct interval only;
        if (thread->lane == NO_ID || builder_lane_so_far(chrome->builder, thread->lane, &only) != 1 ||
            !text_starts(trace->kinds.at[only.kind].name, "Total ") ||
            only.span.start_ns != -vec_last(&chrome->files).origin_ns)
            continue;
        trace->lanes.at[thread->lane].helper = true;
        trace->lanes.at[thread->lane].aside = "Total";
    }
}
