// What a law can read. law/variables.c has those that follow from others, and the site of each of
// the rest measures it.
#pragma once

#include "model/world.h"

// Each with the name that a user reads it by, if any, and the site that has it. A vertex's are also
// an angle's, and every site reaches a cell's through `cell`, `a` or `b`.
#define VARIABLES(V)                                                                               \
    V(TIME, "time", SITES)                                                                         \
    V(SCARCITY, NULL, SITES)                                                                       \
    V(IN_BOX, NULL, SITES)                                                                         \
    V(QUANTITY, NULL, SITES)                                                                       \
    V(FIELD, NULL, SITES)                                                                          \
    V(FACING, NULL, SITES)                                                                         \
    V(STATE, NULL, SITES)                                                                          \
    V(ELAPSED, NULL, SITES)                                                                        \
    V(X, "x", ON_VERTEX)                                                                           \
    V(Y, "y", ON_VERTEX)                                                                           \
    V(VX, "vx", ON_VERTEX)                                                                         \
    V(VY, "vy", ON_VERTEX)                                                                         \
    V(LENGTH, "length", ON_VERTEX)                                                                 \
    V(NX, "nx", ON_VERTEX)                                                                         \
    V(NY, "ny", ON_VERTEX)                                                                         \
    V(ANGLE, "angle", ON_VERTEX)                                                                   \
    V(REST_ANGLE, "rest_angle", ON_VERTEX)                                                         \
    V(TOUCHING, "touching", ON_VERTEX)                                                             \
    V(K_BEND, "k_bend", ON_VERTEX)                                                                 \
    V(ADHESION, "adhesion", ON_VERTEX)                                                             \
    V(CHORD_X, NULL, ON_VERTEX)                                                                    \
    V(CHORD_Y, NULL, ON_VERTEX)                                                                    \
    V(PER_LENGTH, NULL, ON_VERTEX)                                                                 \
    V(EDGE_X, "x", ON_EDGE)                                                                        \
    V(EDGE_Y, "y", ON_EDGE)                                                                        \
    V(EDGE_DX, "dx", ON_EDGE)                                                                      \
    V(EDGE_DY, "dy", ON_EDGE)                                                                      \
    V(EDGE_LENGTH, "length", ON_EDGE)                                                              \
    V(EDGE_REST_LENGTH, "rest_length", ON_EDGE)                                                    \
    V(EDGE_NX, "nx", ON_EDGE)                                                                      \
    V(EDGE_NY, "ny", ON_EDGE)                                                                      \
    V(EDGE_TOUCHING, "touching", ON_EDGE)                                                          \
    V(EDGE_K, "k_edge", ON_EDGE)                                                                   \
    V(EDGE_TENSION, "tension", ON_EDGE)                                                            \
    V(EDGE_RATE, "rate", ON_EDGE)                                                                  \
    V(EDGE_PER_LENGTH, NULL, ON_EDGE)                                                              \
    V(CELL_QUANTITY, NULL, ON_CELL)                                                                \
    V(CELL_RESTING_MEAN, NULL, ON_CELL)                                                            \
    V(CELL_FIELD, NULL, ON_CELL)                                                                   \
    V(CELL_NEIGHBOURS, NULL, ON_CELL)                                                              \
    V(CELL_CONTACT_LENGTH, "contact_length", ON_CELL)                                              \
    V(CELL_IS_CONTENT, "is_content", ON_CELL)                                                      \
    V(CELL_AREA, "area", ON_CELL)                                                                  \
    V(CELL_PERIMETER, "perimeter", ON_CELL)                                                        \
    V(CELL_X, "x", ON_CELL)                                                                        \
    V(CELL_Y, "y", ON_CELL)                                                                        \
    V(CELL_VX, "vx", ON_CELL)                                                                      \
    V(CELL_VY, "vy", ON_CELL)                                                                      \
    V(CELL_REST_PERIMETER, "rest_perimeter", ON_CELL)                                              \
    V(CELL_N, "n", ON_CELL)                                                                        \
    V(CELL_PRESSURE, "pressure", ON_CELL)                                                          \
    V(CELL_ASPHERICITY, "asphericity", ON_CELL)                                                    \
    V(CELL_EDGE_SQUARES, NULL, ON_CELL)                                                            \
    V(CELL_TURN_SQUARES, NULL, ON_CELL)                                                            \
    V(CELL_PER_LENGTH, NULL, ON_CELL)                                                              \
    V(CELL_OVERFILL, NULL, ON_CELL)                                                                \
    V(CELL_HELD_PRESSURE, NULL, ON_CELL)                                                           \
    V(CELL_KIND, NULL, ON_CELL)                                                                    \
    V(CELL_TENSION_SHARE, NULL, ON_CELL)                                                           \
    V(CELL_STICKY_WIDTH, NULL, ON_CELL)                                                            \
    V(CONTACT_OVERLAP, "overlap", ON_CONTACT)                                                      \
    V(CONTACT_DISTANCE, "distance", ON_CONTACT)                                                    \
    V(CONTACT_REACH, "reach", ON_CONTACT)                                                          \
    V(CONTACT_K, "k", ON_CONTACT)                                                                  \
    V(CONTACT_LENGTH, "length", ON_CONTACT)                                                        \
    V(CONTACT_RATE, "rate", ON_CONTACT)                                                            \
    V(CONTACT_SLIP, "slip", ON_CONTACT)                                                            \
    V(CONTACT_SHARE, NULL, ON_CONTACT)                                                             \
    V(CONTACT_ALONG, NULL, ON_CONTACT)                                                             \
    V(CONTACT_PER_LENGTH, NULL, ON_CONTACT)                                                        \
    V(CONTACT_END_QUANTITY, NULL, ON_CONTACT)                                                      \
    V(PAIR_DISTANCE, "distance", ON_PAIR)                                                          \
    V(PAIR_DX, "dx", ON_PAIR)                                                                      \
    V(PAIR_DY, "dy", ON_PAIR)                                                                      \
    V(BOND_LENGTH, "length", ON_BOND)                                                              \
    V(BOND_REST_LENGTH, "rest_length", ON_BOND)                                                    \
    V(BOND_RATE, "rate", ON_BOND)                                                                  \
    V(BOND_K, "k", ON_BOND)

#define VARIABLE_NUMBER(what, name, site) V_##what,
typedef enum { VARIABLES(VARIABLE_NUMBER) WHATS } What;

typedef struct {
    What what;
    int side; // 1 for `b`
    // Of a quantity; the column of a state; of a field, as from world_find_reading; or the field's
    // index, for V_SCARCITY and V_IN_BOX.
    int row;
} Variable;

extern const char *const variable_names[WHATS];
extern const Site variable_sites[WHATS];

static inline bool variable_is_velocity(What what) {
    return what == V_VX || what == V_VY || what == V_CELL_VX || what == V_CELL_VY ||
           what == V_EDGE_RATE || what == V_CONTACT_RATE || what == V_CONTACT_SLIP ||
           what == V_BOND_RATE;
}

static inline bool variable_is_quantity(What what) {
    return what == V_QUANTITY || what == V_CELL_QUANTITY || what == V_CELL_RESTING_MEAN;
}

static inline bool variable_is_field(What what) { return what == V_FIELD || what == V_CELL_FIELD; }

// These are measured on junctions, and the first two are of a property.
static inline bool variable_is_signal(What what) {
    return what == V_CELL_NEIGHBOURS || what == V_FACING;
}
static inline bool variable_is_of_junctions(What what) {
    return variable_is_signal(what) || what == V_CELL_CONTACT_LENGTH;
}

static inline bool site_is_on_outline(Site site) { return site <= ON_ANGLE; }

// Looks up a name such as "length" or "a.charge". False if such a law cannot read it.
bool variable_find(const World *w, Site site, LawKind kind, const char *name, Variable *found);

// The first law that reads a built-in variable or number of this name, or NULL.
const Law *variable_reader(const World *w, const char *name);

bool law_reads_junctions(const World *w, const Law *law);

// Whether some site gives the name a meaning of its own, so that no field may have it.
bool variable_name_is_taken(const char *name);
