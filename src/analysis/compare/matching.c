#include "analysis/compare/matching.h"

#include <ctype.h>

#include "base/text.h"

/* What may differ, from the least to the most. */
enum likeness { BY_NUMBERS, BY_TILES, BY_LAUNCHER, LIKENESSES };

/* As in "a.py(12): f", "f (a.py:12)", "$a.py:12 f", "triton_add_12" and "fusion.12". */
static bool is_line_or_serial(const char *name, const char *number, const char *end) {
    if (number == name) return false;
    if (!*end) return number[-1] == '_' || number[-1] == '.';
    return number[-1] == '(' ? text_starts(end, "):")
                             : number[-1] == ':' && (*end == ')' || *end == ' ' || *end == ':');
}

/* As in "128x64", "BLOCK_M_128" and "kernel<8, 4>". */
static bool is_tile_size(const char *name, const char *number, const char *end) {
    return (*end == 'x' && is_digit(end[1])) ||
           (number - name > 1 && ((number[-1] == 'x' && is_digit(number[-2])) ||
                                  (number[-1] == '_' && isupper((unsigned char)number[-2])) ||
                                  number[-1] == '<' || (number[-1] == ' ' && number[-2] == ',')));
}

static void leave_out_numbers(const char *name, bool tiles, char plain[MAX_NAME_BYTES + 1]) {
    size_t size = 0;
    for (const char *at = name, *end; *at && size < MAX_NAME_BYTES; at = end) {
        end = at + max_size(strspn(at, "0123456789"), 1);
        if (is_digit(*at) && (is_line_or_serial(name, at, end) || (tiles && is_tile_size(name, at, end)))) {
            plain[size++] = '#';
            continue;
        }
        while (at < end && size < MAX_NAME_BYTES)
            plain[size++] = *at++;
    }
    plain[size] = '\0';
}

void name_without_numbers(const char *name, char plain[MAX_NAME_BYTES + 1]) {
    leave_out_numbers(name, false, plain);
}

static struct digest_kind absent(const struct digest_kind *kind) {
    return (struct digest_kind){kind->name, kind->label, kind->class, kind->stands_in,
                                .launcher = kind->launcher};
}

static int compare_names(const void *a, const void *b) {
    return text_compare_natural(((const struct digest_kind *)a)->name, ((const struct digest_kind *)b)->name);
}

/* Those of a family are the same by their order. */
static bool pair_in_order(kind_change_vec *changes, const id_vec *family) {
    VEC(struct digest_kind) sides[2] = {{0}};
    bool ok = true;
    vec_each (id, family) {
        const struct kind_change *change = &changes->at[*id];
        ok = ok && (!change->old.count || vec_push(&sides[0], change->old)) &&
             (!change->new.count || vec_push(&sides[1], change->new));
    }
    vec_sort(&sides[0], compare_names);
    vec_sort(&sides[1], compare_names);
    for (size_t i = 0; ok && i < family->count; i++)
        changes->at[family->at[i]] = i < min_size(sides[0].count, sides[1].count)
                                         ? (struct kind_change){sides[0].at[i], sides[1].at[i]}
                                         : (struct kind_change){{NULL}};
    vec_free(&sides[0]);
    vec_free(&sides[1]);
    return ok;
}

/* It goes by the name of the largest. */
static void add_kind(struct digest_kind *sum, int64_t *most_ns, const struct digest_kind *kind) {
    struct digest_kind before = *sum;
    if (!sum->name || kind->total_ns > *most_ns) *sum = *kind, *most_ns = kind->total_ns;
    sum->count = sum64(before.count, kind->count);
    sum->total_ns = sum64(before.total_ns, kind->total_ns);
    sum->self_ns = sum64(before.self_ns, kind->self_ns);
    sum->covered_ns = sum64(before.covered_ns, kind->covered_ns);
    sum->path_ns = before.path_ns + kind->path_ns;
}

/* Those of a family that one side lacks become one. */
static void pair_the_rest(kind_change_vec *changes, const id_vec *family) {
    struct kind_change sum = {{NULL}}, *last = NULL;
    int64_t most_ns[2] = {0};
    vec_each (id, family) {
        struct kind_change *change = &changes->at[*id];
        if (change->old.count && change->new.count) continue;
        bool is_new = change->new.count;
        add_kind(is_new ? &sum.new : &sum.old, &most_ns[is_new], is_new ? &change->new : &change->old);
        *(last = change) = (struct kind_change){{NULL}};
    }
    if (last) *last = sum;
}

struct family {
    id_vec members;
    size_t added, removed;
};

/* A change without a name has gone into another. */
static bool pair_families(kind_change_vec *changes, enum likeness likeness) {
    struct dict keys = {0};
    VEC(struct family) families = {0};
    bool ok = true;
    for (uint32_t id = 0; ok && id < changes->count; id++) {
        const struct kind_change *change = &changes->at[id];
        const char *name = likeness == BY_LAUNCHER ? change->new.launcher : change->new.name;
        char key[MAX_NAME_BYTES + 1];
        if (!name || !(change->old.count || change->new.count)) continue;
        leave_out_numbers(name, likeness == BY_TILES, key);
        struct family *family = dict_value(&keys, &families, key, strlen(key));
        if ((ok = family && vec_push(&family->members, id)))
            family->added += !change->old.count, family->removed += !change->new.count;
    }
    vec_each (family, &families) {
        if (family->added && likeness == BY_NUMBERS && family->added == family->removed)
            ok = ok && pair_in_order(changes, &family->members);
        else if (family->added && family->removed)
            pair_the_rest(changes, &family->members);
        vec_free(&family->members);
    }
    vec_free(&families);
    dict_free(&keys);
    return ok;
}

bool kinds_match(kind_change_vec *changes, const struct digest *old, const struct digest *new) {
    bool ok = true;
    vec_each (kind, &new->kinds) {
        uint32_t id = dict_find(&old->kind_ids, kind->name, strlen(kind->name));
        ok = ok &&
             vec_push(changes, (struct kind_change){id == NO_ID ? absent(kind) : old->kinds.at[id], *kind});
    }
    vec_each (kind, &old->kinds)
        ok = ok && (dict_find(&new->kind_ids, kind->name, strlen(kind->name)) != NO_ID ||
                    vec_push(changes, (struct kind_change){*kind, absent(kind)}));
    for (enum likeness likeness = 0; ok && likeness < LIKENESSES; likeness++)
        ok = pair_families(changes, likeness);
    size_t kept = 0;
    vec_each (change, changes)
        if (change->new.name) changes->at[kept++] = *change;
    changes->count = kept;
    return ok;
}
