
#include "read/swift/run.h"

#include <inttypes.h>

#include "base/text.h"
#include "base/units.h"

struct swift_rank *swift_rank(struct swift_run *run, int64_t number) {
    size_t known = run->ranks.count;
    struct swift_rank *rank = dict_value(&run->rank_numbers, &run->ranks, &number, sizeof number);
    if (!builder_check(run->builder, rank)) return NULL;
    if (run->ranks.count > known) {
        const char *name = run->ranked ? builder_text(run->builder, "rank %" PRId64, number) : "threads";
        *rank = (struct swift_rank){.number = number,
                                    .met = share_ordinal(run->builder),
                                    .group = builder_group(run->builder, name, number, true),
                                    .least_tick = UINT64_MAX,
                                    .message_lane = NO_ID,
                                    .call_lane = NO_ID};
        if (run->ranked && rank->group != NO_ID) run->builder->trace->groups.at[rank->group].rank = number;
    }
    return rank->group == NO_ID ? NULL : rank;
}

struct swift_rank *swift_find_rank(const struct swift_run *run, int64_t number) {
    uint32_t index = dict_find(&run->rank_numbers, &number, sizeof number);
    return index == NO_ID ? NULL : &run->ranks.at[index];
}

void swift_set_origin(struct swift_rank *rank, uint64_t tick) {
    int sixteenths;
    rank->has_origin = true;
    rank->origin_tick = tick;
    rank->origin_ns = tick_to_ns(&rank->clock, tick, &sixteenths);
}

void swift_refuse(struct swift_run *run) {
    if (run->load->inputs.count > 1) load_demote_error(run->load);
}

void swift_close(struct swift_run *run, struct input *input, struct lines *lines, bool may_go_on) {
    struct source *source = lines->source;
    char last;
    if (may_go_on && source->checksums && !source->stopped && !*source->damage &&
        source_read_at(source, &last, 1, source->offset - 1) && last == '\n')
        input->resume_offset = source->offset;
    load_close(run->load, source);
    lines->source = NULL;
}

void swift_end_lines(const struct lines *lines, struct input_errors *errors) {
    input_errors_end(errors);
    if (!lines->unterminated) return;
    errors->builder->open_ended = true;
    builder_warn(errors->builder, "%s: line %" PRId64 " has no line end, so the file may be cut%s",
                 errors->file, lines->number, errors->last == lines->number ? "" : "; the line was kept");
}
