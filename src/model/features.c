#include "model/features.h"

Features world_features(const World *w) {
    Features f = {0};
    for (size_t i = 0; i < w->cells.count; i++) {
        const Material *m = &w->cells.at[i].material;
        f.friction |= m->friction > 0;
        f.adhesion |= m->adhesion > 0;
        f.crawling |= m->motility > 0;
        f.growth |= m->growth > 0;
        f.plasticity |= m->plasticity > 0;
        double turning = m->motility > 0 && m->persistence > 0 ? 1 / m->persistence : 0;
        f.fastest_rate =
            greater(f.fastest_rate, greater(turning, greater(m->growth, m->plasticity)));
    }
    for (size_t i = 0; i < w->walls.count; i++) {
        f.friction |= w->walls.at[i].friction > 0;
        f.adhesion |= w->walls.at[i].adhesion > 0;
    }
    for (size_t i = 0; i < w->affinities.count; i++) f.adhesion |= w->affinities.at[i].adhesion > 0;
    return f;
}
