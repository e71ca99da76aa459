#include "view/document/change.h"

#include "analysis/causes/wording.h"
#include "analysis/simulation/simulated_trace.h"
#include "base/text.h"

#define TELL_CHANGE(forecast, ...)                                                                             \
    (text_append((forecast)->text, sizeof(forecast)->text, *(forecast)->text ? " and " : "with "),             \
     text_append((forecast)->text, sizeof(forecast)->text, __VA_ARGS__))

static bool make_edit(struct edit *edit, struct forecast *forecast, struct change change,
                      const struct diagnosis *diagnosis) {
    const struct trace *trace = diagnosis->trace;
    if (!edit_start(edit, &diagnosis->slices.whole->graph) ||
        (change.factor > 0 && !edit_speed_up_kind(edit, change.kind, 1 / change.factor)))
        return false;
    if (change.factor > 0)
        TELL_CHANGE(forecast, "%.120s %g times as fast", kind_label(trace, change.kind), change.factor);
    if ((forecast->lacks_cause = change.cause > diagnosis->causes.count)) {
        TELL_CHANGE(forecast, "no fix, since there is no cause %zu", change.cause);
    } else if (change.cause) {
        const struct cause *cause = &diagnosis->causes.at[change.cause - 1];
        TELL_CHANGE(forecast, "fix %zu (%s)", change.cause, cause->remedy.text);
        if (!fix_apply(&cause->fix, &diagnosis->slices.whole->naming, edit)) return false;
    }
    if ((edit->cores = change.cores))
        TELL_CHANGE(forecast, "%s core%s", format_count(change.cores).text, plural(change.cores));
    return true;
}

bool change_simulate(struct forecast *forecast, struct change change, const struct diagnosis *diagnosis,
                     const atomic_bool *cancel) {
    const struct graph *graph = &diagnosis->slices.whole->graph;
    struct edit edit = {NULL};
    struct gain gain = {0};
    struct predictor predictor = {graph, cancel};
    bool ok = make_edit(&edit, forecast, change, diagnosis) && predict_gain(&predictor, &edit, &gain) &&
              predict_range(&predictor, &edit, &gain) &&
              (forecast->trace = simulated_trace(&edit, sum64(span_ns(graph->range), -gain.ns), forecast->text,
                                                 NULL, cancel));
    text_append(forecast->text, sizeof forecast->text, ": %s %s.", format_rounded(llabs(gain.ns)).text,
                gain.ns < 0 ? "later" : "sooner");
    if (ok) gain_tell_range(gain, graph->trace, forecast->text, sizeof forecast->text);
    edit_free(&edit);
    return ok;
}
