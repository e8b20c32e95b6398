# Each hook comes twice: built from this repository, and as `-system`, which runs the installed inlinewhy.
# `require_serial` gives one process all the files, so that nothing is built or reported twice.

- &cargo
  id: inlinewhy-cargo
  name: inlinewhy (Rust)
  description: Builds the cargo packages that the staged files affect, and reports calls that LLVM cannot inline.
  entry: inlinewhy cargo --quiet
  language: rust
  files: (\.rs|(^|/)(Cargo\.(toml|lock)|\.cargo/config(\.toml)?|rust-toolchain(\.toml)?))$
  require_serial: true
  # Otherwise pre-commit hides the line that names staged code which was not checked.
  verbose: true
- <<: *cargo
  id: inlinewhy-cargo-system
  language: system

- &c
  id: inlinewhy-c
  name: inlinewhy (C and C++)
  description: Reruns the commands in build/compile_commands.json that the staged files affect.
  entry: inlinewhy check --quiet --skip-unused -p build
  language: rust
  files: \.([cChH]|cc|hh|[chit]pp|[ch]xx|[ch]\+\+|cppm|ixx|inl|inc|tcc|cuh?|hip|cl|mm?)$
  require_serial: true
- <<: *c
  id: inlinewhy-c-system
  language: system

- &ir
  id: inlinewhy-ir
  name: inlinewhy (LLVM IR)
  description: Checks the staged .ll and .bc files.
  entry: inlinewhy check --quiet
  language: rust
  files: \.(ll|bc)$
  require_serial: true
- <<: *ir
  id: inlinewhy-ir-system
  language: system
