// L-BFGS. A descent that does not end soon is preconditioned by the factored stiffness.
#include "step/descent.h"

enum {
    MEMORY = LBFGS_MEMORY,
    MAX_BACKTRACKS = 30,
    MAX_ADVANCES = 4,                // toward a contact that a backtrack fell short of
    PLAIN_MOVES = 30,                // cost about as much as the first factors
    MAX_FACTORED_VERTICES = 4000000, // factors take about a kilobyte a vertex
};

static const double FIRST_SHIFT = 0.003; // of the curvature that the plain moves met
static const double PUSH = 200;          // of the typical net force; see Likeness.push

// The last few moves, and how much the gradient rose in each.
typedef struct {
    double *move[MEMORY], *rise[MEMORY], curvature[MEMORY];
    int count, newest;
    // The first guess at the inverse Hessian: the factors if `shift` is not 0, else `softness`.
    double softness, shift;
    int age;          // moves since that was chosen
    double shortfall; // the sum of the logarithms of the factors by which those were cut short
} History;

// The two-loop recursion. Each pass over the vectors also takes the product that the next one
// needs. Returns the slope along the direction.
static double choose_direction(const Landscape *land, const History *h, double *direction) {
    const double *force = land->force;
    double weight[MEMORY], softness = h->shift > 0 ? 1 : h->softness;
    int i = h->newest;
    double product = h->count > 0
                         ? landscape_dot(land, h->move[i], force)
                         : landscape_mix_dot(land, direction, softness, force, 0, force, force);
    for (int age = 0; age < h->count; age++) {
        bool oldest = age == h->count - 1;
        int older = (i + MEMORY - 1) % MEMORY;
        double scale = oldest ? softness : 1;
        weight[i] = product / h->curvature[i];
        product =
            landscape_mix_dot(land, direction, scale, age ? direction : force, -scale * weight[i],
                              h->rise[i], oldest ? h->rise[i] : h->move[older]);
        i = oldest ? i : older;
    }
    if (h->shift > 0) {
        landscape_solve(land, direction);
        product = landscape_dot(land, direction, h->count > 0 ? h->rise[i] : force);
    }
    for (int age = h->count - 1; age >= 0; age--, i = (i + 1) % MEMORY)
        product =
            landscape_mix_dot(land, direction, 1, direction, weight[i] - product / h->curvature[i],
                              h->move[i], age ? h->rise[(i + 1) % MEMORY] : force);
    return product;
}

static void remember(const Landscape *land, History *h, const double *from,
                     const double *force_then) {
    int i = (h->newest + 1) % MEMORY;
    double rise2 = landscape_mix_dot(land, h->rise[i], 1, force_then, -1, land->force, h->rise[i]);
    h->curvature[i] = landscape_mix_dot(land, h->move[i], 1, land->here, -1, from, h->rise[i]);
    double softness = h->curvature[i] / rise2;
    // Free fall has no curvature but round-off, and a ridge has less than none. Keep the old moves.
    if (!(softness * land->stiffness > 1e-6 && softness * land->stiffness < 1e12)) {
        if (h->count == MEMORY) h->count--;
        h->softness = lesser(2 * h->softness, 1e12 / land->stiffness);
        return;
    }
    h->softness = softness;
    h->newest = i;
    if (h->count < MEMORY) h->count++;
}

// Factors are renewed once the moves made with them have cost about twice as much as they did.
static bool wants_factors(const Landscape *land, const History *h) {
    int vertices = land->sim->world.vertex_count;
    if (vertices == 0 || vertices > MAX_FACTORED_VERTICES) return false;
    return h->age >= (h->shift > 0 ? 8 + land->factors.work / (25.0 * vertices) : PLAIN_MOVES);
}

// The least Rayleigh quotient of the Hessian among the remembered moves.
static double least_curvature(const Landscape *land, const History *h) {
    double least = INFINITY;
    for (int age = 0; age < h->count; age++) {
        int i = (h->newest + MEMORY - age) % MEMORY;
        least = lesser(least, h->curvature[i] / landscape_dot(land, h->move[i], h->move[i]));
    }
    return least;
}

// As in the method of Levenberg and Marquardt, the shift falls while whole moves are taken, and
// rises as they are cut short. But it stands for a part of the Hessian, so it stays near the
// curvature that the moves met. Those that are much softer come from the memory: a higher shift
// would not shorten them, and would only rise until the factors were of no use.
static bool renew_factors(Landscape *land, History *h, Error *err) {
    double shift = h->shift > 0 ? lesser(h->shift * exp(h->shortfall / h->age) / 2,
                                         2 * least_curvature(land, h))
                                : FIRST_SHIFT / h->softness;
    h->shift = clamp(shift, 1e-11 * land->stiffness, land->stiffness);
    h->age = 0, h->shortfall = 0;
    double typical_force =
        sqrt(landscape_dot(land, land->force, land->force) / land->sim->world.vertex_count);
    return landscape_factor(land, (Likeness){h->shift, .push = PUSH * typical_force}, err);
}

// A place on the line that is searched. Its slope counts downhill.
typedef struct {
    double amount, fall, slope;
} Probe;

// Where the energy is least, short of a move that went too far. What spoils a move is most often a
// contact that closes on the way, so the energy is taken to be a line that turns into a parabola.
static double amount_between(Probe near, Probe far, double noise) {
    double width = far.amount - near.amount, fall = far.fall - near.fall,
           drop = near.slope - far.slope;
    if (!(far.slope < 0)) return near.amount + width / 2;
    double curved_share = fabs(fall) > noise ? 2 * (near.slope - fall / width) / drop : 1;
    return near.amount + width * clamp(1 + curved_share * far.slope / drop, 0.1, 0.8);
}

// Armijo's condition or, where round-off hides the fall, a slope which shows that it must hold.
static bool has_fallen(Probe p, double slope, double noise) {
    return fabs(p.fall) > noise ? p.fall >= 1e-4 * p.amount * slope : p.slope >= -0.8 * slope;
}

// Backtracks until the energy has fallen enough. A move that was cut short must also have halved
// the slope (Wolfe's condition), or the memory would learn nothing of what stopped it. *taken is
// the share of `direction` by which the world moved, or 0 if no move was good.
static bool line_search(Descent *d, const double *from, const double *direction, double slope,
                        double *taken, Error *err) {
    Landscape *land = &d->land;
    double energy = land->energy;
    double amount = lesser(1, landscape_reach(land, direction));
    Probe near = {.slope = slope}, far = {0};
    int advances = 0;
    *taken = 0;
    if (!(slope > 0 && amount > 0)) return true;
    for (int tries = 0; tries < MAX_BACKTRACKS && land->evaluations <= d->def.max_steps; tries++) {
        if (!landscape_move(land, from, amount, direction, err)) return false;
        *taken = amount;
        Probe p = {amount, energy - land->energy, landscape_dot(land, land->force, direction)};
        // Beside a saddle the way gets steeper, and the next try goes further.
        if (d->balanced.place && far.amount == 0 && p.fall > -land->noise && p.slope > slope &&
            tries + 1 < MAX_BACKTRACKS && !descent_has_escaped(d) &&
            landscape_reach(land, direction) > 3 * amount) {
            amount *= 4;
            continue;
        }
        if (!has_fallen(p, slope, land->noise))
            far = p;
        else if (far.amount > 0 && p.slope > slope / 2 && advances++ < MAX_ADVANCES)
            near = p;
        else
            return true;
        amount = amount_between(near, far, land->noise);
    }
    *taken = near.amount;
    return landscape_move(land, from, near.amount, direction, err);
}

bool descend_lbfgs(Descent *d, Error *err) {
    Landscape *land = &d->land;
    double *from = landscape_vector(land), *force_then = landscape_vector(land),
           *direction = landscape_vector(land);
    History h = {.softness = 1 / land->stiffness};
    for (int i = 0; i < MEMORY; i++)
        h.move[i] = landscape_vector(land), h.rise[i] = landscape_vector(land);
    while (descent_goes_on(d)) {
        if (wants_factors(land, &h) && !renew_factors(land, &h, err)) return false;
        double slope = choose_direction(land, &h, direction), taken;
        landscape_copy(land, from, land->here);
        landscape_copy(land, force_then, land->force);
        if (!line_search(d, from, direction, slope, &taken, err)) return false;
        if (taken > 0) {
            remember(land, &h, from, force_then);
            h.age++, h.shortfall -= log(taken);
            continue;
        }
        // Give up the memory, then the factors, and then the descent.
        if (h.count == 0 && h.shift == 0) break;
        if (h.count == 0) h.shift = 0, h.age = 0;
        h.count = 0;
        h.softness = 1 / land->stiffness;
    }
    return true;
}
