/* actions.h - all that the user can do, and the keys for it. One table serves the input and the help. */
#ifndef LANEVIEW_VIEW_COMMON_ACTIONS_H
#define LANEVIEW_VIEW_COMMON_ACTIONS_H

#include "base/core.h"

enum action {
    ACTION_NONE,
    ACTION_PAN_LEFT,
    ACTION_PAN_RIGHT,
    ACTION_ZOOM_IN,
    ACTION_ZOOM_OUT,
    ACTION_FIT,
    ACTION_FIT_SELECTION,
    ACTION_BACK,
    ACTION_FORWARD,
    ACTION_SCROLL_UP,
    ACTION_SCROLL_DOWN,
    ACTION_PAGE_UP,
    ACTION_PAGE_DOWN,
    ACTION_TALLER,
    ACTION_FLATTER,
    ACTION_PREVIOUS,
    ACTION_NEXT,
    ACTION_ABOVE,
    ACTION_BELOW,
    ACTION_FOLLOW,
    ACTION_SELECT_RANGE,
    ACTION_MOTION,
    ACTION_SEARCH,
    ACTION_NEXT_HIT,
    ACTION_PREVIOUS_HIT,
    ACTION_CLEAR,
    ACTION_COLLAPSE,
    ACTION_FOLD,
    ACTION_SORT_LANES,
    ACTION_HEAT,
    ACTION_ARROWS,
    ACTION_PATH,
    ACTION_COLOURING,
    ACTION_PIN,
    ACTION_TIMELINE,
    ACTION_TREE,
    ACTION_INVERTED_TREE,
    ACTION_OTHER_RUN,
    ACTION_LINE_UP,
    ACTION_UNLINE,
    ACTION_THEME,
    ACTION_HELP,
    ACTION_WARNINGS,
    ACTION_PANEL,
    ACTION_NEXT_TAB,
    ACTION_ROW_DOWN,
    ACTION_ROW_UP,
    ACTION_OPEN_ROW,
    ACTION_HIDE_ROW,
    ACTION_UNHIDE,
    ACTION_NEXT_ORDER,
    ACTION_LONGEST,
    ACTION_PANE,
    ACTION_NEXT_PANE_TAB,
    ACTION_PANE_DOWN,
    ACTION_PANE_UP,
    ACTION_OPEN_PANE_ROW,
    ACTION_NEXT_PANE_ORDER,
    ACTION_TALLER_PANE,
    ACTION_LOWER_PANE,
    ACTION_SHOW_FIX,
    ACTION_SPEED_UP,
    ACTION_MORE_CORES,
    ACTION_FEWER_CORES,
    ACTION_END_SIMULATION,
    ACTION_NOTE,
    ACTION_FOLD_IDLE,
    ACTION_QUERY,
    ACTION_WIDER_PANEL,
    ACTION_NARROWER_PANEL,
    ACTION_WIDER_NAMES,
    ACTION_NARROWER_NAMES,
    ACTION_OPEN,
    ACTION_SHARE,
    /* For clicks, with a target: */
    ACTION_CLICK_PANE_TAB,
    ACTION_CLICK_PANE_ROW,
    ACTION_CLICK_PANE_HEADING,
    ACTION_TAB,
    ACTION_ORDER,
    ACTION_CLICK_ROW,
    ACTION_CLICK_SWATCH,
    ACTION_CLICK_LONGEST,
    ACTION_CLICK_GROUP,
    ACTION_CLICK_LANE,
    ACTION_CLICK_ASIDE,
    ACTION_CLICK_PIN,
    ACTION_CLICK_CALL,
    ACTION_CLICK_PATH,
    ACTION_CLICK_FILE,
    ACTION_RUN_QUERY,
    ACTION_RECALL_QUERY,
    ACTION_RANGE_TOOL,
    ACTION_FOLD_ALL,
    ACTION_COLLAPSE_ALL,
    /* The view cannot do these by itself, and hands them to the window: */
    ACTION_PRINT_READOUT,
    ACTION_LIST,
    ACTION_SAVE_PNG,
    ACTION_SAVE_SVG,
    ACTION_SAVE_PDF,
    ACTION_COPY,
    ACTION_COPY_COMMAND,
    ACTION_COPY_RENDER,
    ACTION_COPY_PANE,
    ACTION_KEEP,
    ACTION_RELOAD,
    ACTION_OPEN_CHOSEN,
    ACTION_PREVIOUS_STEP,
    ACTION_NEXT_STEP,
    ACTION_QUIT,
    ACTION_COUNT,
};

/* A key is the character that it types, or one of these; plus modifiers. */
enum key {
    KEY_LEFT = 0x200000,
    KEY_RIGHT,
    KEY_UP,
    KEY_DOWN,
    KEY_PAGE_UP,
    KEY_PAGE_DOWN,
    KEY_HOME,
    KEY_BACKSPACE,
    KEY_ESCAPE,
    KEY_ENTER,
    KEY_TAB,
    KEY_END,
    KEY_DELETE,
    KEY_SHIFT = 0x1000000,
    KEY_CTRL = 0x2000000,
    KEY_PASTED = 0x4000000, /* it may be typed into a box, but is no command */
};

/* A line of the list of actions. One without a label for its keys is a heading, and one without an action is a
 * gesture. */
struct binding {
    const char *label, *meaning;
    enum action action;
    uint32_t keys[3];
};

#define SHARING_HEADING "Keep and share"

extern const struct binding BINDINGS[];
extern const size_t BINDING_COUNT;

enum action action_of_key(uint32_t key);

/* "png", "svg" or "pdf" for the actions that save a figure; else NULL. */
const char *action_extension(enum action action);

#endif
