#include "read/database/nsys.h"

#include <inttypes.h>

#include "base/text.h"
#include "read/meanings.h"

struct slice nsys_string(struct nsys *nsys, int64_t string) {
    return database_look_up(nsys->database, &nsys->strings, "StringIds", "value", "id", string);
}

/* As in cudaMemcpy_v3020. */
static struct slice without_version(struct slice name) {
    size_t digits = 0;
    while (digits < name.size && is_digit(name.at[name.size - 1 - digits]))
        digits++;
    if (digits >= 4 && name.size > digits + 2 && slice_starts(slice_from(name, name.size - digits - 2), "_v"))
        name.size -= digits + 2;
    return name;
}

uint32_t nsys_named(struct nsys *nsys, int64_t string, enum name_use use) {
    static const struct meaning MEANINGS[] = {[USE_SYSTEM_CALL] = {CLASS_WORK, PART_WRAPPER, SOURCE_FORMAT},
                                              [USE_OVERHEAD] = {CLASS_OVERHEAD, PART_TRACER, SOURCE_FORMAT}};
    struct recent_string *recent = &nsys->recent[((uint64_t)string * 8 + use) % COUNT_OF(nsys->recent)];
    if (recent->id && recent->string == string) return recent->id - 1;
    uint32_t *id = dict_value(&nsys->named_ids, &nsys->named, ((int64_t[2]){string, use}), sizeof(int64_t[2]));
    if (!builder_check(nsys->builder, id)) return NO_ID;
    if (*id) return (*recent = (struct recent_string){string, *id}).id - 1;
    struct label missing = label_printf("string %" PRId64, string);
    struct slice name = nsys_string(nsys, string);
    nsys->nameless += !name.at;
    if (!name.at) name = slice_of(missing.text);
    if (use == USE_TEXT) return (*id = builder_name(nsys->builder, name.at, name.size) + 1) - 1;
    if (use == USE_CALL) name = without_version(name);
    struct meaning meaning = meaning_of_name(name);
    return (*id = builder_kind(nsys->builder, name.at, name.size,
                               meaning.source == SOURCE_DEFAULT ? MEANINGS[use] : meaning) +
                  1) -
           1;
}

uint32_t nsys_add_host(struct nsys *nsys, int64_t global_tid, struct span span, uint32_t kind, int64_t *record,
                       int64_t number) {
    uint32_t process = nsys_process(nsys, global_tid),
             lane = run_thread(nsys->run, process, nsys_tid(global_tid));
    record[FIELD_START] = span.start_ns;
    record[FIELD_DURATION] = span_ns(span);
    record[FIELD_KIND] = kind;
    run_add_host(nsys->run, process, lane, record, number);
    return lane;
}
