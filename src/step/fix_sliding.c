// Sliding outlines (model/sliding.h): finds the drops that become such, moves their centres, and
// keeps their vertices even.
#include "base/profile.h"
#include "model/cell.h"
#include "model/local.h"
#include "step/budget.h"
#include "step/evening.h"
#include "step/fix.h"

enum { STEPS_BETWEEN_LOOKS = 8 };

// Cells move in storage as they are changed, so their marks are copied first.
typedef struct {
    ARRAY(int) ids;
    Buffer marks;
} Uneven;

static bool list_uneven(Uneven *list, Sim *sim, const Surgery *s, bool urgent) {
    const World *w = &sim->world;
    for (const Cell *c = w->cells.at; c && c < w->cells.at + w->cells.count; c++) {
        if (!c->shape || c->group || !material_slides(&c->material)) continue;
        const uint8_t *marks = sim->sliding.marks.at + c->first;
        if ((urgent && !cell_has_collapsed_edge(c, w->position)) ||
            !cell_wants_evening(s, c, marks))
            continue;
        if (!ARRAY_PUSH(list->ids, c->id) || !buffer_put(&list->marks, marks, (size_t)c->n))
            return false;
    }
    return true;
}

bool sim_wants_evening(Sim *sim) {
    Error unseen;
    Surgery s = sim_surgery(sim, &unseen);
    Uneven list = {0};
    attachments_mark(&sim->sliding, &sim->world, &sim->neighbours);
    bool wants = list_uneven(&list, sim, &s, false) && list.ids.count > 0;
    free(list.ids.at);
    free(list.marks.at);
    return wants;
}

// An outline hardly changes, so the step goes on as it was.
bool sim_even_out(Sim *sim, bool urgent, Error *err) {
    World *w = &sim->world;
    Surgery s = sim_surgery(sim, err);
    Uneven list = {0};
    bool ok = list_uneven(&list, sim, &s, urgent) || FAIL_MEMORY(err);
    if (list.ids.count > 0) budget_before(sim, WORK_CHANGES);
    Integrator was = w->integrator;
    const uint8_t *marks = (const uint8_t *)list.marks.at;
    for (size_t i = 0; ok && i < list.ids.count; i++) {
        int n = world_cell(w, list.ids.at[i])->n;
        ok = cell_even_out(&s, list.ids.at[i], marks) != FAILED;
        marks += n;
    }
    w->integrator.next_dt = was.next_dt, w->integrator.strained_steps = was.strained_steps;
    free(list.ids.at);
    free(list.marks.at);
    profile_lap("remeshing");
    return ok;
}

static bool is_on(const World *w, const Features *f) {
    return f->sliding || w->laws.count > 0 || local_row(w, LOCAL_TENSION) >= 0;
}

static bool note_changes(Sim *sim, Error *err) {
    (void)err;
    if (sim->tensions_noted != sim->world.revision.terms) world_note_uneven_tensions(&sim->world);
    sim->tensions_noted = sim->world.revision.terms;
    return true;
}

// See force/hydrostatic.h.
static void move_centers(const TileForces *f) {
    const World *w = f->world;
    double dt = f->motion->dt;
    if (!f->sliding || dt == 0) return;
    EACH_CELL (c, f) {
        if (!cell_drifts(w, c)) continue;
        Ring speeds = vecs_ring(f->trial->velocity, c);
        Vec drift = outline_drift(world_ring(w, c), &speeds, dt);
        for (int i = c->first; i < c->first + c->n; i++)
            vecs_set(f->trial->position, i, vec_step(vecs_get(f->trial->position, i), dt, drift));
        f->limits[cell_index(f, c)].speed += vec_length(drift);
        f->log->overflowed |= !isfinite(drift.x + drift.y);
    }
}

// The marks are those of the step's own evaluation, which no later measurement changes.
static void mark(Sim *sim) {
    const World *w = &sim->world;
    bool due = (w->steps + 1) % STEPS_BETWEEN_LOOKS == 0;
    VecArray position = sim->attempt.solves ? w->position : sim->trial.position;
    sim->sliding.marked = false;
    for (size_t i = 0;
         sim->neighbours.features.sliding && !sim->sliding.marked && i < w->cells.count; i++) {
        const Cell *c = &w->cells.at[i];
        if (due || (material_slides(&c->material) && cell_has_collapsed_edge(c, position)))
            attachments_mark(&sim->sliding, w, &sim->neighbours);
    }
}

static bool look(Sim *sim, Error *err) {
    bool due = sim->world.steps % STEPS_BETWEEN_LOOKS == 0;
    if (sim->sliding.marked && !sim_even_out(sim, !due, err)) return false;
    if (due && local_row(&sim->world, LOCAL_TENSION) >= 0) world_note_uneven_tensions(&sim->world);
    return true;
}

const Fix sliding_fix = {.post_integrate = move_centers,
                         .is_on = is_on,
                         .pre_force = note_changes,
                         .accept = mark,
                         .end_of_step = look};
