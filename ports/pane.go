package ports

// Pane is the kind of question that shows its Value, which is Markdown, under a
// Title and a muted Detail. It scrolls, and Enter or Space is as Escape. Keys with no
// Label work without being shown.
const Pane QuestionKind = "pane"
