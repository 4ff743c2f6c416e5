#!/bin/sh
# make paper: sweeps of scenarios/jamming.lua, and then the figures. Finished packings are kept, so
# an interrupted study goes on where it was, and a larger one adds to a smaller.
# usage: paper.sh PROGRAM FOLDER [PACKINGS]
set -eu
program=$1
folder=$2
many=${3:-5}
few=${3:-2} # for the points that cost most
here=$(dirname "$0")

# A packing that fails is counted in the figures' tables, so status 1 does not end the study.
study() {
    name=$1
    shift
    echo "$name" >&2
    "$program" sweep "$here/../jamming.lua" "$@" draw=false --threads 1 --out "$folder/$name" || [ $? = 1 ]
}

study round contact=rough,smooth ratio=1.001,1.003 seed=1:"$few"
study shapes contact=rough,smooth ratio=1.01,1.02,1.04,1.07,1.1,1.14,1.18,1.22,1.3 seed=1:"$many"
study bidisperse contact=rough,smooth bidisperse=true ratio=1.003,1.02,1.07,1.14,1.3 seed=1:"$few"
study vertices contact=rough,smooth n=8,16,24,32 ratio=1.3 seed=1:"$few"
study friction contact=rough n=8,16,24 ratio=1.01,1.07,1.22 seed=1:"$few"
study fine contact=smooth n=24 ratio=1.01,1.07,1.22 seed=1:"$few"
study moduli contact=rough cells=16,32,64 ratio=1.01,1.04,1.1,1.22 pressure=1e-6 seed=1:"$many"
study large contact=rough cells=128 ratio=1.04,1.22 pressure=1e-6 seed=1:"$few"
study pressure contact=rough cells=32 ratio=1.04,1.22 pressure=1e-5 seed=1:"$many"
study protocol contact=rough method=lbfgs,fire step=1e-2,1e-4 ratio=1.3 seed=1:"$few"
study slow contact=rough cells=4 method=lbfgs,overdamped step=9e-5 ratio=1.14 seed=1:"${3:-1}"
"$program" run "$here/figures.lua" --out "$folder"
