#include "kinetics/noise.h"

#include <stdio.h>

#include "base/refinement.h"

// Of the time in which a property relaxes. Its variance is then right to 0.5%.
static const double PER_RATE = 0.25;
// Ripples along an outline hold little of the variance, and are not followed if diffusion evens
// them out within both these parts of that time and of the world's step.
static const double RIPPLE_PER_RATE = 1e-3, RIPPLE_PER_STEP = 1.0 / 64;
static const double MOST_PIECES = 1e4; // in one of the world's steps

// Checkpoints hold these names.
static Quantity process_for(const World *w, int row) {
    Quantity q = {.scope = world_quantity(w, row)->scope, ANY_NUMBER};
    (void)snprintf(q.name, sizeof q.name, "noise.%d", row - BUILT_IN_QUANTITIES);
    return q;
}

int noise_row(const World *w, int row) { return world_find_quantity(w, process_for(w, row).name); }

// Adding a quantity voids the names of the plan's species, and nothing else of it.
bool noise_add_rows(const Plan *plan, World *w, Error *err) {
    for (size_t i = 0; i < plan->species.count; i++) {
        const Species *own = &plan->species.at[i];
        if (own->noise == 0 || own->noise_row >= 0) continue;
        Quantity q = process_for(w, own->row);
        if (world_add_quantity(w, &q, err) < 0) return false;
    }
    return true;
}

// Far from the streams of world_noise. Piece 0 is that of a step.
static Random stream_for(const World *w, int64_t step, const Cell *c, int row, int piece) {
    uint64_t stream = (uint64_t)(row - BUILT_IN_QUANTITIES + 1) << 33 | (uint64_t)c->id;
    Random r = random_seeded(w->noise_key + (uint64_t)step, stream);
    return piece ? random_seeded(r.state, (uint64_t)piece) : r;
}

static bool is_noisy(const Species *own) { return own->noise > 0 && own->noise_row >= 0; }

void noise_draw(const Plan *plan, World *w, double dt) {
    CellRun all = all_cells(w);
    double spread = sqrt(dt);
    for (size_t k = 0; k < plan->species.count; k++) {
        const Species *own = &plan->species.at[k];
        for (const Cell *c = all.first; is_noisy(own) && c < all.end; c++) {
            Random r = stream_for(w, w->steps, c, own->row, 0);
            double *process = quantity_storage(w, own->noise_row) +
                              (own->site == ON_CELL ? c->first / MAX_LANES : c->first);
            for (int i = 0, n = element_count(c, own->site); i < n; i++)
                process[i] += spread * random_normal(&r);
        }
    }
}

void noise_clear(const Plan *plan, World *w) {
    CellRun all = all_cells(w);
    for (size_t k = 0; k < plan->species.count; k++) {
        const Species *own = &plan->species.at[k];
        for (const Cell *c = all.first; is_noisy(own) && c < all.end; c++) {
            double *process = cell_values(w, c, own->noise_row);
            for (int i = element_count(c, own->site); i-- > 0;) process[i] = 0;
        }
    }
}

// An element's noise goes as the root of its length, so that a stretch has the same whatever n.
static void find_amplitudes(const System *s, const Species *own, double *out) {
    const World *w = system_world(s);
    bool amounts = world_quantity(w, own->row)->division == DIVIDE_SHARE;
    if (own->site != ON_CELL) element_lengths(w, s->cells, own->site, out);
    for (const Cell *c = s->cells.first; c < s->cells.end; c++) {
        double *at = out + run_offset(s->cells, c, own->site);
        for (int i = element_count(c, own->site); i-- > 0;)
            at[i] = own->noise * (own->site == ON_CELL ? 1 : sqrt(amounts ? at[i] : 1 / at[i]));
    }
}

bool noise_open(Noise *n, System *s) {
    if (!scratch_fit(&n->memory, 3 * s->length)) return false;
    s->arrays->fill(3 * s->length, n->memory.at, 0);
    n->unspent = n->memory.at, n->amplitude = n->unspent + s->length;
    s->forcing = n->forcing = n->amplitude + s->length;
    n->left = system_world(s)->fields.behind, n->pieces = 0;
    for (int i = 0; i < system_species(s); i++) {
        const Species *own = &s->plan->species.at[i];
        if (!is_noisy(own)) continue;
        run_gather(s->cells, own->site, quantity_storage(system_world(s), own->noise_row),
                   n->unspent + s->segments.at[i].at);
        find_amplitudes(s, own, n->amplitude + s->segments.at[i].at);
    }
    return true;
}

static void spend(Noise *n, const System *s, double time) {
    const World *w = system_world(s);
    double part = lesser(time / n->left, 1), spread = part < 1 - 1e-9 ? sqrt(time * (1 - part)) : 0;
    n->left -= time, n->pieces++;
    for (int k = 0; k < system_species(s); k++) {
        const Species *own = &s->plan->species.at[k];
        for (const Cell *c = s->cells.first; is_noisy(own) && c < s->cells.end; c++) {
            Random r = stream_for(w, w->steps - w->fields.steps, c, own->row, n->pieces);
            size_t at = s->segments.at[k].at + run_offset(s->cells, c, own->site);
            for (int i = element_count(c, own->site); i-- > 0; at++) {
                double spent = part * n->unspent[at] + spread * random_normal(&r);
                n->unspent[at] -= spent, n->forcing[at] = n->amplitude[at] * spent / time;
            }
        }
    }
}

static bool find_piece(Noise *n, System *s, double time, double grain, Error *err) {
    if (!system_rates(s, time, s->vectors[0], true, s->vectors[1], err)) return false;
    n->piece = 1e200;
    for (int i = 0; i < system_species(s); i++) {
        if (!is_noisy(&s->plan->species.at[i])) continue;
        double rate = rosenbrock_rate(s, i), piece = PER_RATE / rate,
               finest = lesser(RIPPLE_PER_RATE / rate, RIPPLE_PER_STEP * grain);
        if (!(piece * MOST_PIECES > grain))
            return FAIL(err,
                        "%s: it relaxes too fast for its noise to be followed; make "
                        "world.integrator.max_dt less than %.3g",
                        system_blame(s, i, time).text, piece * MOST_PIECES);
        piece = lesser(piece, greater(1 / s->segments.at[i].ripples, finest));
        n->piece = lesser(n->piece, step_share * piece);
    }
    return true;
}

bool noise_advance(Noise *n, System *s, Interval span, double *pace, Error *err) {
    double least = INFINITY;
    for (double left = span.length; left > 0;) {
        Interval piece = {span.start + (span.length - left), 0, span.grain, true};
        if (machine.signal && left < span.length) return FAIL(err, "interrupted");
        if (!find_piece(n, s, piece.start, span.grain, err)) return false;
        piece.length = left / greater(ceil(left / n->piece * (1 - 1e-9)), 1);
        spend(n, s, piece.length);
        if (!rosenbrock_advance(s, piece, pace, err)) return false;
        if (pace) *pace = least = lesser(least, *pace);
        left -= piece.length;
    }
    return true;
}
