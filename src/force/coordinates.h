// The lengths, angles and distances that energies are written in, with their derivatives against
// the points that they are measured between.
#pragma once

#include "base/jet.h"

enum { FIXED = -1 }; // in place of a node

// The vector to one node of the Hessian from another, or from an image of that.
typedef struct {
    Vec value;
    int to, from;
    Vec shift; // of the image
} Arm;

// A function of one arm or two. The jet's variables are the x and y of each in turn.
typedef struct {
    Jet jet;
    Arm arms[2];
    int arm_count;
} Coordinate;

Coordinate coordinate_along(Arm arm, Vec direction); // their dot product
Coordinate coordinate_mean_along(Arm a, Arm b, Vec direction);
Coordinate coordinate_length(Arm arm);
Coordinate coordinate_mean_length(Arm a, Arm b);
Coordinate coordinate_turn(Arm before, Arm after); // the angle, positive to the left
Coordinate coordinate_sine(Arm a, Arm b);          // of that angle

// The cross product of the two, times their sum along a direction. That is six times the first
// moment of their triangle's area.
Coordinate coordinate_moment(Arm a, Arm b, Vec direction);

// Of a point, at `offset` from the start of an edge: its distance from the line of the edge, and
// how far along the edge it is, from 0 to 1.
Coordinate coordinate_height(Arm offset, Arm edge);
Coordinate coordinate_place(Arm offset, Arm edge);
