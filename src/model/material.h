// The constants of one cell.
#pragma once

#include "model/shape.h"

typedef struct {
    double k_edge, k_bend, k_area, k_contact;
    double mass; // of one vertex
    double thickness, tension, damping;
    bool shell; // derived from a shell, so the constants follow when the cell is scaled
} Material;

// A material as a user states it. A k_contact or thickness of 0 asks for the default.
typedef struct {
    Material given;
    double young, width, depth, density, bulk; // read when given.shell is set
} MaterialDef;

Material material_resolve(const MaterialDef *def, const Shape *shape);
Material material_scaled(Material m, double factor);

// Fails if a constant has left the range in which the engine's products stay finite.
bool material_check(const Material *m, Error *err);

static inline double material_contact_stiffness(const Material *a, const Material *b) {
    return a->k_contact == b->k_contact
               ? a->k_contact
               : 2 * a->k_contact * b->k_contact / (a->k_contact + b->k_contact);
}
