#include "analysis/causes/causes.h"

#include "analysis/causes/examination.h"

const char *const CAUSE_NAMES[CAUSE_TYPES] = {"imbalance", "serial",   "lock",   "sleep",
                                              "io",        "transfer", "host",   "granularity",
                                              "runtime",   "gap",      "startup"};

bool diagnosis_compute(struct diagnosis *diagnosis, const struct trace *trace, const struct totals *totals,
                       struct slice_options options) {
    *diagnosis = (struct diagnosis){trace,           totals->range,      totals->range, .functions = {trace},
                                    .poller = NO_ID, .slow_group = NO_ID};
    struct examination examination = {diagnosis, totals};
    bool ok = slices_plan(&diagnosis->slices, trace, totals, options) && examination_survey(&examination) &&
              examination_gather(&examination) && examination_simulate(&examination) &&
              examination_conclude(&examination);
    dict_free(&examination.candidate_ids);
    dict_free(&examination.lane_ids);
    vec_free(&examination.candidates);
    vec_free(&examination.lanes);
    vec_free(&examination.gains);
    return ok;
}

void diagnosis_free(struct diagnosis *diagnosis) {
    vec_each (cause, &diagnosis->causes) {
        vec_free(&cause->lanes);
        vec_free(&cause->lines.times);
    }
    vec_free(&diagnosis->causes);
    vec_free(&diagnosis->hot_spots);
    vec_free(&diagnosis->shares);
    findings_free(&diagnosis->findings);
    slices_free(&diagnosis->slices);
    functions_free(&diagnosis->functions);
}
