#include "io/walls.h"

#include <stdlib.h>
#include <string.h>

#include "io/schema.h"

// The parts of all walls, one wall after another.
typedef struct {
    ARRAY(PathRecord) paths;
    ARRAY(PathDef) defs;
    ARRAY(Vec) points;
    ARRAY(Curve) curves;
    ARRAY(Node) nodes;
    ARRAY(Symbol) symbols;
} Parts;

static void parts_free(Parts *p) {
    void *arrays[] = {p->paths.at,  p->defs.at,  p->points.at,
                      p->curves.at, p->nodes.at, p->symbols.at};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) free(arrays[i]);
}

// A curve's velocities follow from its formula.
static Run rate_run(const void *walls, size_t index, int part) {
    (void)part;
    const Path *path = &((const Wall *)walls)[index].path;
    bool kept = path->moving && path->rates && !path->smooth;
    return (Run){(double *)path->rates, kept ? 2 * ((size_t)path->pieces + 1) : 0};
}

static const RunColumn RATES = {"path.rates", rate_run, 0};

static bool gather(Parts *p, Buffer *names, const Wall *wall) {
    const Path *path = &wall->path;
    bool ok =
        ARRAY_PUSH(p->paths,
                   (PathRecord){path->given_count, path->closed, path->arc, path->fillet,
                                path->jointed, path->moving, path->smooth, path->arc_rate}) &&
        ARRAY_PUSH(p->defs, (PathDef){.points = path->given, .point_count = path->given_count});
    if (!wall->curve) return ok;
    const Law *f = &wall->curve->formula;
    for (int i = 0; ok && i < f->node_count; i++) ok = ARRAY_PUSH(p->nodes, f->nodes[i]);
    for (int i = 0; ok && i < f->symbol_count; i++)
        ok = ARRAY_PUSH(p->symbols, f->symbols[i]) &&
             buffer_put(names, f->symbols[i].name, SYMBOL_NAME_SIZE);
    return ok && ARRAY_PUSH(p->curves, *wall->curve);
}

void walls_save(ArchiveWriter *out, const World *w) {
    Parts p = {0};
    Buffer names = {0};
    bool ok = true, rates = false;
    for (size_t i = 0; ok && i < w->walls.count; i++) {
        ok = gather(&p, &names, &w->walls.at[i]);
        rates |= rate_run(w->walls.at, i, 0).count > 0;
    }
    out->failed |= !ok;
    records_save(out, RECORDS("path", p.paths), path_attributes);
    runs_save(out, point_columns[0], p.defs.at, p.defs.count);
    if (rates) runs_save(out, RATES, w->walls.at, w->walls.count);
    if (p.curves.count > 0) {
        records_save(out, RECORDS("curve", p.curves), curve_attributes);
        records_save(out, RECORDS("curve_node", p.nodes), node_attributes);
        records_save(out, RECORDS("curve_symbol", p.symbols), symbol_attributes);
        archive_put_bytes(out, "curve.names", (Bytes){names.at, names.count});
    }
    parts_free(&p);
    free(names.at);
}

static bool damaged(Error *err) { return FAIL_DAMAGED(err, "its walls do not add up"); }

#define ZEROED(array, length, err)                                                                 \
    ((array).count = (length),                                                                     \
     ((array).at = calloc((array).count + 1, sizeof *(array).at)) || FAIL_MEMORY(err))
#define LOAD(archive, prefix, array, length, table, err)                                           \
    (ZEROED(array, length, err) && records_load(archive, RECORDS(prefix, array), table, err))

static bool load_curves(Archive *archive, Parts *p, World *w, Error *err) {
    for (size_t i = 0; i < w->walls.count; i++) w->curve_count += p->paths.at[i].smooth;
    if (w->curve_count == 0) return true;
    if (!LOAD(archive, "curve", p->curves, (size_t)w->curve_count, curve_attributes, err))
        return false;
    size_t nodes = 0, symbols = 0;
    for (size_t i = 0; i < p->curves.count; i++) {
        nodes += (size_t)p->curves.at[i].formula.node_count;
        symbols += (size_t)p->curves.at[i].formula.symbol_count;
    }
    const Column *names = archive_take(archive, "curve.names", COLUMN_BYTES);
    if (!names || names->count != symbols * SYMBOL_NAME_SIZE ||
        nodes != records_count(archive, "curve_node", node_attributes))
        return damaged(err);
    if (!LOAD(archive, "curve_node", p->nodes, nodes, node_attributes, err) ||
        !LOAD(archive, "curve_symbol", p->symbols, symbols, symbol_attributes, err))
        return false;
    for (size_t i = 0; i < symbols; i++)
        memcpy(p->symbols.at[i].name, (const char *)names->data + i * SYMBOL_NAME_SIZE,
               SYMBOL_NAME_SIZE - 1);
    Curve *c = p->curves.at;
    nodes = symbols = 0;
    for (size_t i = 0; i < w->walls.count; i++) {
        if (!p->paths.at[i].smooth) continue;
        c->formula.nodes = p->nodes.at + nodes, nodes += (size_t)c->formula.node_count;
        c->formula.symbols = p->symbols.at + symbols, symbols += (size_t)c->formula.symbol_count;
        Error unseen;
        if (!(w->walls.at[i].curve = curve_new(c++, "", &unseen))) return damaged(err);
    }
    return true;
}

static bool load_points(Archive *archive, Parts *p, const World *w, Error *err) {
    if (!ZEROED(p->defs, w->walls.count, err) ||
        !ZEROED(p->points, runs_length(archive, point_columns->name) / 2, err))
        return false;
    size_t used = 0;
    for (size_t i = 0; i < w->walls.count; i++) {
        PathRecord r = p->paths.at[i];
        const Wall *wall = &w->walls.at[i];
        p->defs.at[i] = (PathDef){r.point_count ? p->points.at + used : NULL,
                                  r.point_count,
                                  r.closed,
                                  r.arc,
                                  r.fillet,
                                  r.jointed,
                                  NULL};
        used += (size_t)r.point_count;
        bool formless = r.point_count == 0 && r.arc.radius == 0;
        if (used > p->points.count || formless != r.smooth ||
            (r.point_count == 0 && wall->side != SIDE_NONE) ||
            (r.moving && r.point_count > 0 && !r.jointed) ||
            (wall->group && world_group_index(w, wall->group) < 0))
            return damaged(err);
    }
    return runs_load(archive, point_columns[0], p->defs.at, p->defs.count, err);
}

static bool build(Archive *archive, const Parts *p, World *w, Error *err) {
    bool rates = false;
    for (size_t i = 0; i < w->walls.count; i++) {
        Wall *wall = &w->walls.at[i];
        double gyration = wall->body.gyration; // of the outline that it was built with
        Error unseen;
        if (!wall_init(wall, &p->defs.at[i], w->time, &w->box, &unseen)) return damaged(err);
        wall->body.gyration = gyration;
        if (!wall->curve)
            wall->path.moving = p->paths.at[i].moving,
            wall->path.arc_rate = p->paths.at[i].arc_rate;
        rates |= rate_run(w->walls.at, i, 0).count > 0;
    }
    // A group's seams are found all at once, so the first of its walls stands for the others.
    for (size_t i = 0; i < w->walls.count; i++) {
        size_t first = w->walls.at[i].group ? 0 : i;
        while (w->walls.at[first].group != w->walls.at[i].group) first++;
        if (first == i) seams_find(w, (int)i);
    }
    return !rates || runs_load(archive, RATES, w->walls.at, w->walls.count, err);
}

bool walls_load(Archive *archive, World *w, Error *err) {
    Parts p = {0};
    bool ok = LOAD(archive, "path", p.paths, w->walls.count, path_attributes, err) &&
              load_points(archive, &p, w, err) && load_curves(archive, &p, w, err) &&
              build(archive, &p, w, err);
    parts_free(&p);
    return ok;
}
