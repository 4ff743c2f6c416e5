// Friction's memory: for each contact of a cell's vertices, how far its tangential spring is
// stretched.
#pragma once

#include "base/memory.h"
#include "base/vec.h"

enum { NO_DISK = -1 };

typedef struct {
    int vertex;
    int other; // the id of a cell, or minus that of a wall
    int disk;  // between rough cells, the other's vertex
    int next;  // the vertex's next grip, or -1
    // Where the vertex was, as a complex multiple of an edge of the other body, from its start.
    // That point moves with the body, whichever edge the contact goes on to.
    int edge;
    Vec anchor;
    double slip;
    double load; // the normal force of the spring that set the last three
} Grip;

typedef struct {
    ARRAY(Grip) all;
    int *first; // by vertex, or -1
} GripList;

// A sweep reads one list and writes the other, and a step is accepted by changing sides.
typedef struct {
    GripList side[2];
} Grips;

Grips *grips_new(int vertices); // NULL if out of memory
void grips_free(Grips *grips);
void grip_list_clear(GripList *list);
bool grip_list_add(GripList *list, Grip grip);

static inline Grip *grip_list_find(const GripList *list, int vertex, int other, int disk) {
    for (int i = list->first[vertex]; i >= 0; i = list->all.at[i].next) {
        if (list->all.at[i].other == other && list->all.at[i].disk == disk) return &list->all.at[i];
    }
    return NULL;
}
