#include "read/chrome/producers/merged.h"

#include "base/text.h"

/* Empty if there is none. */
static struct slice label_of(const struct chrome_process *process) {
    const char *end = *process->pid == '[' ? strstr(process->pid, "] ") : NULL;
    return (struct slice){process->pid, end ? (size_t)(end - process->pid) : 0};
}

int64_t merged_number(struct chrome *chrome, uint32_t thread, int64_t number) {
    struct slice label = label_of(&chrome->processes.at[chrome->threads.at[thread].process]);
    if (!label.size) return number;
    return (int64_t)(builder_name(chrome->builder, label.at, label.size) & INT32_MAX) << 32 | (uint32_t)number;
}

static int compare_labels(const void *a, const void *b) {
    return text_compare_natural(*(const char *const *)a, *(const char *const *)b);
}

/* Ranks are numbered in the order of their labels. */
void merged_end_file(struct chrome *chrome) {
    struct chrome_file *file = &vec_last(&chrome->files);
    struct dict known = {0};
    text_vec labels = {0};
    each_process_of_file(process, chrome) if (process->place && label_of(process).size)
        builder_check(chrome->builder, dict_add(&known, process->pid, label_of(process).size) != NO_ID);
    for (uint32_t id = 0; id < known.count; id++)
        builder_check(chrome->builder, vec_push(&labels, dict_key(&known, id)));
    vec_sort(&labels, compare_labels);
    file->ranks = max64((int64_t)labels.count, 1);
    each_process_of_file(process, chrome) {
        uint32_t id = labels.count > 1 ? dict_find(&known, process->pid, label_of(process).size) : NO_ID;
        process->rank =
            id == NO_ID ? file->rank
                        : (int64_t)FIRST_WHERE(i, 0, labels.count,
                                               text_compare_natural(labels.at[i], dict_key(&known, id)) >= 0);
    }
    vec_free(&labels);
    dict_free(&known);
}
