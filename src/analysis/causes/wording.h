/* wording.h - a diagnosis and a gain in words. Each of these appends to the text. */
#ifndef LANEVIEW_ANALYSIS_CAUSES_WORDING_H
#define LANEVIEW_ANALYSIS_CAUSES_WORDING_H

#include "analysis/causes/causes.h"

/* 41%, or 4.1% */
struct label format_share(double share);
/* update_table (table.c:212) */
void subject_tell(struct subject subject, char *text, size_t size);
/* Its range if that is wide, and the missing fact if that decides it. */
void gain_tell_range(struct gain gain, const struct trace *trace, char *text, size_t size);

/* How well the run uses its cores, threads or devices. */
void diagnosis_tell_use(const struct diagnosis *diagnosis, char *text, size_t size);
/* Why there is no cause, or what the causes leave unexplained; perhaps nothing. */
void diagnosis_tell_doubt(const struct diagnosis *diagnosis, char *text, size_t size);
/* What makes up the path. */
void diagnosis_tell_path(const struct diagnosis *diagnosis, char *text, size_t size);

#endif
