#include "report/tabulation.h"

#include "base/sort.h"
#include "base/text.h"

static const char *keep(struct tabulation *table, const char *text) {
    uint32_t id = dict_add(&table->texts, text, strlen(text));
    return id == NO_ID ? NULL : dict_key(&table->texts, id);
}

bool tabulation_add_paragraph(struct tabulation *table, const char *text) {
    return (text = keep(table, text)) && vec_push(&table->paragraphs, text);
}

bool tabulation_add_column(struct tabulation *table, const char *title, size_t field) {
    if ((title = keep(table, title)))
        table->columns[table->column_count++] = (struct tabulation_column){title, field};
    return title;
}

static bool is_real(unsigned type) {
    return type == VALUE_REAL || type == VALUE_PERCENT;
}

static size_t bytes_of(const struct tabulation *table) {
    return table->cells.count * sizeof *table->cells.at +
           table->order.count * (sizeof *table->places.at + sizeof *table->order.at) + table->texts.bytes;
}

bool tabulation_add_row(struct tabulation *table, const struct value *values, struct row_target place) {
    if ((table->full = bytes_of(table) >= MOST_TABLE_BYTES)) return true;
    for (struct tabulation_column *column = table->columns; column < table->columns + table->column_count;
         column++) {
        struct value value = values[column->field];
        struct tabulation_cell cell = {.integer = value.integer, .type = (uint8_t)value.type};
        if (is_real(value.type)) cell.real = value.real, cell.decimals = (int8_t)value.integer;
        if (value.type == VALUE_TEXT) {
            if (!(cell.text = table->value_of ? value.text : keep(table, value.text))) return false;
            if (!column->longest || strlen(cell.text) > strlen(column->longest)) column->longest = cell.text;
        }
        if (!table->value_of && !vec_push(&table->cells, cell)) return false;
    }
    uint32_t row = (uint32_t)table->order.count;
    atomic_store_explicit(&table->progress, (size_t)row + 1, memory_order_relaxed);
    return vec_push(&table->places, place) && vec_push(&table->order, row);
}

struct value tabulation_value(const struct tabulation *table, size_t row, size_t column) {
    if (table->value_of)
        return table->value_of(table->trace, tabulation_target(table, row), table->columns[column].field);
    struct tabulation_cell cell = table->cells.at[table->order.at[row] * table->column_count + column];
    struct value value = {cell.type, is_real(cell.type) ? cell.decimals : cell.integer};
    if (is_real(cell.type)) value.real = cell.real;
    if (cell.type == VALUE_TEXT) value.text = cell.text;
    return value;
}

/* A query's column may hold all of these, and they stay in this order. */
enum value_family { FAMILY_NUMBERS, FAMILY_TEXTS, FAMILY_NONE, FAMILIES };

static enum value_family family_of(struct value value) {
    if (value.type == VALUE_TEXT) return FAMILY_TEXTS;
    return value.type == VALUE_NONE || value.type == VALUE_BLANK ? FAMILY_NONE : FAMILY_NUMBERS;
}

struct sorted_row {
    int64_t key;
    size_t row;
};

struct ranking {
    struct dict texts;
    id_vec ranks; /* for each of those */
    bool has_reals;
};

static int compare_texts(const void *a, const void *b, void *texts) {
    return text_compare_natural(dict_key(texts, *(const uint32_t *)a), dict_key(texts, *(const uint32_t *)b));
}

static bool rank_texts(struct ranking *ranking, const struct tabulation *table, size_t column,
                       const atomic_bool *cancel) {
    id_vec sorted = {0};
    bool ok = true;
    for (size_t row = 0; ok && row < table->order.count; row++) {
        struct value value = tabulation_value(table, row, column);
        uint32_t id = value.type == VALUE_TEXT ? dict_add(&ranking->texts, value.text, strlen(value.text)) : 0;
        ranking->has_reals |= is_real(value.type);
        ok = id != NO_ID && !cancelled(cancel) &&
             (sorted.count == ranking->texts.count || vec_push(&sorted, id));
    }
    ok = ok && vec_extend(&ranking->ranks, sorted.count);
    if (ok) vec_sort_with(&sorted, compare_texts, &ranking->texts);
    for (uint32_t rank = 0; ok && rank < sorted.count; rank++)
        ranking->ranks.at[sorted.at[rank]] = rank;
    vec_free(&sorted);
    return ok;
}

/* The least comes first. The bits of reals of one sign are in the order of their sizes. */
static int64_t key_of(const struct ranking *ranking, struct value value) {
    if (value.type == VALUE_TEXT)
        return ranking->ranks.at[dict_find(&ranking->texts, value.text, strlen(value.text))];
    if (!ranking->has_reals) return ~value.integer;
    int64_t bits;
    memcpy(&bits, &(double){is_real(value.type) ? value.real : (double)value.integer}, sizeof bits);
    return ~(bits < 0 ? bits ^ INT64_MAX : bits);
}

bool tabulation_sort(struct tabulation *table, size_t column, bool reversed, const atomic_bool *cancel) {
    if (column >= table->column_count) return true;
    struct ranking ranking = {.has_reals = false};
    VEC(struct sorted_row) rows[FAMILIES] = {{0}};
    bool ok = rank_texts(&ranking, table, column, cancel);
    for (size_t row = 0; ok && row < table->order.count; row++) {
        struct value value = tabulation_value(table, row, column);
        int64_t key = key_of(&ranking, value);
        ok = !cancelled(cancel) &&
             vec_push(&rows[family_of(value)], (struct sorted_row){reversed ? ~key : key, row});
    }
    for (size_t family = 0, next = 0; family < FAMILIES; family++) {
        ok = ok && sort_pairs(rows[family].at, rows[family].count);
        for (size_t i = 0; ok && i < rows[family].count; i++)
            table->order.at[next++] = (uint32_t)rows[family].at[i].row;
        vec_free(&rows[family]);
    }
    dict_free(&ranking.texts);
    vec_free(&ranking.ranks);
    return ok;
}

void tabulation_move(struct tabulation *to, struct tabulation *from) {
    memcpy(to, from, offsetof(struct tabulation, progress));
    memset(from, 0, offsetof(struct tabulation, progress));
}

bool tabulation_borrow(struct tabulation *to, const struct tabulation *from) {
    memcpy(to, from, offsetof(struct tabulation, progress));
    to->borrows = true;
    return vec_copy(&to->order, &from->order);
}

void tabulation_free(struct tabulation *table) {
    vec_free(&table->order);
    if (table->borrows) return;
    vec_free(&table->paragraphs);
    vec_free(&table->cells);
    vec_free(&table->places);
    dict_free(&table->texts);
}
