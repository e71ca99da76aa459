/* cpuprofile.c - the files of node --cpu-prof. Each is one thread, and those of one run share a clock. */
#include "base/json.h"
#include "base/text.h"
#include "read/reader.h"
#include "read/v8/profile.h"

static const struct schema SAMPLED_SPANS = {1, {{"unfinished", COLUMN_FLAG}}};

enum member { NODES, SAMPLES, DELTAS, START, MEMBERS };

/* Returns where the object ends, or fails to. */
static const char *find_members(const char *at, struct slice members[MEMBERS]) {
    static const char *const NAMES[MEMBERS] = {"nodes", "samples", "timeDeltas", "startTime"};
    struct slice key, value;
    for (at = json_skip(at + (*at == '{')); json_key(&at, &key); at = json_skip(at)) {
        const char *start = at;
        bool whole = json_value(&at, &value);
        for (size_t i = 0; i < MEMBERS; i++)
            if (slice_is(key, NAMES[i])) members[i] = (struct slice){start, (size_t)(at - start)};
        if (!whole) break;
    }
    return at;
}

static bool read_file(struct load *load, struct input *input, uint32_t group) {
    struct builder *builder = &load->builder;
    struct source *source = load_open(load, input);
    if (!source) return false;
    size_t size = 0, wanted = 1 << 20;
    const char *text;
    source_skip_mark(source);
    while (text = source_peek(source, wanted, &size), size >= wanted)
        wanted = 2 * size;
    struct slice members[MEMBERS] = {{NULL}};
    struct v8_profile profile = {builder};
    const char *end = find_members(json_skip(text), members);
    if (!json_number(members[START], 3, &profile.time_ns) || !time_in_range(profile.time_ns))
        profile.time_ns = 0;
    v8_add_nodes(&profile, members[NODES].at);
    v8_add_samples(&profile, members[SAMPLES].at, members[DELTAS].at);
    bool any = profile.samples.count;
    int64_t lost = v8_finish(&profile,
                             any ? builder_lane(builder, group,
                                                load->inputs.count > 1
                                                    ? builder_text(builder, "%s", path_name(source->name))
                                                    : "JavaScript",
                                                0, ROLE_THREAD, &SAMPLED_SPANS)
                                 : NO_ID,
                             true);
    if (any) v8_warn_of_lost(builder, source->name, lost);
    if (any && *end != '}') {
        builder->trace->about.incomplete = true;
        builder_warn(builder, "%s: byte %td: the profile is cut short or damaged, and the rest is lost",
                     source->name, end - text);
    }
    const char *rest = *end == '}' ? json_skip(end + 1) : text + size;
    if (any && rest < text + size)
        builder_warn(
            builder,
            "%s: byte %td: what follows the profile is left out; give each profile as a file of its own",
            source->name, rest - text);
    if (!any)
        error_set(&load->error,
                  *end == '}'
                      ? "%s is a V8 profile without samples"
                      : "%s: byte %td: the V8 profile is cut short or damaged before the times of its samples",
                  source->name, end - text);
    load_close(load, source);
    return any;
}

static bool read_files(struct load *load) {
    uint32_t group = builder_group(&load->builder, "V8", 0, true);
    bool any = false;
    load->builder.trace->unrecorded_hint = "V8 was idle then, as when node waits for a timer, a file or a peer";
    vec_each (input, &load->inputs)
        if (read_file(load, input, group))
            any = true;
        else if (load->inputs.count > 1)
            load_demote_error(load);
    return any;
}

/* Its first member is one of these. */
static bool sniff(const char *bytes, size_t size) {
    (void)size;
    struct slice key;
    const char *at = json_skip(bytes);
    if (*at != '{' || !(at = json_skip(at + 1), json_key(&at, &key))) return false;
    return (slice_is(key, "nodes") || slice_is(key, "startTime") || slice_is(key, "endTime")) &&
           strstr(at, "\"callFrame\"");
}

static bool claims_name(const char *name) {
    return strstr(name, ".cpuprofile");
}

const struct format CPUPROFILE = {
    .name = "cpuprofile", .sniff = sniff, .read = read_files, .claims_name = claims_name, .several = true};
