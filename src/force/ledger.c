#include "force/ledger.h"

#include <stddef.h>
#include <string.h>

#include "model/carrying.h"
#include "model/local.h"

static size_t vertex_count(const TileForces *f) {
    return (size_t)(f->tile->end_vertex - f->tile->first_vertex);
}

void ledger_begin(const TileForces *f) {
    f->space->accounts.count = f->log->claims.count = 0;
    for (int i = f->tile->first_cell; i < f->tile->end_cell; i++)
        memset(&f->gains[i], 0, f->virial ? sizeof(CellGains) : offsetof(CellGains, by_strain));
}

VecArray ledger_forces(const TileForces *f, size_t index) {
    if (index == f->space->accounts.count) return f->space->force;
    double *x = f->space->earlier.at + 2 * index * vertex_count(f);
    return (VecArray){x, x + vertex_count(f)};
}

void ledger_open(const TileForces *f, Account account) {
    Workspace *space = f->space;
    size_t index = space->accounts.count, count = vertex_count(f);
    if (!ARRAY_RESERVE(space->earlier, 2 * (index + 1) * count + 1) ||
        !ARRAY_PUSH(space->accounts, account)) {
        f->log->out_of_memory = true;
        return;
    }
    memcpy(ledger_forces(f, index).x, space->force.x, count * sizeof(double));
    memcpy(ledger_forces(f, index).y, space->force.y, count * sizeof(double));
}

// The work of carrying a cell against these forces and a further one on each vertex, for each unit
// of strain. A pinned vertex goes with the centre alone.
static Strain carrying_work(const TileForces *f, const Cell *c, Vec further) {
    const World *w = f->world;
    const double *sums = tally_of(f->tally, cell_index(f, c)), *pinned = cell_pins(w, c);
    Strain work = {sums[IMAGES_XX], sums[IMAGES_XY], sums[IMAGES_YY]};
    if (!cell_is_carried(w, c)) return work;
    Vec center = carried_center(w, c), origin = box_center(&w->box);
    for (int i = 0; i < c->n; i++) {
        Vec force =
                vec_add(vecs_get(f->space->force, c->first + i - f->tile->first_vertex), further),
            p = pinned && pinned[i] > 0 ? center : vecs_get(w->position, c->first + i),
            arm = vec_sub(p, origin);
        double spared = vec_dot(force, vec_sub(p, center)) / 2;
        strain_add(&work, -1,
                   (Strain){force.x * arm.x - spared, force.x * arm.y, force.y * arm.y - spared});
    }
    return work;
}

void ledger_pass(const TileForces *f, Account next) {
    const Workspace *space = f->space;
    Account open =
        space->accounts.count > 0 ? space->accounts.at[space->accounts.count - 1] : NO_ACCOUNT;
    for (size_t i = 0; i < f->log->reactions.count; i++) {
        Claim claim = {f->log->reactions.at[i], open, next ? next : WORK_WALLS};
        if (!ARRAY_PUSH(f->log->claims, claim)) f->log->out_of_memory = true;
    }
    for (int i = f->tile->first_cell; f->virial && i < f->tile->end_cell; i++) {
        const Cell *c = &f->world->cells.at[i];
        Strain *by = f->gains[i].by_strain, work = carrying_work(f, c, (Vec){0, 0});
        strain_add(&by[open], -1, work);
        if (!next) work = carrying_work(f, c, vec_scale(f->world->gravity, c->material.mass));
        strain_add(&by[next ? next : WORK_BOX], 1, work);
    }
    if (next) ledger_open(f, next);
}
