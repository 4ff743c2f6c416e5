// The box shears each vertex, and swells only the centre's place: see model/carrying.h. A pinned
// vertex goes with the centre alone.
#include "base/ring_lanes.h"
#include "base/shuffle.h"
#include "force/ledger.h"
#include "model/carrying.h"
#include "model/local.h"

Strain SIMD_DEFINE(carrying_work)(const TileForces *f, const Cell *c, Vec further) {
    const World *w = f->world;
    Strain work = f->gains[cell_index(f, c)].images;
    if (!cell_is_carried(w, c)) return work;
    const double *pinned = cell_pins(w, c);
    VecArray forces = vecs_from(f->space->force, c->first - f->tile->first_vertex),
             places = vecs_from(w->position, c->first);
    Vec center = c->host ? carried_center(w, c)
                         : (Vec){ring_lanes_mean(places.x, c->n, places.x[0]),
                                 ring_lanes_mean(places.y, c->n, places.y[0])},
        arm = vec_sub(center, box_center(&w->box));
    Lanes net_x = v_zero(), net_y = net_x, unequal = net_x, shear = net_x;
    for (int i = 0; i < c->n; i += LANES) {
        Mask real = ring_lanes(i, c->n);
        Lanes fx = v_select(real, v_load(forces.x + i) + v_set(further.x), v_zero()),
              fy = v_select(real, v_load(forces.y + i) + v_set(further.y), v_zero()),
              x = v_load(places.x + i) - v_set(center.x),
              y = v_load(places.y + i) - v_set(center.y);
        net_x += fx, net_y += fy;
        if (pinned) real = v_mask(v_bits(real) & v_bits(v_less(v_load(pinned + i), v_set(0.5))));
        unequal += v_select(real, v_fnma(fy, y, fx * x), v_zero());
        shear += v_select(real, fx * y, v_zero());
    }
    Vec net = {v_sum(net_x), v_sum(net_y)};
    double half = v_sum(unequal) / 2;
    strain_add(&work, -1,
               (Strain){net.x * arm.x + half, net.x * arm.y + v_sum(shear), net.y * arm.y - half});
    return work;
}
