// Which features cannot go together, and why. docs/reference/conflicts.md shows the same table.
#pragma once

#include "model/features.h"

// What a world can use, with its name in messages.
#define USES(USE)                                                                                  \
    USE(OVERDAMPED, "the overdamped method")                                                       \
    USE(LANGEVIN, "the langevin method")                                                           \
    USE(IMPLICIT, "the implicit method (or overdamped contact_damping or contact_drag)")           \
    USE(FIXED_DT, "a fixed dt")                                                                    \
    USE(FIELD, "a field")                                                                          \
    USE(RATE, "a property that changes by itself")                                                 \
    USE(RESHAPING, "a wall that changes its shape")                                                \
    USE(NO_DRAG, "a drag of 0")                                                                    \
    USE(NO_LOSSES, "a world that has no losses")                                                   \
    USE(MOTILITY, "motility")                                                                      \
    USE(GROWTH, "growth")                                                                          \
    USE(DRIVEN_AREA, "a property that drives rest_area")                                           \
    USE(DEPTH, "a shell's depth")                                                                  \
    USE(FLOW, "set_flow")                                                                          \
    USE(FLUID, "a fluid")                                                                          \
    USE(COUPLED, "a coupled fluid")                                                                \
    USE(UNCOUPLED, "a fluid with coupled = false")                                                 \
    USE(BAROSTAT, "set_pressure")                                                                  \
    USE(CHANGING_BOX, "a change of the box")                                                       \
    USE(SHEARED_BOX, "a sheared box")                                                              \
    USE(FIXED_BODY, "a wall or group that does not follow the box")                                \
    USE(ANCHOR, "a bond to a wall or a fixed point")                                               \
    USE(LOADED_WALL, "a loaded wall")                                                              \
    USE(PIN, "a pinned vertex")

#define USE_NAME(name, words) USE_##name,
typedef enum { USES(USE_NAME) } Use;
extern const char *const use_names[];

typedef struct {
    Use a, b;
    const char *why; // and what to do instead
} Conflict;

extern const Conflict conflicts[];
extern const int CONFLICTS;

// Each fails at the first row that holds: of all, or of those whose `a` is given.
bool conflicts_check(const World *w, const Features *features, Error *err);
bool conflicts_check_use(const World *w, const Features *features, Use a, Error *err);

// The name of the first thing in the world that could not go with this use, or NULL.
const char *conflicts_obstacle(const World *w, const Features *features, Use a);

// Always fails, with that row's message. It is for what a call or a step is about to do, which the
// world does not show yet. `culprit` may be NULL.
bool conflict_refuse(Use a, Use b, const char *culprit, Error *err);
