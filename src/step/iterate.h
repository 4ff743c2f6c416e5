// The equations of one implicit step, as a function of one long vector, and the world at a guess
// for it.
//
// The vector is the step's move, apart from the box's flow: every stored x, every stored y, and
// then three numbers for each body that may move. Those are its free shift and turn, with the turn
// as a length at its radius of gyration. The entries of what the forces do not move stay 0.
//
// The world itself is taken to the end of the step, with its walls, its box and its time. It is
// either left there or put back.
#pragma once

#include "model/multistep.h"
#include "step/sim.h"

// A rate at the end of the step is per_time * (the change in this step - past * that in the last).
typedef struct {
    double dt, per_time, past;
    double ratio; // of this step to the last, or 0 for backward Euler
} Formula;

typedef struct {
    int index;
    Move from, to; // the second without what a load adds
    bool loaded, pressed;
    double arm; // how far it goes at most for each radian
} Mover;

typedef struct {
    double room;    // at the start
    Vec centering;  // the part of its move that no velocity makes: see force/hydrostatic.h
    double contact; // energy, at the start
    double noise;   // round-off in the force on a vertex
    double carried; // how far the box's strain may close its gaps
    int touching;   // vertices, at the start
} Leeway;

typedef enum { GUESS_GOOD, GUESS_FOLDS, GUESS_OVERFLOWS, GUESS_FAILS } Verdict;

enum { ITERATE_VECTORS = 11 };

typedef struct {
    Sim *sim;
    Formula formula;
    Motion motion; // for the evaluations
    size_t length, capacity;
    double *block;
    double *move, *residual;        // the present guess, and the net force that it leaves
    double *start, *start_velocity; // of the vertices
    double *base;                   // where the box's strain alone takes them
    double *velocity;               // at the start, as the box carries it
    double *past_move;              // Formula.past times the last move, likewise
    double *prediction;             // of the move, from the last steps
    double *shift, *offset;         // the residual is the forces + offset - shift * move
    double *scratch;
    ARRAY(Mover) movers;
    ARRAY(Reaction) opening; // of the cells on the bodies, at the start
    ARRAY(Leeway) leeways;   // by cell
    ARRAY(Cell) cells;       // as they were, if a fix changes them ahead
    Box from, to;
    Strain strain, whole_strain; // the second is along open axes too
    Integrator integrator;       // at the start
    double time;
    Extreme driven; // the body that uses the largest part of its room by what is prescribed
    double least_room, moving;
    double elastic; // the energy in springs and contacts, at the start
    bool away;      // the world is at the guess
    int folded;
    // Sums of squares: of the residual, of the forces that are to be balanced, and of round-off.
    double residual2, forces2, contacts2, noise2;
    double work; // in evaluations of the forces
} Iterate;

// Evaluates the start, and sets up the prescribed part of the step in the trial. `more` vectors can
// then be had from iterate_vector.
bool iterate_open(Iterate *it, Sim *sim, Formula formula, int more, Error *err);
static inline double *iterate_vector(const Iterate *it, int k) {
    return it->block + it->length * (size_t)(ITERATE_VECTORS + k);
}
void iterate_free(Iterate *it);

// The cell that a move takes through the largest part of its room; the index is -1 for a body.
Extreme iterate_usage(const Iterate *it, const double *move);

// Of a vector's entries, in thicknesses: the longest, and the sum of the squares.
typedef struct {
    double most, squares;
} Extent;
Extent iterate_extent(const Iterate *it, const double *vector);

// Their root mean square over as many vertices as are `moving`, so that the still ones do not thin
// it out; but at least a set part of the longest.
double iterate_size(const Iterate *it, const double *vector);

// Takes the world to the end of a move that is within the rooms, and finds the residual. *err is
// set for GUESS_FAILS.
Verdict iterate_guess(Iterate *it, const double *move, Error *err);

// Whether each loaded body's and each cell's net force and torque are negligible: beside this part
// of the forces of its contacts, or for the move of `accuracy` thicknesses that they could cause at
// most.
bool iterate_cells_balance(const Iterate *it, double balance, double accuracy);

// Takes each cell's centering from a vector, this many times.
void iterate_uncenter(const Iterate *it, VecArray vector, double times);

// Puts the world back at the start; and from there at the last guess again, but does not evaluate
// it. They use the first two of the further vectors.
bool iterate_undo(Iterate *it, Error *err);
bool iterate_redo(Iterate *it, Error *err);

static inline Vec vecs_mean(VecArray values, const Cell *c) {
    Ring ring = vecs_ring(values, c);
    return ring_mean(&ring);
}

static inline VecArray iterate_vecs(const Iterate *it, const double *vector) {
    return (VecArray){(double *)vector, (double *)vector + it->sim->world.stored};
}
static inline size_t iterate_body_entry(const Iterate *it, size_t mover) {
    return 2 * (size_t)it->sim->world.stored + 3 * mover;
}
Pose iterate_pose(const Iterate *it, const double *vector, size_t mover);

static inline bool world_has_inertia(const World *w) {
    return w->integrator.method != METHOD_OVERDAMPED;
}

// For each unit of mass: how the residual falls with the move, apart from the forces.
static inline double shift_per_mass(const World *w, double drag, double per_time) {
    return per_time * (drag + (world_has_inertia(w) ? per_time : 0));
}

// residual = force + offset - shift * move, or 0 where `shift` is. Returns the sum of the squares
// of what that adds to the forces.
SIMD_DECLARE(double, iterate_balance,
             (const Iterate *it, const double *force, size_t first, size_t count));
SIMD_DECLARE(Extent, iterate_cells_extent, (const Iterate *it, const double *vector));
