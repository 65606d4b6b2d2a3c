#!/usr/bin/env bash
# Gives each line of TASKS to an agent in a worktree of its own, four at a time.
# Usage: fan-out.sh TASKS RESULTS-FOLDER
set -euo pipefail

mkdir -p "$2"
grep -n '[^[:space:]]' "$1" | tr '\n' '\0' |
  xargs -0 -n 1 -P 4 sh -c '
    name=task-${2%%:*} prompt=${2#*:}
    mirror run --worktree="$name" --approval-mode guarded -f json -- "$prompt" </dev/null >"$1/$name.json"
  ' sh "$2"
