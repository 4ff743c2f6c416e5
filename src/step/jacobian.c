#include "step/jacobian.h"

#include "base/profile.h"
#include "step/bodies.h"

static const double PUSH = 10; // of the typical net force; see Likeness.push

// In evaluations of the forces: for cells that are factored apart, and together.
static const double FACTOR_WORK[] = {5, 12}, SOLVE_WORK[] = {1, 2.5};

void jacobian_forget(Jacobian *j) {
    stiffness_free(&j->factors);
    *j = (Jacobian){0};
}

static bool keep_matrix(PatchMatrix *kept, const Sparse *m) {
    size_t size = m->diagonal.count;
    if (!ARRAY_RESERVE(kept->blocks, size + m->entries.count) || !ARRAY_RESERVE(kept->place, size))
        return false;
    MatrixBlock *out = kept->blocks.at;
    for (int i = 0; i < (int)size; i++) {
        *out++ = (MatrixBlock){i, i, m->diagonal.at[i]};
        kept->place.at[i] = m->place.at[i];
    }
    for (const Entry *e = m->entries.at; e && e < m->entries.at + m->entries.count; e++)
        *out++ = (MatrixBlock){e->row, e->column, e->value};
    kept->blocks.count = size + m->entries.count, kept->place.count = size;
    kept->hubs = m->hubs, kept->ordered_work = m->ordered_work;
    return true;
}

// A loaded body is taken to move alone, against cells that stay.
static void weigh_bodies(const Iterate *it) {
    const Sim *sim = it->sim;
    for (size_t k = 0; k < it->movers.count; k++) {
        int index = it->movers.at[k].index;
        if (it->movers.at[k].loaded)
            sim->world.multistep->bodies.at[index].stiffness =
                fabs(body_stiffness(world_body(&sim->world, index), &sim->on_bodies.at[index])) / 2;
    }
}

bool jacobian_factor(Jacobian *j, Iterate *it, Error *err) {
    Sim *sim = it->sim;
    const World *w = &sim->world;
    Multistep *m = w->multistep;
    Stiffness *s = &j->factors;
    profile_lap("implicit iterations");
    double typical = sqrt(lesser(it->residual2, it->contacts2) / greater(w->vertex_count, 1));
    Likeness likeness = {.push = PUSH * typical,
                         .motion = &it->motion,
                         .per_mass = shift_per_mass(w, w->drag, it->formula.per_time)};
    bool ok = stiffness_factor(s, sim, likeness, err);
    for (size_t i = 0; ok && i < s->patches.count; i++)
        ok = ((i < m->patches.count || ARRAY_PUSH(m->patches, (PatchMatrix){0})) &&
              keep_matrix(&m->patches.at[i], &s->patches.at[i].matrix)) ||
             FAIL_MEMORY(err);
    if (!(j->ready = ok)) return multistep_drop_matrix(m), false;
    weigh_bodies(it);
    m->per_time = it->formula.per_time, m->apart = s->apart;
    m->work = 0, m->uses = 0, m->worn = false;
    it->work += FACTOR_WORK[!m->apart];
    profile_lap("implicit factors");
    return true;
}

static bool restore_matrix(Sparse *m, const PatchMatrix *kept) {
    size_t size = kept->place.count;
    if (!ARRAY_RESERVE(m->diagonal, size) || !ARRAY_RESERVE(m->place, size) ||
        !ARRAY_RESERVE(m->entries, kept->blocks.count - size))
        return false;
    m->diagonal.count = size, m->entries.count = 0;
    m->hubs = kept->hubs, m->ordered_work = kept->ordered_work;
    for (size_t i = 0; i < kept->blocks.count; i++) {
        MatrixBlock b = kept->blocks.at[i];
        if (i < size)
            m->diagonal.at[i] = b.value, m->place.at[i] = kept->place.at[i];
        else
            m->entries.at[m->entries.count++] = (Entry){b.row, b.column, b.value};
    }
    return sparse_factor(m);
}

bool jacobian_restore(Jacobian *j, Iterate *it, bool *found, Error *err) {
    Multistep *m = it->sim->world.multistep;
    Stiffness *s = &j->factors;
    *found = j->ready;
    if (j->ready || m->patches.count == 0) return true;
    if (!stiffness_lay_out(s, &it->sim->world)) return FAIL_MEMORY(err);
    bool suits = m->patches.count == s->patches.count;
    for (size_t i = 0; suits && i < s->patches.count; i++)
        suits = (int)m->patches.at[i].place.count - m->patches.at[i].hubs == s->patches.at[i].nodes;
    for (size_t i = 0; suits && i < s->patches.count; i++) {
        if (!restore_matrix(&s->patches.at[i].matrix, &m->patches.at[i])) return FAIL_MEMORY(err);
    }
    if (!suits) multistep_drop_matrix(m);
    s->apart = m->apart;
    *found = j->ready = suits;
    return true;
}

void jacobian_solve(const Jacobian *j, Iterate *it, double *vector) {
    const Multistep *past = it->sim->world.multistep;
    profile_lap("implicit iterations");
    stiffness_solve(&j->factors, it->sim, iterate_vecs(it, vector));
    for (size_t k = 0; k < it->movers.count; k++) {
        const Mover *m = &it->movers.at[k];
        size_t first = iterate_body_entry(it, k);
        for (size_t i = first; m->loaded && i < first + 3; i++)
            vector[i] /= it->shift[i] + past->bodies.at[m->index].stiffness;
    }
    it->work += SOLVE_WORK[!past->apart];
    profile_lap("implicit solves");
}
