#include "fluid/launch.h"

#include "fluid/pace.h"
#include "model/cell.h"

static void set_node(const Fluid *f, int node, Vec u) {
    int column = node % f->stride, row = node / f->stride;
    double drag = fluid_gap_drag(f);
    Vec now = fluid_lattice_velocity(f, column, row, fluid_body_force(f), drag),
        lack = vec_scale(vec_step(vec_scale(u, 1 / fluid_speed_unit(f)), -1, now),
                         1 / fluid_kept_at(f, node, drag));
    for (int i = EAST; i < DIRECTIONS; i++)
        fluid_row(f, i, row)[column] += 3 * WEIGHT[i] * vec_dot(step_of(i), lack);
}

bool fluid_launch(Lattice *l, World *w, const Cell *c, Error *err) {
    Fluid *f = w->fluid;
    if (!c->material.drop || !world_is_immersed(w) || fluid_creeps(f)) return true;
    if (!lattice_fit(l, w, err)) return false;
    Ring ring = world_ring(w, c);
    Bounds b = ring_bounds(&ring);
    RigidMotion motion = cell_rigid_motion(w, c, w->velocity);
    pace_allow(l, f,
               vec_length(motion.velocity) + fabs(motion.spin) * vec_distance(b.lo, b.hi) / 2);
    Vec apart;
    lattice_node_near(w, b.lo, &apart);
    Vec first = vec_sub(b.lo, apart);
    int columns = (int)clamp((b.hi.x - first.x) / f->h.x + 1, 0, f->columns),
        rows = (int)clamp((b.hi.y - first.y) / f->h.y + 1, 0, f->rows);
    for (int row = 0; row < rows; row++) {
        for (int column = 0; column < columns; column++) {
            Vec p = {first.x + column * f->h.x, first.y + row * f->h.y};
            int node = lattice_node_near(w, p, &apart);
            if (vec_length(apart) < f->spacing / 2 && lattice_is_wet(l, node) &&
                ring_contains(&ring, p))
                set_node(
                    f, node,
                    vec_step(motion.velocity, motion.spin, vec_perp(vec_sub(p, motion.center))));
        }
    }
    f->correcting = true;
    lattice_forget(l);
    return true;
}
