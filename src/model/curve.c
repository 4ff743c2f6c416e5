#include "model/curve.h"

#include <stdlib.h>
#include <string.h>

#include "expr/calculus.h"

// For its own sake, a curve has as many pieces as keep its chords within the first part of its
// size, and its velocities within the second part of the fastest, up to MOST_UNASKED.
static const double SAGITTA = 2e-5, VELOCITY_ERROR = 2.5e-3;
static const double BETWEEN_COUNTS = 50;                    // tolerances that it may move
static const double ENDS_MEET = 1e-9, STANDS_STILL = 1e-12; // of its size

enum { FEWEST_PIECES = 64, MOST_UNASKED = 4096, PROBE = 4099 }; // a prime, which no wave divides
enum { INPUT_S, INPUT_T, INPUTS };
enum { OUT_X, OUT_Y, OUT_VX, OUT_VY, OUTPUTS };

static bool is_sound(const Law *f) {
    if (f->node_count > MAX_LAW_NODES || f->symbol_count > MAX_SYMBOLS ||
        f->symbol_count < INPUTS || !nodes_are_sound(f->nodes, f->node_count, f->symbol_count) ||
        (unsigned)f->results[0] >= (unsigned)f->node_count ||
        (unsigned)f->results[1] >= (unsigned)f->node_count)
        return false;
    for (int i = INPUTS; i < f->symbol_count; i++) {
        if (!symbol_is_parameter(&f->symbols[i])) return false;
    }
    return true;
}

static bool compile(Curve *c) {
    const Law *f = &c->formula;
    Graph g = graph_new();
    Expr inputs[MAX_SYMBOLS] = {0}, copies[MAX_LAW_NODES], outputs[OUTPUTS];
    for (int i = 0; i < f->symbol_count; i++)
        inputs[i] = i < INPUTS ? expr_input(&g, i) : expr_constant(&g, f->symbols[i].value);
    graph_import(&g, f->nodes, f->node_count, inputs, copies);
    for (int axis = 0; axis < 2; axis++) {
        outputs[OUT_X + axis] = copies[f->results[axis]];
        Expr rate = expr_derivative(&g, outputs[OUT_X + axis], inputs[INPUT_T]);
        outputs[OUT_VX + axis] = rate == ZERO ? ZERO : expr_call(&g, OP_FINITE, rate);
    }
    bool *reached = graph_reached(&g, outputs, 2);
    c->moves = reached && reached[inputs[INPUT_T]];
    bool ok = reached && program_compile(&c->program, &g, outputs, OUTPUTS) &&
              (c->registers = doubles_new((size_t)c->program.registers * PROGRAM_BLOCK));
    free(reached);
    graph_free(&g);
    return ok;
}

Curve *curve_new(const Curve *given, const char *label, Error *err) {
    if (!is_sound(&given->formula)) {
        error_format(err, "the curve of %s may have at most %d distinct terms", label,
                     MAX_LAW_NODES);
        return NULL;
    }
    Curve *c = malloc(sizeof *c);
    if (c) {
        *c = (Curve){.closes = given->closes,
                     .pieces = given->pieces,
                     .tolerance = given->tolerance,
                     .due = given->due};
        if (law_copy(&c->formula, &given->formula) && compile(c)) return c;
    }
    curve_free(c);
    (void)FAIL_MEMORY(err);
    return NULL;
}

void curve_free(Curve *curve) {
    if (!curve) return;
    law_free(&curve->formula);
    program_free(&curve->program);
    free(curve->registers);
    free(curve);
}

// Fills `pieces` + 1 points and velocities.
static bool evaluate(const Curve *c, double time, int pieces, Vec *points, Vec *rates,
                     const char *label, Error *err) {
    _Alignas(64) double in[INPUTS][PROGRAM_BLOCK], keep[PROGRAM_BLOCK], out[OUTPUTS][PROGRAM_BLOCK];
    const ProgramOutput outputs[] = {
        {out[0], false}, {out[1], false}, {out[2], false}, {out[3], false}};
    double step = 1.0 / pieces;
    for (int i = 0; i < PROGRAM_BLOCK; i++) in[INPUT_T][i] = time, keep[i] = 1;
    for (int first = 0; first <= pieces; first += PROGRAM_BLOCK) {
        int count = pieces + 1 - first < PROGRAM_BLOCK ? pieces + 1 - first : PROGRAM_BLOCK;
        for (int i = 0; i < PROGRAM_BLOCK; i++) in[INPUT_S][i] = (first + i) * step;
        for (int i = pieces - first; i < PROGRAM_BLOCK; i++) in[INPUT_S][i] = 1;
        ProgramRun run = {count, keep, (const double *[]){in[0], in[1]}, outputs, c->registers};
        ProgramFault fault = SIMD_CALL(program_run)(&c->program, &run);
        if (fault.element >= 0)
            return FAIL(err, "the curve of %s is not finite at s = %.6g and t = %.9g", label,
                        in[INPUT_S][fault.element], time);
        for (int i = 0; i < count; i++) {
            points[first + i] = (Vec){out[OUT_X][i], out[OUT_Y][i]};
            rates[first + i] = (Vec){out[OUT_VX][i], out[OUT_VY][i]};
        }
    }
    return true;
}

// Finds the bounds, and whether the ends meet.
static bool survey(const Curve *c, double time, Path *path, const char *label, Error *err) {
    Vec *p = path->points;
    int end = path->pieces;
    Bounds bounds = {p[0], p[0]};
    double shortest = INFINITY;
    for (int i = 1; i <= end; i++) {
        Vec piece = vec_sub(p[i], p[i - 1]);
        bounds = bounds_with(bounds, p[i]);
        shortest = lesser(shortest, vec_dot(piece, piece));
    }
    double span = bounds_span(bounds);
    if (!(bounds_reach(bounds, (Vec){0, 0}) < 1e60))
        return FAIL(err, "the curve of %s goes beyond 1e60 at t = %.9g", label, time);
    for (int i = 1; sqrt(shortest) <= STANDS_STILL * span && i <= end; i++) {
        if (vec_distance(p[i], p[i - 1]) <= sqrt(shortest))
            return FAIL(err,
                        "the curve of %s stands still from s = %.6g on, at t = %.9g; each s must "
                        "give a new point",
                        label, (i - 1.0) / end, time);
    }
    bool meet = vec_distance(p[0], p[end]) <= ENDS_MEET * span;
    path->closed = meet || c->closes;
    path->pieces += path->closed && !meet;
    if (path->closed) p[path->pieces] = p[0], path->rates[path->pieces] = path->rates[0];
    path->last = p[path->pieces];
    path->bounds = bounds;
    return true;
}

bool curve_sample(const Curve *curve, double time, Path *path, const char *label, Error *err) {
    size_t room = (size_t)curve->pieces + 2;
    *path = (Path){.points = malloc(room * sizeof(Vec)),
                   .rates = malloc(room * sizeof(Vec)),
                   .pieces = curve->pieces,
                   .smooth = true,
                   .moving = curve->moves};
    if (((path->points && path->rates) || FAIL_MEMORY(err)) &&
        evaluate(curve, time, curve->pieces, path->points, path->rates, label, err) &&
        survey(curve, time, path, label, err))
        return true;
    path_free(path);
    return false;
}

// The errors of straight interpolation, from second differences. Each falls as 1 / pieces^2.
typedef struct {
    double own;    // over what the curve allows itself
    double across; // the sagitta
    double span;
} Errors;

static bool measure(const Curve *c, double time, int pieces, Errors *errors, const char *label,
                    Error *err) {
    Vec *p = malloc(2 * ((size_t)pieces + 1) * sizeof(Vec)), *v = p ? p + pieces + 1 : NULL;
    bool ok = (p || FAIL_MEMORY(err)) && evaluate(c, time, pieces, p, v, label, err);
    Bounds bounds = bounds_empty();
    double bent = 0, varied = 0, fastest = 0, across = 0;
    for (int i = 1; ok && i < pieces; i++) {
        Vec chord = vec_sub(p[i + 1], p[i - 1]),
            second = vec_step(vec_add(p[i - 1], p[i + 1]), -2, p[i]),
            of_rates = vec_step(vec_add(v[i - 1], v[i + 1]), -2, v[i]);
        bounds = bounds_with(bounds, p[i]);
        bent = greater(vec_dot(second, second), bent);
        varied = greater(vec_dot(of_rates, of_rates), varied);
        fastest = greater(vec_dot(v[i], v[i]), fastest);
        across = greater(pow(vec_cross(chord, second), 2) / vec_dot(chord, chord), across);
    }
    free(p);
    double span = bounds_span(bounds), own = greater(sqrt(bent) / (SAGITTA * span), 0);
    *errors =
        (Errors){greater(sqrt(varied / fastest) / VELOCITY_ERROR, own) / 8, sqrt(across) / 8, span};
    return ok;
}

bool curve_refine(Curve *curve, double time, double tolerance, double morphed, const char *label,
                  Error *err) {
    int probe = curve->pieces < PROBE / 2 ? PROBE : 2 * curve->pieces + 1;
    Errors e;
    if (!measure(curve, time, probe, &e, label, err)) return false;
    double pieces = greater(curve->pieces, FEWEST_PIECES);
    // At a kink the error falls more slowly, so a count that the probe gives is tried in turn.
    for (;;) {
        double wanted =
            greater(lesser(probe * sqrt(e.own), MOST_UNASKED), probe * sqrt(e.across / tolerance));
        if (!(wanted > pieces)) break;
        pieces = ceil(1.1 * wanted);
        if (pieces > MAX_CURVE_PIECES)
            return FAIL(err,
                        "at t = %.9g the curve of %s is too long or too rough to follow within "
                        "%.3g with %d pieces; split it into several walls, or make it smoother",
                        time, label, tolerance, MAX_CURVE_PIECES);
        if (!measure(curve, time, probe = (int)pieces, &e, label, err)) return false;
    }
    curve->pieces = (int)pieces;
    curve->tolerance = tolerance;
    curve->due = morphed + BETWEEN_COUNTS * lesser(tolerance, SAGITTA * e.span);
    return true;
}
