target triple = "x86_64-unknown-linux-gnu"
define void @required() local_unnamed_addr {
  ret void
}
define void @caller() local_unnamed_addr {
  tail call void @required()
  ret void
}
