#include "step/budget.h"

#include <string.h>

#include "model/carrying.h"
#include "model/cell.h"

// The world's energy, and the part that held cells have by their motion and their height.
typedef struct {
    double total, held;
    double trailing; // the part of the total that is there because velocities trail
} Content;

// Velocities that trail the positions by a time get the potential energy of that earlier moment. An
// overdamped world has no inertia, and so no kinetic energy.
static bool measure(Sim *sim, VecArray velocity, double trailing, Content *content, Error *err) {
    const World *w = &sim->world;
    Box aim = sim->trial.box;
    bool ok = sim_evaluate(sim, (Evaluation){.energies = true}, err);
    sim->trial.box = aim;
    if (!ok) return false;
    *content = (Content){0};
    for (size_t k = 0; k < sim->terms.energies.count; k++)
        content->total += sim_tallied(sim, FIRST_ENERGY + k);
    for (const Cell *c = w->cells.at; c && c < w->cells.at + w->cells.count; c++) {
        Energy e = cell_energy(w, c, velocity);
        double own = e.gravity + (w->integrator.method == METHOD_OVERDAMPED ? 0 : e.kinetic),
               power = 0;
        for (int i = c->first; trailing > 0 && i < c->first + c->n; i++)
            power += vec_dot(vecs_get(velocity, i), vecs_get(sim->force, i));
        content->total += own + trailing * power, content->trailing += trailing * power;
        content->held += c->group ? own : 0;
    }
    return fabs(content->total) < 1e150 ||
           FAIL(err, "at time %.9g the budget cannot go on, as the energy is not finite", w->time);
}

// Of a step's one kick in a fluid, the forces stand for the middle.
static bool measure_stored(Sim *sim, Content *content, Error *err) {
    const World *w = &sim->world;
    world_compact(&sim->world);
    double trailing = world_is_immersed(w) ? w->integrator.last_dt / 2 : w->integrator.lag;
    return measure(sim, w->velocity, trailing, content, err);
}

bool budget_energy(Sim *sim, double *energy, Error *err) {
    Content now;
    if (!measure(sim, sim->world.velocity, 0, &now, err)) return false;
    *energy = now.total;
    return true;
}

// Held cells get their motion from their groups.
static void book_content(Books *books, Content now, Account next) {
    if (books->changing)
        books->gains[books->changing] += now.total - books->before;
    else
        books->gains[WORK_WALLS] += now.held - books->held;
    books->changing = next, books->before = now.total, books->held = now.held;
}

// A failure is left to the next step, which meets it too.
void budget_before(Sim *sim, Account account) {
    Books *books = &sim->world.books;
    Content now;
    Error unseen;
    if (budget_is_on(&sim->world) && books->changing != account &&
        measure_stored(sim, &now, &unseen))
        book_content(books, now, account);
}

static double strain_dot(Strain a, Strain b) { return a.xx * b.xx + a.xy * b.xy + a.yy * b.yy; }

// What the strain does to the velocities that it carries, from their sums of m v v.
static double kinetic_gain(Strain strain, Strain squares, Strain mean_squares) {
    Strain s = strain_shearing(strain);
    double swelling = strain_swelling(strain), mean2 = mean_squares.xx + mean_squares.yy;
    Strain s2 = {s.xx * s.xx, 2 * s.xx * s.xy, s.xy * s.xy + s.yy * s.yy};
    return strain_dot(s2, squares) / 2 - strain_dot(s, squares) +
           swelling * (strain_dot(s, mean_squares) + (swelling / 2 - 1) * mean2);
}

// The accounts of the forces that have a stress.
static const Account STRESSED[] = {WORK_BOX,      WORK_FORCES,   WORK_NOISE,
                                   HEAT_FRICTION, HEAT_CONTACTS, HEAT_BONDS};

static void book_cells(const Sim *sim, const Motion *motion, Books *books) {
    const World *w = &sim->world;
    bool strained = sim->asked.strained, inertial = w->integrator.method != METHOD_OVERDAMPED;
    Strain way = books->lagging;
    strain_add(&way, 0.5, motion->strain);
    double sums[ACCOUNTS] = {0};
    for (const CellGains *g = sim->gains.at; g < sim->gains.at + w->cells.count; g++) {
        for (int k = 0; k < ACCOUNTS; k++) sums[k] += g->by_motion[k];
        for (size_t k = 0; strained && k < sizeof STRESSED / sizeof *STRESSED; k++)
            sums[STRESSED[k]] += strain_dot(g->by_strain[STRESSED[k]], way);
        if (strained && inertial)
            sums[WORK_BOX] += kinetic_gain(motion->strain, g->squares, g->mean_squares);
    }
    for (int k = NO_ACCOUNT + 1; k < ACCOUNTS; k++) books->gains[k] += sums[k];
    books->lagging = strain_scaled(motion->strain, 0.5);
}

static double work_against(const Sim *sim, int body, const Response *r, const Motion *motion) {
    const Body *b = world_body(&sim->world, body);
    return body_work(b, r, move_change(b, &sim->trial.moves.at[body]), motion->kick_time);
}

// Whatever else acts on the bodies is the fluid.
static void book_bodies(const Sim *sim, const Motion *motion, Books *books) {
    double sums[ACCOUNTS] = {0}, all = 0;
    for (const TileLog *log = sim->logs.at; log < sim->logs.at + sim->neighbours.tiles.count;
         log++) {
        for (const Claim *c = log->claims.at; c && c < log->claims.at + log->claims.count; c++) {
            double work = work_against(sim, c->reaction.body, &c->reaction.response, motion);
            sums[c->from] -= work, sums[c->to] += work;
        }
    }
    for (const int *i = sim->pressed.at; i && i < sim->pressed.at + sim->pressed.count; i++)
        all += world_body_is_carried(&sim->world, *i)
                   ? 0
                   : work_against(sim, *i, &sim->on_bodies.at[*i], motion);
    if (sim->world.fluid) sums[WORK_FLUID] = sums[WORK_WALLS] - all;
    sums[WORK_WALLS] = all;
    for (int k = NO_ACCOUNT + 1; k < ACCOUNTS; k++) books->gains[k] += sums[k];
}

void budget_accept(Sim *sim, const Motion *motion) {
    book_cells(sim, motion, &sim->world.books);
    book_bodies(sim, motion, &sim->world.books);
}

// Books what is outstanding, as if the velocities were brought level. `now` is the energy then.
static bool settle(Sim *sim, Books *books, Content *now, Error *err) {
    World *w = &sim->world;
    if (books->changing || w->integrator.lag == 0) {
        if (!measure_stored(sim, now, err)) return false;
        book_content(books, *now, NO_ACCOUNT);
        if (w->integrator.lag == 0) return true;
    }
    Motion level = motion_for(w, world_drag(w), 0);
    sim->levelled = 0;
    if (!sim_dry_step(sim, true, err)) return false;
    if (sim->report.overflowed) return FAIL(err, "at time %.9g the forces overflow", w->time);
    book_cells(sim, &level, books);
    book_bodies(sim, &level, books);
    if (!measure(sim, sim->trial.velocity, 0, now, err)) return false;
    book_content(books, *now, NO_ACCOUNT);
    return true;
}

void budget_level(Sim *sim) {
    World *w = &sim->world;
    Books books = w->books;
    Content now;
    Error unseen;
    if (books.changing == WORK_CHANGES && w->integrator.lag == 0) return;
    if (!settle(sim, &books, &now, &unseen)) return;
    book_content(&books, now, WORK_CHANGES);
    w->books = books;
}

bool budget_balance(Sim *sim, BudgetState *balance, Error *err) {
    World *w = &sim->world;
    Books books = w->books;
    Content now;
    if (!overlaps_check(&sim->overlap_search, w, err) || !settle(sim, &books, &now, err))
        return false;
    memcpy(balance->gains, books.gains, sizeof books.gains);
    balance->energy = now.total - now.trailing;
    for (int i = 0; w->integrator.lag == 0 && i < world_body_count(w); i++) // as in a fluid
        balance->gains[WORK_WALLS] +=
            world_body_is_carried(w, i)
                ? 0
                : body_work(world_body(w, i), &sim->on_bodies.at[i], NO_POSE, 0);
    return true;
}

int budget_add(Sim *sim, Error *err) {
    World *w = &sim->world;
    Budget budget = {.id = w->last_law_id + 1};
    if (!budget_is_on(w)) {
        Content now;
        if (!measure_stored(sim, &now, err)) return 0;
        Strain lagging = strain_scaled(carrying_rate(w), w->integrator.lag);
        w->books = (Books){.budgets = w->books.budgets, .lagging = lagging, .held = now.held};
    }
    if (!budget_balance(sim, &budget.start, err)) return 0;
    if (!ARRAY_PUSH(w->books.budgets, budget)) return FAIL_MEMORY(err);
    w->revision.terms++;
    return ++w->last_law_id;
}

void budget_remove(World *w, Budget *budget) {
    Budget *end = w->books.budgets.at + --w->books.budgets.count;
    memmove(budget, budget + 1, (size_t)(end - budget) * sizeof *budget);
    w->revision.terms++;
}

Budget *world_budget(const World *w, int id) {
    for (size_t i = 0; i < w->books.budgets.count; i++) {
        if (w->books.budgets.at[i].id == id) return &w->books.budgets.at[i];
    }
    return NULL;
}
