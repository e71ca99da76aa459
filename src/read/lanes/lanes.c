/* lanes.c - our own packed files, as one of the formats. */
#include <errno.h>
#include <strings.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/text.h"
#include "base/units.h"
#include "builder/titles.h"
#include "model/file/file.h"
#include "read/meanings.h"
#include "read/reader.h"
#include "read/swift/ticks.h"

/* What comes through a pipe or a decompressor cannot be mapped, so it is held in memory. */
static int hold_in_memory(struct load *load, struct source *source) {
    int descriptor = memfd_create("laneview", MFD_CLOEXEC);
    for (size_t size = 1; descriptor >= 0 && size; source_take(source, size)) {
        const char *bytes = source_peek(source, 1, &size);
        errno = ENOMEM;
        if (source->offset < load->memory_bytes && write(descriptor, bytes, size) == (ssize_t)size) continue;
        close(descriptor);
        return -1;
    }
    return descriptor;
}

static bool choose_metric(struct load *load, struct profile *profile) {
    const char *wanted = load->options->metric;
    char known[600] = "";
    for (size_t i = 0; wanted && i < profile->metrics.count; i++) {
        text_append(known, sizeof known, "%s%s", i ? ", " : "", profile->metrics.at[i].name);
        if (strcasecmp(profile->metrics.at[i].name, wanted)) continue;
        profile->metric = i;
        return true;
    }
    return !wanted || FAIL(&load->error, "%s has no metric %s; it has %s", profile->about.title, wanted, known);
}

/* What a file leaves to the rules of the day. */
static bool work_out_the_rest(struct trace *trace) {
    bool enough = !trace->lanes.count || trace->lanes.at->title || lanes_give_titles(trace);
    vec_each (kind, &trace->kinds) {
        if (kind->by_rule) kind->meaning = meaning_of_kind(kind);
        enough = enough && (kind->short_name || kind_abbreviate(kind, &trace->about));
    }
    return enough;
}

static bool heed_options(struct load *load, struct recording *recording) {
    const struct load_options *options = load->options;
    struct trace *trace = recording->trace;
    if (!trace) return choose_metric(load, recording->profile);
    if (!work_out_the_rest(trace)) return OUT_OF_MEMORY(&load->error);
    if (trace->time_writer.rate)
        trace->time_writer = tick_writer_of(trace->time_writer.rate, trace->time_writer.phase);
    return !options->has_step || !trace->steps.count || options->step == trace->step ||
           FAIL(&load->error, "%s holds step %lld alone", load->inputs.at->path, (long long)trace->step);
}

static bool open_packed(struct load *load, struct recording *recording) {
    if (load->options->following) {
        error_set(&load->error, "%s is packed, and so cannot grow; leave out --follow", load->inputs.at->path);
        load->error.lasting = true;
        return false;
    }
    struct source *source = load_open(load, load->inputs.at);
    if (!source) return false;
    size_t size;
    source_peek(source, 1, &size);
    bool plain = source->regular && !source->decoder && !source->file_start;
    int descriptor = plain ? source->descriptor : hold_in_memory(load, source);
    bool opened =
        (descriptor >= 0 || FAIL(&load->error, "cannot hold %s in memory (%s); open it as a plain file",
                                 source->name, strerror(errno))) &&
        (!*source->damage || FAIL(&load->error, "%s: %s", source->name, source->damage)) &&
        lanes_file_open(descriptor, source->name, recording, &load->error) && heed_options(load, recording);
    if (!plain && descriptor >= 0) close(descriptor);
    source_close(source);
    return opened;
}

const struct format LANES = {
    .name = "lanes", .sniff = lanes_file_begins, .open = open_packed, .yields = true, .takes = TAKES_METRIC};
