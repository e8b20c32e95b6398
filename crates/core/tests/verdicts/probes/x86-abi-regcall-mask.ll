; A regcall callee passes masks in mask registers.
target triple = "x86_64-unknown-linux-gnu"

define x86_regcallcc void @callee(ptr %p, i32 %n) "target-features"="+avx2" {
  call void %p(<8 x i1> zeroinitializer)
  ret void
}

define void @caller(ptr %p, i32 %n) "target-features"="+avx512bw" {
  call x86_regcallcc void @callee(ptr %p, i32 %n)
  ret void
}
