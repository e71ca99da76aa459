/* generate_packed.c - the ring of generate.c as a packed trace, at sizes that no reader could match in memory.
 *
 *     generate_packed RANKS STEPS OUT.lanes */
#include "base/units.h"
#include "builder/snapshot.h"
#include "model/file/packing.h"
#include "ring.h"

static void add_step(struct builder *builder, uint32_t rank, uint32_t ranks, uint64_t step) {
    struct ring_step own = ring_step_of(rank, ranks, step);
    for (uint32_t call = 0; call < COUNT_OF(RING_CALLS); call++)
        builder_add(builder, rank,
                    (int64_t[MAX_FIELDS]){1000 * (int64_t)own.times_us[call],
                                          1000 * (int64_t)(own.times_us[call + 1] - own.times_us[call]), call});
    builder_edge(builder, edge_between(EDGE_MESSAGE, (uint32_t)own.sender, 1000 * (int64_t)own.sent_us, rank,
                                       1000 * (int64_t)own.times_us[3] - 1000));
}

static struct trace *make_ring(uint32_t ranks, uint64_t steps, struct spill *spill) {
    static const enum part PARTS[] = {PART_NONE, PART_SEND, PART_RECEIVE, PART_COLLECTIVE};
    struct builder builder;
    if (!builder_init(&builder)) return NULL;
    builder.spill = spill;
    builder.trace->about.title = builder.trace->about.format = builder_text(&builder, "ring");
    for (size_t call = 0; call < COUNT_OF(RING_CALLS); call++)
        builder_kind(&builder, RING_CALLS[call], strlen(RING_CALLS[call]),
                     (struct meaning){call ? CLASS_COMMUNICATION : CLASS_WORK, PARTS[call], SOURCE_FORMAT});
    for (uint32_t rank = 0; rank < ranks; rank++)
        builder_lane(&builder, builder_group(&builder, label_printf("rank %u", rank).text, rank, true),
                     "thread 0", 0, ROLE_THREAD, NULL);
    for (uint64_t step = 0; step < steps && !builder.stopped; step++)
        for (uint32_t rank = 0; rank < ranks; rank++)
            add_step(&builder, rank, ranks, step);
    struct trace *trace = builder.stopped ? NULL : builder_finish(&builder);
    builder_free(&builder);
    return trace;
}

int main(int argc, char **argv) {
    struct packing packing;
    struct error error = {"usage: generate_packed RANKS STEPS OUT.lanes"};
    bool done = argc == 4 && packing_begin(&packing, argv[3], NULL, &error);
    if (done) {
        struct recording recording = {
            make_ring((uint32_t)strtoul(argv[1], NULL, 10), strtoull(argv[2], NULL, 10), packing.spill)};
        done = (recording.trace || OUT_OF_MEMORY(&error)) && packing_write(&packing, recording, &error);
        recording_release(&recording);
        done = packing_end(&packing, done, &error);
    }
    if (!done) fprintf(stderr, "%s\n", error.text);
    return !done;
}
