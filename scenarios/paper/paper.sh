#!/bin/sh
# make paper: sweeps of scenarios/jamming.lua, and then the figures. Each round adds five packings to
# every point. Finished rounds are kept, so an interrupted study goes on where it was, and a larger
# one adds to a smaller.
# usage: paper.sh PROGRAM FOLDER [PACKINGS [OPTIONS OF THE SWEEPS]]
set -eu
program=$1
folder=$2
rounds=$(((${3:-100} + 4) / 5))
shift $(($# < 3 ? $# : 3))
options=$*
here=$(dirname "$0")

# A packing that fails is counted in the figures' tables, so status 1 does not end the study.
study() {
    name=$1
    shift
    # shellcheck disable=SC2086
    "$program" sweep "$here/../jamming.lua" "$@" draw=false --quiet --threads 1 $options \
        --out "$folder/$round/$name" || [ $? = 1 ]
}

round=0
while [ $((round += 1)) -le "$rounds" ]; do
    [ ! -e "$folder/$round/done" ] || continue
    echo "round $round of $rounds" >&2
    five=seed=$((5 * round - 4)):$((5 * round))
    ratios=1.0064,1.02,1.04,1.07,1.1,1.133,1.17,1.22,1.3
    study rigid contact=rough,smooth ratio=1.00001,1.0001,1.001 "$five"
    study rough contact=rough ratio=$ratios pressure=1e-6 "$five"
    study smooth contact=smooth ratio=$ratios "$five"
    study sizes contact=rough cells=16,32,128,256 ratio=1.07 pressure=1e-6 "$five"
    study mixed contact=rough bidisperse=true ratio=1.02,1.3 "$five"
    study vertices contact=rough,smooth n=24 ratio=1.3 "$five"
    study bumps contact=rough n=24 ratio=1.001 "$five"

    # The checks of the protocol get one packing a round.
    study step contact=rough step=1e-4 ratio=1.00001,1.3 seed=$round
    study fire contact=rough method=fire ratio=1.3 seed=$round
    study pressure contact=rough cells=32 ratio=1.07 pressure=1e-5 seed=$round
    touch "$folder/$round/done"
done
"$program" run "$here/figures.lua" --out "$folder"
