#include "builder/titles.h"

#include "base/short_name.h"
#include "base/sort.h"
#include "base/text.h"

/* By group as they are shown, and then by the start of their lives, or else the end. False when out of memory.
 */
static bool list_by_life(const struct trace *trace, timed_index_vec *order) {
    bool ok = vec_extend(order, trace->lanes.count);
    for (size_t i = 0; ok && i < order->count; i++)
        order->at[i].index = trace->lane_order.at[i];
    for (int key = 0; ok && key < 3; key++) {
        vec_each (entry, order) {
            const struct lane *lane = &trace->lanes.at[entry->index];
            entry->time_ns = (int64_t[]){lane->life.end_ns, lane->life.start_ns,
                                         (int64_t)trace->groups.at[lane->group].first}[key];
        }
        ok = sort_pairs(order->at, order->count);
    }
    return ok;
}

/* A name stands alone where the trace gave it and no other lane has it, or where there is one process. Equal
 * titles are numbered from the oldest lane on. */
bool lanes_give_titles(struct trace *trace) {
    size_t processes = 0;
    vec_each (group, &trace->groups)
        processes += group->process;
    struct dict names = {0}, titles = {0};
    id_vec name_uses = {0}, title_uses = {0};
    timed_index_vec order = {0};
    bool given = list_by_life(trace, &order);
    for (size_t i = 0; given && i < trace->lanes.count; i++) {
        const char *name = trace->lanes.at[i].name;
        uint32_t *uses = dict_value(&names, &name_uses, name, strlen(name));
        if ((given = uses)) ++*uses;
    }
    for (size_t i = 0; given && i < trace->lanes.count; i++) {
        struct lane *lane = &trace->lanes.at[order.at[i].index];
        const struct group *group = &trace->groups.at[lane->group];
        bool alone = processes < 2 || !group->process ||
                     (lane->named && name_uses.at[dict_find(&names, lane->name, strlen(lane->name))] == 1);
        char title[1024];
        snprintf(title, sizeof title, "%.400s%s%.600s", alone ? "" : group->name, alone ? "" : ", ",
                 lane->name);
        uint32_t *uses = dict_value(&titles, &title_uses, title, strlen(title));
        if (uses && ++*uses > 1) text_append(title, sizeof title, " #%u", *uses);
        given = uses && (lane->title = about_keep(&trace->about, title));
    }
    dict_free(&names);
    dict_free(&titles);
    vec_free(&order);
    vec_free(&name_uses);
    vec_free(&title_uses);
    return given;
}

bool kind_abbreviate(struct kind *kind, struct about *about) {
    char short_name[SHORT_NAME_BYTES];
    return !shorten_name(kind->name, short_name) || (kind->short_name = about_keep(about, short_name));
}
