/* producers.h - what the programs that write Chrome JSON mean by it. Each has a file here, with a function that
 * is called at the end of every file. It recognises its own traces, and leaves others as they are. What a name
 * or a row means is data: see assets/meanings.tsv and assets/rows.tsv. */
#ifndef LANEVIEW_READ_CHROME_PRODUCERS_PRODUCERS_H
#define LANEVIEW_READ_CHROME_PRODUCERS_PRODUCERS_H

#include "read/chrome/state.h"

void producers_end_file(struct chrome *chrome);

void clang_end_file(struct chrome *chrome);
void devtools_end_file(struct chrome *chrome);
void go_end_file(struct chrome *chrome);
void rows_end_file(struct chrome *chrome);
void tensorflow_end_file(struct chrome *chrome);
void uftrace_end_file(struct chrome *chrome);
void viztracer_end_file(struct chrome *chrome);

/* Keeps a part of one of DevTools' sampled profiles. False if the event is none. */
bool devtools_note(struct chrome *chrome, uint32_t thread, const struct chrome_event *event, int64_t time_ns);

#endif
