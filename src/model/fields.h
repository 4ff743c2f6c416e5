// Chemical fields: concentrations on meshes. Each has a source and a reaction among the world's
// laws, under its own name.
#pragma once

#include "model/law.h"
#include "model/mesh.h"

enum { MAX_FIELDS = 32, FIELD_NAME_SIZE = 33 };
enum { FIELD_DOUBLES = 70 }; // of memory for each point, with the caches that advance it

static const double SEALED = -1, MOST_CONCENTRATION = 1e60;
static const double LEAST_CONCENTRATION = 1e-100; // below which one is 0, so that its square is not

typedef struct {
    int id; // from the same count as the laws'
    char name[FIELD_NAME_SIZE];
    double diffusion, decay;
    double held[BOX_EDGES]; // a concentration, or SEALED
    Mesh mesh;
    double *values;
} Field;

// Fields and some properties take steps of their own, each as long as many of the world's. See
// kinetics/trailing.h.
typedef struct {
    ARRAY(Field) list;
    double behind;  // the time by which their values trail the world's
    double urgency; // they catch up once it reaches 1
    int steps;      // of the world, in that time
    double pace; // how fast those that laws read last changed, as a part of their size in unit time
    double wall_speed; // the most in the last step
    // These two are as the last catching up found them, for properties that trail of themselves.
    double span;        // the longest that their noise may trail; 0 until it is known
    double trailing_dt; // the longest step that follows those that laws feel, or 0
    double felt_dt;     // the longest step that follows the properties that do not trail, or 0
} Fields;

// Checks a field, which may come from anywhere, and appends one like it that holds zeros.
Field *world_add_field(World *w, const Field *like, Error *err);
bool world_remove_field(World *w, Field *field, Error *err); // fails if a law reads it
Field *world_field(const World *w, int id);                  // NULL if there is none
int world_find_field(const World *w, const char *name);      // its index, or -1
Law *field_law(const World *w, const char *name, LawKind kind);

// Takes the memory for the size of its mesh. Free it after a failure too.
bool field_open(Field *f);
void field_free(Field *f);
void fields_free(Fields *fields);

// Call after setting a field's values or constants by hand.
void world_field_changed(World *w);

// What can be read of a field at a place. The last two are that place, as numbers that have no
// derivative.
typedef enum { PART_VALUE, PART_DX, PART_DY, PART_X, PART_Y, FIELD_PARTS } FieldPart;

// For "NAME", "NAME_dx" or "NAME_dy": the field's index times FIELD_PARTS, plus the part; or -1.
int world_find_reading(const World *w, const char *name);
extern const char *const field_suffixes[PART_DY + 1];

double field_read(const Field *f, const World *w, Vec p, FieldPart part);
double field_total(const Field *f);
double field_most(const Field *f); // of its values and those that it is held at
