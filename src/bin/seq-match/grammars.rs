//! The grammars to match against, and which of them a sequence is held to.

use std::path::Path;

use seqgram::Result;
use seqgram::grammar::{Grammar, Matcher, Rejection, Scanner};
use seqgram::record::{Kind, Reader, Sequence};
use seqgram::split::REST;
use seqgram::symbol::{Alphabet, EDGE};

pub struct Grammars {
    pub alphabet: Alphabet,
    pub matcher: Matcher,
    groups: Alphabet,
}

impl Grammars {
    pub fn parse(texts: &[String]) -> Result<Self> {
        let mut alphabet = Alphabet::default();
        let grammars = texts.iter().map(|text| Grammar::parse(text, &mut alphabet));
        let matcher = Matcher::new(&grammars.collect::<Result<Vec<_>>>()?)?;
        Ok(Self { alphabet, matcher, groups: Alphabet::default() })
    }

    pub fn read(path: &Path) -> Result<Self> {
        let (mut alphabet, mut groups) = (Alphabet::default(), Alphabet::default());
        let (mut grammars, mut group_of) = (Vec::new(), Vec::new());
        Reader::of_file(path)?.each_record(Kind::Grammar, |record| {
            grammars.push(Grammar::parse(&record.symbol("grammar")?, &mut alphabet)?);
            let name = record.text("group").filter(|name| name != REST);
            group_of.push(name.map(|name| groups.intern(&name)));
            Ok(())
        })?;
        let matcher =
            Matcher::grouped(&grammars, &group_of).map_err(|error| error.in_file(path.display()))?;
        Ok(Self { alphabet, matcher, groups })
    }

    #[inline]
    pub fn check(&self, sequence: &Sequence, scanner: &mut Scanner) -> Result<(), Rejection> {
        let name = sequence.fields.text("group").or_else(|| sequence.fields.text("cluster"));
        let symbols = sequence.symbols.iter().map(|symbol| self.alphabet.id(symbol).unwrap_or(EDGE));
        let group = name.and_then(|name| self.groups.id(&name));
        // One grammar is quicker than thousands, and groups tend to be named after their first symbols.
        let likely = || self.groups.id(sequence.symbols.first()?);
        if group.is_none()
            && likely().is_some_and(|likely| scanner.scan(Some(likely), symbols.clone()).is_ok())
        {
            return Ok(());
        }
        scanner.scan(group, symbols)
    }
}
