/* assets.h - the text files of assets/ and shaders/ that the Makefile builds into the program. */
#ifndef LANEVIEW_BASE_ASSETS_H
#define LANEVIEW_BASE_ASSETS_H

extern const char asset_colours_tsv[];
extern const char asset_meanings_tsv[];
extern const char asset_rows_tsv[];
extern const char asset_swift_task_names_txt[];
extern const char asset_report_css[];
extern const char asset_quad_vert[];
extern const char asset_flat_frag[];
extern const char asset_glyph_frag[];
extern const char asset_cells_frag[];

#endif
