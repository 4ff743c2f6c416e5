// What a checkpoint holds besides the cells' quantities. A new piece of state needs only a line in
// one of these tables.
#pragma once

#include "io/records.h"
#include "model/world.h"

// What stands in a file for a cell's pointers.
typedef struct {
    int shape; // counted from 0
} CellLinks;

// What a wall's Path is built from, besides its points.
typedef struct {
    int point_count; // 0 for an arc or a curve
    bool closed;
    Circle arc;
    double fillet;
    bool jointed, moving, smooth;
    Circle arc_rate;
} PathRecord;

typedef struct {
    int cell, vertex; // counted from 0
    Anchor anchor;
} AnchorRecord;

extern const Attribute world_attributes[], shape_attributes[], cell_attributes[], link_attributes[],
    body_attributes[], wall_attributes[], path_attributes[], anchor_attributes[],
    affinity_attributes[], film_attributes[], hold_attributes[], quantity_attributes[],
    law_attributes[], node_attributes[], symbol_attributes[], bond_attributes[], books_attributes[],
    budget_attributes[], curve_attributes[];

// Each list ends with a NULL name. The context is an array of pointers to shapes, an array of
// PathDefs, or a Flow.
extern const RunColumn outline_columns[], point_columns[], node_columns[];
