/* intervals.c - the table of intervals. It comes row by row of each lane; by start, through a heap of those
 * rows; or by kind, in a pass for each. */
#include "base/text.h"
#include "model/intervals/arguments.h"
#include "query/tables.h"

enum { LANE, KIND, CLASS, START, END, DURATION, SELF, DEPTH, ARGS, ROLE };

static bool find(const struct table_pass *pass, struct found_interval *found, uint32_t kind) {
    struct criteria criteria = criteria_of_kind(kind);
    return cursor_find(&found->cursor, kind == NO_ID ? NULL : &criteria, pass->window.end_ns, &found->interval);
}

/* Moves to the next row that has an interval of the kind. */
static bool next_row(struct table_pass *pass, uint32_t kind) {
    const struct trace *trace = pass->input->trace;
    for (; pass->part < (pass->lane == NO_ID ? trace->lane_order.count : 1); pass->part++, pass->index = 0) {
        uint32_t lane = pass->lane == NO_ID ? trace->lane_order.at[pass->part] : pass->lane;
        while (pass->index < trace->lanes.at[lane].row_count && !trace->lanes.at[lane].hidden &&
               !cancelled(pass->input->cancel)) {
            pass->found.cursor = cursor_seek(trace, lane, (uint32_t)pass->index++, pass->window.start_ns);
            if (find(pass, &pass->found, kind)) return true;
        }
    }
    return false;
}

static bool next_in_rows(struct table_pass *pass, uint32_t kind) {
    if (pass->started) cursor_next(&pass->found.cursor);
    return (pass->started && find(pass, &pass->found, kind)) || next_row(pass, kind);
}

static bool next_by_kind(struct table_pass *pass) {
    const id_vec *kinds = &pass->input->kinds_by_name;
    for (; pass->kinds_done < kinds->count;
         pass->kinds_done++, pass->part = pass->index = 0, pass->started = false)
        if (next_in_rows(pass, kinds->at[pass->kinds_done])) return true;
    return false;
}

static bool next_by_start(struct table_pass *pass) {
    timed_index_vec *heap = &pass->heap;
    if (!pass->started) {
        heap->count = pass->rows.count = 0;
        while (!pass->failed && next_row(pass, pass->kind))
            pass->failed =
                !heap_push(heap, (struct timed_index){pass->found.interval.span.start_ns, pass->rows.count}) ||
                !vec_push(&pass->rows, pass->found);
    } else {
        struct found_interval *last = &pass->rows.at[heap->at->index];
        cursor_next(&last->cursor);
        if (find(pass, last, pass->kind))
            heap->at->time_ns = last->interval.span.start_ns, heap_sink(heap);
        else
            heap_pop(heap);
    }
    if (pass->failed || !heap->count) return false;
    pass->found = pass->rows.at[heap->at->index];
    return true;
}

static bool next_interval(struct table_pass *pass) {
    if (!(pass->order == IN_ORDER_OF_START                         ? next_by_start(pass)
          : pass->order == IN_ORDER_OF_KIND && pass->kind == NO_ID ? next_by_kind(pass)
                                                                   : next_in_rows(pass, pass->kind)))
        return false;
    const struct cursor *cursor = &pass->found.cursor;
    pass->row_id = row_id_of((size_t)pass->input->first_rows.at[cursor->lane] + cursor->row, cursor->place);
    return true;
}

static void write_member(void *context, struct argument argument) {
    FILE *out = context;
    if (ftell(out) > 1) fputc(',', out);
    text_print_json(out, argument.name);
    fputc(':', out);
    if (argument.literal)
        fputs(argument.value, out);
    else
        text_print_json(out, argument.value);
}

static struct value arguments_as_json(struct table_pass *pass) {
    FILE *out = pass_begin_text(pass);
    struct item item;
    if (out && cursor_item(&pass->found.cursor, &item)) {
        fputc('{', out);
        arguments_visit(pass->input->trace, &item, write_member, out);
        fputc('}', out);
    }
    return pass_end_text(pass);
}

static struct value value_of_interval(struct table_pass *pass, int column) {
    const struct trace *trace = pass->input->trace;
    const struct cursor *cursor = &pass->found.cursor;
    const struct lane *lane = &trace->lanes.at[cursor->lane];
    struct interval interval = pass->found.interval;
    switch (column) {
    case LANE: return v_text(lane->title);
    case KIND: return v_text(trace->kinds.at[interval.kind].name);
    case CLASS: return v_text(CLASS_NAMES[kind_meaning(trace, interval.kind).class]);
    case START: return v_number(interval.span.start_ns);
    case END: return v_number(interval.span.end_ns);
    case DURATION: return v_number(span_ns(interval.span));
    case SELF:
        return v_number(lane->role == ROLE_THREAD ? interval_self_ns(trace_unfiltered(trace), cursor->lane,
                                                                     cursor->row, interval.span)
                                                  : 0);
    case DEPTH: return v_number(cursor->row);
    case ARGS: return arguments_as_json(pass);
    default: return v_text(ROLE_NAMES[lane->role]);
    }
}

const struct sql_table INTERVALS_TABLE = {
    "intervals",
    "lane TEXT, kind TEXT, class TEXT, start_ns INTEGER, end_ns INTEGER, duration_ns INTEGER, self_ns INTEGER, depth INTEGER, args TEXT, role TEXT",
    LANE + 1,
    KIND + 1,
    START + 1,
    END + 1,
    OF_TRACES,
    next_interval,
    value_of_interval};
