#include "builder/pairer.h"
#include "builder/batch.h"

static void fail(const struct pairer *pairer) {
    if (pairer->batch)
        pairer->batch->failed = true;
    else
        builder_check(pairer->builder, false);
}

void pairer_begin(struct pairer *pairer, int64_t time_ns, uint32_t kind, int64_t detail) {
    if (!vec_push(&pairer->open, (struct pairer_span){time_ns, time_ns, detail, kind, ORIGIN_PAIRED}))
        fail(pairer);
}

void pairer_add(const struct pairer *pairer, struct pairer_span span) {
    int64_t record[MAX_FIELDS] = {
        span.start_ns, span.end_ns - span.start_ns, span.kind, span.origin, span.detail, span.line};
    enum { FIELDS = FIELD_EXTRA + 2 };
    if (!pairer->batch) builder_add(pairer->builder, pairer->lane, record);
    int64_t *room = pairer->batch && pairer->lane != NO_ID && span.kind != NO_ID
                        ? batch_record(pairer->batch, pairer->lane, FIELDS)
                        : NULL;
    if (room) memcpy(room, record, FIELDS * sizeof *record);
}

static void flush(struct pairer *pairer) {
    while (pairer->twins.count)
        pairer_add(pairer, pairer->twins.at[--pairer->twins.count]);
}

static void close_span(struct pairer *pairer, size_t index, int64_t time_ns) {
    struct pairer_span span = pairer->open.at[index];
    span.end_ns = max64(time_ns, span.start_ns);
    memmove(pairer->open.at + index, pairer->open.at + index + 1, (--pairer->open.count - index) * sizeof span);
    /* A span of no length may come between the ends of two twins. */
    if (pairer->twins.count && span.start_ns == span.end_ns && pairer->twins.at[0].end_ns == span.end_ns &&
        pairer->twins.at[0].start_ns < span.end_ns) {
        pairer_add(pairer, span);
        return;
    }
    if (pairer->twins.count &&
        (pairer->twins.at[0].start_ns != span.start_ns || pairer->twins.at[0].end_ns != span.end_ns))
        flush(pairer);
    if (!vec_push(&pairer->twins, span)) fail(pairer);
}

struct pairer_span *pairer_find(const struct pairer *pairer, uint32_t kind) {
    /* Spans further out than a lane has rows are not searched, which keeps stray ends cheap. */
    for (size_t i = pairer->open.count, left = MAX_ROWS; i-- > 0 && left--;)
        if (kind == NO_ID || pairer->open.at[i].kind == kind) return &pairer->open.at[i];
    return NULL;
}

void pairer_end(struct pairer *pairer, int64_t time_ns, uint32_t kind) {
    const struct pairer_span *span = pairer_find(pairer, kind);
    if (span)
        close_span(pairer, (size_t)(span - pairer->open.at), time_ns);
    else
        pairer->stray_ends++;
}

void pairer_show(struct pairer *pairer, int64_t time_ns, const uint32_t *kinds, size_t count) {
    size_t kept = 0;
    while (kept < min_size(count, pairer->open.count) && pairer->open.at[kept].kind == kinds[kept])
        kept++;
    while (pairer->open.count > kept)
        close_span(pairer, pairer->open.count - 1, time_ns);
    for (; kept < count; kept++)
        pairer_begin(pairer, time_ns, kinds[kept], 0);
}

void pairer_finish(struct pairer *pairer, int64_t time_ns) {
    for (; pairer->open.count; pairer->unclosed++) {
        vec_last(&pairer->open).origin = ORIGIN_UNFINISHED;
        close_span(pairer, pairer->open.count - 1, time_ns);
    }
    flush(pairer);
    vec_free(&pairer->open);
    vec_free(&pairer->twins);
}
