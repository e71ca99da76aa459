/* profile_chart.h - a profile as stacked bars. A profile has no timeline, so the chart is for the eye alone: no
 * analysis or report takes it for one. */
#ifndef LANEVIEW_VIEW_FIGURES_PROFILE_CHART_H
#define LANEVIEW_VIEW_FIGURES_PROFILE_CHART_H

#include "model/recording.h"

/* If the recording is a profile, gives it its chart as its trace. Lane i has the bar of thread i, stacked by
 * timer: the largest over all threads first. Not once the profile is shared; false when out of memory. */
bool recording_add_chart(struct recording *recording);

#endif
