#!/bin/sh
# Makes the reference results again from the scenarios beside this script.
#
# Usage: regenerate.sh MORPHO [FOLDER]
#
# FOLDER, by default this one, gets butterfly/, layered/ and pollution/, and a figure for each;
# and replay.svg, a still of one run's replay.
set -eu

if [ $# -lt 1 ] || [ $# -gt 2 ]; then
    echo "usage: $0 MORPHO [FOLDER]" >&2
    exit 2
fi
morpho=$1
here=$(dirname -- "$0")
out=${2:-$here}

# Runs go to a folder of their own, so that a failure leaves the last results as they were.
mkdir -p -- "$out"
work=$(mktemp -d "$out/.regenerating.XXXXXX")
trap 'rm -rf -- "$work"' EXIT
trap 'exit 1' HUP INT TERM

study() {
    echo "morpho $1 $2.toml" >&2
    "$morpho" "$1" --out="$work/$2" -- "$here/$2.toml" >/dev/null
    "$morpho" report --svg="$work/$2.svg" -- "$work/$2" >/dev/null
    # `morpho reproduce` checks runs.csv without them, and `morpho sweep` makes them again.
    rm -rf -- "$work/$2/runs"
}

study compare butterfly
study compare layered
study sweep pollution

echo "morpho run replay.toml" >&2
"$morpho" run --out="$work/replay" -- "$here/replay.toml" >/dev/null
"$morpho" report --at=40ms --svg="$work/replay.svg" -- "$work/replay" >/dev/null

for name in butterfly layered pollution; do
    # Runs of an older sweep there would not belong to the new tables.
    if [ -f "$out/$name/sweep.json" ]; then
        rm -rf -- "${out:?}/$name/runs"
    fi
    cp -R -- "$work/$name" "$work/$name.svg" "$out/"
    echo "Saved $out/$name/report.html and $out/$name.svg"
done
cp -- "$work/replay.svg" "$out/"
echo "Saved $out/replay.svg"
