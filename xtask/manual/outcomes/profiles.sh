# What docs/profiles.md promises. printed.txt has the output of its commands.
cd escape
fail() { echo "$1" >&2; exit 1; }

profiles=(before.out)
[ ! -f perf.data ] || profiles+=(perf.data)
for profile in "${profiles[@]}"; do
  grep -q "Of the profile in $profile, this code matched" ../printed.txt || fail "$profile was not used"
done
[ "$(grep -c 'Warning: `put` stays a call' ../printed.txt)" = ${#profiles[@]} ] || fail "a profile did not point at put"

[ -s before.txt ] && cmp before.txt after.txt || fail "the program's output changed"
total() { sed -n 's/^totals: //p' "$1"; }
(($(total after.out) * 3 < $(total before.out) * 2)) || fail "the program did not lose a third of its instructions"
