# Turns a copy of this folder into the project that the commands in the manual speak of.
cat > Cargo.toml <<END
[workspace]
members = ["codec"]
resolver = "2"
END
cat > codec/Cargo.toml <<END
[package]
name = "codec"
edition = "2021"
[features]
simd = []
[[bench]]
name = "decode"
harness = false
END
cp codec/src/lib.rs lib.rs
mkdir -p build old new
clang -O2 -g -emit-llvm -c kernel.c -o build/kernel.bc -Rpass-missed=inline 2> build.log
clang -O2 -g -emit-llvm -c kernel.c -o old/kernel.bc -mavx2
clang -O2 -emit-llvm -S kernel.c -o input.ll -Xclang -disable-llvm-passes
cp build/kernel.bc new
CC=clang cmake -B build -DCMAKE_BUILD_TYPE=Release -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
inlinewhy scan old --format json --output last-night.json
git init -q . && git add codec src include
