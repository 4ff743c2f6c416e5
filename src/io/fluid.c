#include "io/fluid.h"

#include <limits.h>
#include <stddef.h>
#include <stdlib.h>

#include "io/records.h"

#define REAL(name, member, ...)                                                                    \
    { name, offsetof(Fluid, member), AS_DOUBLE, __VA_ARGS__ }
#define WHOLE(name, member, ...)                                                                   \
    { name, offsetof(Fluid, member), AS_INT, __VA_ARGS__ }
#define SIDE(name, edge)                                                                           \
    WHOLE(name "_kind", sides[edge].kind, 0, SIDE_PRESSURE),                                       \
        REAL(name, sides[edge].value, -1e60, 1e60),                                                \
        REAL(name "_last", sides[edge].last, -1e60, 1e60),                                         \
        REAL(name "_most", sides[edge].most, 0, 1e61)

static const Attribute attributes[] = {
    WHOLE("id", id, 1, INT_MAX - 1),
    REAL("viscosity", viscosity, 1e-60, 1e60),
    REAL("density", density, 1e-80, 1e80),
    REAL("force_x", force.x, -1e60, 1e60),
    REAL("force_y", force.y, -1e60, 1e60),
    SIDE("left", EDGE_LEFT),
    SIDE("right", EDGE_RIGHT),
    SIDE("bottom", EDGE_BOTTOM),
    SIDE("top", EDGE_TOP),
    {"coupled", offsetof(Fluid, coupled), AS_BOOL, 0, 1},
    WHOLE("settled_walls", settled_walls, -1, INT_MAX),
    WHOLE("settled_last_wall", settled_last_wall, 0, INT_MAX),
    WHOLE("columns", columns, 1, MAX_FLUID_NODES),
    WHOLE("rows", rows, 1, MAX_FLUID_NODES),
    REAL("base_pressure", base_pressure, -1e60, 1e60),
    REAL("dt", dt, 1e-100, 1e100),
    REAL("behind", behind, 0, 1e100),
    {"steps", offsetof(Fluid, steps), AS_INT64, 0, 1e18},
    REAL("fastest", fastest, 0, 1e200),
    REAL("squeezed", squeezed, 0, 1e200),
    REAL("kicked", kicked, 0, 1e200),
    REAL("true_density", true_density, 0, 1e60),
    REAL("gap", gap, 0, 1e60),
    REAL("recent_speed", recent_speed, 0, 1e200),
    REAL("fastest_wall", fastest_wall, 0, 1e200),
    REAL("creep_elapsed", creep.elapsed, 0, 1e200),
    REAL("creep_rate", creep.rate, 0, 1e200),
    REAL("creep_speed", creep.speed, 0, 1e200),
    REAL("creep_mean", creep.mean, 0, 1e200),
    REAL("creep_highest_mean", creep.highest_mean, 0, 1e200),
    REAL("creep_allowed", creep.allowed, 0, 1e300),
    REAL("creep_allowed_before", creep.allowed_before, 0, 1e300),
    {"correcting", offsetof(Fluid, correcting), AS_BOOL, 0, 1},
    REAL("compressibility", compressibility, 0, 1),
    REAL("face_pressure", face_pressure, 0, 1e300),
    REAL("trapped", trapped, -1e6, 1e6),
    REAL("yielding", yielding, -1, 1),
    {0},
};

// Each row of the lattice is a run, so a file depends neither on padding nor on the turn.
enum { IMPULSES = DIRECTIONS, FLUIDITY, CORRECTIONS, PARTS };

static Run row_of(const void *fluid, size_t row, int part) {
    const Fluid *f = fluid;
    size_t columns = (size_t)f->columns, node = row * (size_t)f->stride;
    return part == IMPULSES      ? (Run){&f->impulses[node].x, 2 * columns}
           : part == CORRECTIONS ? (Run){f->corrections + node, columns}
           : part == FLUIDITY    ? (Run){f->fluidity + node, columns}
                                 : (Run){fluid_row(f, part, (int)row), columns};
}

static RunColumn column_of(int part) {
    static const char *const names[PARTS] = {
        "fluid.rest",       "fluid.east",     "fluid.north",    "fluid.north_east",
        "fluid.north_west", "fluid.west",     "fluid.south",    "fluid.south_west",
        "fluid.south_east", "fluid.impulses", "fluid.fluidity", "fluid.corrections"};
    return (RunColumn){names[part], row_of, part};
}

static bool has_part(const Fluid *f, int part) {
    return part == FLUIDITY ? f->fluidity != NULL : part != CORRECTIONS || f->corrections;
}

#define OUTLINE(name, member, ...)                                                                 \
    { name, offsetof(WettedOutline, member), __VA_ARGS__ }

static const Attribute outline_attributes[] = {
    OUTLINE("wall", wall, AS_INT, 1, INT_MAX),
    OUTLINE("morphed", morphed, AS_DOUBLE, 0, 1e300),
    OUTLINE("pieces", path.pieces, AS_INT, 0, 16 * MAX_WALL_POINTS),
    OUTLINE("closed", path.closed, AS_BOOL, 0, 1),
    OUTLINE("smooth", path.smooth, AS_BOOL, 0, 1),
    OUTLINE("is_arc", path.is_arc, AS_BOOL, 0, 1),
    OUTLINE("center_x", path.arc.center.x, AS_DOUBLE, -1e100, 1e100),
    OUTLINE("center_y", path.arc.center.y, AS_DOUBLE, -1e100, 1e100),
    OUTLINE("radius", path.arc.radius, AS_DOUBLE, 0, 1e100),
    OUTLINE("start", path.arc.start, AS_DOUBLE, -1e100, 1e100),
    OUTLINE("sweep", path.arc.sweep, AS_DOUBLE, 0, 7),
    {0},
};

static Run outline_run(const void *outlines, size_t index, int probes) {
    WettedOutline *own = (WettedOutline *)outlines + index;
    if (probes) return (Run){&own->probes[0].x, 2 * (size_t)WALL_PROBES};
    return (Run){(double *)own->path.points,
                 own->path.pieces > 0 ? 2 * ((size_t)own->path.pieces + 1) : 0};
}

static const RunColumn POINTS = {"fluid_outline.points", outline_run, false},
                       PROBES = {"fluid_outline.probes", outline_run, true};

// Only what the walls themselves do not tell.
static void save_outlines(ArchiveWriter *out, const World *w) {
    ARRAY(WettedOutline) kept = {0};
    for (size_t i = 0; i < w->fluid->outlines.count; i++) {
        WettedOutline own = w->fluid->outlines.at[i];
        const Wall *wall = world_wall(w, own.wall);
        if (!wall) continue;
        if (own.morphed == wall->morphed) own.path = (Path){0};
        if (own.path.points || outline_was_moving(&own)) out->failed |= !ARRAY_PUSH(kept, own);
    }
    records_save(out, RECORDS("fluid_outline", kept), outline_attributes);
    if (kept.count > 0)
        runs_save(out, POINTS, kept.at, kept.count), runs_save(out, PROBES, kept.at, kept.count);
    free(kept.at);
}

static bool load_outlines(Archive *archive, World *w, Error *err) {
    Fluid *f = w->fluid;
    size_t count = records_count(archive, "fluid_outline", outline_attributes),
           left = runs_length(archive, POINTS.name);
    if (count == 0) return true;
    if (count > w->walls.count) return FAIL_DAMAGED(err, "its fluid's walls do not add up");
    if (!ARRAY_RESERVE(f->outlines, count)) return FAIL_MEMORY(err);
    while (f->outlines.count < count) f->outlines.at[f->outlines.count++] = (WettedOutline){0};
    if (!records_load(archive, RECORDS("fluid_outline", f->outlines), outline_attributes, err))
        return false;
    for (size_t i = 0; i < count; i++) {
        WettedOutline *own = &f->outlines.at[i];
        const Wall *wall = world_wall(w, own->wall);
        size_t numbers = outline_run(own, 0, false).count;
        if (!wall || (i > 0 && own->wall <= own[-1].wall) || numbers > left ||
            (numbers == 0 && own->morphed != wall->morphed) ||
            (own->path.is_arc && own->path.pieces != 1))
            return FAIL_DAMAGED(err, "its fluid's walls do not add up");
        left -= numbers;
        if (numbers > 0 && !(own->path.points = malloc(numbers / 2 * sizeof(Vec))))
            return FAIL_MEMORY(err);
    }
    if (!runs_load(archive, POINTS, f->outlines.at, count, err) ||
        !runs_load(archive, PROBES, f->outlines.at, count, err))
        return false;
    for (WettedOutline *own = f->outlines.at; own < f->outlines.at + count; own++) {
        if (own->path.points && !path_plant_tree(&own->path)) return FAIL_MEMORY(err);
    }
    return true;
}

void fluid_save(ArchiveWriter *out, const World *w) {
    const Fluid *f = w->fluid;
    if (!f) return;
    records_save(out, (Records){"fluid", (void *)f, 1, 0}, attributes);
    for (int part = 0; part < PARTS; part++) {
        if (has_part(f, part)) runs_save(out, column_of(part), f, (size_t)f->rows);
    }
    save_outlines(out, w);
}

bool fluid_load(Archive *archive, World *w, Error *err) {
    if (records_count(archive, "fluid", attributes) == 0) return true;
    Fluid given = {0};
    Error unseen;
    if (!records_load(archive, (Records){"fluid", &given, 1, 0}, attributes, err)) return false;
    if ((double)given.columns * given.rows != (double)runs_length(archive, column_of(REST).name) ||
        given.id > w->last_law_id || !world_set_fluid(w, &given, &unseen))
        return FAIL_DAMAGED(err, "its fluid does not add up");
    Fluid *f = w->fluid;
    if ((runs_length(archive, column_of(FLUIDITY).name) > 0 && !fluid_reserve_fluidity(f)) ||
        (runs_length(archive, column_of(CORRECTIONS).name) > 0 && !fluid_reserve_corrections(f)))
        return FAIL_MEMORY(err);
    for (int part = 0; part < PARTS; part++) {
        if (has_part(f, part) && !runs_load(archive, column_of(part), f, (size_t)f->rows, err))
            return false;
    }
    for (size_t node = 0; f->fluidity && node < fluid_nodes(f); node++) {
        if (!(f->fluidity[node] > 0)) f->fluidity[node] = 1; // as in the padding
    }
    return load_outlines(archive, w, err);
}
