#include "model/filter/conditions.h"

#include <stdio.h>

#include "model/intervals/arguments.h"

bool conditions_add(struct conditions *conditions, struct slice key, struct pattern *value) {
    struct condition condition = {.value = value};
    snprintf(condition.key, sizeof condition.key, "%.*s", (int)key.size, key.at);
    if (vec_push(&conditions->where, condition)) return true;
    pattern_free(value);
    return false;
}

void conditions_free(struct conditions *conditions) {
    vec_each (condition, &conditions->where)
        pattern_free(condition->value);
    vec_free(&conditions->where);
}

struct looking {
    const struct condition *condition;
    bool met;
};

static void look_at(void *context, struct argument argument) {
    struct looking *looking = context;
    looking->met |= argument_is_named(argument, looking->condition->key) &&
                    pattern_matches(looking->condition->value, argument.value);
}

bool conditions_met(const struct conditions *conditions, const struct trace *trace, const struct item *item) {
    if (conditions->timed && span_ns(item->span) <= conditions->longer_ns) return false;
    vec_each (condition, &conditions->where) {
        struct looking looking = {condition, false};
        arguments_visit(trace, item, look_at, &looking);
        if (!looking.met) return false;
    }
    return true;
}

bool conditions_check(const struct conditions *conditions, struct error *error) {
    vec_each (condition, &conditions->where)
        if (!pattern_check(condition->value, error)) return false;
    return true;
}
