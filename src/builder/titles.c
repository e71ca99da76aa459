#include "builder/titles.h"

#include "base/short_name.h"
#include "base/text.h"

/* A name stands alone where the trace gave it and no other lane has it, or where there is one process. */
bool lanes_give_titles(struct trace *trace) {
    size_t processes = 0;
    vec_each (group, &trace->groups)
        processes += group->process;
    struct dict names = {0}, titles = {0};
    id_vec name_uses = {0}, title_uses = {0};
    bool given = true;
    for (size_t i = 0; given && i < trace->lanes.count; i++) {
        const char *name = trace->lanes.at[i].name;
        uint32_t *uses = dict_value(&names, &name_uses, name, strlen(name));
        if ((given = uses)) ++*uses;
    }
    for (size_t i = 0; given && i < trace->lanes.count; i++) {
        struct lane *lane = &trace->lanes.at[i];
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
    vec_free(&name_uses);
    vec_free(&title_uses);
    return given;
}

bool kind_abbreviate(struct kind *kind, struct about *about) {
    char short_name[SHORT_NAME_BYTES];
    return !shorten_name(kind->name, short_name) || (kind->short_name = about_keep(about, short_name));
}
