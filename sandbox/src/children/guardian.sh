# mutare's guardian. It reads "+ GROUP" and "- GROUP" lines. When its input closes, as it does
# however mutare ends, it kills the process groups that are still listed.
trap '' HUP INT QUIT TERM
groups=
while read -r change group; do
    kept=
    for listed in $groups; do
        [ "$listed" = "$group" ] || kept="$kept $listed"
    done
    groups=$kept
    [ "$change" = - ] || groups="$groups $group"
done
for group in $groups; do
    kill -s KILL -- "-$group"
done
