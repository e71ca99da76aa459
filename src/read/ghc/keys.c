#include "read/ghc/keys.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/bytes.h"
#include "base/text.h"
#include "base/units.h"

const struct schema GHC_SCHEMA = {2, {{"then", COLUMN_TEXT}, {"unfinished", COLUMN_FLAG}}};

static const struct schema COLLECTIONS = {5,
                                          {{"pause (ns)", COLUMN_NUMBER},
                                           {"unfinished", COLUMN_FLAG},
                                           {"generation", COLUMN_OPTIONAL},
                                           {"bytes copied", COLUMN_OPTIONAL},
                                           {"bytes live", COLUMN_OPTIONAL}}};

enum change { CHANGE_OPEN, CHANGE_CLOSE, CHANGE_CREATE, CHANGE_LABEL, CHANGE_STATISTICS };

/* A window has room for the lanes of this many keys. */
enum { SHOWN_KEYS = 100000 };

static uint32_t key_of(struct ghc_log *log, struct builder *builder, enum ghc_key_type type, int64_t number,
                       struct slice label) {
    uint32_t name = type == KEY_USER ? builder_name(builder, label.at, label.size) : 0;
    int64_t identity[] = {(int64_t)name << 2 | type, number};
    size_t known = log->keys.count;
    struct ghc_key *key =
        name == NO_ID ? NULL : dict_value(&log->key_ids, &log->keys, identity, sizeof identity);
    if (!key) return builder_check(builder, false), NO_ID;
    if (log->keys.count > known)
        *key = (struct ghc_key){.type = type,
                                .number = number,
                                .label = type == KEY_USER ? trace_name(builder->trace, name) : "",
                                .lane = NO_ID,
                                .kind = NO_ID,
                                .created_ns = -1,
                                .finished_ns = -1,
                                .newest_label = NO_ID};
    return (uint32_t)(key - log->keys.at);
}

static uint32_t thread_key(struct ghc_log *log, struct builder *builder, uint32_t thread) {
    uint32_t *recent = &log->recent_threads[thread % COUNT_OF(log->recent_threads)];
    if (!*recent || *recent == NO_ID || log->keys.at[*recent].number != thread)
        *recent = key_of(log, builder, KEY_THREAD, thread, slice_of(""));
    return *recent;
}

/* Text that begins with an integer has that as its subscript, and what follows any blanks as its label. */
static uint32_t user_key(struct ghc_log *log, struct builder *builder, struct slice text) {
    size_t sign = text.size && (*text.at == '-' || *text.at == '+'), end = sign;
    uint64_t subscript = 0;
    for (; end < text.size && is_digit(text.at[end]); end++)
        subscript = subscript * 10 + (uint64_t)(text.at[end] - '0');
    if (end == sign) return key_of(log, builder, KEY_USER, 0, text);
    while (end < text.size && isspace((unsigned char)text.at[end]))
        end++;
    return key_of(log, builder, KEY_USER, (int64_t)(*text.at == '-' ? -subscript : subscript),
                  slice_from(text, end));
}

bool ghc_log_init(struct ghc_log *log, struct load *load) {
    *log = (struct ghc_log){.window_name = log->window_name,
                            .keys_only = log->keys_only,
                            .range = NO_TIME,
                            .window_key = NO_ID,
                            .startup_ns = INT64_MAX};
    key_of(log, &load->builder, KEY_GC, 0, slice_of(""));
    if (log->window_name) log->window_key = user_key(log, &load->builder, slice_of(log->window_name));
    return !load->builder.stopped;
}

void ghc_log_free(struct ghc_log *log) {
    vec_free(&log->keys);
    vec_free(&log->labels);
    vec_free(&log->collections);
    vec_free(&log->windows);
    vec_free(&log->changes);
    vec_free(&log->reasons);
    dict_free(&log->key_ids);
}

void ghc_log_keep(struct checkpoint *checkpoint, struct ghc_log *log) {
    if (checkpoint_is_restoring(checkpoint)) ghc_log_free(log);
    checkpoint_keep_dict(checkpoint, &log->key_ids);
    KEEP(checkpoint, log->startup_ns);
    KEEP_VEC(checkpoint, &log->keys);
    KEEP_VEC(checkpoint, &log->labels);
    KEEP_VEC(checkpoint, &log->collections);
    KEEP_VEC(checkpoint, &log->changes);
    KEEP_VEC(checkpoint, &log->reasons);
}

static uint32_t note(struct ghc_log *log, struct builder *builder, int64_t time_ns, enum change change,
                     uint32_t id, unsigned status) {
    if (id != NO_ID &&
        !vec_push(&log->changes, (struct key_change){time_ns, id, (uint16_t)status, (uint16_t)change}))
        builder_check(builder, false);
    return id;
}

static uint32_t add_message(struct ghc_log *log, struct load *load, const struct ghc_event *event) {
    const char *start = load->options->start_prefix ? load->options->start_prefix : "START ";
    const char *stop = load->options->stop_prefix ? load->options->stop_prefix : "STOP ";
    bool opens = slice_starts(event->payload, start);
    if (!opens && !slice_starts(event->payload, stop)) return NO_ID;
    uint32_t key = user_key(log, &load->builder, slice_from(event->payload, strlen(opens ? start : stop)));
    return note(log, &load->builder, event->time_ns, opens ? CHANGE_OPEN : CHANGE_CLOSE, key, 0);
}

static int64_t bytes_at(const char *field) {
    return (int64_t)(load_be64(field) & INT64_MAX);
}

static void add_statistics(struct ghc_log *log, struct builder *builder, const struct ghc_event *event) {
    const char *fields = event->payload.at + 4;
    struct ghc_collection said = event->type == GHC_HEAP_LIVE
                                     ? (struct ghc_collection){-1, -1, bytes_at(fields)}
                                     : (struct ghc_collection){load_be16(fields), bytes_at(fields + 2), -1};
    if (builder_check(builder, vec_push(&log->collections, said)))
        note(log, builder, event->time_ns, CHANGE_STATISTICS, (uint32_t)log->collections.count - 1, 0);
}

uint32_t ghc_log_add(struct ghc_log *log, struct load *load, const struct ghc_decoder *decoder,
                     const struct ghc_event *event) {
    struct builder *builder = &load->builder;
    int64_t time_ns = event->time_ns;
    bool of_thread = event->type <= GHC_STOP_THREAD || event->type == GHC_THREAD_LABEL;
    uint32_t thread = of_thread ? thread_key(log, builder, load_be32(event->payload.at)) : NO_ID;
    switch (event->type) {
    case GHC_CREATE_THREAD: return note(log, builder, time_ns, CHANGE_CREATE, thread, 0);
    case GHC_RUN_THREAD: return note(log, builder, time_ns, CHANGE_OPEN, thread, 0);
    case GHC_STOP_THREAD:
        return note(log, builder, time_ns, CHANGE_CLOSE, thread, ghc_stop_status(decoder, event));
    case GHC_START_GC: return note(log, builder, time_ns, CHANGE_OPEN, 0, 0);
    case GHC_END_GC: return note(log, builder, time_ns, CHANGE_CLOSE, 0, 0);
    case GHC_USER_MESSAGE: return add_message(log, load, event);
    case GHC_GC_STATISTICS:
    case GHC_HEAP_LIVE: add_statistics(log, builder, event); return NO_ID;
    case GHC_STARTUP:
    case GHC_CAP_CREATE: log->startup_ns = min64(log->startup_ns, time_ns); return NO_ID;
    case GHC_THREAD_LABEL: {
        uint32_t name = builder_name(builder, event->payload.at + 4, event->payload.size - 4);
        if (thread != NO_ID && name != NO_ID &&
            builder_check(builder, vec_push(&log->labels, (struct ghc_label){trace_name(builder->trace, name),
                                                                             time_ns, thread, NO_ID})))
            note(log, builder, time_ns, CHANGE_LABEL, (uint32_t)log->labels.count - 1, 0);
        return thread;
    }
    default: return NO_ID;
    }
}

uint32_t ghc_key_kind(struct ghc_log *log, struct builder *builder, uint32_t id) {
    struct ghc_key *key = &log->keys.at[id];
    if (key->kind != NO_ID) return key->kind;
    char name[MAX_NAME_BYTES];
    if (key->type == KEY_GC)
        snprintf(name, sizeof name, "GC");
    else if (id >= SHOWN_KEYS)
        snprintf(name, sizeof name, "%s", key->type == KEY_USER ? "other events" : "other threads");
    else if (key->type == KEY_THREAD)
        snprintf(name, sizeof name, "thread %" PRId64, key->number);
    else if (key->number || !*key->label)
        snprintf(name, sizeof name, "%s%s[%" PRId64 "]", key->label, *key->label ? " " : "", key->number);
    else
        snprintf(name, sizeof name, "%s", key->label);
    return key->kind =
               builder_kind(builder, name, strlen(name),
                            (struct meaning){.source = SOURCE_FORMAT,
                                             .class = key->type == KEY_GC ? CLASS_OVERHEAD : CLASS_WORK});
}

int64_t ghc_reason_text(struct ghc_log *log, struct builder *builder, unsigned status) {
    if (!status || !builder_check(builder, vec_extend(&log->reasons, (size_t)status + 1))) return 0;
    if (!log->reasons.at[status]) {
        struct label reason = ghc_stop_reason(status) ? label_printf("%s", ghc_stop_reason(status))
                                                      : label_printf("status %u", status);
        log->reasons.at[status] = builder_name(builder, reason.text, strlen(reason.text)) + 1;
    }
    return log->reasons.at[status];
}

void ghc_thread_name(const struct ghc_log *log, const struct ghc_key *key, int64_t until_ns, char *name,
                     size_t size) {
    struct label id = label_printf("%" PRId64, key->number);
    const char *newer = NULL;
    size_t used = 0;
    for (uint32_t at = key->newest_label; at != NO_ID && used + sizeof id < size;
         at = log->labels.at[at].older) {
        const struct ghc_label *label = &log->labels.at[at];
        if (label->time_ns > until_ns || label->text == newer) continue;
        snprintf(name + used, size - used - sizeof id / 2, "%s:", newer = label->text);
        used += strlen(name + used);
    }
    if (newer && !strcmp(newer, id.text) && used)
        name[used - 1] = '\0';
    else
        snprintf(name + used, size - used, "%s", id.text);
}

struct summary {
    struct ghc_log *log;
    struct builder *builder;

    uint32_t groups[3];
    id_vec open_users;
    int64_t stray_stops, unfinished, unshown;

    int64_t collection[MAX_FIELDS]; /* the last, which waits for its statistics until the next begins */
    bool holds_collection;
    struct ghc_collection statistics;
};

static void record_collection(struct summary *summary) {
    memcpy(summary->collection + FIELD_EXTRA + 2, &summary->statistics, sizeof summary->statistics);
    if (summary->holds_collection)
        builder_add(summary->builder, summary->log->keys.at[0].lane, summary->collection);
    summary->holds_collection = false;
    summary->statistics = (struct ghc_collection){-1, -1, -1};
}

/* Collections that overlap are one interval. */
static void merge_statistics(struct ghc_collection *all, struct ghc_collection more) {
    all->generation = max64(all->generation, more.generation);
    if (more.copied_bytes >= 0) all->copied_bytes = sum64(max64(all->copied_bytes, 0), more.copied_bytes);
    if (more.live_bytes >= 0) all->live_bytes = more.live_bytes;
}

static void record(struct summary *summary, uint32_t id, int64_t until_ns, unsigned status, bool unfinished) {
    struct ghc_log *log = summary->log;
    struct builder *builder = summary->builder;
    struct ghc_key *key = &log->keys.at[id];
    if (id == log->window_key) {
        builder_check(builder, vec_push(&log->windows, (struct span){key->since_ns, until_ns}));
        return;
    }
    if (id >= SHOWN_KEYS && !log->keys_only) {
        summary->unshown++;
        return;
    }
    uint32_t kind = ghc_key_kind(log, builder, id);
    if (key->lane == NO_ID && kind != NO_ID)
        key->lane = builder_lane(builder, summary->groups[key->type], builder->trace->kinds.at[kind].name,
                                 key->type == KEY_THREAD ? key->number
                                 : key->type == KEY_GC   ? -2
                                                         : 0,
                                 ROLE_SUMMARY, key->type == KEY_GC ? &COLLECTIONS : &GHC_SCHEMA);
    int64_t fields[MAX_FIELDS] = {key->since_ns, until_ns - key->since_ns, kind,
                                  ghc_reason_text(log, builder, status), unfinished};
    if (key->type != KEY_GC) {
        builder_add(builder, key->lane, fields);
        return;
    }
    fields[FIELD_EXTRA] = fields[FIELD_DURATION];
    memcpy(summary->collection, fields, sizeof fields);
    summary->holds_collection = true;
}

static bool is_cut_by_gc(const struct ghc_log *log, uint32_t id) {
    return log->keys.at[id].type == KEY_USER && id != log->window_key;
}

static void open_key(struct summary *summary, uint32_t id, int64_t time_ns) {
    struct ghc_key *key = &summary->log->keys.at[id];
    if (key->depth++) return;
    key->since_ns = time_ns;
    if (key->type == KEY_GC) record_collection(summary);
    if (is_cut_by_gc(summary->log, id)) builder_check(summary->builder, vec_push(&summary->open_users, id));
    if (key->type == KEY_GC)
        vec_each (user, &summary->open_users)
            record(summary, *user, time_ns, 0, false);
}

static void close_key(struct summary *summary, uint32_t id, int64_t time_ns, unsigned status, bool unfinished) {
    struct ghc_log *log = summary->log;
    struct ghc_key *key = &log->keys.at[id];
    if (status == GHC_FINISHED) key->finished_ns = time_ns;
    summary->stray_stops += !key->depth;
    if (!key->depth || --key->depth) return;
    bool user = is_cut_by_gc(log, id);
    /* The part before a collection that is under way has been recorded already. */
    if (!user || !log->keys.at[0].depth) record(summary, id, time_ns, status, unfinished);
    if (key->type == KEY_GC)
        vec_each (other, &summary->open_users)
            log->keys.at[*other].since_ns = time_ns;
    for (size_t i = summary->open_users.count; user && i-- > 0;) {
        if (summary->open_users.at[i] != id) continue;
        summary->open_users.at[i] = summary->open_users.at[--summary->open_users.count];
        break;
    }
}

static void apply(struct summary *summary, struct key_change change) {
    struct ghc_log *log = summary->log;
    uint32_t id = change.id;
    switch ((enum change)change.type) {
    case CHANGE_OPEN: open_key(summary, id, change.time_ns); break;
    case CHANGE_CLOSE: close_key(summary, id, change.time_ns, change.status, false); break;
    case CHANGE_STATISTICS: merge_statistics(&summary->statistics, log->collections.at[id]); break;
    case CHANGE_CREATE: log->keys.at[id].created_ns = change.time_ns; break;
    case CHANGE_LABEL: {
        struct ghc_key *thread = &log->keys.at[log->labels.at[id].key];
        if (thread->created_ns < 0) break;
        log->labels.at[id].older = thread->newest_label;
        thread->newest_label = id;
    }
    }
}

static void name_threads(struct ghc_log *log, struct builder *builder) {
    for (uint32_t id = 0; id < min_size(log->keys.count, SHOWN_KEYS); id++) {
        const struct ghc_key *key = &log->keys.at[id];
        if (key->newest_label == NO_ID || key->kind == NO_ID) continue;
        char name[1024];
        ghc_thread_name(log, key, INT64_MAX, name, sizeof name);
        builder->trace->kinds.at[key->kind].name = builder_text(builder, "%s", name);
        if (key->lane != NO_ID)
            builder->trace->lanes.at[key->lane].name = builder->trace->kinds.at[key->kind].name;
    }
}

void ghc_log_summarise(struct ghc_log *log, struct load *load, const char *file, struct span span) {
    struct builder *builder = &load->builder;
    struct summary summary = {.log = log, .builder = builder};
    summary.groups[KEY_USER] = builder_group(builder, "user events", 1, false);
    summary.groups[KEY_THREAD] = builder_group(builder, "threads", 2, false);
    if (builder->stopped || !builder_check(builder, sort_pairs(log->changes.at, log->changes.count))) return;
    for (size_t i = 0; i < log->changes.count && (i % 1024 || load_progress(load)); i++)
        apply(&summary, log->changes.at[i]);
    vec_free(&log->changes);
    for (uint32_t id = (uint32_t)log->keys.count; id-- > 0;) {
        if (!log->keys.at[id].depth) continue;
        log->keys.at[id].depth = 1;
        close_key(&summary, id, span.end_ns, 0, true);
        summary.unfinished++;
    }
    record_collection(&summary);
    vec_free(&summary.open_users);
    name_threads(log, builder);
    if (span_exists(span))
        log->range = (struct span){log->startup_ns == INT64_MAX ? span.start_ns : log->startup_ns, span.end_ns};

    enum { FEW_LANES = 40 };
    size_t lanes[3] = {0};
    vec_each (key, &log->keys)
        lanes[key->type] += key->lane != NO_ID;
    for (size_t type = KEY_USER; type <= KEY_THREAD; type++)
        builder->trace->groups.at[summary.groups[type]].collapsed = lanes[type] > FEW_LANES;
    if (summary.stray_stops)
        builder_warn(builder, "%s: stops without a start were ignored: %s", file,
                     format_count(summary.stray_stops).text);
    if (summary.unfinished)
        builder_warn_of_end(builder, "%s: unfinished spans were taken to last until the end of the log: %s",
                            file, format_count(summary.unfinished).text);
    if (summary.unshown)
        builder_warn(builder,
                     "%s: only the first 100,000 threads and user events have lanes; intervals without one: %s",
                     file, format_count(summary.unshown).text);
}
