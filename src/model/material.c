#include "model/material.h"

#include <stdlib.h>

// A droplet's defaults: its bulk modulus over its Laplace pressure, and two stiffnesses over the
// tension per edge length and per thickness.
static const double DROP_BULK = 200, DROP_SPACING = 10, DROP_CONTACT = 100;

// A tissue's: its thickness over the root of its area; its adhesion over the tension that a
// junction has with the perimeter stretched to TAUT_INDEX, or by LEAST_STRETCH at least; and a
// contact's stiffness for each length, over the adhesion per square of the thickness.
static const double TISSUE_SKIN = 0.02, TISSUE_ADHESION = 2, TAUT_INDEX = 3.8, LEAST_STRETCH = 0.2,
                    TISSUE_CONTACT = 4;

static Material resolve_tissue(const MaterialDef *def, const Shape *shape) {
    Material m = def->given;
    double size = sqrt(shape->rest_area), edge = shape_mean_edge(shape),
           stretch = size * greater(TAUT_INDEX - m.shape_index, LEAST_STRETCH),
           adhesion = TISSUE_ADHESION * (m.tension + 2 * m.k_perimeter * stretch);
    if (m.thickness == 0) m.thickness = TISSUE_SKIN * size;
    if (m.adhesion < 0) m.adhesion = adhesion;
    m.mass = def->density * shape->rest_area / shape->n;
    if (m.k_contact == 0)
        m.k_contact = (TISSUE_CONTACT * greater(adhesion, m.adhesion) / m.thickness +
                       m.k_area * shape->rest_area) *
                      greater(edge / m.thickness, 2);
    m.k_edge = m.k_contact; // of no effect
    return m;
}

Material material_resolve(const MaterialDef *def, const Shape *shape) {
    if (def->given.tissue) return resolve_tissue(def, shape);
    Material m = def->given;
    double edge = shape_mean_edge(shape);
    if (m.shell) {
        double section = def->width * def->depth;
        m.deep = def->depth != 1;
        m.k_edge = def->young * section / edge;
        m.k_bend = m.k_edge * def->width * def->width / 12;
        m.k_area = def->bulk * def->depth / shape->rest_area;
        m.mass = def->density * section * (shape->perimeter / shape->n);
    }
    if (shape->open) m.k_area = 0;
    if (m.thickness == 0) m.thickness = m.shell ? def->width : edge;
    if (m.drop) {
        double bulk =
            def->bulk > 0 ? def->bulk : DROP_BULK * m.tension / sqrt(shape->rest_area / PI);
        m.edge = edge;
        m.k_edge = DROP_SPACING * m.tension / edge;
        m.k_area = bulk / shape->rest_area;
        m.mass = def->density * shape->rest_area / shape->n;
    }
    if (m.k_contact == 0) m.k_contact = m.drop ? DROP_CONTACT * m.tension / m.thickness : m.k_edge;
    return m;
}

double material_follow(const Material *m, double value, Powers powers, double factor) {
    int power = m->drop && !m->tissue ? powers.drop : m->shell ? powers.shell : powers.plain;
    double product = 1;
    for (int k = 0; k < abs(power); k++) product *= factor;
    return power < 0 ? value / product : value * product;
}

// `which` is the offset of some Powers in a Quantity.
static void follow_all(Material *m, size_t which, double factor) {
    for (int row = 0; row < CONSTANTS; row++) {
        const Powers *powers = (const Powers *)((const char *)&built_in_quantities[row] + which);
        *material_constant(m, row) =
            material_follow(m, *material_constant(m, row), *powers, factor);
    }
}

Material material_scaled(Material m, double factor) {
    follow_all(&m, offsetof(Quantity, by_size), factor);
    m.edge *= factor;
    return m;
}

void material_resize(Material *m, double area_factor) {
    follow_all(m, offsetof(Quantity, by_area), area_factor);
}

// A drop's k_edge is no constant of its own, but follows its tension.
void material_respace(Material *m, double old_edge, double edge) {
    follow_all(m, offsetof(Quantity, by_edge), edge / old_edge);
    if (!m->drop || m->tissue) return;
    m->edge = edge;
    if (m->tension > 0) m->k_edge = DROP_SPACING * m->tension / edge;
}

double *material_constant(const Material *m, int row) {
#define OFFSET(name, ...) offsetof(Material, name),
    static const size_t offsets[] = {MATERIAL_CONSTANTS(OFFSET)};
    return (double *)((char *)m + offsets[row]);
}

bool material_check(const Material *m, Error *err) {
    for (int row = 0; row < CONSTANTS; row++) {
        if (!quantity_check(&built_in_quantities[row], *material_constant(m, row), err))
            return false;
    }
    return true;
}
