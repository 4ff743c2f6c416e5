// A group holds cells and walls rigid, as one body. Changes assume that velocities do not trail
// positions.
#pragma once

#include "model/trial.h"

typedef struct {
    const int *cells, *walls; // ids
    int cell_count, wall_count;
    const Vec *pivot; // NULL for their centre
} Members;

// The members must be free.
Body *group_add(World *w, const Members *members, const char *label, Error *err);
void group_remove(World *w, Body *group); // frees its members, at rest

// Sets the move of one of a group's walls from that of the group.
void group_seat_wall(const Body *group, const Move *of_group, const Wall *wall, Move *move);

// Gives each of the group's members the velocities of its rigid motion.
void group_spread_velocity(World *w, const Body *group);

// Writes where the move that its group is trying takes a cell, and its velocities there. Returns a
// bound on how far its vertices go.
double group_carry(const World *w, Trial *trial, const Cell *cell);
