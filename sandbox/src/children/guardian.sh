# mutare's guardian. It reads "+ GROUP" and "- GROUP" lines, and the same with "tTAG". When its
# input closes, as it does however mutare ends, it kills the groups and tags that are still listed.
trap '' HUP INT QUIT TERM
entries=
while read -r change entry; do
    kept=
    for listed in $entries; do
        [ "$listed" = "$entry" ] || kept="$kept $listed"
    done
    entries=$kept
    [ "$change" = - ] || entries="$entries $entry"
done
for entry in $entries; do
    case $entry in
    t*)
        # More than once, for processes that start another meanwhile.
        for _ in 1 2 3; do
            grep -ls "^Max file locks  *${entry#t} " /proc/[0-9]*/limits | while IFS=/ read -r _ _ id _; do
                kill -s KILL "$id"
            done
        done
        ;;
    *) kill -s KILL -- "-$entry" ;;
    esac
done
