/* nsys_ranges.c - NVTX: the ranges and marks that a program makes itself. */
#include <stdio.h>

#include "base/text.h"
#include "read/database/nsys_tables.h"
#include "read/meanings.h"

enum { START, END, TID, TYPE, STRING };
enum {
    MARK = 34,
    THREAD_NAME = 39,
    NESTED = 59,
    OVERLAPPING = 60,
    IMPORTED_MARK = 65,
    IMPORTED_NESTED = 70,
    IMPORTED_OVERLAPPING = 71
};

struct open_range {
    int64_t start_ns;
    uint32_t process, lane, kind;
};

struct ranges {
    struct nsys *nsys;
    VEC(struct open_range) open;
};

/* PyTorch adds ", seq = 4, op_id = 9, sizes = [[2, 3]]" to an operator's name. This takes those off, as args.
 */
static uint32_t take_args(struct builder *builder, struct slice *name) {
    static const char *const LEADS[] = {", op_id = ", ", seq = ", ", sizes = ", ", input_op_ids = "};
    char members[1024];
    size_t size = 0;
    for (size_t at = name->size; at-- > 0;)
        for (size_t i = 0; name->at[at] == ',' && i < COUNT_OF(LEADS); i++) {
            if (!slice_starts(slice_from(*name, at), LEADS[i])) continue;
            struct slice value = slice_from(*name, at + strlen(LEADS[i]));
            size_t length = strlen(LEADS[i]) - strlen(",  = ");
            name->size = at;
            if (size + length + value.size + 8 > sizeof members || memchr(value.at, '"', value.size) ||
                memchr(value.at, '\\', value.size))
                break;
            size += (size_t)snprintf(members + size, sizeof members - size, "%s\"%.*s\":\"%.*s\"",
                                     size ? "," : "", (int)length, LEADS[i] + 2, (int)value.size, value.at);
            break;
        }
    return size ? builder_members(builder, members, size) : 0;
}

static uint32_t kind_of(struct builder *builder, struct slice name, bool is_operator) {
    uint32_t known = builder_known_kind(builder, name.at, name.size);
    if (known != NO_ID) return known;
    struct meaning meaning = meaning_of_name(name);
    return builder_kind(
        builder, name.at, name.size,
        meaning.source != SOURCE_DEFAULT
            ? meaning
            : (struct meaning){CLASS_WORK,
                               is_operator && slice_after(name, "::").at ? PART_OPERATOR : PART_ANNOTATION,
                               SOURCE_FORMAT});
}

/* Before it had tables for MPI, this was the only sign of a rank. */
static void name_thread(struct nsys *nsys, uint32_t process, uint32_t lane, struct slice name) {
    int64_t rank;
    if (slice_starts(name, "MPI Rank ") && slice_integer(slice_from(name, strlen("MPI Rank ")), &rank) &&
        rank >= 0 && rank < INT32_MAX)
        nsys->run->processes.at[process].rank = rank;
    if (lane != NO_ID)
        nsys->builder->trace->lanes.at[lane].name =
            builder_text(nsys->builder, "%.*s", (int)min_size(name.size, 200), name.at);
}

static void add_event(void *context, struct database_row row) {
    struct ranges *ranges = context;
    struct nsys *nsys = ranges->nsys;
    const int64_t *values = row.values, type = values[TYPE];
    bool nests = type == NESTED || type == IMPORTED_NESTED, marks = type == MARK || type == IMPORTED_MARK,
         open = values[END] == SQL_NULL;
    if (!nests && !marks && type != OVERLAPPING && type != IMPORTED_OVERLAPPING && type != THREAD_NAME) return;
    struct slice name = row.text;
    uint32_t process = nsys_process(nsys, values[TID]),
             string =
                 name.at || values[STRING] == SQL_NULL ? NO_ID : nsys_named(nsys, values[STRING], USE_TEXT);
    struct span span;
    if (!name.at) name = slice_of(string == NO_ID ? "(no name)" : trace_name(nsys->builder->trace, string));
    if (process == NO_ID) return;
    if (type == THREAD_NAME)
        name_thread(nsys, process, run_known_thread(nsys->run, process, nsys_tid(values[TID])), name);
    if (type == THREAD_NAME || !run_span(nsys->run, values[START], values[open || marks ? START : END], &span))
        return;
    uint32_t lane =
        nests || marks ? run_thread(nsys->run, process, nsys_tid(values[TID])) : run_ranges(nsys->run, process);
    if (marks) {
        builder_mark(nsys->builder, lane, span.start_ns, builder_name(nsys->builder, name.at, name.size));
        return;
    }
    size_t size = name.size;
    uint32_t args = take_args(nsys->builder, &name), kind = kind_of(nsys->builder, name, name.size < size);
    builder_check(nsys->builder, lane == NO_ID || flag_set(&nsys->active, lane));
    if (open)
        builder_check(nsys->builder,
                      vec_push(&ranges->open, (struct open_range){span.start_ns, process, lane, kind}));
    else
        run_add_host(nsys->run, process, lane,
                     (int64_t[MAX_FIELDS]){span.start_ns, span_ns(span), kind, args, -1, -1, -1}, 0);
}

void nsys_read_ranges(struct nsys *nsys) {
    struct ranges ranges = {nsys};
    NSYS_SCAN(nsys, "NVTX_EVENTS", true, add_event, &ranges,
              "SELECT start, \"end\", globalTid, eventType, %s, %s FROM \"%w\"", OPTIONAL(nsys, "textId"),
              OPTIONAL(nsys, "text"));
    int64_t end_ns = nsys->run->span.end_ns;
    vec_each (range, &ranges.open)
        run_add_host(nsys->run, range->process, range->lane,
                     (int64_t[MAX_FIELDS]){range->start_ns, max64(end_ns, range->start_ns) - range->start_ns,
                                           range->kind, 0, -1, -1, -1},
                     0);
    if (ranges.open.count)
        builder_note(nsys->builder, "%s: NVTX ranges that were never closed run to the end: %s",
                     nsys->database->name, format_count((int64_t)ranges.open.count).text);
    vec_free(&ranges.open);
}
