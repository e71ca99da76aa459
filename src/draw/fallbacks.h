/* fallbacks.h - the system's fonts for characters that ours lacks, such as Chinese ones. */
#ifndef LANEVIEW_DRAW_FALLBACKS_H
#define LANEVIEW_DRAW_FALLBACKS_H

#include "base/core.h"

enum { MOST_FALLBACKS = 8 };

/* Zero it to begin. The fonts are looked for when the first is needed. */
struct fallbacks {
    void *sorted; /* fontconfig's set */
    size_t count;
    struct fallback {
        const char *family, *path;
        int index; /* within the file */
        const void *pattern;
    } fonts[MOST_FALLBACKS];
};

/* Which of `fonts` has the character; -1 if ours does, or none. */
int fallback_for(struct fallbacks *fallbacks, uint32_t character);
void fallbacks_free(struct fallbacks *fallbacks);

#endif
