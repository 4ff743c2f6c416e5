// The constants of one cell.
#pragma once

#include "model/quantity.h"
#include "model/shape.h"

#define MATERIAL_MEMBER(name, ...) double name;

// When an outline gets other vertices, joins another, or comes apart.
typedef struct {
    double shortest, longest; // edges; 0 if it is not remeshed
    double coalesce_after;
    bool coalesces, pinches_off;
} Habits;

typedef struct {
    MATERIAL_CONSTANTS(MATERIAL_MEMBER)
    // What it was derived from decides how the constants follow when the cell is scaled. A drop's
    // edges have no rest length: k_edge only keeps them equal.
    bool shell, drop;
    bool tissue; // a drop with the vertex model's energy, whose `tension` is that of a junction
    bool uneven; // a drop whose tension can differ along its outline
    bool sticky; // a drop that adheres, or has done so: see sliding.h
    bool deep;   // a shell whose depth is not 1
    double edge; // of a drop: its mean edge when it was last given its vertices, or scaled
    Habits habits;
} Material;

// A surface that flows has no spring at all.
static inline bool material_flows(const Material *m) { return m->tissue || m->uneven; }
static inline bool material_slides(const Material *m) { return material_flows(m) || m->sticky; }
static inline bool material_has_stretches(const Material *m) {
    return m->sticky && !material_flows(m);
}
static inline double material_k_edge(const Material *m) {
    return material_flows(m) ? 0 : m->k_edge;
}

// The part of `tension` that one outline carries, and the tension of a surface that is free.
static inline double material_tension_share(const Material *m) { return m->tissue ? 0.5 : 1; }
static inline double material_tension(const Material *m) {
    return m->tissue ? (m->tension + m->adhesion) / 2 : m->tension;
}

// The constant in a row of the built-in quantities.
double *material_constant(const Material *m, int row);

// A material as a user states it. A k_contact or thickness of 0 asks for the default, and so does a
// tissue's adhesion of less than 0.
typedef struct {
    Material given;
    double young, width, depth, density, bulk; // of a shell; a drop has the last two
} MaterialDef;

Material material_resolve(const MaterialDef *def, const Shape *shape);

// One value of a constant, after a change by this factor.
double material_follow(const Material *m, double value, Powers powers, double factor);

// Each changes all constants as their rows say. With the second a shell or a drop keeps its density
// and its bulk modulus.
Material material_scaled(Material m, double factor);
void material_resize(Material *m, double area_factor);
// Keeps the outline as stiff as it was, with edges of another length.
void material_respace(Material *m, double old_edge, double edge);

// Fails if a constant has left the range in which the engine's products stay finite.
bool material_check(const Material *m, Error *err);

static inline double material_contact_stiffness(const Material *a, const Material *b) {
    return a->k_contact == b->k_contact
               ? a->k_contact
               : 2 * a->k_contact * b->k_contact / (a->k_contact + b->k_contact);
}

static inline bool material_has_dashpots(const Material *m) {
    return m->contact_damping > 0 || m->contact_drag > 0;
}
