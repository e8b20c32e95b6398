target triple = "x86_64-unknown-linux-gnu"
declare void @inner(<4 x float>)
define void @callee() "target-features"="+avx" {
  call void @inner(<4 x float> zeroinitializer)
  ret void
}
define void @caller() "target-features"="+avx2" {
  call void @callee()
  ret void
}
