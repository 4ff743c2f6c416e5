#include "kinetics/system.h"

#include <float.h>
#include <string.h>

#include "kinetics/maps.h"
#include "law/batch.h"

static const double SCARCE = 1e-3; // of a field's largest value: a fixed uptake fades below that
// A field that has run out has no size of its own to go by. It then has that of what the uptake
// takes in this part of the time so far.
static const double DREGS = 1e-13;

void system_free(System *s) {
    void *blocks[] = {s->segments.at, s->equations.at, s->inputs.at, s->rooms.at,
                      s->slopes.at,   s->entries.at,   s->memory.at, s->paths.at};
    for (size_t k = 0; k < sizeof blocks / sizeof *blocks; k++) free(blocks[k]);
    for (int k = 0; k < MAX_DIRECTIONS; k++) free(s->directions[k].at);
}

static size_t length_of(const System *s, int species) {
    return species < s->plan->fields ? (size_t)padded(mesh_count(&s->fields[species].mesh))
                                     : run_length(s->cells, s->plan->species.at[species].site);
}

// Without memory, it only counts.
typedef struct {
    double *memory;
    size_t used;
} Arena;

static double *take(Arena *a, size_t length) {
    a->used += length + MAX_LANES; // which keeps arrays in different sets of the cache
    return a->memory ? a->memory + a->used - length - MAX_LANES : NULL;
}

static size_t share_out(System *s, Arena a) {
    const Plan *plan = s->plan;
    size_t longest = 0;
    s->length = 0;
    for (int i = 0; i < system_species(s); i++) {
        size_t length = length_of(s, i);
        s->segments.at[i] = (Segment){.at = s->length, .length = length};
        if (plan->species.at[i].diffuses) {
            Membrane *m = &s->segments.at[i].membrane;
            m->length = take(&a, length), m->link = take(&a, length);
            m->pivot = take(&a, length), m->to_last = take(&a, length);
        }
        s->length += length, longest = length > longest ? length : longest;
        for (int j = 0; j < system_species(s); j++) {
            if (plan_entry(plan, i, j) >= 0)
                s->entries.at[plan_entry(plan, i, j)] = take(&a, length);
        }
    }
    EACH_EQUATION(e, plan) {
        size_t length = e->law.kind == LAW_REACTION
                            ? length_of(s, plan->species.at[e->species].host)
                            : run_length(s->cells, e->law.site);
        Elementwise *own = system_elements(s, e);
        own->length = length, longest = length > longest ? length : longest;
        own->keep = take(&a, length), own->value = take(&a, length), own->start = take(&a, length);
        own->mean = take(&a, e->law.kind == LAW_SOURCE ? length : 0);
        own->tangent = take(&a, e->probed ? 2 * length : 0);
        for (int k = e->first; k < e->end; k++) {
            size_t sloped = plan->inputs.at[k].role <= ROLE_TIME ? length : 0;
            s->rooms.at[k] = take(&a, length), s->slopes.at[k] = take(&a, sloped);
            s->paths.at[k] = take(&a, e->probed ? 2 * sloped : 0);
        }
    }
    for (int k = 0; k < SYSTEM_VECTORS; k++) s->vectors[k] = take(&a, s->length);
    s->sum = take(&a, longest), s->by_cell = take(&a, run_length(s->cells, ON_CELL));
    s->registers = take(&a, (size_t)plan->registers * PROGRAM_BLOCK);
    s->space = take(&a, gauge_space(s->gauge));
    return a.used;
}

static void fix_points(System *s, const Equation *e) {
    const Mesh *m = reaction_mesh(s, e);
    const Elementwise *own = system_elements(s, e);
    for (int i = 0; i < (int)own->length; i++)
        own->keep[i] = i < mesh_count(m) && !(m->flags[i] & IN_SOLID);
    for (int k = e->first; k < e->end; k++) {
        const Input *in = &s->plan->inputs.at[k];
        for (int i = 0; in->role == ROLE_FIXED && i < (int)own->length; i++)
            s->rooms.at[k][i] = in->variable.what == V_X ? mesh_place(m, i).x : mesh_place(m, i).y;
    }
}

static void read_in_box(const Footprints *f, double *out) {
    for (size_t i = 0; i < f->list.count; i++) out[i] = f->list.at[i].inside;
}

// An equation that shares a term with a field's own reads the scarcity that was settled for that.
static void link_scarcities(System *s, const Equation *e) {
    for (int k = e->first; k < e->end; k++) {
        const Input *in = &s->plan->inputs.at[k];
        if (in->role != ROLE_SCARCITY) continue;
        s->arrays->fill(system_elements(s, e)->length, s->rooms.at[k], -1);
        EACH_EQUATION(owner, s->plan) {
            if (owner->scarcity >= 0 && owner->species == in->variable.row &&
                owner->law.site == e->law.site)
                s->inputs.at[k] = s->rooms.at[owner->scarcity];
        }
    }
}

static void fix_cells(System *s, const Equation *e) {
    Site site = e->law.site;
    run_mark_elements(s->cells, site, system_elements(s, e)->keep);
    for (int k = e->first; k < e->end; k++) {
        const Input *in = &s->plan->inputs.at[k];
        if (s->means && s->means[k] >= 0)
            run_gather(s->cells, site, quantity_storage(system_world(s), s->means[k]),
                       s->rooms.at[k]);
        else if (in->variable.what == V_IN_BOX)
            read_in_box(&s->media[in->variable.row].cells, s->rooms.at[k]);
        else if (in->role >= ROLE_PRESENT)
            gauge_read(s->gauge, s->space, s->cells, site, in->variable, s->rooms.at[k]);
    }
}

// NOLINTBEGIN(bugprone-sizeof-expression): the items are pointers
static bool reserve(System *s) {
    const Plan *plan = s->plan;
    return ARRAY_RESERVE(s->segments, plan->species.count) &&
           ARRAY_RESERVE(s->equations, plan->equations.count) &&
           ARRAY_RESERVE(s->inputs, plan->inputs.count + 1) &&
           ARRAY_RESERVE(s->rooms, plan->inputs.count) &&
           ARRAY_RESERVE(s->slopes, plan->inputs.count) &&
           ARRAY_RESERVE(s->paths, plan->inputs.count) &&
           ARRAY_RESERVE(s->entries, plan->entry_count);
}
// NOLINTEND(bugprone-sizeof-expression)

bool system_lay_out(System *s) {
    s->arrays = SIMD_CALL(arrays)();
    if (!reserve(s) || !scratch_fit(&s->memory, share_out(s, (Arena){0}))) return false;
    share_out(s, (Arena){s->memory.at, 0});
    for (size_t k = 0; k < s->plan->inputs.count; k++) s->inputs.at[k] = s->rooms.at[k];
    EACH_EQUATION(e, s->plan)(e->law.kind == LAW_REACTION ? fix_points : fix_cells)(s, e);
    EACH_EQUATION(e, s->plan) link_scarcities(s, e);
    for (int i = 0; i < system_species(s); i++) {
        Segment *part = &s->segments.at[i];
        if (s->plan->species.at[i].diffuses)
            part->ripples = membrane_measure(&part->membrane, system_world(s), s->cells,
                                             &s->plan->species.at[i]);
    }
    s->forcing = NULL;
    return true;
}

double system_gain(const System *s, const Equation *e) {
    if (e->law.kind != LAW_SOURCE) return 1;
    Vec h = mesh_spacing(&s->fields[e->species].mesh);
    return 1 / (h.x * h.y);
}

Error system_blame(const System *s, int species, double time) {
    Error start;
    const char *name = s->plan->species.at[species].name;
    if (species < s->plan->fields)
        error_format(&start, "at time %.9g the field '%s' cannot go on", time, name);
    else
        error_format(&start, "at time %.9g the rate of '%s' cannot go on", time, name);
    return start;
}

static Error place_of(const System *s, const Equation *e, int element) {
    Error place;
    Site site = e->law.site;
    const Cell *c = s->cells.first;
    if (e->law.kind == LAW_REACTION) {
        Vec p = mesh_place(reaction_mesh(s, e), element);
        error_format(&place, "at (%.9g, %.9g)", p.x, p.y);
        return place;
    }
    while (c + 1 < s->cells.end && (int)run_offset(s->cells, c + 1, site) <= element) c++;
    if (site == ON_CELL)
        error_format(&place, "on cell %d", c->id);
    else
        error_format(&place, "on %s %d of cell %d", site_names[site],
                     element - (int)run_offset(s->cells, c, site) + 1, c->id);
    return place;
}

static bool refuse(const System *s, const Equation *e, double time, int element, Error *err) {
    const char *what = e->law.kind == LAW_RATE     ? "it"
                       : e->law.kind == LAW_SOURCE ? "its source"
                                                   : "its reaction";
    error_format(err, "%s: %s is not finite %s", system_blame(s, e->species, time).text, what,
                 place_of(s, e, element).text);
    for (int k = e->first; k < e->end; k++)
        append_input(err, system_world(s), e->law.site, s->plan->inputs.at[k].variable,
                     s->inputs.at[k][element]);
    return false;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the program writes to it
int system_run(const System *s, const Equation *e, const Program *program, double *value) {
    const Elementwise *own = system_elements(s, e);
    ProgramOutput outputs[MAX_INPUTS + 1];
    outputs[0] = (ProgramOutput){value, false};
    for (int k = e->first; program == &e->slopes && k < e->end; k++)
        outputs[1 + k - e->first] = (ProgramOutput){s->slopes.at[k], false};
    ProgramRun run = {(int)own->length, own->keep, s->inputs.at + e->first, outputs, s->registers};
    return SIMD_CALL(program_run)(program, &run).element;
}

static void read_inputs(System *s, const Equation *e, double time, const double *y) {
    for (int k = e->first; k < e->end; k++) {
        Role role = s->plan->inputs.at[k].role;
        if (role == ROLE_UNKNOWN) s->inputs.at[k] = map_read(s, e, k, y, true);
        if (role == ROLE_TIME) s->arrays->fill(system_elements(s, e)->length, s->rooms.at[k], time);
    }
}

// Where an uptake fades is settled at the start of a step, since the stages pass through values
// that the equations never would. Returns whether that has changed.
static bool find_scarcity(System *s, const Equation *e, double time, const double *y) {
    read_inputs(s, e, time, y);
    system_run(s, e, &e->fixed, s->sum);
    double *size = &s->segments.at[e->species].size, *scarce = s->rooms.at[e->scarcity],
           fastest = system_gain(s, e) * s->arrays->size(system_elements(s, e)->length, s->sum);
    *size = greater(*size, DREGS * fastest * fabs(time));
    double level = greater(SCARCE * *size, LEAST_CONCENTRATION);
    bool changed = false;
    for (size_t i = 0; i < system_elements(s, e)->length; i++) {
        double now = s->sum[i] < 0 ? level : -1;
        changed |= now != scarce[i], scarce[i] = now;
    }
    return changed;
}

// A field that is fed from a scarce one may become scarce in turn.
static void find_scarcities(System *s, double time, const double *y) {
    bool changed = true;
    for (int pass = 0; changed && pass < s->plan->fields; pass++) {
        changed = false;
        EACH_EQUATION(e, s->plan) changed |= e->scarcity >= 0 && find_scarcity(s, e, time, y);
    }
}

// A stage may dip below 0, where a root or a power of a concentration has no value.
static void raise_fields(System *s, const Equation *e) {
    for (int k = e->first; k < e->end; k++) {
        Variable v = s->plan->inputs.at[k].variable;
        if (!variable_is_field(v.what) || v.row % FIELD_PARTS != PART_VALUE) continue;
        for (size_t i = 0; i < system_elements(s, e)->length; i++)
            s->rooms.at[k][i] = greater(s->inputs.at[k][i], 0);
        s->inputs.at[k] = s->rooms.at[k];
    }
}

bool system_rates(System *s, double time, const double *y, bool slopes, double *out, Error *err) {
    for (int i = 0; i < system_species(s); i++) {
        Segment part = s->segments.at[i];
        s->arrays->combine(part.length, out + part.at,
                           i < s->plan->fields ? -s->fields[i].decay : 0, y + part.at, 0,
                           y + part.at);
    }
    if (s->forcing) s->arrays->combine(s->length, out, 1, out, 1, s->forcing);
    if (slopes) s->start = y, find_scarcities(s, time, y);
    EACH_EQUATION(e, s->plan) {
        const Elementwise *own = system_elements(s, e);
        double *value = slopes ? own->start : own->value;
        read_inputs(s, e, time, y);
        const double *mean = e->own >= 0 ? s->inputs.at[e->own] : NULL;
        const Program *program = slopes ? &e->slopes : &e->law.step;
        int fault = system_run(s, e, program, value);
        if (fault >= 0) {
            raise_fields(s, e);
            if ((fault = system_run(s, e, program, value)) >= 0)
                return refuse(s, e, time, fault, err);
            if (mean) mean = map_read(s, e, e->own, y, true);
        }
        if (slopes && mean && e->law.kind == LAW_SOURCE)
            memcpy(own->mean, mean, own->length * sizeof *mean);
        map_give(s, e, 1, value, (Uptake){value, mean, .values = y}, out);
    }
    return true;
}

double system_round_off(System *s, const Equation *e, double time) {
    read_inputs(s, e, time, s->start);
    return system_run(s, e, &e->noise, s->sum) < 0
               ? DBL_EPSILON * s->arrays->size(system_elements(s, e)->length, s->sum)
               : 0;
}

static Uptake uptake_at_start(const System *s, const Equation *e) {
    const Elementwise *own = system_elements(s, e);
    return (Uptake){own->start, e->own >= 0 ? own->mean : NULL, .values = s->start};
}

void system_apply(System *s, const Equation *e, const double *v, int first, int end, double factor,
                  double *out) {
    size_t length = system_elements(s, e)->length;
    Uptake uptake = uptake_at_start(s, e);
    bool any = false;
    for (int k = e->first; k < e->end; k++) {
        int species = s->plan->inputs.at[k].species;
        if (species < first || species >= end) continue;
        const double *change = map_read(s, e, k, v, false);
        if (k == e->own)
            uptake.change = v, uptake.mean_change = change, uptake.slope = s->slopes.at[k];
        if (any)
            s->arrays->add_product(length, s->sum, 1, s->slopes.at[k], change);
        else
            s->arrays->multiply(length, s->sum, s->slopes.at[k], change);
        any = true;
    }
    if (any) map_give(s, e, factor, s->sum, uptake, out);
}

void system_time_slope(System *s, double *out) {
    s->arrays->fill(s->length, out, 0);
    EACH_EQUATION(e, s->plan) {
        if (e->time >= 0) map_give(s, e, 1, s->slopes.at[e->time], uptake_at_start(s, e), out);
    }
}
