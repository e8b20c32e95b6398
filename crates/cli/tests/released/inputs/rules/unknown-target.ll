target triple = "m68k-unknown-linux-gnu"
define void @callee() "target-features"="+avx2" {
  ret void
}
define void @caller() {
  call void @callee()
  ret void
}
