#include "draw/fallbacks.h"

#include <fontconfig/fontconfig.h>

#include "draw/list.h"

enum { FIRST_DOUBTFUL = 0x250 }; /* every font of ours has the Latin letters before it */

static FcFontSet *sort_fonts(void) {
    FcPattern *wanted = FcNameParse((const FcChar8 *)FONT_FAMILY ",sans-serif");
    if (!wanted) return NULL;
    FcConfigSubstitute(NULL, wanted, FcMatchPattern);
    FcDefaultSubstitute(wanted);
    FcResult result;
    FcFontSet *sorted = FcFontSort(NULL, wanted, FcTrue, NULL, &result);
    FcPatternDestroy(wanted);
    return sorted;
}

/* Coloured fonts are left out, since glyphs are drawn in one colour. */
static bool has(const FcPattern *font, uint32_t character) {
    FcCharSet *characters;
    FcBool coloured = FcFalse;
    FcPatternGetBool(font, FC_COLOR, 0, &coloured);
    return !coloured && FcPatternGetCharSet(font, FC_CHARSET, 0, &characters) == FcResultMatch &&
           FcCharSetHasChar(characters, character);
}

static int adopt(struct fallbacks *fallbacks, const FcPattern *font) {
    for (size_t i = 0; i < fallbacks->count; i++)
        if (fallbacks->fonts[i].pattern == font) return (int)i;
    FcChar8 *family, *path;
    int index = 0;
    FcPatternGetInteger(font, FC_INDEX, 0, &index);
    if (fallbacks->count == MOST_FALLBACKS ||
        FcPatternGetString(font, FC_FAMILY, 0, &family) != FcResultMatch ||
        FcPatternGetString(font, FC_FILE, 0, &path) != FcResultMatch)
        return -1;
    fallbacks->fonts[fallbacks->count] =
        (struct fallback){(const char *)family, (const char *)path, index, font};
    return (int)fallbacks->count++;
}

int fallback_for(struct fallbacks *fallbacks, uint32_t character) {
    bool punctuation =
        character >= 0x2000 && character < 0x2300; /* with arrows and signs, which ours has too */
    if (character < FIRST_DOUBTFUL || punctuation) return -1;
    if (!fallbacks->sorted) fallbacks->sorted = sort_fonts();
    const FcFontSet *sorted = fallbacks->sorted;
    for (int i = 0; sorted && i < sorted->nfont; i++)
        if (has(sorted->fonts[i], character)) return i ? adopt(fallbacks, sorted->fonts[i]) : -1;
    return -1;
}

void fallbacks_free(struct fallbacks *fallbacks) {
    if (fallbacks->sorted) FcFontSetDestroy(fallbacks->sorted);
    *fallbacks = (struct fallbacks){NULL};
}
