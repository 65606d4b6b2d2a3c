package ports

// Review is the kind of question that shows Preview.Diff, the hunks of one file,
// with a highlight on one line. Its Choices are comments: each stands below the
// line that its Group names, or at the top if that is empty, and is Checked once
// resolved. An answer's Value is a comment's, or names a line as "old:7" if it
// was removed and else as "new:7".
const Review QuestionKind = "review"
