// The energy of a world as a function of one long vector, for the minimisers to descend.
// The vector holds every stored x, every stored y, and then three numbers for each loaded body,
// and one for a box that holds a pressure.
// The entries of held cells never change: their group carries them.
#pragma once

#include "step/stiffness.h"

// A loaded body. Its entries are its move since the start, with the turn as a length at its radius
// of gyration, over Landscape.body_scale.
typedef struct {
    int index;
    Pose start;
    double arm;      // how far it goes at most for each radian
    double softness; // its move for each force, as landscape_solve takes it
    Pose last;       // where it was last evaluated
    Wrench varying;  // its varying load there
    double work;     // of that load, since the start
} FreeBody;

// A box that holds a pressure: see landscape_box.c.
typedef struct {
    bool on;
    size_t entry;
    double scale; // the strain for each unit of that, which makes it about as stiff as a vertex
    Box start;
    double start_skew;
    double stretch;  // of the sides that move, since the start
    double *sweep;   // each vertex's move for each strain
    double *lag;     // how far that falls short of an affine move
    double *yield;   // the softest move that strains the box, as landscape_solve takes it
    double softness; // of that move
} FreeBox;

// What moves besides the free vertices.
typedef struct {
    bool loads; // loaded bodies do, and gravity and outside forces count
    bool box;   // if it holds a pressure; the energy is then the enthalpy
} Freedom;

typedef struct {
    Sim *sim;
    size_t length;
    ARRAY(FreeBody) bodies;
    FreeBox box;
    double body_scale; // makes a body, which touches a row of cells, about as stiff as a vertex
    double *block;     // holds every vector
    int vectors_used, vectors_soiled; // the first may be lowered again, to give some back
    double *here;                     // where the world is
    double *force;                    // the net force there: minus the gradient
    double *load; // gravity, outside forces and the loads on bodies, or NULL if there are none
    double *start, *scratch;
    double energy;    // potential, less the work that the loads have done since the start
    double contact;   // the part of it in contacts
    double noise;     // round-off in `energy`
    double max_force; // on any vertex or loaded body
    double stiffness; // bounds the largest curvature
    int64_t evaluations;
    Stiffness factors;
} Landscape;

// Evaluates the starting point. `vectors` more can then be had from landscape_vector.
bool landscape_open(Landscape *land, Sim *sim, Freedom freedom, int vectors, Error *err);
void landscape_close(Landscape *land);
double *landscape_vector(Landscape *land); // zeroed

// The largest multiple of `direction` by which the world can move from here with nothing crossing.
double landscape_reach(const Landscape *land, const double *direction);

// Moves the world to from + amount * direction, which must be within reach, and evaluates it there.
bool landscape_move(Landscape *land, const double *from, double amount, const double *direction,
                    Error *err);

// Factors the stiffness here. Until the next call,
// landscape_solve then replaces a vector of forces by the moves that they would cause.
bool landscape_factor(Landscape *land, Likeness likeness, Error *err);
void landscape_solve(const Landscape *land, double *vector);

// The box's part in each of those.
bool landscape_box_open(Landscape *land, Error *err);
double landscape_box_travel(const Landscape *land, const double *move, const Cell *c);
void landscape_box_aim(Landscape *land, const double *target);
bool landscape_box_evaluate(Landscape *land, Error *err);
void landscape_box_factor(Landscape *land, double shift);

static inline VecArray landscape_vecs(const Landscape *land, double *vector) {
    return (VecArray){vector, vector + land->sim->world.stored};
}

double landscape_longest(const Landscape *land, const double *vector, const Cell *c);
double landscape_dot(const Landscape *land, const double *a, const double *b);
void landscape_mix(const Landscape *land, double *out, double p, const double *a, double q,
                   const double *b);
double landscape_mix_dot(const Landscape *land, double *out, double p, const double *a, double q,
                         const double *b, const double *c);
void landscape_copy(const Landscape *land, double *out, const double *from);
