#include "read/chrome/parser.h"

#include "read/chrome/events.h"
#include "read/chrome/kinds.h"
#include "read/chrome/producers/autograd.h"
#include "read/chrome/producers/kineto.h"
#include "store/texts.h"

enum { RELEARN_EVENTS = 32 };

/* Ids are told apart as they are written, and a thread that is spelt in two ways must keep its order. */
bool chrome_thread_key(const struct chrome_event *event, uint64_t key[2]) {
    key[0] = short_id(event->pid);
    key[1] = short_id(event->tid);
    return key[0] && key[1] && *event->pid.at != '"' && *event->tid.at != '"';
}

static uint32_t find_thread(struct chrome_parser *parser, const uint64_t key[2]) {
    if (key[0] == parser->last_key[0] && key[1] == parser->last_key[1]) return parser->last_thread;
    uint32_t thread = dict_find(&parser->known.thread_keys, key, sizeof parser->last_key);
    if (thread == NO_ID) return NO_ID;
    memcpy(parser->last_key, key, sizeof parser->last_key);
    return parser->last_thread = thread;
}

static struct known_name find_name(const struct chrome_parser *parser, struct slice name) {
    uint32_t id = name.at ? dict_find(&parser->known.name_keys, name.at, name.size) : NO_ID;
    return id == NO_ID ? (struct known_name){NO_ID, NO_ID} : parser->known.names.at[id];
}

static bool has_args(const struct chrome_event *event) {
    return event->args.size > 2 && *event->args.at == '{';
}

/* Returns 1 + their place among the part's; 0 if their shape is not known. */
static uint32_t pack_args(struct chrome_parser *parser, struct slice args) {
    size_t place = parser->args.count;
    if (args.size > MAX_ARGS_BYTES || !vec_reserve(&parser->args, place + LONGEST_RECORD_BYTES)) return 0;
    parser->args.count +=
        texts_pack(&parser->shapes, (struct slice){args.at + 1, args.size - 2}, parser->args.at + place);
    return parser->args.count > place ? (uint32_t)place + 1 : 0;
}

static inline bool find_span(const struct chrome_parser *parser, const struct chrome_event *event, char phase,
                             struct span *span) {
    int64_t stamp_ns, duration_ns = 0;
    if ((phase == 'X' &&
         (!json_number(event->dur, 3, &duration_ns) || duration_ns < 0 || duration_ns > MAX_TIME_NS)) ||
        !json_number(event->ts, 3, &stamp_ns) || !(stamp_ns | duration_ns) ||
        stamp_ns - parser->origin_ns < parser->good.start_ns ||
        stamp_ns - parser->origin_ns > parser->good.end_ns)
        return false;
    span->start_ns = (int64_t)(stamp_ns - parser->origin_ns);
    span->end_ns = span->start_ns + duration_ns;
    return true;
}

/* Notes what ties a whole span to others, as chrome_visit would. False if it needs a visit. The first such
 * number in a file does, since it changes what flows mean. */
static bool note_links(struct chrome_parser *parser, const struct known_thread *thread,
                       const struct chrome_event *event, struct device_note note, bool collective,
                       struct batch *batch) {
    static const struct chrome_thread HOST = {.hosts = true};
    if (thread->hosts && !kineto_may_concern(&HOST, event->cat)) {
        if (!has_args(event) || !slice_is(event->cat, "\"cpu_op\"")) return true;
        batch->failed |= !autograd_note(&parser->forward, &parser->backward, thread->lane, event, note.span);
        if (parser->has_notes || !(parser->forward.count + parser->backward.count)) return true;
        parser->forward.count = parser->backward.count = 0;
        return false;
    }
    bool works = thread->stream && !collective && kineto_is_activity(event->cat),
         calls = thread->hosts && kineto_is_call(event->cat) && !kineto_is_record(event->cat);
    if (!works && !calls) return false;
    if (!json_number(json_member(event->args, "correlation"), 0, &note.number)) return true;
    if (parser->correlated)
        batch->failed |= works ? !vec_push(&parser->work, (struct stream_work){note, thread->id})
                               : !vec_push(&parser->calls, note);
    return parser->correlated;
}

static bool resolve_span(struct chrome_parser *parser, uint32_t index, const struct chrome_event *event,
                         char phase, struct span span, struct batch *batch) {
    const struct known_thread *thread = &parser->known.threads.at[index];
    struct known_name name = find_name(parser, event->name);
    uint32_t args = 0;
    if ((name.kind == NO_ID && (phase != 'E' || event->name.at)) || event->bound ||
        (phase != 'E' && !chrome_kind_covers(name.meaning, name.category, json_unquote(event->cat))) ||
        slice_is(event->cat, "\"critical path component\"") || slice_is(event->cat, "\"laneview.anchor\"") ||
        (has_args(event) && !(args = pack_args(parser, event->args))) ||
        (phase == 'X' &&
         !note_links(parser, thread, event, (struct device_note){span, 0, thread->lane, name.kind},
                     name.meaning.class == CLASS_COMMUNICATION, batch)))
        return false;
    if (phase != 'X' || parser->orders.at[index].pending == parser->part) {
        parser->orders.at[index].pending = parser->part;
        batch->failed |=
            !vec_push(&parser->pending,
                      (struct pending_event){span.start_ns, span_ns(span), thread->id, name.kind, args, phase});
        return true;
    }
    int64_t *record = batch_record(batch, thread->lane, SPAN_FIELDS);
    if (!record) return true;
    record[FIELD_START] = span.start_ns;
    record[FIELD_DURATION] = span_ns(span);
    record[FIELD_KIND] = name.kind;
    record[FIELD_ORIGIN] = ORIGIN_WHOLE;
    record[FIELD_ARGS] = args;
    return true;
}

static bool resolve_flow(struct chrome_parser *parser, uint32_t index, const struct chrome_event *event,
                         char phase, int64_t time_ns, struct batch *batch) {
    if (kineto_repeats(json_unquote(event->cat), parser->correlated, parser->has_notes)) return true;
    struct pending_flow flow = {{time_ns, .thread = parser->known.threads.at[index].id,
                                 .name = find_name(parser, event->name).id,
                                 .category = find_name(parser, event->cat).id, .phase = phase},
                                event->id};
    if (flow.event.name == NO_ID || flow.event.category == NO_ID || !event->id.at || event->text.at)
        return false;
    chrome_describe_flow(&flow.event, event);
    batch->failed |= !vec_push(&parser->flows, flow) ||
                     !vec_push(&parser->pending, (struct pending_event){.phase = PENDING_FLOW});
    return true;
}

static bool resolve(struct chrome_parser *parser, const struct chrome_event *event, char phase,
                    struct batch *batch) {
    bool is_span = phase == 'X' || phase == 'B' || phase == 'E',
         is_flow = phase == 's' || phase == 't' || phase == 'f';
    uint64_t key[2];
    if (!parser->ready || parser->visits_all || (!is_span && !is_flow)) return false;
    bool has_key = chrome_thread_key(event, key);
    uint32_t thread = has_key ? find_thread(parser, key) : NO_ID;
    parser->visits_all = is_span && !has_key;
    if (thread == NO_ID || (is_span && parser->orders.at[thread].visited == parser->part)) return false;
    struct span span;
    if (!find_span(parser, event, phase, &span) ||
        !(is_span ? resolve_span(parser, thread, event, phase, span, batch)
                  : resolve_flow(parser, thread, event, phase, span.start_ns, batch))) {
        if (is_span) parser->orders.at[thread].visited = parser->part;
        return false;
    }
    parser->span = span_union(parser->span, span);
    if (phase != 'E' && phase != 'f')
        parser->begins = span_union(parser->begins, (struct span){span.start_ns, span.start_ns});
    parser->resolved++;
    return true;
}

void chrome_parse_part(const void *context, struct text_part *part) {
    (void)context;
    struct chrome_parser *parser = part->state;
    struct batch *batch = &part->part->batch;
    parser->part++;
    parser->pending.count = parser->flows.count = parser->visits.count = parser->args.count = 0;
    parser->forward.count = parser->backward.count = parser->calls.count = parser->work.count = 0;
    parser->resolved = parser->with_commas = 0;
    parser->span = parser->begins = NO_TIME;
    parser->visits_all = false;
    size_t misfits = 0, last = 1;
    const char *at = part->text.at;
    for (struct pending_visit next; *at == '{'; at = json_skip(at)) {
        struct chrome_event *event = &next.event;
        bool commas = false;
        next.start = at;
        if (!layout_parse(&parser->layouts[last], &at, event) &&
            !layout_parse(&parser->layouts[last ^= 1], &at, event)) {
            if (!chrome_parse_event(&at, event, &commas)) {
                at = next.start;
                break;
            }
            if (!commas && misfits++ % RELEARN_EVENTS == 0)
                layout_learn(&parser->layouts[event->dur.at != NULL], next.start, event);
        }
        parser->with_commas += commas;
        char phase = (char)(event->ph.size == 3 && *event->ph.at == '"' ? event->ph.at[1] : '\0');
        if (resolve(parser, event, phase, batch)) continue;
        parser->visits_all |= event->ph.size == 1; /* one without quotes counts too */
        if (parser->ready && (phase == 'X' || phase == 'B' || phase == 'b') && has_args(event))
            event->kept_args = pack_args(parser, event->args);
        batch->failed |= !vec_push(&parser->visits, next) ||
                         !vec_push(&parser->pending, (struct pending_event){.phase = PENDING_VISIT});
    }
    part->text.size = (size_t)(at - part->text.at);
}

void chrome_known_free(struct chrome_known *known) {
    dict_free(&known->thread_keys);
    dict_free(&known->name_keys);
    vec_free(&known->threads);
    vec_free(&known->names);
}

void chrome_parser_free(void *state) {
    struct chrome_parser *parser = state;
    chrome_known_free(&parser->known);
    dict_free(&parser->shapes);
    void *arrays[] = {parser->orders.at,   parser->pending.at, parser->flows.at,
                      parser->visits.at,   parser->args.at,    parser->forward.at,
                      parser->backward.at, parser->calls.at,   parser->work.at};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
}
