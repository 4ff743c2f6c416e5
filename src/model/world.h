// Everything that a simulation's future depends on. What can be rebuilt from it lives elsewhere.
#pragma once

#include <stdint.h>

#include "base/machine.h"
#include "base/memory.h"
#include "base/random.h"
#include "base/vecs.h"
#include "model/barostat.h"
#include "model/bond.h"
#include "model/budget.h"
#include "model/fields.h"
#include "model/flow.h"
#include "model/fluid.h"
#include "model/history.h"
#include "model/holds.h"
#include "model/law.h"
#include "model/material.h"
#include "model/states.h"
#include "model/wall.h"

enum { MAX_WORLD_VERTICES = 200000000 };

typedef struct {
    int first, n; // its ring in the vertex arrays, padded to MAX_LANES
    Shape *shape; // NULL once removed, until world_compact drops the cell
    double scale; // of the rest shape
    double rest_area;
    Material material;
    bool pushed;       // it has outside forces
    bool open;         // it is a fibre
    SelfWindow window; // in the units of the unscaled shape
    int id;
    int group;           // the id of the group that holds it rigid, or 0
    bool unchecked;      // placed by hand since the last search for crossings
    bool uprooted;       // put elsewhere by hand: friction history that names it is void
    int kind;            // its number in the world's affinities, or 0
    double cramped_at;   // its rest area when it ran out of room to grow, or 0
    double heading;      // of its crawling
    AnchorList *history; // NULL in a world without friction
    int host, first_content, next_content; // ids, or 0: see nesting.h
    double displaced;                      // the area of fluid that made way for its contents
    double held_pressure; // with which a fluid keeps its area, above that around it
    uint64_t changed;     // the revision of the layout that it last caused
    double law_pressure;  // that laws on cells gave in the last evaluation: a cache
} Cell;

// Two drops that touch, by their ids, and the time at which that was first seen.
typedef struct {
    int cells[2];
    double since;
} Film;

// The adhesion between two kinds of cell, in place of that of their materials.
typedef struct {
    int kinds[2];
    double adhesion;
} Affinity;

// A quantity that was added at run time.
typedef struct {
    Quantity quantity;
    double *values;
} AddedQuantity;

#define DEFAULT_SAFETY 0.5
#define DEFAULT_TOLERANCE 3e-3

typedef enum { METHOD_VERLET, METHOD_OVERDAMPED, METHOD_LANGEVIN, METHOD_IMPLICIT, METHODS } Method;

typedef struct {
    Method method;
    double fixed_dt; // 0 chooses each step automatically
    double max_dt, safety, temperature;
    double tolerance; // of implicit steps; 0 for the default
    double next_dt;   // the automatic choice, or 0 to start afresh
    double last_dt;
    double stretch, trailing_speed; // an overdamped step is `stretch` times next_dt: see stretch.h
    // Velocities trail positions by this time: the half kick that ends a step needs the next
    // forces, so it is joined to the half kick that starts the next step.
    double lag;
    Strain shear_rate;      // of the box in the last step, without its change of area
    Strain box_rate;        // the whole of its rate in that step, along open axes too
    int64_t strained_steps; // in a row, with a step far below that of the cells at rest
} Integrator;

static inline double integrator_tolerance(const Integrator *in) {
    return in->tolerance > 0 ? in->tolerance : DEFAULT_TOLERANCE;
}

typedef struct Multistep Multistep; // see multistep.h

// Counters that rise with each kind of change, for caches to compare with.
typedef struct {
    uint64_t state;  // anything that a measurement can see
    uint64_t places; // a cell that was already there moved, or changed its slot
    uint64_t layout; // a cell or a wall came, went or changed
    uint64_t lists;  // in a way that leaves no neighbour list good
    uint64_t bodies; // a wall or a group came or went
    uint64_t terms;  // a force term may have been turned on or off
    uint64_t bonds;  // a bond came or went
    uint64_t laws;   // a law, a parameter or an added quantity changed
} Revision;

struct World {
    Box box;
    Vec gravity;
    double drag;
    bool rough, self_contact;
    double time, time_error; // the second is the round-off lost from the first
    int64_t steps;
    Flow flow;
    Barostat barostat;
    ARRAY(Affinity) affinities;
    Random random;
    uint64_t noise_key;
    Integrator integrator;
    Multistep *multistep; // NULL until it is needed

    ARRAY(Cell) cells; // in storage order, which is also the order of every sum
    ARRAY(int) slots;  // by id - 1: the index in `cells`, or -1
    int removed;       // entries of `cells` that wait for world_compact
    int unsorted;      // cells added since storage was last put in spatial order
    int64_t sorted_at; // the step at which that was
    int vertex_count, fiber_count;
    int stored, capacity; // entries of each vertex array, padding included
    VecArray position, velocity;
    VecArray push; // outside forces; NULL until a cell has some
    ARRAY(AddedQuantity) added;

    ARRAY(Wall) walls;
    int curve_count;    // of the walls
    ARRAY(Body) groups; // each list is in order of id
    ARRAY(Law) laws;
    ARRAY(Bond) bonds;
    States states;
    ARRAY(Film) films; // between drops that will coalesce, in order of their cells
    ARRAY(Hold) holds; // in order of their cell, and then of the other
    Books books;
    Fields fields;
    Fluid *fluid; // NULL if there is none
    int last_wall_id, last_group_id, last_law_id, last_bond_id;

    bool unchecked;       // some cell is
    bool walls_unchecked; // a wall was placed by hand, so every cell needs the search
    Revision revision;
};

World world_empty(Box box);
void world_free(World *w);

void world_remove_cell(World *w, Cell *cell); // with its contents
Cell *world_cell(const World *w, int64_t id); // NULL if there is none

// It takes over the wall's curve, whether or not it succeeds.
Wall *world_add_wall(World *w, Wall wall, const PathDef *def, Error *err);
void world_remove_wall(World *w, Wall *wall);
Wall *world_wall(const World *w, int id); // NULL if there is none

// Bodies are numbered with the walls first and then the groups.
static inline int world_body_count(const World *w) {
    return (int)(w->walls.count + w->groups.count);
}
static inline Body *world_body(const World *w, int index) {
    return (size_t)index < w->walls.count ? &w->walls.at[index].body
                                          : &w->groups.at[(size_t)index - w->walls.count];
}
static inline Wall *world_body_wall(const World *w, int index) { // NULL for a group
    return (size_t)index < w->walls.count ? &w->walls.at[index] : NULL;
}
int world_group_index(const World *w, int id); // among the bodies; -1 if there is none

// Whether it is a wall in a group, whose force and work then include its own.
static inline bool world_body_is_carried(const World *w, int index) {
    return (size_t)index < w->walls.count && w->walls.at[index].group;
}

// The body whose motion or load moves a wall: its group, or else its own.
static inline const Body *world_wall_body(const World *w, const Wall *wall) {
    return wall->group ? world_body(w, world_group_index(w, wall->group)) : &wall->body;
}

// Whether cells move with a fluid, and push on it. It then takes the place of the drag.
static inline bool world_is_immersed(const World *w) { return w->fluid && w->fluid->coupled; }
static inline double world_drag(const World *w) { return world_is_immersed(w) ? 0 : w->drag; }
// Forgets what a fluid has done to the bodies and the cells. Call it when the fluid comes or goes.
void world_dry(World *w);

// The energy that a's outline gains for each length that it shares with b's.
double adhesion_of_side(const World *w, const Cell *a, const Cell *b);
void world_forget_history(World *w);
bool world_drop_uprooted_anchors(World *w); // false if out of memory

// The stream of noise of one cell in this step. It depends on nothing else, such as the threads.
typedef enum { NOISE_THERMAL, NOISE_HEADING } NoiseKind;
static inline Random world_noise(const World *w, const Cell *c, NoiseKind kind) {
    return random_seeded(w->noise_key + (uint64_t)w->steps, 2 * (uint64_t)c->id + kind);
}

// Call after setting a cell's vertices or thickness by hand.
void world_cell_placed(World *w, Cell *cell);

// Call after a change to which cells or walls there are, or to their constants.
void world_restructured(World *w);

// The same for one cell, which leaves the neighbour lists of the others good.
void world_cell_changed(World *w, Cell *cell);

// Call after a change to the forces that leaves the neighbour lists good.
void world_terms_changed(World *w);

static inline Ring vecs_ring(VecArray f, const Cell *c) {
    return (Ring){.x = f.x + c->first, .y = f.y + c->first, .n = c->n, .open = c->open};
}
static inline Ring world_ring(const World *w, const Cell *c) { return vecs_ring(w->position, c); }
static inline int world_cell_count(const World *w) { return (int)w->cells.count - w->removed; }
static inline int cell_edge_count(const Cell *c) { return c->n - c->open; }
static inline double cell_mean_edge(const Cell *c) {
    return c->scale * c->shape->perimeter / cell_edge_count(c);
}

// The vertices beside one, as ring_next and ring_prior give them.
static inline int cell_next(const Cell *c, int i) {
    return ring_next(&(Ring){.n = c->n, .open = c->open}, i);
}
static inline int cell_prior(const Cell *c, int i) {
    return ring_prior(&(Ring){.n = c->n, .open = c->open}, i);
}
