#include "read/chrome/epochs.h"

#define SECOND_NS INT64_C(1000000000)
#define HOUR_NS (3600 * SECOND_NS)

/* Strays lie FAR times the others' extent away, and are at most one to FEW of them. */
enum { FAR = 1000, FEW = 4 };

static bool fits(int128 time_ns) {
    return time_ns >= -MAX_TIME_NS && time_ns <= MAX_TIME_NS;
}

static bool holds(const struct epoch *epoch, int64_t stamp_ns, bool blank) {
    int128 time_ns = stamp_ns - epoch->origin_ns;
    return epoch->blank == blank && time_ns >= epoch->span.start_ns - HOUR_NS &&
           time_ns <= epoch->span.end_ns + HOUR_NS && fits(time_ns);
}

/* The most populous that could hold the stamp, or NULL. */
static const struct epoch *largest(const struct epochs *epochs, const int64_t *stamp_ns) {
    const struct epoch *best = NULL;
    for (const struct epoch *epoch = epochs->at; epoch < epochs->at + epochs->count; epoch++)
        if ((!stamp_ns || fits(*stamp_ns - epoch->origin_ns)) &&
            (!best || (best->blank != epoch->blank ? best->blank : epoch->count > best->count)))
            best = epoch;
    return best;
}

static bool find(struct epochs *epochs, int64_t stamp_ns, bool blank) {
    for (epochs->last = 0; epochs->last < epochs->count; epochs->last++)
        if (holds(&epochs->at[epochs->last], stamp_ns, blank)) return true;
    const struct epoch *near = largest(epochs, &stamp_ns);
    if (epochs->count == MOST_EPOCHS) {
        epochs->last = near ? (size_t)(near - epochs->at) : 0;
        return near;
    }
    int64_t spare_ns =
        epochs->count ? -MAX_TIME_NS / 2 - (int64_t)epochs->count * (MAX_TIME_NS / 4 / MOST_EPOCHS) : 0;
    epochs->at[epochs->count++] =
        (struct epoch){NO_TIME, near ? near->origin_ns : (int128)stamp_ns - spare_ns, 0, blank};
    return true;
}

bool epochs_place(struct epochs *epochs, int64_t stamp_ns, int64_t duration_ns, int64_t *time_ns) {
    bool blank = !stamp_ns && !duration_ns;
    if (!(epochs->count && holds(&epochs->at[epochs->last], stamp_ns, blank)) && !find(epochs, stamp_ns, blank))
        return false;
    struct epoch *epoch = &epochs->at[epochs->last];
    *time_ns = (int64_t)(stamp_ns - epoch->origin_ns);
    epoch->span = span_union(epoch->span, (struct span){*time_ns, *time_ns + duration_ns});
    epoch->count++;
    return true;
}

const struct epoch *epochs_sole(const struct epochs *epochs) {
    const struct epoch *sole = NULL;
    for (const struct epoch *epoch = epochs->at; epoch < epochs->at + epochs->count; epoch++) {
        if (sole && !epoch->blank) return NULL;
        if (!epoch->blank) sole = epoch;
    }
    return sole;
}

struct span epoch_reach(const struct epoch *epoch) {
    return span_clip((struct span){epoch->span.start_ns - HOUR_NS, epoch->span.end_ns + HOUR_NS},
                     (struct span){-MAX_TIME_NS, MAX_TIME_NS});
}

void epochs_add(struct epochs *epochs, struct span span, int64_t count) {
    struct epoch *epoch = &epochs->at[epochs_sole(epochs) - epochs->at];
    epoch->span = span_union(epoch->span, span);
    epoch->count += count;
}

static int64_t gap_ns(struct span a, struct span b) {
    return max64(a.start_ns - b.end_ns, b.start_ns - a.end_ns);
}

/* Widens `kept` by the epochs on its clock that are near, or by all of those. Returns how many stamps are left
 * out. */
static int64_t gather(const struct epochs *epochs, struct epoch *kept, bool all) {
    for (size_t round = 0; round < epochs->count; round++) {
        for (const struct epoch *epoch = epochs->at; epoch < epochs->at + epochs->count; epoch++) {
            int64_t gap = gap_ns(kept->span, epoch->span);
            bool near = gap <= (epoch->blank ? SECOND_NS : HOUR_NS) || gap / FAR <= span_ns(kept->span);
            if (epoch->origin_ns == kept->origin_ns && (all || near))
                kept->span = span_union(kept->span, epoch->span);
        }
    }
    int64_t strays = kept->count = 0;
    for (const struct epoch *epoch = epochs->at; epoch < epochs->at + epochs->count; epoch++)
        *(gap_ns(kept->span, epoch->span) > 0 ? &strays : &kept->count) += epoch->count;
    return strays;
}

struct epoch epochs_majority(const struct epochs *epochs, bool trusted, int64_t *strays) {
    const struct epoch *most = largest(epochs, NULL);
    struct epoch kept = most ? *most : (struct epoch){.span = NO_TIME};
    *strays = gather(epochs, &kept, trusted);
    int64_t timed = *strays;
    for (const struct epoch *epoch = epochs->at; epoch < epochs->at + epochs->count; epoch++)
        if ((epoch->blank || epoch->origin_ns != kept.origin_ns) && gap_ns(kept.span, epoch->span) > 0)
            timed -= epoch->count;
    if (timed > kept.count / FEW) *strays = gather(epochs, &kept, true);
    return kept;
}
