// The net forces that a guess leaves, and whether they are small.
#include "force/hydrostatic.h"
#include "model/damper.h"
#include "step/bodies.h"
#include "step/iterate_parts.h"

// The forces on a cell that drifts are those on its velocities. Turned into those on its move, they
// are symmetric again, as BFGS needs.
static void balance_centered(Iterate *it) {
    const World *w = &it->sim->world;
    Workspace space = {.force = iterate_vecs(it, it->residual)};
    TileForces f = {.world = w, .tile = &(Tile){0}, .space = &space};
    for (size_t k = 0; k < w->cells.count; k++) {
        const Cell *c = &w->cells.at[k];
        if (!cell_drifts(w, c)) continue;
        for (int i = 0; i < c->n; i++)
            add_force(&f, c, i, vec_scale(it->leeways.at[k].centering, it->shift[c->first]));
        hydrostatic_carry(&f, c, vec_scale(vecs_mean(space.force, c), -c->n));
    }
}

static void add_damping(Iterate *it) {
    const World *w = &it->sim->world;
    VecArray residual = iterate_vecs(it, it->residual);
    for (const Cell *c = w->cells.at; c < w->cells.at + w->cells.count; c++) {
        if (c->material.damping == 0 || c->group) continue;
        Damper damper = damper_of(w, c, w->velocity);
        for (int i = c->first; i < c->first + c->n; i++) {
            if (it->shift[i] == 0) continue;
            Vec force = damper_force(&damper, i);
            vecs_set(residual, i, vec_add(vecs_get(residual, i), force));
            it->forces2 += vec_dot(force, force);
        }
    }
}

void iterate_find_residual(Iterate *it) {
    const Sim *sim = it->sim;
    size_t stored = (size_t)sim->world.stored, bodies = 2 * stored;
    memset(it->scratch + bodies, 0, (it->length - bodies) * sizeof(double));
    for (size_t k = 0; k < it->movers.count; k++) {
        const Body *b = body_of(it, k);
        if (!it->movers.at[k].loaded) continue;
        Pose net = body_net_load(b, sim->on_bodies.at[it->movers.at[k].index].wrench);
        set_pose(it, it->scratch, k, (Pose){net.shift, net.angle / (b->gyration * b->gyration)});
    }
    it->forces2 = it->contacts2 + SIMD_CALL(iterate_balance)(it, sim->force.x, 0, stored);
    it->forces2 += SIMD_CALL(iterate_balance)(it, sim->force.y, stored, stored);
    it->forces2 +=
        SIMD_CALL(iterate_balance)(it, it->scratch + bodies, bodies, it->length - bodies);
    if (sim->neighbours.features.most.damping > 0) add_damping(it);
    if (sim->neighbours.features.sliding) balance_centered(it);
    it->residual2 = SIMD_CALL(vectors_dot)(it->residual, it->residual, it->length);
}

bool iterate_cells_balance(const Iterate *it, double balance, double accuracy) {
    const Sim *sim = it->sim;
    const World *w = &sim->world;
    VecArray residual = iterate_vecs(it, it->residual);
    for (size_t k = 0; k < w->cells.count; k++) {
        const Cell *c = &w->cells.at[k];
        Vec center = vecs_mean(w->position, c), net = {0, 0};
        double torque = 0, inertia = 0, shift = 0;
        for (int i = c->first; i < c->first + c->n; i++) {
            Vec arm = vec_sub(vecs_get(w->position, i), center), r = vecs_get(residual, i);
            net = vec_add(net, r), torque += vec_cross(arm, r);
            inertia += vec_dot(arm, arm), shift += it->shift[i];
        }
        double allowed =
            LOCAL * shift * accuracy * c->material.thickness + c->n * it->leeways.at[k].noise;
        if (sim->limits.at[k].touching > 0)
            allowed += LOCAL * balance *
                       sqrt(greater(2 * c->material.k_contact * it->leeways.at[k].contact,
                                    it->forces2 / (double)w->cells.count));
        if (vec_dot(net, net) + torque * torque * c->n / inertia > allowed * allowed) return false;
    }
    for (size_t k = 0; k < it->movers.count; k++) {
        const double *r = it->residual + iterate_body_entry(it, k);
        if (r[0] * r[0] + r[1] * r[1] + r[2] * r[2] > balance * balance * it->forces2 + it->noise2)
            return false;
    }
    return true;
}
