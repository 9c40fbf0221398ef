# shellcheck shell=bash
# Keeps count of the checks that were skipped, so that a partial run never looks like a whole one.
# A check says so on standard error, in a line that starts with "skipped ".

# note_skips_in FILE: starts with none.
note_skips_in() {
    skip_log=$1
    : >"$skip_log"
}

# noting_skips COMMAND...: runs it, and keeps a copy of its standard error.
noting_skips() {
    { "$@" 2>&1 >&3 3>&- | tee -a "$skip_log" >&2; } 3>&1
}

# skip WHAT
skip() {
    echo "skipped $*" >>"$skip_log"
}

# The last word. A skip is a failure if TWINFRAME_NO_SKIPS is set.
conclude() {
    local skipped
    skipped=$(sed -n 's/^[Ss]kipped /  /p' "$skip_log" | sort -u)
    if [[ -z $skipped ]]; then
        echo "All passed." >&2
    elif [[ -z ${TWINFRAME_NO_SKIPS:-} ]]; then
        printf '%s\n' "What ran has passed, but these were skipped:" "$skipped" >&2
    else
        printf '%s\n' "error: TWINFRAME_NO_SKIPS is set, and these were skipped:" "$skipped" >&2
        return 1
    fi
}
