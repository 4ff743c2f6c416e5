#include "kinetics/membrane.h"

void element_lengths(const World *w, CellRun run, Site site, double *out) {
    for (const Cell *c = run.first; c < run.end; c++) {
        Ring ring = world_ring(w, c);
        double *own = out + run_offset(run, c, site);
        for (int i = 0; i < c->n; i++) own[i] = vec_length(ring_edge(&ring, i));
        double before = own[c->n - 1];
        for (int i = 0; site == ON_VERTEX && i < c->n; i++) {
            double after = own[i];
            own[i] = (before + after) / 2, before = after;
        }
    }
}

double membrane_measure(Membrane *m, const World *w, CellRun run, const Species *property) {
    const Quantity *q = world_quantity(w, property->row);
    Site site = property->site;
    double fastest = 0;
    m->amounts = q->division == DIVIDE_SHARE;
    element_lengths(w, run, site, m->length);
    element_lengths(w, run, site == ON_EDGE ? ON_VERTEX : ON_EDGE, m->pivot);
    for (const Cell *c = run.first; c < run.end; c++) {
        size_t at = run_offset(run, c, site);
        for (int i = 0, n = element_count(c, site); i < n; i++) {
            double apart = m->pivot[at + (size_t)(site == ON_EDGE ? ring_after(i, n) : i)],
                   link = c->open && i == n - 1 ? 0 : q->diffusion / apart;
            m->link[at + (size_t)i] = link;
            fastest = greater(fastest, 4 * link / m->length[at + (size_t)i]);
        }
    }
    return fastest;
}

void membrane_add_rate(const Membrane *m, CellRun run, Site site, const double *values, double dt,
                       double *out) {
    for (const Cell *c = run.first; c < run.end; c++) {
        size_t at = run_offset(run, c, site);
        const double *length = m->length + at, *link = m->link + at, *y = values + at;
        double *rate = out + at;
        int n = element_count(c, site);
        double here = m->amounts ? y[0] / length[0] : y[0],
               last = m->amounts ? y[n - 1] / length[n - 1] : y[n - 1],
               inward = link[n - 1] * (last - here);
        for (int i = 0; i < n; i++) {
            int k = ring_after(i, n);
            double next = m->amounts ? y[k] / length[k] : y[k], onward = link[i] * (here - next);
            rate[i] += dt * (m->amounts ? inward - onward : (inward - onward) / length[i]);
            inward = onward, here = next;
        }
    }
}

// Each ring is a cyclic tridiagonal system for the concentrations. It is eliminated as a network of
// conductances, with no subtraction, so no digit is lost however fast diffusion is.
void membrane_prepare(const Membrane *m, CellRun run, Site site, const double *own, double dt) {
    for (const Cell *c = run.first; c < run.end; c++) {
        size_t at = run_offset(run, c, site), last = at + (size_t)element_count(c, site) - 1;
        double handed = 0, at_last = own[last] * m->length[last], across = dt * m->link[last];
        for (size_t i = at; i < last; i++) {
            double ground = own[i] * m->length[i] + handed, onward = dt * m->link[i],
                   pivot = 1 / (ground + onward + across);
            m->pivot[i] = pivot, m->to_last[i] = across;
            handed = onward * pivot * ground, at_last += across * pivot * ground;
            across *= onward * pivot;
        }
        m->pivot[last] = 1 / (at_last + handed);
    }
}

void membrane_solve(const Membrane *m, CellRun run, Site site, const double *own, double dt,
                    const double *base, double *x, double *flow) {
    for (const Cell *c = run.first; c < run.end; c++) {
        size_t at = run_offset(run, c, site), last = at + (size_t)element_count(c, site) - 1;
        double handed = 0, at_last = 0;
        for (size_t i = at; i <= last; i++) {
            double given = x[i] + (base ? base[i] : 0);
            flow[i] = own[i] * (m->amounts ? given : given * m->length[i]) + handed;
            if (i == last) break;
            handed = dt * m->link[i] * m->pivot[i] * flow[i];
            at_last += m->to_last[i] * m->pivot[i] * flow[i];
        }
        double end = (flow[last] + at_last) * m->pivot[last], here = end;
        for (size_t i = last + 1; i-- > at;) {
            if (i < last)
                here = (flow[i] + m->to_last[i] * end + dt * m->link[i] * here) * m->pivot[i];
            double y = (m->amounts ? here * m->length[i] : here) - (base ? base[i] : 0);
            flow[i] = own[i] * (y - x[i]), x[i] = y;
        }
    }
}
