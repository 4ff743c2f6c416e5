// What a force term works with: the cells of one tile, and the places to add its results.
#pragma once

#include "collide/neighbours.h"
#include "fluid/lattice.h"
#include "force/attachments.h"
#include "force/motion.h"
#include "force/nests.h"
#include "law/set.h"
#include "model/trial.h"

// What each force evaluation learns about a cell, for the step controller and the guards.
typedef struct {
    double shape_stiffness; // bounds, over its vertices, a row sum of the shape's stiffness matrix
    double stiffness;       // the same with contacts
    double room;            // if no vertex of any cell moves further than its room, nothing crosses
    double speed;           // of its fastest vertex, once the cell has been moved
    double speeds2;         // the sum of the squares of its speeds, in an overdamped step
    int touching;           // how many of its vertices do, in an evaluation that moves nothing
} StepLimits;

// Each cell's share of the virial, of the round-off in users' laws, of what a box that holds a
// pressure feels in a step, and then of each energy.
typedef struct {
    ARRAY(double) sums;
    size_t width; // numbers for each cell
} Tally;

enum {
    VIRIAL_XX,
    VIRIAL_YY,
    VIRIAL_XY,
    ROUND_OFF,
    BOX_PUSH,
    BOX_STIFFNESS,
    BOX_DRAG,
    FIRST_ENERGY
};

static inline double *tally_of(const Tally *tally, int cell) {
    return tally->sums.at + (size_t)cell * tally->width;
}

// One spring on a cell, from another cell or from a wall.
typedef struct {
    int cell, other; // indices in the world
    bool wall;
    Image image; // of the other body
    Vec point, force;
    double size; // of the force; negative for a spring that removes a double count
    Vec normal;  // of a wall, toward the cell
} Touch;

// What springs do to a body. The last two bound their stiffness against sliding and turning.
typedef struct {
    Wrench wrench; // about its pivot
    double sliding, turning;
    double power; // of the forces on its surface, as far as that does not move rigidly with it
    bool listed;  // among the pressed bodies of its Sim
} Response;

static inline Response response_to(Vec arm, Vec force, double stiffness) {
    return (Response){
        {force, vec_cross(arm, force)}, stiffness, .turning = stiffness * vec_dot(arm, arm)};
}
static inline void response_add(Response *sum, Response more) {
    sum->wrench = wrench_step(sum->wrench, 1, more.wrench);
    sum->sliding += more.sliding, sum->turning += more.turning, sum->power += more.power;
}

typedef struct {
    int body; // its index
    Response response;
} Reaction;

// The work that a body does against a response in a step, by the trapezoid rule: over the second
// half of its last move, and the first half of this `change`.
static inline double body_work(const Body *b, const Response *r, Pose change, double kick_time) {
    Pose way = pose_step(b->lagging, 0.5, change);
    return -(vec_dot(r->wrench.force, way.shift) + r->wrench.torque * way.angle +
             r->power * kick_time);
}

// Per length, with turning measured at the body's radius of gyration.
static inline double body_stiffness(const Body *b, const Response *r) {
    return (b->load.slides ? r->sliding + b->load.spring : 0) +
           (b->load.turns ? (r->turning + b->load.torsion) / (b->gyration * b->gyration) : 0);
}

// For the budget: the work that a body does against this reaction passes between two accounts.
typedef struct {
    Reaction reaction;
    Account from, to;
} Claim;

// For the budget: what one step gives one cell.
typedef struct {
    double by_motion[ACCOUNTS];
    // The rest is there only while the box strains, and for each unit of that strain.
    Strain by_strain[ACCOUNTS];
    Strain images; // the work that periodic images do on it
    Strain squares,
        mean_squares; // the sums of m v v, for the vertices' and for their mean velocity
} CellGains;

// What a tile's forces give besides forces. It is kept by tile, so that sums have a fixed order.
typedef struct {
    ARRAY(Reaction) reactions;
    ARRAY(Touch) touches;
    ARRAY(Claim) claims;
    bool out_of_memory, overflowed;
} TileLog;

// What the shape and wall terms tell each other of a drop: see rounding.h.
typedef struct {
    double wetted; // the sum of the walls' adhesion over its vertices
    double bent2;  // the sum of the squares of its bends
} Rounding;

// One thread's scratch, with an entry for each local vertex of a tile.
typedef struct {
    VecArray force;
    double *stiffness; // of contacts
    double *wetting;   // the energy that adhesion gains for each length of outline there
    double *lengths;   // these two are contact's own: see contact_buffers.simd.c
    double *sums;      // four for each vertex, and all zero between tiles
    Vec *points;       // the positions, for a short list and for chords
    Vec *velocities;   // with the flow of the box, if dashpots or laws need them
    double *damping;   // bounds the slopes of laws and bonds against velocities, if there are any
    double *length_slopes; // of laws on contacts, against the length of a vertex; likewise
    double *ring;          // RING_SCRATCH arrays, RING_STRIDE apart
    Rounding *rounding;    // by cell of the tile
    CandidateList counted_twice;
    ARRAY(Account) accounts; // these two are the ledger's: see ledger.h
    ARRAY(double) earlier;
    int capacity;
} Workspace;

// The stride is no power of two, so that the arrays fall in different sets of the cache.
enum { RING_SCRATCH = 7, RING_STRIDE = MAX_VERTICES + 72 };

typedef struct {
    const World *world;
    Trial *trial;
    const LawSet *laws;            // NULL in a world with neither laws nor bonds
    const Nest *nests;             // by cell; NULL in a world with no cell inside another
    const Lattice *lattice;        // in a world with a fluid
    Sliding *sliding;              // NULL in a world where no outline slides
    const Attachment *attachments; // those of the tile
    const Tile *tile;
    Workspace *space;
    TileLog *log;
    StepLimits *limits;            // by cell
    Slack *slack;                  // by cell
    const Motion *motion;          // of the step, or NULL in a measurement
    const Tally *tally;            // NULL if energies are not wanted
    CellGains *gains;              // by cell; NULL unless the step is booked
    int first_energy;              // of the term that is acting
    struct Curvatures *curvatures; // NULL unless the Hessian is wanted
    bool virial, touches;
    bool strained; // the step is booked, and the box does work in it
    bool friction, adhesion, dashpots, bond_damping, inner_forces; // whether these laws are in play
    bool held_pressures; // a measurement, in which those with which a fluid keeps areas act
} TileForces;

bool workspace_reserve(Workspace *space, int vertices);
void workspace_free(Workspace *space);

// NOLINTBEGIN(bugprone-macro-parentheses): `c` is a name being declared
#define EACH_CELL(c, f)                                                                            \
    for (const Cell *c = (f)->world->cells.at + (f)->tile->first_cell;                             \
         (c) < (f)->world->cells.at + (f)->tile->end_cell; (c)++)
// NOLINTEND(bugprone-macro-parentheses)

static inline int cell_index(const TileForces *f, const Cell *c) {
    return (int)(c - f->world->cells.at);
}

// Whether a user's law stands in for a built-in term of the cell.
static inline bool is_replaced(const TileForces *f, const Cell *c, Site site) {
    return f->laws && f->laws->on_site[site][LAW_ENERGY] && world_replaces(f->world, site, c->kind);
}

// A term gives its results through the next four, for the cells of its own tile alone.
static inline void add_force(const TileForces *f, const Cell *c, int vertex, Vec force) {
    int i = c->first - f->tile->first_vertex + vertex;
    vecs_set(f->space->force, i, vec_add(vecs_get(f->space->force, i), force));
}

// `part` counts the term's own energies from 0.
static inline void add_energy(const TileForces *f, const Cell *c, int part, double energy) {
    if (f->tally)
        tally_of(f->tally, cell_index(f, c))[FIRST_ENERGY + f->first_energy + part] += energy;
}

// For the stress: a force, and the arm to where it acts from where its opposite does.
static inline void add_virial(const TileForces *f, const Cell *c, Vec arm, Vec force) {
    if (!f->virial) return;
    double *sums = tally_of(f->tally, cell_index(f, c));
    sums[VIRIAL_XX] -= arm.x * force.x;
    sums[VIRIAL_YY] -= arm.y * force.y;
    sums[VIRIAL_XY] -= (arm.x * force.y + arm.y * force.x) / 2;
}

// For the budget: a force on the cell from a body in a periodic image, which is at `shift`.
static inline void add_image_force(const TileForces *f, const Cell *c, Vec shift, Vec force) {
    if (f->strained)
        strain_add(&f->gains[cell_index(f, c)].images, 1,
                   (Strain){force.x * shift.x, force.x * shift.y, force.y * shift.y});
}

// For the automatic step: a bound on how fast the term's force on any one of the cell's vertices
// can change as they all move. A spring of stiffness k between two vertices gives 2 k.
static inline void add_stiffness(const TileForces *f, const Cell *c, double stiffness) {
    f->limits[cell_index(f, c)].shape_stiffness += stiffness;
}

// For a term with a barrier: keeps the cell's vertices from closing this gap in one step.
static inline void narrow_room(const TileForces *f, int cell, double gap) {
    if (tile_owns(f->tile, cell)) f->limits[cell].room = lesser(f->limits[cell].room, gap / 2);
}

// Passes the forces on held cells on to their groups.
void react_on_groups(const TileForces *f);

// Adds a share of a spring's force and stiffness to one vertex of a workspace.
static inline void workspace_add(const Workspace *s, int i, double share, Vec force,
                                 double stiffness) {
    s->force.x[i] += share * force.x;
    s->force.y[i] += share * force.y;
    s->stiffness[i] += share * stiffness;
}
