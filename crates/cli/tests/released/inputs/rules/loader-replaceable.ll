target triple = "x86_64-unknown-linux-gnu"
define void @callee() "loader-replaceable" {
  ret void
}
define void @caller() {
  call void @callee()
  ret void
}
