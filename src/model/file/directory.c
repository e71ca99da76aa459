/* directory.c - the order of a file's directory, whether one process reads or writes it or a crew writes it in
 * pieces. */
#include "model/file/parts.h"
#include "store/texts.h"

static void code_heading(struct codec *codec, struct about *about) {
    code_dict(codec, &about->names->dict);
    code_text(codec, &about->format);
    code_text(codec, &about->title);
    code_texts(codec, &about->warnings);
    code_texts(codec, &about->notes);
    CODE_FLAG(codec, about->incomplete);
}

void code_directory(struct filing *filing, struct about *about, struct profile **profile) {
    struct codec *codec = &filing->codec;
    codec_begin_section(codec);
    if (about) code_heading(codec, about);
    if (about && code_number(codec, *profile != NULL, 0, 1)) {
        codec->short_of_memory |= !*profile && !(*profile = profile_create());
        if (*profile) code_profile(codec, *profile);
        return;
    }
    if (about) code_dict(codec, &about->names->members->shapes);
    code_args(filing, filing->trace->about.names->members);
    codec_begin_section(codec);
    if (filing->whole) code_description(filing);
    codec_begin_section(codec);
    code_rows(filing);
    if (!codec_failed(codec)) code_events(filing);
}
