#include "expr/program.h"

#include "expr/functions.h"

// A constant is one vector, which every element reads: its mask is 0.
typedef struct {
    const double *at;
    size_t mask;
} Source;

INLINE Source source_of(const Program *p, const ProgramRun *run, int first, Operand o) {
    if (o.store == IN_CONSTANT) return (Source){p->constants.at + o.index, 0};
    return (Source){o.store == IN_INPUT ? run->inputs[o.index] + first
                                        : run->registers + (size_t)o.index * PROGRAM_BLOCK,
                    SIZE_MAX};
}

#define A v_load(a.at + (i & a.mask))
#define B v_load(b.at + (i & b.mask))
#define C v_load(c.at + (i & c.mask))
#define EACH_VECTOR _Pragma("GCC unroll 2") for (size_t i = 0; i < count; i += LANES)
#define GIVE(value)                                                                                \
    EACH_VECTOR v_store(out + i, value);                                                           \
    break
#define GIVE_WAVE(function)                                                                        \
    EACH_VECTOR {                                                                                  \
        Wave wave = function(A);                                                                   \
        v_store(out + i, wave.sine), v_store(cosine + i, wave.cosine);                             \
    }                                                                                              \
    break

INLINE void operate(int op, size_t count, Source a, Source b, Source c, double *out,
                    double *cosine) {
    switch (op) {
    case OP_ADD: GIVE(A + B);
    case OP_SUB: GIVE(A - B);
    case OP_MUL: GIVE(A * B);
    case OP_DIV: GIVE(A / B);
    case DO_MUL_ADD: GIVE(v_fma(A, B, C));
    case DO_MUL_SUB: GIVE(v_fma(A, B, -C));
    case DO_SUB_MUL: GIVE(v_fnma(A, B, C));
    case OP_POW: GIVE(v_pow(A, B));
    case OP_SQRT: GIVE(v_sqrt(A));
    case OP_EXP: GIVE(v_exp(A));
    case OP_LOG: GIVE(v_log(A));
    case OP_SIN: GIVE_WAVE(v_sin_cos);
    case OP_SINH: GIVE_WAVE(v_sinh_cosh);
    case OP_TANH: GIVE(v_tanh(A));
    case OP_ATAN: GIVE(v_atan(A));
    case OP_GIVEN: GIVE(A);
    case OP_FINITE: GIVE(v_select(v_less(v_abs(A), v_set(INFINITY)), A, v_zero()));
    case OP_ABS: GIVE(v_abs(A));
    case OP_MIN: GIVE(v_or_nan(v_min(A, B), A));
    case OP_MAX: GIVE(v_or_nan(v_max(A, B), A));
    default: GIVE(v_or_nan(v_select(v_less(v_zero(), A), B, C), A));
    }
}

// Returns whether the real elements' values are finite.
INLINE bool put_out(size_t count, Source a, const double *keep, double *out, bool adds) {
    LaneBits wrong = (LaneBits)v_zero();
    EACH_VECTOR {
        Lanes value = v_select(v_less(v_zero(), v_load(keep + i)), A, v_zero());
        wrong |= (LaneBits)(value * v_zero());
        if (adds) value += v_load(out + i);
        v_store(out + i, value);
    }
    return v_sum((Lanes)wrong) == 0;
}

static void note_fault(ProgramFault *fault, int first, size_t count, Source a, const double *keep,
                       double *out, int output) {
    for (size_t i = 0; i < count; i++) {
        if (!(keep[i] > 0) || isfinite(a.at[i & a.mask])) continue;
        out[i] = 0;
        if (fault->element < 0 || first + (int)i < fault->element)
            *fault = (ProgramFault){first + (int)i, output};
    }
}

ProgramFault SIMD_DEFINE(program_run)(const Program *p, const ProgramRun *run) {
    ProgramFault fault = {-1, -1};
    for (int first = 0; first < run->count; first += PROGRAM_BLOCK) {
        size_t count = (size_t)(run->count - first < PROGRAM_BLOCK ? padded(run->count - first)
                                                                   : PROGRAM_BLOCK);
        for (const Instruction *in = p->code.at; in < p->code.at + p->code.count; in++) {
            Source a = source_of(p, run, first, in->of[0]);
            if (in->op != DO_OUTPUT) {
                operate(in->op, count, a, source_of(p, run, first, in->of[1]),
                        source_of(p, run, first, in->of[2]),
                        run->registers + (size_t)in->result * PROGRAM_BLOCK,
                        run->registers + (size_t)in->cosine * PROGRAM_BLOCK);
                continue;
            }
            ProgramOutput output = run->outputs[in->result];
            double *out = output.values + first;
            const double *keep = run->keep + first;
            bool finite = output.adds ? put_out(count, a, keep, out, true)
                                      : put_out(count, a, keep, out, false);
            if (!finite) note_fault(&fault, first, count, a, keep, out, in->result);
        }
    }
    return fault;
}
