#include "read/v8/profile.h"

#include "base/json.h"
#include "base/text.h"
#include "builder/pairer.h"
#include "read/meanings.h"

enum { MOST_DEPTH = MAX_ROWS / 2 }; /* which leaves rows for the spans around it */

/* NO_ID if that is no number, or when out of memory. */
static uint32_t node_of(struct v8_profile *profile, struct slice id) {
    int64_t number;
    if (!json_number(id, 0, &number)) return NO_ID;
    const struct v8_node *node = dict_value(&profile->ids, &profile->nodes, &number, sizeof number);
    return builder_check(profile->builder, node) ? (uint32_t)(node - profile->nodes.at) : NO_ID;
}

static const char *text_of(struct builder *builder, struct slice value) {
    char buffer[MAX_NAME_BYTES + 8];
    const char *text =
        value.at ? builder_detail(builder, json_decode(json_unquote(value), buffer, sizeof buffer)) : NULL;
    return text ? text : "";
}

/* A function without a name, and a second of one name, has its place added. */
static uint32_t kind_of(struct builder *builder, struct slice call) {
    const char *name = text_of(builder, json_member(call, "functionName")),
               *url = text_of(builder, json_member(call, "url"));
    int64_t number;
    uint32_t line = json_number(json_member(call, "lineNumber"), 0, &number)
                        ? (uint32_t)clamp64(number, -1, INT32_MAX) + 1
                        : 0;
    if (!strcmp(name, "(root)") || !strcmp(name, "(idle)")) return NO_ID;
    uint32_t known = builder_known_kind(builder, name, strlen(name));
    const struct kind *other = known == NO_ID ? NULL : &builder->trace->kinds.at[known];
    if (!*name || (other && *url && (!other->file || strcmp(other->file, url) || other->line != line)))
        name = builder_text(builder, *url ? "%s (%s:%u)" : "%s", *name ? name : "(anonymous)", path_name(url),
                            line);
    size_t count = builder->trace->kinds.count;
    /* A script's own `select` or `sleep` is not libc's. */
    uint32_t id =
        builder_kind(builder, name, strlen(name), meaning_within(slice_of("v8"), slice_of(*url ? url : name)));
    if (id != count) return id;
    struct kind *kind = &builder->trace->kinds.at[id];
    kind->category = CATEGORY_SAMPLED;
    kind->file = *url ? url : NULL;
    kind->line = line;
    return id;
}

void v8_add_nodes(struct v8_profile *profile, const char *nodes) {
    for (struct slice node; !profile->builder->stopped && json_next_element(&nodes, &node);) {
        uint32_t id = node_of(profile, json_member(node, "id")),
                 parent = node_of(profile, json_member(node, "parent"));
        if (id == NO_ID) continue;
        profile->nodes.at[id].kind = kind_of(profile->builder, json_member(node, "callFrame")) + 1;
        profile->nodes.at[id].defined = true;
        if (parent != NO_ID) profile->nodes.at[id].parent = parent + 1;
        const char *children = json_member(node, "children").at;
        for (struct slice text; json_next_element(&children, &text);) {
            uint32_t child = node_of(profile, text);
            if (child != NO_ID) profile->nodes.at[child].parent = id + 1;
        }
    }
}

void v8_add_samples(struct v8_profile *profile, const char *ids, const char *deltas) {
    for (struct slice id, delta; !profile->builder->stopped && json_next_element(&ids, &id);) {
        int64_t delta_ns;
        bool timed = json_next_element(&deltas, &delta) && json_number(delta, 3, &delta_ns) &&
                     time_in_range(delta_ns) && time_in_range(profile->time_ns + delta_ns);
        uint32_t node = timed ? node_of(profile, id) : NO_ID;
        if (timed) profile->time_ns += delta_ns;
        profile->lost += node == NO_ID;
        builder_check(profile->builder,
                      node == NO_ID ||
                          vec_push(&profile->samples, (struct timed_index){profile->time_ns, node}));
    }
}

/* Gives the node and its callers their stacks. From then on a node's parent is the nearest that is shown, and
 * one that is too deep stands for its parent. */
static void place_node(struct v8_profile *profile, uint32_t id, id_vec *path) {
    struct v8_node *nodes = profile->nodes.at;
    for (path->count = 0;
         id != NO_ID && !nodes[id].placed && builder_check(profile->builder, vec_push(path, id));
         id = nodes[id].parent - 1)
        nodes[id].placed = true;
    while (path->count) {
        struct v8_node *node = &nodes[path->at[--path->count]];
        struct v8_node outer =
            node->parent && nodes[node->parent - 1].frame ? nodes[node->parent - 1] : (struct v8_node){0};
        if (!node->kind || outer.depth == MOST_DEPTH) {
            *node = (struct v8_node){outer.parent, outer.kind, outer.frame, outer.depth, node->defined, true};
            continue;
        }
        node->depth = outer.depth + 1;
        node->frame =
            builder_stack(profile->builder, (struct stack_frame){outer.frame - 1, node->kind - 1, 0}) + 1;
    }
}

/* A sample holds until the next, and the last for as long as the one before it. */
static void show_samples(struct v8_profile *profile, uint32_t lane, bool alone) {
    struct builder *builder = profile->builder;
    struct pairer pairer = {.builder = builder, .lane = lane};
    id_vec path = {0};
    uint32_t kinds[MOST_DEPTH] = {0},
             engine = alone ? NO_ID : builder_known_kind(builder, "(program)", strlen("(program)"));
    int64_t length_ns = 0, end_ns = 0;
    vec_each (sample, &profile->samples) {
        place_node(profile, (uint32_t)sample->index, &path);
        if (builder->stopped) break;
        const struct v8_node *node = &profile->nodes.at[sample->index];
        uint32_t depth = node->kind - 1 == engine ? 0 : node->depth;
        profile->lost += !node->defined;
        if (sample < &vec_last(&profile->samples)) length_ns = sample[1].time_ns - sample->time_ns;
        end_ns = min64(sample->time_ns + length_ns, MAX_TIME_NS);
        if (depth) builder_sample(builder, lane, (struct sample){sample->time_ns, length_ns, node->frame - 1});
        for (uint32_t i = depth; i-- > 0; node = &profile->nodes.at[i ? node->parent - 1 : 0])
            kinds[i] = node->kind - 1;
        if (length_ns) pairer_show(&pairer, sample->time_ns, kinds, depth);
    }
    pairer_show(&pairer, end_ns, kinds, 0);
    pairer_finish(&pairer, end_ns);
    if (alone && profile->samples.count)
        builder_alive(builder, lane, profile->samples.at->time_ns), builder_alive(builder, lane, end_ns);
    vec_free(&path);
}

int64_t v8_finish(struct v8_profile *profile, uint32_t lane, bool alone) {
    if (lane != NO_ID &&
        builder_check(profile->builder, sort_pairs(profile->samples.at, profile->samples.count)))
        show_samples(profile, lane, alone);
    else
        profile->lost += (int64_t)profile->samples.count;
    dict_free(&profile->ids);
    vec_free(&profile->nodes);
    vec_free(&profile->samples);
    return profile->lost;
}

void v8_warn_of_lost(struct builder *builder, const char *file, int64_t lost) {
    if (lost)
        builder_warn(builder, "%s: V8's samples without a time, a node or a thread were left out: %s", file,
                     format_count(lost).text);
}
