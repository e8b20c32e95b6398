//! The names of C++20 modules in Itanium symbols, which the demangler does not know.

/// The pieces of a symbol that matter here.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Token<'a> {
    /// An identifier, with the length before it.
    Name(&'a str),
    /// One part of a module's name.
    Module(&'a str),
    /// A reference to an earlier piece, by its number.
    Substitution(u64),
    Other(&'a str),
}

/// The module that the function itself belongs to.
pub(crate) fn owner(symbol: &str) -> Option<String> {
    let tokens: Vec<Token<'_>> = tokens(symbol)?;
    let start: usize = tokens.iter().position(|token| matches!(token, Token::Module(_)))?;
    scopes_before(&tokens[..start])?;
    let parts = tokens[start..].iter().map_while(|token| match token {
        Token::Module(name) => Some(name.trim_start_matches(|c: char| c.is_ascii_digit())),
        _ => None,
    });
    Some(parts.collect::<Vec<&str>>().join("."))
}

/// The symbol as it would be outside any module; `None` if it names none.
pub(super) fn detached(symbol: &str) -> Option<String> {
    let mut tokens: Vec<Token<'_>> = tokens(symbol)?;
    tokens.iter().find(|token| matches!(token, Token::Module(_)))?;
    while let Some(at) = tokens.iter().position(|token| matches!(token, Token::Module(_))) {
        tokens.remove(at);
        // A module takes a number among the substitutions, so the later ones move down.
        if let Some(own) = scopes_before(&tokens[..at]) {
            let renumber = |token| match token {
                Token::Substitution(number) if number == own => None,
                Token::Substitution(number) if number > own => Some(Token::Substitution(number - 1)),
                token => Some(token),
            };
            tokens = tokens.into_iter().filter_map(renumber).collect();
        } else if tokens[at..].iter().any(|token| matches!(token, Token::Substitution(_))) {
            return without_parameters(&tokens);
        }
    }
    Some(spell(&tokens))
}

/// How many namespaces and classes these tokens open, if they are only the start of the function's name.
fn scopes_before(tokens: &[Token<'_>]) -> Option<u64> {
    let count = |scopes: u64, token: &Token<'_>| match token {
        Token::Name(_) => Some(scopes + 1),
        Token::Other("K" | "V" | "R" | "O") if scopes == 0 => Some(0),
        _ => None,
    };
    match tokens {
        [] => Some(0),
        [Token::Other("N"), rest @ ..] => rest.iter().try_fold(0, count),
        _ => None,
    }
}

/// Only a full parse could number a module among the parameters, so they are left out.
fn without_parameters(tokens: &[Token<'_>]) -> Option<String> {
    if let [name @ Token::Name(_), ..] = tokens {
        return Some(spell(&[*name]));
    }
    let end: usize = tokens.iter().position(|token| matches!(token, Token::Other("E" | "I")))?;
    let is_plain = |token: &Token<'_>| matches!(token, Token::Name(_) | Token::Other(_));
    (tokens[0] == Token::Other("N") && tokens[..end].iter().all(is_plain))
        .then(|| spell(&tokens[..end]) + "E")
}

fn tokens(symbol: &str) -> Option<Vec<Token<'_>>> {
    /// Longer symbols would take too long, since each module is one pass over the rest.
    const MAX_LENGTH: usize = 4096;
    let mut rest: &str = symbol.strip_prefix("_Z").filter(|it| it.contains('W') && it.len() <= MAX_LENGTH)?;
    let mut tokens: Vec<Token<'_>> = Vec::new();
    while !rest.is_empty() {
        let digits = |from: usize| from + rest.bytes().skip(from).take_while(u8::is_ascii_digit).count();
        let name =
            |from: usize| rest.get(from..digits(from).checked_add(rest[from..digits(from)].parse().ok()?)?);
        let (token, length): (Token<'_>, usize) = match rest.as_bytes() {
            [b'0'..=b'9', ..] => name(0).map(|name| (Token::Name(name), name.len()))?,
            [b'W', b'P', b'0'..=b'9', ..] => name(2).map(|name| (Token::Module(name), name.len() + 2))?,
            [b'W', b'0'..=b'9', ..] => name(1).map(|name| (Token::Module(name), name.len() + 1))?,
            [b'S', b'_', ..] => (Token::Substitution(0), 2),
            [b'S', b'0'..=b'9' | b'A'..=b'Z', ..] => {
                let end: usize = rest.find('_')?;
                (Token::Substitution(u64::from(u32::from_str_radix(&rest[1..end], 36).ok()?) + 1), end + 1)
            }
            bytes => {
                // These digits are no length: literals, sizes, and the variants of constructors.
                let length: usize = match bytes {
                    [b'L', b'a'..=b'z', b'n', ..] => digits(3),
                    [b'L', b'a'..=b'z', ..] | [b'D', b'v', ..] => digits(2),
                    [b'A' | b'T', ..] => digits(1),
                    [b'C' | b'D', b'0'..=b'9', ..] | [b'S', _, ..] => 2,
                    _ => 1,
                };
                (Token::Other(rest.get(..length)?), length)
            }
        };
        tokens.push(token);
        rest = &rest[length..];
    }
    Some(tokens)
}

fn spell(tokens: &[Token<'_>]) -> String {
    let spell = |token: &Token<'_>| match *token {
        Token::Name(text) | Token::Module(text) | Token::Other(text) => text.to_owned(),
        Token::Substitution(0) => "S_".to_owned(),
        Token::Substitution(number) => {
            let rests = std::iter::successors(Some(number - 1), |rest| Some(rest / 36).filter(|&it| it > 0));
            let digits: Vec<char> =
                rests.filter_map(|rest| char::from_digit((rest % 36) as u32, 36)).collect();
            format!("S{}_", digits.iter().rev().collect::<String>().to_uppercase())
        }
    };
    std::iter::once("_Z".to_owned()).chain(tokens.iter().map(spell)).collect()
}
