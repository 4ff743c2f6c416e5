#include "fluid/probe.h"

#include "fluid/paint.h"
#include "model/cell.h"

Vec fluid_node_velocity(const Lattice *l, const World *w, int column, int row) {
    const Fluid *f = w->fluid;
    int node = fluid_node(f, column, row);
    if (lattice_is_wet(l, node)) return vec_scale(l->velocities[node], fluid_speed_unit(f));
    const Boundary *s = lattice_boundary(l, node);
    int wall = s ? s->wall : -2 - l->boundary_of[node];
    if (wall == NO_WALL) return (Vec){0, 0};
    const Body *b = &w->walls.at[wall].body;
    Vec arm = s ? vec_sub(s->arm, s->to_wall) : vec_sub(fluid_point(f, column, row), body_pivot(b));
    if (!s)
        arm = vec_add(arm,
                      box_shift(&w->box, box_homeward(&w->box, vec_add(arm, box_center(&w->box)))));
    Vec u = velocity_at(b->velocity, arm);
    return s ? vec_add(u, spot_velocity(&w->walls.at[wall], s->spot, wall_own_velocity)) : u;
}

// The two nodes about a place along one axis. Beyond the last one they are the last two, and `part`
// is outside 0 to 1.
typedef struct {
    int nodes[2];
    double part;
} Between;

static Between between(double place, double corner, double h, int count, bool periodic) {
    double at = (place - corner) / h - 0.5;
    if (periodic) at -= floor(at / count) * count;
    int first = (int)clamp(at, 0, periodic ? count - 1 : count - 2);
    return (Between){{first, wrapped(first + 1, count)}, at - first};
}

typedef struct {
    double weight;
    Vec apart; // from the node to the point
    int column, row, node;
    bool seen;
} Corner;

// A point outside the box is brought to its edge. Returns whether all four are in plain view.
static bool find_corners(const Lattice *l, const World *w, Vec p, bool extrapolates,
                         Corner corners[4]) {
    const Fluid *f = w->fluid;
    Bounds box = box_bounds(&w->box);
    if (!w->box.periodic_x) p.x = clamp(p.x, box.lo.x, box.hi.x);
    if (!w->box.periodic_y) p.y = clamp(p.y, box.lo.y, box.hi.y);
    Between x = between(p.x, f->corner.x, f->h.x, f->columns, w->box.periodic_x),
            y = between(p.y, f->corner.y, f->h.y, f->rows, w->box.periodic_y);
    Vec part = {clamp(x.part, 0, 1), clamp(y.part, 0, 1)};
    bool plain = true;
    for (int k = 0; k < 4; k++) {
        Corner *c = &corners[k];
        int right = k % 2, up = k / 2;
        c->column = x.nodes[right], c->row = y.nodes[up],
        c->node = fluid_node(f, c->column, c->row);
        c->apart = (Vec){(x.part - right) * f->h.x, (y.part - up) * f->h.y};
        c->seen = l->plain[c->node] || (lattice_is_wet(l, c->node) &&
                                        !boundary_hides(lattice_boundary(l, c->node), c->apart));
        plain &= c->seen;
    }
    if (plain && extrapolates) part = (Vec){x.part, y.part};
    for (int k = 0; k < 4; k++)
        corners[k].weight = (k % 2 ? part.x : 1 - part.x) * (k / 2 ? part.y : 1 - part.y);
    return plain && part.x == x.part && part.y == y.part;
}

// Between a wall and the last nodes, the velocity goes over to the wall's in a straight line.
static Vec velocity_by_wall(const Lattice *l, const World *w, const Corner corners[4]) {
    const Corner *best = corners;
    const Boundary *boundary = NULL;
    Vec sum = {0, 0}, apart = {0, 0};
    double seen = 0, least = INFINITY;
    for (const Corner *c = corners; c < corners + 4; c++) {
        if (c->weight > best->weight && !boundary) best = c;
        if (!c->seen || c->weight == 0) continue;
        const Boundary *own = lattice_boundary(l, c->node);
        seen += c->weight, apart = vec_step(apart, c->weight, c->apart);
        sum = vec_step(sum, c->weight, fluid_node_velocity(l, w, c->column, c->row));
        if (own && own->clearance < least) least = own->clearance, boundary = own, best = c;
    }
    if (seen == 0) {
        const Boundary *own = lattice_boundary(l, best->node);
        return own && lattice_is_wet(l, best->node)
                   ? boundary_velocity(w, own)
                   : fluid_node_velocity(l, w, best->column, best->row);
    }
    if (!boundary) return vec_scale(sum, 1 / seen);
    Vec toward = vec_scale(boundary->to_wall, 1 / vec_length(boundary->to_wall)),
        wall = boundary_velocity(w, boundary);
    double own = boundary->clearance - vec_dot(toward, best->apart),
           theirs = own + vec_dot(toward, apart) / seen;
    return vec_mix(wall, vec_scale(sum, 1 / seen), theirs > 0 ? clamp(own / theirs, 0, 1.5) : 0);
}

Vec fluid_velocity_roughly(const Lattice *l, const World *w, Vec p) {
    Corner corners[4];
    if (!find_corners(l, w, p, false, corners)) return velocity_by_wall(l, w, corners);
    Vec sum = {0, 0};
    for (int k = 0; k < 4; k++)
        sum = vec_step(sum, corners[k].weight, l->velocities[corners[k].node]);
    return vec_scale(sum, fluid_speed_unit(w->fluid));
}

// How far the velocity sags between two nodes along one axis, by the second differences of those
// corners that have both neighbours.
static Vec sag_along(const Lattice *l, const Fluid *f, const Corner corners[4], int direction,
                     double part) {
    Vec sum = {0, 0};
    double weight = 0;
    for (const Corner *c = corners; c < corners + 4; c++) {
        if (lattice_is_closed(l, c->node, direction) ||
            lattice_is_closed(l, c->node, opposite_of(direction)))
            continue;
        Vec second = vec_scale(l->velocities[c->node], -2);
        for (int sign = -1; sign <= 1; sign += 2)
            second =
                vec_add(second, l->velocities[fluid_node(
                                    f, wrapped(c->column + sign * STEP_X[direction], f->columns),
                                    wrapped(c->row + sign * STEP_Y[direction], f->rows))]);
        sum = vec_step(sum, c->weight, second), weight += c->weight;
    }
    return vec_scale(sum, weight > 0 ? part * (part - 1) / (2 * weight) : 0);
}

Vec fluid_velocity_at(const Lattice *l, const World *w, Vec p) {
    const Fluid *f = w->fluid;
    Corner corners[4];
    Vec u = fluid_velocity_roughly(l, w, p);
    if (!find_corners(l, w, p, false, corners)) return u;
    return vec_step(u, fluid_speed_unit(f),
                    vec_add(sag_along(l, f, corners, EAST, corners[0].apart.x / f->h.x),
                            sag_along(l, f, corners, NORTH, corners[0].apart.y / f->h.y)));
}

Vec fluid_mean_velocity(const Lattice *l, const World *w) {
    const Fluid *f = w->fluid;
    Vec all = {0, 0};
    for (int row = 0; row < f->rows; row++) {
        Vec sum = {0, 0};
        for (int column = 0; column < f->columns; column++)
            sum = vec_step(vec_add(sum, fluid_node_velocity(l, w, column, row)),
                           fluid_speed_unit(f), f->impulses[fluid_node(f, column, row)]);
        all = vec_add(all, sum);
    }
    return vec_scale(all, f->h.x / w->box.size.x * (f->h.y / w->box.size.y));
}

double fluid_flux(const Lattice *l, const World *w, Vec from, Vec to) {
    int count = (int)clamp(ceil(4 * vec_distance(from, to) / w->fluid->spacing), 1, 1e7);
    Vec sum = {0, 0};
    for (int k = 0; k < count; k++)
        sum = vec_add(sum, fluid_velocity_at(l, w, vec_mix(from, to, (k + 0.5) / count)));
    return vec_cross(sum, vec_sub(to, from)) / count;
}

static double pressure_within(const World *w, const Cell *c) {
    return c && w->fluid->coupled ? cell_pressure(w, c) : 0;
}

bool lattice_measure_pressures(Lattice *l, const World *w, Error *err) {
    if (!l->inner_pressures && !(l->inner_pressures = doubles_new(fluid_nodes(w->fluid))))
        return FAIL_MEMORY(err);
    if (l->pressures_state != w->revision.state)
        paint_cells(l->inner_pressures, w, pressure_within);
    l->pressures_state = w->revision.state;
    return true;
}

double fluid_node_pressure(const Lattice *l, const World *w, int column, int row) {
    const Fluid *f = w->fluid;
    int node = fluid_node(f, column, row);
    if (!lattice_is_wet(l, node)) return f->base_pressure;
    return f->base_pressure + fluid_density_at(f, column, row) * fluid_pressure_unit(f) +
           l->inner_pressures[node];
}

double fluid_pressure_at(const Lattice *l, const World *w, Vec p) {
    Corner corners[4];
    double sum = 0, seen = 0;
    bool plain = find_corners(l, w, p, true, corners);
    for (const Corner *c = corners; c < corners + 4; c++) {
        double weight = !c->seen ? 0 : plain ? c->weight : c->weight + 1e-9;
        sum += weight * fluid_node_pressure(l, w, c->column, c->row), seen += weight;
    }
    return seen > 0 ? sum / seen : w->fluid->base_pressure;
}
