target triple = "powerpc64-unknown-linux-gnu"
define void @callee() {
  ret void
}
define void @caller() "target-features"="+vsx" {
  call void @callee()
  ret void
}
