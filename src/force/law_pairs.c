// Laws between the centres of two cells. Each cell works out all of its own pairs.
#include "force/laws.h"
#include "model/nesting.h"

typedef struct {
    Batch batch;
    Elements elements;
    int own[PROGRAM_BLOCK]; // the side that the tile's cell is on
    double distance[PROGRAM_BLOCK];
    Vec shift[PROGRAM_BLOCK]; // of the other cell's image
    LawKind kind;
} Pairs;

static const Cell *own_cell(const Pairs *p, int i) {
    return &p->batch.world->cells.at[p->elements.cells[p->own[i]][i]];
}

static void run_law(const TileForces *f, Pairs *p, const CompiledLaw *law) {
    Batch *b = &p->batch;
    const Cell *cells = f->world->cells.at;
    double *keep = batch_array(b, KEEP_ARRAY);
    for (int i = 0; i < padded(b->count); i++)
        keep[i] = i < b->count && p->distance[i] < law->range &&
                  law_acts_on(law, cells[p->elements.cells[0][i]].kind) &&
                  law_acts_on(law, cells[p->elements.cells[1][i]].kind);
    batch_run(b, law);
    for (int i = 0; f->tally && i < b->count; i++)
        add_law_energy(f, own_cell(p, i), law, batch_result(b, SLOT_VALUE, i) / 2);
}

static void apply(const TileForces *f, const Pairs *p, int i) {
    const Batch *b = &p->batch;
    const Cell *c = own_cell(p, i);
    LawCell *own = law_cell(f, c);
    add_law_stiffness(f, c, batch_result(b, SLOT_STIFFNESS, i));
    if (p->kind == LAW_FORCE) {
        own->force = vec_add(
            own->force, (Vec){batch_result(b, SLOT_FORCE_X, i), batch_result(b, SLOT_FORCE_Y, i)});
        note_damping(b, c, own->damping += batch_result(b, SLOT_DAMPING, i));
        return;
    }
    Vec apart = {b->values[V_PAIR_DX][i], b->values[V_PAIR_DY][i]},
        slope = {batch_result(b, slope_slot(V_PAIR_DX, 0), i),
                 batch_result(b, slope_slot(V_PAIR_DY, 0), i)};
    add_cell_slopes(f, b, i, p->own[i], 1);
    own->slopes[V_CELL_X - V_CELL_AREA] += p->own[i] ? slope.x : -slope.x;
    own->slopes[V_CELL_Y - V_CELL_AREA] += p->own[i] ? slope.y : -slope.y;
    add_virial(f, c, apart, vec_scale(slope, -0.5));
    add_image_force(f, c, p->shift[i], vec_scale(slope, p->own[i] ? -0.5 : 0.5));
    add_round_off(f, c, batch_result(b, SLOT_ROUND_OFF, i) / 2);
}

static void flush(const TileForces *f, Pairs *p) {
    EACH_LAW (law, f->laws) {
        if (law->site == ON_PAIR && law->kind == p->kind) run_law(f, p, law);
    }
    for (int i = 0; i < p->batch.count; i++) apply(f, p, i);
    batch_reset(&p->batch, 0);
}

// An energy's `a` is the older cell, whichever works it out. A force acts on its `a` alone. A host
// and what it holds are no pair.
static void add_pair(const TileForces *f, Pairs *p, int cell, Found partner) {
    const Cell *cells = f->world->cells.at;
    const Vec *centers = f->laws->centers.at;
    if (image_is_home(partner.image) && (cell_holds(f->world, &cells[cell], &cells[partner.item]) ||
                                         cell_holds(f->world, &cells[partner.item], &cells[cell])))
        return;
    int i = p->batch.count;
    p->shift[i] = box_shift(&f->world->box, partner.image);
    Vec apart = vec_add(vec_sub(centers[partner.item], centers[cell]), p->shift[i]);
    if (!((p->distance[i] = vec_length(apart)) < f->laws->pair_range)) return;
    int own = p->own[i] = p->kind == LAW_ENERGY &&
                          (partner.item == cell ? image_compare(partner.image, (Image){0, 0}) < 0
                                                : cells[partner.item].id < cells[cell].id);
    p->elements.cells[own][i] = cell, p->elements.cells[!own][i] = partner.item;
    batch_values(&p->batch, V_PAIR_DX)[i] = own ? -apart.x : apart.x;
    batch_values(&p->batch, V_PAIR_DY)[i] = own ? -apart.y : apart.y;
    if (++p->batch.count == PROGRAM_BLOCK) flush(f, p);
}

void run_pair_laws(const TileForces *f, LawKind kind) {
    const CenterList *list = &f->laws->pairs;
    Pairs p;
    p.batch = batch_for(f), p.batch.elements = &p.elements, p.kind = kind;
    for (int cell = f->tile->first_cell; cell < f->tile->end_cell; cell++) {
        for (size_t k = list->first.at[cell]; k < list->first.at[cell + 1]; k++)
            add_pair(f, &p, cell, list->partners.at[k]);
    }
    if (p.batch.count > 0) flush(f, &p);
    EACH_CELL (c, f) {
        Vec each = vec_scale(law_cell(f, c)->force, 1.0 / c->n);
        for (int k = 0; kind == LAW_FORCE && k < c->n; k++) add_force(f, c, k, each);
    }
}
