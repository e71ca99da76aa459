#include "query/tables.h"

#include "base/text.h"

static bool index_name(struct name_index *index, const char *name, uint32_t id) {
    size_t known = index->ids.count;
    uint32_t *found = dict_value(&index->names, &index->ids, name, strlen(name));
    if (found) *found = index->ids.count > known ? id : NO_ID;
    index->inexact |= index->ids.count == known || !text_is_utf8(name);
    return found;
}

bool name_index_find(const struct name_index *index, const char *name, uint32_t *id) {
    uint32_t found = dict_find(&index->names, name, strlen(name));
    bool mended = index->inexact && strstr(name, "\uFFFD");
    *id = found == NO_ID || mended ? NO_ID : index->ids.at[found];
    return found != NO_ID || mended;
}

static int compare_kind_names(const void *a, const void *b, void *context) {
    const struct kind *kinds = context;
    return strcmp(kinds[*(const uint32_t *)a].name, kinds[*(const uint32_t *)b].name);
}

bool query_input_index(struct query_input *input) {
    const struct trace *trace = input->trace;
    if (input->indexed || !trace) return true;
    int64_t rows = 0;
    for (uint32_t id = 0; id < trace->lanes.count; rows += trace->lanes.at[id++].row_count)
        if (!index_name(&input->lanes, trace->lanes.at[id].title, id) || !vec_push(&input->first_rows, rows))
            return false;
    for (uint32_t id = 0; id < trace->kinds.count; id++)
        if (!index_name(&input->kinds, trace->kinds.at[id].name, id) || !vec_push(&input->kinds_by_name, id))
            return false;
    vec_sort_with(&input->kinds_by_name, compare_kind_names, trace->kinds.at);
    return input->indexed = true;
}

void query_input_free(struct query_input *input) {
    dict_free(&input->lanes.names);
    vec_free(&input->lanes.ids);
    dict_free(&input->kinds.names);
    vec_free(&input->kinds.ids);
    vec_free(&input->kinds_by_name);
    vec_free(&input->first_rows);
    vec_free(&input->segments);
}

FILE *pass_begin_text(struct table_pass *pass) {
    if (!pass->stream) pass->stream = open_memstream(&pass->text, &pass->text_size);
    if (pass->stream) rewind(pass->stream);
    return pass->stream;
}

struct value pass_end_text(struct table_pass *pass) {
    pass->failed |=
        !pass->stream || fputc('\0', pass->stream) == EOF || fflush(pass->stream) || ferror(pass->stream);
    return v_text(pass->failed ? NULL : pass->text);
}

void pass_free(struct table_pass *pass) {
    if (pass->stream) fclose(pass->stream);
    free(pass->text);
    vec_free(&pass->rows);
    vec_free(&pass->heap);
}
