/* chooser.h - the choice of a trace to open: recent ones, and the entries of the folder that is typed. It reads
 * no disk. Its owner lists the folder, on whichever machine the traces are. */
#ifndef LANEVIEW_VIEW_PANELS_CHOOSER_H
#define LANEVIEW_VIEW_PANELS_CHOOSER_H

#include "view/common/text_box.h"

struct choice {
    enum { CHOICE_RECENT, CHOICE_RUN /* the folder as one input */, CHOICE_ENTRY } type;
    const char *name;
};

/* A zeroed one has nothing. */
struct chooser {
    char folder[TEXT_BOX_BYTES]; /* as typed, up to its last slash */
    bool listed;                 /* these four are of that folder: */
    char place[TEXT_BOX_BYTES];  /* its whole path */
    char_vec entries, recent;    /* names with their NULs; a folder's ends in a slash */
    int fault;                   /* an errno */
    VEC(struct choice) rows;     /* empty them to have them made anew */
    char filter[TEXT_BOX_BYTES]; /* what was typed when they were */
    char chosen[TEXT_BOX_BYTES];
};

void chooser_free(struct chooser *chooser);
/* Brings the folder and the rows up to date with what is typed. */
void chooser_list(struct chooser *chooser, const char *typed);
/* Goes into that row's folder; or is true, and has set `chosen`. Without such a row, what is typed is chosen.
 */
bool chooser_take(struct chooser *chooser, size_t row, struct text_box *typed);

#endif
