#!/bin/sh
# make fuzz: each reader in turn, from the project's own samples. usage: run.sh BUILD SECONDS PROGRAM
# FUZZ_READERS may name some of them.
set -eu
build=$1
mkdir -p "$build/checkpoint" "$build/table" "$build/mask" "$build/tiff" "$build/drawing"
"$3" run tests/fuzz/laws.lua --out "$build" --quiet
for sample in tests/samples/*.sq "$build/laws.sq"; do
    python3 -c 'import sys, zlib; sys.stdout.buffer.write(zlib.decompress(sys.stdin.buffer.read()[20:-4]))' \
        <"$sample" >"$build/checkpoint/$(basename "$sample")"
done
head -n 8 scenarios/wall_from_file.csv >"$build/table/path"
printf 'Run;;\r\n"T (s)";X;Y\r\n0;0,5;1\r\n1;2;3\r\n' >"$build/table/spreadsheet"
printf '0,0,4,0,4,1,0,3\n\n1,1,2,1,2,2\n' >"$build/table/outlines"
printf '1,1,2,1,3,1,4,2,5,3,5,4,5,5,4,5,3,5,2,5,1,6,0,7,1,6,1,5,1,4,1,3,1,2\n' >"$build/table/pixels"
printf 'Label,id,t,x,y,angle\n,,s,,,deg\n"a ""b""",1,0,0,0,0\nc,1,1,4,0,9\nd,1,2,0,3,\n' >"$build/table/text"
printf '# t y\n,0,1\n0,0.0,1.0\n1,2.0,3.5\n' >"$build/table/numbered"
cp scenarios/t_junction.dxf "$build/drawing"
printf '<svg viewBox="0 0 9 9"><g id="a" transform="rotate(9 1 1) scale(2 1)" style="fill:none">%s</g>%s</svg>' \
    '<path d="M0 0h2v1a1 2 5 0 1 3 3q1 1 2 0t1 1c1 0 1 1 2 2z"/><rect width="3" height="2" rx="1"/>' \
    '<use href="#a" x="4"/><circle r="2"/><polygon points="0,0 1,0 1,1"/>' >"$build/drawing/svg"
printf '<svg viewBox="0 0 9 9"><clipPath id="c"><circle r="7"/></clipPath><g clip-path="url(#c)">%s%s</g></svg>' \
    '<path d="M0 0H9V9H0zM1 1 8 3 2 6 5 1z" fill-rule="evenodd"/><path d="M0 4H9" stroke="#fff"/>' \
    '<path d="M0 8 8 0" stroke="red" style="transform:rotate(9deg)"/><rect width="2" height="9" fill="white"/>' >"$build/drawing/regions"
python=$(command -v /usr/bin/python3 || echo python3)
"$python" tests/fuzz/small_masks.py "$build"
# Leaks are looked for once, at the end: with Lua's heap, a look after each input takes most of the time.
for reader in ${FUZZ_READERS:-checkpoint table mask tiff drawing}; do
    FUZZ_READER=$reader FUZZ_FILE=$build/input "$build/fuzzer" "$build/$reader" -max_total_time="$2" \
        -timeout=20 -detect_leaks=0 -close_fd_mask=2 -artifact_prefix="$build/$reader-" 2>"$build/$reader.log" || { tail -n 40 "$build/$reader.log"; exit 1; }
    echo "$reader: $(tail -n 1 "$build/$reader.log")"
done
