#include "law/batch.h"

#include <omp.h>
#include <stdio.h>
#include <string.h>

#include "law/signals.h"
#include "model/cell.h"
#include "model/local.h"

Batch batch_open(const LawSet *set, const World *w, const Tile *tile, bool tally) {
    return (Batch){w,
                   set,
                   &set->logs.at[tile->index],
                   set->spaces.at[omp_get_thread_num()],
                   tally,
                   .read = elements_read};
}

int batch_stride(const World *w) {
    int longest = PROGRAM_BLOCK;
    for (size_t i = 0; i < w->cells.count; i++)
        longest = (int)greater(longest, padded(w->cells.at[i].n));
    return longest + MAX_LANES; // which also keeps the arrays in different sets of the cache
}

void batch_reset(Batch *b, int count) {
    b->count = count;
    memset(b->values, 0, sizeof b->values);
    memset(b->written, 0, sizeof b->written);
}

double whole_cell_variable(const LawSet *set, const World *w, const Cell *c, Variable v) {
    if (v.what == V_CELL_FIELD)
        return field_read(&w->fields.list.at[v.row / FIELD_PARTS], w,
                          set->centers.at[c - w->cells.at], (FieldPart)(v.row % FIELD_PARTS));
    if (v.what == V_CELL_QUANTITY || v.what == V_CELL_RESTING_MEAN)
        return cell_mean(w, c, cell_values(w, c, v.row), world_quantity(w, v.row)->scope,
                         v.what == V_CELL_RESTING_MEAN);
    if (v.what == V_CELL_NEIGHBOURS)
        return signal_of_neighbours(&set->junctions, w, c, stored_signal(w, v.row));
    if (v.what == V_CELL_IS_CONTENT) return c->host != 0;
    if (v.what == V_CELL_CONTACT_LENGTH) return signal_contact_length(&set->junctions, w, c);
    return set->cells.at[c - w->cells.at].values[v.what - V_CELL_AREA];
}

static double at_vertex(const World *w, const Cell *c, int row, int stored) {
    const double *values = cell_values(w, c, row);
    int i = stored - c->first;
    return world_quantity(w, row)->scope == PER_EDGE ? mean_of_edges(c, values, i) : values[i];
}

const double *elements_read(Batch *b, Variable v, double *room) {
    const Elements *e = b->elements;
    const int *vertices = v.what == V_QUANTITY ? e->vertices[v.side] : e->ends;
    const int *cells = e->cells[v.side];
    const World *w = b->world;
    if (v.what == V_CELL_QUANTITY && world_quantity(w, v.row)->scope == PER_CELL) {
        for (int i = 0; i < b->count; i++) room[i] = *cell_values(w, &w->cells.at[cells[i]], v.row);
    } else if (variable_sites[v.what] == ON_CELL) {
        for (int i = 0; i < b->count; i++) room[i] = cell_variable(b, &w->cells.at[cells[i]], v);
    } else {
        for (int i = 0; i < b->count; i++)
            room[i] = at_vertex(w, &w->cells.at[cells[i]], v.row, vertices[i]);
    }
    return room;
}

static const double *read_input(Batch *b, LawKind kind, Variable v, double *room) {
    if (b->values[v.what]) return b->values[v.what];
    if (v.what == V_STATE)
        return batch_states(b,
                            v.row + (kind == LAW_FORCE && b->held >> v.row & 1 ? MAX_STATES : 0));
    if (v.what != V_TIME) return b->read(b, v, room);
    for (int i = 0; i < b->count; i++) room[i] = b->world->time;
    return room;
}

static void append(Error *message, const char *text) {
    size_t used = strlen(message->text);
    (void)snprintf(message->text + used, sizeof message->text - used, "%s", text);
}

static Error place_of(const Batch *b, const CompiledLaw *law, int i) {
    const Cell *cells = b->world->cells.at, *c = b->first;
    Error place;
    if (!b->elements) {
        while (c + 1 < b->end && c[1].first <= b->first->first + i) c++;
        error_format(&place, "%s %d of cell %d", law->site == ON_EDGE ? "edge" : "vertex",
                     b->first->first + i - c->first + 1, c->id);
    } else if (b->elements->cells[0][i] == b->elements->cells[1][i]) {
        error_format(&place, "cell %d", cells[b->elements->cells[0][i]].id);
    } else {
        error_format(&place, "the %s of cell %d and cell %d", site_names[law->site],
                     cells[b->elements->cells[0][i]].id, cells[b->elements->cells[1][i]].id);
    }
    return place;
}

void append_input(Error *message, const World *w, Site site, Variable v, double value) {
    const char *name =
        variable_is_quantity(v.what) ? world_quantity(w, v.row)->name : variable_names[v.what];
    if (v.what == V_STATE) name = state_at(w, site, v.row)->name;
    bool of_cell = variable_sites[v.what] == ON_CELL;
    Error reading, part;
    if (variable_is_field(v.what) && v.row % FIELD_PARTS <= PART_DY) {
        error_format(&reading, "%s%s", w->fields.list.at[v.row / FIELD_PARTS].name,
                     field_suffixes[v.row % FIELD_PARTS]);
        name = reading.text;
    }
    if (variable_is_signal(v.what)) {
        error_format(&reading, "%s.%s", of_cell ? "neighbours" : "facing",
                     world_quantity(w, v.row)->name);
        name = reading.text;
    }
    if (!name || v.what == V_CELL_N) return;
    error_format(&part, "%s %s%s = %.9g", strstr(message->text, ", where") ? "," : ", where",
                 site_has_sides(site) && (of_cell || v.what == V_QUANTITY) ? (v.side ? "b." : "a.")
                 : of_cell && site != ON_CELL                              ? "cell."
                                                                           : "",
                 name, value);
    append(message, part.text);
}

static void log_fault(const Batch *b, const CompiledLaw *law, ProgramFault fault,
                      const double *const *inputs) {
    int slot = law->slots[fault.output];
    const char *what = law->kind == LAW_RATE                            ? "a value"
                       : slot == SLOT_STIFFNESS || slot == SLOT_DAMPING ? "a stiffness"
                       : slot == SLOT_VALUE || slot == SLOT_ROUND_OFF   ? "an energy"
                                                                        : "a force";
    b->log->failed = true;
    error_format(&b->log->fault, "at time %.9g the %s '%s' gives %s that is not finite on %s",
                 b->world->time, law_titles[law->kind], law->name, what,
                 place_of(b, law, fault.element).text);
    for (size_t k = 0; k < law->inputs.count; k++)
        append_input(&b->log->fault, b->world, law->site, law->inputs.at[k],
                     inputs[k][fault.element]);
}

void batch_run(Batch *b, const CompiledLaw *law) {
    const double *inputs[MAX_INPUTS];
    ProgramOutput outputs[MAX_OUTPUTS];
    bool tally = b->tally && law->kind == LAW_ENERGY;
    for (size_t k = 0; k < law->inputs.count; k++)
        inputs[k] =
            read_input(b, law->kind, law->inputs.at[k], batch_array(b, FIRST_INPUT_ARRAY + (int)k));
    for (int k = 0; k < law->output_count; k++) {
        int slot = law->slots[k];
        outputs[k] = (ProgramOutput){batch_array(b, FIRST_SLOT_ARRAY + slot),
                                     slot != SLOT_VALUE && b->written[slot]};
        b->written[slot] = tally || slot != SLOT_ROUND_OFF;
    }
    ProgramRun run = {b->count, batch_array(b, KEEP_ARRAY), inputs, outputs,
                      batch_array(b, FIRST_INPUT_ARRAY + b->set->most_inputs)};
    ProgramFault fault = SIMD_CALL(program_run)(tally ? &law->measure : &law->step, &run);
    if (fault.element >= 0 && !b->log->failed) log_fault(b, law, fault, inputs);
    if (b->set->watcher) b->set->watcher(b->set->context, b, law, inputs);
}
