#include "io/regions.h"

#ifndef HAVE_GEOS

bool regions_compute(const RegionTask *task, Buffer *out, Error *err) {
    (void)task, (void)out;
    return FAIL(err,
                "it has fills, clips, slits or wide lines, or is read as a mask, and this Squishy "
                "was built without GEOS; `make deps all` installs it and builds with it");
}

#else

#define GEOS_USE_ONLY_R_API
#include <geos_c.h>

#include "base/machine.h"

enum { QUARTER_TURN_PIECES = 24, TREE_BRANCHES = 10 };

typedef struct {
    const RegionTask *task;
    GEOSContextHandle_t geos;
    GEOSGeometry *a, *b;
    const GEOSPreparedGeometry *indexed_b;
    GEOSSTRtree *parts_of_b;
    Buffer *out;
    Error *err;
} Job;

static void complain(const char *message, void *err) {
    error_format(err, "GEOS cannot work out its regions (%s)", message);
}

static void heed_signals(void) {
    if (machine.signal) GEOS_interruptRequest();
}

static bool parse(const Job *j, Bytes bytes, GEOSGeometry **shape) {
    if (bytes.size == 0) return true;
    GEOSWKBReader *reader = GEOSWKBReader_create_r(j->geos);
    if (!reader) return false;
    *shape = GEOSWKBReader_read_r(j->geos, reader, bytes.data, bytes.size);
    GEOSWKBReader_destroy_r(j->geos, reader);
    return *shape != NULL;
}

static GEOSGeometry *faces_of(const Job *j) {
    GEOSGeometry *noded = GEOSUnaryUnion_r(j->geos, j->a);
    if (!noded) return NULL;
    GEOSGeometry *faces = GEOSPolygonize_r(j->geos, &(const GEOSGeometry *){noded}, 1);
    GEOSGeom_destroy_r(j->geos, noded);
    return faces;
}

static GEOSGeometry *new_shape(const Job *j) {
    const RegionTask *t = j->task;
    switch (t->operation) {
    case REGION_UNION: return GEOSUnaryUnion_r(j->geos, j->a);
    case REGION_DIFFERENCE: return GEOSDifference_r(j->geos, j->a, j->b);
    case REGION_INTERSECTION: return GEOSIntersection_r(j->geos, j->a, j->b);
    case REGION_BUFFER:
        return GEOSBufferWithStyle_r(j->geos, j->a, t->distance, QUARTER_TURN_PIECES, t->cap,
                                     t->join, t->miter_limit);
    default: return faces_of(j);
    }
}

// In normal form, so that the order of its parts and points does not depend on how it was found.
static bool put_shape(const Job *j) {
    GEOSGeometry *shape = new_shape(j);
    if (!shape) return false;
    GEOSWKBWriter *writer = GEOSWKBWriter_create_r(j->geos);
    unsigned char *bytes = NULL;
    size_t size = 0;
    if (writer && GEOSNormalize_r(j->geos, shape) == 0) {
        GEOSWKBWriter_setByteOrder_r(j->geos, writer, GEOS_WKB_NDR);
        GEOSWKBWriter_setOutputDimension_r(j->geos, writer, 2);
        bytes = GEOSWKBWriter_write_r(j->geos, writer, shape, &size);
    }
    bool ok = bytes && (buffer_put(j->out, bytes, size) || FAIL_MEMORY(j->err));
    GEOSFree_r(j->geos, bytes);
    if (writer) GEOSWKBWriter_destroy_r(j->geos, writer);
    GEOSGeom_destroy_r(j->geos, shape);
    return ok;
}

static bool put_number(const Job *j, double value) {
    return buffer_put(j->out, &value, sizeof value) || FAIL_MEMORY(j->err);
}

static bool put_answer(const Job *j, char answer) { return answer != 2 && put_number(j, answer); }

// A face can have a tail that is as thin as round-off, and a point there could be on either side.
static bool put_inner_point(const Job *j, const GEOSGeometry *part) {
    GEOSGeometry *body = GEOSBuffer_r(j->geos, part, -j->task->distance, 1);
    if (!body) return false;
    GEOSGeometry *point = GEOSPointOnSurface_r(j->geos, GEOSisEmpty_r(j->geos, body) ? part : body);
    GEOSGeom_destroy_r(j->geos, body);
    if (!point) return false;
    double x = 0, y = 0;
    bool ok = GEOSGeomGetX_r(j->geos, point, &x) == 1 && GEOSGeomGetY_r(j->geos, point, &y) == 1;
    GEOSGeom_destroy_r(j->geos, point);
    return ok && put_number(j, x) && put_number(j, y);
}

static void count_one(void *part, void *count) { (void)part, ++*(double *)count; }

static bool put_about(const Job *j, const GEOSGeometry *part) {
    double value = 0;
    switch (j->task->operation) {
    case REGION_INNER_POINT: return put_inner_point(j, part);
    case REGION_VALID: return put_answer(j, GEOSisValid_r(j->geos, part));
    case REGION_NEIGHBOURS:
        GEOSSTRtree_query_r(j->geos, j->parts_of_b, part, count_one, &value);
        return put_number(j, value);
    case REGION_COVERED: return put_answer(j, GEOSPreparedCovers_r(j->geos, j->indexed_b, part));
    case REGION_MET: return put_answer(j, GEOSPreparedIntersects_r(j->geos, j->indexed_b, part));
    default: return GEOSMinimumClearance_r(j->geos, part, &value) == 0 && put_number(j, value);
    }
}

static bool index_b(Job *j) {
    if (j->task->operation != REGION_NEIGHBOURS)
        return (j->indexed_b = GEOSPrepare_r(j->geos, j->b));
    j->parts_of_b = GEOSSTRtree_create_r(j->geos, TREE_BRANCHES);
    for (int i = 0; j->parts_of_b && i < GEOSGetNumGeometries_r(j->geos, j->b); i++)
        GEOSSTRtree_insert_r(j->geos, j->parts_of_b, GEOSGetGeometryN_r(j->geos, j->b, i), j);
    return j->parts_of_b != NULL;
}

static bool put_numbers(Job *j) {
    bool ok = !j->b || index_b(j);
    for (int i = 0; ok && i < GEOSGetNumGeometries_r(j->geos, j->a); i++)
        ok = put_about(j, GEOSGetGeometryN_r(j->geos, j->a, i));
    if (j->parts_of_b) GEOSSTRtree_destroy_r(j->geos, j->parts_of_b);
    if (j->indexed_b) GEOSPreparedGeom_destroy_r(j->geos, j->indexed_b);
    return ok;
}

bool regions_compute(const RegionTask *task, Buffer *out, Error *err) {
    Job j = {task, GEOS_init_r(), .out = out, .err = err};
    if (!j.geos) return FAIL_MEMORY(err);
    complain("it gives no reason", err);
    GEOSContext_setErrorMessageHandler_r(j.geos, complain, err);
    GEOSInterruptCallback *former = GEOS_interruptRegisterCallback(heed_signals);
    bool ok = parse(&j, task->a, &j.a) && parse(&j, task->b, &j.b) &&
              (task->operation <= REGION_FACES ? put_shape(&j) : put_numbers(&j));
    GEOS_interruptRegisterCallback(former);
    if (j.a) GEOSGeom_destroy_r(j.geos, j.a);
    if (j.b) GEOSGeom_destroy_r(j.geos, j.b);
    GEOS_finish_r(j.geos);
    return ok;
}

#endif
