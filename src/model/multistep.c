#include "model/multistep.h"

#include <stdlib.h>

Multistep *world_multistep(World *w) {
    if (!w->multistep) w->multistep = calloc(1, sizeof *w->multistep);
    return w->multistep;
}

void multistep_drop_matrix(Multistep *m) {
    while (m->patches.count > 0) {
        PatchMatrix *p = &m->patches.at[--m->patches.count];
        free(p->blocks.at);
        free(p->place.at);
    }
}

void multistep_forget(Multistep *m) {
    if (!m) return;
    m->begun = m->known = false;
    m->move.count = m->kick.count = m->way.count = m->bodies.count = 0;
    multistep_drop_matrix(m);
}

void multistep_free(Multistep *m) {
    if (!m) return;
    multistep_drop_matrix(m);
    free(m->patches.at);
    free(m->move.at);
    free(m->kick.at);
    free(m->way.at);
    free(m->bodies.at);
    free(m);
}
