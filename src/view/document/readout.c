#include "view/document/readout.h"

#include "analysis/totals/scheduling.h"
#include "base/bounds.h"
#include "base/text.h"
#include "model/facts/samples.h"
#include "model/intervals/arguments.h"
#include "model/intervals/frames.h"
#include "model/intervals/listing.h"

static struct label readout_time(const struct trace *trace, bool counts, const struct item *item, bool end) {
    int64_t time_ns = end ? item->span.end_ns : item->span.start_ns;
    if (trace->time_writer.write) return trace->time_writer.write(&trace->time_writer, item, end);
    return counts ? format_count(time_ns) : format_ms(time_ns, 3);
}

static void readout_of_item(const struct trace *trace, bool counts, const struct item *item,
                            char text[READOUT_BYTES]) {
    snprintf(text, READOUT_BYTES, "%.1000s,  tic/toc =  %s / %s", trace->kinds.at[item->kind].name,
             readout_time(trace, counts, item, false).text, readout_time(trace, counts, item, true).text);
}

static void describe_ends(const struct trace *trace, const struct edge *message, char *text, size_t size) {
    bool apart = message->from.group != message->to.group;
    text_append(text, size, "%.200s → %.200s",
                apart ? trace->groups.at[message->from.group].name : trace->lanes.at[message->from.lane].title,
                apart ? trace->groups.at[message->to.group].name : trace->lanes.at[message->to.lane].title);
}

static void describe_payload(const struct edge *message, const char *separator, char *text, size_t size) {
    if (message->tag >= 0)
        text_append(text, size, "%stag %lld", *text ? separator : "", (long long)message->tag);
    if (message->bytes >= 0)
        text_append(text, size, "%s%s bytes", *text ? separator : "", format_count(message->bytes).text);
}

void readout_of_selection(const struct document *document, char text[READOUT_BYTES]) {
    const struct trace *trace = document->shown;
    const struct selection *selection = &document->selection;
    *text = '\0';
    switch (selection->type) {
    case SELECTED_NOTHING: break;
    case SELECTED_MISS: snprintf(text, READOUT_BYTES, "none"); break;
    case SELECTED_ITEM: readout_of_item(trace, document_counts(document), &selection->item, text); break;
    case SELECTED_MARK:
        snprintf(text, READOUT_BYTES, "%.1000s,  at %s", trace_name(trace, selection->mark.name),
                 format_ms(selection_span(selection, trace).start_ns, 3).text);
        break;
    case SELECTED_SAMPLE:
        snprintf(text, READOUT_BYTES, "%.1000s = %.15g,  at %s", counter_at(trace, selection->counter)->name,
                 selection->sample.value, format_ms(selection_span(selection, trace).start_ns, 3).text);
        break;
    case SELECTED_MESSAGE: {
        struct edge message = message_at(trace, selection->message);
        snprintf(text, READOUT_BYTES, "%.400s,  ", trace_name(trace, message.name));
        describe_ends(trace, &message, text, READOUT_BYTES);
        describe_payload(&message, ",  ", text, READOUT_BYTES);
        text_append(text, READOUT_BYTES, ",  delay %s", format_exact(span_ns(edge_span(message))).text);
    }
    }
}

static struct label bare_ms(int64_t time_ns) {
    struct label label = format_ms(time_ns, 6);
    for (size_t end = strlen(label.text); label.text[end - 1] == '0' && label.text[end - 2] != '.';)
        label.text[--end] = '\0';
    return label;
}

bool readout_list(FILE *out, const struct trace *trace, bool counts, struct span span,
                  const atomic_bool *cancel) {
    struct listing listing;
    if (!listing_start(&listing, trace, span)) return false;
    fprintf(out, "\nTasks in time range: %s -> %s\n", bare_ms(span.start_ns).text, bare_ms(span.end_ns).text);
    for (struct item item; !cancelled(cancel) && !ferror(out) && listing_next(&listing, &item);) {
        char text[READOUT_BYTES];
        readout_of_item(trace, counts, &item, text);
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

struct describing {
    char *line;
    const char *const *salient;
    bool wanted; /* the salient ones, or else the others */
};

static void describe_argument(void *context, struct argument argument) {
    const struct describing *describing = context;
    bool salient = false;
    for (const char *const *name = describing->salient; name && *name; name++)
        salient |= !strcmp(*name, argument.name);
    if (salient == describing->wanted)
        text_append(describing->line, READOUT_BYTES, "%s%s: %s", *describing->line ? DOT : "", argument.name,
                    argument.value);
}

static void describe_arguments(const struct trace *trace, const struct item *item, char *line,
                               bool salient_only) {
    struct describing describing = {line, trace->lanes.at[item->lane].schema->salient, true};
    arguments_visit(trace, item, describe_argument, &describing);
    describing.wanted = false;
    if (!salient_only) arguments_visit(trace, item, describe_argument, &describing);
}

/* What launched a stream's work, or which operator a node of the backward pass is for. */
static void describe_origin(const struct document *document, const struct item *item, struct details *details) {
    const struct trace *trace = document->source;
    struct edge origin;
    struct frames frames;
    if (!item_origin(trace, item, &origin) || !frames_of_launch(&frames, trace, origin)) return;
    const struct item *operator= frames_innermost(&frames, trace, PART_OPERATOR),
                      *annotation = frames_innermost(&frames, trace, PART_ANNOTATION);
    bool launched = origin.type == EDGE_LAUNCH;
    char *line = add_line(details);
    text_append(line, READOUT_BYTES, "%s %.200s", launched ? "launched by" : "gradient of",
                kind_label(trace, frames.at[frames.count - 1].kind));
    if (launched)
        text_append(line, READOUT_BYTES, DOT "queued for %s",
                    format_duration(frames_delay_ns(&frames, origin)).text);
    if (!document_selects_wait(document) || !document_releaser(document))
        text_append(line, READOUT_BYTES, DOT "G goes there");
    if (operator) {
        snprintf(line = add_line(details), READOUT_BYTES, "operator %.200s", kind_label(trace, operator->kind));
        describe_arguments(trace, operator, line, true);
    }
    if (annotation) ADD_LINE(details, "in %.1000s", kind_label(trace, annotation->kind));
}

/* Each message that it sends or receives: the peer, the size, and how long it took. */
static void describe_messages(const struct document *document, const struct item *item,
                              struct details *details) {
    enum { SHOWN = 3 };
    const struct trace *trace = document->shown;
    struct handled_message ends[SHOWN + 1];
    size_t count = document_messages_of(document, item, ends, COUNT_OF(ends));
    for (size_t i = 0; i < min_size(count, SHOWN); i++) {
        struct edge message = ends[i].message;
        bool receives = ends[i].receives;
        struct edge_end peer = receives ? message.from : message.to;
        char *line = add_line(details);
        text_append(line, READOUT_BYTES, "%s %.200s", receives ? "receives from" : "sends to",
                    message.from.group != message.to.group ? trace->groups.at[peer.group].name
                                                           : trace->lanes.at[peer.lane].title);
        describe_payload(&message, DOT, line, READOUT_BYTES);
        int64_t early_ns = min64(message.from.time_ns, item->span.end_ns) - item->span.start_ns;
        if (receives && early_ns > 0)
            text_append(line, READOUT_BYTES, DOT "waited %s for the sender", format_duration(early_ns).text);
        else
            text_append(line, READOUT_BYTES, DOT "the message waited %s to be received",
                        format_duration(span_ns(edge_span(message))).text);
    }
    if (count > SHOWN) ADD_LINE(details, "and more messages");
}

/* Where its kind is in the source; and the samples in it, with the line at which the middle one found it. */
static void describe_source(const struct trace *trace, const struct item *item, struct details *details) {
    const struct kind *kind = &trace->kinds.at[item->kind];
    size_t first = sample_seek(trace, item->lane, item->span.start_ns),
           end = sample_seek(trace, item->lane, item->span.end_ns);
    if (!kind->file && first >= end) return;
    char *line = add_line(details);
    if (kind->file) text_append(line, READOUT_BYTES, "%.300s:%u", kind->file, kind->line);
    if (first >= end) return;
    text_append(line, READOUT_BYTES, "%s%s sample%s", *line ? DOT : "",
                format_count((int64_t)(end - first)).text, plural((int64_t)(end - first)));
    struct sample sample;
    struct stack_frame frame = {
        .caller = sample_at(trace, item->lane, first + (end - first) / 2, &sample) ? sample.stack : NO_ID,
        .kind = NO_ID};
    for (size_t depth = 0;
         depth < MAX_ROWS && frame.kind != item->kind && stack_frame_at(trace, frame.caller, &frame);)
        depth++;
    if (frame.kind == item->kind && frame.line)
        text_append(line, READOUT_BYTES, ", %s at line %u", end - first > 1 ? "one" : "taken", frame.line);
}

/* Sums that would hold up a frame are left out. */
static void describe_states(const struct trace *trace, const struct item *item, struct details *details) {
    enum { MOST_STATES = 100000 };
    static const char *const NAMES[] = {"running (green)", "waiting for a core (red)", "blocked (grey)"};
    if (!state_count(trace, item->lane) ||
        state_seek(trace, item->lane, item->span.end_ns) - state_seek(trace, item->lane, item->span.start_ns) >
            MOST_STATES)
        return;
    struct state_totals totals = state_totals_of(trace, item->lane, item->span);
    char *line = add_line(details);
    for (size_t type = 0; type < COUNT_OF(NAMES); type++)
        if (totals.ns[type])
            text_append(line, READOUT_BYTES, "%s%s %s", *line ? DOT : "", format_duration(totals.ns[type]).text,
                        NAMES[type]);
}

static void describe_item(const struct document *document, const struct item *item, struct details *details) {
    const struct trace *trace = document->shown;
    const struct lane *lane = &trace->lanes.at[item->lane];
    ADD_LINE(details, "%.1000s", trace->kinds.at[item->kind].name);
    ADD_LINE(details, "%s" DOT "%.1000s",
             (document_counts(document) ? format_count : format_duration)(span_ns(item->span)).text,
             lane->title);
    describe_source(trace, item, details);
    describe_states(trace, item, details);
    describe_origin(document, item, details);
    describe_messages(document, item, details);
    for (size_t i = 0; i < lane->schema->count; i++) {
        struct column column = lane->schema->columns[i];
        int64_t value = item->values[i];
        if (!column_applies(column.type, value)) continue;
        if (column.type == COLUMN_MEMBERS)
            describe_arguments(trace, item, add_line(details), false);
        else if (column.type == COLUMN_FLAG)
            ADD_LINE(details, "%s", column.label);
        else
            ADD_LINE(details, "%s: %.1100s", column.label,
                     column_is_text(column.type) ? trace_name(trace, (uint32_t)value - 1)
                                                 : format_count(value).text);
    }
    struct item summary;
    if (item_whole(trace, item, &summary)) {
        snprintf(add_line(details), READOUT_BYTES, "%s over all threads",
                 format_duration(span_ns(summary.span)).text);
        describe_arguments(trace, &summary, details->lines[details->count - 1], false);
    }
    const struct answer *whole = document_current_answer(document, TOPIC_WHOLE);
    struct sum all = whole ? whole->totals.kinds.at[item->kind].by_role[lane->role] : (struct sum){0};
    if (all.count < 2 || !all.total_ns || kind_is_sampled(&trace->kinds.at[item->kind])) return;
    double factor = (double)span_ns(item->span) * (double)all.count / (double)all.total_ns;
    ADD_LINE(details, "%.*f × the mean of its %s %s",
             factor < 0.1  ? 3
             : factor < 10 ? 1
                           : 0,
             factor, format_count(all.count).text, document->profile ? "threads" : "intervals");
}

static void describe_release(const struct document *document, struct details *details) {
    static const char *const HOW[DEPENDENCY_TYPES] = {[DEPENDS_ON_MESSAGE] = "sent the message",
                                                      [DEPENDS_ON_RECEIVER] = "entered the receive",
                                                      [DEPENDS_ON_COLLECTIVE] = "arrived last",
                                                      [DEPENDS_ON_BARRIER] = "arrived last",
                                                      [DEPENDS_ON_FORK] = "started it",
                                                      [DEPENDS_ON_JOIN] = "finished last",
                                                      [DEPENDS_ON_LOCK] = "released the lock",
                                                      [DEPENDS_ON_SIGNAL] = "signalled",
                                                      [DEPENDS_ON_LAUNCH] = "launched it",
                                                      [DEPENDS_ON_DEVICE] = "finished its work",
                                                      [DEPENDS_ON_STREAM] = "finished its work",
                                                      [DEPENDS_ON_HANDOVER] = "handed over to it",
                                                      [DEPENDS_ON_GUESS] = "ended something just before"};
    const struct dependency *releaser = document_releaser(document);
    if (releaser && releaser->ready_ns >= document->selection.item.span.start_ns)
        ADD_LINE(details, "ended by %.400s, which %s%s" DOT "G goes there",
                 document->source->lanes.at[releaser->lane].title, HOW[releaser->type],
                 releaser->inferred ? " (inferred)" : "");
    else if (document_diagnosis(document) &&
             meaning_blocks(kind_meaning(document->source, document->selection.item.kind)))
        ADD_LINE(details, "the trace shows nobody that it waited for");
}

void selection_details(const struct document *document, const struct selection *selection,
                       int64_t resolution_ns, struct details *details) {
    const struct trace *trace = document->shown;
    int64_t time_ns = max64(min64(selection_span(selection, trace).start_ns, trace->extent_ns), 0);
    struct label moment = format_time(time_ns, time_ns, resolution_ns);
    details->count = 0;
    if (selection->type == SELECTED_ITEM) describe_item(document, &selection->item, details);
    if (selection == &document->selection && document_selects_wait(document))
        describe_release(document, details);
    if (selection->type == SELECTED_MARK) {
        ADD_LINE(details, "%.1000s", trace_name(trace, selection->mark.name));
        ADD_LINE(details, "mark at %s" DOT "%.1000s", moment.text, trace->lanes.at[selection->mark.lane].title);
    }
    if (selection->type == SELECTED_SAMPLE) {
        ADD_LINE(details, "%.1000s", counter_at(trace, selection->counter)->name);
        ADD_LINE(details, "%.15g%s from %s", selection->sample.value,
                 counter_at(trace, selection->counter)->bytes ? " bytes" : "", moment.text);
    }
    if (selection->type == SELECTED_MESSAGE) {
        struct edge message = message_at(trace, selection->message);
        ADD_LINE(details, "message %.1000s", trace_name(trace, message.name));
        describe_ends(trace, &message, add_line(details), READOUT_BYTES);
        ADD_LINE(details, "delay %s", format_duration(span_ns(edge_span(message))).text);
        describe_payload(&message, DOT, details->lines[details->count - 1], READOUT_BYTES);
        ADD_LINE(details, "G goes to its other end");
    }
}
