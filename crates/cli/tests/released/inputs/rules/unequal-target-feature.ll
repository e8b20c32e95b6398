target triple = "armv7a-unknown-linux-gnueabihf"
define void @callee() {
  ret void
}
define void @caller() "target-features"="+thumb-mode" {
  call void @callee()
  ret void
}
