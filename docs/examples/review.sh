#!/usr/bin/env bash
# A CI step: reviews what this branch adds to BASE, and fails if there is a serious finding.
# Usage: review.sh BASE
set -euo pipefail

git diff "$1...HEAD" |
  mirror run --approval-mode read-only --timeout 10m --no-session \
    'Review this change. End with a line that is PASS, or FAIL if it has a serious fault.' |
  tee review.md
[ "$(tail -n 1 review.md)" = PASS ]
