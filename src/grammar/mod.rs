//! Readable grammars: their notation, their learners and their matcher.
