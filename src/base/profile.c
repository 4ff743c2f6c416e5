#include "base/profile.h"

#include <omp.h>

#include "base/machine.h"

Profile profile;

void profile_note(Stage stage) {
    if (omp_get_thread_num() != 0) return;
    double now = machine_clock();
    if (stage < STAGES) profile.seconds[stage] += now - profile.since;
    profile.since = now;
}
