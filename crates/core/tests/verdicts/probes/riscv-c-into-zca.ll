; LLVM 23 knows that Zca alone amounts to C.
target triple = "riscv64-unknown-linux-gnu"

define void @callee(ptr %p, i32 %n) "target-features"="+c" {
  ret void
}

define void @caller(ptr %p, i32 %n) "target-features"="+zca" {
  call void @callee(ptr %p, i32 %n)
  ret void
}
