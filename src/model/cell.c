#include "model/cell.h"

#include "model/local.h"
#include "model/nesting.h"
#include "model/sliding.h"

static const double LEFT_OUT_THICKNESSES = 1.5; // the reach within which self-contact is left out

bool cell_check_fits(const Box *box, const Cell *c, Bounds bounds, Error *err) {
    double edge = c->scale * c->shape->shortest_edge, detail = lesser(edge, c->material.thickness);
    double far = bounds_span(bounds_with(bounds, (Vec){0, 0}));
    if (!(edge >= 1e-60 && far <= 1e60))
        return FAIL(err, "the cell's size would leave the range 1e-60 to 1e+60");
    if (!(far <= 1e12 * detail))
        return FAIL(
            err,
            "the cell reaches %g from the origin, too far to resolve its edges and thickness of %g",
            far, detail);
    if (!box_admits(box, bounds_grow(bounds, greater(c->material.thickness, cell_mean_edge(c)))))
        return FAIL(err, "the cell, with its thickness, is longer than %d periods of the box",
                    MAX_PERIODS);
    return true;
}

static Bounds disk(Vec center, double radius) {
    return bounds_grow((Bounds){center, center}, radius);
}

double cell_window_radius(const Cell *c) {
    double reach = LEFT_OUT_THICKNESSES * c->material.thickness;
    // Where a contact ends, several vertices of a sliding outline may be within one thickness.
    if (material_slides(&c->material)) reach += 3.2 * cell_mean_edge(c);
    return reach / c->scale;
}

void cell_update_window(const World *w, Cell *c) {
    c->window = (SelfWindow){INFINITY, c->n, c->n};
    if (w->self_contact) c->window = shape_window(c->shape, cell_window_radius(c));
}

bool cell_own_shape(Cell *c) {
    Shape *copy = c->shape->references > 1 ? shape_copy(c->shape) : shape_retain(c->shape);
    if (!copy) return false;
    shape_release(c->shape);
    c->shape = copy;
    return true;
}

void cell_draw_heading(const World *w, Cell *c) {
    Random random = random_seeded(~w->noise_key, (uint64_t)c->id);
    c->heading = PI * (2 * random_next(&random) - 1);
}

// Moves def->at to the image that lies inside the host.
static bool find_place_inside(const World *w, CellDef *def, Error *err) {
    const Cell *host = world_cell(w, def->host);
    if (host->open) return FAIL(err, "a fibre has no inside, so it cannot be a host");
    if (cell_depth(w, host) == MAX_NESTING)
        return FAIL(err, "cells can be nested at most %d deep", MAX_NESTING);
    double x[MAX_VERTICES] = {0}, y[MAX_VERTICES] = {0};
    Ring outer = world_ring(w, host), rest = shape_ring(def->shape), inner = rest;
    inner.x = x, inner.y = y;
    for (int i = 0; i < rest.n; i++)
        vecs_set((VecArray){x, y}, i, vec_turn(ring_point(&rest, i), vec_polar(def->angle)));
    EACH_IMAGE (walk, &w->box, ((Bounds){def->at, def->at}), ring_bounds(&outer)) {
        inner.shift = vec_add(def->at, walk.shift);
        if (!ring_contains(&outer, ring_point(&inner, 0)) ||
            rings_gap(&inner, &outer, host->material.thickness) == 0)
            continue;
        def->at = inner.shift;
        return true;
    }
    return FAIL(err, "the outline does not lie inside cell %d; move it, or make it smaller",
                host->id);
}

static bool suits(const Material *m, const Shape *shape, Error *err) {
    if (shape->open && m->drop)
        return FAIL(err,
                    "a fibre cannot be a drop; give it a material from sq.shell or sq.material");
    if (shape->rest_area < shape->area && m->k_area == 0)
        return FAIL(
            err,
            "a shape with an asphericity needs a material with k_area > 0 (for a shell, bulk > 0)");
    return material_check(m, err);
}

Cell *cell_add(World *w, const CellDef *given, Error *err) {
    CellDef def = *given;
    Shape *shape = def.shape;
    Cell cell = {.n = shape->n,
                 .open = shape->open,
                 .shape = shape,
                 .scale = 1,
                 .rest_area = shape->rest_area,
                 .material = material_resolve(def.material, shape)};
    if (!suits(&cell.material, shape, err) ||
        !cell_check_fits(&w->box, &cell, disk(def.at, shape->radius), err) ||
        (def.host && !find_place_inside(w, &def, err)) || !world_reserve(w, 1, shape->n, err))
        return NULL;
    cell_update_window(w, &cell);
    shape_retain(shape);
    Cell *c = world_append(w, cell);
    cell_draw_heading(w, c);
    Vec turn = vec_polar(def.angle);
    for (int i = 0; i < c->n; i++) {
        Vec arm = vec_turn((Vec){shape->x[i], shape->y[i]}, turn);
        vecs_set(w->position, c->first + i, vec_add(def.at, arm));
        vecs_set(w->velocity, c->first + i, vec_step(def.velocity, def.spin, vec_perp(arm)));
    }
    if (def.host) cell_enter_host(w, c, world_cell(w, def.host));
    return c;
}

RigidMotion cell_rigid_motion(const World *w, const Cell *c, VecArray velocity) {
    Ring ring = world_ring(w, c), speeds = vecs_ring(velocity, c);
    RigidMotion motion = {ring_mean(&ring), ring_mean(&speeds), 0};
    double inertia = 0;
    for (int i = 0; i < c->n; i++) {
        Vec arm = vec_sub(ring_point(&ring, i), motion.center);
        motion.spin += vec_cross(arm, vec_sub(ring_point(&speeds, i), motion.velocity));
        inertia += vec_dot(arm, arm);
    }
    motion.spin /= inertia;
    return motion;
}

Energy cell_energy(const World *w, const Cell *c, VecArray velocity) {
    double speed2 = 0;
    for (int k = c->first; k < c->first + c->n; k++)
        speed2 += vec_dot(vecs_get(velocity, k), vecs_get(velocity, k));
    return (Energy){-c->material.mass * c->n * vec_dot(w->gravity, cell_center(w, c)),
                    c->material.mass * speed2 / 2};
}

double cell_angle(const World *w, const Cell *c) {
    Ring ring = world_ring(w, c), rest = shape_ring(c->shape);
    Vec center = ring_mean(&ring), sum = {0, 0};
    for (int i = 0; i < c->n; i++)
        sum = vec_add(sum, vec_unturn(vec_sub(ring_point(&ring, i), center), ring_point(&rest, i)));
    return atan2(sum.y, sum.x);
}

double cell_held_pressure(const World *w, const Cell *c) {
    double sum = 0;
    for (; c; c = world_cell(w, c->host)) sum += c->held_pressure;
    return sum;
}

double cell_pressure(const World *w, const Cell *c) {
    Ring ring = world_ring(w, c);
    double k_area = world_replaces(w, ON_CELL, c->kind) ? 0 : c->material.k_area;
    return k_area * (c->rest_area + cell_overfill(w, c) - ring_area(&ring)) + c->law_pressure +
           cell_held_pressure(w, c);
}

double cell_mean(const World *w, const Cell *c, const double *values, Scope scope, bool at_rest) {
    if (scope == PER_CELL) return *values;
    Ring ring = world_ring(w, c);
    double sum = 0, weights = 0;
    for (int i = 0; i < (scope == PER_EDGE ? cell_edge_count(c) : c->n); i++) {
        double weight = scope == PER_VERTEX || (at_rest && c->material.drop) ? 1
                        : at_rest                                            ? c->shape->length[i]
                                  : vec_length(ring_edge(&ring, i));
        sum += weight * (values[i] - values[0]), weights += weight;
    }
    return values[0] + sum / weights;
}

// The area shared by two disks of this diameter whose centres are `apart`.
static double lens_area(double diameter, double apart) {
    if (apart >= diameter) return 0;
    double c = apart / diameter;
    return diameter * diameter / 2 * (acos(c) - c * sqrt(1 - c * c));
}

double cell_covered_area(const World *w, const Cell *c) {
    Ring ring = world_ring(w, c);
    double t = c->material.thickness, area = ring_area(&ring), disk_area = PI * t * t / 4;
    double outside = c->open ? 1 : 0.5; // the part of the skin that the outline does not enclose
    if (!w->rough) return area + ring_perimeter(&ring) * t * outside + disk_area;
    area += (c->n * outside + !c->open) * disk_area;
    for (int i = 0; i < cell_edge_count(c); i++)
        area -= lens_area(t, vec_length(ring_edge(&ring, i))) * outside;
    return area;
}

bool cell_set_vertices(World *w, Cell *c, const Ring *outline, Error *err) {
    if (!outline_check(outline, err) || !cell_check_fits(&w->box, c, ring_bounds(outline), err))
        return false;
    for (int i = 0; i < c->n; i++) vecs_set(w->position, c->first + i, ring_point(outline, i));
    c->uprooted = true;
    world_cell_placed(w, c);
    return true;
}

static void displace(World *w, Cell *c, const RigidMotion *about, Vec shift, double angle) {
    Vec turn = vec_polar(angle);
    for (int i = c->first; i < c->first + c->n; i++) {
        Vec p = vecs_get(w->position, i);
        if (angle != 0) {
            Vec wobble = vec_sub(vecs_get(w->velocity, i), about->velocity);
            vecs_set(w->velocity, i, vec_add(about->velocity, vec_turn(wobble, turn)));
            p = vec_add(about->center, vec_turn(vec_sub(p, about->center), turn));
        }
        vecs_set(w->position, i, vec_add(p, shift));
    }
    c->uprooted |= angle != 0 || shift.x != 0 || shift.y != 0;
    world_cell_placed(w, c);
    EACH_CONTENT (inner, w, c) displace(w, inner, about, shift, angle);
}

bool cell_displace(World *w, Cell *c, Vec shift, double angle, Error *err) {
    Ring ring = world_ring(w, c);
    RigidMotion motion = cell_rigid_motion(w, c, w->velocity);
    motion.center = cell_center(w, c);
    Image periods = box_homeward(&w->box, vec_sub(box_center(&w->box), shift));
    bool whole = angle == 0 && !image_is_home(periods) &&
                 vec_distance(box_shift(&w->box, periods), shift) <= 1e-12 * vec_length(shift);
    Bounds bounds = ring_bounds(&ring);
    bounds = bounds_turned(bounds, vec_polar(angle), vec_add(bounds_center(bounds), shift));
    if (!cell_check_fits(&w->box, c, bounds, err)) return false;
    if (whole)
        cell_take_image(w, c, periods);
    else
        displace(w, c, &motion, shift, angle);
    return true;
}

void cell_take_image(World *w, Cell *c, Image image) {
    if (image_is_home(image)) return;
    for (int i = c->first; i < c->first + c->n; i++)
        vecs_set(w->position, i, vec_add(vecs_get(w->position, i), box_shift(&w->box, image)));
    for (size_t i = 0; i < w->bonds.count; i++) {
        Bond *bond = &w->bonds.at[i];
        int sign = (bond->ends[0].cell == c->id) - (bond->ends[1].cell == c->id);
        bond->image = (Image){bond->image.x + sign * image.x, bond->image.y + sign * image.y};
    }
    world_cell_placed(w, c);
    EACH_CONTENT (inner, w, c) cell_take_image(w, inner, image);
}

// A fibre grows in length.
void cell_resize(Cell *c, double factor) {
    c->scale *= c->open ? factor : sqrt(factor);
    c->rest_area *= factor, c->displaced *= factor;
    material_resize(&c->material, factor);
}

double cell_resting_stiffness(const Cell *c, const char **largest) {
    const Material *m = &c->material;
    Build build = {c->scale * c->shape->shortest_edge, cell_mean_edge(c), m->thickness, m->mass,
                   c->n};
    double sum = 0, most = -1;
    for (int row = 0; row < CONSTANTS; row++) {
        const Quantity *q = &built_in_quantities[row];
        double part = q->stiffness ? q->stiffness(*material_constant(m, row), &build) : 0;
        if (part > most) most = part, *largest = q->name;
        sum += part;
    }
    return sum;
}

static Cell scaled(Cell c, double factor) {
    c.scale *= factor;
    c.rest_area *= factor * factor;
    c.displaced *= factor * factor;
    c.material = material_scaled(c.material, factor);
    return c;
}

bool cell_can_scale(const World *w, const Cell *c, double factor, Error *err) {
    Ring ring = world_ring(w, c);
    Cell after = scaled(*c, factor);
    Vec center = ring_mean(&ring);
    Bounds b = ring_bounds(&ring);
    EACH_CONTENT (inner, w, c) {
        if (!cell_can_scale(w, inner, factor, err)) return false;
    }
    return material_check(&after.material, err) &&
           cell_check_fits(&w->box, &after,
                           (Bounds){vec_mix(center, b.lo, factor), vec_mix(center, b.hi, factor)},
                           err);
}

static void scale_about(World *w, Cell *c, Vec center, double factor) {
    for (int i = c->first; i < c->first + c->n; i++)
        vecs_set(w->position, i, vec_mix(center, vecs_get(w->position, i), factor));
    *c = scaled(*c, factor);
    locals_scale(w, c, factor, 1);
    world_cell_placed(w, c);
    EACH_CONTENT (inner, w, c) scale_about(w, inner, center, factor);
}

void cell_scale(World *w, Cell *c, double factor) { scale_about(w, c, cell_center(w, c), factor); }

bool cell_set(World *w, Cell *c, int row, int vertex, double value, Error *err) {
    double *place = cell_values(w, c, row) + vertex, was = *place;
    if (!quantity_check(world_quantity(w, row), value, err)) return false;
    if (c->open && (place == &c->rest_area || (place == &c->material.k_area && value > 0)))
        return FAIL(err, "a fibre encloses nothing, so it has no %s", world_quantity(w, row)->name);
    if (place == &c->material.k_perimeter && value > 0 && !c->material.tissue)
        return FAIL(err, "cell %d has no k_perimeter, as its material is not from sq.tissue",
                    c->id);
    *place = value;
    if (place == &c->material.thickness && value != was) {
        Ring ring = world_ring(w, c);
        if (!cell_check_fits(&w->box, c, ring_bounds(&ring), err)) {
            *place = was;
            return false;
        }
        cell_update_window(w, c);
        w->revision.places++;
    }
    locals_follow(w, c, row);
    if (row < CONSTANTS) world_cell_changed(w, c);
    w->revision.state++;
    return true;
}

bool cell_set_push(World *w, Cell *c, Vec force, int vertex, Error *err) {
    if (!world_reserve_pushes(w)) return FAIL_MEMORY(err);
    VecArray push = vecs_from(w->push, c->first);
    c->pushed = true;
    if (vertex >= 0) vecs_set(push, vertex, force);
    for (int i = 0; vertex < 0 && i < c->n; i++) vecs_set(push, i, vec_scale(force, 1.0 / c->n));
    w->revision.state++;
    return true;
}
