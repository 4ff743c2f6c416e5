// What implicit steps remember of earlier ones: see step/bdf.h. It holds while integrator.next_dt
// is above 0, but for `pace`, `age` and `choice`, which outlast a change to the world.
#pragma once

#include "base/block.h"
#include "model/world.h"

// A block of the matrix of one patch, which stands for its mirror image too.
typedef struct {
    int row, column;
    Block value;
} MatrixBlock;

// The matrix that was last factored for a patch of cells. Its factors serve several steps, and
// leave their trace in each, so a run can go on bit for bit only with the same ones.
typedef struct {
    int hubs;
    double ordered_work;       // as in Sparse
    ARRAY(MatrixBlock) blocks; // the diagonal, in order, and then the rest
    ARRAY(int) place;          // by row
} PatchMatrix;

// What the last step did to a body.
typedef struct {
    Pose move, kick;  // the changes in its pose and in its velocity
    double stiffness; // that stands for it in the matrix
} BodyPast;

// How the overdamped method chooses between its stages and implicit steps: see step/choice.h.
typedef struct {
    bool solves;
    double work, time;     // since the last judgement; the first is in evaluations of the forces
    double rival;          // the work for each unit of time that the stages last took
    double patience, wait; // the work before implicit steps are tried again, and what is left of it
} Choice;

struct Multistep {
    bool begun, known;        // there has been a fresh start; and a step since
    ARRAY(double) move, kick; // as in BodyPast: every stored x, and then every stored y
    ARRAY(double) way;        // the sum of the moves since that start
    ARRAY(BodyPast) bodies;
    Strain strain; // of the box in the last step, along open axes too
    // In thicknesses: the furthest that cells have been from where they were then, the part of that
    // which counts from earlier, and how far what drives them has moved lately.
    double travel, earlier_travel, driven_travel;
    double doubt; // the part of the next prediction that is left out of the first guess
    double pace;  // the last step that was proposed
    int age;      // steps since the world was changed

    ARRAY(PatchMatrix) patches; // none if there is no matrix
    double per_time;            // of the step that it was made for
    bool apart;                 // as in Stiffness
    double work;                // of making it, and of the steps that it has served
    int uses;
    bool worn;

    Choice choice;
};

// Makes it if there is none. NULL if memory runs out.
Multistep *world_multistep(World *w);
void multistep_free(Multistep *m);
void multistep_drop_matrix(Multistep *m);
void multistep_forget(Multistep *m); // the last steps, and the matrix. It takes NULL too
