// Where the time of a step goes, for --profile. Only the first thread's share is counted, so the
// seconds are those of the clock.
#pragma once

#include <stdbool.h>

typedef enum { STAGE_LISTS, STAGE_SHAPE, STAGE_CONTACT, STAGE_WALLS, STAGE_MOTION, STAGES } Stage;

typedef struct {
    bool on;
    double seconds[STAGES], since;
} Profile;

extern Profile profile;

void profile_note(Stage stage);

// Gives the time since the last call to a stage or, with STAGES, to none.
static inline void profile_lap(Stage stage) {
    if (profile.on) profile_note(stage);
}
