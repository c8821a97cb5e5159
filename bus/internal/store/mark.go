package store

// MarkBody is the body of every mark. A reader of [Stream.Bodies] knows a mark by it.
const MarkBody = "mark"
