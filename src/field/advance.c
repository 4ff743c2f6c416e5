#include "field/advance.h"

#include <string.h>

#include "base/profile.h"
#include "field/advect.h"
#include "field/carry.h"
#include "field/supply.h"
#include "model/storage.h"

// The fields catch up after so many steps, so much change in them or in a cell, or so much travel.
static const double MOST_STEPS = 64, MOST_CHANGE = 0.02, MOST_ROOMS = 4;

// As parts of a field's largest value. One step will do for a slight change. Any other is made in
// two halves as well, and the two results must agree.
static const double SLIGHT = 2e-3, TOLERANCE = 1e-3;

enum { MAX_SUBSTEPS = 20000 };

typedef struct {
    Diffuser diffuser;
    Supply supply;
    Currents currents;
    double *start, *whole; // the values before a substep, and after it is taken in one
    double size;           // the largest value since the fields were last level with the world
} Stepper;

struct FieldWork {
    Field fields[MAX_FIELDS];
    Stepper steppers[MAX_FIELDS];
    Supplier supplier;
    int count;
    int worst;      // the field with the largest difference
    double pace;    // of the last substep
    uint64_t state; // the revision for which `fields` are level with the world, or 0
};

static void close_field(FieldWork *work, int i) {
    Stepper *s = &work->steppers[i];
    field_free(&work->fields[i]);
    diffuser_free(&s->diffuser);
    currents_free(&s->currents);
    double *arrays[] = {s->supply.rate, s->supply.loss, s->start, s->whole};
    for (int k = 0; k < 4; k++) free(arrays[k]);
    *s = (Stepper){0}, work->fields[i] = (Field){0};
}

void field_work_free(FieldWork *work) {
    if (!work) return;
    for (int i = 0; i < MAX_FIELDS; i++) close_field(work, i);
    supplier_free(&work->supplier);
    free(work);
}

static bool fit_field(FieldWork *work, int i, const Field *like) {
    Field *f = &work->fields[i];
    Stepper *s = &work->steppers[i];
    if (f->mesh.columns == like->mesh.columns && f->mesh.rows == like->mesh.rows) return true;
    close_field(work, i);
    *f = *like;
    bool ok = field_open(f) && diffuser_open(&s->diffuser, &f->mesh);
    double **arrays[] = {&s->supply.rate, &s->supply.loss, &s->start, &s->whole};
    for (int k = 0; ok && k < 4; k++)
        ok = (*arrays[k] = doubles_new((size_t)mesh_count(&f->mesh))) != NULL;
    if (!ok) close_field(work, i);
    return ok;
}

static bool blame(const FieldWork *work, int i, double time, Error *err) {
    Error what = *err;
    return FAIL(err, "at time %.9g the field '%s' cannot go on: %s", time, work->fields[i].name,
                what.text);
}

// Every supply is found before any field changes.
static bool step_all(FieldWork *work, const World *w, double time, double dt, bool aside,
                     Error *err) {
    for (int i = 0; i < work->count; i++) {
        if (!supplier_run(&work->supplier, w, work->fields, i, time + dt / 2,
                          work->steppers[i].supply, err))
            return blame(work, i, time, err);
    }
    for (int i = 0; i < work->count; i++) {
        Stepper *s = &work->steppers[i];
        Field *f = &work->fields[i];
        if (!diffuse(&s->diffuser, f, s->supply, dt, aside ? s->whole : f->values, err))
            return blame(work, i, time, err);
    }
    return true;
}

// The largest between `whole` and the fields' values, as a part of each field's size.
static double difference(FieldWork *work) {
    double worst = 0;
    for (int i = 0; i < work->count; i++) {
        const Stepper *s = &work->steppers[i];
        const double *values = work->fields[i].values;
        double size = s->size, most = 0, sum = 0;
        for (int k = 0; k < mesh_count(&work->fields[i].mesh); k++) {
            double apart = fabs(s->whole[k] - values[k]);
            size = greater(size, s->whole[k]), most = greater(most, apart), sum += apart;
        }
        double part = !isfinite(sum) ? INFINITY : most > 0 ? most / greater(size, most) : 0;
        if (part > worst) worst = part, work->worst = i;
    }
    return worst;
}

static void copy_values(const Field *f, double *to, const double *from) {
    memcpy(to, from, (size_t)mesh_count(&f->mesh) * sizeof *to);
}

// If the `error` is above TOLERANCE, the fields are as they were.
static bool try_substep(FieldWork *work, const World *w, double time, double dt, double *error,
                        Error *err) {
    if (!step_all(work, w, time, dt, true, err)) return false;
    double change = difference(work);
    bool slight = change <= SLIGHT;
    for (int i = 0; i < work->count; i++) {
        Field *f = &work->fields[i];
        copy_values(f, slight ? f->values : work->steppers[i].start,
                    slight ? work->steppers[i].whole : f->values);
    }
    *error = 0, work->pace = lesser(change / dt, 1e100);
    if (slight) return true;
    if (!step_all(work, w, time, dt / 2, false, err) ||
        !step_all(work, w, time + dt / 2, dt / 2, false, err))
        return false;
    *error = difference(work);
    for (int i = 0; i < work->count; i++) {
        Stepper *s = &work->steppers[i];
        Field *f = &work->fields[i];
        if (*error > TOLERANCE)
            copy_values(f, f->values, s->start);
        else
            extrapolate(&s->diffuser, &f->mesh, f->values, s->whole);
    }
    return true;
}

static bool check_sizes(FieldWork *work, double time, Error *err) {
    for (int i = 0; i < work->count; i++) {
        double *size = &work->steppers[i].size;
        if ((*size = greater(*size, field_most(&work->fields[i]))) <= MOST_CONCENTRATION) continue;
        error_format(err, "it has grown past %g; make its source or its reaction level off",
                     MOST_CONCENTRATION);
        return blame(work, i, time, err);
    }
    return true;
}

static bool evolve(FieldWork *work, const World *w, Error *err) {
    double left = w->fields.behind, dt = left;
    if (!supplier_prepare(&work->supplier, w, work->fields, err) ||
        !check_sizes(work, w->time - left, err))
        return false;
    for (int substeps = 0; left > 0; substeps++) {
        if (substeps > 0 && machine.signal) return FAIL(err, "interrupted");
        if (substeps == MAX_SUBSTEPS || !(dt > 0)) {
            error_format(err, "it changes too fast to follow; make its reaction slower, or "
                              "world.integrator.max_dt smaller");
            return blame(work, work->worst, w->time - left, err);
        }
        double error;
        dt = left / ceil(left / dt);
        if (!try_substep(work, w, w->time - left, dt, &error, err)) return false;
        if (error <= TOLERANCE) left -= dt;
        if (!check_sizes(work, w->time - left, err)) return false;
        dt *= clamp(0.8 * sqrt(TOLERANCE / error), 0.1, 3);
    }
    return true;
}

static const double MOST_SQUARES = 1e4;

// For half of the time before the rest, and half after.
static bool evolve_in_fluid(FieldWork *work, Lattice *l, const World *w, Error *err) {
    if (!lattice_measure(l, w, err)) return false;
    for (int i = 0; i < work->count; i++) {
        Stepper *s = &work->steppers[i];
        if (!currents_measure(&s->currents, l, w, &work->fields[i].mesh, &s->diffuser.solver,
                              s->whole, err))
            return false;
        if (!(w->fields.behind * s->currents.fastest <= MOST_SQUARES)) {
            error_format(err,
                         "the fluid would carry it over %g spacings in one step; make "
                         "world.integrator.max_dt smaller",
                         MOST_SQUARES);
            return blame(work, i, w->time, err);
        }
        advect(&work->fields[i], &s->currents, w->fields.behind / 2, s->start);
    }
    if (!evolve(work, w, err)) return false;
    for (int i = 0; i < work->count; i++)
        advect(&work->fields[i], &work->steppers[i].currents, w->fields.behind / 2,
               work->steppers[i].start);
    return !machine.signal || FAIL(err, "interrupted");
}

static bool level(FieldWork **cache, Lattice *l, World *w, Error *err) {
    if (!*cache && !(*cache = calloc(1, sizeof **cache))) return FAIL_MEMORY(err);
    FieldWork *work = *cache;
    work->state = 0, work->pace = w->fields.pace, work->count = (int)w->fields.list.count;
    world_compact(w);
    for (int i = 0; i < work->count; i++) {
        const Field *f = &w->fields.list.at[i];
        if (!fit_field(work, i, f) || !field_carry(&work->fields[i], f, w)) return FAIL_MEMORY(err);
        work->steppers[i].size = 0;
    }
    return w->fields.behind == 0 ||
           (w->fluid ? evolve_in_fluid(work, l, w, err) : evolve(work, w, err));
}

void fields_note_step(World *w, double dt, double rate, double rooms) {
    Fields *f = &w->fields;
    double urgency = greater(dt * greater(rate, f->pace) / MOST_CHANGE, rooms / MOST_ROOMS);
    f->behind += dt;
    for (size_t i = 0; w->fluid && i < f->list.count; i++) {
        Vec h = mesh_spacing(&f->list.at[i].mesh);
        urgency = greater(urgency,
                          dt * w->fluid->fastest * fluid_speed_unit(w->fluid) / lesser(h.x, h.y));
    }
    f->urgency = w->cells.count || world_is_immersed(w)
                     ? lesser(f->urgency + greater(urgency, 1 / MOST_STEPS), 1)
                     : 1;
}

bool fields_catch_up(FieldWork **work, Lattice *l, World *w, Error *err) {
    profile_lap(NULL);
    if (!level(work, l, w, err)) return false;
    for (size_t i = 0; i < w->fields.list.count; i++) {
        Field old = w->fields.list.at[i];
        w->fields.list.at[i] = (*work)->fields[i], (*work)->fields[i] = old;
    }
    w->fields.behind = w->fields.urgency = 0, w->fields.pace = (*work)->pace;
    w->revision.state++;
    profile_lap("fields");
    return true;
}

// The change may be to the box or the walls, which they then follow before the next step.
bool fields_before_change(FieldWork **work, Lattice *l, World *w, Error *err) {
    if (w->fields.behind > 0 && !fields_catch_up(work, l, w, err) && machine.signal) return false;
    w->fields.urgency = 1;
    return true;
}

const Field *fields_now(FieldWork **work, Lattice *l, World *w, Error *err) {
    if ((!*work || (*work)->state != w->revision.state) && !level(work, l, w, err)) return NULL;
    (*work)->state = w->revision.state;
    return (*work)->fields;
}
