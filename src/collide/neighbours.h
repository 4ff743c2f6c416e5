// Neighbour lists: which vertices may touch which edges before the lists are next renewed.
//
// Cells are split into tiles, runs of storage that one thread handles in cache. A tile lists every
// contact that its cells take part in and keeps only the forces on them, so a contact between two
// tiles is computed twice and no two threads write to one place. Each vertex meets its contacts in
// an order fixed by the cells alone: by the later section, the earlier section, the image and then
// the vertices. A listed pair that does not touch adds nothing. Sums therefore depend neither on
// the tiles nor on when the lists were built.
//
// The lists are made from reference positions, and hold while every cell is within its margin of
// those, apart from the strain of the box. A cell that strays gets new ones, and only the pairs
// that it is in are listed again. So it is too with a cell that is added, removed or changed.
#pragma once

#include "base/team.h"
#include "collide/wall_index.h"
#include "model/features.h"

// Long outlines are searched as several sections, so the cost stays linear in the vertices.
enum { SECTION_VERTICES = 64 };

// All of it is measured on the reference positions.
typedef struct {
    int cell;
    int first, count;     // vertices within the ring; the section has the edge that starts at each
    bool may_fold;        // self-contact is not ruled out for the cell
    bool changed;         // since it was measured; the first of a cell speaks for all
    bool renewed;         // since the pairs were last listed
    double longest_edge2; // of the cell, squared
    Bounds bounds;        // grown by how far its laws reach, and by the margin
    Bounds range;         // within which `bounds` may roam before the pairs must be found again
} Section;

// A cell, as it was when the lists were last brought up to date.
typedef struct {
    int id, first, n;
    int section; // its first
} Listed;

// A cell of another tile that this one has pairs with. A tile gives its own vertices local numbers
// from 0, and those of its guests the next ones.
typedef struct {
    int cell, first;
} Guest;

// Two sections whose ranges overlap, and how many entries they have in each list.
typedef struct {
    int later, earlier;
    Image image; // of the earlier
    uint16_t links, disks, edges, disk_bundles, edge_bundles;
} SectionPair;

// The vertices of one cell against the outline of another, or of an image. The kernels load the
// numbers two at a time, so their order matters.
typedef struct {
    Image image;
    Vec shift;     // of the outline
    double reach2; // the square of the distance within which a law acts
    double range, stiffness, friction;
    double adhesion, per_width; // the part that these vertices bring; one over its range
    double damping, drag;       // of dashpots, for each length of contact
    int vertex_cell, outline_cell;
    int vertex_first, outline_first; // the local numbers of those cells' first vertices
    int outline_id, vertex_id;
} Link;

// A vertex against a vertex of an outline and the edge that starts there, by their local numbers.
// `before` or `end` is `start` if self-contact leaves out the edge on that side, or if
// a fibre ends there.
typedef struct {
    int vertex, start, before, end;
    int link;
} Candidate;

typedef ARRAY(Candidate) CandidateList;

// The next few candidates of a list, all of one link, in the form in which a vector tests them:
// see bundle.h.
typedef struct {
    union {
        struct {
            uint16_t picks[MAX_LANES];
            int first[4];
        } windows;
        int points[2][4];
    } of;
    int count;
} Bundle;

typedef ARRAY(Bundle) BundleList;

// An edge of a cell, with its first vertex, against one piece of a wall.
typedef struct {
    int cell, edge, wall, piece;
    Image image;    // of the wall
    bool near_ends; // an end of the piece may be in reach
} WallCandidate;

// Of one cell: how far it may go, and the reading of Slack.travelled at which it has.
typedef struct {
    double width, due;
} Hair;

// See short_list.h.
typedef struct {
    bool in_use, stale;
    CandidateList edges; // followed by a vector of others, which are only there to be read
    ARRAY(Hair) hairs;   // by the block of each cell's first local vertex
    double spared;       // since it was made, in full lists
    int wait, last_wait; // evaluations to go without one, after one that did not pay
} ShortList;

typedef struct {
    int index; // of its logs
    int first_cell, end_cell, first_section, end_section;
    int first_vertex, end_vertex;
    ARRAY(SectionPair) pairs; // in the fixed order
    ARRAY(Guest) guests;      // in order of cell
    int local_vertices;
    bool regrouped; // cells or pairs came or went, so the local numbers are out of date
    int relisted;   // links, in the last build
    ARRAY(Link) links;
    CandidateList disks; // vertex against vertex
    CandidateList edges; // the smooth law
    BundleList disk_bundles, edge_bundles;
    ShortList short_list;
    ARRAY(int) blocks;  // the first of each MAX_LANES local vertices that the smooth law may push
    ARRAY(int) wrapped; // the links to periodic images
    Box box;            // that the links' shifts are for

    ARRAY(WallCandidate) walls;
} Tile;

// How much further a cell's vertices may travel before something must be looked at again.
typedef struct {
    double lists;    // before the lists may miss a contact
    double left_out; // before parts that self-contact leaves out may meet their barrier
    // For short lists: its travel since the last update, its sum until then, and its recent size.
    double travel, travelled, pace;
} Slack;

// Where cells flow fast, wider margins save more in listing than they cost in testing.
typedef struct {
    double factor;    // 1 or more
    int updates;      // since it was last judged
    int64_t relisted; // links, in that time
} Widening;

typedef struct {
    uint64_t layout, lists; // the world's revisions that the tiles are for
    Features features;
    int thread_limit;
    SimdPath simd;
    int threads;      // that this world is worth
    Team team;        // of those, how many to use now
    int largest_tile; // in local vertices
    bool cells_stale, walls_stale;
    double wall_margin, wall_slack; // how far walls may go between builds of their lists; still may
    VecArray reference;
    int reference_capacity;
    Box reference_box;
    bool paired; // the pairs, and all lists, are whole
    Widening widening;
    int64_t builds; // of the cells' lists
    ARRAY(Tile) tiles;
    ARRAY(Tile) spares; // by thread: lists to fill while the old ones are read
    Tile single;        // see neighbours_single_out
    ARRAY(Section) sections;
    ARRAY(Listed) listed; // by cell
    ARRAY(Slack) slack;   // by cell
    Grid grid;
} Neighbours;

// Rebuilds whatever is out of date. The world must be compact.
bool neighbours_update(Neighbours *nb, const World *w, WallIndex *walls, Error *err);
void neighbours_free(Neighbours *nb);

// These two are for a world in which only constants have changed since the last update. The first
// follows a change of one cell, and is false if that takes an update. The second lists one cell's
// contacts in nb->single, and is false if out of memory.
bool neighbours_remeasure(Neighbours *nb, const World *w, int cell);
bool neighbours_single_out(Neighbours *nb, const World *w, const WallIndex *walls, int cell);

// Brings the shifts of a tile's links up to date. It is left to whoever is about to read them.
void tile_shift_links(Tile *t, const Box *box);

// How much further a cell could move from `position`, in `box`, with its lists still whole.
double neighbours_slack(const Neighbours *nb, const Cell *c, VecArray position, const Box *box);

// The narrowest margin, for all that must not depend on the lists.
static inline double cell_margin(const Cell *c) {
    return 0.145 * greater(c->material.thickness, cell_mean_edge(c));
}

// How far a cell's vertices may move before its lists are renewed.
static inline double list_margin(const Neighbours *nb, const Cell *c) {
    return nb->widening.factor * cell_margin(c);
}

// A strain of the box uses up this many times its own size of a cell's narrowest margin.
static inline double cell_strained_gap(const Cell *c) {
    return c->material.thickness + adhesion_width(c) + 2 * cell_margin(c);
}

static inline bool tile_owns(const Tile *t, int cell) {
    return (cell >= t->first_cell) & (cell < t->end_cell);
}
