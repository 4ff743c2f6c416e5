// A world's laws and bonds, ready to run. All of it is a cache.
#pragma once

#include "collide/centers.h"
#include "collide/junctions.h"
#include "collide/neighbours.h"
#include "law/compile.h"

enum {
    CELL_WHATS = V_CELL_STICKY_WIDTH + 1 - V_CELL_AREA,
    CELL_SLOPES = V_CELL_Y + 1 - V_CELL_AREA
};

// What an evaluation knows of one cell. Arrays are by variable, from V_CELL_AREA.
typedef struct {
    double values[CELL_WHATS];
    double slopes[CELL_SLOPES]; // of the energy, which the pass over outlines turns into forces
    double stiffness, damping;  // that laws and bonds gave it
    double pressure;            // of the laws on cells
    Vec force;                  // of the laws on pairs that have no energy
} LawCell;

static const double MOST_DAMPING = 0.9; // of the drag, in an overdamped run

// What one tile found, or all of them.
typedef struct {
    Error fault;
    bool failed;
    double damping;    // the largest, over the mass
    int damped;        // the cell that has it
    double pace;       // the largest of any state
    ARRAY(int) broken; // indices of bonds
} LawLog;

// Which bonds each cell has, in order of id.
typedef struct {
    ARRAY(int) ends;        // twice the index of a bond, plus which end it is
    ARRAY(int) first;       // by cell, and one more
    ARRAY(double) tensions; // by bond
    ARRAY(double) states;   // by bond and then by column, as the last evaluation found them
    bool damped;
    uint64_t layout, bonds;
} BondIndex;

// With the last, states go on changing: see is_held in advance.simd.c.
typedef enum {
    TOUCHING_FOLLOWS,
    TOUCHING_TO_HOLD,
    TOUCHING_HELD,
    TOUCHING_ALONE_HELD
} TouchingMode;

typedef struct Batch Batch;

// Sees each batch of each law, after it has run. Tiles run in parallel.
typedef void LawWatcher(void *context, const Batch *batch, const CompiledLaw *law,
                        const double *const *inputs);

typedef struct {
    bool on;
    ARRAY(CompiledLaw) laws; // the world's, and then those of single edges' and vertices' constants
    uint64_t compiled;       // the revision that those are of
    bool reads[WHATS];
    bool on_site[SITES][LAW_KINDS];
    bool pulls_cells;   // some energy has a slope against a cell as a whole
    bool pulls_lengths; // one on contacts has a slope against the length of a vertex
    bool inner_forces;  // there are forces on edges, contacts or bonds
    bool damps;         // some of those depend on velocities
    bool on_contacts, on_walls;
    bool keeps_contacts; // they have states
    bool tugs;           // some law on contacts has a force along the surface
    double pair_range;
    double state_range; // how far beyond the skins contacts keep their states

    ARRAY(LawLog) logs; // by tile
    LawLog all;
    ARRAY(double *) spaces; // by thread
    int stride, most_inputs;
    size_t space_size;
    uint64_t layout; // that those are for

    ARRAY(LawCell) cells;
    ARRAY(Vec) centers;
    CenterList pairs;
    Junctions junctions; // if some law reads them
    BondIndex bonds;
    ContactLists contacts; // with their states as the last evaluation found them
    double *touching;      // by stored vertex
    TouchingMode touching_mode;
    size_t touching_size;

    LawWatcher *watcher;
    void *context;
} LawSet;

// Its own, or those that single edges' and vertices' constants need. Those of fields do not count,
// and rates of cells and outlines only if they read what touches.
bool world_has_laws(const World *w);

// After a change to the world's terms.
bool laws_update(LawSet *set, const World *w, Error *err);
void laws_free(LawSet *set);

// Before and after each evaluation. The second fails if a law did, with set->all.failed set.
bool laws_prepare(LawSet *set, World *w, const Neighbours *nb, bool relaxing, Error *err);
bool laws_gather(LawSet *set, World *w, Error *err);

static inline bool reads_junctions(const bool reads[WHATS]) {
    return reads[V_CELL_NEIGHBOURS] || reads[V_FACING] || reads[V_CELL_CONTACT_LENGTH];
}

// From the next evaluation on, or no longer.
static inline void laws_hold_touching(LawSet *set, bool hold) {
    set->touching_mode = hold ? TOUCHING_TO_HOLD : TOUCHING_FOLLOWS;
}

// NOLINTBEGIN(bugprone-macro-parentheses): `law` is a name being declared
#define EACH_LAW(law, set)                                                                         \
    for (const CompiledLaw *law = (set)->laws.at;                                                  \
         (law) && (law) < (set)->laws.at + (set)->laws.count; (law)++)
// NOLINTEND(bugprone-macro-parentheses)

// Forgets what the laws gave to a tile's cells, before they act on it.
static inline void laws_clear_tile(const LawSet *set, const Tile *tile) {
    set->logs.at[tile->index].broken.count = 0;
    for (LawCell *c = set->cells.at + tile->first_cell; c < set->cells.at + tile->end_cell; c++) {
        for (int k = 0; k < CELL_SLOPES; k++) c->slopes[k] = 0;
        c->stiffness = c->damping = c->pressure = 0, c->force = (Vec){0, 0};
    }
}

// Fills in the values that the laws read, for the cells of one tile.
SIMD_DECLARE(void, law_cells_measure, (LawSet * set, const World *w, const Tile *tile));
