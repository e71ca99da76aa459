#include "view/input/typing.h"

#include "base/text.h"

void typing_start_search(struct controls *controls, struct request request) {
    (void)request;
    controls->typing = TYPING_SEARCH;
    text_box_set(&controls->line, controls->document->highlight.search.text);
}

void typing_start_note(struct controls *controls, struct request request) {
    (void)request;
    const struct document *document = controls->document;
    struct span span =
        span_exists(document->range) ? document->range : selection_span(&document->selection, document->shown);
    if (document->is_old || document->loading || document->followed || document->profile) {
        error_set(&controls->notice,
                  "Notes are for the timeline that was opened, once it has ended and is loaded");
        return;
    }
    controls->note_span =
        span_exists(span) && span_ns(span) ? span : document_focus(document, controls->timeline->viewport.span);
    text_box_set(&controls->line, "");
    vec_each (note, &document->notes)
        if (span_equal(note->span, controls->note_span)) text_box_set(&controls->line, note->text);
    controls->typing = TYPING_NOTE;
}

void typing_start_query(struct controls *controls, struct request request) {
    (void)request;
    if (controls->document->profile) {
        error_set(&controls->notice, "A profile has no details here; `laneview query` has its table of timers");
        return;
    }
    controls->typing = TYPING_QUERY;
    controls->pane->open = true;
    pane_choose_tab(controls->pane, PANE_QUERY);
}

void typing_run_query(struct controls *controls, struct request request) {
    (void)request;
    struct pane *pane = controls->pane;
    char_vec *sql = &controls->document->query.sql;
    const char *text = *pane->query.text ? dict_keep(&pane->query_texts, pane->query.text) : NULL;
    controls->typing = TYPING_NOTHING;
    controls->document->query.revision++;
    pane->subject = (struct pane_subject){PANE_QUERY};
    sql->count = pane->recalled = 0;
    if (text && vec_append(sql, text, strlen(text) + 1) &&
        !(pane->queries.count && vec_last(&pane->queries) == text))
        (void)vec_push(&pane->queries, text);
}

/* Backwards it passes over the one that is in the box already. */
void typing_recall_query(struct controls *controls, struct request request) {
    struct pane *pane = controls->pane;
    size_t count = pane->queries.count;
    if (request.direction < 0 && !pane->recalled && count > 1 &&
        !strcmp(vec_last(&pane->queries), pane->query.text))
        pane->recalled++;
    pane->recalled = (size_t)clamp64((int64_t)pane->recalled - request.direction, 0, (int64_t)count);
    if (count) text_box_set(&pane->query, pane->recalled ? pane->queries.at[count - pane->recalled] : "");
    controls->typing = TYPING_QUERY;
}

static void type_query(struct controls *controls, uint32_t key) {
    if (key == KEY_ENTER) typing_run_query(controls, (struct request){0});
    if (key == KEY_ESCAPE) controls->typing = TYPING_NOTHING;
    if (key == KEY_UP || key == KEY_DOWN)
        typing_recall_query(controls, (struct request){key == KEY_UP ? -1 : 1});
    if (text_box_edit(&controls->pane->query, key, TEXT_BOX_BYTES) &&
        strlen(controls->pane->query.text) + 4 >= TEXT_BOX_BYTES)
        error_set(&controls->notice,
                  "The box is full at 4 kB, and takes no more; `laneview query --sql-file` takes 1 MB");
}

static void type_search(struct controls *controls, uint32_t key) {
    struct document *document = controls->document;
    struct text_box *line = &controls->line;
    /* A line end that is pasted separates words. */
    text_box_edit(line, key == (KEY_PASTED | '\n') ? ' ' : key, SEARCH_BYTES);
    if (key == KEY_ESCAPE || key == KEY_ENTER) controls->typing = TYPING_NOTHING;
    if (document->shown && !document->profile &&
        (!strcmp(line->text, "SELECT ") || !strcmp(line->text, "WITH "))) {
        text_box_set(&controls->pane->query, line->text);
        text_box_set(line, "");
        typing_start_query(controls, (struct request){0});
    }
    if (key != KEY_ENTER) {
        if (key == KEY_ESCAPE) text_box_set(line, "");
        if (strcmp(line->text, document->highlight.search.text))
            document_highlight(document, line->text, NO_ID);
        return;
    }
    controls->chosen_by_key = true;
    pane_choose_tab(controls->pane, PANE_HITS);
    document->selection.type = SELECTED_NOTHING;
    controls->awaits_hits = *line->text && document_highlights(document);
    controls->calls->open &= !controls->awaits_hits;
}

/* A note replaces the one on its span, and one without text only takes that away. */
static enum action type_note(struct controls *controls, uint32_t key) {
    note_vec *notes = &controls->document->notes;
    struct note typed = {controls->note_span};
    size_t kept = 0;
    text_box_edit(&controls->line, key == (KEY_PASTED | '\n') ? ' ' : key, NOTE_BYTES);
    if (key == KEY_ESCAPE || key == KEY_ENTER) controls->typing = TYPING_NOTHING;
    if (key != KEY_ENTER) return ACTION_NONE;
    vec_each (note, notes)
        if (!span_equal(note->span, typed.span)) notes->at[kept++] = *note;
    notes->count = kept;
    controls->panel->listed = false;
    text_append(typed.text, sizeof typed.text, "%s", controls->line.text);
    return !*typed.text || vec_push(notes, typed) ? ACTION_KEEP : ACTION_NONE;
}

enum action typing_take(struct controls *controls, uint32_t key) {
    if ((key & ~(uint32_t)(KEY_SHIFT | KEY_PASTED)) >= KEY_LEFT) key &= ~(uint32_t)KEY_SHIFT;
    if (controls->typing == TYPING_NOTE) return type_note(controls, key);
    (controls->typing == TYPING_QUERY ? type_query : type_search)(controls, key);
    return ACTION_NONE;
}
