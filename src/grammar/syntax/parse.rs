//! Reads the notation, by recursive descent.

use hashbrown::HashMap;

use super::check::{Offsets, check};
use super::token::{Fault, Token, fault, tokens};
use super::{Expr, Grammar, MOST_NESTING, Rule, START};
use crate::error::excerpt;
use crate::symbol::Alphabet;
use crate::{Error, Result};

impl Grammar {
    /// Reads a grammar, adding its symbols to `alphabet`. An error gives the position in `text`.
    pub fn parse(text: &str, alphabet: &mut Alphabet) -> Result<Self> {
        tokens(text, alphabet).and_then(|tokens| Parser::new(&tokens).grammar()).map_err(|fault| {
            let (before, after) = text.split_at(fault.offset);
            let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
            let line = match before.matches('\n').count() {
                0 => String::new(),
                above => format!("line {}, ", above + 1),
            };
            let column = before[line_start..].chars().count() + 1;
            let near = match after.trim_end().lines().next() {
                Some(rest) => format!("at {}", excerpt(rest)),
                None => "its end".into(),
            };
            Error::new(format_args!("{line}character {column} of the grammar ({near}): {}", fault.message))
        })
    }
}

struct Parser<'a> {
    tokens: &'a [(Token<'a>, usize)],
    rule_numbers: HashMap<&'a str, usize>,
    offsets: Offsets,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn new(tokens: &'a [(Token<'a>, usize)]) -> Self {
        Self { tokens, rule_numbers: HashMap::new(), offsets: Offsets::default(), depth: 0 }
    }

    fn peek(&self) -> (Token<'a>, usize) {
        self.tokens[0]
    }

    fn advance(&mut self) {
        self.tokens = &self.tokens[1..];
    }

    fn take(&mut self, token: Token) -> bool {
        let found = self.peek().0 == token;
        if found {
            self.advance();
        }
        found
    }

    fn grammar(mut self) -> Result<Grammar, Fault> {
        let names = self.rule_names()?;
        let mut rules = Vec::with_capacity(names.len());
        for name in names {
            self.take(Token::Definition(name));
            rules.push(Rule { name: name.into(), body: self.choice()? });
            while self.take(Token::Semicolon) {}
            match self.peek() {
                (Token::Definition(_) | Token::End, _) => {}
                (Token::Close, offset) => return fault(offset, "this ')' closes no parenthesis"),
                (_, offset) => return fault(offset, "after a ';' comes a rule, written <name> = ..."),
            }
        }
        let grammar = Grammar { rules };
        check(&grammar, &self.offsets)?;
        Ok(grammar)
    }

    /// Numbers the rules ahead of parsing, since one may be used before it is defined.
    fn rule_names(&mut self) -> Result<Vec<&'a str>, Fault> {
        let mut names = Vec::new();
        for (index, &(token, offset)) in self.tokens.iter().enumerate() {
            let name = match token {
                Token::Definition(name) => name,
                _ if index == 0 => START,
                _ => continue,
            };
            if self.rule_numbers.insert(name, names.len()).is_some() {
                return fault(offset, format!("<{name}> is defined twice; join the two with '|'"));
            }
            names.push(name);
        }
        Ok(names)
    }

    fn choice(&mut self) -> Result<Expr, Fault> {
        let mut parts = vec![self.interleave()?];
        while self.take(Token::Bar) {
            parts.push(self.interleave()?);
        }
        Ok(Expr::joined(parts, Expr::Choice))
    }

    fn interleave(&mut self) -> Result<Expr, Fault> {
        let mut parts = vec![self.sequence()?];
        if let (Token::Ampersand, offset) = self.peek() {
            self.offsets.interleaves.push(offset);
        }
        while self.take(Token::Ampersand) {
            parts.push(self.sequence()?);
        }
        Ok(Expr::joined(parts, Expr::Interleave))
    }

    fn sequence(&mut self) -> Result<Expr, Fault> {
        let mut parts = Vec::new();
        while let Some(mut part) = self.atom()? {
            while let (Token::Repeat(how), _) = self.peek() {
                self.advance();
                part = part.repeated(how);
            }
            parts.push(part);
        }
        match self.peek() {
            (Token::Repeat(_), offset) => fault(offset, "nothing to repeat; write .* for any symbols"),
            (_, offset) if parts.is_empty() => fault(offset, "a symbol is missing; write () for nothing"),
            _ => Ok(Expr::joined(parts, Expr::Sequence)),
        }
    }

    fn atom(&mut self) -> Result<Option<Expr>, Fault> {
        let atom = match self.peek() {
            (Token::Symbol(symbol), _) => Expr::Symbol(symbol),
            (Token::Any, _) => Expr::Any,
            (Token::Reference(name), offset) => self.reference(name, offset)?,
            (Token::Open, offset) => self.parenthesis(offset)?,
            _ => return Ok(None),
        };
        self.advance();
        Ok(Some(atom))
    }

    fn reference(&mut self, name: &str, offset: usize) -> Result<Expr, Fault> {
        self.offsets.references.push(offset);
        match self.rule_numbers.get(name) {
            Some(&number) => Ok(Expr::Rule(number)),
            None => fault(offset, format!("no rule <{name}> is defined; for a symbol, write \"<{name}>\"")),
        }
    }

    /// Stops at the closing parenthesis.
    fn parenthesis(&mut self, offset: usize) -> Result<Expr, Fault> {
        if self.depth == MOST_NESTING {
            let advice = "move the inner part to a named rule";
            return fault(offset, format!("parentheses nest more than {MOST_NESTING} deep; {advice}"));
        }
        self.advance();
        self.depth += 1;
        let inner = match self.peek().0 {
            Token::Close | Token::End => Expr::Empty,
            _ => self.choice()?,
        };
        self.depth -= 1;
        match self.peek().0 {
            Token::Close => Ok(inner),
            _ => fault(offset, "this parenthesis is never closed; add a ')'"),
        }
    }
}
