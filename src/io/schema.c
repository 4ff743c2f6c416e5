#include "io/schema.h"

#include <float.h>
#include <limits.h>

#define STORAGE(value)                                                                             \
    _Generic(value, double                                                                         \
             : AS_DOUBLE, bool                                                                     \
             : AS_BOOL, int64_t                                                                    \
             : AS_INT64, uint64_t                                                                  \
             : AS_INT64, default                                                                   \
             : AS_INT)
// RECORD is the struct of the table being written.
#define MEMBER(name, member, ...)                                                                  \
    { name, offsetof(RECORD, member), STORAGE(((RECORD *)0)->member), __VA_ARGS__ }
// NOLINTBEGIN(bugprone-macro-parentheses): these are paths to members
#define VECTOR(name, member, ...)                                                                  \
    MEMBER(name "_x", member.x, __VA_ARGS__), MEMBER(name "_y", member.y, __VA_ARGS__)
#define POSE(name, member) VECTOR(name, member.shift, ANY), MEMBER(name "_angle", member.angle, ANY)
#define WRENCH(name, member)                                                                       \
    VECTOR(name, member.force, ANY), MEMBER(name "_torque", member.torque, ANY)
// NOLINTEND(bugprone-macro-parentheses)

#define ANY -1e200, 1e200
#define GIVEN -1e60, 1e60
#define POSITIVE 1e-200, 1e200
#define NON_NEGATIVE 0, 1e200
#define FLAG 0, 1
#define ID 0, INT_MAX - 1

#define RECORD World
const Attribute world_attributes[] = {
    MEMBER("time", time, NON_NEGATIVE),
    MEMBER("time_error", time_error, ANY),
    MEMBER("steps", steps, 0, 1e18),
    VECTOR("origin", box.origin, ANY),
    VECTOR("size", box.size, 1e-60, 1e60),
    MEMBER("shear", box.shear, -1e9, 1e9),
    MEMBER("periodic_x", box.periodic_x, FLAG),
    MEMBER("periodic_y", box.periodic_y, FLAG),
    VECTOR("gravity", gravity, GIVEN),
    MEMBER("drag", drag, NON_NEGATIVE),
    MEMBER("rough", rough, FLAG),
    MEMBER("self_contact", self_contact, FLAG),
    MEMBER("random", random.state, ANY),
    MEMBER("method", integrator.method, 0, METHODS - 1),
    MEMBER("fixed_dt", integrator.fixed_dt, NON_NEGATIVE),
    MEMBER("max_dt", integrator.max_dt, 1e-60, INFINITY),
    MEMBER("safety", integrator.safety, 1e-3, 1),
    MEMBER("tolerance", integrator.tolerance, 0, 0.1),
    MEMBER("next_dt", integrator.next_dt, 0, INFINITY),
    MEMBER("last_dt", integrator.last_dt, NON_NEGATIVE),
    MEMBER("stretch", integrator.stretch, 0, 1e6),
    MEMBER("trailing_speed", integrator.trailing_speed, NON_NEGATIVE),
    MEMBER("lag", integrator.lag, NON_NEGATIVE),
    MEMBER("states_lag", states.lag, NON_NEGATIVE),
    MEMBER("strained_steps", integrator.strained_steps, 0, 1e18),
    MEMBER("shear_rate_xx", integrator.shear_rate.xx, ANY),
    MEMBER("shear_rate_xy", integrator.shear_rate.xy, ANY),
    MEMBER("shear_rate_yy", integrator.shear_rate.yy, ANY),
    MEMBER("box_rate_xx", integrator.box_rate.xx, ANY),
    MEMBER("box_rate_xy", integrator.box_rate.xy, ANY),
    MEMBER("box_rate_yy", integrator.box_rate.yy, ANY),
    MEMBER("unsorted", unsorted, ID),
    MEMBER("sorted_at", sorted_at, 0, 1e18),
    MEMBER("last_wall_id", last_wall_id, ID),
    MEMBER("last_group_id", last_group_id, ID),
    MEMBER("last_law_id", last_law_id, ID),
    MEMBER("last_bond_id", last_bond_id, ID),
    MEMBER("unchecked", unchecked, FLAG),
    MEMBER("walls_unchecked", walls_unchecked, FLAG),
    MEMBER("noise_key", noise_key, ANY),
    MEMBER("temperature", integrator.temperature, NON_NEGATIVE),
    MEMBER("breathes_x", barostat.x, FLAG),
    MEMBER("breathes_y", barostat.y, FLAG),
    MEMBER("pressure", barostat.pressure, GIVEN),
    MEMBER("breathing_time", barostat.time, 0, 1e60),
    MEMBER("breathing_rate", barostat.rate, ANY),
    MEMBER("breathing_drag", barostat.least_drag, 0, INFINITY),
    MEMBER("breathing_skew", barostat.skew, ANY),
    MEMBER("flows", flow.on, FLAG),
    VECTOR("flow_velocity", flow.velocity, GIVEN),
    MEMBER("flow_shear", flow.shear, GIVEN),
    MEMBER("flow_extension", flow.extension, GIVEN),
    VECTOR("flow_center", flow.center, ANY),
    MEMBER("flow_channel", flow.channel, GIVEN),
    MEMBER("flow_low_bank", flow.bank[0], ANY),
    MEMBER("flow_high_bank", flow.bank[1], ANY),
    MEMBER("flow_columns", flow.columns, 0, MAX_FLOW_NODES),
    MEMBER("flow_rows", flow.rows, 0, MAX_FLOW_NODES),
    VECTOR("flow_from", flow.region.lo, ANY),
    VECTOR("flow_to", flow.region.hi, ANY),
    {0},
};
#undef RECORD

#define RECORD Shape
const Attribute shape_attributes[] = {
    MEMBER("n", n, MIN_VERTICES, MAX_VERTICES),
    VECTOR("center", center, ANY),
    MEMBER("rest_area", rest_area, NON_NEGATIVE),
    MEMBER("open", open, FLAG),
    {0},
};
#undef RECORD

#define RECORD Cell
const Attribute cell_attributes[] = {
    MEMBER("id", id, 1, INT_MAX),
    MEMBER("scale", scale, POSITIVE),
    MEMBER("shell", material.shell, FLAG),
    MEMBER("left_out_radius", window.radius, 0, INFINITY),
    MEMBER("kept_from", window.kept_from, 1, MAX_VERTICES),
    MEMBER("left_out_to", window.left_out_to, 1, MAX_VERTICES),
    MEMBER("fluid", material.drop, FLAG),
    MEMBER("tissue", material.tissue, FLAG),
    MEMBER("uneven", material.uneven, FLAG),
    MEMBER("sticky", material.sticky, FLAG),
    MEMBER("edge", material.edge, 0, 1e60),
    MEMBER("deep", material.deep, FLAG),
    MEMBER("pushed", pushed, FLAG),
    MEMBER("cramped_at", cramped_at, NON_NEGATIVE),
    MEMBER("uprooted", uprooted, FLAG),
    MEMBER("kind", kind, ID),
    MEMBER("group", group, ID),
    MEMBER("host", host, ID),
    MEMBER("displaced", displaced, ANY),
    MEMBER("held_pressure", held_pressure, ANY),
    MEMBER("shortest", material.habits.shortest, 0, 1e60),
    MEMBER("longest", material.habits.longest, 0, 1e60),
    MEMBER("coalesce_after", material.habits.coalesce_after, 0, 1e60),
    MEMBER("coalesces", material.habits.coalesces, FLAG),
    MEMBER("pinches_off", material.habits.pinches_off, FLAG),
    MEMBER("unchecked", unchecked, FLAG),
    {0},
};
#undef RECORD

#define RECORD Quantity
const Attribute quantity_attributes[] = {
    MEMBER("scope", scope, PER_CELL, PER_EDGE),
    MEMBER("least", least, ANY),
    MEMBER("most", most, ANY),
    MEMBER("initial", initial, ANY),
    MEMBER("division", division, DIVIDE_COPY, DIVIDE_TO_NEAREST),
    {0},
};
#undef RECORD

#define RECORD CellLinks
const Attribute link_attributes[] = {
    MEMBER("shape", shape, ID),
    {0},
};
#undef RECORD

#define RECORD Body
const Attribute body_attributes[] = {
    MEMBER("id", id, 1, INT_MAX),
    VECTOR("pivot", pivot, ANY),
    MEMBER("gyration", gyration, POSITIVE),
    POSE("pose", pose),
    VECTOR("offset", offset, ANY),
    POSE("velocity", velocity),
    WRENCH("impulse", impulse),
    MEMBER("work", work, ANY),
    POSE("lagging", lagging),
    MEMBER("slides", load.slides, FLAG),
    MEMBER("turns", load.turns, FLAG),
    WRENCH("load", load.wrench),
    VECTOR("axis", load.axis, -2, 2),
    MEMBER("mass", load.mass, NON_NEGATIVE),
    MEMBER("drag", load.drag, GIVEN),
    MEMBER("pressure", load.pressure, GIVEN),
    MEMBER("spring", load.spring, 0, 1e60),
    MEMBER("torsion", load.torsion, 0, 1e60),
    POSE("tether", tether.pose),
    POSE("tether_velocity", tether.velocity),
    MEMBER("steered", steered, FLAG),
    POSE("steering_base", steering.base),
    POSE("steering_zero", steering.zero),
    POSE("steering_value", steering.value),
    VECTOR("steering_arm", steering.arm, ANY),
    POSE("wetted", immersion.pose),
    WRENCH("fluid", immersion.wrench),
    WRENCH("fluid_last", immersion.raw[0]),
    WRENCH("fluid_before", immersion.raw[1]),
    POSE("wetted_velocity", immersion.velocity),
    WRENCH("gathered", immersion.gathered),
    MEMBER("fluid_mass", immersion.mass, NON_NEGATIVE),
    MEMBER("fluid_power", immersion.power, ANY),
    {0},
};
#undef RECORD

#define RECORD Wall
const Attribute wall_attributes[] = {
    MEMBER("thickness", thickness, 0, 1e60),
    MEMBER("solid", solid, FLAG),
    MEMBER("side", side, SIDE_NONE, SIDE_TOP),
    MEMBER("friction", friction, NON_NEGATIVE),
    MEMBER("adhesion", adhesion, NON_NEGATIVE),
    MEMBER("surface_speed", surface_speed, GIVEN),
    MEMBER("group", group, ID),
    POSE("seat", seat),
    MEMBER("morphed", morphed, NON_NEGATIVE),
    {0},
};
#undef RECORD

#define RECORD PathRecord
const Attribute path_attributes[] = {
    MEMBER("point_count", point_count, 0, MAX_WALL_POINTS),
    MEMBER("closed", closed, FLAG),
    VECTOR("center", arc.center, GIVEN),
    MEMBER("radius", arc.radius, 0, 1e60),
    MEMBER("start", arc.start, -1e6, 1e6),
    MEMBER("sweep", arc.sweep, 0, 7),
    MEMBER("fillet", fillet, 0, 1e60),
    MEMBER("jointed", jointed, FLAG),
    MEMBER("moving", moving, FLAG),
    MEMBER("curve", smooth, FLAG),
    VECTOR("center_rate", arc_rate.center, ANY),
    MEMBER("radius_rate", arc_rate.radius, ANY),
    MEMBER("start_rate", arc_rate.start, ANY),
    MEMBER("sweep_rate", arc_rate.sweep, ANY),
    {0},
};
#undef RECORD

#define RECORD Curve
const Attribute curve_attributes[] = {
    MEMBER("pieces", pieces, 2, MAX_CURVE_PIECES),
    MEMBER("closes", closes, FLAG),
    MEMBER("tolerance", tolerance, 1e-200, INFINITY),
    MEMBER("due", due, NON_NEGATIVE),
    MEMBER("x", formula.results[0], 0, MAX_LAW_NODES),
    MEMBER("y", formula.results[1], 0, MAX_LAW_NODES),
    MEMBER("nodes", formula.node_count, 1, MAX_LAW_NODES),
    MEMBER("symbols", formula.symbol_count, 0, MAX_SYMBOLS),
    {0},
};
#undef RECORD

#define RECORD AnchorRecord
const Attribute anchor_attributes[] = {
    MEMBER("cell", cell, ID),
    MEMBER("vertex", vertex, 0, MAX_VERTICES),
    MEMBER("other", anchor.other, -INT_MAX, INT_MAX),
    MEMBER("disk", anchor.disk, NO_DISK, MAX_VERTICES),
    MEMBER("edge", anchor.edge, 0, MAX_WALL_POINTS),
    VECTOR("anchor", anchor.at, ANY),
    {0},
};
#undef RECORD

#define RECORD Affinity
const Attribute affinity_attributes[] = {
    MEMBER("first", kinds[0], 1, INT_MAX),
    MEMBER("second", kinds[1], 1, INT_MAX),
    MEMBER("adhesion", adhesion, NON_NEGATIVE),
    {0},
};
#undef RECORD

#define RECORD Hold
const Attribute hold_attributes[] = {
    MEMBER("cell", cell, 1, INT_MAX - 1),
    MEMBER("other", other, 1, INT_MAX - 1),
    MEMBER("tension", tension, 0, 1e60),
    MEMBER("length", length, -1, 1e100),
    {0},
};
#undef RECORD

#define RECORD Film
const Attribute film_attributes[] = {
    MEMBER("first", cells[0], 1, INT_MAX),
    MEMBER("second", cells[1], 1, INT_MAX),
    MEMBER("since", since, NON_NEGATIVE),
    {0},
};
#undef RECORD

#define GAIN(number, name) MEMBER(name, gains[number], ANY),
#define RECORD Books
const Attribute books_attributes[] = {
    MEMBER("changing", changing, 0, ACCOUNTS - 1),
    MEMBER("before", before, ANY),
    MEMBER("held", held, ANY),
    MEMBER("lagging_xx", lagging.xx, ANY),
    MEMBER("lagging_xy", lagging.xy, ANY),
    MEMBER("lagging_yy", lagging.yy, ANY),
    WORK_ENTRIES(GAIN) HEAT_ENTRIES(GAIN){0},
};
#undef RECORD

#define FIRST_GAIN(number, name) MEMBER(name, start.gains[number], ANY),
#define RECORD Budget
const Attribute budget_attributes[] = {
    MEMBER("id", id, 1, INT_MAX - 1),
    MEMBER("energy", start.energy, ANY),
    WORK_ENTRIES(FIRST_GAIN) HEAT_ENTRIES(FIRST_GAIN){0},
};
#undef RECORD

#define RECORD Law
const Attribute law_attributes[] = {
    MEMBER("id", id, 1, INT_MAX - 1),
    MEMBER("site", site, 0, SITES - 1),
    MEMBER("kind", kind, 0, LAW_KINDS - 1),
    MEMBER("replaces", replaces, FLAG),
    MEMBER("walls", walls, FLAG),
    MEMBER("tag", tag, ID),
    MEMBER("range", range, 0, 1e60),
    MEMBER("result", results[0], 0, MAX_LAW_NODES),
    MEMBER("second_result", results[1], 0, MAX_LAW_NODES),
    MEMBER("nodes", node_count, 1, MAX_LAW_NODES),
    MEMBER("symbols", symbol_count, 0, MAX_SYMBOLS),
    {0},
};
#undef RECORD

#define RECORD Node
const Attribute node_attributes[] = {
    MEMBER("op", op, 0, OPS - 1),
    MEMBER("first", of[0], 0, MAX_LAW_NODES),
    MEMBER("second", of[1], 0, MAX_LAW_NODES),
    MEMBER("third", of[2], 0, MAX_LAW_NODES),
    MEMBER("value", value, -DBL_MAX, DBL_MAX),
    {0},
};
#undef RECORD

#define RECORD Symbol
const Attribute symbol_attributes[] = {
    MEMBER("value", value, GIVEN),
    {0},
};
#undef RECORD

#define RECORD Bond
const Attribute bond_attributes[] = {
    MEMBER("id", id, 1, INT_MAX - 1),
    MEMBER("cell", ends[0].cell, 1, INT_MAX),
    MEMBER("vertex", ends[0].vertex, 0, MAX_VERTICES),
    MEMBER("other_cell", ends[1].cell, 0, INT_MAX),
    MEMBER("other_vertex", ends[1].vertex, 0, MAX_VERTICES),
    MEMBER("wall", wall, ID),
    VECTOR("point", point, ANY),
    VECTOR("image", image, ANY),
    MEMBER("k", k, 0, 1e60),
    MEMBER("length", length, NON_NEGATIVE),
    MEMBER("damping", damping, 0, 1e60),
    MEMBER("breaks_at", breaks_at, 0, INFINITY),
    MEMBER("kind", kind, ID),
    {0},
};
#undef RECORD

static Run outline_run(const void *shapes, size_t index, int part) {
    const Shape *s = ((Shape *const *)shapes)[index];
    double *const arrays[] = {s->x, s->y, s->length, s->angle};
    return (Run){arrays[part], (size_t)s->n};
}

const RunColumn outline_columns[] = {
    {"outline.x", outline_run, 0},
    {"outline.y", outline_run, 1},
    {"outline.length", outline_run, 2},
    {"outline.angle", outline_run, 3},
    {0},
};

static Run point_run(const void *defs, size_t index, int part) {
    (void)part;
    const PathDef *def = (const PathDef *)defs + index;
    return (Run){(double *)def->points, 2 * (size_t)def->point_count};
}

const RunColumn point_columns[] = {{"path.points", point_run, 0}, {0}};

static Run node_run(const void *flow, size_t index, int part) {
    (void)index, (void)part;
    return (Run){(double *)((const Flow *)flow)->nodes, 2 * flow_node_count(flow)};
}

const RunColumn node_columns[] = {{"flow.nodes", node_run, 0}, {0}};
