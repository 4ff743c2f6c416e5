#include "force/ledger.h"

#include <stddef.h>
#include <string.h>

static size_t vertex_count(const TileForces *f) {
    return (size_t)(f->tile->end_vertex - f->tile->first_vertex);
}

void ledger_begin(const TileForces *f) {
    f->space->accounts.count = f->log->claims.count = 0;
    for (int i = f->tile->first_cell; i < f->tile->end_cell; i++)
        memset(&f->gains[i], 0, f->strained ? sizeof(CellGains) : offsetof(CellGains, by_strain));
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

void ledger_pass(const TileForces *f, Account next) {
    const Workspace *space = f->space;
    Account open =
        space->accounts.count > 0 ? space->accounts.at[space->accounts.count - 1] : NO_ACCOUNT;
    for (size_t i = 0; i < f->log->reactions.count; i++) {
        Claim claim = {f->log->reactions.at[i], open, next ? next : WORK_WALLS};
        if (!ARRAY_PUSH(f->log->claims, claim)) f->log->out_of_memory = true;
    }
    for (int i = f->tile->first_cell; f->strained && i < f->tile->end_cell; i++) {
        const Cell *c = &f->world->cells.at[i];
        Strain *by = f->gains[i].by_strain, work = SIMD_CALL(carrying_work)(f, c, (Vec){0, 0});
        Vec weight = vec_scale(f->world->gravity, c->material.mass);
        strain_add(&by[open], -1, work);
        if (!next && (weight.x != 0 || weight.y != 0))
            work = SIMD_CALL(carrying_work)(f, c, weight);
        strain_add(&by[next ? next : WORK_BOX], 1, work);
        f->gains[i].images = (Strain){0};
    }
    if (next) ledger_open(f, next);
}
