#include "viewer/kept_view.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/slice.h"
#include "base/text.h"

#define HEAD "laneview view 1"
enum { MOST_BYTES = 1 << 20, LINE_BYTES = 600 };

void kept_view_find(struct kept_view *kept, const struct document *document) {
    *kept->path = '\0';
    kept->write_due = kept->unreadable = false;
    if (!(kept->read_due = document && !document->profile)) return;
    size_t length = strlen(document->name);
    while (length > 1 && document->name[length - 1] == '/')
        length--;
    size_t folder = length;
    while (folder && document->name[folder - 1] != '/')
        folder--;
    /* It is hidden, so that neither a folder nor a shell's * takes it for a trace. */
    snprintf(kept->path, sizeof kept->path, "%.*s.%.*s%s.view", (int)folder, document->name,
             (int)(length - folder), document->name + folder,
             document->source->steps.count > 1
                 ? label_printf("-step%lld", (long long)document->source->step).text
                 : "");
}

/* Returns an errno, or 0. */
static int read_text(const char *path, char_vec *text) {
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    ssize_t size =
        descriptor >= 0 && vec_reserve(text, MOST_BYTES) ? read(descriptor, text->at, MOST_BYTES) : -1;
    int fault = size < 0 ? errno : size == MOST_BYTES ? EFBIG : 0;
    text->count = size < 0 ? 0 : (size_t)size;
    if (descriptor >= 0) close(descriptor);
    return fault;
}

static void read_file(void *context) {
    struct kept_view *kept = context;
    kept->fault = read_text(kept->job_path, &kept->known);
}

/* By another window, or by hand. */
static bool has_changed(const struct kept_view *kept) {
    char_vec now = {0};
    bool changed =
        read_text(kept->job_path, &now) != ENOENT &&
        !slice_equal((struct slice){now.at, now.count}, (struct slice){kept->known.at, kept->known.count});
    vec_free(&now);
    return changed;
}

/* Not through output.h, whose one file may be a picture that is being saved. */
static void write_file(void *context) {
    struct kept_view *kept = context;
    char temporary[PATH_MAX + 32];
    if ((kept->fault = has_changed(kept) ? ESTALE : 0)) return;
    snprintf(temporary, sizeof temporary, "%s.%d", kept->job_path, getpid());
    FILE *file = fopen(temporary, "wxe");
    bool written = file && fwrite(kept->text.at, kept->text.count, 1, file);
    written = file && !fclose(file) && written && !rename(temporary, kept->job_path);
    kept->fault = written ? 0 : errno;
    if (file && !written) unlink(temporary);
    if (!written) return;
    vec_free(&kept->known);
    kept->known = kept->text;
    kept->text = (char_vec){0};
}

static bool add_line(char_vec *text, const char *word, const struct span *span, const char *rest) {
    char line[LINE_BYTES] = "";
    text_append(line, sizeof line, "%s", word);
    if (span) text_append(line, sizeof line, " %lld %lld", (long long)span->start_ns, (long long)span->end_ns);
    if (*rest) text_append(line, sizeof line, " "), text_copy_visible(line + strlen(line), NOTE_BYTES, rest);
    return vec_append(text, line, strlen(line)) && vec_push(text, '\n');
}

/* What tells this recording from a later one of the same name. */
static struct span size_of(const struct trace *trace) {
    return (struct span){trace->count, trace->extent_ns};
}

static bool describe(char_vec *text, const struct view *view) {
    const struct trace *trace = view->document.source;
    struct span size = size_of(trace);
    text->count = 0;
    bool ok = add_line(text, HEAD, NULL, "") && add_line(text, "trace", &size, "") &&
              add_line(text, "view", &view->timeline.viewport.span, "");
    for (size_t lane = 0; lane < trace->lanes.count; lane++)
        ok = ok && (!flag_at(&view->timeline.wishes.pinned, lane) ||
                    add_line(text, "pin", NULL, trace->lanes.at[lane].title));
    vec_each (note, &view->document.notes)
        ok = ok && add_line(text, "note", &note->span, note->text);
    return ok && text->count < MOST_BYTES;
}

static void pin(struct view *view, struct slice title) {
    const struct trace *trace = view->document.source;
    for (size_t lane = 0; lane < trace->lanes.count; lane++) {
        char own[NOTE_BYTES];
        text_copy_visible(own, sizeof own, trace->lanes.at[lane].title);
        if (slice_is(title, own)) flag_set(&view->timeline.wishes.pinned, lane);
    }
}

static struct slice take_word(struct slice *line) {
    size_t size = 0;
    while (size < line->size && line->at[size] != ' ' && line->at[size] != '\t')
        size++;
    struct slice word = {line->at, size};
    *line = slice_trim(slice_from(*line, size));
    return word;
}

/* False if it is not understood. The view is taken only if the user has not moved it, or chosen one with
 * options. */
static bool take_line(struct view *view, struct slice line, bool *same_trace) {
    struct viewport *viewport = &view->timeline.viewport;
    struct slice word = take_word(&line);
    struct note note;
    if (slice_is(word, "pin")) return pin(view, line), true;
    if (!slice_integer(take_word(&line), &note.span.start_ns) ||
        !slice_integer(take_word(&line), &note.span.end_ns))
        return false;
    if (slice_is(word, "trace"))
        return *same_trace = span_equal(note.span, size_of(view->document.source)), true;
    if (!span_exists(note.span) || note.span.start_ns < -MAX_TIME_NS || note.span.end_ns > 2 * MAX_TIME_NS)
        return false;
    if (slice_is(word, "view")) {
        if (*same_trace && viewport->following && !viewport->fitted && !viewport->home.start_ns &&
            !viewport->home.end_ns)
            viewport_show(viewport, note.span, true);
        return true;
    }
    snprintf(note.text, sizeof note.text, "%.*s", (int)line.size, line.at);
    vec_each (known, &view->document.notes)
        if (span_equal(known->span, note.span)) return slice_is(word, "note");
    return slice_is(word, "note") && line.size < sizeof note.text && vec_push(&view->document.notes, note);
}

static void restore(struct kept_view *kept, struct view *view) {
    struct slice rest = slice_without_mark((struct slice){kept->known.at, kept->known.count});
    bool same_trace = true, headed = false;
    int number = 0, first_fault = 0;
    while (rest.size && (headed || !first_fault)) {
        struct slice line = slice_trim(slice_take_field(&rest, "\n"));
        number++;
        if (line.size && !(headed ? take_line(view, line, &same_trace) : (headed = slice_is(line, HEAD))) &&
            !first_fault)
            first_fault = number;
    }
    view->panel.listed = false;
    if ((kept->unreadable = first_fault))
        error_set(&view->controls.notice, "%s: line %d is not understood, so %s left out", kept->path,
                  first_fault, headed ? "such lines are" : "the file is");
    else if (!same_trace)
        error_set(&view->controls.notice, "The notes in %s were made on another recording of this name",
                  kept->path);
}

void kept_view_save(struct kept_view *kept, struct view *view) {
    if (!(kept->write_due = *kept->path))
        error_set(&view->controls.notice,
                  "Only the view of one file or folder that has ended and is loaded can be kept");
    kept_view_poll(kept, view, 0);
}

bool kept_view_poll(struct kept_view *kept, struct view *view, int wait_ms) {
    struct error *notice = &view->controls.notice;
    bool ended = job_collect(&kept->job, wait_ms),
         current = !kept->read_due && !strcmp(kept->path, kept->job_path);
    if (ended && kept->writing && kept->fault == ESTALE)
        error_set(notice,
                  "Nothing was kept, since %s has changed. Press R to take in its notes, and then Ctrl+K",
                  kept->job_path);
    else if (ended && kept->writing)
        error_set(notice, "%s %s%s%s",
                  kept->fault ? "Cannot write" : "The view, pinned lanes and notes are kept in", kept->job_path,
                  kept->fault ? ": " : "", kept->fault ? strerror(kept->fault) : "");
    else if (ended && current && !kept->fault)
        restore(kept, view);
    else if (ended && current && (kept->unreadable = kept->fault != ENOENT))
        error_set(notice, "Cannot read %s: %s", kept->path, strerror(kept->fault));
    if (kept->job.started || !(kept->read_due || kept->write_due)) return ended;
    kept->writing = !kept->read_due;
    *(kept->writing ? &kept->write_due : &kept->read_due) = false;
    memcpy(kept->job_path, kept->path, sizeof kept->path);
    if (kept->writing && kept->unreadable)
        error_set(notice, "Nothing was kept, since %s could not be read whole. Mend or remove it, and press R",
                  kept->path);
    else if ((kept->writing && !describe(&kept->text, view)) ||
             !job_start(&kept->job, kept->writing ? write_file : read_file, kept,
                        view->document.questions.waker))
        error_set(notice, "There is no room for what %s holds", kept->path);
    return true;
}

void kept_view_free(struct kept_view *kept) {
    job_stop(&kept->job);
    vec_free(&kept->text);
    vec_free(&kept->known);
}
