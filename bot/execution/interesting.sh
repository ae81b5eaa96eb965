#!/bin/sh
# The test that llvm-reduce and C-Vise call. The first passes the candidate's path; the second leaves it as $INPUT.
# Nothing from a report is read as shell code: commands come as NUL-separated words, signs as fixed strings.
work=$(mktemp -d) || exit 1
trap 'rm -rf "$work"' EXIT
cp "${1:-$INPUT}" "$work/$INPUT" && cd "$work" || exit 1

holds_all() {
    while IFS= read -r sign; do
        grep -qF -e "$sign" "$1" || return 1
    done <"$2"
}

holds_all "$INPUT" "$JOB/.marks" || exit 1
xargs -0 -a "$JOB/.command" timeout -s KILL "$PATIENCE" >/dev/null 2>.output && exit 1
holds_all .output "$JOB/.signs" || exit 1
[ -n "$FORBIDDEN" ] && grep -qP -e "$FORBIDDEN" .output && exit 1
if [ -s "$JOB/.check" ]; then
    xargs -0 -a "$JOB/.check" timeout -s KILL "$PATIENCE" >/dev/null 2>&1 || exit 1
fi

mv "$INPUT" "$JOB/kept/$(wc -c <"$INPUT")"
cd "$JOB/kept" && ls | sort -n | tail -n +7 | xargs rm -f
exit 0
