// Each variable is measured when a law first reads it, for the whole batch.
#include "law/outline.h"

#include "base/ring_lanes.h"
#include "base/turning.h"
#include "law/signals.h"
#include "model/carrying.h"
#include "model/storage.h"

#define values_of SIMD_DEFINE(outline_values)

static void measure_edges(Batch *b) {
    double *dx = batch_values(b, V_EDGE_DX), *dy = batch_values(b, V_EDGE_DY),
           *length = batch_values(b, V_EDGE_LENGTH),
           *per_length = batch_values(b, V_EDGE_PER_LENGTH);
    EACH_OUTLINE (c, b) {
        Ring ring = world_ring(b->world, c);
        for (int i = 0, at = outline_offset(b, c); i < ring.n; i += LANES, at += LANES) {
            Lanes x = ring_load_next(&ring, ring.x, i) - v_load(ring.x + i),
                  y = ring_load_next(&ring, ring.y, i) - v_load(ring.y + i);
            Lanes length2 = v_dot(x, y, x, y), per = v_rsqrt(length2);
            if (ring.open) per = v_select(v_less(v_zero(), length2), per, v_zero());
            v_store(dx + at, x), v_store(dy + at, y);
            v_store(per_length + at, per), v_store(length + at, length2 * per);
        }
    }
}

static void measure_angles(Batch *b) {
    const double *dx = values_of(b, V_EDGE_DX), *dy = values_of(b, V_EDGE_DY),
                 *per_length = values_of(b, V_EDGE_PER_LENGTH);
    double *angle = batch_values(b, V_ANGLE), *shorter = batch_values(b, V_PER_LENGTH);
    EACH_OUTLINE (c, b) {
        int at = outline_offset(b, c), n = c->n;
        Lanes before_x = ring_load_before_first(dx + at, n),
              before_y = ring_load_before_first(dy + at, n),
              before_per = ring_load_before_first(per_length + at, n);
        for (int i = 0; i < n; i += LANES, at += LANES) {
            Lanes x = v_load(dx + at), y = v_load(dy + at), per = v_load(per_length + at);
            Lanes px = v_prev(before_x, x), py = v_prev(before_y, y),
                  other = v_prev(before_per, per);
            Lanes cosine =
                v_select(ring_lanes(i, n), v_dot(px, py, x, y) * (per * other), v_set(1));
            if (c->open) cosine = v_select(v_less(v_zero(), per * other), cosine, v_set(1));
            v_store(angle + at, turning_angle(v_cross(px, py, x, y) * (per * other), cosine));
            v_store(shorter + at, v_max(per, other));
            before_x = x, before_y = y, before_per = per;
        }
    }
}

// From the two ends of each edge, or from the two edges of each vertex.
typedef enum { MEAN_OF_ENDS, PRODUCT_OF_ENDS, MEAN_OF_EDGES, SUM_OF_EDGES } Blend;

static const double *blend(const Batch *b, Blend how, const double *in, double *out) {
    EACH_OUTLINE (c, b) {
        int at = outline_offset(b, c), n = c->n;
        Lanes before = ring_load_before_first(in + at, n),
              scale = v_set(how == SUM_OF_EDGES ? 1 : 0.5);
        for (int i = 0; i < n; i += LANES) {
            Lanes here = v_load(in + at + i), other = how < MEAN_OF_EDGES
                                                          ? ring_load_after(in + at, i, n)
                                                          : v_prev(before, here);
            v_store(out + at + i, how == PRODUCT_OF_ENDS ? here * other : (here + other) * scale);
            before = here;
        }
    }
    return out;
}

// With the flow of the box.
static void measure_rates(Batch *b) {
    const double *dx = values_of(b, V_EDGE_DX), *dy = values_of(b, V_EDGE_DY),
                 *per_length = values_of(b, V_EDGE_PER_LENGTH);
    double *rate = batch_values(b, V_EDGE_RATE);
    EACH_OUTLINE (c, b) {
        Ring v = vecs_ring(b->world->velocity, c);
        Strain shear = cell_flow(b->world, c).shear;
        for (int i = 0, at = outline_offset(b, c); i < v.n; i += LANES, at += LANES) {
            Lanes x = v_load(dx + at), y = v_load(dy + at),
                  vx = ring_load_next(&v, v.x, i) - v_load(v.x + i),
                  vy = ring_load_next(&v, v.y, i) - v_load(v.y + i);
            vx = v_fma(v_set(shear.xx), x, v_fma(v_set(shear.xy), y, vx));
            vy = v_fma(v_set(shear.yy), y, vy);
            v_store(rate + at, v_dot(x, y, vx, vy) * v_load(per_length + at));
        }
    }
}

static void copy_rest_shape(Batch *b, What what) {
    double *out = batch_values(b, what);
    EACH_OUTLINE (c, b) {
        bool angle = what == V_REST_ANGLE, round = angle && c->material.drop;
        const double *rest = angle ? c->shape->angle : c->shape->length;
        Lanes scale = v_set(angle ? 1 : c->scale);
        for (int i = 0, n = c->n, at = outline_offset(b, c); i < n; i += LANES)
            v_store(out + at + i, v_select(v_first(round ? LANES : 0), v_set(2 * PI / n),
                                           scale * v_load(rest + i)));
    }
}

const double *SIMD_DEFINE(outline_values)(Batch *b, What what) {
    if (b->values[what]) return b->values[what];
    const World *w = b->world;
    int origin = b->first->first;
    switch (what) {
    case V_X: return w->position.x + origin;
    case V_Y: return w->position.y + origin;
    case V_VX: return w->velocity.x + origin;
    case V_VY: return w->velocity.y + origin;
    case V_TOUCHING: return b->set->touching + origin;
    case V_EDGE_X: return blend(b, MEAN_OF_ENDS, w->position.x + origin, batch_values(b, what));
    case V_EDGE_Y: return blend(b, MEAN_OF_ENDS, w->position.y + origin, batch_values(b, what));
    case V_EDGE_TOUCHING:
        return blend(b, PRODUCT_OF_ENDS, b->set->touching + origin, batch_values(b, what));
    case V_LENGTH:
        return blend(b, MEAN_OF_EDGES, values_of(b, V_EDGE_LENGTH), batch_values(b, what));
    case V_CHORD_X: return blend(b, SUM_OF_EDGES, values_of(b, V_EDGE_DX), batch_values(b, what));
    case V_CHORD_Y: return blend(b, SUM_OF_EDGES, values_of(b, V_EDGE_DY), batch_values(b, what));
    case V_ANGLE:
    case V_PER_LENGTH: measure_angles(b); break;
    case V_EDGE_RATE: measure_rates(b); break;
    case V_REST_ANGLE:
    case V_EDGE_REST_LENGTH: copy_rest_shape(b, what); break;
    default: measure_edges(b);
    }
    return b->values[what];
}

static const double *read_field(Batch *b, int row, double *room, Scope scope) {
    const Field *field = &b->world->fields.list.at[row / FIELD_PARTS];
    const double *x = values_of(b, scope == PER_EDGE ? V_EDGE_X : V_X),
                 *y = values_of(b, scope == PER_EDGE ? V_EDGE_Y : V_Y);
    EACH_OUTLINE (c, b) {
        for (int at = outline_offset(b, c), end = at + c->n; at < end; at++)
            room[at] =
                field_read(field, b->world, (Vec){x[at], y[at]}, (FieldPart)(row % FIELD_PARTS));
    }
    return room;
}

static const double *read_for(Batch *b, Variable v, double *room, Scope scope) {
    if (v.what == V_FIELD) return read_field(b, v.row, room, scope);
    if (v.what == V_FACING) {
        EACH_OUTLINE (c, b)
            signal_facing(&b->set->junctions, b->world, c, stored_signal(b->world, v.row), scope,
                          room + outline_offset(b, c));
        return room;
    }
    if (v.what == V_QUANTITY) {
        const double *stored = cell_values(b->world, b->first, v.row);
        if (world_quantity(b->world, v.row)->scope == scope) return stored;
        blend(b, scope == PER_EDGE ? MEAN_OF_ENDS : MEAN_OF_EDGES, stored, room);
        EACH_OUTLINE (c, b) { // a tip has the value of its one edge
            int first = outline_offset(b, c), last = first + cell_edge_count(c);
            if (c->open && scope == PER_VERTEX)
                room[first] = stored[first], room[last] = stored[last - 1];
        }
        return room;
    }
    if (variable_sites[v.what] != ON_CELL) return values_of(b, v.what);
    EACH_OUTLINE (c, b) {
        Lanes value = v_set(cell_variable(b, c, v));
        for (int i = 0, n = c->n, at = outline_offset(b, c); i < n; i += LANES)
            v_store(room + at + i, value);
    }
    return room;
}

static const double *read_for_edges(Batch *b, Variable v, double *room) {
    return read_for(b, v, room, PER_EDGE);
}
static const double *read_for_vertices(Batch *b, Variable v, double *room) {
    return read_for(b, v, room, PER_VERTEX);
}

const double *SIMD_DEFINE(outline_read)(Batch *b, Site site, Variable v, double *room) {
    return (site == ON_EDGE ? read_for_edges : read_for_vertices)(b, v, room);
}

bool SIMD_DEFINE(outline_next)(Batch *b, const Cell *limit) {
    b->first = b->end;
    if (b->first == limit) return false;
    do b->end++;
    while (b->end < limit && outline_offset(b, b->end) + b->end->n <= PROGRAM_BLOCK);
    batch_reset(b, outline_offset(b, b->end - 1) + padded(b->end[-1].n));
    return true;
}

void SIMD_DEFINE(outline_run)(Batch *b, const CompiledLaw *law) {
    static const double places[MAX_LANES] = {0, 1, 2, 3, 4, 5, 6, 7};
    double *keep = batch_array(b, KEEP_ARRAY);
    EACH_OUTLINE (c, b) {
        bool suits = law_acts_on(law, c->kind) &&
                     (law->part_of == SITES || !world_replaces(b->world, law->part_of, c->kind));
        int count = law->site == ON_VERTEX ? c->n : cell_edge_count(c);
        Lanes left = v_set(suits ? count : 0) - v_load(places);
        for (int at = outline_offset(b, c), end = at + padded(c->n); at < end; at += LANES)
            v_store(keep + at, left), left -= v_set(LANES);
        if (c->open && law->site == ON_ANGLE) keep[outline_offset(b, c)] = 0;
    }
    b->read = law->site == ON_EDGE ? read_for_edges : read_for_vertices;
    batch_run(b, law);
}
