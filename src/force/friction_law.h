// The law of friction, after Cundall and Strack: a tangential spring, which stretches as the
// surfaces slide and gives way at the coefficient times the normal force.
//
// Sliding is measured from positions alone, against a point that is fixed in the other body. So it
// is right for bodies that turn, stretch or ride on a strained box, and a contact that sticks is a
// true spring, which does not creep.
#pragma once

#include "force/forces.h"

// Of the normal stiffness: the ratio at which a rolling sphere's two kinds of vibration match.
#define TANGENTIAL_STIFFNESS (2.0 / 7)

// The stretch of the spring, if the surfaces have slid this far from its anchor.
static inline double friction_slip(double slid, double coefficient, double load, double stiffness) {
    double most = coefficient * load / (TANGENTIAL_STIFFNESS * stiffness);
    return clamp(slid, -most, most);
}
