#!/bin/sh
# Usage: reduce.sh SECONDS REDUCER [ARGUMENT]...
# Prints the smallest candidates that the test kept, each ended by a NUL, even if the reducer crashes or is cut off.
# Exits as the reducer did.
export JOB="$PWD"
mkdir kept
timeout --kill-after=0.5 "$@" >/dev/null 2>&1
status=$?
for size in $(ls kept | sort -n); do
    cat "kept/$size"
    printf '\0'
done
exit $status
