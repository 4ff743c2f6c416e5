#include "io/multistep.h"

#include <float.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "io/records.h"
#include "model/multistep.h"

#define REAL(name, type, member)                                                                   \
    { name, offsetof(type, member), AS_DOUBLE, -DBL_MAX, DBL_MAX }
#define SIZE(name, type, member)                                                                   \
    { name, offsetof(type, member), AS_DOUBLE, 0, INFINITY }
#define COUNT(name, type, member, most)                                                            \
    { name, offsetof(type, member), AS_INT, 0, most }

static const Attribute MULTISTEP[] = {{"begun", offsetof(Multistep, begun), AS_BOOL, 0, 1},
                                      {"known", offsetof(Multistep, known), AS_BOOL, 0, 1},
                                      REAL("strain_xx", Multistep, strain.xx),
                                      REAL("strain_xy", Multistep, strain.xy),
                                      REAL("strain_yy", Multistep, strain.yy),
                                      SIZE("travel", Multistep, travel),
                                      SIZE("earlier_travel", Multistep, earlier_travel),
                                      SIZE("driven_travel", Multistep, driven_travel),
                                      {"doubt", offsetof(Multistep, doubt), AS_DOUBLE, 0, 1},
                                      SIZE("pace", Multistep, pace),
                                      COUNT("age", Multistep, age, INT_MAX),
                                      SIZE("per_time", Multistep, per_time),
                                      {"apart", offsetof(Multistep, apart), AS_BOOL, 0, 1},
                                      SIZE("work", Multistep, work),
                                      COUNT("uses", Multistep, uses, INT_MAX),
                                      {"worn", offsetof(Multistep, worn), AS_BOOL, 0, 1},
                                      {"solves", offsetof(Multistep, choice.solves), AS_BOOL, 0, 1},
                                      SIZE("choice_work", Multistep, choice.work),
                                      SIZE("choice_time", Multistep, choice.time),
                                      SIZE("rival", Multistep, choice.rival),
                                      SIZE("patience", Multistep, choice.patience),
                                      SIZE("wait", Multistep, choice.wait),
                                      {0}};

static const Attribute BODY[] = {
    REAL("move_x", BodyPast, move.shift.x),   REAL("move_y", BodyPast, move.shift.y),
    REAL("move_angle", BodyPast, move.angle), REAL("kick_x", BodyPast, kick.shift.x),
    REAL("kick_y", BodyPast, kick.shift.y),   REAL("kick_angle", BodyPast, kick.angle),
    SIZE("stiffness", BodyPast, stiffness),   {0}};

static const Attribute NUMBER[] = {{"value", 0, AS_DOUBLE, -DBL_MAX, DBL_MAX}, {0}};

static const Attribute PATCH[] = {COUNT("hubs", PatchMatrix, hubs, INT_MAX),
                                  SIZE("ordered_work", PatchMatrix, ordered_work),
                                  {0}};

static const Attribute BLOCK[] = {COUNT("row", MatrixBlock, row, INT_MAX),
                                  COUNT("column", MatrixBlock, column, INT_MAX),
                                  REAL("xx", MatrixBlock, value.x.x),
                                  REAL("yx", MatrixBlock, value.x.y),
                                  REAL("xy", MatrixBlock, value.y.x),
                                  REAL("yy", MatrixBlock, value.y.y),
                                  {0}};

static const Attribute PLACE[] = {{"row", 0, AS_INT, 0, INT_MAX}, {0}};

typedef struct {
    char text[32];
} Prefix;

static Prefix prefix_of(const char *name, size_t patch) {
    Prefix prefix;
    (void)snprintf(prefix.text, sizeof prefix.text, "%s%u", name, (unsigned)patch);
    return prefix;
}

void multistep_save(ArchiveWriter *out, const World *w) {
    Multistep *m = w->multistep;
    if (!m) return;
    records_save(out, (Records){"multistep", m, 1, 0}, MULTISTEP);
    if (w->integrator.next_dt == 0) return;
    records_save(out, RECORDS("last_move", m->move), NUMBER);
    records_save(out, RECORDS("last_kick", m->kick), NUMBER);
    records_save(out, RECORDS("way", m->way), NUMBER);
    records_save(out, RECORDS("body_past", m->bodies), BODY);
    records_save(out, RECORDS("patch", m->patches), PATCH);
    for (size_t i = 0; i < m->patches.count; i++) {
        records_save(out, RECORDS(prefix_of("matrix", i).text, m->patches.at[i].blocks), BLOCK);
        records_save(out, RECORDS(prefix_of("order", i).text, m->patches.at[i].place), PLACE);
    }
}

// Into an empty array.
#define LOAD(archive, prefix, array, table, err)                                                   \
    (((array).capacity = records_count(archive, prefix, table) + MAX_LANES,                        \
      (array).at = calloc((array).capacity, sizeof *(array).at))                                   \
         ? ((array).count = (array).capacity - MAX_LANES,                                          \
            records_load(archive, RECORDS(prefix, array), table, err))                             \
         : ((array).capacity = 0, FAIL_MEMORY(err)))

static bool damaged(Error *err) { return FAIL_DAMAGED(err, "its last steps do not add up"); }

// Each row must have one place, and a hub may be joined only to what is not one.
static bool check_patch(const PatchMatrix *p, Error *err) {
    size_t size = p->place.count;
    if (size > INT_MAX || (size_t)p->hubs > size || p->blocks.count < size) return damaged(err);
    bool *taken = calloc(size + 1, sizeof *taken), ok = true;
    if (!taken) return FAIL_MEMORY(err);
    for (size_t i = 0; ok && i < size; i++) {
        ok = (size_t)p->place.at[i] < size && !taken[p->place.at[i]];
        if (ok) taken[p->place.at[i]] = true;
    }
    free(taken);
    for (const MatrixBlock *b = p->blocks.at + size; ok && b < p->blocks.at + p->blocks.count; b++)
        ok = b->row != b->column && greater(b->row, b->column) < (double)size &&
             lesser(b->row, b->column) < (double)size - p->hubs;
    return ok || damaged(err);
}

bool multistep_load(Archive *archive, World *w, Error *err) {
    if (records_count(archive, "multistep", MULTISTEP) == 0) return true;
    Multistep *m = world_multistep(w);
    if (!m) return FAIL_MEMORY(err);
    if (!records_load(archive, (Records){"multistep", m, 1, 0}, MULTISTEP, err) ||
        !LOAD(archive, "last_move", m->move, NUMBER, err) ||
        !LOAD(archive, "last_kick", m->kick, NUMBER, err) ||
        !LOAD(archive, "way", m->way, NUMBER, err) ||
        !LOAD(archive, "body_past", m->bodies, BODY, err) ||
        !LOAD(archive, "patch", m->patches, PATCH, err))
        return false;
    for (size_t i = 0; i < m->patches.count; i++) {
        PatchMatrix *p = &m->patches.at[i];
        if (!LOAD(archive, prefix_of("matrix", i).text, p->blocks, BLOCK, err) ||
            !LOAD(archive, prefix_of("order", i).text, p->place, PLACE, err) ||
            !check_patch(p, err))
            return false;
    }
    return (m->kick.count == m->move.count && m->way.count == m->move.count) || damaged(err);
}
