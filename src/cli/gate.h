/* gate.h - holds the last side of a comparison against the limit of --fail-above. It passes only what it could
 * measure: a run that crashed is shorter, and a function that was renamed takes no time under its old name. */
#ifndef LANEVIEW_CLI_GATE_H
#define LANEVIEW_CLI_GATE_H

#include "cli/sides.h"
#include "report/comparison.h"

/* Also gives the change of the elapsed time. What would be an obstacle is a warning where there is no limit. */
bool gate_judge(struct gate *gate, struct shift *elapsed, const struct sides *sides, struct error *error);

#endif
