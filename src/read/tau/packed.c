/* packed.c - TAU's packed profiles (.ppk): big-endian tables, each led by its count. No count is trusted:
 * items are read one by one until the count or the file runs out. */
#include <inttypes.h>

#include "base/bytes.h"
#include "base/text.h"
#include "read/tau/tau.h"

struct packed_file {
    struct tau tau;
    struct source *source;
    struct error problem; /* empty until something is wrong */
    const char *table;    /* the one being read, */
    uint32_t count;       /* its count, */
    int64_t count_at;     /* and where that stands */
    bool_vec duplicating; /* for each group */
    id_vec timers;
    char text[1 << 16];
};

static bool going(const struct packed_file *file) {
    return !*file->problem.text && !file->tau.builder->stopped;
}

/* Takes `size` bytes. Past the end of the file it gives NULL, and notes the problem. */
static const char *take(struct packed_file *file, size_t size) {
    size_t available;
    const char *bytes = source_peek(file->source, size, &available);
    if (available >= size && going(file)) {
        source_take(file->source, size);
        return bytes;
    }
    if (going(file))
        error_set(&file->problem,
                  "byte %" PRId64 ": the count of %s (%u) exceeds the file, which is cut or damaged",
                  file->count_at, file->table, file->count);
    return NULL;
}

static uint32_t take_integer(struct packed_file *file) {
    const char *bytes = take(file, 4);
    return bytes ? load_be32(bytes) : 0;
}

static uint32_t take_count(struct packed_file *file, const char *table) {
    int64_t offset = file->source->offset;
    uint32_t count = take_integer(file);
    file->table = table;
    file->count = count;
    file->count_at = offset;
    return count;
}

static double real_at(const char *bytes) {
    uint64_t bits = load_be64(bytes);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Java writes a character above U+FFFF as two surrogates of three bytes each. */
static struct slice take_text(struct packed_file *file) {
    const char *length = take(file, 2);
    size_t size = length ? load_be16(length) : 0, used = 0;
    const uint8_t *bytes = (const uint8_t *)take(file, size);
    if (bytes && !memchr(bytes, 0xED, size)) return (struct slice){(const char *)bytes, size};
    for (size_t i = 0; bytes && i < size;) {
        const uint8_t *at = bytes + i;
        if (i + 6 <= size && at[0] == 0xED && at[1] >> 4 == 0xA && at[3] == 0xED && at[4] >> 4 == 0xB) {
            used += text_encode(
                0x10000 + ((at[1] & 15U) << 16 | (at[2] & 63U) << 10 | (at[4] & 15U) << 6 | (at[5] & 63U)),
                file->text + used);
            i += 6;
        } else {
            file->text[used++] = (char)bytes[i++];
        }
    }
    return (struct slice){file->text, used};
}

static bool in_table(struct packed_file *file, uint32_t index, size_t count, const char *table) {
    if (index >= count && going(file))
        error_set(&file->problem, "byte %" PRId64 ": index %u is past the %zu %s, so the file is damaged",
                  file->source->offset, index, count, table);
    return going(file);
}

static void pass(struct packed_file *file, uint64_t size) {
    if (going(file) && !source_skip(file->source, size)) take(file, 1);
}

static void read_header(struct packed_file *file) {
    file->table = "header fields";
    file->count = 4;
    const char *magic = take(file, 6);
    if (magic && memcmp(magic, "\0P\0P\0K", 6))
        error_set(&file->problem, "byte 0: wrong magic number for a packed TAU profile");
    uint32_t version = take_integer(file), oldest_reader = take_integer(file);
    if (oldest_reader > 2)
        error_set(&file->problem,
                  "byte 10: format version %u needs a reader of version %u; laneview reads 1 and 2", version,
                  oldest_reader);
    pass(file, take_count(file, "header bytes"));
}

static void read_tables(struct packed_file *file) {
    struct tau *tau = &file->tau;
    for (uint32_t left = take_count(file, "metrics"); left && going(file); left--) {
        struct slice name = take_text(file);
        const char *kept = builder_text(tau->builder, "%.*s", (int)name.size, name.at);
        builder_check(tau->builder, vec_push(&tau->profile->metrics, (struct metric){.name = kept}));
        if (tau->profile->metrics.count > MAX_METRICS)
            error_set(&file->problem, "byte %" PRId64 ": the count of metrics (%u) is past the limit of 1,024",
                      file->count_at, file->count);
    }
    for (uint32_t left = take_count(file, "groups"); left && going(file); left--) {
        bool duplicating = tau_group_duplicates(take_text(file));
        builder_check(tau->builder, vec_push(&file->duplicating, duplicating));
    }
    for (uint32_t left = take_count(file, "timers"); left && going(file); left--) {
        uint32_t timer = tau_timer(tau, take_text(file));
        builder_check(tau->builder, vec_push(&file->timers, timer));
        for (uint32_t groups = take_integer(file); groups && going(file); groups--) {
            uint32_t group = take_integer(file);
            if (in_table(file, group, file->duplicating.count, "groups"))
                tau->profile->timers.at[timer].duplicate |= file->duplicating.at[group];
        }
    }
    for (uint32_t left = take_count(file, "user events"); left && going(file);
         left--, tau->profile->user_events++)
        take_text(file);
}

static void read_thread(struct packed_file *file) {
    enum { EVENT_BYTES = 40, ENTRY_HEAD_BYTES = 20, AMOUNTS_BYTES = 16 };
    struct tau *tau = &file->tau;
    size_t metrics = tau->profile->metrics.count;
    const char *identity = take(file, 12);
    if (!identity || !tau_select_thread(tau, (int32_t)load_be32(identity), (int32_t)load_be32(identity + 4),
                                        (int32_t)load_be32(identity + 8)))
        return;
    struct amounts amounts[MAX_METRICS];
    for (uint32_t left = take_count(file, "a thread's timers"); left; left--) {
        const char *entry = take(file, ENTRY_HEAD_BYTES + metrics * AMOUNTS_BYTES);
        if (!entry || !in_table(file, load_be32(entry), file->timers.count, "timers")) break;
        for (size_t i = 0; i < metrics; i++)
            amounts[i] = (struct amounts){real_at(entry + ENTRY_HEAD_BYTES + i * AMOUNTS_BYTES),
                                          real_at(entry + ENTRY_HEAD_BYTES + i * AMOUNTS_BYTES + 8)};
        tau_add(tau, file->timers.at[load_be32(entry)], real_at(entry + 4), 0, amounts, metrics);
    }
    /* Half a thread would pass for a lightly loaded one. */
    if (!going(file) && tau->thread == &vec_last(&tau->profile->threads)) {
        vec_free(&tau->thread->entries);
        vec_free(&tau->thread->amounts);
        tau->profile->threads.count--;
    }
    pass(file, (uint64_t)take_count(file, "a thread's user events") * EVENT_BYTES);
}

static bool read_file(struct packed_file *file) {
    struct tau *tau = &file->tau;
    read_header(file);
    read_tables(file);
    int64_t count_at = file->source->offset;
    uint32_t threads = take_count(file, "threads");
    for (uint32_t i = 0; i < threads && going(file) && tau->profile->metrics.count; i++) {
        file->table = "threads";
        file->count = threads;
        file->count_at = count_at;
        read_thread(file);
    }
    size_t left;
    if (going(file) && (source_peek(file->source, 1, &left), left)) /* which also has gzip check its sum */
        builder_warn(tau->builder, "%s: byte %" PRId64 ": data after the last thread was ignored",
                     file->source->name, file->source->offset);
    if (!*file->problem.text) return true;
    if (!tau->profile->threads.count)
        return FAIL(&tau->load->error, "%s: %s", file->source->name, file->problem.text);
    builder_warn(tau->builder, "%s: %s; %zu of %u threads were read", file->source->name, file->problem.text,
                 tau->profile->threads.count, threads);
    tau->builder->trace->about.incomplete = true;
    return true;
}

static bool read_packed(struct load *load) {
    struct packed_file file = {.source = load_open(load, load->inputs.at)};
    bool read = file.source && tau_begin(&file.tau, load) && read_file(&file);
    load_close(load, file.source);
    vec_free(&file.duplicating);
    vec_free(&file.timers);
    return tau_end(&file.tau, read);
}

static bool sniff(const char *bytes, size_t size) {
    return size >= 6 && !memcmp(bytes, "\0P\0P\0K", 6);
}

const struct format TAU_PACKED = {
    .name = "tau-packed", .takes = TAKES_METRIC, .sniff = sniff, .read = read_packed};
