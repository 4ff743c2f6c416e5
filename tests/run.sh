#!/bin/sh
# Runs the C tests and every tests/lua/test_*.lua, two at a time, and counts their "ok" and "FAIL"
# lines. A suite that dies without such a line counts as one failure.
set -u
build=$1
results=$build/test-results
program=$(cd "$build" && pwd)/squishy

if [ $# -gt 1 ]; then # one suite: BUILD FILE VECTOR-PATH
    name=$(basename "$2" .lua)-$3
    [ "$3" = best ] || export SQUISHY_SIMD="$3"
    case $2 in
    *.lua) "$program" run "$2" program="$program" --out "$results/$name" --quiet ;;
    *) "$2" ;;
    esac >"$results/$name.log" 2>&1 || grep -q '^FAIL' "$results/$name.log" ||
        echo "FAIL $name ended abnormally" >>"$results/$name.log"
    echo "$name: $(grep -c '^ok' "$results/$name.log") ok"
    grep -v -e '^ok' -e '^squishy: warning' "$results/$name.log"
    exit 0
fi

# These suites run on every vector path that the machine has, and the rest on its best alone.
physics="guards minimisers analysis symmetry box living motion walls rheology folds forces fillet
    friction droplets loads overdamped steps dashpots pressure laws properties bonds
    fibers nesting fields fluid"
lesser_paths=
best=
for path in portable avx2 avx512; do
    SQUISHY_SIMD=$path "$program" --help >/dev/null 2>&1 && lesser_paths="$lesser_paths $best" best=$path
done

rm -rf "$results"
mkdir -p "$results"
{
    # The longest come first, so that neither core waits at the end.
    for name in scenarios python determinism hostile jamming; do echo "tests/lua/test_$name.lua best"; done
    for file in "$build/engine-tests" tests/lua/test_*.lua; do echo "$file best"; done
    for name in $physics; do
        for path in $lesser_paths; do echo "tests/lua/test_$name.lua $path"; done
    done
} | awk '!seen[$0]++' | OMP_WAIT_POLICY=passive xargs -n 2 -P 2 sh "$0" "$build"

passed=$(cat "$results"/*.log | grep -c '^ok')
failed=$(cat "$results"/*.log | grep -c '^FAIL')
echo "$passed passed, $failed failed"
[ "$failed" = 0 ] && [ "$passed" != 0 ]
