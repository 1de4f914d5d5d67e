#!/usr/bin/env bash
# The main step of action.yml, whose inputs are the INPUT_ variables.
set -euo pipefail

if [ -n "$INPUT_MERGE" ]; then
  arguments=(merge "--out=$INPUT_OUT")
  folders=("$INPUT_MERGE"/*/)
else
  arguments=(run "--out=$INPUT_OUT" ${INPUT_TIME:+"--time=$INPUT_TIME"} ${INPUT_SHARD:+"--shard=$INPUT_SHARD"})
  folders=("$INPUT_PROJECT")
  # Ubuntu's runners have both, and let only Chrome start its sandbox.
  if [ -z "${SUNGARI_BROWSER:-}" ] && command -v google-chrome >/dev/null; then
    export SUNGARI_BROWSER=google-chrome
  fi
  "$GITHUB_ACTION_PATH/scripts/install.sh" browser
fi
arguments+=(${INPUT_BASELINE:+"--baseline=$INPUT_BASELINE"} ${INPUT_FAIL_UNDER:+"--fail-under=$INPUT_FAIL_UNDER"})
while read -r line; do
  arguments+=(${line:+"$line"})
done <<<"$INPUT_ARGUMENTS"

status=0
"${INPUT_PROGRAM:-$RUNNER_TEMP/sungari/bin/sungari}" "${arguments[@]}" -- "${folders[@]}" || status=$?

echo "status=$status" >>"$GITHUB_OUTPUT"
if [ "$status" -le 1 ]; then
  # The verdict on a shard's findings is the merge's.
  [ -z "$INPUT_SHARD" ] || exit 0
  echo "is-whole=true" >>"$GITHUB_OUTPUT"
fi
exit "$status"
