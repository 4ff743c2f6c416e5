#include "model/material.h"

// A droplet's defaults: its bulk modulus over its Laplace pressure, and two stiffnesses over the
// tension per edge length and per thickness.
static const double DROP_BULK = 200, DROP_SPACING = 10, DROP_CONTACT = 100;

Material material_resolve(const MaterialDef *def, const Shape *shape) {
    Material m = def->given;
    double edge = shape_mean_edge(shape);
    if (m.shell) {
        double section = def->width * def->depth;
        m.k_edge = def->young * section / edge;
        m.k_bend = m.k_edge * def->width * def->width / 12;
        m.k_area = def->bulk * def->depth / shape->rest_area;
        m.mass = def->density * section * (shape->perimeter / shape->n);
    }
    if (shape->open) m.k_area = 0;
    if (m.thickness == 0) m.thickness = m.shell ? def->width : edge;
    if (m.fluid) {
        double bulk =
            def->bulk > 0 ? def->bulk : DROP_BULK * m.tension / sqrt(shape->rest_area / PI);
        m.k_edge = DROP_SPACING * m.tension / edge;
        m.k_area = bulk / shape->rest_area;
        m.mass = def->density * shape->rest_area / shape->n;
    }
    if (m.k_contact == 0) m.k_contact = m.fluid ? DROP_CONTACT * m.tension / m.thickness : m.k_edge;
    return m;
}

Material material_scaled(Material m, double factor) {
    m.thickness *= factor;
    if (m.fluid) {
        m.k_edge /= factor;
        m.k_contact /= factor;
    }
    if (m.shell || m.fluid) {
        m.k_bend *= factor * factor;
        m.k_area /= factor * factor;
        m.mass *= factor * factor;
    }
    return m;
}

void material_respace(Material *m, double old_edge, double edge) {
    m->k_bend *= old_edge / edge;
    m->k_edge =
        m->fluid && m->tension > 0 ? DROP_SPACING * m->tension / edge : m->k_edge * old_edge / edge;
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
