//! Writes the notation, with no more parentheses than it needs.

use std::fmt::Write;

use super::token::{is_bare, is_invisible};
use super::{Expr, Grammar, Repetition, START};
use crate::symbol::Alphabet;

impl Grammar {
    /// The grammar on one line.
    pub fn text(&self, alphabet: &Alphabet) -> String {
        self.lines(alphabet).join("; ")
    }

    /// One line for each rule. A lone rule goes without its name if nothing needs it.
    pub fn lines(&self, alphabet: &Alphabet) -> Vec<String> {
        let is_plain = matches!(&self.rules[..], [only] if only.name == START)
            && self.count(|expr| matches!(expr, Expr::Rule(_))) == 0;
        let lines = self.rules.iter().map(|rule| {
            let out = if is_plain { String::new() } else { format!("<{}> = ", rule.name) };
            let mut printer = Printer { grammar: self, alphabet, out };
            printer.expr(&rule.body, Binding::Choice);
            printer.out
        });
        lines.collect()
    }
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Choice,
    Interleave,
    Sequence,
    Atom,
}

struct Printer<'a> {
    grammar: &'a Grammar,
    alphabet: &'a Alphabet,
    out: String,
}

impl<'a> Printer<'a> {
    /// Adds parentheses if `expr` binds less tightly than `context`.
    fn expr(&mut self, expr: &'a Expr, context: Binding) {
        match expr {
            Expr::Empty => self.out.push_str("()"),
            Expr::Any => self.out.push('.'),
            Expr::Symbol(symbol) => write_symbol(self.alphabet.get(*symbol), &mut self.out),
            Expr::Rule(rule) => self.out.extend(["<", &self.grammar.rules[*rule].name, ">"]),
            Expr::Sequence(parts) => self.list(parts, " ", Binding::Sequence, context),
            Expr::Interleave(parts) => self.list(parts, " & ", Binding::Interleave, context),
            Expr::Choice(parts) => {
                let mut sorted: Vec<&Expr> = parts.iter().collect();
                sorted.sort_by_key(|part| self.first_word(part));
                // Without the spaces, `a b|c d` would look like `a (b|c) d`.
                let is_wide =
                    parts.iter().any(|part| matches!(part, Expr::Sequence(_) | Expr::Interleave(_)));
                self.list(sorted, if is_wide { " | " } else { "|" }, Binding::Choice, context);
            }
            Expr::Repeat(inner, how) => {
                self.expr(inner, Binding::Atom);
                self.out.push(match how {
                    Repetition::Optional => '?',
                    Repetition::OneOrMore => '+',
                    Repetition::ZeroOrMore => '*',
                });
            }
        }
    }

    fn list(&mut self, parts: impl IntoIterator<Item = &'a Expr>, gap: &str, own: Binding, context: Binding) {
        let (open, close) = if own < context { ("(", ")") } else { ("", "") };
        self.out.push_str(open);
        for (index, part) in parts.into_iter().enumerate() {
            self.out.push_str(if index == 0 { "" } else { gap });
            self.expr(part, own);
        }
        self.out.push_str(close);
    }

    fn first_word(&self, expr: &Expr) -> &'a str {
        match expr {
            Expr::Symbol(symbol) => self.alphabet.get(*symbol),
            Expr::Rule(rule) => &self.grammar.rules[*rule].name,
            _ => expr.parts().first().map_or("", |first| self.first_word(first)),
        }
    }
}

fn write_symbol(symbol: &str, out: &mut String) {
    if is_bare(symbol) {
        return out.push_str(symbol);
    }
    // JSON lets most invisible characters stand as they are, where a reader would miss them.
    for c in serde_json::Value::from(symbol).to_string().chars() {
        if is_invisible(c) {
            let _ = write!(out, "\\u{:04x}", u32::from(c));
        } else {
            out.push(c);
        }
    }
}
