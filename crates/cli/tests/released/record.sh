#!/usr/bin/env bash
# Records what a released binary accepts and writes: record.sh /path/to/inlinewhy
set -euo pipefail
inlinewhy=$(realpath "$1")
cd "$(dirname "$0")"

# Each line of runs.txt is an output's name and the arguments that make it.
while read -r name arguments; do
  [[ $name == *.sarif ]] && format=sarif || format=json
  status=0
  "$inlinewhy" $arguments --format $format >"outputs/$name" || status=$?
  echo "$name $status"
done <runs.txt >outputs/statuses.txt

# One line for each command, flag and listed value. A value that is free to choose gets an example.
for command in $("$inlinewhy" -h | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p' | grep -vx help); do
  echo "$command"
  "$inlinewhy" "$command" -h | COMMAND=$command perl -0ne '
    s/\n {10,}/ /g;
    for (grep /^ +(-|<SHELL>)/, split /\n/) {
      my ($names, $value) = /^ +((?:-\w, )?--[\w-]+|<SHELL>)(?: <(\S+)>)?/;
      my @values = /possible values: ([^]]*)/ ? split /,\s+/, $1
        : $value ? {"I/N" => "1/2", "FROM=TO" => "a=b"}->{$value} // "22" : "";
      for my $name (grep !/^(-h|--help)$/, split /, /, $names) {
        print "$ENV{COMMAND} ", $name eq "<SHELL>" ? $_ : $value ? "$name=$_" : $name, "\n" for @values;
      }
    }'
done >outputs/flags.txt
