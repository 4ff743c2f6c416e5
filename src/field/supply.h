// Runs the fields' sources over the cells, and their reactions over the points.
#pragma once

#include "field/diffuse.h"
#include "law/set.h"

typedef struct {
    int point;
    double weight;
} Share;

// How each cell's area is shared among the points of one mesh.
typedef struct {
    ARRAY(Share) shares;
    ARRAY(size_t) first; // by cell, and one more
} Footprints;

// All of it is a cache. Arrays are by field.
typedef struct {
    CompiledLaw sources[MAX_FIELDS], reactions[MAX_FIELDS];
    bool has_source[MAX_FIELDS], has_reaction[MAX_FIELDS], touched[MAX_FIELDS];
    Footprints footprints[MAX_FIELDS];
    LawSet measured; // only what it knows of the cells
    double *space;
    uint64_t compiled; // the revision of the laws
} Supplier;

void supplier_free(Supplier *s);

// Looks at the cells as they are now. `fields` stand for the world's, on meshes that fit it.
bool supplier_prepare(Supplier *s, const World *w, const Field *fields, Error *err);

bool supplier_run(const Supplier *s, const World *w, const Field *fields, int index, double time,
                  Supply out, Error *err);
