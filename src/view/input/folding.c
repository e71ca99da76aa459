#include "view/input/folding.h"

static uint32_t selected_lane(const struct controls *controls) {
    return controls->document->selection.type == SELECTED_ITEM ? controls->document->selection.item.lane
                                                               : NO_ID;
}

void lanes_click_group(struct controls *controls, struct request request) {
    wish_set(&controls->timeline->wishes.groups, request.target,
             timeline_collapsed(controls->timeline, request.target));
}

void lanes_click_lane(struct controls *controls, struct request request) {
    struct timeline *timeline = controls->timeline;
    if (request.target < timeline->layout.places.count)
        wish_set(&timeline->wishes.lanes, request.target,
                 timeline->layout.places.at[request.target].rows <
                     controls->document->shown->lanes.at[request.target].row_count);
}

void lanes_click_aside(struct controls *controls, struct request request) {
    char_vec *asides = &controls->timeline->wishes.asides;
    wish_set(asides, request.target, wish_at(asides, request.target) != OPENED);
}

void lanes_click_pin(struct controls *controls, struct request request) {
    flag_toggle(&controls->timeline->wishes.pinned, request.target);
}

void lanes_collapse_all(struct controls *controls, struct request request) {
    (void)request;
    struct timeline *timeline = controls->timeline;
    bool any_open = false;
    if (controls->document->shown->group_order.count < 2) return;
    vec_each (id, &controls->document->shown->group_order)
        any_open |= !timeline_collapsed(timeline, *id);
    timeline->wishes.groups.count = 0;
    timeline->wishes.all_groups = any_open ? CLOSED : OPENED;
}

void lanes_fold_all(struct controls *controls, struct request request) {
    (void)request;
    struct timeline *timeline = controls->timeline;
    timeline->wishes.lanes.count = 0;
    timeline->wishes.all_lanes = !timeline->layout.any_cut              ? CLOSED
                                 : timeline->wishes.all_lanes == CLOSED ? AS_IT_FITS
                                                                        : OPENED;
}

void lanes_collapse(struct controls *controls, struct request request) {
    uint32_t lane = selected_lane(controls);
    if (lane == NO_ID)
        lanes_collapse_all(controls, request);
    else if (controls->document->shown->group_order.count > 1)
        lanes_click_group(controls,
                          (struct request){.target = controls->document->shown->lanes.at[lane].group});
}

void lanes_fold(struct controls *controls, struct request request) {
    request.target = selected_lane(controls);
    (request.target == NO_ID ? lanes_fold_all : lanes_click_lane)(controls, request);
}

void lanes_pin(struct controls *controls, struct request request) {
    if ((request.target = selected_lane(controls)) != NO_ID)
        lanes_click_pin(controls, request);
    else
        error_set(&controls->notice, "Select an interval of the lane to pin, or point at its name");
}
