#include "read/chrome/order.h"

struct sorted_id {
    int64_t group, order;
    const char *id, *name;
    size_t index; /* of a process or a lane */
};
typedef VEC(struct sorted_id) sorted_id_vec;

static int compare_places(const struct sorted_id *first, const struct sorted_id *second) {
    return first->group != second->group ? compare64(first->group, second->group)
                                         : compare64(first->order, second->order);
}

static int compare_entries(const void *a, const void *b) {
    const struct sorted_id *first = a, *second = b;
    int order = compare_places(first, second);
    if (!order) order = strverscmp(first->id, second->id);
    if (!order) order = strverscmp(first->name, second->name);
    return order ? order : compare64((int64_t)first->index, (int64_t)second->index);
}

void chrome_number_processes(struct chrome *chrome) {
    sorted_id_vec entries = {0};
    bool has_text = false;
    each_process_of_file(process, chrome) {
        has_text |= !slice_integer(slice_of(process->pid), &(int64_t){0});
        builder_check(chrome->builder,
                      vec_push(&entries, (struct sorted_id){0, 0, process->pid, "",
                                                            (size_t)(process - chrome->processes.at)}));
    }
    if (has_text) vec_sort(&entries, compare_entries);
    for (size_t i = 0; has_text && i < entries.count; i++) {
        chrome->processes.at[entries.at[i].index].by_id = (uint32_t)(chrome->first.process + i);
        chrome_label_process(chrome, (uint32_t)entries.at[i].index);
    }
    vec_free(&entries);
}

static void add_lane(struct chrome *chrome, sorted_id_vec *entries, const struct chrome_thread *thread,
                     uint32_t id) {
    const struct lane *lane = id == NO_ID ? NULL : &chrome->builder->trace->lanes.at[id];
    if (lane)
        builder_check(chrome->builder,
                      vec_push(entries, (struct sorted_id){lane->group, lane->order, thread->tid,
                                                           id == thread->lane ? lane->name : "~", id}));
}

void chrome_order_lanes(struct chrome *chrome) {
    sorted_id_vec entries = {0};
    bool has_ties = false;
    each_thread_of_file(thread, chrome) {
        if (!thread->further_row) add_lane(chrome, &entries, thread, thread->lane);
        add_lane(chrome, &entries, thread, thread->notes - 1);
    }
    vec_sort(&entries, compare_entries);
    for (size_t i = 1; i < entries.count; i++)
        has_ties |= !compare_places(&entries.at[i - 1], &entries.at[i]);
    for (size_t i = 0; has_ties && i < entries.count; i++)
        chrome->builder->trace->lanes.at[entries.at[i].index].order = (int64_t)i;
    vec_free(&entries);
}
