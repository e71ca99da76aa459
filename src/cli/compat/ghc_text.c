/* ghc_text.c - the two text reports of ghc-events-analyze. */
#include <inttypes.h>

#include "base/text.h"
#include "base/units.h"
#include "cli/compat/ghc_rows.h"

/* part / whole with 2 or 3 decimals. A tie goes to the even digit, as Haskell rounds. */
static struct label quotient(int64_t part, int64_t whole, int decimals) {
    int64_t one = decimals == 2 ? 100 : 1000;
    int128 scaled = (int128)part * one, steps = scaled / whole, twice_rest = scaled % whole * 2;
    steps += twice_rest > whole || (twice_rest == whole && steps % 2);
    return label_printf("%" PRId64 ".%0*d", (int64_t)(steps / one), decimals, (int)(steps % one));
}

static int name_width(const struct ghc_rows *rows) {
    size_t width = 0;
    vec_each (row, &rows->rows)
        if (!row->heading && text_columns(row->name) > width) width = text_columns(row->name);
    return (int)width;
}

/* Writes a heading whole, and of any other row the name. Returns whether cells follow. */
static bool begin_row(FILE *out, const struct ghc_row *row, int width) {
    if (row->heading) fputc('\n', out);
    text_print(out, row->name);
    if (row->heading)
        fputc('\n', out);
    else
        fprintf(out, "%*s", width - (int)text_columns(row->name), "");
    return !row->heading;
}

bool ghc_write_totals(FILE *out, struct ghc_rows *rows) {
    const int64_t second_ns = 1000000000;
    int64_t largest_ns = 0;
    vec_each (row, &rows->rows)
        largest_ns = max64(largest_ns, row->total_ns);
    int names = name_width(rows), digits = (int)strlen(label_printf("%" PRId64, largest_ns).text),
        seconds = (int)strlen(quotient(largest_ns, second_ns, 3).text);
    vec_each (row, &rows->rows)
        if (begin_row(out, row, names))
            fprintf(out, "   %*" PRId64 "ns   %*ss\n", digits, row->total_ns, seconds,
                    quotient(row->total_ns, second_ns, 3).text);
    return true;
}

bool ghc_write_timed_text(FILE *out, struct ghc_rows *rows) {
    enum { USUAL_WIDTH = 4 };
    int64_vec largest = {0}; /* in each column; only a sum can make one wider than "1.00" */
    bool ok = true;
    vec_each (row, &rows->rows) {
        if (row->count < 2 ||
            !(ok = ok && ghc_rows_measure(rows, row) && vec_extend(&largest, rows->cells.count)))
            continue;
        for (size_t i = 0; i < rows->cells.count; i++)
            largest.at[i] = max64(largest.at[i], rows->cells.at[i]);
    }
    vec_each (column, &largest)
        *column = (int64_t)strlen(quotient(*column, rows->grid.bucket_ns, 2).text);
    int names = name_width(rows);
    vec_each (row, &rows->rows) {
        if (!begin_row(out, row, names) || !(ok = ok && ghc_rows_measure(rows, row))) continue;
        for (size_t i = 0; i < rows->cells.count; i++) {
            int width = i < largest.count ? (int)largest.at[i] : USUAL_WIDTH;
            if (!rows->cells.at[i] && width == USUAL_WIDTH)
                fputs(" 0.00", out);
            else
                fprintf(out, " %*s", width, quotient(rows->cells.at[i], rows->grid.bucket_ns, 2).text);
        }
        fputc('\n', out);
    }
    vec_free(&largest);
    return ok;
}
