#include "read/reader.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/memory.h"
#include "builder/snapshot.h"
#include "read/io/checksums.h"
#include "read/meanings.h"

enum { CHECK_NS = 20000000, SNAPSHOT_NS = 60000000 };

static int64_t total_bytes_of(const struct load *load) {
    int64_t total_bytes = 0;
    vec_each (input, &load->inputs)
        total_bytes += input->size;
    return total_bytes;
}

/* What has been read so far is taken as a sample of the rest. */
static void forecast_memory(struct load *load, int64_t resident_bytes, int64_t done_bytes,
                            int64_t total_bytes) {
    enum { SAMPLE_BYTES = 24 << 20 };
    int64_t grown_bytes = resident_bytes - load->first_resident_bytes;
    if (load->forewarned || load->builder.spill || !load->observer->forewarn || grown_bytes < SAMPLE_BYTES ||
        !done_bytes)
        return;
    double needed_bytes =
        (double)load->first_resident_bytes + (double)grown_bytes * (double)total_bytes / (double)done_bytes;
    int64_t limit_bytes = min64(load->memory_bytes, memory_allowed_bytes());
    if (!(load->forewarned = needed_bytes > 1.2 * (double)limit_bytes)) return;
    char text[600];
    snprintf(text, sizeof text,
             "%.200s will need about %s of memory, and %s can be had, so only a part will load. " PACK_ADVICE,
             load->builder.trace->about.title, format_bytes((int64_t)needed_bytes).text,
             format_bytes(limit_bytes).text);
    load->observer->forewarn(load->observer->context, text);
}

void load_overrule_kinds(struct load *load) {
    for (; load->overruled_kinds < load->builder.trace->kinds.count; load->overruled_kinds++) {
        struct kind *kind = &load->builder.trace->kinds.at[load->overruled_kinds];
        meaning_overrule(&kind->meaning, kind->name, load->options);
    }
}

static void take_snapshot(struct load *load, int64_t now_ns, bool stalled) {
    /* When a pipe falls silent, all that has come is shown, once, even if lanes must be sorted for it. */
    int64_t state = load->builder.added * 2 + stalled;
    if (load->options->shown_before || !load->builder.added || state <= load->shown ||
        now_ns < load->next_snapshot_ns)
        return;
    load_overrule_kinds(load);
    struct trace *trace = builder_snapshot(&load->builder, stalled);
    if (!trace) return;
    trace_release(load->recent[0]);
    memmove(load->recent, load->recent + 1, sizeof load->recent - sizeof(struct trace *));
    load->recent[COUNT_OF(load->recent) - 1] = trace_retain(trace);
    load->observer->snapshot(load->observer->context, trace);
    load->shown = state;
    int64_t spent_ns = monotonic_ns() - now_ns;
    load->next_snapshot_ns = now_ns + max64(SNAPSHOT_NS, spent_ns * 8);
}

static bool report_progress(void *context, struct source *source, bool stalled) {
    struct load *load = context;
    int64_t now_ns = monotonic_ns();
    if (cancelled(load->observer->cancel)) return false;
    bool snapshot_due = load->observer->snapshot && now_ns >= load->next_snapshot_ns;
    if (now_ns < load->next_check_ns && !snapshot_due) return true;

    pthread_mutex_lock(&load->lock);
    if (now_ns >= load->next_check_ns) {
        load->next_check_ns = now_ns + CHECK_NS;
        int64_t resident_bytes = memory_resident_bytes(), total_bytes = total_bytes_of(load);
        int64_t done_bytes = load->done_bytes =
            max64(load->done_bytes, load->closed_bytes + (source ? source->file_bytes : 0));
        builder_check(&load->builder, resident_bytes <= load->memory_bytes);
        forecast_memory(load, resident_bytes, done_bytes, total_bytes);
        if (load->observer->progress)
            load->observer->progress(load->observer->context, done_bytes, total_bytes);
    }
    if (snapshot_due && !load->builder.stopped) take_snapshot(load, now_ns, stalled);
    bool going = !load->builder.stopped;
    pthread_mutex_unlock(&load->lock);
    return going;
}

bool load_progress(struct load *load) {
    return report_progress(load, NULL, false) && !load->builder.stopped;
}

/* A reader is given the last stretch of a followed file to come to the end of a record in. */
static void follow(struct load *load, const struct input *input, struct source *source) {
    enum { LAST_STRETCH_BYTES = 64 << 10 };
    size_t stretch_bytes = load->options->part_bytes ? min_size(load->options->part_bytes, LAST_STRETCH_BYTES)
                                                     : LAST_STRETCH_BYTES;
    source->end = max64(source->file_size, source->file_bytes);
    if (!builder_check(&load->builder, checksums_grow(input->checksums, source->end))) return;
    checksums_cover(source->checksums = input->checksums, source->descriptor, 0, (size_t)source->file_bytes);
    if (input == &vec_last(&load->inputs))
        load->checkpoint_from = max64(source->file_size - (int64_t)stretch_bytes, 1);
}

struct source *load_open(struct load *load, struct input *input) {
    struct source *source = input->source ? input->source : source_open(input->path, &load->error);
    int64_t offset = max64(input->resume_offset, 0);
    input->source = NULL;
    input->resume_offset = INPUT_READ;
    if (!source) return NULL;
    source->growing = load->options->following;
    if (offset || input->checksums)
        source_peek(source, 1, &(size_t){0}); /* which tells whether it is compressed */
    bool plain = source_plain_bytes_left(source);
    if (plain && input->checksums) follow(load, input, source);
    if (plain && offset) source_confine(source, offset, source->end);
    if (!plain && offset) source_skip(source, (uint64_t)offset);
    source->report_progress = report_progress;
    source->progress_context = load;
    return source;
}

void load_close(struct load *load, struct source *source) {
    if (!source) return;
    if (*source->damage) {
        struct error damage;
        error_set(&damage, "%s: byte %" PRId64 ": %s", source->name, source->file_bytes, source->damage);
        load->damage = builder_path(&load->builder, damage.text);
        builder_warn(&load->builder, "%s; anything after it is lost", load->damage);
        load->builder.trace->about.incomplete = true;
    }
    load->closed_bytes += source->file_bytes;
    source_close(source);
}

void load_demote_error(struct load *load) {
    builder_warn(&load->builder, "%s (left out)", load->error.text);
    load->builder.trace->about.incomplete = true;
}

void input_error_add(struct input_errors *errors, int64_t place, const char *cause) {
    errors->last = place;
    errors->builder->trace->about.incomplete = true;
    if (++errors->count <= LISTED_ERRORS)
        builder_warn(errors->builder, "%s: %s %" PRId64 ": %s; left out", errors->file, errors->unit, place,
                     cause);
}

void input_errors_end(struct input_errors *errors) {
    if (errors->count <= LISTED_ERRORS) return;
    builder_warn(errors->builder, "%s: %s more like these, the last at %s %" PRId64 "; %s left out in all",
                 errors->file, format_count(errors->count - LISTED_ERRORS).text, errors->unit, errors->last,
                 format_count(errors->count).text);
}
