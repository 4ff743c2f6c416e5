// Palabos on a periodic square: D2Q9 in double precision with BGK collisions, which is its fastest
// model. Takes the side and the number of steps, and prints the nanoseconds for a node and a step.
#include <chrono>
#include <cstdio>
#include <cstdlib>

#include "palabos2D.h"
#include "palabos2D.hh"

using namespace plb;

int main(int argc, char **argv) {
    plbInit(&argc, &argv);
    if (argc != 3) return 2;
    plint side = std::atol(argv[1]), steps = std::atol(argv[2]);
    MultiBlockLattice2D<double, descriptors::D2Q9Descriptor> lattice(
        side, side, new BGKdynamics<double, descriptors::D2Q9Descriptor>(1.0));
    lattice.periodicity().toggleAll(true);
    lattice.toggleInternalStatistics(false);
    initializeAtEquilibrium(lattice, lattice.getBoundingBox(), 1.0, Array<double, 2>(0.01, 0.02));
    lattice.initialize();
    lattice.collideAndStream();
    auto started = std::chrono::steady_clock::now();
    for (plint step = 0; step < steps; step++) lattice.collideAndStream();
    std::chrono::duration<double, std::nano> taken = std::chrono::steady_clock::now() - started;
    std::printf("%g\n", taken.count() / (double)(side * side * steps));
}
