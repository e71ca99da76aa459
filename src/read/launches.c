#include "read/launches.h"

/* A copy to or from pageable memory keeps its caller until the stream has come to it, even if the call is an
 * asynchronous one. ROCm does not say whether the host's memory is pageable, but then the call outlasts its
 * copy. */
void launch_link(struct builder *builder, uint32_t host, struct interval call, uint32_t stream,
                 struct interval work) {
    const struct trace *trace = builder->trace;
    builder_edge(builder, edge_between(EDGE_LAUNCH, host, call.span.start_ns, stream, work.span.start_ns));
    if (kind_meaning(trace, work.kind).part != PART_COPY || call.span.end_ns <= work.span.start_ns) return;
    const char *name = trace->kinds.at[work.kind].name;
    if (!strstr(name, "Pageable") && (!strcasestr(name, "Host") || call.span.end_ns < work.span.end_ns)) return;
    int64_t done_ns = min64(work.span.end_ns, call.span.end_ns);
    bool waits = meaning_blocks(kind_meaning(trace, call.kind));
    if (done_ns > call.span.start_ns)
        builder_edge(builder, edge_with_stall(edge_between(EDGE_SYNC, stream, done_ns, host, done_ns),
                                              waits ? 0 : done_ns - call.span.start_ns));
}
