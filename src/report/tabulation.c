#include "report/tabulation.h"

#include "base/text.h"

static const char *keep(struct tabulation *table, const char *text) {
    uint32_t id = dict_add(&table->texts, text, strlen(text));
    return id == NO_ID ? NULL : dict_key(&table->texts, id);
}

bool tabulation_add_paragraph(struct tabulation *table, const char *text) {
    return (text = keep(table, text)) && vec_push(&table->paragraphs, text);
}

void tabulation_add_column(struct tabulation *table, const char *title, size_t field) {
    table->columns[table->column_count++] = (struct tabulation_column){title, field};
}

static bool is_real(unsigned type) {
    return type == VALUE_REAL || type == VALUE_PERCENT;
}

bool tabulation_add_row(struct tabulation *table, const struct value *values, struct row_target place) {
    if (table->order.count == MOST_TABLE_ROWS) return true;
    for (struct tabulation_column *column = table->columns; column < table->columns + table->column_count;
         column++) {
        struct value value = values[column->field];
        struct tabulation_cell cell = {.integer = value.integer, .type = (uint8_t)value.type};
        if (is_real(value.type)) cell.real = value.real, cell.decimals = (uint8_t)value.integer;
        if (value.type == VALUE_TEXT) {
            if (!(cell.text = keep(table, value.text))) return false;
            if (!column->longest || strlen(cell.text) > strlen(column->longest)) column->longest = cell.text;
        }
        if (!vec_push(&table->cells, cell)) return false;
    }
    return vec_push(&table->order, (uint32_t)table->places.count) && vec_push(&table->places, place);
}

struct sorting {
    const struct tabulation *table;
    size_t column;
    bool reversed;
};

static int compare_rows(const void *a, const void *b, void *context) {
    const struct sorting *sorting = context;
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    const struct tabulation_cell *cells = sorting->table->cells.at + sorting->column,
                                 *one = cells + first * sorting->table->column_count,
                                 *other = cells + second * sorting->table->column_count;
    if (one->type != other->type) return other->type - one->type; /* those without a value come last */
    int order = one->type == VALUE_TEXT
                    ? one->text == other->text ? 0 : text_compare_natural(one->text, other->text)
                : is_real(one->type) ? (other->real > one->real) - (other->real < one->real)
                                     : compare64(other->integer, one->integer);
    return !order ? compare64(first, second) : sorting->reversed ? -order : order;
}

void tabulation_sort(struct tabulation *table, size_t column, bool reversed) {
    if (table->order.count && column < table->column_count)
        qsort_r(table->order.at, table->order.count, sizeof *table->order.at, compare_rows,
                &(struct sorting){table, column, reversed});
}

struct value tabulation_value(const struct tabulation *table, size_t row, size_t column) {
    struct tabulation_cell cell = table->cells.at[table->order.at[row] * table->column_count + column];
    struct value value = {cell.type, is_real(cell.type) ? cell.decimals : cell.integer};
    if (is_real(cell.type)) value.real = cell.real;
    if (cell.type == VALUE_TEXT) value.text = cell.text;
    return value;
}

void tabulation_free(struct tabulation *table) {
    vec_free(&table->paragraphs);
    vec_free(&table->cells);
    vec_free(&table->places);
    vec_free(&table->order);
    dict_free(&table->texts);
}
