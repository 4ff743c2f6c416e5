#include "kinetics/trailing.h"

#include <string.h>

#include "base/refinement.h"
#include "field/advect.h"
#include "field/carry.h"

static const double MOST_SQUARES = 1e4; // that currents may carry a field in one catching up
static const double IDLE_GRAINS = 16;   // in a step of a world without cells, which may be long

static void close_field(Trailing *t, int i) {
    field_free(&t->fields[i]);
    diffuser_free(&t->media[i].diffuser);
    footprints_free(&t->media[i].cells);
    footprints_free(&t->media[i].squares);
    currents_free(&t->currents[i]);
    t->fields[i] = (Field){0};
}

void trailing_free(Trailing *t) {
    for (int i = 0; i < MAX_FIELDS; i++) close_field(t, i);
    gauge_free(&t->gauge);
    means_free(&t->means);
    system_free(&t->system);
    free(t->properties.at);
    free(t->noise.memory.at);
}

static bool fit_field(Trailing *t, int i, const Field *like) {
    Field *f = &t->fields[i];
    if (meshes_match(&f->mesh, &like->mesh)) return true;
    close_field(t, i);
    *f = *like;
    if (field_open(f) && diffuser_open(&t->media[i].diffuser, &f->mesh)) return true;
    close_field(t, i);
    return false;
}

static bool lay_out(Trailing *t, const Plan *plan, const World *w) {
    for (int i = 0; i < plan->fields; i++) {
        const Species *own = &plan->species.at[i];
        const Mesh *m = &t->fields[i].mesh;
        if ((own->touched && !footprints_of_cells(&t->media[i].cells, m, w)) ||
            (own->host != i &&
             !footprints_of_squares(&t->media[i].squares, m, &t->fields[own->host].mesh, w)))
            return false;
    }
    if (!means_find(&t->means, plan, w) || !gauge_prepare(&t->gauge, plan, w, NULL)) return false;
    if (reads_junctions(plan->reads) && !junctions_find(&t->gauge.set.junctions, w)) return false;
    System *s = &t->system;
    s->plan = plan, s->gauge = &t->gauge, s->cells = all_cells(w);
    s->fields = t->fields, s->media = t->media,
    s->means = w->fields.behind > 0 ? t->means.rows.at : NULL;
    if (!s->means || !t->means.complete || plan->reads[V_CELL_N])
        gauge_measure(&t->gauge, s->cells);
    if (!system_lay_out(s) || (plan->noisy && !noise_open(&t->noise, s))) return false;
    for (int i = 0; i < system_species(s); i++) {
        const Species *own = &plan->species.at[i];
        if (i >= plan->fields) {
            run_gather(s->cells, own->site, quantity_storage(w, own->row), system_values(s, i));
            continue;
        }
        s->arrays->fill(s->segments.at[i].length, system_values(s, i), 0);
        memcpy(system_values(s, i), t->fields[i].values,
               (size_t)mesh_count(&t->fields[i].mesh) * sizeof(double));
    }
    return true;
}

// Into how many pieces the time must be cut, for no field to move more than a spacing in each.
static bool count_pieces(Trailing *t, Lattice *l, const World *w, int *pieces, Error *err) {
    if (w->fluid && !lattice_measure(l, w, err)) return false;
    for (int i = 0; i < t->system.plan->fields; i++) {
        if (!currents_open(&t->currents[i], &t->fields[i].mesh) ||
            !currents_measure(&t->currents[i], &t->fields[i], l, w))
            return FAIL_MEMORY(err);
        double squares = w->fields.behind * t->currents[i].fastest;
        if (!(squares <= MOST_SQUARES))
            return FAIL(err,
                        "%s: the flow would carry it over %g spacings in one step; make "
                        "world.integrator.max_dt smaller",
                        system_blame(&t->system, i, w->time).text, MOST_SQUARES);
        *pieces = (int)greater(*pieces, ceil(squares / step_share));
    }
    return true;
}

static void advect_all(Trailing *t, double time) {
    for (int i = 0; i < t->system.plan->fields; i++) {
        Field f = t->fields[i];
        f.values = system_values(&t->system, i);
        advect(&f, &t->currents[i], time);
    }
}

// The world's steps follow what its laws feel, but do not leap to one hard moment.
static bool react(Trailing *t, Interval span, Error *err) {
    const Plan *plan = t->system.plan;
    double pace = INFINITY, *wanted = plan->signals && plan->felt_property ? &pace : NULL;
    if (plan->noisy ? !noise_advance(&t->noise, &t->system, span, wanted, err)
                    : !rosenbrock_advance(&t->system, span, wanted, err))
        return false;
    t->span = plan->noisy ? t->noise.piece : plan->signals ? 1e200 : 0;
    t->trailing_dt = pace < 1e200 ? greater(pace, span.grain / 2) : 0;
    return true;
}

// Advection takes turns with the rest, by Strang's splitting.
static bool evolve(Trailing *t, Lattice *l, const World *w, Error *err) {
    const Fields *clock = &w->fields;
    bool flows = t->system.plan->fields > 0 && world_has_currents(w);
    int pieces = 1;
    if (flows && !count_pieces(t, l, w, &pieces, err)) return false;
    double dt = clock->behind / pieces,
           grain = clock->behind / greater(clock->steps, w->cells.count > 0 ? 1 : IDLE_GRAINS);
    Interval span = {0, dt, grain, flows || clock->wall_speed > 0};
    for (int k = 0; k < pieces; k++) {
        span.start = w->time - (pieces - k) * dt;
        if (flows) advect_all(t, k == 0 ? dt / 2 : dt);
        if (!react(t, span, err)) return false;
        if (flows && k + 1 == pieces) advect_all(t, dt / 2);
        if (flows && machine.signal) return FAIL(err, "interrupted");
    }
    return true;
}

// How much a species has changed, as a part of its size. The `old` values are lost.
static double change_in(const System *s, int species, double *old, size_t count) {
    const double *now = system_values(s, species);
    double most = 0;
    for (size_t i = 0; i < count; i++) most = greater(most, fabs(now[i] - old[i])), old[i] = now[i];
    return most > 0 ? most / greater(s->segments.at[species].size, most) : 0;
}

static void keep_results(Trailing *t, const Plan *plan, const World *w) {
    const System *s = &t->system;
    t->pace = 0;
    for (int i = 0; i < system_species(s); i++) {
        const Species *own = &plan->species.at[i];
        bool field = i < plan->fields;
        if (!field) run_gather(s->cells, own->site, quantity_storage(w, own->row), s->sum);
        // Fields that are behind by no step come from a checkpoint whose properties were level.
        if (!field && w->fields.steps == 0)
            memcpy(system_values(s, i), s->sum, s->segments.at[i].length * sizeof *s->sum);
        double change =
            field ? change_in(s, i, t->fields[i].values, (size_t)mesh_count(&t->fields[i].mesh))
                  : change_in(s, i, s->sum, s->segments.at[i].length);
        if (!field) run_scatter(s->cells, own->site, s->sum, trailing_property(t, plan, w, i));
        if (own->felt) t->pace = greater(t->pace, lesser(change / w->fields.behind, 1e100));
    }
}

static bool copy_fields(Trailing *t, const Plan *plan, World *w) {
    world_compact(w);
    t->state = 0;
    for (int i = 0; i < plan->fields; i++) {
        const Field *f = &w->fields.list.at[i];
        if (!fit_field(t, i, f) || !field_carry(&t->fields[i], f, &t->currents[i], w)) return false;
    }
    return true;
}

bool trailing_foresee(Trailing *t, const Plan *plan, World *w, Error *err) {
    if (!copy_fields(t, plan, w) || !lay_out(t, plan, w)) return FAIL_MEMORY(err);
    double pace = rosenbrock_first_pace(&t->system, w->time);
    w->fields.trailing_dt = pace < 1e200 ? pace : 0;
    return true;
}

bool trailing_level(Trailing *t, const Plan *plan, Lattice *l, World *w, Error *err) {
    if (t->state == w->revision.state) return true;
    t->pace = w->fields.pace, t->span = w->fields.span, t->trailing_dt = w->fields.trailing_dt;
    if (!copy_fields(t, plan, w)) return FAIL_MEMORY(err);
    if (w->fields.behind > 0 && plan->species.count > 0) {
        size_t stored = (plan->species.count - (size_t)plan->fields) * (size_t)w->stored;
        if (!scratch_fit(&t->properties, stored) || !lay_out(t, plan, w)) return FAIL_MEMORY(err);
        if (!evolve(t, l, w, err)) return false;
        keep_results(t, plan, w);
    }
    t->state = w->revision.state;
    return true;
}

void trailing_accept(Trailing *t, const Plan *plan, World *w) {
    for (int i = 0; i < plan->fields; i++) {
        Field old = w->fields.list.at[i];
        w->fields.list.at[i] = t->fields[i], t->fields[i] = old;
    }
    for (int i = plan->fields; w->fields.behind > 0 && i < (int)plan->species.count; i++)
        store_property(w, &plan->species.at[i], trailing_property(t, plan, w, i));
    if (w->fields.behind > 0) noise_clear(plan, w);
    w->fields.span = t->span, w->fields.trailing_dt = t->trailing_dt;
    w->fields.behind = w->fields.urgency = 0, w->fields.steps = 0, w->fields.pace = t->pace;
    w->revision.state++;
}
