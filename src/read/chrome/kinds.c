#include "read/chrome/kinds.h"

static struct meaning meaning_of(struct chrome *chrome, struct slice name, struct slice categories) {
    uint32_t id = builder_name(chrome->builder, name.at, min_size(name.size, MAX_NAME_BYTES));
    if (id < chrome->meanings.count && chrome->meanings.at[id].given) return chrome->meanings.at[id].meaning;
    struct meaning meaning = meaning_within(categories, name);
    if (meaning.source == SOURCE_DEFAULT) meaning = meaning_of_name(name);
    /* An export that describes no kinds has the class as the category, and calls work what it did not know. */
    for (enum class each = CLASS_WORK + 1; slice_starts(categories, "laneview.") && each < CLASS_COUNT; each++)
        if (slice_is(slice_from(categories, strlen("laneview.")), CLASS_NAMES[each]) && meaning.class != each)
            return (struct meaning){each, meaning.part, SOURCE_CATEGORY};
    return meaning.source == SOURCE_DEFAULT ? meaning_of_categories(categories) : meaning;
}

static uint32_t set_category(struct builder *builder, uint32_t kind, struct slice category) {
    if (kind != NO_ID && category.size)
        builder->trace->kinds.at[kind].category =
            builder_detail(builder, (struct slice){category.at, min_size(category.size, MAX_NAME_BYTES)});
    return kind;
}

static const char *name_with_class(struct builder *builder, struct slice name, enum class class) {
    return builder_text(builder, "%.*s (%s)", (int)min_size(name.size, MAX_NAME_BYTES - 20), name.at,
                        CLASS_NAMES[class]);
}

/* Of two parts within a class, the later in their list counts. */
static uint32_t kind_for_category(struct chrome *chrome, uint32_t known, struct slice name,
                                  struct slice category) {
    struct builder *builder = chrome->builder;
    struct meaning meaning = meaning_of_categories(category), old = kind_meaning(builder->trace, known);
    uint32_t id = known;
    if (meaning.class < old.class)
        builder_rename_kind(builder, known, name_with_class(builder, name, old.class));
    if (meaning.class > old.class) name = slice_of(name_with_class(builder, name, meaning.class));
    if (meaning.class != old.class) id = builder_kind(builder, name.at, name.size, meaning);
    if (id == NO_ID || !builder_check(builder, id == known || (flag_set(&chrome->divided, known) &&
                                                               flag_set(&chrome->divided, id))))
        return id;
    struct kind *kind = &builder->trace->kinds.at[id];
    if (kind->category && meaning.part <= kind->meaning.part) return id;
    kind->meaning = meaning;
    return set_category(builder, id, category);
}

uint32_t chrome_kind(struct chrome *chrome, const struct chrome_event *event, bool begins) {
    struct builder *builder = chrome->builder;
    char buffer[MAX_NAME_BYTES + 8];
    struct slice name = event->name.at ? chrome_decode(chrome, event->name, buffer, sizeof buffer)
                                       : slice_of("(no name)"),
                 category = json_unquote(event->cat);
    uint32_t known = builder_known_kind(builder, name.at, name.size);
    if (known == NO_ID) {
        struct meaning meaning = meaning_of(chrome, name, category);
        /* XLA's mark of a step. */
        if (meaning.source == SOURCE_DEFAULT && json_member(event->args, "step_num").at)
            meaning = (struct meaning){CLASS_WORK, PART_STEP, SOURCE_FORMAT};
        return set_category(builder, builder_kind(builder, name.at, name.size, meaning), category);
    }
    const struct kind *kind = &builder->trace->kinds.at[known];
    return !begins || slice_starts(category, "laneview.") ||
                   chrome_kind_covers(kind->meaning, category_of(kind), category)
               ? known
               : kind_for_category(chrome, known, name, category);
}
