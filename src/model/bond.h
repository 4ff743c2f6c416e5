// Bonds: springs from a vertex to another vertex, to a point of a wall, or to a fixed point.
#pragma once

#include "model/box.h"

enum { MAX_BONDS = 100000000 };

typedef struct {
    int cell, vertex; // an id, and a place in the ring
} BondEnd;

typedef struct {
    int id;
    BondEnd ends[2]; // the second has no cell if the bond goes to a wall or a point
    int wall;        // its id, or 0
    Vec point;       // in the coordinates that the wall was built in, or else in the world's
    Image image;     // of the second end
    double k, length, damping, breaks_at;
    int kind;     // the number of its tag, or 0
    bool removed; // it waits for world_drop_bonds
} Bond;

typedef struct World World;

// Takes the nearest image of the second end. A `length` below 0 asks for the present one, and a
// wall's `point` is given in the world's coordinates. The cells and the wall must exist.
Bond *world_add_bond(World *w, Bond bond, Error *err);
void world_remove_bond(World *w, Bond *bond);
Bond *world_bond(const World *w, int id); // NULL if there is none

// False once it, or what it is tied to, has been removed.
bool bond_is_alive(const World *w, const Bond *bond);

// Closes the gaps that the dead left, keeping the order.
void world_drop_bonds(World *w);

// After its second end has been put further from its first by `moved`: changes its rest length as
// much, as far as that can fall.
void bond_keep_stretch(const World *w, Bond *bond, Vec moved);

// Where an end is: the second as the first sees it.
Vec bond_end(const World *w, const Bond *bond, int end);
