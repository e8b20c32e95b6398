#!/usr/bin/env bash
# Makes the other files of this folder from demo.c, on x86-64 Linux with clang 22, binutils, perf and valgrind.
set -euo pipefail
data=$(cd "$(dirname "$0")" && pwd)
# The profiles name this folder, and the tests rely on its being gone.
work=/tmp/inlinewhy-demo
mkdir $work && cd $work
trap 'rm -r $work' EXIT
cp "$data/demo.c" .

clang-22 -O2 -gdwarf-4 -fno-omit-frame-pointer -momit-leaf-frame-pointer -fasynchronous-unwind-tables -nostdlib -static \
  -Wl,--build-id,--eh-frame-hdr,-z,noseparate-code -fdebug-compilation-dir=/src -fno-ident demo.c -o demo
objcopy --only-keep-debug --compress-debug-sections demo debug.bin
objcopy --strip-all --add-gnu-debuglink=debug.bin demo stripped.bin

record() { perf record -q -e cpu-clock:u -c 1000000 --no-buildid-cache --no-bpf-event "$@" ./demo; }
record -o flat.bin
record -o frames.bin -g
record -o dwarf.bin --call-graph dwarf,64
record -o zstd.bin -g -z --buildid-mmap
record -o - -g --buildid-mmap >pipe.bin
for name in flat frames dwarf zstd pipe; do perf script -i $name.bin >$name.txt; done
perf script -i frames.bin -F ip,sym >few-fields.txt
perf script -i frames.bin -F +pid,+srcline --ns >more-fields.txt
perf script report stackcollapse -i frames.bin >folded.txt

count() { valgrind -q --tool=callgrind "$@" ./demo; }
count --callgrind-out-file=callgrind.txt
count --callgrind-out-file=callgrind-all.txt --dump-instr=yes --collect-jumps=yes --branch-sim=yes --separate-callers=2
count --callgrind-out-file=callgrind-parts.txt --dump-every-bb=10000000 --combine-dumps=yes --compress-strings=no --compress-pos=no

mv demo demo.bin
install -m 644 ./*.bin ./*.txt "$data"
