target triple = "x86_64-unknown-linux-gnu"
define void @callee() "target-features"="+avx2" {
  ret void
}
define void @caller() nounwind "target-features"="+avx2" {
  call void @callee()
  ret void
}
