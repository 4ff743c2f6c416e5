// The properties that have nothing to do with a field. They take each step with the world.
#pragma once

#include "kinetics/system.h"
#include "model/trial.h"

// One thread's.
typedef struct {
    System system;
    double pace;
    size_t failed; // the first of its runs that did, or SIZE_MAX
    Error fault;
} Worker;

// All of it is a cache.
typedef struct {
    Gauge gauge;
    ARRAY(CellRun) runs;
    ARRAY(Worker) workers;
    Scratch middle; // the positions halfway through the step
    Scratch next;   // by species, and then as its property is stored: the values after the step
    double pace;    // see rosenbrock_advance
} Prompt;

void prompt_free(Prompt *p);

typedef struct {
    const Trial *trial;
    double dt;
    double *touching; // as for gauge_prepare
    int threads;
} WorldStep;

// The first finds the values after a step, and the second gives them to the world.
bool prompt_try(Prompt *p, const Plan *plan, const World *w, WorldStep step, Error *err);
void prompt_accept(const Prompt *p, const Plan *plan, World *w);
