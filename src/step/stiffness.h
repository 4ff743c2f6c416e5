// A positive definite likeness of the Hessian, factored, with which L-BFGS and implicit steps
// are preconditioned.
//
// It has the springs of edges, hinges, areas, contacts, bonds and laws, and the tension in the
// edges. It leaves out what can be negative, and any term that it does not know; Likeness.shift
// stands for those. Whatever it gets wrong slows the descent, and does not move the minimum.
#pragma once

#include "step/sparse.h"
#include "step/springs.h"

// A run of cells with a matrix of its own, so that the cost stays in proportion to the world. To
// it, the cells of other patches are fixed. Patches do not depend on the threads.
typedef struct {
    int first_cell, end_cell;
    int first_vertex, end_vertex;
    int nodes; // one for each vertex that can move; after them come the cells' hubs
    ARRAY(int) springs;
    Sparse matrix;
    bool out_of_memory;
} Patch;

typedef struct {
    ARRAY(Patch) patches;
    ARRAY(int) node; // by stored vertex: its node in its patch, or -1 if it cannot move
    ARRAY(int) cell; // likewise
    Springs springs;
    bool apart;  // the blocks between cells are left out
    double work; // that factoring took, in products of blocks
} Stiffness;

// Under the conditions of springs_find. A zeroed Stiffness is ready, and serves one layout of
// cells.
bool stiffness_factor(Stiffness *s, Sim *sim, Likeness likeness, Error *err);

// The first part of that: finds the patches and their nodes. False if memory runs out.
bool stiffness_lay_out(Stiffness *s, const World *w);

// Replaces forces on the vertices by the moves that they would cause.
void stiffness_solve(const Stiffness *s, const Sim *sim, VecArray vector);

// Twice the energy that the contacts get from a move of the vertices, as the patches count it. Adds
// the slope of that energy to `slope`.
double stiffness_of_move(const Stiffness *s, VecArray move, VecArray slope);

void stiffness_free(Stiffness *s);
