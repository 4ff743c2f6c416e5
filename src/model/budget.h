// The energy budget: what each kind of force has given to the cells. step/budget.h keeps it.
#pragma once

#include "base/memory.h"
#include "model/box.h"

#define WORK_ENTRIES(ENTRY)                                                                        \
    ENTRY(WORK_WALLS, "walls")                                                                     \
    ENTRY(WORK_BOX, "box")                                                                         \
    ENTRY(WORK_FORCES, "forces")                                                                   \
    ENTRY(WORK_MOTILITY, "motility")                                                               \
    ENTRY(WORK_GROWTH, "growth")                                                                   \
    ENTRY(WORK_NOISE, "noise")                                                                     \
    ENTRY(WORK_FLUID, "fluid")                                                                     \
    ENTRY(WORK_CHANGES, "changes")

#define HEAT_ENTRIES(ENTRY)                                                                        \
    ENTRY(HEAT_DRAG, "drag")                                                                       \
    ENTRY(HEAT_DAMPING, "damping")                                                                 \
    ENTRY(HEAT_FRICTION, "friction")                                                               \
    ENTRY(HEAT_CONTACTS, "contacts")                                                               \
    ENTRY(HEAT_BONDS, "bonds")                                                                     \
    ENTRY(HEAT_PLASTICITY, "plasticity")                                                           \
    ENTRY(HEAT_INTEGRATOR, "integrator")

// NO_ACCOUNT is for the forces that have an energy, whose work is stored.
#define ACCOUNT_NUMBER(number, name) number,
typedef enum {
    NO_ACCOUNT,
    WORK_ENTRIES(ACCOUNT_NUMBER) HEAT_ENTRIES(ACCOUNT_NUMBER) ACCOUNTS,
    FIRST_HEAT = HEAT_DRAG
} Account;

// Heat is a gain below 0.
typedef struct {
    double gains[ACCOUNTS];
    double energy;
} BudgetState;

// One that a script holds. It counts from the balance at which it began.
typedef struct {
    int id; // from the same count as the laws'
    BudgetState start;
} Budget;

typedef struct {
    ARRAY(Budget) budgets; // the rest is kept only while there is one
    double gains[ACCOUNTS];
    Strain lagging; // half of the box's last strain, whose work needs the next forces
    double held;    // the kinetic and gravitational energy of held cells, when that was last booked
    // The world is being changed at one instant. The difference in energy will go to this account.
    Account changing;
    double before;
} Books;
