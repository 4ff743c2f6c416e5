#include "step/newton.h"

#include <stdlib.h>
#include <string.h>

#include "step/vectors.h"

enum {
    MOST_ITERATIONS = 60,
    MOST_AGE = 10, // iterations with one set of factors, in one step
    SETTLED = 4, // moves in a row within the accuracy, which end the iterations if forces may jump
    MOST_CUTS = 6, // of one move, in the search along it
};

static const double OTHER_STEP = 2.5; // the factors serve for steps within this ratio of their own
static const double MOST_DOUBT = 0.2; // see doubt_of
static const double OF_MOVE = 0.05;   // the least accuracy, as a part of the step's move
static const double WORN = 1.3;       // see newton_review

// Of the slope at the start of a move: the most that it may be at the end, each way.
static const double OVERSHOOT = 0.5, UNDERSHOOT = 0.7;
static const double PAST_SECANT = 1.3; // a contact that closes puts the root beyond the secant's

typedef struct {
    Iterate *it;
    Jacobian *jacobian;
    NewtonGoal goal;
    double *direction, *from, *residual_then, *target;
    double *move[NEWTON_MEMORY], *fall[NEWTON_MEMORY], curvature[NEWTON_MEMORY];
    int count, newest;
    bool fell_short; // the last move did: the matrix is too stiff, and makes errors look small
    int age;         // iterations with these factors, in this step
} Newton;

static double dot(const Newton *n, const double *a, const double *b) {
    return SIMD_CALL(vectors_dot)(a, b, n->it->length);
}

static void mix(const Newton *n, double *out, double p, const double *a, double q,
                const double *b) {
    SIMD_CALL(vectors_mix)(out, p, a, q, b, n->it->length);
}

static void copy(const Newton *n, double *out, const double *from) {
    memcpy(out, from, n->it->length * sizeof *out);
}

static double mix_dot(const Newton *n, double *out, const double *a, double q, const double *b,
                      const double *c) {
    return SIMD_CALL(vectors_mix_dot)(out, 1, a, q, b, c, n->it->length);
}

static int slot_of(const Newton *n, int age) {
    return (n->newest + NEWTON_MEMORY - age) % NEWTON_MEMORY;
}

// The two-loop recursion. Each pass over the vectors also takes the product that the next one
// needs. Returns the residual's part along the direction.
static double choose_direction(const Newton *n) {
    const double *residual = n->it->residual;
    double weight[NEWTON_MEMORY], *direction = n->direction,
                                  product = n->count > 0 ? dot(n, n->move[n->newest], residual) : 0;
    if (n->count == 0) copy(n, direction, residual);
    for (int age = 0; age < n->count; age++) {
        int i = slot_of(n, age);
        weight[i] = product / n->curvature[i];
        product = mix_dot(n, direction, age ? direction : residual, -weight[i], n->fall[i],
                          age + 1 < n->count ? n->move[slot_of(n, age + 1)] : direction);
    }
    jacobian_solve(n->jacobian, n->it, direction);
    product = dot(n, direction, n->count > 0 ? n->fall[slot_of(n, n->count - 1)] : residual);
    for (int age = n->count - 1; age >= 0; age--) {
        int i = slot_of(n, age);
        product = mix_dot(n, direction, direction, weight[i] - product / n->curvature[i],
                          n->move[i], age ? n->fall[slot_of(n, age - 1)] : residual);
    }
    return product;
}

// A move along which the residual did not fall tells nothing that BFGS can use.
static void remember(Newton *n, double amount, double slope, double slope_now) {
    if (!(slope - slope_now > 1e-3 * amount * slope)) return;
    int i = n->newest = (n->newest + 1) % NEWTON_MEMORY;
    mix(n, n->move[i], amount, n->direction, 0, n->direction);
    mix(n, n->fall[i], 1, n->residual_then, -1, n->it->residual);
    n->curvature[i] = amount * (slope - slope_now);
    if (n->count < NEWTON_MEMORY) n->count++;
}

static NewtonResult result_of(Verdict verdict) {
    return verdict == GUESS_GOOD    ? NEWTON_SOLVED
           : verdict == GUESS_FOLDS ? NEWTON_FOLDS
           : verdict == GUESS_FAILS ? NEWTON_FAILS
                                    : NEWTON_STUCK;
}

// The largest share of the direction that stays within reach. Usage is convex in it. It leaves the
// whole move in `target`.
static double within_reach(Newton *n) {
    mix(n, n->target, 1, n->from, 1, n->direction);
    double used = iterate_usage(n->it, n->target).value;
    if (used <= n->goal.reach) return 1;
    double before = iterate_usage(n->it, n->from).value;
    return (n->goal.reach - before) / (used - before);
}

// A place on the line that is searched, with the residual's part along it.
typedef struct {
    double amount, slope;
} Probe;

// Where the slope vanishes. What spoils a move is most often a contact that closes on the way,
// beyond which the slope is a steep line. Two places that are too far show that line.
static double amount_between(Probe near, Probe far, Probe further) {
    double width = far.amount - near.amount,
           share = PAST_SECANT * near.slope / (near.slope - far.slope);
    if (further.amount > 0 && further.slope < far.slope && isfinite(further.slope))
        share = 1 - far.slope / (further.slope - far.slope) * (further.amount - far.amount) / width;
    else if (near.amount > 0)
        share = greater(share, 0.3);
    if (!(share > 0)) share = near.slope / (near.slope - far.slope);
    return near.amount + width * clamp(share, 0.05, further.amount > 0 ? 0.95 : 0.7);
}

// The residual need not have a potential, so the search goes by its slope alone. A move that was
// cut short must have lowered that (Wolfe's condition), or BFGS would not learn what stopped it.
static NewtonResult search(Newton *n, double slope, Error *err) {
    Iterate *it = n->it;
    copy(n, n->from, it->move);
    copy(n, n->residual_then, it->residual);
    Probe near = {0, slope}, far = {0}, further = {0}, p = {.amount = within_reach(n)};
    if (!(p.amount > 1e-6)) return NEWTON_TOO_FAR;
    for (int cuts = 0;; cuts++) {
        if (p.amount < 1) mix(n, n->target, 1, n->from, p.amount, n->direction);
        Verdict verdict = iterate_guess(it, n->target, err);
        if (verdict == GUESS_FAILS || (verdict != GUESS_GOOD && cuts == MOST_CUTS))
            return result_of(verdict);
        p.slope = verdict == GUESS_GOOD ? dot(n, it->residual, n->direction) : -INFINITY;
        if (cuts == 0 && p.amount < 1 && p.slope > 0) return NEWTON_TOO_FAR;
        if (cuts == MOST_CUTS) break;
        if (p.slope < -OVERSHOOT * slope)
            further = far, far = p;
        else if (cuts > 0 && p.slope > UNDERSHOOT * slope)
            near = p;
        else
            break;
        p.amount = amount_between(near, far, further);
    }
    remember(n, p.amount, slope, p.slope);
    n->fell_short = far.amount == 0 && p.slope > OVERSHOOT * slope;
    return NEWTON_SOLVED;
}

static bool renew_factors(Newton *n, Error *err) {
    n->count = n->age = 0;
    return jacobian_factor(n->jacobian, n->it, err);
}

static bool ready_factors(Newton *n, Error *err) {
    const Multistep *m = n->it->sim->world.multistep;
    bool found;
    if (!jacobian_restore(n->jacobian, n->it, &found, err)) return false;
    double ratio = found ? m->per_time / n->it->formula.per_time : 0;
    return (ratio < OTHER_STEP && ratio > 1 / OTHER_STEP && !m->worn) || renew_factors(n, err);
}

static bool is_driven(const Iterate *it) {
    return it->driven.value > 0 || strain_size(it->strain) > 0 || it->cells.count > 0;
}

NewtonResult newton_solve(Iterate *it, Jacobian *j, NewtonGoal goal, Error *err) {
    Newton n = {it,
                j,
                goal,
                iterate_vector(it, 0),
                iterate_vector(it, 1),
                iterate_vector(it, 2),
                .target = iterate_vector(it, 3)};
    for (int i = 0; i < NEWTON_MEMORY; i++)
        n.move[i] = iterate_vector(it, 4 + 2 * i), n.fall[i] = iterate_vector(it, 5 + 2 * i);
    double doubt = it->sim->world.multistep->doubt, ratio = it->formula.ratio,
           share = (1 - doubt) / (doubt == MOST_DOUBT && !is_driven(it) ? greater(ratio, 1) : 1);
    // A parabola carries noise too far, so then the guess is halfway to the line of the last move.
    double line = goal.noisy && ratio > 0 ? share / 2 : 0;
    mix(&n, n.target, share - line, it->prediction, line > 0 ? line * ratio / it->formula.past : 0,
        it->past_move);
    NewtonResult result = result_of(iterate_guess(it, n.target, err));
    if (result != NEWTON_SOLVED) return result;
    if (!ready_factors(&n, err)) return NEWTON_FAILS;
    for (int iteration = 0, close = 0; iteration < MOST_ITERATIONS; iteration++, n.age++) {
        double slope = choose_direction(&n), size = iterate_size(it, n.direction);
        bool noise = it->residual2 <= it->noise2,
             balanced = noise || it->residual2 <= goal.balance * goal.balance * it->forces2;
        // Near rest, the move itself sets the scale, or cells would wander within the accuracy.
        bool accurate = size <= goal.accuracy &&
                        size <= OF_MOVE * iterate_size(it, it->move) + 1e-6 * goal.accuracy;
        close = accurate ? close + 1 : 0;
        // Friction's couple jumps, but leaves each cell's net force and torque as they were.
        bool done = close > 0 && (!n.fell_short || noise) && iteration > 0 &&
                    (balanced || (goal.jumps && close >= SETTLED)) &&
                    iterate_cells_balance(it, goal.balance, goal.accuracy);
        if (done || it->residual2 == 0 || (noise && iteration > 2) ||
            (goal.hopeless && close >= SETTLED))
            return NEWTON_SOLVED;
        if (!(slope > 0) && n.age == 0 && it->sim->world.multistep->uses == 0) return NEWTON_STUCK;
        if (!(slope > 0) || n.age >= MOST_AGE) {
            if (!renew_factors(&n, err)) return NEWTON_FAILS;
            slope = choose_direction(&n);
        }
        if ((result = search(&n, slope, err)) != NEWTON_SOLVED) return result;
    }
    return NEWTON_STUCK;
}

// The prediction would carry on for ever a drift whose drag is too weak to show in the residual. So
// the next guess falls short by the part of the drag's work that nothing paid for.
static double doubt_of(const Iterate *it) {
    double dragged = 0, unpaid = -SIMD_CALL(vectors_dot)(it->residual, it->move, it->length);
    for (size_t i = 0; i < it->length; i++) dragged += it->shift[i] * it->move[i] * it->move[i];
    return unpaid > 0 ? lesser(unpaid / dragged, MOST_DOUBT) : 0;
}

// The factors are worn once a step costs clearly more than their mean so far, with their own
// making.
void newton_review(const Iterate *it, bool solved) {
    Multistep *m = it->sim->world.multistep;
    m->worn = m->uses > 0 && it->work * m->uses > WORN * m->work;
    if (solved) m->doubt = doubt_of(it);
    m->work += it->work, m->uses += m->uses < 1000000;
}
