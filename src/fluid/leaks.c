// Interpolation does not keep mass exactly, so such a compartment would slowly gain pressure. What
// walls displace is no leak, unless one wall is all that bounds the compartment, or it is only the
// error in a sum that cancels.
#include "fluid/leaks.h"

#include "fluid/boundary.h"

static const double CANCELLED = 0.05;    // of the sizes of the parts of a sum
static const double MOST_TRAPPED = 0.02; // of a compartment's area
static const double FORGETTING = 0.999;  // of Fluid.trapped, in a step in which nothing is squeezed
enum { POCKET = 100 }; // nodes: a smaller one may be closed only because the grid is coarse

static void sum_links(Lattice *l, const World *w) {
    int last = NO_WALL;
    bool travels = false, loaded = false;
    for (const Cut *cut = l->cuts.at; cut && cut < l->cuts.at + l->cuts.count; cut++) {
        Compartment *own = &l->compartments.at[cut->compartment];
        if (own->has_outlet) continue;
        own->leak += cut->returned - cut->sent;
        if (cut->kind != LINK_TO_WALL || cut->owner == NO_WALL) continue;
        if (cut->owner != last) {
            const Wall *wall = &w->walls.at[last = cut->owner];
            travels =
                wall->path.moving || wall_outline_travel(wall, l->wall_velocities.at[last]) > 0;
            loaded = wall_is_loaded(w, wall);
        }
        double brought = travels ? -6 * WEIGHT[cut->direction] * wall_along(l, cut) : 0;
        own->displaced += brought, own->swept += fabs(brought), own->has_loaded_wall |= loaded;
    }
}

// The first compartment that is squeezed gives the sign, so that a wall that swings adds nothing.
void leaks_find(Lattice *l, World *w) {
    Compartment *all = l->compartments.at;
    for (size_t i = 0; i < l->compartments.count; i++)
        all[i].leak = all[i].displaced = all[i].swept = 0, all[i].has_loaded_wall = false;
    sum_links(l, w);
    double most = 0;
    for (Compartment *c = all; c && c < all + l->compartments.count; c++) {
        if (c->has_two_owners && fabs(c->displaced) > CANCELLED * c->swept) {
            c->leak -= c->displaced;
            if (!c->has_loaded_wall && c->area > POCKET)
                most = copysign(greater(fabs(most), fabs(c->displaced) / c->area),
                                most != 0 ? most : c->displaced);
        }
        c->leak = c->weight > 0 ? c->leak / c->weight : 0;
    }
    w->fluid->trapped = most != 0 ? w->fluid->trapped + most : FORGETTING * w->fluid->trapped;
}

// It forgets that, so that the run can go on once the cause is gone.
bool leaks_check(Fluid *f, Error *err) {
    if (fabs(f->trapped) <= MOST_TRAPPED) return true;
    f->trapped = 0;
    return FAIL(
        err,
        "walls that move are changing the area of fluid that is trapped, which is incompressible; "
        "give it a way out, such as a side with a 'pressure'");
}
