#include "read/chrome/epochs.h"

#define SECOND_NS INT64_C(1000000000)
#define HOUR_NS (3600 * SECOND_NS)

/* Outliers lie FAR times the others' extent away, and are at most one to FEW of them. */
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
    epochs->at[epochs->count++] = (struct epoch){NO_TIME, near ? near->origin_ns : (int128)stamp_ns - spare_ns,
                                                 0, blank, .begins = NO_TIME};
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

static void note_begin(struct epoch *epoch, int64_t time_ns) {
    epoch->begins = span_union(epoch->begins, (struct span){time_ns, time_ns});
}

void epochs_note(struct epochs *epochs, struct thread_epochs *thread, int64_t time_ns, bool begins,
                 bool of_span) {
    struct epoch *epoch = &epochs->at[epochs->last];
    if (epoch->blank) return;
    thread->all |= epoch_bit(epochs->last);
    if (begins) note_begin(epoch, time_ns);
    if (!of_span) return;
    if (thread->last && epochs->at[thread->last - 1].span.start_ns > epoch->span.start_ns)
        epoch->returned_from |= epoch_bit(thread->last - 1U);
    thread->last = (uint8_t)(epochs->last + 1);
}

void epochs_join_numbered(struct epochs *epochs, size_t first, size_t second) {
    epochs->at[first].joined |= epoch_bit(second);
    epochs->at[second].joined |= epoch_bit(first);
}

/* A 0 in the midst of a file is a time that was lost, whatever it is paired with. So blank stamps count only
 * if the file opens with them. */
static size_t epoch_at(const struct epochs *epochs, int64_t time_ns) {
    size_t number = 0;
    while (number < epochs->count &&
           (!span_holds(epochs->at[number].span, time_ns) || (number && epochs->at[number].blank)))
        number++;
    return number;
}

void epochs_join(struct epochs *epochs, int64_t first_ns, int64_t second_ns) {
    size_t first = epoch_at(epochs, first_ns), second = epoch_at(epochs, second_ns);
    if (first < epochs->count && second < epochs->count) epochs_join_numbered(epochs, first, second);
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

void epochs_add(struct epochs *epochs, struct span span, struct span begins, int64_t count) {
    struct epoch *epoch = &epochs->at[epochs_sole(epochs) - epochs->at];
    epoch->span = span_union(epoch->span, span);
    epoch->count += count;
    epoch->begins = span_union(epoch->begins, begins);
}

static int64_t gap_ns(struct span a, struct span b) {
    return max64(a.start_ns - b.end_ns, b.start_ns - a.end_ns);
}

enum reach { IN_PROPORTION, THROUGH_JOINS, EVERYWHERE };

static void widen(const struct epochs *epochs, struct epoch *kept, enum reach reach) {
    epoch_set joined = 0;
    for (size_t round = 0; round <= epochs->count; round++) {
        for (const struct epoch *epoch = epochs->at; epoch < epochs->at + epochs->count; epoch++) {
            int64_t gap = gap_ns(kept->span, epoch->span);
            bool near = reach == EVERYWHERE || gap <= (epoch->blank ? SECOND_NS : HOUR_NS) ||
                        (reach == IN_PROPORTION && gap / FAR <= span_ns(kept->span)) ||
                        (reach == THROUGH_JOINS && joined & epoch_bit((size_t)(epoch - epochs->at)));
            if (epoch->origin_ns != kept->origin_ns || !near) continue;
            kept->span = span_union(kept->span, epoch->span);
            joined |= epoch->joined;
        }
    }
}

/* Widens `kept` by the epochs on its clock that are near or joined to it, or by all of those. A long gap that
 * is bridged makes nothing else near. Returns how many stamps are left out. */
static int64_t gather(const struct epochs *epochs, struct epoch *kept, bool all) {
    widen(epochs, kept, all ? EVERYWHERE : IN_PROPORTION);
    widen(epochs, kept, THROUGH_JOINS);
    int64_t outliers = kept->count = 0;
    for (const struct epoch *epoch = epochs->at; epoch < epochs->at + epochs->count; epoch++)
        *(gap_ns(kept->span, epoch->span) > 0 ? &outliers : &kept->count) += epoch->count;
    return outliers;
}

struct epoch epochs_majority(const struct epochs *epochs, bool trusted, int64_t *outliers) {
    const struct epoch *most = largest(epochs, NULL);
    struct epoch kept = most ? *most : (struct epoch){.span = NO_TIME};
    *outliers = gather(epochs, &kept, trusted);
    int64_t timed = *outliers;
    for (const struct epoch *epoch = epochs->at; epoch < epochs->at + epochs->count; epoch++)
        if ((epoch->blank || epoch->origin_ns != kept.origin_ns) && gap_ns(kept.span, epoch->span) > 0)
            timed -= epoch->count;
    if (timed > kept.count / FEW) *outliers = gather(epochs, &kept, true);
    return kept;
}
