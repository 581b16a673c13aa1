#!/bin/sh
# Cargo and rustdoc start this in place of each test executable. It writes down how the executable
# would have been started, and does not run it.
set -eu
self=$0
record=$(mktemp -d "${self%/*}/calls/XXXXXXXX")

case ${1-} in
"$CARGO_TARGET_DIR"/*)
    kind=test program=$1
    ;;
"")
    # One doctest of a merged executable, which picks it by a variable.
    kind=doctest program=$MUTARE_MERGED_DOCTESTS
    ;;
*)
    # rustdoc deletes the executable as soon as this script ends.
    kind=doctest program=$record/program
    ln "$1" "$program" 2>/dev/null || cp "$1" "$program"
    if grep -q RUSTDOC_DOCTEST_RUN_NB_TEST "$program"; then
        RUSTDOC_DOCTEST_BIN_PATH=$self MUTARE_MERGED_DOCTESTS=$program exec "$program"
    fi
    ;;
esac

# Some shells drop variables with names such as CARGO_BIN_EXE_my-tool from what they pass on.
{
    printf '%s\0' "$kind" "$program" "$(pwd -P)"
    cat "/proc/$$/environ" 2>/dev/null || env -0
} >"$record/call"

# rustdoc says which doctest this is only when it fails: it prints this line under the name.
if [ "$kind" = doctest ]; then
    echo "mutare recorded ${record##*/}" >&2
    exit 1
fi
