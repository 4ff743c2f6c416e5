// Runs the rates of contacts' and bonds' states.
#include "base/simd.h"
#include "law/batch.h"

static void advance_one(Batch *b, const CompiledLaw *law, const double *overlap, double *next) {
    double *keep = batch_array(b, KEEP_ARRAY);
    for (int i = 0; i < b->count; i += LANES) {
        Lanes depth = v_set(1);
        if (overlap) depth = v_load(overlap + i) + v_set(law->range);
        v_store(keep + i, depth);
    }
    for (int i = b->count; i < padded(b->count); i++) keep[i] = 0;
    batch_run(b, law);
    const double *values = batch_slot(b, SLOT_VALUE);
    Lanes initial = v_set(state_at(b->world, law->site, law->row)->initial);
    for (int i = 0; i < b->count; i += LANES)
        v_store(next + i,
                v_select(v_less(v_zero(), v_load(keep + i)), v_load(values + i), initial));
}

// While what touches is held, so are the states as energies read them. That is how the budget
// tells what their change does. Forces see them change, as their work is booked already.
static bool is_held(const LawSet *set, const CompiledLaw *rate) {
    if (set->touching_mode != TOUCHING_HELD) return false;
    EACH_LAW (law, set) {
        if (law->kind != LAW_ENERGY || law->site != rate->site) continue;
        for (size_t k = 0; k < law->inputs.count; k++) {
            if (law->inputs.at[k].what == V_STATE && law->inputs.at[k].row == rate->row)
                return true;
        }
    }
    return false;
}

void SIMD_DEFINE(batch_advance)(Batch *b, Site site, const double *overlap) {
    unsigned columns = b->held = 0;
    EACH_LAW (law, b->set) {
        if (law->site != site || law->kind != LAW_RATE) continue;
        advance_one(b, law, overlap, batch_states(b, MAX_STATES + law->row));
        *(is_held(b->set, law) ? &b->held : &columns) |= 1U << law->row;
    }
    for (; columns; columns &= columns - 1) {
        int column = __builtin_ctz(columns);
        const double *next = batch_states(b, MAX_STATES + column);
        double *now = batch_states(b, column);
        for (int i = 0; i < b->count; i += LANES) v_store(now + i, v_load(next + i));
    }
    const double *pace = batch_slot(b, SLOT_PACE);
    Lanes most = v_set(b->log->pace);
    for (int i = 0; pace && i < b->count; i += LANES) most = v_max(most, v_load(pace + i));
    b->log->pace = v_most(most);
}
