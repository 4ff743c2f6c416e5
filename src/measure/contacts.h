// The net force between each pair of touching bodies.
#pragma once

#include "step/sim.h"

typedef struct {
    int a, b; // ids; a is a cell, and between cells a <= b
    bool wall;
    Vec point;    // the mean place of the springs, weighted by force, beside a
    Vec force;    // on a
    Vec from, to; // the centres of a and of b's image; for a wall, the second is `point`
    // Along and across the line from b's centre to a's; for a wall, its normal toward a.
    double normal, tangential;
    double steepest; // between rough cells: the largest |tangential / normal| of a pair of disks
} Contact;

typedef ARRAY(Contact) Contacts;

// Replaces `contacts`, in order of a and then b, walls last. Each image of a cell is a body of its
// own; a wall with all its images is one.
bool measure_contacts(Sim *sim, Contacts *contacts, Error *err);
