#!/bin/sh
# Asks with curl and jq, and exits 0 only on allow:
#   sh curl.sh refund '{"order": "A-17", "amount": 25}' && ./refund A-17 25
set -eu
: "${COUNTERSIGN_URL:?}" "${COUNTERSIGN_TOKEN:?}"

id=$(cat /proc/sys/kernel/random/uuid 2>/dev/null || uuidgen)
body=$(jq -n --arg id "$id" --arg cwd "$PWD" --arg tool "$1" --argjson input "$2" \
  '{$id, session: {$id, agent: "script", $cwd}, $tool, $input}')
scratch=$(mktemp -d)
reply=$scratch/reply

# Prints the HTTP status. The token goes in through standard input, where `ps` does not show it.
post() {
  echo "Authorization: Bearer $COUNTERSIGN_TOKEN" | curl -s --max-time 70 -o "$reply" -w '%{http_code}' \
    -H @- -H 'Content-Type: application/json' --data-raw "$2" "$COUNTERSIGN_URL/api/v1/requests$1"
}

trap 'rm -rf "$scratch"' EXIT
trap 'post "/$id/withdraw" "{}" >/dev/null; exit 1' INT TERM

# The same body again is the same request, so one loop covers a long wait and a server that restarts.
failures=0
while [ "$failures" -lt 120 ]; do
  # In the background, since a shell runs no trap while it waits for a command.
  post '?wait=60' "$body" >"$scratch/status" &
  wait $! || true
  case $(cat "$scratch/status") in
    200) failures=0 ;;
    000 | 429 | 5??) failures=$((failures + 1)); sleep 1; continue ;;
    *) jq -r .detail "$reply" >&2; exit 1 ;;
  esac
  case $(jq -r .status "$reply") in
    pending) ;;
    allowed) exit 0 ;;
    *) jq -r '"\(.status): \(.message // "")"' "$reply" >&2; exit 1 ;;
  esac
done
echo "$COUNTERSIGN_URL cannot be reached" >&2
exit 1
