#include "read/chrome/events.h"

#include <math.h>

#include "base/text.h"
#include "base/units.h"
#include "read/chrome/spans.h"
#include "read/meanings.h"

/* An id of up to eight bytes as one word; 0 for any other. It lies in the source's padded text. */
static uint64_t short_id(struct slice id) {
    return id.size - 1 < 8 ? load_le64(id.at) << (64 - 8 * id.size) : 0;
}

static uint32_t recent_thread(struct chrome *chrome, const struct chrome_event *event) {
    uint64_t pid = short_id(event->pid), tid = short_id(event->tid);
    struct chrome_recent *recent = &chrome->recent[(pid >> 7 ^ tid) * UINT64_C(0x9E3779B97F4A7C15) >> 56];
    if (!pid || !tid || recent->pid != pid || recent->tid != tid)
        *recent = (struct chrome_recent){pid, tid, chrome_thread(chrome, event->pid, event->tid)};
    return recent->thread;
}

static uint32_t kind_of(struct chrome *chrome, const struct chrome_event *event) {
    char buffer[MAX_NAME_BYTES + 8];
    struct slice name =
        event->name.at ? json_decode(json_unquote(event->name), buffer, sizeof buffer) : slice_of("(no name)");
    uint32_t known = builder_known_kind(chrome->builder, name.at, name.size);
    if (known != NO_ID) return known;
    struct meaning meaning = meaning_of_name(name);
    /* laneview's own exports give the class as the category. */
    for (enum class each = CLASS_WORK; slice_starts(event->cat, "\"laneview.") && each < CLASS_COUNT; each++)
        if (slice_is(slice_from(json_unquote(event->cat), strlen("laneview.")), CLASS_NAMES[each]))
            meaning.class = each;
    return builder_kind(chrome->builder, name.at, name.size, meaning);
}

static void add_metadata(struct chrome *chrome, uint32_t id, const struct chrome_event *event) {
    struct chrome_thread *thread = &chrome->threads.at[id];
    struct chrome_process *process = &chrome->processes.at[thread->process];
    struct slice what = json_unquote(event->name), name = json_member(event->args, "name"),
                 index = json_member(event->args, "sort_index");
    if (slice_is(what, "process_name") && name.at) process->name = chrome_text(chrome, name);
    if (slice_is(what, "thread_name") && name.at) thread->name = chrome_text(chrome, name);
    if (slice_is(what, "process_sort_index")) process->sorted = json_number(index, 0, &process->sort_index);
    if (slice_is(what, "thread_sort_index")) thread->sorted = json_number(index, 0, &thread->sort_index);
    chrome_label(chrome, id);
}

static bool is_true(struct slice args, const char *name) {
    return slice_is(json_member(args, name), "true");
}

/* What an export of laneview's says about a lane beyond what the format can. */
static void add_own_lane(struct chrome *chrome, uint32_t id, const struct chrome_event *event) {
    struct slice host = json_member(event->args, "row_of");
    uint32_t owner = host.at ? chrome_thread(chrome, event->pid, host) : id;
    uint32_t number = owner == NO_ID ? NO_ID : chrome_lane(chrome, owner);
    if (number == NO_ID) return;
    if (owner != id) {
        if (chrome->threads.at[id].lane == NO_ID) chrome->threads.at[id].lane = number;
        chrome->threads.at[id].guest = true;
        return;
    }
    struct lane *lane = &chrome->builder->trace->lanes.at[number];
    struct group *group = &chrome->builder->trace->groups.at[lane->group];
    int64_t slot;
    lane->role = is_true(event->args, "summary") ? ROLE_SUMMARY : ROLE_THREAD;
    lane->helper = is_true(event->args, "helper");
    lane->phases = is_true(event->args, "phases");
    lane->named = is_true(event->args, "named");
    if (json_number(json_member(event->args, "slot"), 0, &slot)) lane->slot = (uint32_t)slot;
    group->process = !is_true(event->args, "heading");
    group->collapsed = is_true(event->args, "collapsed");
    chrome->threads.at[id].exported = true;
}

static void add_counters(struct chrome *chrome, uint32_t thread, const struct chrome_event *event,
                         int64_t time_ns) {
    uint32_t process = chrome->threads.at[thread].process;
    struct slice key, value, name = json_unquote(event->name);
    for (const char *at = event->args.at;
         at && *at && *event->args.at == '{' && json_next_member(&at, &key, &value);) {
        char *end;
        double number = strtod(json_unquote(value).at, &end);
        if (end == json_unquote(value).at || !isfinite(number)) continue;
        uint32_t series = event->id.at ? chrome_id(chrome, &chrome->series_ids, process, name, event->id) : 0;
        uint32_t id = chrome_id(chrome, &chrome->counter_ids, event->id.at ? ~series : process, name, key);
        if (id == chrome->counters.count) {
            bool plain = slice_is(key, "value") || slice_is(key, "bytes") || slice_equal(key, name);
            const char *title = builder_text(chrome->builder, "%s%s%s%s%s", chrome_text(chrome, name),
                                             event->id.at ? " " : "", chrome_text(chrome, event->id),
                                             plain ? "" : " ", plain ? "" : chrome_text(chrome, key));
            uint32_t counter =
                builder_counter(chrome->builder, chrome_group(chrome, process), title, slice_is(key, "bytes"));
            builder_check(chrome->builder, vec_push(&chrome->counters, counter));
        }
        if (id < chrome->counters.count)
            builder_sample(chrome->builder, chrome->counters.at[id], time_ns, number);
    }
}

static void add_late(struct chrome *chrome, uint32_t thread, const struct chrome_event *event, char phase,
                     int64_t time_ns) {
    struct chrome_late late = {
        .time_ns = time_ns, .anchor_ns = time_ns, .bytes = -1, .tag = -1, .thread = thread, .phase = phase};
    late.name = chrome_name(chrome, event->name);
    late.category = chrome_name(chrome, event->cat);
    if (phase == 'b' || phase == 'e') {
        late.args = chrome_args(chrome, event->args);
        uint32_t scope[] = {chrome->threads.at[thread].process, late.category};
        late.key = chrome_id(chrome, &chrome->late_keys, late.name, json_unquote(event->id),
                             (struct slice){(const char *)scope, sizeof scope});
    } else if (phase == 's' || phase == 't' || phase == 'f') {
        uint32_t scope[] = {chrome->file, late.category};
        int64_t lead_ns;
        late.key = chrome_id(chrome, &chrome->late_keys, NO_ID, json_unquote(event->id),
                             (struct slice){(const char *)scope, sizeof scope});
        if (!json_number(json_member(event->args, "bytes"), 0, &late.bytes)) late.bytes = -1;
        if (!json_number(json_member(event->args, "tag"), 0, &late.tag)) late.tag = -1;
        if (json_number(json_member(event->args, "earlier_ns"), 0, &lead_ns) && time_in_range(lead_ns) &&
            time_in_range(time_ns - lead_ns))
            late.time_ns -= lead_ns;
    }
    if (!chrome->builder->stopped) builder_check(chrome->builder, vec_push(&chrome->late, late));
}

static const char *read_time(struct chrome *chrome, struct slice ts, int64_t duration_ns, int64_t *time_ns) {
    if (!json_number(ts, 3, time_ns)) return "the event's ts is missing or not a usable number";
    if (!span_exists(chrome->span)) chrome->origin_ns = *time_ns;
    if (__builtin_sub_overflow(*time_ns, chrome->origin_ns, time_ns) || !time_in_range(*time_ns))
        return "the event lies more than 18 years from the first";
    chrome->span = span_union(chrome->span, (struct span){*time_ns, *time_ns + duration_ns});
    return NULL;
}

const char *chrome_visit(void *context, const struct chrome_event *event) {
    struct chrome *chrome = context;
    struct slice ph = json_unquote(event->ph);
    if (!ph.at)
        return event->ts.at || event->name.at ? "the event has no ph"
                                              : NULL; /* {} pads the end of many arrays */
    if (ph.size != 1 || !*ph.at || !strchr("XBEiIMbenstfC", *ph.at)) {
        chrome->skipped++;
        return NULL;
    }
    char phase = *ph.at;
    uint32_t thread = recent_thread(chrome, event);
    if (thread == NO_ID) return NULL;
    bool own_range = phase == 'M' && slice_is(event->name, "\"laneview_range\"");
    if (phase == 'M' && !own_range) {
        (slice_is(event->name, "\"laneview_lane\"") ? add_own_lane : add_metadata)(chrome, thread, event);
        return NULL;
    }
    int64_t time_ns, duration_ns = 0;
    if ((phase == 'X' || own_range) &&
        (!json_number(event->dur, 3, &duration_ns) || duration_ns < 0 || duration_ns > MAX_TIME_NS))
        return "the span's dur is missing, negative or more than 18 years";
    const char *problem = read_time(chrome, event->ts, duration_ns, &time_ns);
    if (problem || own_range) return problem;
    chrome->bound += event->bound;
    chrome->instants += phase == 'i' || phase == 'I';
    if (phase == 'X') {
        int64_t record[MAX_FIELDS] = {time_ns, duration_ns, kind_of(chrome, event), ORIGIN_WHOLE,
                                      chrome_args(chrome, event->args)};
        builder_add(chrome->builder, chrome_lane(chrome, thread), record);
    } else if (phase == 'B' || phase == 'E') {
        uint32_t kind = phase == 'B' || json_unquote(event->name).size ? kind_of(chrome, event) : NO_ID;
        chrome_begin_or_end(chrome, thread, phase == 'B', time_ns, kind, chrome_args(chrome, event->args));
    } else if (phase == 'C') {
        add_counters(chrome, thread, event, time_ns);
    } else {
        add_late(chrome, thread, event, phase == 'I' ? (char)'i' : phase, time_ns);
    }
    return NULL;
}
