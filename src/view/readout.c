#include "view/readout.h"

#include <math.h>

#include "base/text.h"
#include "model/walk.h"
#include "view/parts.h"

/* Where the trace can recover its ticks, the figure is rounded from those and not from whole nanoseconds. */
static struct label readout_time(const struct trace *trace, int64_t time_ns, int64_t sixteenths) {
    if (trace->unitless) return format_count(time_ns);
    if (!trace->tick_hz) return format_ms(time_ns, 3);
    long double exact_ns = (long double)time_ns + (long double)(sixteenths - trace->zero_fraction) / 16;
    double ticks = (double)roundl(exact_ns * (long double)trace->tick_hz / 1e9L);
    return label_printf("%.3f", fabs(ticks) / ((double)trace->tick_hz / 1000));
}

void readout_of_item(const struct trace *trace, const struct item *item, char text[READOUT_BYTES]) {
    int64_t fraction = item_column(trace, item, COLUMN_FRACTION);
    snprintf(text, READOUT_BYTES, "%.1000s,  tic/toc =  %s / %s", trace->kinds.at[item->kind].name,
             readout_time(trace, item->span.start_ns, fraction / 16).text,
             readout_time(trace, item->span.end_ns, fraction % 16).text);
}

static void describe_ends(const struct trace *trace, const struct message *message, char *text, size_t size) {
    bool apart = message->send.group != message->receive.group;
    text_append(text, size, "%.200s → %.200s",
                apart ? trace->groups.at[message->send.group].name : trace->lanes.at[message->send.lane].title,
                apart ? trace->groups.at[message->receive.group].name
                      : trace->lanes.at[message->receive.lane].title);
}

static void describe_payload(const struct message *message, const char *separator, char *text, size_t size) {
    if (message->tag >= 0)
        text_append(text, size, "%stag %lld", *text ? separator : "", (long long)message->tag);
    if (message->bytes >= 0)
        text_append(text, size, "%s%s bytes", *text ? separator : "", format_count(message->bytes).text);
}

void readout_of_selection(const struct view *view, char text[READOUT_BYTES]) {
    const struct trace *trace = view->trace;
    const struct selection *selection = &view->selection;
    *text = '\0';
    switch (selection->type) {
    case SELECTED_NOTHING: break;
    case SELECTED_MISS: snprintf(text, READOUT_BYTES, "none"); break;
    case SELECTED_ITEM: readout_of_item(trace, &selection->item, text); break;
    case SELECTED_MARK:
        snprintf(text, READOUT_BYTES, "%.1000s,  at %s", trace_name(trace, selection->item.kind),
                 format_ms(selection->item.span.start_ns, 3).text);
        break;
    case SELECTED_SAMPLE:
        snprintf(text, READOUT_BYTES, "%.1000s = %.15g,  at %s",
                 trace->annex->counters.at[selection->item.row].name, selection->value,
                 format_ms(selection->item.span.start_ns, 3).text);
        break;
    case SELECTED_MESSAGE: {
        const struct message *message = &trace->annex->messages.at[selection->message];
        snprintf(text, READOUT_BYTES, "%.400s,  ", trace_name(trace, message->name));
        describe_ends(trace, message, text, READOUT_BYTES);
        describe_payload(message, ",  ", text, READOUT_BYTES);
        text_append(text, READOUT_BYTES, ",  delay %s",
                    format_exact(span_ns(message_span(trace, message))).text);
    }
    }
}

static struct label bare_ms(int64_t time_ns) {
    struct label label = format_ms(time_ns, 6);
    for (size_t end = strlen(label.text); label.text[end - 1] == '0' && label.text[end - 2] != '.';)
        label.text[--end] = '\0';
    return label;
}

bool readout_list(FILE *out, const struct trace *trace, struct span span, const atomic_bool *cancel) {
    struct listing listing;
    if (!listing_start(&listing, trace, span)) return false;
    fprintf(out, "\nTasks in time range: %s -> %s\n", bare_ms(span.start_ns).text, bare_ms(span.end_ns).text);
    for (struct item item; !cancelled(cancel) && !ferror(out) && listing_next(&listing, &item);) {
        char text[READOUT_BYTES];
        readout_of_item(trace, &item, text);
        flockfile(out);
        text_print(out, text);
        fputc('\n', out);
        funlockfile(out);
    }
    fputc('\n', out);
    fflush(out);
    listing_end(&listing);
    return true;
}

static char *add_line(struct details *details) {
    char *line = details->lines[details->count < DETAIL_LINES ? details->count++ : DETAIL_LINES - 1];
    *line = '\0';
    return line;
}

#define ADD_LINE(details, ...) snprintf(add_line(details), READOUT_BYTES, __VA_ARGS__)

static void describe_item(const struct view *view, const struct item *item, struct details *details) {
    const struct trace *trace = view->trace;
    const struct lane *lane = &trace->lanes.at[item->lane];
    ADD_LINE(details, "%.1000s", trace->kinds.at[item->kind].name);
    ADD_LINE(details, "%s" DOT "%.1000s",
             (trace->unitless ? format_count : format_exact)(span_ns(item->span)).text, lane->title);
    for (size_t i = 0; i < lane->schema->count; i++) {
        struct column column = lane->schema->columns[i];
        int64_t value = item->record[FIELD_EXTRA + i];
        if (!column_applies(column.type, value)) continue;
        if (column.type == COLUMN_FLAG)
            ADD_LINE(details, "%s", column.label);
        else
            ADD_LINE(details, "%s: %.1100s", column.label,
                     column_is_text(column.type) ? trace_name(trace, (uint32_t)value - 1)
                                                 : format_count(value).text);
    }
    const struct answer *whole = survey_answer(&view->survey, TOPIC_WHOLE);
    struct sum all = whole && survey_current(&view->survey, TOPIC_WHOLE)
                         ? whole->totals.kinds.at[item->kind].by_role[lane->role]
                         : (struct sum){0};
    if (all.count < 2 || !all.total_ns) return;
    double factor = (double)span_ns(item->span) * (double)all.count / (double)all.total_ns;
    ADD_LINE(details, "%.*f × the mean of its %s %s",
             factor < 0.1  ? 3
             : factor < 10 ? 1
                           : 0,
             factor, format_count(all.count).text, trace->annex->profile ? "threads" : "intervals");
}

void selection_details(const struct view *view, struct details *details) {
    const struct trace *trace = view->trace;
    const struct selection *selection = &view->selection;
    details->count = 0;
    if (selection->type == SELECTED_ITEM) describe_item(view, &selection->item, details);
    if (selection->type == SELECTED_MARK) {
        ADD_LINE(details, "%.1000s", trace_name(trace, selection->item.kind));
        ADD_LINE(details, "mark at %s" DOT "%.1000s", format_exact(selection->item.span.start_ns).text,
                 trace->lanes.at[selection->item.lane].title);
    }
    if (selection->type == SELECTED_SAMPLE) {
        ADD_LINE(details, "%.1000s", trace->annex->counters.at[selection->item.row].name);
        ADD_LINE(details, "%.15g%s from %s", selection->value,
                 trace->annex->counters.at[selection->item.row].bytes ? " bytes" : "",
                 format_exact(selection->item.span.start_ns).text);
    }
    if (selection->type == SELECTED_MESSAGE) {
        const struct message *message = &trace->annex->messages.at[selection->message];
        ADD_LINE(details, "message %.1000s", trace_name(trace, message->name));
        describe_ends(trace, message, add_line(details), READOUT_BYTES);
        ADD_LINE(details, "delay %s", format_exact(span_ns(message_span(trace, message))).text);
        describe_payload(message, DOT, details->lines[details->count - 1], READOUT_BYTES);
        ADD_LINE(details, "G goes to its other end");
    }
}

static void add_count(char *text, size_t size, const char *separator, int64_t count, const char *noun) {
    text_append(text, size, "%s%s %s%s", *text ? separator : "", format_count(count).text, noun,
                noun[strlen(noun) - 1] == 's' ? "es" : plural(count));
}

void trace_headline(const struct trace *trace, const char *separator, char *text, size_t size) {
    int64_t processes = 0, threads = 0;
    vec_each (id, &trace->group_order)
        processes += trace->groups.at[*id].process;
    vec_each (id, &trace->lane_order)
        threads += trace->lanes.at[*id].role == ROLE_THREAD;
    *text = '\0';
    if (processes > 1)
        add_count(text, size, separator, processes, trace->clocks == CLOCKS_SHARED ? "process" : "rank");
    add_count(text, size, separator, threads, "thread");
    if (trace_capacity(trace) != threads)
        text_append(text, size, " (%s at once)", format_count(trace_capacity(trace)).text);
    add_count(text, size, separator, trace->annex->profile ? (int64_t)trace->kinds.count : trace->count,
              trace->annex->profile ? "timer" : "interval");
    if (trace->annex->messages.count)
        add_count(text, size, separator, (int64_t)trace->annex->messages.count, "message");
    if (!trace->timeless && !trace->unitless)
        text_append(text, size, "%s%s", separator, format_duration(trace->extent_ns).text);
}
