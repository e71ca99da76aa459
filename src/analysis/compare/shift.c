/* The interval is that of Mann and Whitney's test, which one slow outlier does not widen. Below about four runs
 * a side that test cannot reach 95%, and Welch's is used. */
#include "analysis/compare/shift.h"

#include <math.h>

#include "analysis/totals/spread.h"

#define NORMAL_975 1.96

static int compare_times(const void *a, const void *b) {
    return compare64(*(const int64_t *)a, *(const int64_t *)b);
}

static int64_t median_of(int64_vec *values) {
    vec_sort(values, compare_times);
    return (int64_t)(((int128)values->at[(values->count - 1) / 2] + values->at[values->count / 2]) / 2);
}

static bool bound_by_ranks(struct shift *shift, const int64_vec *old, const int64_vec *new, size_t outside) {
    size_t count = old->count * new->count;
    int64_t *differences = allocate(count, sizeof *differences);
    if (!differences) return false;
    for (size_t i = 0; i < count; i++)
        differences[i] = new->at[i / old->count] - old->at[i % old->count];
    qsort(differences, count, sizeof *differences, compare_times);
    shift->low_ns = min64(shift->low_ns, differences[outside]);
    shift->high_ns = max64(shift->high_ns, differences[count - 1 - outside]);
    free(differences);
    return true;
}

static void bound_by_variances(struct shift *shift, const int64_vec *old, const int64_vec *new) {
    static const double STUDENT_975[] = {12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228};
    struct spread sides[2] = {{0}, {0}};
    double errors[2], freedom = 0;
    vec_each (value, old)
        spread_add(&sides[0], (double)*value);
    vec_each (value, new)
        spread_add(&sides[1], (double)*value);
    for (size_t i = 0; i < 2; i++) {
        /* A lone run is taken to be as noisy as those of the other side. */
        const struct spread *known = &sides[sides[i].count > 1 ? i : !i];
        errors[i] = pow(spread_deviation(known), 2) / (double)sides[i].count;
        freedom += pow(errors[i], 2) / (double)(known->count - 1);
    }
    double error = errors[0] + errors[1], most = (double)(old->count + new->count - 2);
    size_t degrees = error > 0 ? (size_t)fmax(1, fmin(error * error / freedom, most)) : 1;
    double reach_ns = STUDENT_975[min_size(degrees, COUNT_OF(STUDENT_975)) - 1] * sqrt(error),
           middle_ns = sides[1].mean - sides[0].mean;
    shift->low_ns = min64(shift->low_ns, (int64_t)fmax(middle_ns - reach_ns, -0x1p62));
    shift->high_ns = max64(shift->high_ns, (int64_t)fmin(middle_ns + reach_ns, 0x1p62));
}

bool shift_estimate(struct shift *shift, int64_vec *old, int64_vec *new) {
    *shift = (struct shift){median_of(old), median_of(new), .bounded = old->count + new->count > 2};
    shift->low_ns = shift->high_ns = shift_change_ns(shift);
    double pairs = (double)old->count * (double)new->count,
           outside = pairs / 2 - NORMAL_975 *sqrt(pairs * (double)(old->count + new->count + 1) / 12) - 0.5;
    if ((shift->noise_known = outside >= 0)) return bound_by_ranks(shift, old, new, (size_t)outside);
    if (shift->bounded) bound_by_variances(shift, old, new);
    return true;
}
