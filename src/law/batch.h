// Runs laws over a batch of elements. Each site fills a batch, and then reads its slots.
//
// Slots add up element by element, and only then go to the cells. So no sum depends on where a
// batch ends.
#pragma once

#include "law/set.h"

// A thread's space has these arrays, and then the registers.
enum {
    KEEP_ARRAY,
    SPARE_ARRAY,
    FIRST_SLOT_ARRAY = SPARE_ARRAY + 2,
    FIRST_VALUE_ARRAY = FIRST_SLOT_ARRAY + SLOTS,
    FIRST_STATE_ARRAY =
        FIRST_VALUE_ARRAY + WHATS, // by column, and then as many for the next values
    FIRST_INPUT_ARRAY = FIRST_STATE_ARRAY + 2 * MAX_STATES
};

// Which cells, and which of their vertices, the elements of a batch join. Side 1 is `b`.
typedef struct {
    int cells[2][PROGRAM_BLOCK];    // indices
    int vertices[2][PROGRAM_BLOCK]; // stored indices; for contacts and bonds
    int ends[PROGRAM_BLOCK];        // of the edges that contacts meet
} Elements;

struct Batch {
    const World *world;
    const LawSet *set;
    LawLog *log;
    double *space;
    bool tally;

    int count;
    // Either a list of elements, or else one for each stored vertex of a run of cells.
    const Elements *elements;
    const Cell *first, *end;

    // Gives a variable that belongs to the site. `room` is there to be filled, if need be.
    const double *(*read)(Batch *batch, Variable v, double *room);
    const double *values[WHATS]; // those that are known already
    bool written[SLOTS];
    unsigned
        held; // a bit for each state that has its old value for energies, and its next for forces
};

Batch batch_open(const LawSet *set, const World *w, const Tile *tile, bool tally);
int batch_stride(const World *w); // for LawSet.stride

// Forgets the values and slots, for the next elements.
void batch_reset(Batch *b, int count);

static inline double *batch_array(const Batch *b, int array) {
    return b->space + (size_t)array * (size_t)b->set->stride;
}

// The array in which to keep a variable, which is then known.
static inline double *batch_values(Batch *b, What what) {
    b->values[what] = batch_array(b, FIRST_VALUE_ARRAY + (int)what);
    return batch_array(b, FIRST_VALUE_ARRAY + (int)what);
}

static inline double *batch_states(const Batch *b, int column) {
    return batch_array(b, FIRST_STATE_ARRAY + column);
}

// Brings the states of a batch of contacts or bonds forward by V_ELAPSED. Those of a contact that
// has parted, by its `overlap`, start afresh. Bonds have NULL for that.
SIMD_DECLARE(void, batch_advance, (Batch * b, Site site, const double *overlap));

// NULL if no law gave anything to it.
static inline double *batch_slot(const Batch *b, int slot) {
    return b->written[slot] ? batch_array(b, FIRST_SLOT_ARRAY + slot) : NULL;
}

static inline double batch_result(const Batch *b, int slot, int i) {
    return b->written[slot] ? batch_slot(b, slot)[i] : 0;
}

// Runs a law on the elements that are above 0 in KEEP_ARRAY. A value that is not finite is logged.
void batch_run(Batch *b, const CompiledLaw *law);

// Of a quantity of edges: its value at a vertex.
static inline double mean_of_edges(const Cell *c, const double *values, int i) {
    return (values[cell_prior(c, i)] + values[i < cell_edge_count(c) ? i : i - 1]) / 2;
}

// A variable of a cell as a whole.
double whole_cell_variable(const LawSet *set, const World *w, const Cell *c, Variable v);
static inline double cell_variable(const Batch *b, const Cell *c, Variable v) {
    return whole_cell_variable(b->set, b->world, c, v);
}

// Adds the name and the value of an input to a message, if users know it by one.
void append_input(Error *message, const World *w, Site site, Variable v, double value);

// Batch.read for a list of elements, whose site has set the values that are its own.
const double *elements_read(Batch *b, Variable v, double *room);
